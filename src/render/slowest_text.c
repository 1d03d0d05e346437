/* The calls that --slowest lists: a tree for people, and a line for each call for programs. */
#include "render/layout.h"

#include "profile/quantity.h"
#include "query/slowest/listing.h"
#include "render/formatted.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define MICROSECONDS_PER_DAY UINT64_C(86400000000)

/* What is the same for all calls goes unsaid for people. */
struct call_survey {
    const struct row *first_row;
    const struct listed_call *first;
    bool callers_differ[CALLER_LABELS];
    bool labels_differ, metrics_differ, days_differ;
    bool has_inside;
};

struct call_sheet {
    const struct table *table;
    struct row *const *rows;
    size_t row_count;
    bool for_people;
    struct call_survey survey;
    struct sheet sheet;
    struct text scratch;
};

static void survey_row(struct call_survey *survey, const struct row *row) {
    for (const struct listed_call *listed = row->parts->slowest; listed; listed = listed->next) {
        if (!survey->first)
            survey->first = listed, survey->first_row = row;
        for (size_t i = 0; i < CALLER_LABELS; i++)
            survey->callers_differ[i] |= listed->caller[i] != survey->first->caller[i];
        survey->labels_differ |= row->labels != survey->first_row->labels;
        survey->metrics_differ |= !metrics_are_comparable(row->metric, survey->first_row->metric);
        survey->days_differ |=
            listed->call.unix_us / MICROSECONDS_PER_DAY != survey->first->call.unix_us / MICROSECONDS_PER_DAY;
        survey->has_inside |= listed->inside != NULL;
    }
}

/* A kept label that says who made the call has its column already. */
static bool shows_label(const struct call_sheet *calls, const char *key) {
    for (size_t i = 0; i < (calls->for_people ? CALLER_RUN : CALLER_LABELS); i++)
        if (strcmp(key, listing_caller_keys[i]) == 0)
            return false;
    return !calls->for_people || calls->survey.labels_differ;
}

static void add_call_columns(struct call_sheet *calls) {
    static const char *const for_people[] = {"name", "metric", "duration", "start", "time (UTC)", "rank",
                                             "pid",  "thread", "tag",      "line",  "note",       NULL};
    static const char *const for_programs[] = {
        "name", "duration", "start", "thread", "tag",    "metric",          "unit", "time", "pid", "rank",
        "run",  "tid",      "file",  "line",   "inside", "inside.duration", NULL};
    const text_list *keys = &calls->table->label_keys;
    for (size_t i = 0; i < keys->count; i++)
        if (shows_label(calls, keys->items[i]))
            sheet_add_column(&calls->sheet, (struct sheet_column){keys->items[i], .is_label = true, .optional = true});
    for (const char *const *header = calls->for_people ? for_people : for_programs; *header; header++)
        sheet_add_column(&calls->sheet, (struct sheet_column){*header, .optional = true});
}

/* People see no --missing text for a fact that a call does not have. */
static void add_call_text(struct call_sheet *calls, const char *text) {
    sheet_add(&calls->sheet, (struct cell){text || !calls->for_people ? CELL_TEXT : CELL_BLANK, .text = text});
}

/* Takes the scratch text; NULL if that is empty. */
static const char *take_scratch(struct call_sheet *calls) {
    const char *text = calls->scratch.length ? sheet_keep(&calls->sheet, text_string(&calls->scratch)) : NULL;
    text_clear(&calls->scratch);
    return text;
}

static const char *time_of_call(struct call_sheet *calls, const struct slow_call *call) {
    if (!call->unix_us)
        return NULL;
    quantity_write_date(&calls->scratch, call->unix_us, calls->for_people ? 3 : 6);
    const char *date = take_scratch(calls), *time = date ? strchr(date, 'T') : NULL;
    if (!time || !calls->for_people || calls->survey.days_differ)
        return date;
    text_add_bytes(&calls->scratch, time + 1, strcspn(time + 1, "Z"));
    return take_scratch(calls);
}

static void add_call_labels(struct call_sheet *calls, const struct label_set *labels) {
    const text_list *keys = &calls->table->label_keys;
    for (size_t i = 0; i < keys->count; i++)
        if (shows_label(calls, keys->items[i]))
            add_call_text(calls, labels ? label_set_shown(labels, keys->items[i]) : NULL);
}

static void add_call_times(struct call_sheet *calls, const struct row *row, const struct slow_call *call) {
    sheet_add(&calls->sheet, (struct cell){CELL_QUANTITY, .number = call->value, .unit = row->metric->unit});
    sheet_add(&calls->sheet, (struct cell){CELL_QUANTITY, .number = call->start_ns, .unit = row->metric->unit});
}

/* A call inside another says only what is news. `outer` is NULL for one of the row's own. */
static void add_call_for_people(struct call_sheet *calls, const struct row *row, const struct listed_call *listed,
                                const struct listed_call *outer, uint16_t depth) {
    const struct slow_call *call = &listed->call;
    add_call_labels(calls, outer ? NULL : row->labels);
    if (!outer)
        path_write(&calls->scratch, row->path);
    sheet_add(&calls->sheet,
              (struct cell){CELL_TEXT, .depth = depth, .text = outer ? listed->name : take_scratch(calls)});
    add_call_text(calls, calls->survey.metrics_differ && !outer ? row->metric->name : NULL);
    add_call_times(calls, row, call);
    add_call_text(calls, time_of_call(calls, call));
    add_call_text(calls, calls->survey.callers_differ[CALLER_RANK] ? listed->caller[CALLER_RANK] : NULL);
    add_call_text(calls, calls->survey.callers_differ[CALLER_PID] ? listed->caller[CALLER_PID] : NULL);
    add_call_text(calls, listed->caller[CALLER_THREAD]);
    add_call_text(calls, outer && outer->call.tag == call->tag ? NULL : call->tag);
    if (call->file && !outer)
        text_add(&calls->scratch, call->file);
    if (call->line)
        text_printf(&calls->scratch, ":%" PRIu64, call->line);
    add_call_text(calls, take_scratch(calls));
    add_call_text(calls, call->was_suspended ? "was suspended" : NULL);
    for (const struct listed_call *inner = listed->inside; inner; inner = inner->next)
        add_call_for_people(calls, row, inner, listed, depth + 1);
}

static void add_call_for_programs(struct call_sheet *calls, const struct row *row, const struct listed_call *listed) {
    const struct slow_call *call = &listed->call;
    struct sheet *sheet = &calls->sheet;
    add_call_labels(calls, row->labels);
    sheet_add(sheet, (struct cell){CELL_PATH, .path = row->path});
    add_call_times(calls, row, call);
    add_call_text(calls, listed->caller[CALLER_THREAD]);
    add_call_text(calls, call->tag);
    add_call_text(calls, row->metric->name);
    sheet_add(sheet, (struct cell){CELL_UNIT, .unit = row->metric->unit});
    add_call_text(calls, time_of_call(calls, call));
    for (size_t i = CALLER_PID; i < CALLER_LABELS; i++)
        add_call_text(calls, listed->caller[i]);
    sheet_add(sheet, (struct cell){call->thread_id ? CELL_COUNT : CELL_EMPTY, .count = call->thread_id});
    add_call_text(calls, call->file);
    sheet_add(sheet, (struct cell){call->line ? CELL_COUNT : CELL_EMPTY, .count = call->line});
    add_call_text(calls, listed->inside ? listed->inside->name : NULL);
    sheet_add(sheet, listed->inside
                         ? (struct cell){CELL_QUANTITY, .number = listed->inside->call.value, .unit = row->metric->unit}
                         : (struct cell){0});
}

static void write_call_heading(struct text *out, struct call_sheet *calls, enum view_format format,
                               const struct terminal *terminal) {
    const struct call_survey *survey = &calls->survey;
    if (survey->first->call.unix_us && !survey->days_differ)
        quantity_write_date(&calls->scratch, survey->first->call.unix_us, 1);
    char heading[80];
    snprintf(heading, sizeof heading, "Slowest calls%s%.10s%s", calls->scratch.length ? " on " : "",
             text_string(&calls->scratch), survey->has_inside ? ", with the slow calls inside them" : "");
    text_clear(&calls->scratch);
    sheet_write_line(out, "", TONE_PLAIN, format, terminal);
    sheet_write_heading(out, heading, TONE_PLAIN, format, terminal);
}

static void write_calls(struct text *out, struct call_sheet *calls, enum view_format format,
                        const struct terminal *terminal) {
    const struct table *table = calls->table;
    struct formatted formatted = {format, table->view, .terminal = terminal};
    size_t next = 0;
    do {
        for (; calls->sheet.cells.count < SHEET_BATCH && next < calls->row_count; next++) {
            const struct row *row = calls->rows[next];
            for (const struct listed_call *listed = row->parts->slowest; listed; listed = listed->next)
                if (calls->for_people)
                    add_call_for_people(calls, row, listed, NULL, 1);
                else
                    add_call_for_programs(calls, row, listed);
        }
        if (calls->for_people)
            formatted_add(&formatted, &calls->sheet);
        else
            sheet_write(out, &calls->sheet, format, table->view, terminal);
        calls->sheet.cells.count = 0;
        calls->sheet.continued = true;
    } while (!out->failure && next < calls->row_count);
    if (calls->for_people)
        formatted_write(out, &formatted);
    formatted_clear(&formatted);
}

void slowest_write_rows(struct text *out, const struct table *table, struct row *const *rows, size_t count,
                        enum view_format format, const struct terminal *terminal) {
    struct call_sheet calls = {table, rows, count, .for_people = view_format_is_for_people(format)};
    for (size_t i = 0; i < count; i++)
        survey_row(&calls.survey, rows[i]);
    if (calls.for_people && !calls.survey.first)
        return;
    add_call_columns(&calls);
    if (calls.for_people)
        write_call_heading(out, &calls, format, terminal);
    write_calls(out, &calls, format, terminal);
    sheet_free(&calls.sheet);
    sheet_drop_scratch(out, &calls.scratch);
}

/* That a zone with only short calls has none goes without saying. */
static bool lacks_calls(const struct table *table, const struct row *row) {
    const struct distribution *samples = &row->measures->distribution;
    return !row->parts->slowest && !row->is_total && !metric_has_alternatives(row->metric) &&
           listing_wants(table->view, row->metric) && samples->moments.count &&
           (row->metric->each != SAMPLE_CALL || samples->max > SLOW_CALL_US * 1000);
}

int slowest_write(struct text *out, struct table *table, enum view_format format, const struct terminal *terminal) {
    slowest_write_rows(out, table, table->rows.items, table->rows.count, format, terminal);
    bool has_calls = false, has_estimates = false, has_rows_without = false;
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        has_calls |= row->parts->slowest != NULL;
        has_estimates |= row->parts->slowest && row->measures->distribution.flags & ESTIMATED_SUM;
        has_rows_without |= lacks_calls(table, row);
    }
    struct profile *notes = &table->names;
    int status = 0;
    if (has_rows_without)
        status = profile_note(notes, NOTE_REMARK, "The slowest calls of %s rows were not kept.",
                              has_calls ? "some" : "these");
    else if (!has_calls && table->rows.count)
        status = profile_note(notes, NOTE_REMARK, "There are no slowest calls. A zone keeps only those of over %d us.",
                              SLOW_CALL_US);
    if (!status && has_estimates)
        status = profile_note(notes, NOTE_REMARK, "A hot zone's slowest calls are those of the calls that were timed.");
    if (!status && table->view->slowest > SLOW_CALL_LIMIT)
        status = profile_note(notes, NOTE_REMARK, "Only the %d slowest calls of each row are known.", SLOW_CALL_LIMIT);
    return status;
}
