/* Google Benchmark's JSON: the time per iteration of each repetition. */
#include "scan/formats/document.h"
#include "scan/formats/formats.h"

#include <errno.h>
#include <math.h>

struct gbench_state {
    struct scan_file *file;
    const struct metric *time, *cpu;
    struct text name, last_repeated; /* the latter is the name that its mean would have */
    bool has_samples, has_aggregates;
};

struct gbench_row {
    bool has_run_type, is_aggregate, failed, skipped;
    double real_time, cpu_time; /* NaN where absent */
    struct unit unit;
};

static double read_gbench_number(struct json *json) {
    double number = NAN;
    if (json_peek(json) == JSON_NUMBER)
        json_read_number(json, &number);
    else
        json_skip(json);
    return number;
}

static void read_row_member(struct json *json, struct gbench_state *state, struct gbench_row *row,
                            struct json_text key) {
    if (json_text_is(key, "name")) {
        document_copy_text(json, &state->name);
    } else if (json_text_is(key, "run_type")) {
        row->has_run_type = true;
        row->is_aggregate = span_is(document_read_text(json), "aggregate");
    } else if (json_text_is(key, "real_time")) {
        row->real_time = read_gbench_number(json);
    } else if (json_text_is(key, "cpu_time")) {
        row->cpu_time = read_gbench_number(json);
    } else if (json_text_is(key, "time_unit")) {
        if (!unit_parse(document_read_text(json), &row->unit) || row->unit.dimension != DIMENSION_TIME ||
            row->unit.power < 0)
            json_fail(json, EINVAL, "time_unit is not ns, us, ms or s");
    } else if (json_text_is(key, "error_occurred")) {
        row->failed = span_is(document_read_text(json), "true");
    } else if (json_text_is(key, "skipped")) {
        row->skipped = span_is(document_read_text(json), "true");
    } else {
        json_skip(json);
    }
}

/* Before version 1.5, only the name told an aggregate. */
static bool has_aggregate_suffix(struct span name) {
    static const char *const suffixes[] = {"_mean", "_median", "_stddev", "_BigO", "_RMS"};
    for (size_t index = 0; index < COUNT_OF(suffixes); index++)
        if (span_ends(name, suffixes[index]))
            return true;
    return false;
}

static int emit_row(struct gbench_state *state, const struct gbench_row *row) {
    struct span name = span_of_text(&state->name);
    if (row->has_run_type ? row->is_aggregate : has_aggregate_suffix(name)) {
        state->has_aggregates = true;
        if (span_ends(name, "_mean") &&
            !span_equal((struct span){name.bytes, name.length - strlen("_mean")}, span_of_text(&state->last_repeated)))
            scan_bad_line(state->file, 0, name, "is of a benchmark with only aggregates, which is left out");
    } else if (row->failed) {
        return emit_failure(state->file, NULL, name.length ? name : span_of("a benchmark"));
    } else if (!row->skipped && (!isfinite(row->real_time) || !name.length)) {
        scan_bad_line(state->file, 0, name, "is a benchmark with no name or no real_time");
    } else if (!row->skipped) {
        double scale = row->unit.factor * powers_of_ten[row->unit.power];
        const struct path *path = scan_path(state->file, NULL, name);
        int status = scan_emit(state->file, &(struct sample){path, state->time, .value = row->real_time * scale});
        state->has_samples = true;
        text_clear(&state->last_repeated);
        text_add_bytes(&state->last_repeated, name.bytes, name.length);
        if (!isfinite(row->cpu_time))
            return status;
        return scan_emit(state->file, &(struct sample){path, state->cpu, .value = row->cpu_time * scale});
    }
    return 0;
}

static void read_row(struct json *json, struct gbench_state *state) {
    struct gbench_row row = {.real_time = NAN, .cpu_time = NAN, .unit = NANOSECONDS};
    struct json_text key;
    text_clear(&state->name);
    for (json_enter_object(json); json_next_member(json, &key);)
        read_row_member(json, state, &row, key);
    if (!json->failure)
        document_check(json, emit_row(state, &row));
}

static void read_gbench(struct json *json, void *state) {
    json->allows_non_finite = true; /* its counters may be NaN */
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        if (json_text_is(key, "benchmarks"))
            for (json_enter_array(json); json_next_item(json);)
                read_row(json, state);
        else
            json_skip(json);
    }
}

static int gbench_read(struct scan_file *file, void *context) {
    (void)context;
    struct gbench_state state = {.file = file,
                                 .time = batch_time_metric(file),
                                 .cpu = side_metric(file, printed_batch_time(), "cpu", UNIT_TIME, ROLE_CPU)};
    int status = documents_read(file, read_gbench, &state);
    text_finish(&state.name);
    text_finish(&state.last_repeated);
    if (status == 0 && state.has_aggregates && !state.has_samples)
        return scan_fail(file, ENODATA, "it has only aggregates; run without --benchmark_report_aggregates_only");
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
    .recognise = gbench_recognise,
    .read = gbench_read,
};
