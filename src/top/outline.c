#include "top/outline.h"

#include "base/name_filter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const headers[] = {"name", "share", "self%", "busy", "calls/s", "calls"};

size_t outline_column_count(const struct outline *outline) {
    return COLUMN_STATISTICS + outline->statistics.count;
}

bool outline_shows_column(const struct outline *outline, size_t column) {
    const struct interval *interval = outline->interval;
    if (interval->has_calls || !interval->has_stacks || column <= COLUMN_SELF || column == outline->sort)
        return true;
    return column >= COLUMN_STATISTICS ? outline->view->statistics.count > 0
                                       : column == (interval->shows_heap ? COLUMN_RATE : COLUMN_BUSY);
}

const char *outline_header(const struct outline *outline, size_t column) {
    return column < COLUMN_STATISTICS ? headers[column] : outline->statistics.items[column - COLUMN_STATISTICS].name;
}

static size_t sort_column(struct outline *outline, const struct statistic *sort) {
    if (!sort->name[0])
        return COLUMN_SHARE;
    if (strcmp(sort->name, "name") == 0)
        return COLUMN_NAME;
    if (sort->kind <= STATISTIC_SHARE)
        return sort->kind == STATISTIC_COUNT ? COLUMN_RATE : sort->kind == STATISTIC_SELF ? COLUMN_SELF : COLUMN_SHARE;
    statistic_list_add(&outline->statistics, sort->name);
    size_t column = outline_column_count(outline) - 1;
    while (column > COLUMN_STATISTICS && strcmp(outline_header(outline, column), sort->name) != 0)
        column--;
    return column;
}

int outline_open(struct outline *outline, struct interval *interval, const struct view *view, struct error *error) {
    *outline = (struct outline){.interval = interval, .view = view};
    /* These have columns of their own, or need what one interval of pooled threads lacks. */
    for (size_t i = 0; i < view->statistics.count; i++)
        if (view->statistics.items[i].kind != STATISTIC_SHARE && view->statistics.items[i].kind != STATISTIC_SLOWEST)
            statistic_list_add(&outline->statistics, view->statistics.items[i].name);
    if (!view->statistics.count)
        statistic_list_add(&outline->statistics, "mean,median,p90,p99,max");
    outline->sort = sort_column(outline, &view->sort);
    text_add(&outline->filter, view->filter ? view->filter : "");
    /* A table knows what is wrong with a view's filter. */
    struct table table;
    int status = table_begin(&table, view, error);
    table_free(&table);
    return status == 0 && outline->filter.failure ? error_no_memory(error) : status;
}

void outline_free(struct outline *outline) {
    text_finish(&outline->filter);
    free(outline->nodes.items);
    free(outline->lines.items);
}

struct cell outline_cell(const struct outline *outline, const struct path *path, size_t column) {
    const struct interval *interval = outline->interval;
    const struct zone_times *times = &interval->zones.items[path->index];
    struct row *row = times->time;
    bool estimated = times->repeats || (row && row->sum_estimated);
    double whole_ns = times->outside_total || interval->whole_ns == 0 ? NAN : interval->whole_ns;
    double interval_ns = interval->length_ns > 0 ? interval->length_ns : NAN;
    if (interval->shows_heap && column == COLUMN_RATE && times->is_zone && !isnan(interval_ns))
        return (struct cell){CELL_QUANTITY, .unit = "/s", .number = times->ns * NS_PER_SECOND / interval_ns};
    if (!times->is_zone || (interval->shows_heap && column == COLUMN_BUSY) ||
        (!times->has_calls && (column == COLUMN_CALLS || column == COLUMN_RATE)) ||
        (column != COLUMN_CALLS && isnan(interval_ns)))
        return (struct cell){.kind = CELL_BLANK};
    switch (column) {
    case COLUMN_SHARE:
        return (struct cell){CELL_PERCENT, .estimated = estimated, .number = times->tree_ns / whole_ns};
    case COLUMN_SELF:
        return (struct cell){CELL_PERCENT, .estimated = times->estimated, .number = times->self_ns / whole_ns};
    case COLUMN_BUSY:
        return (struct cell){CELL_RATIO, .estimated = estimated, .number = times->ns / interval_ns};
    case COLUMN_RATE:
        return (struct cell){CELL_QUANTITY, .unit = "/s",
                             .number = row ? row_value(row, "count") * NS_PER_SECOND / interval_ns : 0};
    case COLUMN_CALLS:
        return (struct cell){CELL_COUNT, .count = times->calls};
    default: {
        const struct statistic *statistic = &outline->statistics.items[column - COLUMN_STATISTICS];
        return row && statistic->kind != STATISTIC_SLOWEST
                   ? row_cell(NULL, &interval->table, row, statistic, row_statistic(row, statistic))
                   : (struct cell){0};
    }
    }
}

static const struct path *path_at(const struct outline *outline, size_t index) {
    return outline->interval->names.paths.items[index];
}

static int apply_filter(struct outline *outline) {
    regex_t regex;
    struct error ignored;
    bool has_filter = outline->filter.length > 0;
    outline->filter_is_bad = has_filter && name_filter_compile(&regex, text_string(&outline->filter), &ignored) < 0;
    has_filter = has_filter && !outline->filter_is_bad;
    struct text whole = {0};
    for (size_t i = 0; i < outline->nodes.count; i++) {
        text_clear(&whole);
        if (has_filter)
            path_write(&whole, path_at(outline, i));
        struct outline_node *node = &outline->nodes.items[i];
        node->wanted = node->matches = !has_filter || regexec(&regex, text_string(&whole), 0, NULL, 0) == 0 ||
                                       regexec(&regex, path_at(outline, i)->name, 0, NULL, 0) == 0;
    }
    if (has_filter)
        regfree(&regex);
    return text_finish(&whole);
}

/* Children come after their parents, so going backwards carries a match and the highest key up to the root. */
static void weigh_branches(struct outline *outline) {
    for (size_t i = outline->nodes.count; i-- > 0;) {
        const struct path *path = path_at(outline, i);
        struct outline_node *node = &outline->nodes.items[i];
        node->wanted &= !outline->interval->zones.items[i].is_unlisted;
        struct cell cell = outline->sort == COLUMN_NAME ? (struct cell){0} : outline_cell(outline, path, outline->sort);
        if (!cell_is_empty(&cell))
            node->key = fmax(node->key, cell.kind == CELL_COUNT ? (double)cell.count : cell.number);
        if (path->parent) {
            struct outline_node *parent = &outline->nodes.items[path->parent->index];
            parent->wanted |= node->wanted;
            parent->key = fmax(parent->key, node->key);
        }
    }
}

static int compare_lines(const void *left_address, const void *right_address, void *context) {
    const struct outline *outline = context;
    const struct path *left = *(const struct path *const *)left_address;
    const struct path *right = *(const struct path *const *)right_address;
    const struct zone_times *zones = outline->interval->zones.items;
    if (zones[left->index].repeats != zones[right->index].repeats)
        return zones[left->index].repeats ? -1 : 1;
    double left_key = outline->nodes.items[left->index].key, right_key = outline->nodes.items[right->index].key;
    int order = outline->sort == COLUMN_NAME ? natural_compare(left->name, right->name)
                                             : (left_key < right_key) - (left_key > right_key);
    if (order == 0)
        return (left->index > right->index) - (left->index < right->index);
    return (order > 0) != outline->reversed ? 1 : -1;
}

static void add_lines(struct outline *outline, size_t first) {
    for (size_t at = first; at; at = outline->nodes.items[at - 1].next) {
        outline->lines.items[outline->lines.count++] = path_at(outline, at - 1);
        if (!outline->nodes.items[at - 1].folded)
            add_lines(outline, outline->nodes.items[at - 1].first_child);
    }
}

int outline_arrange(struct outline *outline) {
    size_t count = outline->interval->zones.count;
    outline->lines.count = 0;
    if (!ARRAY_RESERVE(&outline->nodes, count + 1) || !ARRAY_RESERVE(&outline->lines, count + 1))
        return -ENOMEM;
    struct outline_node *nodes = outline->nodes.items;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = (struct outline_node){.folded = i < outline->nodes.count && nodes[i].folded, .key = -INFINITY};
        outline->lines.items[i] = path_at(outline, i);
    }
    outline->nodes.count = count;
    int status = apply_filter(outline);
    weigh_branches(outline);
    qsort_r(outline->lines.items, count, sizeof *outline->lines.items, compare_lines, outline);
    size_t first_root = 0;
    for (size_t i = count; i-- > 0;) {
        const struct path *path = outline->lines.items[i];
        size_t *first = path->parent ? &nodes[path->parent->index].first_child : &first_root;
        if (nodes[path->index].wanted) {
            nodes[path->index].next = *first;
            *first = path->index + 1;
        }
    }
    add_lines(outline, first_root);
    return status;
}

void outline_write(struct text *out, const struct outline *outline, enum view_format format,
                   const struct terminal *terminal) {
    bool for_programs = format == FORMAT_CSV || format == FORMAT_TSV;
    size_t columns = outline_column_count(outline), top = outline->view->top;
    struct sheet sheet = {0};
    for (size_t column = 0; column < columns; column++) {
        if (!for_programs && !outline_shows_column(outline, column))
            continue;
        sheet_add_column(&sheet,
                         (struct sheet_column){outline_header(outline, column), .drop_order = (unsigned)column});
        if (column == COLUMN_NAME && for_programs)
            sheet_add_column(&sheet, (struct sheet_column){.header = "unit"});
    }
    for (size_t line = 0, written = 0; line < outline->lines.count && (!top || written < top); line++) {
        const struct path *path = outline->lines.items[line];
        if (for_programs && outline->interval->zones.items[path->index].repeats)
            continue;
        written++;
        sheet_add(&sheet, (struct cell){CELL_PATH, .depth = (uint16_t)path->depth, .path = path});
        if (for_programs)
            sheet_add(&sheet, (struct cell){CELL_UNIT, .unit = UNIT_TIME});
        for (size_t column = COLUMN_NAME + 1; column < columns; column++)
            if (for_programs || outline_shows_column(outline, column))
                sheet_add(&sheet, outline_cell(outline, path, column));
    }
    sheet_write(out, &sheet, format, outline->view, terminal);
    sheet_free(&sheet);
}
