/* Google Benchmark's console text and CSV. */
#include "scan/formats/gbench_rows.h"

#include <errno.h>
#include <math.h>
#include <strings.h>

enum csv_column { NAME, ITERATIONS, REAL_TIME, CPU_TIME, TIME_UNIT, BYTE_RATE, ITEM_RATE, LABEL, ERROR, COLUMN_COUNT };

struct report_event {
    struct gbench_row row;
    bool is_header, is_other_form;
    struct span program;  /* of a line `Running PROGRAM` */
    bool is_context;      /* the line `Run on`, which follows that of the program */
    struct span counters; /* what follows the iterations, or their heading */
    size_t prefix_words;  /* of a header: what a test runner put before each line */
};

struct report_state {
    char delimiter; /* 0 for the console */
    bool has_index; /* a spreadsheet or pandas put a column with no heading first */
    size_t prefix_words;
    size_t rate_columns[GBENCH_RATE_COUNT]; /* from 1, under --benchmark_counters_tabular; else 0 */
    struct text name, program;              /* the latter is the latest that a line has named */
    bool has_context; /* then that begins each report, and a heading may come again for other counters */
    bool has_header;  /* without one, the log is an excerpt, which may lack the means */
    struct gbench_rows rows;
};

/* Without its outer quotes; those inside stay doubled. */
static struct span take_cell(struct span *rest, char delimiter) {
    size_t length = 0;
    for (bool quoted = false; length < rest->length && (quoted || rest->bytes[length] != delimiter); length++)
        quoted ^= rest->bytes[length] == '"';
    struct span cell = span_trim((struct span){rest->bytes, length});
    *rest = span_from(*rest, length + (length < rest->length));
    return cell.length >= 2 && cell.bytes[0] == '"' ? (struct span){cell.bytes + 1, cell.length - 2} : cell;
}

static bool cell_is(struct span cell, const char *word) {
    return cell.length == strlen(word) && strncasecmp(cell.bytes, word, cell.length) == 0;
}

/* Also says whether a column with no heading comes first. */
static bool is_csv_header(struct span line, char delimiter, bool *has_index) {
    struct span rest = line;
    if ((*has_index = !take_cell(&rest, delimiter).length))
        line = rest;
    static const char *const titles[] = {"name", "iterations", "real_time", "cpu_time", "time_unit"};
    for (size_t index = 0; index < COUNT_OF(titles); index++)
        if (!cell_is(take_cell(&line, delimiter), titles[index]))
            return false;
    return true;
}

static char find_delimiter(struct span head, bool *has_index) {
    const char *title = span_find(head, "real_time");
    title = title ? title : span_find(head, "REAL_TIME");
    title = title ? title : span_find(head, "Real_");
    if (!title)
        return 0;
    const char *newline = memrchr(head.bytes, '\n', (size_t)(title - head.bytes));
    struct span rest = span_between(newline ? newline + 1 : head.bytes, span_end(head)), line = rest;
    span_take_line(&rest, &line);
    const char *delimiter = ",;\t|";
    while (*delimiter && !is_csv_header(line, *delimiter, has_index))
        delimiter++;
    return *delimiter;
}

static double parse_cell(struct span cell, struct unit unit) {
    struct notation notation = {unit, .mark = memchr(cell.bytes, ',', cell.length) ? MARK_COMMA : MARK_POINT};
    struct value value;
    return value_parse(cell, notation, &value) == VALUE_OK ? value.number : NAN;
}

static bool parse_csv_row(struct batch *batch, struct span line, char delimiter, struct gbench_row *row) {
    struct span cells[COLUMN_COUNT], rest = line;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        cells[column] = take_cell(&rest, delimiter);
    row->name = cells[NAME];
    row->failed = cell_is(cells[ERROR], "true");
    struct unit unit;
    if (row->failed)
        return true;
    if (!unit_parse(cells[TIME_UNIT], &unit) || unit.dimension != DIMENSION_TIME) {
        if (is_count(cells[ITERATIONS]) && cells[TIME_UNIT].length) /* an aggregate in percent has none */
            batch_bad_line(batch, line, "has a time_unit that is not ns, us, ms or s");
        return false;
    }
    row->iterations = parse_cell(cells[ITERATIONS], PLAIN_NUMBER);
    row->real_time = parse_cell(cells[REAL_TIME], unit);
    row->cpu_time = parse_cell(cells[CPU_TIME], unit);
    row->rates[GBENCH_BYTE_RATE] = parse_cell(cells[BYTE_RATE], PLAIN_NUMBER);
    row->rates[GBENCH_ITEM_RATE] = parse_cell(cells[ITEM_RATE], PLAIN_NUMBER);
    return true;
}

static bool parse_console_header(struct span rest, struct report_event *event) {
    for (struct span word; (word = span_take_word(&rest)).length; event->prefix_words++)
        if (span_is(word, "Benchmark")) {
            event->is_header = span_is(span_take_word(&rest), "Time") && span_is(span_take_word(&rest), "CPU") &&
                               span_is(span_take_word(&rest), "Iterations");
            event->counters = rest;
            return event->is_header;
        }
    return false;
}

/* From 1; 0 if no word is `heading`. */
static size_t find_column(struct span headings, const char *heading) {
    size_t column = 1;
    for (struct span word; (word = span_take_word(&headings)).length; column++)
        if (span_is(word, heading))
            return column;
    return 0;
}

/* The text of a counter, in its column or else after `NAME=`. */
static struct span find_counter(struct span counters, const char *name, size_t column) {
    size_t count = 0;
    for (struct span word; (word = span_take_word(&counters)).length;)
        if (column ? ++count == column : span_skip(&word, name) && span_skip(&word, "="))
            return word;
    return span_of("");
}

/* As in 83.9M/s. The prefixes of bytes are powers of 1024, which later versions write as Mi. */
static double parse_console_rate(struct span rest, size_t rate) {
    static const char prefixes[] = "pnum kMGTPE";
    double number;
    if (!take_number(&rest, PLAIN_NUMBER, &number) || !rest.length)
        return 0;
    const char *prefix = memchr(prefixes, rest.bytes[0] == 'K' ? 'k' : rest.bytes[0], sizeof prefixes - 1);
    if (prefix)
        return number * pow(rate == GBENCH_BYTE_RATE ? 1024 : 1000, (double)(prefix - strchr(prefixes, ' ')));
    return span_starts(rest, "/s") ? number : 0;
}

/* Then what was taken for the first time is the end of the name, as in `poll every 10 ms`. */
static bool has_third_time(struct span rest) {
    double number;
    return take_duration(&rest, &number) && is_count(span_take_word(&rest));
}

/* A name may hold blanks, so it ends where two times and a count follow. */
static bool parse_console_row(struct span line, struct report_event *event) {
    struct gbench_row *row = &event->row;
    for (struct span rest = line; span_take_word(&rest).length;) {
        row->name = span_between(line.bytes, rest.bytes);
        struct span after = rest = span_trim(rest);
        if ((row->failed = span_starts(after, "ERROR OCCURRED: ")))
            return true;
        if (take_duration(&after, &row->real_time) && take_duration(&after, &row->cpu_time) && !has_third_time(after) &&
            take_number(&after, PLAIN_NUMBER, &row->iterations) && (!after.length || is_blank(after.bytes[0]))) {
            event->counters = after;
            return true;
        }
    }
    return false;
}

/* What a benchmark prints without a newline lands before its name. Only the usual prefix tells where that starts. */
static struct span without_output(struct span name) {
    const char *start = span_find(name, "BM_");
    bool is_after_output = start && start > name.bytes && strchr(" .", start[-1]) &&
                           !memchr(name.bytes, '<', (size_t)(start - name.bytes));
    return is_after_output ? span_between(start, span_end(name)) : name;
}

static bool is_console_header(struct span line) {
    return span_find(line, "Iterations") && parse_console_header(line, &(struct report_event){0});
}

static bool is_plain_csv_header(struct span line) {
    return span_starts(line, "name,iterations,real_time,");
}

bool gbench_text_is_header(struct span line) {
    return is_console_header(line) || is_plain_csv_header(line);
}

struct span gbench_text_name(struct span line) {
    struct report_event event = {0};
    if (span_starts(line, "\""))
        return take_cell(&line, ',');
    return parse_console_row(line, &event) ? without_output(span_trim(event.row.name)) : span_of("");
}

int gbench_refuse_mixture(struct scan_file *file) {
    return scan_fail(
        file, EINVAL,
        "it mixes Google Benchmark's console text, CSV or JSON; give all its programs the same --benchmark_format");
}

static bool report_parse(struct batch *batch, const void *context, struct span line, void *result) {
    const struct report_state *state = context;
    struct report_event *event = result;
    struct span rest = line;
    if (span_skip(&rest, "Running ") && !parse_console_row(line, event)) {
        event->program = rest;
        return rest.length;
    }
    if ((event->is_context = span_starts(line, "Run on (")))
        return true;
    event->counters = span_of("");
    if (state->delimiter && (event->is_header = is_csv_header(line, state->delimiter, &(bool){false})))
        return true;
    if ((event->is_other_form = state->delimiter ? is_console_header(line) : is_plain_csv_header(line)))
        return true;
    if (state->delimiter && state->has_index)
        take_cell(&line, state->delimiter);
    if (state->delimiter)
        return parse_csv_row(batch, line, state->delimiter, &event->row);
    return parse_console_row(line, event) || parse_console_header(line, event);
}

static int unquote_name(struct scan_file *file, struct text *name, struct span cell) {
    text_clear(name);
    for (const char *pair; (pair = span_find(cell, "\"\"")); cell = span_between(pair + 2, span_end(cell)))
        append_span(file, name, span_between(cell.bytes, pair + 1));
    return append_span(file, name, cell);
}

static int apply_header(struct scan_file *file, struct report_state *state, const struct report_event *event) {
    state->prefix_words = event->prefix_words;
    for (size_t rate = 0; rate < GBENCH_RATE_COUNT; rate++)
        state->rate_columns[rate] = find_column(event->counters, gbench_rates[rate].name);
    state->has_header = true;
    return state->has_context ? 0 : gbench_rows_begin(file, &state->rows, span_of(""));
}

static int report_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct report_state *state = context;
    const struct report_event *event = parsed;
    if (event->is_other_form)
        return gbench_refuse_mixture(file);
    if (event->program.length)
        return keep_span(file, &state->program, event->program);
    if (event->is_context) {
        state->has_context = true;
        return gbench_rows_begin(file, &state->rows, span_of_text(&state->program));
    }
    if (event->is_header)
        return apply_header(file, state, event);
    struct gbench_row row = event->row;
    row.place = state->has_header ? GBENCH_IN_TABLE : GBENCH_REPEATS;
    for (size_t rate = 0; event->counters.length && rate < GBENCH_RATE_COUNT; rate++)
        row.rates[rate] =
            parse_console_rate(find_counter(event->counters, gbench_rates[rate].name, state->rate_columns[rate]), rate);
    for (size_t count = 0; count < state->prefix_words && row.name.length; count++)
        span_take_word(&row.name);
    row.name = state->delimiter ? span_trim(row.name) : without_output(span_trim(row.name));
    if (state->delimiter && unquote_name(file, &state->name, row.name) == 0)
        row.name = span_of_text(&state->name);
    if (!state->delimiter && !row.failed && row.real_time == 0 && !span_ends(row.name, "_stddev"))
        scan_note(file, NOTE_WARNING, "some times are printed as 0; --benchmark_format=json has all their digits");
    return gbench_rows_add(file, &state->rows, &row);
}

static int report_begin(struct scan_file *file, void *context, struct span head) {
    (void)file;
    struct report_state *state = context;
    state->delimiter = find_delimiter(head, &state->has_index);
    return 0;
}

static int report_end(struct scan_file *file, void *state) {
    return gbench_rows_end(file, &((struct report_state *)state)->rows);
}

static void report_release(void *context) {
    struct report_state *state = context;
    text_finish(&state->name);
    text_finish(&state->program);
    gbench_rows_free(&state->rows);
}

/* An excerpt has no header, but most names have this prefix. */
static bool is_usual_console_row(struct span line) {
    return span_starts(line, "BM_") && parse_console_row(line, &(struct report_event){0});
}

static enum confidence report_recognise(struct span head) {
    bool fits = any_line(head, "Iterations", is_console_header) || find_delimiter(head, &(bool){false}) ||
                any_line(head, "BM_", is_usual_console_row);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_gbench_text = {
    .name = "gbench-text",
    .summary = "Google Benchmark's console text or CSV: wall and CPU time per iteration of each benchmark",
    .recognise = report_recognise,
    .state_size = sizeof(struct report_state),
    .event_size = sizeof(struct report_event),
    .begin = report_begin,
    .parse = report_parse,
    .apply = report_apply,
    .end = report_end,
    .release = report_release,
};
