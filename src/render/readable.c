/* A table for people, as text, Markdown or LaTeX. */
#include "render/sections.h"

#include "render/formatted.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { READABLE_SIDE_DROP_ORDER = 5 };

struct readable {
    struct text *out;
    struct table *table;
    enum view_format format;
    const struct terminal *terminal;
    struct text line, note;
    bool has_written, has_estimates, has_errors, has_hot_rows, has_samples, has_short_rows, has_distorted_rows;
    /* Of the section that is being written. */
    const struct section *section;
    struct sheet sheet;                 /* the latest rows */
    struct formatted formatted;         /* those before them */
    size_t statistic_count, side_count; /* of the section's, in this sheet: all or none */
    text_list labels;                   /* those whose values differ */
    const struct label_set *last_labels;
    const struct row_node *last_node; /* that got a line */
    const struct row_node *branch;    /* that node, or an ancestor of it */
};

static void readable_say(struct readable *readable, const char *line, enum cell_tone tone) {
    sheet_write_line(readable->out, line, tone, readable->format, readable->terminal);
}

static void readable_move_to_formatted(struct readable *readable) {
    formatted_add(&readable->formatted, &readable->sheet);
    readable->sheet.cells.count = 0;
}

static void readable_clear_sheet(struct readable *readable) {
    readable->out->failure = readable->out->failure ? readable->out->failure : readable->formatted.cells.failure;
    sheet_free(&readable->sheet);
    formatted_clear(&readable->formatted);
}

/* Writes the formatted rows, below readable->line if that says anything. */
static void readable_write_sheet(struct readable *readable) {
    if (readable->has_written)
        readable_say(readable, "", TONE_PLAIN);
    if (readable->line.length)
        sheet_write_heading(readable->out, text_string(&readable->line), TONE_PLAIN, readable->format,
                            readable->terminal);
    formatted_write(readable->out, &readable->formatted);
    readable->has_written = true;
}

/* NULL if the rows differ in it; "" if none has it. */
static const char *readable_common_value(const struct section *section, const char *key) {
    const char *common = label_set_value(section->rows.items[0]->labels, key);
    for (size_t i = 1; i < section->rows.count; i++) {
        const struct row *row = section->rows.items[i];
        if (row->labels != section->rows.items[i - 1]->labels && label_set_value(row->labels, key) != common &&
            !(row->is_total && row->labels->count == 0))
            return NULL;
    }
    return common ? common : "";
}

static bool readable_name_leads(const struct section *section) {
    return section->rows.items[0]->metric->each == SAMPLE_BATCH;
}

/* What all rows share is said once, above them. */
static int readable_add_columns(struct readable *readable) {
    const struct section *section = readable->section;
    struct sheet *sheet = &readable->sheet;
    if (section->metric && section->metric->role != ROLE_TIME && !section->is_rest)
        text_add(&readable->line, section->metric->name);
    if (section_is_of(section, SAMPLE_INTERVAL) && !readable->table->is_tree)
        text_printf(&readable->line, "%s(marks)", readable->line.length ? "  " : "");
    if (readable_name_leads(section))
        sheet_add_column(sheet, (struct sheet_column){.header = "name"});
    for (size_t i = 0; i < readable->table->label_keys.count; i++) {
        const char *key = readable->table->label_keys.items[i], *common = readable_common_value(section, key);
        if (common && common[0])
            text_printf(&readable->line, "%s%s=%s", readable->line.length ? "  " : "", key,
                        label_set_shown(section->rows.items[0]->labels, key));
        if (!common && !ARRAY_PUSH(&readable->labels, key))
            return -ENOMEM;
        if (!common)
            sheet_add_column(sheet, (struct sheet_column){.header = key, .is_label = true});
    }
    if (!readable_name_leads(section))
        sheet_add_column(sheet, (struct sheet_column){.header = "name"});
    sheet_add_column(sheet, (struct sheet_column){.header = "metric", .optional = true});
    for (size_t i = 0; i < readable->statistic_count; i++) {
        const struct section_column *column = &section->columns[i];
        sheet_add_column(sheet, (struct sheet_column){column->header, false, !column->always,
                                                      section->statistics.items[i].kind == STATISTIC_MODEL,
                                                      column->drop_order});
    }
    for (size_t i = 0; i < readable->side_count; i++)
        sheet_add_column(sheet, (struct sheet_column){section->sides[i]->name, .optional = true,
                                                      .drop_order = READABLE_SIDE_DROP_ORDER});
    sheet_add_column(sheet, (struct sheet_column){.header = "note", .optional = true});
    return sheet->failure;
}

static void readable_add_name(struct readable *readable, const struct row_node *node, enum cell_tone tone) {
    bool is_tree = readable->table->is_tree, name_leads = readable_name_leads(readable->section);
    struct cell name = {CELL_PATH, (uint8_t)tone, .depth = is_tree ? (uint16_t)node->path->depth : 0,
                        .path = node->path};
    if (is_tree && node == readable->last_node)
        name = (struct cell){CELL_BLANK, .depth = (uint16_t)(name.depth + 1)};
    if (name_leads)
        sheet_add(&readable->sheet, name);
    for (size_t i = 0; i < readable->labels.count; i++) {
        const char *value = label_set_shown(node->labels, readable->labels.items[i]);
        bool repeats = is_tree && node->labels == readable->last_labels;
        sheet_add(&readable->sheet, (struct cell){CELL_TEXT, repeats ? TONE_FAINT : TONE_PLAIN, .text = value});
    }
    if (!name_leads)
        sheet_add(&readable->sheet, name);
    readable->last_labels = node->labels;
    readable->branch = readable->last_node = node;
}

/* A line of its own for each name that leads to a row but has none here. */
static void readable_add_ancestors(struct readable *readable, const struct row_node *node) {
    while (node && readable->branch && readable->branch->path->depth > node->path->depth)
        readable->branch = readable->branch->parent;
    if (!node || readable->branch == node)
        return;
    readable_add_ancestors(readable, node->parent);
    readable_add_name(readable, node, TONE_FAINT);
    for (size_t i = readable->labels.count + 1; i < readable->sheet.columns.count; i++)
        sheet_add(&readable->sheet, (struct cell){CELL_BLANK, .text = NULL});
}

static struct cell readable_note(struct readable *readable, const struct row *row) {
    struct text *note = &readable->note;
    text_clear(note);
    if (readable->statistic_count)
        section_write_note(note, readable->table, row);
    if (note->length == 0)
        return (struct cell){CELL_BLANK, .text = NULL};
    readable->has_short_rows |= row->too_short;
    readable->has_distorted_rows |= !row->too_short && row_is_distorted(row);
    enum cell_tone tone = row->measures->open                       ? TONE_BAD
                          : row->too_short || row_is_distorted(row) ? TONE_WARNING
                                                                    : TONE_FAINT;
    return (struct cell){CELL_TEXT, (uint8_t)tone, .text = sheet_keep(&readable->sheet, note->bytes + strlen(", "))};
}

static void readable_add_number(struct readable *readable, const struct row *row, struct cell cell) {
    cell.tone = row->is_total ? TONE_STRONG : TONE_PLAIN;
    readable->has_estimates |= cell.estimated;
    sheet_add(&readable->sheet, cell);
}

static int readable_add_row(struct readable *readable, struct row *row) {
    const struct section *section = readable->section;
    const struct statistic *statistics = section->statistics.items;
    struct sheet *sheet = &readable->sheet;
    double values[STATISTIC_LIMIT];
    int status = row_statistics(row, statistics, readable->statistic_count, values);
    readable_add_ancestors(readable, row->node->parent);
    readable_add_name(readable, row->node, row->is_total ? TONE_STRONG : TONE_PLAIN);
    bool names_metric = section->is_rest && (!section->metric || section->metric->role != ROLE_TIME);
    sheet_add(sheet, (struct cell){CELL_TEXT, .text = names_metric ? row->metric->name : NULL});
    for (size_t i = 0; i < readable->statistic_count; i++) {
        struct cell cell = {0};
        if (!section_hides(section, row, values, i))
            cell = row_cell(sheet, readable->table, row, &statistics[i], values[i]);
        cell.spread |= section->is_default && statistics[i].kind == STATISTIC_SD;
        readable->has_hot_rows |= (row->measures->distribution.flags & ESTIMATED_SUM) != 0;
        readable->has_errors |= statistics[i].kind == STATISTIC_ERROR && cell.kind != CELL_EMPTY;
        readable_add_number(readable, row, cell);
    }
    for (size_t i = 0; i < readable->side_count; i++)
        readable_add_number(readable, row, section_side_cell(sheet, readable->table, row, section->sides[i]));
    readable->has_samples |= metric_is_sampled(row->metric) || row->metric->role == ROLE_BY_LINE;
    sheet_add(sheet, readable_note(readable, row));
    return status;
}

static bool readable_has_sides(struct readable *readable, struct row *row) {
    for (size_t i = 0; i < readable->side_count; i++) {
        struct cell cell = section_side_cell(&readable->sheet, readable->table, row, readable->section->sides[i]);
        if (!cell_is_empty(&cell))
            return true;
    }
    return false;
}

static int readable_fill_sheet(struct readable *readable, size_t statistic_count, size_t side_count) {
    const struct section *section = readable->section;
    readable_clear_sheet(readable);
    readable->statistic_count = statistic_count;
    readable->side_count = side_count;
    readable->labels.count = 0;
    readable->last_labels = NULL;
    readable->branch = readable->last_node = NULL;
    text_clear(&readable->line);
    rows_prepare_quantiles(readable->table, section->rows.items, section->rows.count, section->statistics.items,
                           statistic_count);
    int status = readable_add_columns(readable);
    for (size_t i = 0; !status && i < section->rows.count; i++) {
        rows_prefetch(section->rows.items, i, section->rows.count);
        if (statistic_count || readable_has_sides(readable, section->rows.items[i]))
            status = readable_add_row(readable, section->rows.items[i]);
        if (readable->sheet.cells.count >= SHEET_BATCH)
            readable_move_to_formatted(readable);
    }
    readable_move_to_formatted(readable);
    return status;
}

/* The user asked for zones' counters and CPU time, so where they do not fit they get a sheet of their own. */
static int readable_write_section(struct readable *readable, const struct section *section) {
    readable->section = section;
    int status = readable_fill_sheet(readable, section->statistics.count, section->side_count);
    if (!status && section->side_count &&
        (section_is_of(section, SAMPLE_CALL) || section_is_of(section, SAMPLE_INTERVAL)) &&
        readable->format == FORMAT_TABLE && !formatted_has_room(&readable->formatted, READABLE_SIDE_DROP_ORDER)) {
        status = readable_fill_sheet(readable, section->statistics.count, 0);
        if (!status) {
            readable_write_sheet(readable);
            status = readable_fill_sheet(readable, 0, section->side_count);
        }
    }
    if (!status && readable->formatted.depths.count)
        readable_write_sheet(readable);
    readable_clear_sheet(readable);
    return status;
}

static int readable_write_histogram(struct readable *readable, struct row *row) {
    int status = histogram_fill_sheet(&readable->sheet, row, readable->terminal);
    if (!status && readable->sheet.columns.count) {
        text_clear(&readable->line);
        path_write(&readable->line, row->path);
        text_printf(&readable->line, ": %s%s", row->metric->name, row->labels->count ? ", " : "");
        labels_write(&readable->line, row->labels);
        readable_move_to_formatted(readable);
        readable_write_sheet(readable);
    }
    readable_clear_sheet(readable);
    return status;
}

static void readable_write_legend(struct readable *readable) {
    if (readable->has_errors && readable->has_samples)
        readable_say(readable, "~ is an estimate from samples; error is for a 95% interval.", TONE_FAINT);
    else if (readable->has_errors && !readable->has_hot_rows)
        readable_say(readable,
                     "~ is an estimate. An outer call of a recursion is missing; error is how far the sum may be off.",
                     TONE_FAINT);
    else if (readable->has_errors)
        readable_say(readable, "~ is an estimate. STINT_HOT timed a share of the calls; error is for a 95% interval.",
                     TONE_FAINT);
    else if (readable->has_estimates)
        readable_say(readable, "~ is an estimate.", TONE_FAINT);
    if (readable->has_distorted_rows)
        readable_say(readable,
                     "distorted: over a tenth of the total is stint's own overhead, which self and share leave out.",
                     TONE_WARNING);
    if (readable->has_short_rows)
        readable_say(readable,
                     "too short: timing such a call costs over a tenth of the call itself. For zones, use STINT_HOT or "
                     "--functions=hot.",
                     TONE_WARNING);
}

int readable_write(struct text *out, struct table *table, bool follows, enum view_format format,
                   const struct terminal *terminal) {
    /* Too large for the stack of a user's small thread. */
    struct sections *sections = calloc(1, sizeof *sections);
    if (!sections)
        return -ENOMEM;
    struct readable readable = {.out = out,
                                .table = table,
                                .format = format,
                                .terminal = terminal,
                                .has_written = follows,
                                .formatted = {format, table->view, .terminal = terminal}};
    int status = sections_choose(sections, table);
    for (size_t i = 0; !status && i <= SECTION_LIMIT; i++)
        if (sections->items[i].rows.count)
            status = readable_write_section(&readable, &sections->items[i]);
    if (table->rows.count == 0)
        readable_say(&readable, table->names.metrics.count ? "No rows match." : "Nothing was measured.", TONE_PLAIN);
    readable_write_legend(&readable);
    for (size_t i = 0; table->view->histogram && i <= SECTION_LIMIT; i++)
        for (size_t j = 0; !status && j < sections->items[i].rows.count; j++)
            status = readable_write_histogram(&readable, sections->items[i].rows.items[j]);
    free(readable.labels.items);
    sections_free(sections);
    free(sections);
    return text_finish(&readable.line) | text_finish(&readable.note) ? -ENOMEM : status;
}
