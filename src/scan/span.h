/* A piece of the input, and small steps for taking it apart. */
#ifndef STINT_SCAN_SPAN_H
#define STINT_SCAN_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Not ended by NUL. `bytes` is NULL for something absent. */
struct span {
    const char *bytes;
    size_t length;
};

/* For printf's "%.*s"; long text is cut. */
#define SPAN_SHOWN(span) (int)((span).length < 200 ? (span).length : 200), ((span).bytes ? (span).bytes : "")

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_letter(char character) {
    return (character | 0x20) >= 'a' && (character | 0x20) <= 'z';
}

static inline bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

static inline struct span span_of(const char *string) {
    return (struct span){string, strlen(string)};
}

static inline struct span span_between(const char *start, const char *end) {
    return (struct span){start, (size_t)(end - start)};
}

static inline const char *span_end(struct span span) {
    return span.bytes + span.length;
}

static inline struct span span_from(struct span span, size_t offset) {
    return (struct span){span.bytes + offset, span.length - offset};
}

static inline bool span_equal(struct span left, struct span right) {
    return left.length == right.length && (!left.length || memcmp(left.bytes, right.bytes, left.length) == 0);
}

static inline bool span_is(struct span span, const char *string) {
    return span_equal(span, span_of(string));
}

static inline bool span_starts(struct span span, const char *prefix) {
    return span.length >= strlen(prefix) && memcmp(span.bytes, prefix, strlen(prefix)) == 0;
}

static inline bool span_ends(struct span span, const char *suffix) {
    return span.length >= strlen(suffix) && memcmp(span_end(span) - strlen(suffix), suffix, strlen(suffix)) == 0;
}

/* NULL if it is not there. */
static inline const char *span_find(struct span span, const char *string) {
    const char *first = *string ? memchr(span.bytes, *string, span.length) : span.bytes; /* far quicker to say no */
    return first ? memmem(first, (size_t)(span_end(span) - first), string, strlen(string)) : NULL;
}

/* Drops `prefix` if the span starts with it. */
static inline bool span_skip(struct span *span, const char *prefix) {
    if (!span_starts(*span, prefix))
        return false;
    *span = span_from(*span, strlen(prefix));
    return true;
}

static inline struct span span_trim(struct span span) {
    while (span.length && is_blank(span.bytes[0]))
        span = span_from(span, 1);
    while (span.length && is_blank(span.bytes[span.length - 1]))
        span.length--;
    return span;
}

/* Takes the next run of characters other than blanks; it is empty at the end. */
static inline struct span span_take_word(struct span *rest) {
    size_t start = 0;
    while (start < rest->length && is_blank(rest->bytes[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !is_blank(rest->bytes[end]))
        end++;
    struct span word = {rest->bytes + start, end - start};
    *rest = span_from(*rest, end);
    return word;
}

static inline size_t count_words(struct span text) {
    size_t count = 0;
    while (span_take_word(&text).length)
        count++;
    return count;
}

/* Takes the next line, without its LF or CRLF. False at the end. */
static inline bool span_take_line(struct span *rest, struct span *line) {
    if (!rest->length)
        return false;
    const char *newline = memchr(rest->bytes, '\n', rest->length);
    *line = newline ? span_between(rest->bytes, newline) : *rest;
    *rest = span_from(*rest, line->length + (newline != NULL));
    line->length -= line->length && line->bytes[line->length - 1] == '\r';
    return true;
}

static inline bool is_count(struct span word) {
    size_t digits = 0;
    while (digits < word.length && is_digit(word.bytes[digits]))
        digits++;
    return digits && digits == word.length;
}

/* Whether the text has only these characters, and at least one. */
static inline bool consists_of(struct span text, const char *characters) {
    for (size_t index = 0; index < text.length; index++)
        if (!text.bytes[index] || !strchr(characters, text.bytes[index]))
            return false;
    return text.length;
}

#endif
