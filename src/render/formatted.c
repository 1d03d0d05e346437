#include "render/formatted.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { DRAFT_TONE_BITS = 3 };

static void draft_widen(const struct draft *draft, struct draft_column *column, size_t width) {
    if (width > column->width && (width <= DRAFT_WIDEST || draft->terminal->columns))
        column->width = width;
}

static bool draft_add_columns(struct draft *draft, const struct sheet *sheet, struct text *scratch) {
    struct text header = {0};
    bool whole = ARRAY_RESERVE(&draft->columns, sheet->columns.count);
    for (size_t i = 0; whole && i < sheet->columns.count; i++) {
        text_clear(&header);
        text_add_printable(&header, sheet_header(sheet, i, scratch));
        struct draft_column column = {sheet->columns.items[i],
                                      .header = pool_copy_text(&draft->pool, header.bytes, header.length)};
        draft_widen(draft, &column, terminal_measure(draft->terminal, header.bytes, header.length));
        column.header_width = column.width;
        draft->columns.items[draft->columns.count++] = column;
        whole = column.header;
    }
    return text_finish(&header) == 0 && whole;
}

/* Returns its depth. */
static unsigned draft_add_cell(struct draft *draft, struct draft_column *column, const struct cell *cell,
                               struct text *scratch) {
    unsigned depth = cell->depth < SHEET_DEEPEST_INDENT ? cell->depth : SHEET_DEEPEST_INDENT;
    if (!column->has_values && !cell_is_empty(cell)) {
        column->has_values = true;
        column->numeric = cell_is_number(cell);
    }
    struct text *cells = &draft->cells;
    text_add_char(cells, (char)(depth << DRAFT_TONE_BITS | cell->tone));
    size_t start = cells->length, indent = depth > 1 ? DRAFT_INDENT * (depth - 1) : 0;
    cell_write(cells, cell, draft->view, draft->terminal->utf8 || draft->format == FORMAT_MARKDOWN, scratch);
    /* No character is wider than its bytes are many. */
    if (indent + cells->length - start > column->width)
        draft_widen(draft, column,
                    indent + terminal_measure(draft->terminal, cells->bytes + start, cells->length - start));
    text_add_char(cells, '\0');
    return depth;
}

void draft_add(struct draft *draft, const struct sheet *sheet) {
    struct text scratch = {0};
    bool whole = !sheet->failure && (draft->columns.count > 0 || draft_add_columns(draft, sheet, &scratch));
    for (size_t next = 0; whole && !draft->cells.failure && next < sheet->cells.count;) {
        unsigned depth = 0;
        for (size_t i = 0; i < draft->columns.count; i++)
            depth |= draft_add_cell(draft, &draft->columns.items[i], &sheet->cells.items[next++], &scratch);
        whole = ARRAY_PUSH(&draft->depths, (uint8_t)depth);
    }
    if (text_finish(&scratch) < 0 || !whole)
        draft->cells.failure = -ENOMEM;
}

struct draft_cell draft_next_cell(const char **at) {
    unsigned marks = (unsigned char)**at;
    struct draft_cell cell = {*at + 1, strlen(*at + 1), marks % (1 << DRAFT_TONE_BITS), marks >> DRAFT_TONE_BITS};
    *at = cell.text + cell.length + 1;
    return cell;
}

void draft_write(struct text *out, struct draft *draft) {
    out->failure = out->failure ? out->failure : draft->cells.failure;
    if (!out->failure && draft->format == FORMAT_MARKDOWN)
        markdown_write(out, draft);
    else if (!out->failure)
        aligned_write(out, draft);
}

void draft_clear(struct draft *draft) {
    free(draft->columns.items);
    free(draft->depths.items);
    text_finish(&draft->cells);
    pool_free(&draft->pool);
    *draft = (struct draft){draft->format, draft->view, .terminal = draft->terminal};
}
