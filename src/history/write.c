#include "history/write.h"

#include "compare/write.h"

#include <errno.h>
#include <stdlib.h>

static void add_change(struct sheet *sheet, const struct history *history, const struct comparison_columns *columns,
                       size_t index) {
    const struct history_change *change = &history->changes.items[index];
    const struct commit *commit = &history->commits.items[change->new];
    bool is_repeated = columns->for_people && index && change[-1].old == change->old && change[-1].new == change->new;
    struct text name = {0};
    history_write_commits(&name, history, change);
    sheet_add(sheet, (struct cell){is_repeated ? CELL_BLANK : CELL_TEXT,
                                   .text = columns->for_people ? sheet_keep(sheet, text_string(&name)) : commit->id});
    sheet->failure = text_finish(&name) < 0 ? -ENOMEM : sheet->failure;
    comparison_add_cells(sheet, columns, change->row);
    if (!columns->for_people) {
        sheet_add(sheet, (struct cell){CELL_TEXT, .text = history->commits.items[change->old].id});
        sheet_add(sheet, (struct cell){CELL_COUNT, .count = change->new - change->old});
    }
    sheet_add(sheet, (struct cell){is_repeated ? CELL_BLANK : CELL_TEXT, .text = history_subject(history, change)});
}

static void write_sheet(struct text *out, const struct history *history, enum view_format format,
                        const struct view *view, const struct terminal *terminal) {
    struct comparison_columns columns = {.for_people = view_format_is_for_people(format)};
    struct sheet sheet = {0};
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct metric *metric = history->changes.items[i].row->metric;
        columns.many_metrics |= metric != history->changes.items[0].row->metric || !metric->main;
    }
    for (size_t i = 0; i < history->profile.label_keys.count; i++) {
        const char *key = history->profile.label_keys.items[i].key;
        bool is_used = false;
        for (size_t k = 0; k < history->changes.count && !is_used; k++)
            is_used = label_set_value(history->changes.items[k].row->labels, key);
        if (is_used && !ARRAY_PUSH(&columns.keys, key))
            sheet.failure = -ENOMEM;
    }
    sheet_add_column(&sheet, (struct sheet_column){.header = "commit"});
    comparison_add_columns(&sheet, &columns);
    if (!columns.for_people) {
        sheet_add_column(&sheet, (struct sheet_column){.header = "since"});
        sheet_add_column(&sheet, (struct sheet_column){.header = "commits"});
    }
    sheet_add_column(&sheet, (struct sheet_column){.header = "subject"});
    for (size_t i = 0; i < history->changes.count; i++)
        add_change(&sheet, history, &columns, i);
    sheet_write_line(out, history->headline, TONE_STRONG, format, terminal);
    sheet_write_line(out, history->tally, TONE_PLAIN, format, terminal);
    if (columns.for_people)
        text_add_char(out, '\n');
    if (history->changes.count || !columns.for_people)
        sheet_write(out, &sheet, format, view, terminal);
    sheet_free(&sheet);
    free(columns.keys.items);
}

static void add_json(struct text *out, const char *before, const char *text) {
    text_add(out, before);
    text_add_json(out, text);
}

static void write_json_commits(struct text *out, const struct history *history) {
    for (size_t i = 0; i < history->commits.count; i++) {
        const struct commit *commit = &history->commits.items[i];
        add_json(out, i ? ",\n{\"commit\": " : "\n{\"commit\": ", commit->id);
        add_json(out, ", \"subject\": ", commit->subject);
        if (commit->failure)
            add_json(out, ", \"skipped\": ", commit->failure);
        text_printf(out, ", \"measured\": %s}", commit->is_measured ? "true" : "false");
    }
}

static void write_json_changes(struct text *out, const struct history *history) {
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct history_change *change = &history->changes.items[i];
        add_json(out, i ? ",\n{\"commit\": " : "\n{\"commit\": ", history->commits.items[change->new].id);
        add_json(out, ", \"since\": ", history->commits.items[change->old].id);
        text_printf(out, ", \"commits\": %zu, \"gradual\": %s, \"row\": ", change->new - change->old,
                    change->is_gradual ? "true" : "false");
        comparison_write_json_row(out, change->row);
        text_add_char(out, '}');
    }
}

static void write_json_levels(struct text *out, const struct history *history) {
    for (size_t i = 0; i < history->rows.count; i++) {
        const struct history_row *row = &history->rows.items[i];
        text_add(out, i ? ",\n{" : "\n{");
        comparison_write_json_names(out, row->row);
        text_add(out, ", \"levels\": [");
        for (size_t k = 0; k < history->commits.count; k++) {
            text_add(out, k ? ", " : "");
            text_add_json_number(out, row->levels[k]);
        }
        text_add(out, "]}");
    }
}

static void write_json(struct text *out, const struct history *history) {
    add_json(out, "{\"stint_history\": 1, \"headline\": ", history->headline);
    text_add(out, ", \"threshold\": ");
    text_add_json_number(out, history->threshold);
    text_add(out, ",\n\"changes\": [");
    write_json_changes(out, history);
    text_add(out, "],\n\"commits\": [");
    write_json_commits(out, history);
    text_add(out, "],\n\"rows\": [");
    write_json_levels(out, history);
    text_add(out, "],\n\"notes\": [");
    for (size_t i = 0; i < history->profile.notes.count; i++)
        add_json(out, i ? ",\n" : "\n", history->profile.notes.items[i].text);
    text_add(out, "]}\n");
}

void history_write(struct text *out, const struct history *history, enum view_format format, const struct view *view,
                   const struct terminal *terminal) {
    if (format == FORMAT_JSON)
        write_json(out, history);
    else
        write_sheet(out, history, format, view, terminal);
}
