/* Files that hold JSON documents, perhaps with a program's other output before, between and after them. */
#ifndef STINT_SCAN_FORMATS_DOCUMENT_H
#define STINT_SCAN_FORMATS_DOCUMENT_H

#include "scan/reader.h"
#include "json/json.h"

/* Takes one top-level value. A failure goes into `json` or `file`. */
typedef void document_reader(struct json *json, void *context);

/* `skip` is NULL, or sees each line that lies outside the documents. */
int documents_read(struct scan_file *file, document_reader *read, void (*skip)(struct span line, void *context),
                   void *context);

/* Stops the scanner, and keeps the message, if `status` from the file's scan is a failure. */
static inline void document_check(struct json *json, int status) {
    if (status < 0)
        json_fail(json, -status, NULL);
}

/* What follows `"key":` where it first stands in a document in `head`; absent if it does not. */
struct span document_find_key(struct span head, const char *quoted_key);

static inline struct span span_of_json(struct json_text text) {
    return (struct span){text.bytes, text.length};
}

/* Any value but a container as text, a string decoded. Valid until the next call on the scanner. */
static inline struct span document_read_text(struct json *json) {
    struct json_text text;
    if (json_peek(json) == JSON_STRING)
        json_read_string(json, &text);
    else
        json_read_raw(json, &text, NULL);
    return span_of_json(text);
}

/* Keeps a copy of document_read_text in `copy`. */
void document_copy_text(struct json *json, struct text *copy);

#endif
