#include "compare/write.h"

#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

int comparison_check_view(const struct view *view, struct error *error) {
    if (view->statistics.count)
        return error_set(error, EINVAL, "a comparison has fixed columns; --stat names the one figure to compare");
    const char *option = view->across          ? "--across"
                         : view->columns.count ? "--column"
                         : view->speedup       ? "--speedup"
                         : view->model         ? "--model"
                         : view->histogram     ? "--histogram"
                                               : NULL;
    if (option)
        return error_set(error, EINVAL, "%s does not apply to a comparison", option);
    static const enum view_format unfit[] = {FORMAT_GBENCH, FORMAT_SPEEDSCOPE, FORMAT_PPROF, FORMAT_HYPERFINE};
    for (size_t i = 0; i < COUNT_OF(unfit); i++)
        if (view_uses_format(view, unfit[i]))
            return error_set(error, EINVAL, "the format %s cannot hold a comparison", view_format_name(unfit[i]));
    return 0;
}

struct layout {
    ARRAY(const struct comparison_row *) rows;
    struct comparison_columns columns;
};

static int by_size_of_change(const void *left_address, const void *right_address) {
    const struct comparison_row *left = *(const struct comparison_row *const *)left_address;
    const struct comparison_row *right = *(const struct comparison_row *const *)right_address;
    if (left->gates != right->gates)
        return left->gates ? -1 : 1;
    if (comparison_row_has_moved(left) != comparison_row_has_moved(right))
        return comparison_row_has_moved(left) ? -1 : 1;
    double a = fmax(fabs(left->change), 0), b = fmax(fabs(right->change), 0);
    return a != b ? (a < b) - (a > b) : (left > right) - (left < right);
}

static bool follows_parent(const struct comparison_row *row, const struct comparison_row *previous) {
    const struct path *path = previous && previous->labels == row->labels ? previous->path : NULL;
    while (path && path != row->path->parent)
        path = path->parent;
    return path == row->path->parent;
}

static bool choose_rows(struct layout *layout, const struct comparison *comparison, const struct view *view) {
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        bool is_excused = row->unjudged && row->metric->main;
        bool shown = row->kind == COMPARISON_SERIES &&
                     (row->gates || comparison_row_has_moved(row) || is_excused || !layout->columns.for_people);
        if (shown && !ARRAY_PUSH(&layout->rows, row))
            return false;
    }
    if (view->top && layout->rows.count) {
        if (!view->sort.name[0])
            qsort(layout->rows.items, layout->rows.count, sizeof *layout->rows.items, by_size_of_change);
        layout->rows.count = view->top < layout->rows.count ? view->top : layout->rows.count;
    }
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        bool is_shown = layout->columns.for_people || view->total ||
                        (row->gates && row->verdict == VERDICT_SLOWER && !comparison_count(comparison, VERDICT_SLOWER));
        if (row->kind != COMPARISON_SERIES && is_shown && !ARRAY_PUSH(&layout->rows, row))
            return false;
    }
    return true;
}

static bool lay_out(struct layout *layout, const struct comparison *comparison, const struct view *view) {
    if (!choose_rows(layout, comparison, view))
        return false;
    const struct comparison_row **rows = layout->rows.items;
    layout->columns.tree = layout->columns.for_people && !view->top;
    for (size_t i = 0; i < layout->rows.count; i++) {
        layout->columns.tree &= follows_parent(rows[i], i ? rows[i - 1] : NULL);
        layout->columns.many_metrics |= rows[i]->metric != rows[0]->metric || !rows[i]->metric->main;
    }
    for (size_t k = 0; k < comparison->profile.label_keys.count; k++) {
        const char *key = comparison->profile.label_keys.items[k].key;
        bool used = false;
        for (size_t i = 0; i < layout->rows.count && !used; i++)
            used = label_set_value(rows[i]->labels, key);
        if (used && !ARRAY_PUSH(&layout->columns.keys, key))
            return false;
    }
    return true;
}

void comparison_add_columns(struct sheet *sheet, const struct comparison_columns *layout) {
    for (size_t i = 0; i < layout->keys.count; i++)
        sheet_add_column(sheet, (struct sheet_column){.header = layout->keys.items[i], .is_label = true});
    const struct sheet_column columns[] = {
        {.header = "name"},
        {.header = "metric", .optional = true},
        {.header = "unit", .optional = true},
        {.header = "old", .drop_order = 1},
        {.header = "new", .drop_order = 1},
        {.header = "change"},
        {.header = "low", .optional = true},
        {.header = "high", .optional = true},
        {.header = "verdict"},
    };
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        sheet_add_column(sheet, columns[i]);
}

static enum cell_tone tone_of(enum verdict verdict) {
    static const enum cell_tone tones[VERDICT_REMOVED + 1] = {
        [VERDICT_SLOWER] = TONE_BAD, [VERDICT_FASTER] = TONE_GOOD, [VERDICT_UNCLEAR] = TONE_WARNING};
    return tones[verdict];
}

static struct cell figure_cell(const struct comparison_columns *layout, const struct comparison_row *row,
                               double figure) {
    return layout->for_people && comparison_figure_is_count(row, figure)
               ? (struct cell){CELL_COUNT, .count = (uint64_t)round(figure)}
               : (struct cell){CELL_QUANTITY, .number = figure, .unit = row->metric->unit};
}

void comparison_add_cells(struct sheet *sheet, const struct comparison_columns *layout,
                          const struct comparison_row *row) {
    for (size_t i = 0; i < layout->keys.count; i++)
        sheet_add(sheet, (struct cell){CELL_TEXT, .text = label_set_value(row->labels, layout->keys.items[i])});
    const char *unit = row->metric->unit;
    const uint8_t tone = (uint8_t)tone_of(row->verdict);
    const struct cell cells[] = {
        {CELL_PATH, row->kind == COMPARISON_SERIES ? TONE_PLAIN : TONE_STRONG,
         .depth = layout->tree ? (uint16_t)row->path->depth : 0, .path = row->path},
        {CELL_TEXT, .text = layout->many_metrics || !layout->for_people ? row->metric->name : NULL},
        {layout->for_people ? CELL_EMPTY : CELL_UNIT, .unit = unit},
        figure_cell(layout, row, row->old),
        figure_cell(layout, row, row->new),
        {CELL_CHANGE, comparison_row_has_moved(row) ? tone : TONE_PLAIN, .number = row->change},
        {CELL_CHANGE, TONE_FAINT, .number = row->low},
        {CELL_CHANGE, TONE_FAINT, .number = row->high},
        {CELL_TEXT, tone, .text = verdict_name(row->verdict)},
    };
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        sheet_add(sheet, cells[i]);
}

static size_t most_runs(const struct comparison *comparison, enum side side) {
    size_t most = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        most = comparison->rows.items[i].runs[side] > most ? comparison->rows.items[i].runs[side] : most;
    return most;
}

void comparison_write_tally(struct text *line, const struct comparison *comparison) {
    static const enum verdict order[] = {VERDICT_SLOWER, VERDICT_FASTER, VERDICT_UNCLEAR,
                                         VERDICT_SAME,   VERDICT_ADDED,  VERDICT_REMOVED};
    const char *separator = "";
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t count = comparison_count(comparison, order[i]);
        if (count == 0)
            continue;
        text_printf(line, "%s%zu %s", separator, count, verdict_name(order[i]));
        separator = ", ";
    }
    text_add(line, *separator ? "; " : "No verdicts; ");
    size_t old = most_runs(comparison, SIDE_OLD), new = most_runs(comparison, SIDE_NEW);
    if (comparison->paired)
        text_printf(line, "%zu %s of runs", old > new ? old : new, old == 1 ? "pair" : "pairs");
    else
        text_printf(line, "%zu %s against %zu", old, old == 1 ? "run" : "runs", new);
    if (old > 1 && new > 1)
        text_printf(line, ", threshold %g%%, 95%% intervals", comparison->threshold * 100);
    bool plain = false;
    for (size_t i = 0; i < comparison->rows.count; i++)
        plain |= comparison->rows.items[i].plain && comparison->rows.items[i].gates;
    text_add(line, plain ? ", judged by the plain change." : ".");
}

static void write_heading(struct text *out, const struct comparison *comparison, enum view_format format,
                          const struct terminal *terminal) {
    struct text line = {0};
    sheet_write_line(out, comparison->headline, TONE_STRONG, format, terminal);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        text_printf(&line, "%s: %s", side == SIDE_OLD ? "old" : "new", comparison->names[side]);
        sheet_write_heading(out, text_string(&line), TONE_PLAIN, format, terminal);
        text_clear(&line);
    }
    comparison_write_tally(&line, comparison);
    sheet_write_line(out, text_string(&line), TONE_PLAIN, format, terminal);
    text_add_char(out, '\n');
    sheet_drop_scratch(out, &line);
}

static void write_json_number(struct text *out, const char *key, double number) {
    text_printf(out, ", \"%s\": ", key);
    text_add_json_number(out, number);
}

static void write_json_text(struct text *out, const char *before, const char *text) {
    text_add(out, before);
    text_add_json(out, text);
}

void comparison_write_json_names(struct text *out, const struct comparison_row *row) {
    static const char *const kinds[] = {"series", "total", "geomean"};
    text_printf(out, "\"kind\": \"%s\", \"labels\": {", kinds[row->kind]);
    for (size_t i = 0; i < row->labels->count; i++) {
        write_json_text(out, i ? ", " : "", row->labels->items[i].key);
        write_json_text(out, ": ", row->labels->items[i].value);
    }
    struct text name = {0};
    path_write(&name, row->path);
    write_json_text(out, "}, \"name\": ", text_string(&name));
    text_finish(&name);
    write_json_text(out, ", \"metric\": ", row->metric->name);
    write_json_text(out, ", \"unit\": ", row->metric->unit);
}

void comparison_write_json_row(struct text *out, const struct comparison_row *row) {
    text_add_char(out, '{');
    comparison_write_json_names(out, row);
    write_json_number(out, "old", row->old);
    write_json_number(out, "new", row->new);
    write_json_number(out, "change", row->change);
    write_json_number(out, "low", row->low);
    write_json_number(out, "high", row->high);
    text_printf(out, ", \"verdict\": \"%s\", \"gates\": %s, \"runs\": [%zu, %zu]}", verdict_name(row->verdict),
                row->gates ? "true" : "false", row->runs[SIDE_OLD], row->runs[SIDE_NEW]);
}

static void write_json(struct text *out, const struct comparison *comparison) {
    write_json_text(out, "{\"stint_comparison\": 1, \"old\": ", comparison->names[SIDE_OLD]);
    write_json_text(out, ", \"new\": ", comparison->names[SIDE_NEW]);
    write_json_text(out, ", \"headline\": ", comparison->headline);
    write_json_number(out, "threshold", comparison->threshold);
    text_printf(out, ", \"paired\": %s,\n\"rows\": [", comparison->paired ? "true" : "false");
    for (size_t i = 0; i < comparison->rows.count; i++) {
        text_add(out, i ? ",\n" : "\n");
        comparison_write_json_row(out, &comparison->rows.items[i]);
    }
    text_add(out, "],\n\"notes\": [");
    for (size_t i = 0; i < comparison->profile.notes.count; i++)
        write_json_text(out, i ? ",\n" : "\n", comparison->profile.notes.items[i].text);
    text_add(out, "]}\n");
}

int comparison_write(struct text *out, const struct comparison *comparison, enum view_format format,
                     const struct view *view, const struct terminal *terminal, struct error *error) {
    if (format == FORMAT_JSON) {
        write_json(out, comparison);
        return 0;
    }
    struct layout layout = {.columns.for_people = view_format_is_for_people(format)};
    struct sheet sheet = {0};
    bool fine = lay_out(&layout, comparison, view);
    comparison_add_columns(&sheet, &layout.columns);
    for (size_t i = 0; i < layout.rows.count; i++)
        comparison_add_cells(&sheet, &layout.columns, layout.rows.items[i]);
    if (layout.columns.for_people)
        write_heading(out, comparison, format, terminal);
    if (layout.rows.count || !layout.columns.for_people)
        sheet_write(out, &sheet, format, view, terminal);
    sheet_free(&sheet);
    free(layout.rows.items);
    free(layout.columns.keys.items);
    return fine ? 0 : error_no_memory(error);
}
