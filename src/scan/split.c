/* The bytes pass through unchanged; only a copy of each line that might start a section is decoded and cleaned. */
#include "scan/split.h"

#include "base/progress.h"
#include "scan/engine/regex.h"
#include "scan/input/clean.h"
#include "scan/input/input.h"
#include "scan/pieces.h"

#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

/* Small enough to stay in the cache between the read, the search and the write. */
enum { READ_SIZE = 256 << 10 };

struct splitter {
    const char *name;
    struct error *error;
    struct input *input;
    struct regex *regex;
    struct matcher *matcher;
    struct filter filter;
    bool decodes;
    iconv_t decoder;
    char line_feed[4], carriage_return[4]; /* in the log's encoding, where each takes `width` bytes */
    size_t width;
    ARRAY(char) buffer, plain;
    struct text section_name;
    struct pieces pieces;
};

static size_t convert(iconv_t converter, struct span from, char *to, size_t room) {
    char *in = (char *)from.bytes, *out = to;
    iconv(converter, &in, &from.length, &out, &room); /* what precedes a bad character is enough to match on */
    return (size_t)(out - to);
}

static bool is_open(iconv_t converter) {
    return (intptr_t)converter != -1;
}

static int open_decoder(struct splitter *splitter) {
    const char *encoding = input_encoding(splitter->input);
    if (!encoding)
        return 0;
    iconv_t encoder = iconv_open(encoding, "UTF-8");
    if (is_open(encoder)) {
        char mark_and_newline[16];
        convert(encoder, span_of("\n"), mark_and_newline, sizeof mark_and_newline);
        convert(encoder, span_of("\r"), splitter->carriage_return, sizeof splitter->carriage_return);
        splitter->width = convert(encoder, span_of("\n"), splitter->line_feed, sizeof splitter->line_feed);
        iconv_close(encoder);
        splitter->decoder = iconv_open("UTF-8", encoding);
        splitter->decodes = is_open(splitter->decoder);
    }
    if (!splitter->decodes || !splitter->width)
        return error_set(splitter->error, EINVAL, "--encoding: '%s' is unknown; `iconv --list` shows the names",
                         encoding);
    return 0;
}

/* The text as a scan's regex would see it, with a CI's timestamps; absent when memory is short. */
static struct span make_plain(struct splitter *splitter, struct span raw) {
    size_t room = raw.length * 4 + 1;
    if (!ARRAY_RESERVE(&splitter->plain, room))
        return (struct span){0};
    char *bytes = splitter->plain.items;
    size_t length = raw.length;
    if (splitter->decodes)
        length = convert(splitter->decoder, raw, bytes, room);
    else
        memcpy(bytes, raw.bytes, length);
    size_t mark = span_starts((struct span){bytes, length}, "\ufeff") ? strlen("\ufeff") : 0;
    return (struct span){bytes + mark, clean_text(bytes + mark, length - mark, 0)};
}

/* The group `name`, or else all named groups, or else the first group, or else all that matched. */
static struct span name_section(struct splitter *splitter) {
    int index = regex_find_group(splitter->regex, "name");
    if (index >= 0)
        return regex_group_text(splitter->regex, splitter->matcher, (size_t)index);
    size_t count;
    regex_groups(splitter->regex, &count);
    struct text *name = &splitter->section_name;
    text_clear(name);
    for (size_t group = 0; group < count; group++) {
        struct span text = regex_group_text(splitter->regex, splitter->matcher, group);
        if (text.length)
            text_printf(name, "%s%.*s", name->length ? "-" : "", SPAN_SHOWN(text));
    }
    if (name->length)
        return span_of(text_string(name));
    struct span first = matcher_text(splitter->matcher, 1);
    return first.bytes ? first : span_trim(matcher_text(splitter->matcher, 0));
}

/* Returns 1, 0 or a negative errno. */
static int starts_section(struct splitter *splitter, struct span raw) {
    struct span rest = make_plain(splitter, raw), line = rest;
    if (!rest.bytes)
        return error_no_memory(splitter->error);
    span_take_line(&rest, &line);
    size_t prefix = clean_prefix_length(line, PREFIX_TIMESTAMP | PREFIX_CONTAINER);
    int matched = regex_match(splitter->regex, splitter->matcher, span_from(line, prefix), splitter->error);
    return matched || !prefix ? matched : regex_match(splitter->regex, splitter->matcher, line, splitter->error);
}

static bool is_character(const struct splitter *splitter, const char *at, const char *character) {
    return *at == *character && (splitter->width == 1 || memcmp(at, character, splitter->width) == 0);
}

/* As in a scan, a CR with no LF ends a line too. */
static bool ends_line(const struct splitter *splitter, struct span text, size_t length) {
    const char *last = text.bytes + length - splitter->width;
    return is_character(splitter, last, splitter->line_feed) ||
           (is_character(splitter, last, splitter->carriage_return) && length + splitter->width <= text.length &&
            !is_character(splitter, text.bytes + length, splitter->line_feed));
}

static size_t whole_lines_length(const struct splitter *splitter, struct span text) {
    size_t length = text.length - text.length % splitter->width;
    while (length && !ends_line(splitter, text, length))
        length -= splitter->width;
    return length;
}

static bool take_line(const struct splitter *splitter, struct span *rest, struct span *line) {
    size_t length = splitter->width;
    if (!splitter->decodes)
        length += strcspn(rest->bytes, "\r\n"); /* the buffer ends with a NUL */
    while (length < rest->length && !ends_line(splitter, *rest, length))
        length += splitter->width;
    *line = (struct span){rest->bytes, length < rest->length ? length : rest->length};
    *rest = span_from(*rest, line->length);
    return line->length > 0;
}

/* Tries each line of `rest`, and writes all that precedes a section's start. */
static int cut_lines(struct splitter *splitter, struct span rest, const char **unwritten) {
    int status = 0;
    for (struct span line; status == 0 && take_line(splitter, &rest, &line);) {
        status = starts_section(splitter, line);
        if (status <= 0)
            continue;
        status = pieces_write(&splitter->pieces, span_between(*unwritten, line.bytes), splitter->error);
        if (status == 0)
            status = pieces_start_section(&splitter->pieces, name_section(splitter), splitter->error);
        *unwritten = line.bytes;
    }
    return status;
}

static int split_lines(struct splitter *splitter, struct span lines) {
    const char *unwritten = lines.bytes;
    int status = 0;
    /* An encoding or a colour code can hide a literal from the filter. */
    if (splitter->decodes || splitter->filter.passes_all || memchr(lines.bytes, '\033', lines.length))
        status = cut_lines(splitter, lines, &unwritten);
    else
        for (struct span rest = lines, line; status == 0 && filter_take_line(&splitter->filter, &rest, &line);)
            status = cut_lines(splitter, line, &unwritten);
    if (status < 0)
        return status;
    return pieces_write(&splitter->pieces, span_between(unwritten, span_end(lines)), splitter->error);
}

static int split_input(struct splitter *splitter, struct progress *progress) {
    for (size_t kept = 0;;) {
        if (kept > LINE_LENGTH_LIMIT)
            return error_at(splitter->error, E2BIG, splitter->name, 0, "a line is longer than %d MiB; is this a log?",
                            LINE_LENGTH_LIMIT >> 20);
        size_t wanted = kept > READ_SIZE ? kept : READ_SIZE;
        if (!ARRAY_RESERVE(&splitter->buffer, kept + wanted + 1))
            return error_no_memory(splitter->error);
        char *bytes = splitter->buffer.items;
        ssize_t length = input_read(splitter->input, bytes + kept, wanted, splitter->error);
        if (length < 0)
            return (int)length;
        struct span text = {bytes, kept + (size_t)length};
        bytes[text.length] = '\0';
        struct span lines = {bytes, length ? whole_lines_length(splitter, text) : kept};
        int status = split_lines(splitter, lines);
        if (status < 0 || !length)
            return status;
        kept = text.length - lines.length;
        memmove(bytes, span_end(lines), kept);
        progress_update(progress, "splitting", input_position(splitter->input), input_size(splitter->input));
    }
}

static int prepare(struct splitter *splitter, const struct scan_settings *settings, struct pool *pool,
                   const char **section) {
    int status = open_decoder(splitter);
    if (status < 0)
        return status;
    struct span head = make_plain(splitter, input_head(splitter->input));
    if (!head.bytes || !(splitter->matcher = matcher_new()))
        return error_no_memory(splitter->error);
    status = scan_find_section(settings, splitter->name, head, pool, section, splitter->error);
    if (status == 0)
        status = regex_compile(&splitter->regex, *section, "--section", splitter->error);
    if (status == 0) {
        regex_add_to_filter(splitter->regex, &splitter->filter);
        filter_tune(&splitter->filter, head);
    }
    return status;
}

int split_log(const char *path, const struct scan_settings *settings, const char *folder, struct text *written,
              struct error *error) {
    struct splitter splitter = {.name = strcmp(path, "-") == 0 ? "standard input" : path,
                                .error = error,
                                .line_feed = "\n",
                                .carriage_return = "\r",
                                .width = 1,
                                .pieces = {.folder = folder, .paths = written, .descriptor = -1}};
    struct input_source source = {.name = path, .encoding = settings->encoding, .verbatim = true};
    struct pool pool = {0};
    struct progress progress;
    const char *section = "";
    progress_start(&progress);
    int status = input_open(&splitter.input, &source, error);
    if (status == 0)
        status = prepare(&splitter, settings, &pool, &section);
    if (status == 0)
        status = split_input(&splitter, &progress);
    if (status == 0 && !splitter.pieces.sections)
        status = error_at(error, ENODATA, splitter.name, 0, "no line matches the section '%s'; give another --section",
                          section);
    status = pieces_finish(&splitter.pieces, status, error);

    progress_clear(&progress);
    if (splitter.decodes)
        iconv_close(splitter.decoder);
    text_finish(&splitter.section_name);
    free(splitter.buffer.items);
    free(splitter.plain.items);
    matcher_free(splitter.matcher);
    regex_free(splitter.regex);
    input_close(splitter.input);
    pool_free(&pool);
    return status;
}
