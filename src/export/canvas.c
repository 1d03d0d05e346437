#include "export/canvas.h"

#include "export/lettering.h"

#include <errno.h>
#include <math.h>
#include <string.h>

struct part {
    const void *key;
    size_t size, number;
};

static void remember(struct canvas *canvas, int failure) {
    if (!canvas->failure)
        canvas->failure = failure;
}

int canvas_free(struct canvas *canvas) {
    remember(canvas, text_finish(&canvas->warnings));
    remember(canvas, text_finish(&canvas->shapes));
    remember(canvas, text_finish(&canvas->phrase));
    remember(canvas, text_finish(&canvas->printable));
    remember(canvas, text_finish(&canvas->lines));
    remember(canvas, text_finish(&canvas->parts));
    hash_set_free(&canvas->part_index);
    pool_free(&canvas->pool);
    return canvas->failure;
}

void canvas_warn(struct canvas *canvas, const char *text) {
    if (!strstr(text_string(&canvas->warnings), text))
        text_printf(&canvas->warnings, "stint: warning: %s\n", text);
}

static void empty(struct canvas *canvas, struct text *text) {
    remember(canvas, text->failure);
    text_clear(text);
}

void canvas_measure_on_paper(const struct canvas *canvas, double *width, double *height) {
    double scale = canvas->options.size.points_per_pixel;
    *width = canvas->width * (scale > 0 ? scale : PLOT_POINTS_PER_PIXEL);
    *height = canvas->height * (scale > 0 ? scale : PLOT_POINTS_PER_PIXEL);
}

void canvas_write_svg(struct text *out, struct canvas *canvas, const char *name, const char *preamble) {
    double width = ceil(canvas->width), height = ceil(canvas->height);
    text_add(out, "<svg xmlns=\"http://www.w3.org/2000/svg\" class=\"figure\" ");
    if (canvas->options.size.points_per_pixel > 0) {
        canvas_measure_on_paper(canvas, &width, &height);
        text_printf(out, "width=\"%.2fpt\" height=\"%.2fpt\" viewBox=\"0 0 %.2f %.2f\"", width, height, canvas->width,
                    canvas->height);
    } else {
        text_printf(out, "width=\"%.0f\" height=\"%.0f\" viewBox=\"0 0 %.0f %.0f\"", width, height, width, height);
    }
    text_add(out, " role=\"img\" aria-label=\"");
    lettering_write_markup(out, name);
    text_printf(out, "\">\n%s", preamble);
    text_add_bytes(out, canvas->shapes.bytes, canvas->shapes.length);
    text_add(out, "</svg>\n");
    empty(canvas, &canvas->shapes);
}

/* To a tenth of a pixel. Figures that overflow give no number, and must not break the file. */
static void add_number(struct canvas *canvas, char before, double value) {
    char digits[16], *start = digits + sizeof digits;
    unsigned tenths = fabs(value) < 1e7 ? (unsigned)(fabs(value) * 10 + 0.5) : 0, whole = tenths / 10;
    if (tenths % 10) {
        *--start = (char)('0' + tenths % 10);
        *--start = '.';
    }
    do
        *--start = (char)('0' + whole % 10);
    while (whole /= 10);
    if (value < 0 && tenths)
        *--start = '-';
    *--start = before;
    text_add_bytes(&canvas->shapes, start, (size_t)(digits + sizeof digits - start));
}

static void begin_shape(struct canvas *canvas, const char *element, const char *style) {
    if (canvas->encoding != CANVAS_RECORDS)
        text_add(&canvas->shapes, canvas->encoding == CANVAS_SVG ? element : "[\"");
    text_add(&canvas->shapes, style);
}

struct text *canvas_phrase(struct canvas *canvas) {
    empty(canvas, &canvas->phrase);
    return &canvas->phrase;
}

/* The pixels in an em, as plot.css sets them; bold counts as larger. */
static double font_size(const char *style) {
    return style[0] == 'h' ? 15.5 : 12;
}

double canvas_measure(struct canvas *canvas, const char *style, const char *text) {
    empty(canvas, &canvas->printable);
    text_add_printable(&canvas->printable, text);
    return lettering_width(canvas->printable.bytes, canvas->printable.length) * font_size(style);
}

/* A turned text has the turned axes: its x runs up the picture. */
static void add_text(struct canvas *canvas, const char *style, double x, double y, const char *printable,
                     double width) {
    struct text *out = &canvas->shapes;
    bool turned = strstr(style, "turned");
    x += turned ? -canvas->origin_y : canvas->origin_x;
    y += turned ? canvas->origin_x : canvas->origin_y;
    begin_shape(canvas, "<text class=\"", style);
    if (canvas->encoding == CANVAS_LIST) {
        text_add(out, "\",");
        text_add_json(out, printable);
        add_number(canvas, ',', x);
        add_number(canvas, ',', y);
        text_add(out, "],");
    } else if (canvas->encoding == CANVAS_RECORDS) {
        add_number(canvas, '\0', x);
        add_number(canvas, ' ', y);
        add_number(canvas, ' ', width);
        text_add_char(out, '\0');
        text_add_bytes(out, printable, strlen(printable) + 1);
    } else {
        text_add(out, turned ? "\" transform=\"rotate(-90)\" x=" : "\" x=");
        add_number(canvas, '"', x);
        text_add(out, "\" y=");
        add_number(canvas, '"', y);
        text_add(out, "\">");
        lettering_write_markup(out, printable);
        text_add(out, "</text>\n");
    }
}

double canvas_text(struct canvas *canvas, const char *style, double x, double y, const char *text, double room) {
    struct text *printable = &canvas->printable;
    double width = canvas_measure(canvas, style, text);
    if (width > room + 0.01) {
        remember(canvas, printable->failure);
        lettering_shorten(printable, room / font_size(style));
        width = room;
    }
    if (printable->length == 0)
        return 0;
    add_text(canvas, style, x, y, text_string(printable), width);
    return width;
}

bool canvas_whole_text(struct canvas *canvas, const char *style, double x, double y, const char *text, double room) {
    return canvas_measure(canvas, style, text) <= room + 0.01 && canvas_text(canvas, style, x, y, text, room) > 0;
}

/* It draws nothing where `x` is NaN. */
double canvas_wrap(struct canvas *canvas, const char *style, double x, double y, const char *text, double room,
                   size_t limit) {
    empty(canvas, &canvas->lines);
    text_add_printable(&canvas->lines, text);
    double height = 0, size = font_size(style);
    for (size_t at = 0, count = 1; at < canvas->lines.length && !canvas->lines.failure; count++) {
        char *line = canvas->lines.bytes + at;
        size_t length = canvas->lines.length - at;
        length = count < limit ? lettering_break(line, length, (room + 0.01) / size) : length;
        char next = line[length];
        line[length] = '\0';
        if (!isnan(x))
            canvas_text(canvas, style, x, y + height, line, room);
        line[length] = next;
        at += length + strspn(line + length, " ");
        height += floor(size * CANVAS_LINE / 12);
    }
    return height;
}

double canvas_measure_wrapped(struct canvas *canvas, const char *style, const char *text, double room, size_t limit) {
    return canvas_wrap(canvas, style, NAN, NAN, text, room, limit);
}

void canvas_begin_path(struct canvas *canvas, const char *style) {
    begin_shape(canvas, "<path class=\"", style);
    if (canvas->encoding == CANVAS_RECORDS)
        text_add_char(&canvas->shapes, '\0');
    else
        text_add(&canvas->shapes, canvas->encoding == CANVAS_SVG ? "\" d=\"" : "\",\"");
}

void canvas_step(struct canvas *canvas, char command, double x, double y) {
    x += canvas->origin_x;
    y += canvas->origin_y;
    add_number(canvas, command, command == 'V' ? y : x);
    if (command != 'H' && command != 'V')
        add_number(canvas, ' ', y);
}

void canvas_step_box(struct canvas *canvas, struct box box) {
    canvas_step(canvas, 'M', box.left, box.top);
    canvas_step(canvas, 'H', box.right, 0);
    canvas_step(canvas, 'V', 0, box.bottom);
    canvas_step(canvas, 'H', box.left, 0);
    text_add_char(&canvas->shapes, 'Z');
}

void canvas_end_path(struct canvas *canvas, const char *tip) {
    if (canvas->encoding == CANVAS_LIST) {
        text_add(&canvas->shapes, "\"],");
    } else if (canvas->encoding == CANVAS_RECORDS) {
        text_add_bytes(&canvas->shapes, "\0", 2);
    } else if (tip) {
        text_add(&canvas->shapes, "\"><title>");
        lettering_write_markup(&canvas->shapes, tip);
        text_add(&canvas->shapes, "</title></path>\n");
    } else {
        text_add(&canvas->shapes, "\"/>\n");
    }
}

void canvas_line(struct canvas *canvas, const char *style, double x, double y, double to_x, double to_y) {
    canvas_begin_path(canvas, style);
    canvas_step(canvas, 'M', x, y);
    canvas_step(canvas, 'L', to_x, to_y);
    canvas_end_path(canvas, NULL);
}

void canvas_box(struct canvas *canvas, const char *style, struct box box, const char *tip) {
    canvas_begin_path(canvas, style);
    canvas_step_box(canvas, box);
    canvas_end_path(canvas, tip);
}

void canvas_marker(struct canvas *canvas, const char *style, size_t shape, double x, double y, const char *tip) {
    static const char *const outlines[] = {
        "m-3 0c0-1.7 1.3-3 3-3c1.7 0 3 1.3 3 3c0 1.7-1.3 3-3 3c-1.7 0-3-1.3-3-3z",
        "m-2.7-2.7h5.4v5.4h-5.4z",
        "m0-4l3.6 6.3h-7.2z",
        "m0-4l4 4l-4 4l-4-4z",
        "m0 4l3.6-6.3h-7.2z",
        "m-1-4h2v3h3v2h-3v3h-2v-3h-3v-2h3z",
        "m4 0l-6.3 3.6v-7.2z",
        "m-4 0l6.3 3.6v-7.2z",
    };
    canvas_begin_path(canvas, style);
    canvas_step(canvas, 'M', x, y);
    text_add(&canvas->shapes, outlines[shape % COUNT_OF(outlines)]);
    canvas_end_path(canvas, tip);
}

static bool part_matches(const void *item, const void *key) {
    const struct part *known = item, *wanted = key;
    return known->size == wanted->size && memcmp(known->key, wanted->key, known->size) == 0;
}

/* A key does not say where its panel is. */
static bool shares_parts(const struct canvas *canvas) {
    return canvas->encoding == CANVAS_LIST && canvas->origin_x == 0 && canvas->origin_y == 0;
}

bool canvas_begin_part(struct canvas *canvas, const void *key, size_t size) {
    if (!shares_parts(canvas))
        return true;
    struct part wanted = {key, size, canvas->part_index.count};
    uint64_t hash = hash_bytes(key, size);
    const struct part *known = hash_set_find(&canvas->part_index, hash, part_matches, &wanted);
    text_add_integer(&canvas->shapes, (known ? known : &wanted)->number);
    text_add_char(&canvas->shapes, ',');
    if (known)
        return false;
    struct part *part = pool_allocate(&canvas->pool, sizeof *part);
    wanted.key = pool_copy_text(&canvas->pool, key, size);
    if (!part || !wanted.key) {
        remember(canvas, -ENOMEM);
        return false;
    }
    *part = wanted;
    remember(canvas, hash_set_add(&canvas->part_index, hash, part));
    canvas->part_start = canvas->shapes.length;
    return true;
}

void canvas_end_part(struct canvas *canvas) {
    struct text *shapes = &canvas->shapes;
    if (!shares_parts(canvas) || shapes->failure)
        return;
    text_add_bytes(&canvas->parts, shapes->bytes + canvas->part_start, shapes->length - canvas->part_start);
    text_add_char(&canvas->parts, '\n');
    shapes->length = canvas->part_start;
}
