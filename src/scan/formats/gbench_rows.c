#include "scan/formats/gbench_rows.h"

#include <math.h>

const struct metric gbench_rates[GBENCH_RATE_COUNT] = {
    {"bytes_per_second", "B/s", BETTER_HIGHER, .each = SAMPLE_BATCH, .rounded = true, .derived = true},
    {"items_per_second", "items/s", BETTER_HIGHER, .each = SAMPLE_BATCH, .rounded = true, .derived = true}};

static int emit_repetition(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    if (!isfinite(row->real_time) || !row->name.length) {
        scan_bad_line(file, 0, row->name, "is a benchmark with no name or no real_time");
        return 0;
    }
    if (!rows->time) {
        rows->time = batch_time_metric(file);
        rows->cpu = side_metric(file, printed_batch_time(), "cpu", UNIT_TIME, ROLE_CPU);
    }
    const struct path *path = scan_path(file, NULL, row->name);
    rows->repetitions = path == rows->last ? rows->repetitions + 1 : 1;
    rows->last = path;
    int status = scan_emit(file, &(struct sample){path, rows->time, .value = row->real_time, .step = row->step});
    if (isfinite(row->cpu_time))
        status = scan_emit(file, &(struct sample){path, rows->cpu, .value = row->cpu_time});
    for (size_t i = 0; i < GBENCH_RATE_COUNT; i++) {
        if (!isfinite(row->rates[i]) || row->rates[i] <= 0)
            continue;
        rows->rates[i] = rows->rates[i] ? rows->rates[i] : scan_metric(file, &gbench_rates[i]);
        status = scan_emit(file, &(struct sample){path, rows->rates[i], .value = row->rates[i]});
    }
    return status;
}

static struct span benchmark_of_mean(struct span name) {
    return (struct span){name.bytes, name.length - strlen("_mean")};
}

int gbench_rows_end(struct scan_file *file, struct gbench_rows *rows) {
    int status = 0;
    if (rows->mean_name.length && !rows->has_repetitions) {
        struct span name = span_of_text(&rows->mean_name);
        rows->best.name = rows->is_certain ? benchmark_of_mean(name) : name;
        if (rows->is_certain)
            scan_note(file, NOTE_REMARK,
                      "a benchmark with only aggregates has one sample: its median, or else its mean");
        status = emit_repetition(file, rows, &rows->best);
    }
    if (rows->mean_name.length && rows->is_certain)
        rows->repetitions = 0;
    text_clear(&rows->mean_name);
    return status;
}

/* The mean comes first. The others, which a program may add to, have its count of iterations. */
static bool join_group(struct gbench_rows *rows, const struct gbench_row *row) {
    if (!rows->mean_name.length || row->type == GBENCH_REPETITION)
        return false;
    struct span benchmark = benchmark_of_mean(span_of_text(&rows->mean_name));
    if (row->name.length <= benchmark.length || memcmp(row->name.bytes, benchmark.bytes, benchmark.length) != 0)
        return false;
    struct span statistic = span_from(row->name, benchmark.length);
    if (!span_skip(&statistic, "_") || span_is(statistic, "mean"))
        return false;
    bool is_usual = span_is(statistic, "median") || span_is(statistic, "stddev") || span_is(statistic, "cv");
    if (!is_usual && (!rows->is_certain || row->iterations != rows->best.iterations))
        return false;
    if (span_is(statistic, "median"))
        rows->best = *row;
    return rows->is_certain = true;
}

static int start_group(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    size_t needed = row->type == GBENCH_AGGREGATE ? 1 : 2;
    rows->has_repetitions =
        rows->last && rows->repetitions >= needed && span_is(benchmark_of_mean(row->name), rows->last->name);
    rows->is_certain = rows->has_repetitions || row->type == GBENCH_AGGREGATE;
    rows->best = *row;
    return keep_span(file, &rows->mean_name, row->name);
}

int gbench_rows_add(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    if (!row->failed && join_group(rows, row))
        return 0;
    int status = gbench_rows_end(file, rows);
    if (status < 0 || row->skipped)
        return status;
    if (row->failed)
        return emit_failure(file, NULL, row->name.length ? row->name : span_of("a benchmark"));
    if (row->type == GBENCH_REPETITION)
        return emit_repetition(file, rows, row);
    if (span_ends(row->name, "_mean"))
        return start_group(file, rows, row);
    bool is_aggregate = row->type == GBENCH_AGGREGATE || span_ends(row->name, "_BigO") || span_ends(row->name, "_RMS");
    return is_aggregate ? 0 : emit_repetition(file, rows, row);
}

void gbench_rows_free(struct gbench_rows *rows) {
    text_finish(&rows->mean_name);
}
