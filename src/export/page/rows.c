/*
 * The JSON of a table. A node is its parent, its name and its labels. A row is its node, its shape, its drawings and
 * its cells' values. A shape is a row's metric and unit, and how each of its cells is written.
 */
#include "export/page/page.h"

#include "profile/quantity.h"

#include <math.h>
#include <string.h>

struct page_table page_begin_table(struct page *page) {
    text_add(&page->block, "{\"sheets\":[");
    return (struct page_table){.page = page};
}

void page_begin_sheet(struct page_table *table, const char *title) {
    struct text *out = &table->page->block;
    text_add(out, table->sheet_count++ ? "},{\"title\":" : "{\"title\":");
    page_write_text(table->page, out, title);
    text_add(out, ",\"columns\":[");
    table->item_count = 0;
}

static struct text *begin_item(struct page_table *table) {
    text_add(&table->page->block, table->item_count++ ? ",[" : "[");
    return &table->page->block;
}

void page_add_column(struct page_table *table, const char *key, const char *header) {
    struct text *out = begin_item(table);
    page_write_text(table->page, out, key);
    text_add_char(out, ',');
    page_write_text(table->page, out, header);
    text_add_char(out, ']');
}

void page_begin_rows(struct page_table *table) {
    text_add(&table->page->block, "],\"rows\":[");
    table->item_count = 0;
}

static size_t number_labels(struct page_table *table, const struct label_set *labels) {
    struct text *out = &table->labels.entries;
    size_t number;
    if (!numbering_add(&table->labels, &labels, sizeof(void *), &number))
        return number;
    text_add_char(out, '[');
    for (size_t i = 0; i < labels->count; i++) {
        text_add(out, i ? ",[" : "[");
        page_write_text(table->page, out, labels->items[i].key);
        text_add_char(out, ',');
        page_write_text(table->page, out, label_set_shown(labels, labels->items[i].key));
        text_add_char(out, ']');
    }
    text_add_char(out, ']');
    return number;
}

static size_t number_node(struct page_table *table, const struct label_set *labels, const struct path *path) {
    const void *const key[] = {labels, path};
    size_t number;
    if (numbering_find(&table->nodes, key, sizeof key, &number))
        return number;
    double parent = path->parent ? (double)number_node(table, labels, path->parent) : -1;
    numbering_add(&table->nodes, key, sizeof key, &number);
    text_add_json_number(&table->nodes.entries, parent);
    page_write_number(&table->nodes.entries, (double)page_name(table->page, path));
    page_write_number(&table->nodes.entries, (double)number_labels(table, labels));
    return number;
}

static void write_style(struct page *page, struct text *out, const struct page_cell *shown) {
    static const char *const kinds[] = {
        [CELL_TEXT] = "text",       [CELL_COUNT] = "count",   [CELL_QUANTITY] = "quantity",
        [CELL_PERCENT] = "percent", [CELL_CHANGE] = "change", [CELL_RATIO] = "ratio"};
    const struct cell *cell = &shown->cell;
    if (cell_is_empty(cell)) {
        text_add(out, ",null");
        return;
    }
    text_printf(out, ",{\"kind\":\"%s\",\"sign\":\"%s%s\",\"isHidden\":%s,\"unit\":", kinds[cell->kind],
                cell->spread ? "±" : "", cell->estimated ? "~" : "", shown->is_hidden ? "true" : "false");
    page_write_text(page, out, cell->kind == CELL_QUANTITY ? cell->unit : "");
    text_add_char(out, '}');
}

static size_t number_shape(struct page_table *table, const struct metric *metric, const struct page_cell *cells,
                           size_t count) {
    uintptr_t key[2 * PAGE_COLUMN_LIMIT + 1] = {(uintptr_t)metric};
    for (size_t i = 0; i < count; i++) {
        const struct cell *cell = &cells[i].cell;
        if (cell_is_empty(cell))
            continue;
        key[2 * i + 1] = 8U * cell->kind + 4U * cell->spread + 2U * cell->estimated + cells[i].is_hidden;
        key[2 * i + 2] = cell->kind == CELL_QUANTITY ? (uintptr_t)cell->unit : 0;
    }
    struct text *out = &table->shapes.entries;
    size_t number;
    if (!numbering_add(&table->shapes, key, (2 * count + 1) * sizeof *key, &number))
        return number;
    text_add_char(out, '[');
    page_write_text(table->page, out, metric->name);
    text_add_char(out, ',');
    page_write_text(table->page, out, metric->unit);
    for (size_t i = 0; i < count; i++)
        write_style(table->page, out, &cells[i]);
    text_add_char(out, ']');
    return number;
}

/* A whole number that a double cannot hold goes as a string of its digits. */
static void write_value(struct page *page, struct text *out, const struct cell *cell) {
    struct text *digits = &page->words;
    text_add_char(out, ',');
    if (cell_is_empty(cell)) {
        text_add_char(out, '0');
    } else if (cell->kind == CELL_TEXT) {
        page_write_text(page, out, cell->shown ? cell->shown : cell->text);
    } else if (cell->kind == CELL_COUNT) {
        text_add(out, cell->count >> 53 ? "\"" : "");
        text_add_integer(out, cell->count);
        text_add(out, cell->count >> 53 ? "\"" : "");
    } else if (cell->kind == CELL_QUANTITY && !cell->estimated &&
               quantity_write_exact(digits, (struct wide){cell->number, cell->low}, cell->unit, VIEW_UNIT_NS)) {
        text_add_json(out, text_string(digits));
        page_check(page, digits->failure);
        text_clear(digits);
    } else {
        text_add_json_number(out, cell->number);
    }
}

void page_begin_row(struct page_table *table, const struct label_set *labels, const struct path *path,
                    const struct metric *metric, const struct page_cell *cells, size_t count, double drawing) {
    struct text *out = begin_item(table);
    text_add_integer(out, number_node(table, labels, path));
    page_write_number(out, (double)number_shape(table, metric, cells, count));
    page_write_number(out, drawing);
    for (size_t i = 0; i < count; i++)
        write_value(table->page, out, &cells[i].cell);
}

static void move_list(struct page *page, const char *name, struct numbering *list) {
    text_printf(&page->block, ",\"%s\":[", name);
    text_add_bytes(&page->block, text_string(&list->entries), list->entries.length);
    text_add_char(&page->block, ']');
    page_check(page, numbering_free(list));
}

size_t page_end_table(struct page_table *table) {
    struct page *page = table->page;
    text_add(&page->block, table->sheet_count ? "}]" : "]");
    move_list(page, "nodes", &table->nodes);
    move_list(page, "labels", &table->labels);
    move_list(page, "shapes", &table->shapes);
    text_add_char(&page->block, '}');
    return page_add_block(page, &page->block);
}
