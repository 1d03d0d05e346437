/* A table for people, as text or Markdown. */
#include "render/sections.h"

#include "render/formatted.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { READING_SIDE_DISPENSE = 5 };

struct readout {
    struct text *out;
    struct table *table;
    enum view_format format;
    const struct terminal *terminal;
    struct text line;
    bool has_written, has_estimates, has_errors, has_short_rows;
    /* Of the section that is being written. */
    const struct section *section;
    struct sheet sheet;                 /* the latest rows */
    struct draft draft;                 /* those before them */
    size_t statistic_count, side_count; /* of the section's, in this sheet: all or none */
    text_list labels;                   /* those whose values differ */
    const struct label_set *last_labels;
    const struct row_node *branch; /* the last node that got a line, or an ancestor of it */
};

static void reading_say(struct readout *reading, const char *line, enum cell_tone tone) {
    sheet_write_line(reading->out, line, tone, reading->format, reading->terminal);
}

static void reading_move_to_draft(struct readout *reading) {
    draft_add(&reading->draft, &reading->sheet);
    reading->sheet.cells.count = 0;
}

static void reading_clear_sheet(struct readout *reading) {
    reading->out->failure = reading->out->failure ? reading->out->failure : reading->draft.cells.failure;
    sheet_free(&reading->sheet);
    draft_clear(&reading->draft);
}

/* Writes the draft, below reading->line if that says anything. */
static void reading_write_sheet(struct readout *reading) {
    if (reading->has_written)
        reading_say(reading, "", TONE_PLAIN);
    if (reading->line.length)
        reading_say(reading, text_string(&reading->line), TONE_PLAIN);
    draft_write(reading->out, &reading->draft);
    reading->has_written = true;
}

/* NULL if the rows differ in it; "" if none has it. */
static const char *reading_common_value(const struct section *section, const char *key) {
    const char *common = label_set_value(section->rows.items[0]->labels, key);
    for (size_t i = 1; i < section->rows.count; i++) {
        const struct row *row = section->rows.items[i];
        if (row->labels != section->rows.items[i - 1]->labels && label_set_value(row->labels, key) != common &&
            !(row->is_total && row->labels->count == 0))
            return NULL;
    }
    return common ? common : "";
}

static bool reading_name_leads(const struct section *section) {
    return section->rows.items[0]->source == SOURCE_BENCH;
}

/* What all rows share is said once, above them. */
static int reading_add_columns(struct readout *reading) {
    const struct section *section = reading->section;
    struct sheet *sheet = &reading->sheet;
    if (section->metric && strcmp(section->metric->name, "time") != 0 && !section->is_rest)
        text_add(&reading->line, section->metric->name);
    if (section->of_marks && !reading->table->is_tree)
        text_printf(&reading->line, "%s" MARKS_PATH, reading->line.length ? "  " : "");
    if (reading_name_leads(section))
        sheet_add_column(sheet, (struct sheet_column){.header = "name"});
    for (size_t i = 0; i < reading->table->label_keys.count; i++) {
        const char *key = reading->table->label_keys.items[i], *common = reading_common_value(section, key);
        if (common && common[0])
            text_printf(&reading->line, "%s%s=%s", reading->line.length ? "  " : "", key, common);
        if (!common && !ARRAY_PUSH(&reading->labels, key))
            return -ENOMEM;
        if (!common)
            sheet_add_column(sheet, (struct sheet_column){.header = key, .is_label = true});
    }
    if (!reading_name_leads(section))
        sheet_add_column(sheet, (struct sheet_column){.header = "name"});
    sheet_add_column(sheet, (struct sheet_column){.header = "metric", .optional = true});
    for (size_t i = 0; i < reading->statistic_count; i++) {
        const struct section_column *column = &section->columns[i];
        sheet_add_column(sheet, (struct sheet_column){column->header, false, !column->always, column->dispense});
    }
    for (size_t i = 0; i < reading->side_count; i++)
        sheet_add_column(sheet, (struct sheet_column){section->sides[i]->name, false, true, READING_SIDE_DISPENSE});
    sheet_add_column(sheet, (struct sheet_column){.header = "note", .optional = true});
    return sheet->failure;
}

static void reading_add_name(struct readout *reading, const struct row_node *node, enum cell_tone tone) {
    bool is_tree = reading->table->is_tree, name_leads = reading_name_leads(reading->section);
    struct cell name = {CELL_PATH, (uint8_t)tone, .depth = is_tree ? (uint16_t)node->path->depth : 0,
                        .path = node->path};
    if (name_leads)
        sheet_add(&reading->sheet, name);
    for (size_t i = 0; i < reading->labels.count; i++) {
        const char *value = label_set_value(node->labels, reading->labels.items[i]);
        bool repeats = is_tree && node->labels == reading->last_labels;
        sheet_add(&reading->sheet, (struct cell){CELL_TEXT, repeats ? TONE_FAINT : TONE_PLAIN, .text = value});
    }
    if (!name_leads)
        sheet_add(&reading->sheet, name);
    reading->last_labels = node->labels;
    reading->branch = node;
}

/* A line of its own for each name that leads to a row but has none here. */
static void reading_add_ancestors(struct readout *reading, const struct row_node *node) {
    while (node && reading->branch && reading->branch->path->depth > node->path->depth)
        reading->branch = reading->branch->parent;
    if (!node || reading->branch == node)
        return;
    reading_add_ancestors(reading, node->parent);
    reading_add_name(reading, node, TONE_FAINT);
    for (size_t i = reading->labels.count + 1; i < reading->sheet.columns.count; i++)
        sheet_add(&reading->sheet, (struct cell){CELL_BLANK, .text = NULL});
}

static struct cell reading_note(struct readout *reading, const struct row *row) {
    char note[96] = "";
    if (row->measures->open > 1)
        snprintf(note, sizeof note, ", %llu still open", (unsigned long long)row->measures->open);
    /* A sweep's commands have no shares, so without a total there is nothing to be left out of. */
    bool matters = row->source != SOURCE_SWEEP || reading->table->view->total;
    size_t length = strlen(note);
    snprintf(note + length, sizeof note - length, "%s%s%s", row->measures->open == 1 ? ", still open" : "",
             row->too_short ? ", too short" : "",
             row->outside_total && row->adds_up && matters ? ", not in total" : "");
    if (!note[0])
        return (struct cell){CELL_BLANK, .text = NULL};
    reading->has_short_rows |= row->too_short;
    enum cell_tone tone = row->measures->open ? TONE_BAD : row->too_short ? TONE_WARNING : TONE_FAINT;
    return (struct cell){CELL_TEXT, (uint8_t)tone, .text = sheet_keep(&reading->sheet, note + strlen(", "))};
}

static void reading_add_figure(struct readout *reading, const struct row *row, struct cell cell) {
    cell.tone = row->is_total ? TONE_STRONG : TONE_PLAIN;
    reading->has_estimates |= cell.estimated;
    sheet_add(&reading->sheet, cell);
}

static int reading_add_row(struct readout *reading, struct row *row) {
    const struct section *section = reading->section;
    const struct statistic *statistics = section->statistics.items;
    struct sheet *sheet = &reading->sheet;
    double values[STATISTIC_LIMIT];
    int status = row_statistics(row, statistics, reading->statistic_count, values);
    reading_add_ancestors(reading, row->node->parent);
    reading_add_name(reading, row->node, row->is_total ? TONE_STRONG : TONE_PLAIN);
    bool names_metric = section->is_rest && (!section->metric || strcmp(section->metric->name, "time") != 0);
    sheet_add(sheet, (struct cell){CELL_TEXT, .text = names_metric ? row->metric->name : NULL});
    for (size_t i = 0; i < reading->statistic_count; i++) {
        struct cell cell = {0};
        if (!section_hides(section, row, &statistics[i]))
            cell = row_cell(sheet, reading->table, row, &statistics[i], values[i]);
        cell.spread |= section->is_default && statistics[i].kind == STATISTIC_SD;
        reading->has_errors |= statistics[i].kind == STATISTIC_ERROR && cell.kind != CELL_EMPTY;
        reading_add_figure(reading, row, cell);
    }
    for (size_t i = 0; i < reading->side_count; i++)
        reading_add_figure(reading, row, section_side_cell(sheet, reading->table, row, section->sides[i]));
    bool has_note = row->measures->open || row->too_short || (row->outside_total && row->adds_up);
    has_note = has_note && reading->statistic_count && !section->of_marks;
    sheet_add(sheet, has_note ? reading_note(reading, row) : (struct cell){CELL_BLANK, .text = NULL});
    return status;
}

static bool reading_has_sides(struct readout *reading, struct row *row) {
    for (size_t i = 0; i < reading->side_count; i++) {
        struct cell cell = section_side_cell(&reading->sheet, reading->table, row, reading->section->sides[i]);
        if (!cell_is_empty(&cell))
            return true;
    }
    return false;
}

static int reading_fill_sheet(struct readout *reading, size_t statistic_count, size_t side_count) {
    const struct section *section = reading->section;
    reading_clear_sheet(reading);
    reading->statistic_count = statistic_count;
    reading->side_count = side_count;
    reading->labels.count = 0;
    reading->last_labels = NULL;
    reading->branch = NULL;
    text_clear(&reading->line);
    int status = reading_add_columns(reading);
    for (size_t i = 0; !status && i < section->rows.count; i++) {
        rows_prefetch(section->rows.items, i, section->rows.count);
        if (statistic_count || reading_has_sides(reading, section->rows.items[i]))
            status = reading_add_row(reading, section->rows.items[i]);
        if (reading->sheet.cells.count >= SHEET_BATCH)
            reading_move_to_draft(reading);
    }
    reading_move_to_draft(reading);
    return status;
}

/* The user asked for zones' counters and CPU time, so where they do not fit they get a sheet of their own. */
static int reading_write_section(struct readout *reading, const struct section *section) {
    reading->section = section;
    int status = reading_fill_sheet(reading, section->statistics.count, section->side_count);
    if (!status && section->side_count && section->source == SOURCE_ZONES && reading->format == FORMAT_TABLE &&
        !draft_has_room(&reading->draft, READING_SIDE_DISPENSE)) {
        status = reading_fill_sheet(reading, section->statistics.count, 0);
        if (!status) {
            reading_write_sheet(reading);
            status = reading_fill_sheet(reading, 0, section->side_count);
        }
    }
    if (!status && reading->draft.depths.count)
        reading_write_sheet(reading);
    reading_clear_sheet(reading);
    return status;
}

static int reading_write_histogram(struct readout *reading, struct row *row) {
    int status = histogram_fill_sheet(&reading->sheet, row, reading->terminal);
    if (!status && reading->sheet.columns.count) {
        text_clear(&reading->line);
        path_write(&reading->line, row->path);
        text_printf(&reading->line, ": %s%s", row->metric->name, row->labels->count ? ", " : "");
        labels_write(&reading->line, row->labels);
        reading_move_to_draft(reading);
        reading_write_sheet(reading);
    }
    reading_clear_sheet(reading);
    return status;
}

static void reading_write_legend(struct readout *reading) {
    if (reading->has_errors)
        reading_say(reading, "~ is an estimate. STINT_HOT timed a share of the calls; error is for a 95% interval.",
                    TONE_FAINT);
    else if (reading->has_estimates)
        reading_say(reading, "~ is an estimate.", TONE_FAINT);
    if (reading->has_short_rows)
        reading_say(
            reading,
            "too short: timing such a call costs over a tenth of the call itself. Use STINT_HOT or --functions=hot.",
            TONE_WARNING);
}

int reading_write(struct text *out, struct table *table, enum view_format format, const struct terminal *terminal) {
    /* Too large for the stack of a user's small thread. */
    struct sections *sections = calloc(1, sizeof *sections);
    if (!sections)
        return -ENOMEM;
    struct readout reading = {.out = out,
                              .table = table,
                              .format = format,
                              .terminal = terminal,
                              .draft = {format, table->view, .terminal = terminal}};
    int status = sections_choose(sections, table);
    for (size_t i = 0; !status && i <= SECTION_LIMIT; i++)
        if (sections->items[i].rows.count)
            status = reading_write_section(&reading, &sections->items[i]);
    if (table->rows.count == 0)
        reading_say(&reading, table->names.metrics.count ? "No rows match." : "Nothing was measured.", TONE_PLAIN);
    reading_write_legend(&reading);
    for (size_t i = 0; table->view->histogram && i <= SECTION_LIMIT; i++)
        for (size_t j = 0; !status && j < sections->items[i].rows.count; j++)
            status = reading_write_histogram(&reading, sections->items[i].rows.items[j]);
    free(reading.labels.items);
    sections_free(sections);
    free(sections);
    return text_finish(&reading.line) ? -ENOMEM : status;
}
