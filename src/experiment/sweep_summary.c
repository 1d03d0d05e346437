#include "experiment/sweep_summary.h"

#include "render/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int sweep_summary_make(struct sweep_summary *summary, const struct profile *profile, const struct grid *grid,
                       const char *reference, const struct given_labels *labels, struct error *error) {
    *summary = (struct sweep_summary){.grid = grid, .reference = reference};
    for (size_t i = 0; i < labels->count; i++)
        if (!ARRAY_PUSH(&summary->view.merge, labels->items[i].key))
            return error_no_memory(error);
    int status = table_build(&summary->table, &summary->view, profile, error);
    for (size_t i = 0; i < summary->table.rows.count && status == 0; i++) {
        struct row *row = summary->table.rows.items[i];
        if (row->metric->each == SAMPLE_RUN && row->metric->main && !row->failed &&
            (row->labels->count == grid->parameters.count || row->labels->count == 0) &&
            !ARRAY_PUSH(&summary->rows, row))
            status = error_no_memory(error);
    }
    return status;
}

void sweep_summary_free(struct sweep_summary *summary) {
    table_free(&summary->table);
    view_free(&summary->view);
    free(summary->rows.items);
}

/* Empty for the reference, which has no parameters. */
static const char *value_of(const struct sweep_summary *summary, const struct row *row, size_t parameter) {
    return row->labels->count ? label_set_value(row->labels, summary->grid->parameters.items[parameter].label) : "";
}

static struct cell command_cell(struct sheet *sheet, const struct sweep_summary *summary, const struct row *row) {
    struct text command = {0};
    size_t parameter;
    for (const char *at = row->path->name; *at; at++)
        if (row->labels->count && grid_find_placeholder(summary->grid, at, &parameter)) {
            text_add(&command, value_of(summary, row, parameter));
            at = strchr(at, '}');
        } else {
            text_add_char(&command, *at);
        }
    struct cell cell = {CELL_TEXT, .text = sheet_keep(sheet, text_string(&command))};
    text_finish(&command);
    return cell;
}

static struct row *find_fastest(const struct sweep_summary *summary) {
    struct row *fastest = NULL;
    for (size_t i = 0; i < summary->rows.count; i++)
        if (!fastest || row_value(summary->rows.items[i], "mean") < row_value(fastest, "mean"))
            fastest = summary->rows.items[i];
    return fastest;
}

/* NULL if there is none, or it failed. */
static struct row *find_reference(const struct sweep_summary *summary) {
    for (size_t i = 0; summary->reference && i < summary->rows.count; i++)
        if (!summary->rows.items[i]->labels->count &&
            strcmp(summary->rows.items[i]->path->name, summary->reference) == 0)
            return summary->rows.items[i];
    return NULL;
}

static int write_sheet(struct text *out, struct sheet *sheet, enum view_format format) {
    struct terminal terminal = terminal_of(NULL, NULL);
    sheet_write(out, sheet, format, &(struct view){0}, &terminal);
    sheet_free(sheet);
    return 0;
}

int sweep_summary_write_csv(struct text *out, const void *context, struct error *error) {
    static const struct {
        const char *header;
        enum metric_role role;
        const char *statistic;
    } columns[] = {
        {"mean", ROLE_TIME, "mean"},     {"stddev", ROLE_TIME, "sd"},         {"median", ROLE_TIME, "median"},
        {"user", ROLE_USER_CPU, "mean"}, {"system", ROLE_SYSTEM_CPU, "mean"}, {"min", ROLE_TIME, "min"},
        {"max", ROLE_TIME, "max"}};
    (void)error;
    const struct sweep_summary *summary = context;
    struct sheet sheet = {0};
    sheet_add_column(&sheet, (struct sheet_column){.header = "command"});
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sheet_add_column(&sheet, (struct sheet_column){.header = columns[i].header});
    for (size_t i = 0; i < summary->grid->parameters.count; i++) {
        struct text header = {0};
        text_printf(&header, "parameter_%s", summary->grid->parameters.items[i].name);
        sheet_add_column(&sheet, (struct sheet_column){.header = sheet_keep(&sheet, text_string(&header))});
        text_finish(&header);
    }
    for (size_t r = 0; r < summary->rows.count; r++) {
        const struct row *row = summary->rows.items[r];
        sheet_add(&sheet, command_cell(&sheet, summary, row));
        for (size_t i = 0; i < COUNT_OF(columns); i++) {
            struct row *source = row_sibling_with_role(row, columns[i].role);
            double value = source ? row_value(source, columns[i].statistic) : NAN;
            sheet_add(&sheet, (struct cell){CELL_QUANTITY, .number = value, .unit = UNIT_TIME});
        }
        for (size_t i = 0; i < summary->grid->parameters.count; i++)
            sheet_add(&sheet, (struct cell){CELL_TEXT, .text = value_of(summary, row, i)});
    }
    return write_sheet(out, &sheet, FORMAT_CSV);
}

static void add_figure(struct sheet *sheet, int places, double value, double spread) {
    struct text figure = {0};
    text_printf(&figure, "%.*f", places, value);
    if (!isnan(spread))
        text_printf(&figure, " ± %.*f", places, spread);
    sheet_add(sheet, (struct cell){CELL_TEXT, .text = sheet_keep(sheet, text_string(&figure))});
    text_finish(&figure);
}

static int by_mean(const void *left_address, const void *right_address) {
    double left = row_value(*(struct row *const *)left_address, "mean"),
           right = row_value(*(struct row *const *)right_address, "mean");
    return (left > right) - (left < right);
}

int sweep_summary_write_markdown(struct text *out, const void *context, struct error *error) {
    static const struct {
        const char *headers[5];
        double ns;
        int places;
    } units[] = {[VIEW_UNIT_US] = {{"Command", "Mean [µs]", "Min [µs]", "Max [µs]", "Relative"}, 1e3, 1},
                 [VIEW_UNIT_MS] = {{"Command", "Mean [ms]", "Min [ms]", "Max [ms]", "Relative"}, 1e6, 1},
                 [VIEW_UNIT_S] = {{"Command", "Mean [s]", "Min [s]", "Max [s]", "Relative"}, NS_PER_SECOND, 3}};
    const struct sweep_summary *summary = context;
    struct row **rows = calloc(summary->rows.count + 1, sizeof(struct row *));
    if (!rows)
        return error_no_memory(error);
    for (size_t i = 0; i < summary->rows.count; i++)
        rows[i] = summary->rows.items[i];
    if (summary->fastest_first)
        qsort(rows, summary->rows.count, sizeof(struct row *), by_mean);
    struct row *fastest = find_fastest(summary), *base = find_reference(summary);
    base = base ? base : fastest;
    enum view_unit chosen = summary->unit;
    if (chosen < VIEW_UNIT_US || chosen > VIEW_UNIT_S)
        chosen = fastest && row_value(fastest, "mean") >= NS_PER_SECOND ? VIEW_UNIT_S : VIEW_UNIT_MS;
    double unit = units[chosen].ns;
    int places = units[chosen].places;
    struct sheet sheet = {0};
    for (size_t i = 0; i < COUNT_OF(units->headers); i++)
        sheet_add_column(&sheet, (struct sheet_column){.header = units[chosen].headers[i]});
    for (size_t i = 0; i < summary->rows.count; i++) {
        struct row *row = rows[i];
        double mean = row_value(row, "mean"), ratio = mean / row_value(base, "mean");
        sheet_add(&sheet, command_cell(&sheet, summary, row));
        add_figure(&sheet, places, mean / unit, row_value(row, "sd") / unit);
        add_figure(&sheet, places, row_value(row, "min") / unit, NAN);
        add_figure(&sheet, places, row_value(row, "max") / unit, NAN);
        add_figure(&sheet, 2, ratio, row == base ? NAN : ratio * hypot(row_value(row, "cv"), row_value(base, "cv")));
    }
    free(rows);
    return write_sheet(out, &sheet, FORMAT_MARKDOWN);
}
