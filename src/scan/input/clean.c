#include "scan/input/clean.h"

#include "scan/words.h"

/* In a shape, 9 stands for any digit. */
ALWAYS_INLINE bool skip_shape(struct span *text, const char *shape) {
    size_t length = strlen(shape);
    if (text->length < length)
        return false;
#pragma GCC unroll 16
    for (size_t at = 0; at < length; at++)
        if (shape[at] == '9' ? !is_digit(text->bytes[at]) : text->bytes[at] != shape[at])
            return false;
    *text = span_from(*text, length);
    return true;
}

ALWAYS_INLINE bool skip_clock(struct span *text) {
    if (!skip_shape(text, "99:99:99"))
        return false;
    if (skip_shape(text, ".9") || skip_shape(text, ",9"))
        while (text->length && is_digit(text->bytes[0]))
            *text = span_from(*text, 1);
    return true;
}

static bool skip_zone(struct span *text) {
    return skip_shape(text, "Z") || skip_shape(text, "+99:99") || skip_shape(text, "-99:99") ||
           skip_shape(text, "+9999") || skip_shape(text, "-9999");
}

/* GitHub and Azure write ISO 8601; GitLab adds a stream's number; Jenkins, TeamCity and Buildkite use brackets. */
size_t clean_stamp_length(struct span line) {
    struct span rest = line;
    bool bracket = span_skip(&rest, "[");
    bool dated = skip_shape(&rest, "9999-99-99T") || skip_shape(&rest, "9999-99-99 ");
    if (!(bracket || dated) || !skip_clock(&rest))
        return 0;
    skip_zone(&rest);
    if (bracket && !span_skip(&rest, "]"))
        return 0;
    bool ended = skip_shape(&rest, " 99O ") || skip_shape(&rest, " 99E ") || skip_shape(&rest, " 99O+") ||
                 skip_shape(&rest, " 99E+") || span_skip(&rest, " ") || !rest.length || rest.bytes[0] == '\r' ||
                 rest.bytes[0] == '\n';
    return ended ? line.length - rest.length : 0;
}

static const char *skip_range(const char *at, const char *end, char lowest, char highest) {
    while (at < end && *at >= lowest && *at <= highest)
        at++;
    return at;
}

/* An escape sequence of ECMA-48, from just after its ESC. It never takes the end of the line with it. */
static const char *skip_escape(const char *at, const char *end) {
    if (at < end && *at == ']') { /* a title or a link, which ends with BEL or with another sequence */
        while (at < end && *at != '\a' && *at != '\033' && *at != '\n')
            at++;
        return at + (at < end && *at == '\a');
    }
    at = at < end && *at == '[' ? skip_range(at + 1, end, ' ', '?') : skip_range(at, end, ' ', '/');
    return at + (at < end && *at >= '0' && *at <= '~');
}

static size_t drop_escapes(char *bytes, size_t length) {
    char *out = memchr(bytes, '\033', length);
    if (!out)
        return length;
    for (const char *at = out, *end = bytes + length; at < end;) {
        at = skip_escape(at + 1, end);
        const char *next = memchr(at, '\033', (size_t)(end - at));
        size_t kept = (size_t)((next ? next : end) - at);
        memmove(out, at, kept);
        out += kept;
        at += kept;
    }
    return (size_t)(out - bytes);
}

static size_t replace_spaces(char *bytes, size_t length) {
    char *out = memchr(bytes, '\xc2', length);
    if (!out)
        return length;
    for (const char *at = out, *end = bytes + length; at < end; at++) {
        bool no_break = at[0] == '\xc2' && at + 1 < end && at[1] == '\xa0';
        *out++ = (char)(no_break ? ' ' : *at);
        at += no_break;
    }
    return (size_t)(out - bytes);
}

static void replace_returns(char *bytes, size_t length) {
    for (char *at = bytes, *end = bytes + length; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        if (at + 1 < end && at[1] != '\n')
            *at = '\n';
}

static size_t drop_stamps(char *bytes, size_t length) {
    char *out = bytes;
    for (struct span rest = {bytes, length}; rest.length;) {
        rest = span_from(rest, clean_stamp_length(rest));
        const char *newline = memchr(rest.bytes, '\n', rest.length);
        size_t kept = newline ? (size_t)(newline + 1 - rest.bytes) : rest.length;
        memmove(out, rest.bytes, kept);
        out += kept;
        rest = span_from(rest, kept);
    }
    return (size_t)(out - bytes);
}

size_t clean_text(char *bytes, size_t length, bool stamps) {
    length = replace_spaces(bytes, drop_escapes(bytes, length));
    replace_returns(bytes, length);
    return stamps ? drop_stamps(bytes, length) : length;
}
