#include "render/formatted.h"

#include "render/latex.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { FORMATTED_TONE_BITS = 3 };

static void formatted_widen(const struct formatted *formatted, struct formatted_column *column, size_t width) {
    if (width > column->width && (width <= FORMATTED_WIDEST || formatted->terminal->columns))
        column->width = width;
}

static bool formatted_add_columns(struct formatted *formatted, const struct sheet *sheet, struct text *scratch) {
    struct text header = {0};
    bool whole = ARRAY_RESERVE(&formatted->columns, sheet->columns.count);
    for (size_t i = 0; whole && i < sheet->columns.count; i++) {
        text_clear(&header);
        text_add_printable(&header, sheet_header(sheet, i, scratch));
        struct formatted_column column = {sheet->columns.items[i],
                                          .header = pool_copy_text(&formatted->pool, header.bytes, header.length)};
        formatted_widen(formatted, &column, terminal_measure(formatted->terminal, header.bytes, header.length));
        column.header_width = column.width;
        formatted->columns.items[formatted->columns.count++] = column;
        whole = column.header;
    }
    return text_finish(&header) == 0 && whole;
}

/* Returns its depth, if it is a node of a tree. */
static unsigned formatted_add_cell(struct formatted *formatted, struct formatted_column *column,
                                   const struct cell *cell, struct text *scratch) {
    unsigned depth = cell->depth < SHEET_DEEPEST_INDENT ? cell->depth : SHEET_DEEPEST_INDENT;
    if (!column->has_values && !cell_is_empty(cell)) {
        column->has_values = true;
        column->numeric = cell_is_number(cell);
    }
    struct text *cells = &formatted->cells;
    text_add_char(cells, (char)(depth << FORMATTED_TONE_BITS | cell->tone));
    size_t start = cells->length, indent = depth > 1 ? FORMATTED_INDENT * (depth - 1) : 0;
    cell_write(cells, cell, formatted->view, formatted->terminal->utf8 || formatted->format != FORMAT_TABLE, scratch);
    /* No character is wider than its bytes are many. */
    if (indent + cells->length - start > column->width)
        formatted_widen(formatted, column,
                        indent + terminal_measure(formatted->terminal, cells->bytes + start, cells->length - start));
    text_add_char(cells, '\0');
    return cell->kind == CELL_BLANK ? 0 : depth;
}

void formatted_add(struct formatted *formatted, const struct sheet *sheet) {
    struct text scratch = {0};
    bool whole = !sheet->failure && (formatted->columns.count > 0 || formatted_add_columns(formatted, sheet, &scratch));
    for (size_t next = 0; whole && !formatted->cells.failure && next < sheet->cells.count;) {
        unsigned depth = 0;
        for (size_t i = 0; i < formatted->columns.count; i++)
            depth |= formatted_add_cell(formatted, &formatted->columns.items[i], &sheet->cells.items[next++], &scratch);
        whole = ARRAY_PUSH(&formatted->depths, (uint8_t)depth);
    }
    if (text_finish(&scratch) < 0 || !whole)
        formatted->cells.failure = -ENOMEM;
}

struct formatted_cell formatted_next_cell(const char **at) {
    unsigned marks = (unsigned char)**at;
    struct formatted_cell cell = {*at + 1, strlen(*at + 1), marks % (1 << FORMATTED_TONE_BITS),
                                  marks >> FORMATTED_TONE_BITS};
    *at = cell.text + cell.length + 1;
    return cell;
}

uint32_t *formatted_find_guides(const struct formatted *formatted) {
    uint32_t *guides = calloc(formatted->depths.count + 1, sizeof *guides), below = 0;
    for (size_t row = formatted->depths.count; guides && row-- > 0;) {
        unsigned depth = formatted->depths.items[row];
        guides[row] = below;
        below = depth > 0 ? (below & ((1U << depth) - 1)) | 1U << depth : below;
    }
    return guides;
}

void formatted_write(struct text *out, struct formatted *formatted) {
    out->failure = out->failure ? out->failure : formatted->cells.failure;
    if (!out->failure && formatted->format == FORMAT_MARKDOWN)
        markdown_write(out, formatted);
    else if (!out->failure && formatted->format == FORMAT_LATEX)
        latex_write(out, formatted);
    else if (!out->failure)
        aligned_write(out, formatted);
}

void formatted_clear(struct formatted *formatted) {
    free(formatted->columns.items);
    free(formatted->depths.items);
    text_finish(&formatted->cells);
    pool_free(&formatted->pool);
    *formatted = (struct formatted){formatted->format, formatted->view, .terminal = formatted->terminal};
}
