#include "scan/input/clean.h"

#include "scan/value.h"
#include "scan/words.h"

enum { LINES_SAMPLED = 64 };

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
static size_t stamp_length(struct span line) {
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

static bool is_in_container_name(char character) {
    return is_letter(character) || is_digit(character) || character == '-' || character == '_' || character == '.';
}

/* Compose writes `web-1  | `, and kubectl `[pod/web-7d4b9/app] `. */
static size_t container_length(struct span line) {
    struct span rest = line;
    bool is_pod = span_skip(&rest, "[pod/");
    if (!rest.length || !(is_pod || is_letter(rest.bytes[0])))
        return 0;
    while (rest.length && (is_in_container_name(rest.bytes[0]) || (is_pod && rest.bytes[0] == '/')))
        rest = span_from(rest, 1);
    while (!is_pod && span_starts(rest, "  "))
        rest = span_from(rest, 1);
    if (!span_skip(&rest, is_pod ? "]" : " |"))
        return 0;
    span_skip(&rest, " ");
    return line.length - rest.length;
}

/* A CI's timestamp comes before the container, and the container's own after it. */
size_t clean_prefix_length(struct span line, unsigned prefixes) {
    size_t length = prefixes & PREFIX_TIMESTAMP ? stamp_length(line) : 0;
    if (!(prefixes & PREFIX_CONTAINER))
        return length;
    size_t container = container_length(span_from(line, length));
    length += container;
    return length + (container && prefixes & PREFIX_TIMESTAMP ? stamp_length(span_from(line, length)) : 0);
}

/* Compose numbers its containers, unless the user has named them. */
static bool names_container(struct span prefix, struct span rest) {
    struct span name = span_take_word(&prefix);
    size_t end = name.length;
    while (is_digit(name.bytes[end - 1]))
        end--;
    return name.bytes[0] == '[' || (end < name.length && strchr("-_", name.bytes[end - 1])) || span_starts(rest, "{") ||
           stamp_length(rest) || memchr(rest.bytes, '=', rest.length);
}

/* `step-1 | 12 ms` and `fft-2 | 12 | 13` are a pair and a table's row. */
static bool continues_row(struct span rest) {
    struct value value;
    return span_find(rest, "|") ||
           value_parse(rest, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value) == VALUE_OK;
}

/* A container that the user named shows by coming again and again, with compose's two spaces before the bar. */
struct repeats {
    struct span last;
    size_t lines, count;
    bool has_words; /* a line with no number, which a table of names and values would not have */
};

static void note_repeat(struct repeats *repeats, struct span prefix, struct span rest) {
    prefix = span_trim(prefix);
    repeats->count += span_ends(prefix, "  |") && span_equal(prefix, repeats->last);
    repeats->last = prefix;
    repeats->lines++;
    while (rest.length && !is_digit(rest.bytes[0]))
        rest = span_from(rest, 1);
    repeats->has_words |= !rest.length;
}

static bool repeats_container(const struct repeats *repeats) {
    return repeats->count &&
           (repeats->count + 1 == repeats->lines || (repeats->has_words && repeats->count * 2 >= repeats->lines));
}

unsigned clean_find_prefixes(struct span head) {
    struct repeats repeats = {0};
    size_t containers = 0, rows = 0;
    bool stamped = false, stamped_inside = false;
    struct span line;
    for (int count = 0; count < LINES_SAMPLED && span_take_line(&head, &line); count++) {
        size_t stamp = stamp_length(line), length = container_length(span_from(line, stamp));
        struct span prefix = {line.bytes + stamp, length}, rest = span_from(line, stamp + length);
        stamped |= stamp > 0;
        if (length && prefix.bytes[0] != '[' && !span_starts(rest, "{") && continues_row(rest))
            rows++;
        else if (length && names_container(prefix, rest))
            containers++;
        if (length)
            note_repeat(&repeats, prefix, rest);
        stamped_inside |= length && stamp_length(rest);
    }
    bool contained = (repeats_container(&repeats) ? repeats.lines - rows : containers) > rows;
    return (contained ? PREFIX_CONTAINER : 0U) | (stamped || (contained && stamped_inside) ? PREFIX_TIMESTAMP : 0U);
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

static size_t drop_prefixes(char *bytes, size_t length, unsigned prefixes) {
    char *out = bytes;
    for (struct span rest = {bytes, length}; rest.length;) {
        rest = span_from(rest, clean_prefix_length(rest, prefixes));
        const char *newline = memchr(rest.bytes, '\n', rest.length);
        size_t kept = newline ? (size_t)(newline + 1 - rest.bytes) : rest.length;
        memmove(out, rest.bytes, kept);
        out += kept;
        rest = span_from(rest, kept);
    }
    return (size_t)(out - bytes);
}

size_t clean_text(char *bytes, size_t length, unsigned prefixes) {
    length = replace_spaces(bytes, drop_escapes(bytes, length));
    replace_returns(bytes, length);
    return prefixes ? drop_prefixes(bytes, length, prefixes) : length;
}
