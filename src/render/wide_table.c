/* The table of --column: a line for each set of labels, and a column for each option. */
#include "query/table_state.h"
#include "render/layout.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct wide_line {
    const struct table_group *group;
    double key;
};

static struct row *wide_first_row(struct table *table, const struct table_group *group,
                                  const struct view_column *column) {
    const struct path *path = profile_path(&table->names, NULL, column->name, NULL);
    const struct row_node *node = table_find_node(table, group->labels, path);
    if (!node && strcmp(column->name, "total") == 0)
        node = group->totals;
    if (!node || !node->rows)
        return NULL;
    return column->metric ? row_sibling(node->rows, column->metric) : node->rows;
}

/* As where a phase has a counter of the program's named `cpu`. */
static bool wide_is_ambiguous(const struct row *first, const struct view_column *column) {
    for (const struct row *row = first && column->metric ? first->next : NULL; row; row = row->next)
        if (strcmp(row->metric->name, column->metric) == 0)
            return true;
    return false;
}

static struct row *wide_find_row(struct table *table, const struct table_group *group,
                                 const struct view_column *column) {
    struct row *row = wide_first_row(table, group, column);
    return wide_is_ambiguous(row, column) ? NULL : row;
}

static bool wide_is_within(const struct label_set *fewer, const struct label_set *more) {
    for (size_t i = 0; i < fewer->count; i++)
        if (label_set_value(more, fewer->items[i].key) != fewer->items[i].value)
            return false;
    return true;
}

/* A program's own labels are on its zones and not on its command, so the two have lines of their own. */
static bool wide_is_on_related_line(struct table *table, const struct table_group *group,
                                    const struct view_column *column) {
    bool has_commands = false;
    for (size_t i = 0; i < table->names.metrics.count; i++)
        has_commands |= table->names.metrics.items[i]->each == SAMPLE_RUN;
    for (size_t i = 0; has_commands && i < table->state->groups.count; i++) {
        const struct table_group *other = table->state->groups.items[i];
        if (other != group &&
            (wide_is_within(group->labels, other->labels) || wide_is_within(other->labels, group->labels)) &&
            wide_find_row(table, other, column))
            return true;
    }
    return false;
}

static bool wide_is_needless(struct table *table, const struct table_group *group) {
    bool is_related = false;
    for (size_t i = 0; i < table->view->columns.count; i++) {
        if (wide_first_row(table, group, &table->view->columns.items[i]))
            return false;
        is_related |= wide_is_on_related_line(table, group, &table->view->columns.items[i]);
    }
    return is_related;
}

/* The lines in which one column has no samples. */
struct wide_gaps {
    size_t count;
    const struct table_group *first;
    bool is_ambiguous; /* in some line */
};

static int wide_warn(struct table *table, const struct view_column *column, const struct wide_gaps *gaps) {
    int status = gaps->is_ambiguous ? profile_note(&table->names, NOTE_WARNING,
                                                   "'%s' has two metrics named %s, so its cells are empty; rename one",
                                                   column->name, column->metric)
                                    : 0;
    const struct table_group *group = gaps->first;
    if (status || !group || table->view->missing)
        return status;
    struct text place = {0};
    if (group->file)
        text_printf(&place, " in %s%s", group->file, group->more_files ? " and other files" : "");
    if (group->labels->count) {
        text_add(&place, group->file ? " (" : " for ");
        labels_write(&place, group->labels);
        text_add(&place, group->file ? ")" : "");
    }
    if (gaps->count > 1)
        text_printf(&place, " and in %zu more line%s", gaps->count - 1, gaps->count > 2 ? "s" : "");
    status = profile_note(&table->names, NOTE_WARNING,
                          "'%s' has no samples%s%s%s, so its cells are empty; if that is expected, give --missing TEXT",
                          column->name, column->metric ? " of " : "", column->metric ? column->metric : "",
                          text_string(&place));
    return text_finish(&place) ? -ENOMEM : status;
}

static int wide_compare_lines(const void *left_address, const void *right_address) {
    const struct wide_line *left = left_address, *right = right_address;
    if (left->key != right->key)
        return left->key > right->key ? -1 : 1;
    return (left->group->rank > right->group->rank) - (left->group->rank < right->group->rank);
}

/* --sort and --top go by the first column that shows the statistic, or else by the first column's name. */
static void wide_order_lines(struct table *table, struct wide_line *lines, size_t count) {
    const struct view *view = table->view;
    if (strcmp(view->sort.name, "name") == 0 || (!view->sort.name[0] && !view->top))
        return;
    const struct view_column *column = view->columns.items;
    for (size_t i = view->columns.count; i-- > 0;)
        if (strcmp(view->columns.items[i].statistic.name, view->sort.name) == 0)
            column = &view->columns.items[i];
    for (size_t i = 0; i < count; i++) {
        struct row *row = wide_find_row(table, lines[i].group, column);
        double key = row ? row_statistic(row, view->sort.name[0] ? &view->sort : &column->statistic) : NAN;
        lines[i].key = isnan(key) ? -INFINITY : key;
    }
    qsort(lines, count, sizeof *lines, wide_compare_lines);
}

static int wide_add_line(struct sheet *sheet, struct table *table, const struct table_group *group,
                         struct wide_gaps *gaps) {
    for (size_t i = 0; i < table->label_keys.count; i++)
        sheet_add(sheet, label_cell(group->labels, table->label_keys.items[i]));
    int status = 0;
    for (size_t i = 0; !status && i < table->view->columns.count; i++) {
        const struct view_column *column = &table->view->columns.items[i];
        struct row *row = wide_find_row(table, group, column);
        double value = NAN;
        status = row ? row_statistics(row, &column->statistic, 1, &value) : 0;
        sheet_add(sheet, row ? row_cell(sheet, table, row, &column->statistic, value) : (struct cell){0});
        if (row ? row->has_sum : wide_is_on_related_line(table, group, column))
            continue;
        if (wide_is_ambiguous(wide_first_row(table, group, column), column))
            gaps[i].is_ambiguous = true;
        else if (gaps[i].count++ == 0)
            gaps[i].first = group;
    }
    return status;
}

/* Over all lines, those that --top cuts too. Empty for a statistic that does not add up, and for mixed units. */
static struct cell wide_total(struct table *table, const struct view_column *column) {
    enum statistic_kind kind = column->statistic.kind;
    bool is_sum = kind == STATISTIC_SUM || kind == STATISTIC_SELF;
    struct cell total = {CELL_EMPTY, TONE_STRONG, .number = 0};
    for (size_t i = 0; i < table->state->groups.count; i++) {
        struct row *row = wide_find_row(table, table->state->groups.items[i], column);
        if (!row || !row->in_total || !row->has_sum)
            continue;
        if (kind == STATISTIC_COUNT) {
            total.kind = CELL_COUNT;
            total.count += row->measures->distribution.moments.count;
        } else if (is_sum && row_adds_up(row) && (!total.unit || total.unit == row->metric->unit)) {
            total.kind = CELL_QUANTITY;
            total.unit = row->metric->unit;
            struct wide sum =
                wide_add((struct wide){total.number, total.low}, kind == STATISTIC_SUM ? row->sum : row->self);
            total.number = sum.high, total.low = sum.low;
            total.estimated |= row_is_estimated(row, &column->statistic);
        } else {
            return (struct cell){0};
        }
    }
    return total;
}

int wide_fill_sheet(struct sheet *sheet, struct table *table) {
    const struct view *view = table->view;
    size_t count = 0;
    struct wide_line *lines = calloc(table->state->groups.count + 1, sizeof *lines);
    if (!lines)
        return -ENOMEM;
    for (size_t i = 0; i < table->state->groups.count; i++)
        if (!wide_is_needless(table, table->state->groups.items[i]))
            lines[count++].group = table->state->groups.items[i];
    wide_order_lines(table, lines, count);
    for (size_t i = 0; i < table->label_keys.count; i++)
        sheet_add_column(sheet, (struct sheet_column){.header = table->label_keys.items[i], .is_label = true});
    for (size_t i = 0; i < view->columns.count; i++)
        sheet_add_column(sheet, (struct sheet_column){.header = view->columns.items[i].header});
    struct wide_gaps gaps[VIEW_COLUMN_LIMIT] = {0};
    int status = 0;
    for (size_t i = 0; !status && i < count && (!view->top || i < view->top); i++)
        status = wide_add_line(sheet, table, lines[i].group, gaps);
    free(lines);
    for (size_t i = 0; !status && i < view->columns.count; i++)
        status = wide_warn(table, &view->columns.items[i], &gaps[i]);
    for (size_t i = 0; view->total && count > 1 && i < sheet->columns.count; i++) {
        size_t labels = table->label_keys.count;
        sheet_add(sheet, i < labels ? (struct cell){CELL_TEXT, TONE_STRONG, .text = i == 0 ? "total" : NULL}
                                    : wide_total(table, &view->columns.items[i - labels]));
    }
    return status ? status : sheet->failure;
}
