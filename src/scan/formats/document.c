#include "scan/formats/document.h"

#include "scan/engine/scanner.h"
#include "scan/input/clean.h"

#include <errno.h>
#include <stdlib.h>

/* The scanner's input. A document from a terminal or a CI's log is cleaned, which takes whole lines. */
struct source {
    struct scan_file *file;
    bool started, cleans;
    ARRAY(char) lines;
    size_t given, ready, unfinished; /* offsets: the clean bytes not yet given, and the start of a line with no end */
};

static ssize_t gather_lines(struct source *source) {
    size_t kept = source->lines.count - source->unfinished;
    if (kept > LINE_LENGTH_LIMIT)
        return scan_fail(source->file, E2BIG, "a line with a prefix or colours is longer than %d MiB",
                         LINE_LENGTH_LIMIT >> 20);
    if (!ARRAY_RESERVE(&source->lines, kept + HEAD_SIZE))
        return error_no_memory(scan_error(source->file));
    char *bytes = source->lines.items;
    memmove(bytes, bytes + source->unfinished, kept);
    ssize_t length = scan_read(source->file, bytes + kept, HEAD_SIZE);
    if (length < 0)
        return length;
    size_t count = source->lines.count = kept + (size_t)length;
    if (!source->started)
        source->cleans = source->file->prefixes || memchr(bytes, '\033', count);
    source->started = true;
    const char *newline = memrchr(bytes + kept, '\n', (size_t)length);
    source->unfinished = !source->cleans || !length ? count : newline ? (size_t)(newline + 1 - bytes) : 0;
    source->ready = source->cleans ? clean_text(bytes, source->unfinished, source->file->prefixes) : count;
    source->given = 0;
    return length;
}

static ssize_t read_source(void *context, char *buffer, size_t size) {
    struct source *source = context;
    while (source->given == source->ready) {
        if (source->started && !source->cleans)
            return scan_read(source->file, buffer, size);
        ssize_t length = gather_lines(source);
        if (length < 0 || (!length && !source->ready))
            return length;
    }
    size_t length = source->ready - source->given < size ? source->ready - source->given : size;
    memcpy(buffer, source->lines.items + source->given, length);
    source->given += length;
    return (ssize_t)length;
}

/* Not "[1/2] Building" or "[ RUN ]". */
static bool starts_document(struct span text) {
    bool is_object = span_skip(&text, "{");
    if (!is_object && !span_skip(&text, "["))
        return false;
    while (text.length && is_blank(text.bytes[0]))
        text = span_from(text, 1);
    return !text.length || strchr(is_object ? "\"}\r\n" : "{]\r\n", text.bytes[0]);
}

static bool find_document(struct json *json, void (*skip)(struct span line, void *context), void *context) {
    while (!json_at_end(json) && !json->failure) {
        struct span rest = span_between(json->at, json->end), line = {0};
        if (starts_document(rest))
            return true;
        if (rest.bytes[0] == '}' || rest.bytes[0] == ']' || (rest.bytes[0] == ',' && !span_starts(rest, ",,")))
            return json_fail(json, EINVAL, "more follows the end of the JSON");
        span_take_line(&rest, &line);
        json->at = rest.bytes;
        if (skip)
            skip(line, context);
    }
    return false;
}

int documents_read(struct scan_file *file, document_reader *read, void (*skip)(struct span line, void *context),
                   void *context) {
    struct source source = {.file = file};
    struct json json;
    json_open_stream(&json, read_source, &source);
    while (find_document(&json, skip, context))
        read(&json, context);
    int status = json_report(&json, scan_file_name(file), scan_error(file));
    json_close(&json);
    free(source.lines.items);
    return status;
}

struct span document_find_key(struct span head, const char *quoted_key) {
    if (!memchr(head.bytes, '{', head.length))
        return (struct span){0};
    struct span rest = head, line;
    do {
        head = rest;
        if (!span_take_line(&rest, &line))
            return (struct span){0};
    } while (!starts_document(span_trim(line)));
    for (const char *key; (key = span_find(head, quoted_key));) {
        head = span_trim(span_between(key + strlen(quoted_key), span_end(head)));
        if (span_skip(&head, ":"))
            return span_trim(head);
    }
    return (struct span){0};
}

void document_copy_text(struct json *json, struct text *copy) {
    struct span text = document_read_text(json);
    text_clear(copy);
    text_add_bytes(copy, text.bytes, text.length);
    if (copy->failure)
        json_fail(json, ENOMEM, "out of memory");
}
