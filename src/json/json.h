/*
 * A pull scanner for JSON (RFC 8259), over memory or a stream. The caller walks the structure that it expects:
 *
 *     struct json_text key;
 *     for (json_enter_object(&json); json_next_member(&json, &key);)
 *         if (json_text_is(key, "dur"))
 *             json_read_number(&json, &duration);
 *         else
 *             json_skip(&json);
 *     return json_report(&json, file, error);
 *
 * Take each value exactly once, with a read, an enter or a skip. The first failure is remembered: from then on every
 * call returns false, so loops end and one check at the end is enough. Bytes are not checked for being UTF-8.
 */
#ifndef STINT_JSON_JSON_H
#define STINT_JSON_JSON_H

#include "base/error.h"
#include "base/memory.h"

#include <string.h>
#include <sys/types.h>

enum {
    JSON_DEPTH_LIMIT = 4096,
    JSON_TOKEN_LIMIT = 64 << 20, /* of a stream's string or number that is read; skipped ones may have any length */
    JSON_BLOCK = 64,
};

enum json_type { JSON_NONE, JSON_OBJECT, JSON_ARRAY, JSON_STRING, JSON_NUMBER, JSON_TRUE, JSON_FALSE, JSON_NULL };

/*
 * Not ended by NUL, and valid until the next call on the scanner; over memory, undecoded text lasts as that does.
 * Over a stream, a vector may be loaded from the start of any key.
 */
struct json_text {
    const char *bytes;
    size_t length;
};

/* Returns how many bytes it gave, which is 0 only at the end, or a negative errno after recording why. */
typedef ssize_t json_source(void *context, char *buffer, size_t size);

struct json {
    const char *at, *end;
    /* Vector loads stay below this. A caller whose memory goes on for JSON_BLOCK after `end` gains by saying so. */
    const char *readable_end;
    /* Set it to take NaN, Infinity and inf, in any case and with a minus, as numbers. Python and C print them. */
    bool allows_non_finite;
    unsigned depth;
    bool is_first; /* no item of the innermost container has come yet */

    int failure;         /* 0 or a negative errno */
    const char *problem; /* a constant such as "expected a number"; NULL if the source failed */
    bool cut_short;      /* the failure is that the input ended too soon */

    const char *start; /* of the bytes at hand */
    json_source *source;
    void *context;
    ARRAY(char) buffer, decoded;
    uint64_t lines_dropped, columns_dropped; /* before `start` */
};

/* Allocates nothing until a string with escapes is decoded. */
void json_open(struct json *json, const char *bytes, size_t length);
void json_open_stream(struct json *json, json_source *source, void *context);
void json_close(struct json *json);

/* The type of the next value, from its first byte. JSON_NONE at the end, at anything else, and after a failure. */
enum json_type json_peek(struct json *json);

bool json_enter_object(struct json *json);
/* True, with the decoded key, when a value follows. False after the closing brace. */
bool json_next_member(struct json *json, struct json_text *key);
bool json_enter_array(struct json *json);
/* True when a value follows. False after the closing bracket. */
bool json_next_item(struct json *json);

/* Each fails at a value of another type, and then gives an empty text, 0 or false. */
bool json_read_string(struct json *json, struct json_text *text);    /* decoded; a copy only if it has escapes */
bool json_read_number(struct json *json, double *number);            /* correctly rounded; fails where it overflows */
bool json_read_scaled(struct json *json, int power, double *number); /* times ten to the `power`, rounded once */
bool json_read_count(struct json *json, uint64_t *count);            /* a whole number, exactly */
bool json_read_bool(struct json *json, bool *value);
/* Any value but a container, as it is written: a string without its quotes and undecoded. `escaped` may be NULL. */
bool json_read_raw(struct json *json, struct json_text *text, bool *escaped);

/* Decodes into `out`, which has room for raw.length bytes, and returns the length. A bad escape stays as it is. */
size_t json_decode(struct json_text raw, char *out);

/* Passes over a value. In a string or container it checks only that strings end and brackets match. */
bool json_skip(struct json *json);

/* True if only white space is left: between documents, or where an array may lack its end. */
bool json_at_end(struct json *json);
/* Fails unless only white space is left. */
bool json_expect_end(struct json *json);

/* Records a failure of the caller's at the current place, unless there is one already. Returns false. */
bool json_fail(struct json *json, int code, const char *problem);

struct json_position {
    uint64_t line, column; /* from 1; the column counts bytes */
};

/* Of the failure if there is one, else of the next byte. It counts the lines at hand, so keep it for messages. */
struct json_position json_position(const struct json *json);
/* Returns 0, or the failure with "FILE:LINE:COLUMN: problem" in `error`. A source's own message is left alone. */
int json_report(const struct json *json, const char *file, struct error *error);

static inline bool json_text_is(struct json_text text, const char *string) {
    return text.length == strlen(string) && memcmp(text.bytes, string, strlen(string)) == 0;
}

#endif
