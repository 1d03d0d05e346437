#include "export/lettering.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <utf8proc.h>

#define ELLIPSIS "…"
#define ELLIPSIS_WIDTH 1.0

/* In hundredths of an em: a little over Helvetica's, so that its wider stand-ins fit too. */
static const unsigned char ascii_widths[128] = {
    [' '] = 32, ['!'] = 36, ['\''] = 28, ['('] = 38, [')'] = 38, [','] = 32, ['-'] = 36,  ['.'] = 32,
    ['/'] = 33, [':'] = 33, [';'] = 33,  ['I'] = 30, ['['] = 36, [']'] = 36, ['f'] = 34,  ['i'] = 28,
    ['j'] = 28, ['l'] = 28, ['r'] = 40,  ['t'] = 37, ['|'] = 33, ['c'] = 55, ['s'] = 53,  ['_'] = 56,
    ['z'] = 53, ['m'] = 95, ['w'] = 80,  ['M'] = 87, ['W'] = 99, ['%'] = 95, ['@'] = 102, ['+'] = 78,
    ['='] = 78, ['<'] = 78, ['>'] = 78,  ['#'] = 78, ['~'] = 78, ['&'] = 78,
};

/* Adds the width of the first character to `*width`, and returns its length. */
static size_t measure_character(const char *bytes, size_t length, double *width) {
    uint32_t code_point = (unsigned char)bytes[0];
    if (code_point < 128) {
        unsigned listed = ascii_widths[code_point];
        *width += listed ? listed * 0.01 : code_point >= 'A' && code_point <= 'Z' ? 0.75 : 0.62;
        return 1;
    }
    size_t size = utf8_decode(bytes, length, &code_point);
    int columns = size ? utf8proc_charwidth((int32_t)code_point) : 1;
    *width += columns == 2 ? 1.15 : 0.72 * columns;
    return size ? size : 1;
}

double lettering_width(const char *bytes, size_t length) {
    double width = 0;
    for (size_t at = 0; at < length;)
        at += measure_character(bytes + at, length - at, &width);
    return width;
}

/* Names tend to differ at either end: a command's arguments, a file's last folder, a function's namespace. */
void lettering_shorten(struct text *text, double room) {
    double whole = lettering_width(text->bytes, text->length), kept = room - ELLIPSIS_WIDTH;
    if (whole <= room)
        return;
    size_t head = 0, tail = 0;
    double width = 0, head_width = 0;
    while (tail < text->length && (tail == head || head_width + (whole - width) > kept)) {
        tail += measure_character(text->bytes + tail, text->length - tail, &width);
        if (width <= kept * 0.65) {
            head = tail;
            head_width = width;
        }
    }
    if (head == 0) {
        text_clear(text);
        return;
    }
    struct text shorter = {0};
    text_add_bytes(&shorter, text->bytes, head);
    text_add(&shorter, ELLIPSIS);
    text_add_bytes(&shorter, text->bytes + tail, text->length - tail);
    text_finish(text);
    *text = shorter;
}

/* A name without spaces is best broken after its punctuation. No break may leave much of a line empty, and a
 * number stays with its unit. */
size_t lettering_break(const char *bytes, size_t length, double room) {
    size_t at = 0, at_space = 0, after_mark = 0;
    for (double width = 0; at < length;) {
        size_t size = measure_character(bytes + at, length - at, &width);
        if (bytes[at] == ' ' && width > room * 0.4 && at > 0 && !(at_space && isdigit((unsigned char)bytes[at - 1])))
            at_space = at;
        if (width > room && at > 0)
            return at_space ? at_space : after_mark ? after_mark : at;
        if (strchr("/:;,_-=(<", bytes[at]) && width > room * 0.6)
            after_mark = at + 1;
        at += size;
    }
    return length;
}

void lettering_write_markup(struct text *out, const char *string) {
    struct text printable = {0};
    text_add_printable(&printable, string);
    for (const char *at = text_string(&printable); *at;) {
        size_t plain = strcspn(at, "<>&\"\xef");
        text_add_bytes(out, at, plain);
        at += plain;
        if (strncmp(at, "\xef\xbf\xbe", 3) == 0 || strncmp(at, "\xef\xbf\xbf", 3) == 0) {
            text_add(out, "\xef\xbf\xbd"); /* XML forbids U+FFFE and U+FFFF */
            at += 3;
        } else if (*at == '\xef') {
            text_add_char(out, *at++);
        } else if (*at) {
            text_printf(out, "&#%d;", *at++);
        }
    }
    if (text_finish(&printable) && !out->failure)
        out->failure = -ENOMEM;
}
