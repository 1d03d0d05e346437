/* The cells of statistics, and the long form that programs read. */
#include "render/layout.h"

#include "profile/quantity.h"
#include "query/hot_spots.h"
#include "query/inference/relation.h"
#include "query/pruning.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void labels_write(struct text *out, const struct label_set *labels) {
    for (size_t i = 0; i < labels->count; i++)
        text_printf(out, "%s%s=%s", i ? " " : "", labels->items[i].key, label_set_shown(labels, labels->items[i].key));
}

struct cell label_cell(const struct label_set *labels, const char *key) {
    return (struct cell){CELL_TEXT, .text = label_set_value(labels, key), .shown = label_set_shown(labels, key)};
}

void statistic_list_add(struct statistic_list *list, const char *names) {
    for (size_t length; *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        struct statistic *added = &list->items[list->count];
        struct error unused;
        statistic_parse(added, names, length, &unused);
        size_t i = 0;
        while (strcmp(list->items[i].name, added->name) != 0)
            i++;
        list->count += i == list->count;
    }
}

static void layout_default_statistics(const struct table *table, struct statistic_list *list) {
    if (table->view->model) {
        statistic_list_add(list, "model,growth,fit,exponent,log_exponent,model.constant,model.factor,measured");
        statistic_list_add(list,
                           table->view->predict > 0 ? "predicted,predicted.low,predicted.high,predicted.share" : "");
        return;
    }
    statistic_list_add(list, "count,sum,self,share,mean,sd,min,median,p90,p99,max,estimated");
    bool has_items = false, has_error = false, has_open = false, has_overhead = false, has_samples = false;
    for (size_t i = 0; i < table->rows.count; i++) {
        has_items |= table->rows.items[i]->measures->items.high != 0;
        has_error |= table->rows.items[i]->sum_estimated;
        has_overhead |= row_is_distorted(table->rows.items[i]);
        has_samples |= metric_is_sampled(table->rows.items[i]->metric);
        has_open |= table->rows.items[i]->measures->open > 0;
    }
    statistic_list_add(list, has_items ? "items,per_item" : "");
    statistic_list_add(list, has_error ? "error" : "");
    statistic_list_add(list, has_samples ? "self.error" : "");
    statistic_list_add(list, has_open ? "open" : "");
    statistic_list_add(list, has_overhead ? "overhead" : "");
    statistic_list_add(list, table->view->across ? "imbalance,slowest" : "");
    statistic_list_add(list, table->view->speedup ? "wall,figure,speedup,efficiency,serial_fraction" : "");
    statistic_list_add(list, table->view->speedup || table->view->reference ? "speedup,speedup.low,speedup.high,verdict"
                                                                            : "");
}

void table_statistics(const struct table *table, struct statistic_list *list) {
    const struct view *view = table->view;
    list->count = view->statistics.count;
    if (list->count)
        memcpy(list->items, view->statistics.items, list->count * sizeof *list->items);
    else
        layout_default_statistics(table, list);
    statistic_list_add(list, view->speedup ? "speedup,efficiency" : "");
}

/* Says which rank, and else which process if the row's members come from several. */
static const char *layout_name_slowest(struct sheet *sheet, const struct row *row, const char *label) {
    const struct row_member *slowest = row_slowest(row);
    if (!slowest || row->parts->lacks_members)
        return NULL;
    static const char *const owners[] = {"rank", "pid"};
    for (size_t i = 0; i < COUNT_OF(owners); i++) {
        const char *owner = strcmp(owners[i], label) != 0 ? label_set_value(slowest->who->labels, owners[i]) : NULL;
        for (size_t other = 0; owner && other < row->parts->members.count; other++) {
            if (strcmp(owners[i], "pid") == 0 &&
                label_set_value(row->parts->members.items[other].who->labels, "pid") == owner)
                continue;
            struct text name = {0};
            text_printf(&name, "%s of %s %s", label_set_value(slowest->who->labels, label), owners[i], owner);
            const char *kept = sheet_keep(sheet, text_string(&name));
            sheet->failure = text_finish(&name) ? -ENOMEM : sheet->failure;
            return kept;
        }
    }
    return label_set_value(slowest->who->labels, label);
}

/* A double cannot hold every 64-bit count. */
static uint64_t layout_exact_count(const struct row *row, enum statistic_kind kind, double value) {
    uint64_t all = row->measures->distribution.moments.count, first = row->measures->first.count;
    return kind == STATISTIC_COUNT         ? all
           : kind == STATISTIC_FIRST_COUNT ? first
           : kind == STATISTIC_LATER_COUNT ? (row->is_total && row->later ? row->later->count : all - first)
           : kind == STATISTIC_OPEN        ? row->measures->open
                                           : (uint64_t)value;
}

struct cell row_cell(struct sheet *sheet, const struct table *table, const struct row *row,
                     const struct statistic *statistic, double value) {
    if (statistic->kind == STATISTIC_SLOWEST) {
        const char *name = layout_name_slowest(sheet, row, table->view->across);
        return (struct cell){CELL_TEXT, .text = name, .shown = name ? row_slowest(row)->who->labels->run_name : NULL};
    }
    if (statistic_type(statistic->kind) == TYPE_TEXT)
        return (struct cell){CELL_TEXT, .text = relation_text(row, statistic->kind)};
    if (!isfinite(value))
        return (struct cell){0};
    struct cell cell = {CELL_QUANTITY, .estimated = row_is_estimated(row, statistic), .number = value,
                        .unit = statistic_unit(statistic->kind, row->metric->unit),
                        .low = row_remainder(row, statistic->kind, value)};
    enum statistic_type type = statistic_type(statistic->kind);
    if (type == TYPE_COUNT)
        return (struct cell){CELL_COUNT, .count = layout_exact_count(row, statistic->kind, value)};
    cell.kind = type == TYPE_FRACTION ? CELL_PERCENT : type == TYPE_RATIO ? CELL_RATIO : CELL_QUANTITY;
    cell.spread = statistic->kind == STATISTIC_SPREAD || statistic->kind == STATISTIC_ERROR ||
                  statistic->kind == STATISTIC_SELF_ERROR;
    /* People count operations to the last one. */
    bool is_tally = cell.kind == CELL_QUANTITY && !cell.unit[0] && !cell.estimated && !table->view->digits &&
                    (statistic->kind == STATISTIC_ITEMS || (row_adds_up(row) && !row->metric->main));
    if (is_tally && value >= 0 && value < 0x1p64 && value == floor(value) &&
        (value < 0x1p53 || cell.low == floor(cell.low)))
        return (struct cell){CELL_COUNT, .count = (uint64_t)value + (uint64_t)(int64_t)cell.low};
    return cell;
}

static void layout_add_columns(struct sheet *sheet, const struct table *table, const struct statistic_list *list) {
    static const char *const headers[] = {"name", "metric", "unit"};
    for (size_t i = 0; i < table->label_keys.count; i++)
        sheet_add_column(sheet, (struct sheet_column){.header = table->label_keys.items[i], .is_label = true});
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        sheet_add_column(sheet, (struct sheet_column){.header = headers[i]});
    for (size_t i = 0; i < list->count; i++)
        sheet_add_column(sheet, (struct sheet_column){.header = sheet_keep(sheet, list->items[i].name)});
}

static int layout_add_row(struct sheet *sheet, const struct table *table, struct row *row,
                          const struct statistic_list *list) {
    double values[STATISTIC_LIMIT];
    int status = row_statistics(row, list->items, list->count, values);
    for (size_t i = 0; i < table->label_keys.count; i++)
        sheet_add(sheet, (struct cell){CELL_TEXT, .text = label_set_value(row->labels, table->label_keys.items[i])});
    sheet_add(sheet, (struct cell){CELL_PATH, .path = row->path});
    sheet_add(sheet, (struct cell){CELL_TEXT, .text = row->metric->name});
    sheet_add(sheet, (struct cell){CELL_UNIT, .unit = row->metric->unit});
    for (size_t i = 0; i < list->count; i++)
        sheet_add(sheet, row_cell(sheet, table, row, &list->items[i], values[i]));
    return status ? status : sheet->failure;
}

static int layout_write_long(struct text *out, struct table *table, enum view_format format,
                             const struct terminal *terminal) {
    struct statistic_list list;
    struct sheet sheet = {0};
    table_statistics(table, &list);
    layout_add_columns(&sheet, table, &list);
    rows_prepare_quantiles(table, table->rows.items, table->rows.count, list.items, list.count);
    int status = 0;
    size_t next = 0;
    do {
        for (; !status && sheet.cells.count < SHEET_BATCH && next < table->rows.count; next++) {
            rows_prefetch(table->rows.items, next, table->rows.count);
            status = layout_add_row(&sheet, table, table->rows.items[next], &list);
        }
        if (!status)
            sheet_write(out, &sheet, format, table->view, terminal);
        sheet.cells.count = 0;
        sheet.continued = true;
    } while (!status && !out->failure && next < table->rows.count);
    sheet_free(&sheet);
    return status;
}

static int layout_tell_hidden(struct text *out, struct table *table, const struct pruned *pruned, enum pruning pruning,
                              enum view_format format, const struct terminal *terminal) {
    struct text line = {0};
    if (pruning == PRUNE_STATES)
        text_add(&line, "--all shows the whole tree");
    else
        quantity_write_count(&line, pruned->hidden);
    text_add(&line, " of ");
    quantity_write_count(&line, pruned->lines);
    int status = 0;
    if (view_chooses_pruning(table->view)) {
        status = profile_note(&table->names, NOTE_REMARK, "%s rows are left out, but count in totals and shares.",
                              text_string(&line));
    } else {
        text_add(&line, pruning == PRUNE_STATES
                            ? " rows."
                            : " rows are left out, each under 1%. --all shows them, also in STINT_VIEW.");
        sheet_write_line(out, text_string(&line), TONE_PLAIN, format, terminal);
    }
    return text_finish(&line) < 0 ? -ENOMEM : status;
}

/* The table's other formats may yet want all its rows. */
static int layout_write_pruned(struct text *out, struct table *table, enum pruning pruning, enum view_format format,
                               const struct terminal *terminal) {
    struct pruned pruned = {0};
    const __typeof__(table->rows) all = table->rows;
    int status = table_prune(table, pruning, &pruned);
    if (pruned.hidden)
        table->rows.items = pruned.rows.items, table->rows.count = pruned.rows.count;
    if (!status && pruning == PRUNE_AS_ASKED)
        status = (table->view->slowest ? slowest_write : layout_write_long)(out, table, format, terminal);
    else if (!status && (table->rows.count || pruning != PRUNE_STATES))
        status = readable_write(out, table, pruning == PRUNE_STATES, format, terminal);
    if (!status && pruning != PRUNE_AS_ASKED && table->view->slowest)
        status = slowest_write(out, table, format, terminal);
    table->rows = all;
    free(pruned.rows.items);
    return status || !pruned.hidden ? status : layout_tell_hidden(out, table, &pruned, pruning, format, terminal);
}

static int layout_write_with_overview(struct text *out, struct table *table, enum view_format format,
                                      const struct terminal *terminal) {
    struct overview overview = {0};
    /* It would hide the states, whose calls are wanted too. */
    int status = table->view->slowest ? 0 : overview_make(&overview, table);
    enum pruning pruning = overview.metric ? PRUNE_STATES : PRUNE_IF_LONG;
    if (!status && overview.metric)
        overview_write(out, &overview, table, format, terminal);
    overview_free(&overview);
    return status ? status : layout_write_pruned(out, table, pruning, format, terminal);
}

/* Stacks are summed up below the other rows, of which a zone keeps its own. */
static int layout_write_for_people(struct text *out, struct table *table, enum view_format format,
                                   const struct terminal *terminal) {
    if (!hot_spots_are_wanted(table))
        return layout_write_with_overview(out, table, format, terminal);
    const __typeof__(table->rows) all = table->rows;
    __typeof__(table->rows) others = {0};
    int status = 0;
    for (size_t i = 0; !status && i < all.count; i++)
        if (!metric_has_stacks(all.items[i]->metric) || all.items[i]->node->rows->metric->each == SAMPLE_CALL)
            status = ARRAY_PUSH(&others, all.items[i]) ? 0 : -ENOMEM;
    table->rows = others;
    if (!status && others.count)
        status = layout_write_with_overview(out, table, format, terminal);
    table->rows = all;
    free(others.items);
    return status ? status : hot_spots_write(out, table, others.count > 0, format, terminal);
}

int table_write(struct text *out, struct table *table, enum view_format format, const struct terminal *terminal,
                struct error *error) {
    bool for_people = view_format_is_for_people(format);
    int status;
    if (format == FORMAT_GBENCH) {
        status = gbench_write(out, table);
    } else if (table->view->columns.count) {
        struct sheet sheet = {0};
        status = wide_fill_sheet(&sheet, table);
        if (!status)
            sheet_write(out, &sheet, format, table->view, terminal);
        sheet_free(&sheet);
    } else {
        status = for_people ? layout_write_for_people(out, table, format, terminal)
                            : layout_write_pruned(out, table, PRUNE_AS_ASKED, format, terminal);
    }
    return status ? error_system(error, -status, "cannot make the table") : 0;
}
