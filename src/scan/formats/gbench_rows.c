#include "scan/formats/gbench_rows.h"

#include "scan/engine/scanner.h"

#include <math.h>
#include <stdlib.h>

const struct metric gbench_rates[GBENCH_RATE_COUNT] = {
    {"bytes_per_second", "B/s", BETTER_HIGHER, .each = SAMPLE_BATCH, .rounded = true, .derived = true},
    {"items_per_second", "items/s", BETTER_HIGHER, .each = SAMPLE_BATCH, .rounded = true, .derived = true}};

/* With no program, it is about the name. With one, it is about that program's benchmark of the name at `place`. */
struct namesake {
    struct namesake_key {
        const struct path *name;
        uint64_t section;
        const char *program;
        size_t place;
    } key;
    const struct path *path; /* of a name: that of its latest benchmark */
    size_t count, report, in_report;
};

static bool is_same_namesake(const void *item, const void *key) {
    const struct namesake_key *a = item, *b = key;
    return a->name == b->name && a->section == b->section && a->program == b->program && a->place == b->place;
}

static struct namesake *find_namesake(struct scan_file *file, struct gbench_rows *rows, struct namesake_key key) {
    uint64_t hash = hash_bytes(&key, sizeof key);
    struct namesake *known = hash_set_find(&rows->namesakes, hash, is_same_namesake, &key);
    if (known)
        return known;
    if ((known = pool_allocate(&rows->pool, sizeof *known)))
        *known = (struct namesake){.key = key};
    if (known && hash_set_add(&rows->namesakes, hash, known) == 0)
        return known;
    scan_fail(file, ENOMEM, "out of memory");
    return NULL;
}

/*
 * Further benchmarks of one name are `NAME #2` and so on. A log may hold several runs of one program, which are pooled.
 * But one run of a command has no reason to repeat a program, unless it gives it something else to do.
 */
static const struct path *benchmark_path(struct scan_file *file, struct gbench_rows *rows, const struct path *name,
                                         bool begins) {
    struct namesake_key key = {name, .section = file->section_number};
    struct namesake *all = name ? find_namesake(file, rows, key) : NULL;
    if (!all)
        return NULL;
    if (all->report != rows->report)
        all->in_report = 0;
    all->report = rows->report;
    if (all->in_report && !begins)
        return all->path;
    rows->program = rows->program ? rows->program : name->name;
    key.program = rows->program;
    key.place = ++all->in_report;
    struct namesake *own = find_namesake(file, rows, key);
    bool is_commands_output = !file->run;
    if (own && (!own->path || is_commands_output))
        own->path = all->count++ ? formatted_path(file, "%s #%zu", name->name, all->count) : name;
    return all->path = own ? own->path : NULL;
}

static int emit_figures(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row, bool begins) {
    if (!rows->time) {
        rows->time = batch_time_metric(file);
        rows->cpu = side_metric(file, printed_batch_time(), "cpu", UNIT_TIME, ROLE_CPU);
    }
    const struct path *path = benchmark_path(file, rows, rows->last, begins);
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

/* The last `repetitions` rows of the name are one benchmark, and each one before them is another. */
static int release_held(struct scan_file *file, struct gbench_rows *rows, size_t repetitions) {
    int status = 0;
    for (size_t i = 0; i < rows->held.count && status >= 0; i++)
        status = emit_figures(file, rows, &rows->held.items[i], i + repetitions <= rows->held.count);
    rows->held.count = 0;
    return status;
}

static int emit_repetition(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    if (!isfinite(row->real_time) || !row->name.length) {
        scan_bad_line(file, 0, row->name, "is a benchmark with no name or no real_time");
        return 0;
    }
    const struct path *name = scan_path(file, NULL, row->name);
    bool follows = name == rows->last && rows->repetitions;
    rows->repetitions = follows ? rows->repetitions + 1 : 1;
    /* Where a log has sections, a row that waited could land in the next one. */
    if (follows && row->place == GBENCH_IN_TABLE && file->section_number == 1)
        return ARRAY_PUSH(&rows->held, *row) ? 0 : scan_fail(file, ENOMEM, "out of memory");
    int status = release_held(file, rows, 1);
    rows->last = name;
    bool begins = row->place == GBENCH_BEGINS || (row->place == GBENCH_IN_TABLE && !follows);
    return status < 0 ? status : emit_figures(file, rows, row, begins);
}

static struct span benchmark_of_mean(struct span name) {
    return (struct span){name.bytes, name.length - strlen("_mean")};
}

static int end_group(struct scan_file *file, struct gbench_rows *rows) {
    int status = 0;
    if (rows->mean_name.length && !rows->has_repetitions) {
        struct span name = span_of_text(&rows->mean_name);
        if (rows->is_certain) {
            rows->repetitions = 0;
            rows->best.place = GBENCH_BEGINS;
        }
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

int gbench_rows_end(struct scan_file *file, struct gbench_rows *rows) {
    int status = end_group(file, rows);
    rows->repetitions = 0;
    return status < 0 ? status : release_held(file, rows, 1);
}

int gbench_rows_begin(struct scan_file *file, struct gbench_rows *rows, struct span program) {
    int status = gbench_rows_end(file, rows);
    rows->report++;
    rows->program = program.length ? scan_text(file, program) : NULL;
    if (file->run && !file->run->program)
        file->run->program = rows->program;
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
    if (span_ends(statistic, "_mean") || !span_skip(&statistic, "_"))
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
    /* In place of iterations, a mean has the number of its repetitions, but for old versions. */
    bool counts_them = row->iterations >= 2 && row->iterations < (double)rows->repetitions;
    size_t repetitions = !rows->has_repetitions ? 1 : counts_them ? (size_t)row->iterations : rows->repetitions;
    int status = release_held(file, rows, repetitions);
    return status < 0 ? status : keep_span(file, &rows->mean_name, row->name);
}

/* A skipped benchmark takes its number too, so that the others keep theirs. */
static int add_unmeasured(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    const struct path *name = scan_path(file, NULL, row->name.length ? row->name : span_of("a benchmark"));
    const struct path *path = benchmark_path(file, rows, name, row->place == GBENCH_BEGINS);
    return row->skipped ? 0 : emit_failed_path(file, NULL, path);
}

int gbench_rows_add(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row) {
    if (!row->failed && join_group(rows, row))
        return 0;
    int status = end_group(file, rows);
    if (status < 0)
        return status;
    if (row->failed || row->skipped)
        return add_unmeasured(file, rows, row);
    if (row->type == GBENCH_REPETITION)
        return emit_repetition(file, rows, row);
    if (span_ends(row->name, "_mean"))
        return start_group(file, rows, row);
    bool is_aggregate = row->type == GBENCH_AGGREGATE || span_ends(row->name, "_BigO") || span_ends(row->name, "_RMS");
    return is_aggregate ? 0 : emit_repetition(file, rows, row);
}

void gbench_rows_free(struct gbench_rows *rows) {
    text_finish(&rows->mean_name);
    free(rows->held.items);
    hash_set_free(&rows->namesakes);
    pool_free(&rows->pool);
}
