/* Google Benchmark's JSON: the time per iteration of each repetition. */
#include "base/hash.h"
#include "scan/formats/document.h"
#include "scan/formats/gbench_rows.h"
#include "scan/printed_step.h"

#include <errno.h>
#include <math.h>

struct gbench_state {
    struct scan_file *file;
    struct text name, program;
    struct gbench_rows rows;
    /* Of the first names in the documents, and in the tables of text between them, which may only repeat them. */
    uint64_t document_hash, table_hash;
    bool is_first_row, is_after_header;
};

static double read_gbench_number(struct json *json) {
    double number = NAN;
    if (json_peek(json) == JSON_NUMBER)
        json_read_number(json, &number);
    else
        json_skip(json);
    return number;
}

static void read_real_time(struct json *json, struct gbench_row *row) {
    bool is_number = json_peek(json) == JSON_NUMBER;
    struct span text = document_read_text(json), rest = text;
    if (is_number && take_number(&rest, PLAIN_NUMBER, &row->real_time))
        row->step = printed_step(text, row->real_time, MARK_POINT);
}

static void read_row_member(struct json *json, struct gbench_state *state, struct gbench_row *row, struct unit *unit,
                            struct json_text key) {
    if (json_text_is(key, "name")) {
        document_copy_text(json, &state->name);
    } else if (json_text_is(key, "run_type")) {
        row->type = span_is(document_read_text(json), "aggregate") ? GBENCH_AGGREGATE : GBENCH_REPETITION;
    } else if (json_text_is(key, "repetition_index")) {
        row->place = read_gbench_number(json) == 0 ? GBENCH_BEGINS : GBENCH_REPEATS;
    } else if (json_text_is(key, "iterations")) {
        row->iterations = read_gbench_number(json);
    } else if (json_text_is(key, "real_time")) {
        read_real_time(json, row);
    } else if (json_text_is(key, "bytes_per_second")) {
        row->rates[GBENCH_BYTE_RATE] = read_gbench_number(json);
    } else if (json_text_is(key, "items_per_second")) {
        row->rates[GBENCH_ITEM_RATE] = read_gbench_number(json);
    } else if (json_text_is(key, "cpu_time")) {
        row->cpu_time = read_gbench_number(json);
    } else if (json_text_is(key, "time_unit")) {
        if (!unit_parse(document_read_text(json), unit) || unit->dimension != DIMENSION_TIME || unit->power < 0)
            json_fail(json, EINVAL, "time_unit is not ns, us, ms or s");
    } else if (json_text_is(key, "error_occurred")) {
        row->failed = span_is(document_read_text(json), "true");
    } else if (json_text_is(key, "skipped")) {
        row->skipped = span_is(document_read_text(json), "true");
    } else {
        json_skip(json);
    }
}

static void read_row(struct json *json, struct gbench_state *state) {
    struct gbench_row row = {.real_time = NAN, .cpu_time = NAN};
    struct unit unit = NANOSECONDS;
    struct json_text key;
    text_clear(&state->name);
    for (json_enter_object(json); json_next_member(json, &key);)
        read_row_member(json, state, &row, &unit, key);
    if (json->failure)
        return;
    row.name = span_of_text(&state->name);
    state->document_hash += state->is_first_row ? hash_bytes(row.name.bytes, row.name.length) : 0;
    state->is_first_row = false;
    double scale = unit.factor * powers_of_ten[unit.power];
    row.real_time *= scale, row.cpu_time *= scale, row.step *= scale;
    document_check(json, gbench_rows_add(state->file, &state->rows, &row));
}

static void read_context(struct json *json, struct text *program) {
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);)
        if (json_text_is(key, "executable") && json_peek(json) == JSON_STRING)
            document_copy_text(json, program);
        else
            json_skip(json);
}

static void read_rows(struct json *json, struct gbench_state *state) {
    document_check(json, gbench_rows_begin(state->file, &state->rows, span_of_text(&state->program)));
    state->is_first_row = true;
    for (json_enter_array(json); json_next_item(json);)
        read_row(json, state);
}

static void read_gbench(struct json *json, void *context) {
    struct gbench_state *state = context;
    text_clear(&state->program);
    json->allows_non_finite = true; /* its counters may be NaN */
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        if (json_text_is(key, "benchmarks"))
            read_rows(json, state);
        else if (json_text_is(key, "context") && json_peek(json) == JSON_OBJECT)
            read_context(json, &state->program);
        else
            json_skip(json);
    }
}

static void skip_line(struct span line, void *context) {
    struct gbench_state *state = context;
    struct span name = state->is_after_header ? gbench_text_name(line) : span_of("");
    state->table_hash += name.length ? hash_bytes(name.bytes, name.length) : 0;
    state->is_after_header = !name.length && (state->is_after_header || gbench_text_is_header(line));
}

static int gbench_read(struct scan_file *file, void *context) {
    (void)context;
    struct gbench_state state = {.file = file};
    int status = documents_read(file, read_gbench, skip_line, &state);
    if (status == 0 && state.table_hash && state.table_hash != state.document_hash)
        status = gbench_refuse_mixture(file);
    if (status == 0)
        status = gbench_rows_end(file, &state.rows);
    text_finish(&state.name);
    text_finish(&state.program);
    gbench_rows_free(&state.rows);
    return status;
}

static enum confidence gbench_recognise(struct span head) {
    bool fits = document_find_key(head, "\"benchmarks\"").bytes &&
                (document_find_key(head, "\"real_time\"").bytes || document_find_key(head, "\"num_cpus\"").bytes);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_gbench = {
    .name = "gbench",
    .summary = "Google Benchmark's JSON: wall and CPU time per iteration of each benchmark",
    .other_form = &reader_gbench_text,
    .recognise = gbench_recognise,
    .read = gbench_read,
};
