#include "export/pdf/style.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \n"
/* The class of the svg element, from which all shapes inherit. */
#define ROOT ".figure"

/* A rule of a higher rank wins, and among those of one rank the later one does. */
enum { RANK_INHERITED, RANK_CLASS, RANK_ROOT_AND_ELEMENT, RANK_ROOT_AND_CLASS, RANK_COUNT, RANK_NONE = RANK_COUNT };

static bool is_word(const char *text, size_t length, const char *word) {
    return strlen(word) == length && memcmp(text, word, length) == 0;
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

bool style_has_class(const char *classes, const char *name, size_t length) {
    for (size_t size; *(classes += strspn(classes, " ")); classes += size)
        if ((size = strcspn(classes, " ")) == length && memcmp(classes, name, length) == 0)
            return true;
    return false;
}

static int rank_of(const char *selector, const char *element, const char *classes) {
    bool has_root = starts_with(selector, ROOT " ");
    const char *last = has_root ? selector + strlen(ROOT " ") : selector;
    size_t length = strcspn(last, SPACE ",{");
    if (length == 0)
        return RANK_INHERITED;
    if (*last == '.')
        return !style_has_class(classes, last + 1, length - 1) ? RANK_NONE
               : has_root                                      ? RANK_ROOT_AND_CLASS
                                                               : RANK_CLASS;
    return is_word(last, length, element) ? RANK_ROOT_AND_ELEMENT : RANK_NONE;
}

static struct paint paint_of(const char *value) {
    if (*value != '#')
        return (struct paint){.kind = starts_with(value, "currentColor") ? PAINT_CURRENT : PAINT_NONE};
    char *end;
    unsigned long digits = strtoul(value + 1, &end, 16);
    unsigned bits = end - value == strlen("#fff") ? 4 : 8, most = (1U << bits) - 1;
    return (struct paint){PAINT_RGB, (double)(digits >> 2 * bits) / most, (double)(digits >> bits & most) / most,
                          (double)(digits & most) / most};
}

/* A size, and then the families. */
static void set_font(struct style *style, const char *value) {
    char *end;
    style->font_size = number_parse(value, &end);
    size_t length = 0;
    for (const char *at = end + strlen("px "); *at != ';' && length + 1 < sizeof style->font_families; at++)
        if (*at != '"' && at[-1] != ',')
            style->font_families[length++] = *at;
    style->font_families[length] = '\0';
}

static bool set_property(struct style *style, const char *name, size_t length, const char *value) {
    char *rest;
    double number = number_parse(value, &rest);
    if (is_word(name, length, "fill"))
        style->fill = paint_of(value);
    else if (is_word(name, length, "stroke"))
        style->stroke = paint_of(value);
    else if (is_word(name, length, "color"))
        style->colour = paint_of(value);
    else if (is_word(name, length, "fill-opacity"))
        style->fill_opacity = number;
    else if (is_word(name, length, "stroke-width"))
        style->stroke_width = number;
    else if (is_word(name, length, "stroke-dasharray"))
        style->dashes[0] = number, style->dashes[1] = number_parse(rest, NULL);
    else if (is_word(name, length, "stroke-linejoin"))
        style->has_round_joins = starts_with(value, "round");
    else if (is_word(name, length, "font"))
        set_font(style, value);
    else if (is_word(name, length, "font-size"))
        style->font_size = number;
    else if (is_word(name, length, "font-weight"))
        style->is_bold = starts_with(value, "bold");
    else if (is_word(name, length, "text-anchor"))
        style->anchor = starts_with(value, "middle") ? 0.5 : starts_with(value, "end");
    else
        return is_word(name, length, "white-space"); /* pango keeps all spaces anyway */
    return true;
}

/* Each declaration ends with a semicolon. */
static bool apply_block(struct style *style, const char *at) {
    for (; *(at += strspn(at, SPACE)) != '}'; at += strcspn(at, ";}") + 1) {
        size_t length = strcspn(at, ":;}");
        if (at[length] != ':' || at[strcspn(at, ";}")] != ';' ||
            !set_property(style, at, length, at + length + 1 + strspn(at + length + 1, SPACE)))
            return false;
    }
    return true;
}

static const char *skip_comments(const char *at) {
    for (const char *end; starts_with(at += strspn(at, SPACE), "/*") && (end = strstr(at, "*/"));)
        at = end + strlen("*/");
    return at;
}

bool style_compute(struct style *style, const char *sheet, const char *element, const char *classes) {
    *style = (struct style){.fill.kind = PAINT_RGB, .colour.kind = PAINT_RGB, .fill_opacity = 1, .stroke_width = 1};
    for (int rank = RANK_INHERITED; rank < RANK_COUNT; rank++)
        for (const char *rule = sheet, *block, *end; (block = strchr(rule, '{')) && (end = strchr(block, '}'));
             rule = end + 1)
            for (const char *at = rule; (at = skip_comments(at)) < block; at += strcspn(at, ",{") + 1)
                if (rank_of(at, element, classes) == rank && !apply_block(style, block + 1))
                    return false;
    style->fill = style->fill.kind == PAINT_CURRENT ? style->colour : style->fill;
    style->stroke = style->stroke.kind == PAINT_CURRENT ? style->colour : style->stroke;
    return true;
}
