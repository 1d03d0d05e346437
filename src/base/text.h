/* Building and inspecting text, whatever the program's locale. */
#ifndef STINT_BASE_TEXT_H
#define STINT_BASE_TEXT_H

#include "base/error.h"

#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

/*
 * Growing text; all zeros is empty. A failure is remembered and later additions are ignored, so a writer checks once,
 * with text_finish. With a `stream`, the text drains into it as it grows.
 */
struct text {
    char *bytes;
    size_t length, capacity;
    FILE *stream;
    int failure; /* 0 or a negative errno */
};

void text_add(struct text *text, const char *string);
void text_add_bytes(struct text *text, const char *bytes, size_t length);
void text_add_char(struct text *text, char character);
void text_repeat(struct text *text, const char *string, size_t times);
/* Writes numbers as the C locale does. */
void text_printf(struct text *text, const char *format, ...) PRINTF_LIKE(2);
void text_vprintf(struct text *text, const char *format, va_list arguments);
void text_add_integer(struct text *text, uint64_t integer);
/* The shortest digits that read back as the same double. */
void text_add_number(struct text *text, double number);
/* Safe for a terminal: control characters and bytes that are not UTF-8 become visible escapes. */
void text_add_printable(struct text *text, const char *string);
/* A quoted JSON string that is also safe inside an HTML script element. */
void text_add_json(struct text *text, const char *string);
/* As text_add_number, but null for what JSON has no number for. */
void text_add_json_number(struct text *text, double number);

/* Never NULL, and valid until the next change. */
const char *text_string(const struct text *text);
void text_clear(struct text *text);
/* Drains into the stream if there is one, frees the text, and returns 0 or the first failure. */
int text_finish(struct text *text);

/* Whether the environment's locale asks for UTF-8. */
bool locale_wants_utf8(void);
/* Makes this thread's widths, regexes and globs read UTF-8. Give the result to uselocale afterwards. */
locale_t locale_use_utf8(void);

/* The length of the character at `bytes`, or 0 where that is not UTF-8. */
size_t utf8_decode(const char *bytes, size_t length, uint32_t *code_point);
bool utf8_is_valid(const char *bytes, size_t length);

/* Up to the 27th, the last that fits. */
static inline uint64_t power_of_five(int exponent) {
    static const uint64_t low[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t high[] = {1, 390625, 152587890625, 59604644775390625};
    return low[exponent & 7] * high[exponent >> 3 & 3];
}

/* strtod in the C locale. */
double number_parse(const char *string, char **end);
/* NaN unless all of `string` is a decimal number, such as -1, 0.25 or 1e3. */
double number_parse_whole(const char *string);

/* strcmp with numbers in order of their value: 2 before 10. */
int natural_compare(const char *left, const char *right);
/* The start of a text as a number. Where two texts' keys differ, they are in that order; a sort then reads no text. */
unsigned __int128 natural_key(const char *string);

#endif
