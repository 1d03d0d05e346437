/* Each line of `drawings` is a block of rows, gzipped and in base64; unpacked, it has a line for each row. */
#include "export/page/page_drawings.h"

#include "export/gzip.h"
#include "export/writers.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

enum { CALLS_COLUMNS = 84, CALLS_LINE_HEIGHT = 14 };

struct drawings {
    const struct table *table;
    struct canvas canvas;
    struct members members;
    struct text block, packed;
    size_t row_count;
};

/* The script's decoder needs no padding. */
static void write_base64(struct text *out, const struct text *bytes) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes->length; at += 3) {
        size_t count = bytes->length - at < 3 ? bytes->length - at : 3;
        unsigned bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (unsigned)(unsigned char)bytes->bytes[at + i] << (16 - 8 * i);
        const char digits[] = {alphabet[bits >> 18], alphabet[bits >> 12 & 63], alphabet[bits >> 6 & 63],
                               alphabet[bits & 63]};
        text_add_bytes(out, digits, count + 1);
    }
}

static int write_block(struct text *out, struct drawings *drawings) {
    text_clear(&drawings->packed);
    int status = gzip_move(&drawings->packed, &drawings->block);
    write_base64(out, &drawings->packed);
    text_add_char(out, '\n');
    return status;
}

/* A drawing is a list of its shapes and then its height. */
static void keep_drawing(struct drawings *drawings, bool is_first) {
    struct canvas *canvas = &drawings->canvas;
    text_add(&drawings->block, is_first ? "[" : ",[");
    text_add_bytes(&drawings->block, canvas->shapes.bytes, canvas->shapes.length);
    text_add_number(&drawings->block, canvas->height);
    text_add_char(&drawings->block, ']');
    text_clear(&canvas->shapes);
}

/* As the terminal has them. */
static int draw_slowest_calls(struct drawings *drawings, struct row *row) {
    struct text lines = {0};
    slowest_write_rows(&lines, drawings->table, &row, 1, FORMAT_TABLE,
                       &(struct terminal){CALLS_COLUMNS, .utf8 = true, .width = utf8proc_charwidth});
    double bottom = CHART_LINE;
    char *rest = NULL;
    for (char *line = lines.length ? strtok_r(lines.bytes, "\n", &rest) : NULL; line;
         line = strtok_r(NULL, "\n", &rest))
        canvas_text(&drawings->canvas, "fixed", CHART_MARGIN, bottom += CALLS_LINE_HEIGHT, line, INFINITY);
    drawings->canvas.height = bottom + CALLS_LINE_HEIGHT;
    return text_finish(&lines);
}

static int add_row(struct text *out, struct drawings *drawings, struct row *row) {
    int status = row->is_total ? -ENODATA : histogram_draw(&drawings->canvas, row);
    if (status && status != -ENODATA)
        return status;
    if (!status)
        keep_drawing(drawings, true);
    struct row *twin = row->is_total ? NULL : members_find(&drawings->members, row);
    if (twin) {
        members_draw(&drawings->canvas, &drawings->members, twin);
        keep_drawing(drawings, status != 0);
    }
    if (row->parts->slowest) {
        if (draw_slowest_calls(drawings, row) < 0)
            return -ENOMEM;
        keep_drawing(drawings, status != 0 && !twin);
    }
    text_add_char(&drawings->block, '\n');
    return ++drawings->row_count % DRAWING_BLOCK_ROWS ? 0 : write_block(out, drawings);
}

static int write_rows(struct text *out, struct drawings *drawings, const struct sections *sections) {
    int status = 0;
    text_add(out, "<script type=\"text/plain\" id=\"drawings\">");
    for (size_t i = 0; i < COUNT_OF(sections->items); i++)
        for (size_t k = 0; !status && k < sections->items[i].rows.count; k++)
            status = add_row(out, drawings, sections->items[i].rows.items[k]);
    status = status || drawings->block.length == 0 ? status : write_block(out, drawings);
    text_add(out, "</script>\n<script type=\"text/plain\" id=\"parts\">");
    text_add_bytes(out, drawings->canvas.parts.bytes, drawings->canvas.parts.length);
    text_add(out, "</script>\n");
    return status;
}

int page_write_drawings(struct text *out, const struct subject *subject, const struct sections *sections,
                        struct error *error) {
    struct drawings drawings = {&subject->table, subject_canvas(subject, CANVAS_LIST, DRAWING_WIDTH), .row_count = 0};
    int status = members_build(&drawings.members, subject, error);
    int failure = status ? 0 : write_rows(out, &drawings, sections);
    members_free(&drawings.members);
    if (canvas_free(&drawings.canvas) | text_finish(&drawings.block) | text_finish(&drawings.packed))
        failure = -ENOMEM;
    return failure && !status ? error_system(error, -failure, "cannot draw the rows") : status;
}
