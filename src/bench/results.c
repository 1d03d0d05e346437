#include "bench/results.h"

#include "base/doubles.h"
#include "profile/quantity.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The series of one benchmark. A failure is remembered, so a writer checks once. */
struct results_target {
    struct profile *profile;
    const struct label_set *labels;
    const struct path *path;
    int status;
};

/* All but the main metric follow from the same samples. */
#define OF_BATCH .each = SAMPLE_BATCH, .derived = true
static const struct metric results_cpu = {"cpu", UNIT_TIME, BETTER_LOWER, OF_BATCH, .role = ROLE_CPU},
                           results_throughput = {"throughput", "1/s", BETTER_HIGHER, OF_BATCH},
                           results_iterations = {"iterations", UNIT_NONE, OF_BATCH, .role = ROLE_ITERATIONS,
                                                 .auxiliary = true},
                           results_intercept = {"intercept", UNIT_TIME, BETTER_LOWER, OF_BATCH, .role = ROLE_INTERCEPT},
                           results_fit = {"fit", UNIT_NONE, OF_BATCH},
                           results_point = {"point",  UNIT_TIME,          BETTER_LOWER,
                                            OF_BATCH, .role = ROLE_POINT, .auxiliary = true},
                           results_ratio = {"paired_ratio", UNIT_NONE, OF_BATCH, .role = ROLE_PAIRED_RATIO,
                                            .auxiliary = true};

static const struct metric results_allocations = {"allocations", UNIT_NONE, BETTER_LOWER, .each = SAMPLE_BATCH,
                                                  .exact = true};

/* What is counted: bytes or items. */
struct results_measure {
    struct metric slope, rate, cycles;
};

static const struct results_measure results_bytes = {{"slope", "ns/B", BETTER_LOWER, .each = SAMPLE_BATCH,
                                                      .role = ROLE_SLOPE, .main = true},
                                                     {"bytes_per_second", "B/s", BETTER_HIGHER, OF_BATCH},
                                                     {"cycles_per_byte", "cycles/B", BETTER_LOWER, OF_BATCH}},
                                    results_items = {{"slope", "ns/item", BETTER_LOWER, .each = SAMPLE_BATCH,
                                                      .role = ROLE_SLOPE, .main = true},
                                                     {"items_per_second", "items/s", BETTER_HIGHER, OF_BATCH},
                                                     {"cycles_per_item", "cycles/item", BETTER_LOWER, OF_BATCH}};

static struct results_target results_target_of(struct profile *profile, const struct benchmark *benchmark,
                                               const struct run *run) {
    struct results_target target = {profile, profile_labels(profile, NULL, benchmark->labels, benchmark->label_count),
                                    profile_path(profile, NULL, benchmark->name, NULL), 0};
    if (run && target.labels)
        target.labels = profile_run_labels(profile, target.labels, run);
    return target;
}

static struct series *results_put(struct results_target *target, const struct metric *like, double value) {
    if (!isfinite(value) || target->status < 0)
        return NULL;
    struct series *series =
        profile_series(target->profile, target->labels, target->path, profile_metric(target->profile, like));
    target->status = series ? distribution_add(&series->measures.distribution, value, 1) : -ENOMEM;
    return series;
}

int results_begin_run(struct results_run *results, const char *program) {
    struct run facts = {.source = "bench", .program = program, .clock = "CLOCK_MONOTONIC"};
    results->run = profile_add_run(results->profile, &facts);
    return results->run ? 0 : -ENOMEM;
}

/* Of the samples' times, or of their periods. NaN when memory is short. */
static double results_median(const struct sample_set *set, bool of_periods) {
    double *values = malloc(set->samples.count * sizeof *values);
    for (size_t i = 0; values && i < set->samples.count; i++)
        values[i] = of_periods ? set->samples.items[i].period : set->samples.items[i].time;
    double median = values ? doubles_median(values, set->samples.count) : NAN;
    free(values);
    return median;
}

static void results_put_cpu(struct results_target *target, const struct measurement *measurement) {
    const struct sample_set *set = measurement->sets;
    double sum = 0;
    for (size_t i = 0; i < set->samples.count; i++) {
        const struct bench_sample *sample = &set->samples.items[i];
        sum += sample->cpu;
        if (!measurement->parallel)
            results_put(target, &results_cpu, fmin(sample->cpu, sample->time));
    }
    /* The kernel adds up running threads' time only at its ticks, so single samples of it are lumpy. */
    if (measurement->parallel)
        results_put(target, &results_cpu, sum / (double)set->samples.count);
}

static void results_put_samples(struct results_target *target, const struct measurement *measurement, double cycle_ns) {
    const struct sample_set *set = measurement->sets;
    const struct bench_sample *samples = set->samples.items, *end = samples + set->samples.count;
    for (const struct bench_sample *sample = samples; sample < end; sample++)
        results_put(target, &metric_batch_time, sample->time);
    results_put_cpu(target, measurement);
    for (const struct bench_sample *sample = samples; sample < end; sample++) {
        if (measurement->benchmark->threads)
            results_put(target, &results_throughput, NS_PER_SECOND / sample->period);
        if (set->items > 0)
            results_put(target, &results_items.rate, set->items * NS_PER_SECOND / sample->period);
        if (set->bytes > 0) {
            results_put(target, &results_bytes.rate, set->bytes * NS_PER_SECOND / sample->period);
            results_put(target, &results_bytes.cycles, sample->time / cycle_ns / set->bytes);
        }
    }
}

/* Gives each point its declared items or bytes, and says whether those rise with the size, as a slope needs. */
static bool results_use_declared(struct results_slope *slope, const struct measurement *measurement, bool items) {
    bool rises = true;
    for (size_t i = 0; i < slope->count; i++) {
        slope->points[i].x = items ? measurement->sets[i].items : measurement->sets[i].bytes;
        rises = rises && (i == 0 || slope->points[i].x > slope->points[i - 1].x);
    }
    return rises;
}

static void results_fit_slope(struct results_target *target, const struct measurement *measurement, bool of_periods,
                              struct results_slope *slope) {
    *slope = (struct results_slope){.count = measurement->set_count};
    slope->per_item = results_use_declared(slope, measurement, true);
    bool is_declared = slope->per_item || results_use_declared(slope, measurement, false);
    for (size_t i = 0; i < slope->count; i++) {
        slope->points[i].x = is_declared ? slope->points[i].x : (double)measurement->sets[i].size;
        slope->points[i].y = results_median(&measurement->sets[i], of_periods);
        if (isnan(slope->points[i].y))
            target->status = -ENOMEM;
    }
    slope->fit = line_fit(slope->points, slope->count);
}

static void results_put_slope(struct results_target *target, const struct measurement *measurement, double cycle_ns,
                              struct results_slope *slope) {
    struct results_slope of_all_threads;
    results_fit_slope(target, measurement, false, slope);
    results_fit_slope(target, measurement, true, &of_all_threads);
    const struct results_measure *measure = slope->per_item ? &results_items : &results_bytes;
    results_put(target, &measure->slope, slope->fit.slope);
    if (slope->fit.slope > 0 && of_all_threads.fit.slope > 0) {
        results_put(target, &measure->rate, NS_PER_SECOND / of_all_threads.fit.slope);
        results_put(target, &measure->cycles, slope->fit.slope / cycle_ns);
    }
    results_put(target, &results_intercept, slope->fit.intercept);
    results_put(target, &results_fit, slope->fit.quality);
    for (size_t i = 0; i < slope->count && target->status == 0; i++) {
        char size[32];
        snprintf(size, sizeof size, "%.0f", slope->points[i].x);
        struct results_target point = *target;
        point.labels = profile_labels(target->profile, target->labels, &(struct label){POINT_LABEL, size}, 1);
        results_put(&point, &results_point, slope->points[i].y);
        target->status = point.status;
    }
}

/* An empty loop takes one cycle, or two where it straddles a cache line. */
static int results_warn(const struct results_run *results, const struct measurement *measurement) {
    const double empty_loop_cycles = 2.2;
    const struct benchmark *benchmark = measurement->benchmark;
    if (results_median(&measurement->sets[measurement->set_count - 1], false) <
        empty_loop_cycles * measurement->cycle_ns)
        return profile_note(results->profile, NOTE_WARNING,
                            "%s takes no longer than an empty loop, so it may have been optimised away: pass its "
                            "result to STINT_KEEP and its inputs to STINT_HIDE",
                            benchmark->full_name);
    if (results->run->cores && benchmark->threads > results->run->cores)
        return profile_note(results->profile, NOTE_WARNING,
                            "%s has more threads than the %u cores here, so its latency says little",
                            benchmark->full_name, results->run->cores);
    return 0;
}

/*
 * Gives the run only the waiting that is still in its figures, or it would excuse a real change. That is the waiting of
 * the median batch, in a benchmark with threads.
 */
static int results_add_times(struct run *run, const struct measurement *measurement, const struct sample_set *set) {
    double *shares = malloc(set->batches.count * sizeof *shares), time = 0, cpu = 0;
    if (!shares)
        return -ENOMEM;
    for (size_t i = 0; i < set->batches.count; i++) {
        shares[i] = set->batches.items[i].waited;
        time += set->batches.items[i].sample.time * (double)set->iterations;
        cpu += set->batches.items[i].sample.cpu * (double)set->iterations;
    }
    double threads = fmax(1, measurement->benchmark->threads);
    run->elapsed_ns += time;
    run->busy_ns += threads * cpu;
    if (measurement->parallel && measurement->waits_counted)
        run->cpu_wait_ns += threads * time * doubles_median(shares, set->batches.count);
    free(shares);
    return 0;
}

/* Of a slope, they are those of its largest size. */
static int results_put_allocations(struct results_target *target, const struct measurement *measurement) {
    double allocations = measurement->sets[measurement->set_count - 1].allocations;
    results_put(target, &results_allocations, allocations);
    return allocations > 0 ? profile_note(target->profile, NOTE_REMARK,
                                          "allocations are those of one iteration. Its time includes counting them.")
                           : 0;
}

int results_add(const struct results_run *results, const struct measurement *measurement, struct results_slope *slope) {
    struct run *run = results->run;
    run->cycle_ns = results->given_cycle_ns > 0 ? results->given_cycle_ns : measurement->cycle_ns;
    run->cycle_kind = results->given_cycle_ns > 0   ? "core cycles, from --cpu-mhz"
                      : measurement->cycles_counted ? "core cycles, from the kernel's counter"
                                                    : "core cycles, estimated from a chain of dependent additions";
    struct results_target target = results_target_of(results->profile, measurement->benchmark, run);
    if (measurement->benchmark->largest) {
        results_put_slope(&target, measurement, run->cycle_ns, slope);
    } else {
        struct series *time =
            results->keeps_first_pass ? results_put(&target, &metric_batch_time, measurement->first_ns) : NULL;
        if (time)
            moments_add(&time->measures.first, measurement->first_ns, 1);
        results_put_samples(&target, measurement, run->cycle_ns);
    }
    double iterations = 0;
    for (const struct sample_set *set = measurement->sets; set < measurement->sets + measurement->set_count; set++) {
        iterations += (double)set->iterations * (double)set->batches.count;
        if (results_add_times(run, measurement, set) < 0)
            return -ENOMEM;
    }
    results_put(&target, &results_iterations, iterations);
    if (results_put_allocations(&target, measurement) < 0)
        return -ENOMEM;
    profile_name_thread_counts(results->profile);
    return target.status < 0 ? target.status : results_warn(results, measurement);
}

int results_add_ratios(const struct results_run *results, const struct measurement *old,
                       const struct measurement *new) {

    struct results_target target = results_target_of(results->profile, new->benchmark, results->run);
    for (size_t i = 0; i < new->sets->samples.count; i++)
        if (new->sets->samples.items[i].time > 0)
            results_put(&target, &results_ratio, new->sets->samples.items[i].time / old->sets->samples.items[i].time);
    return target.status;
}

static int results_check_line(struct profile *profile, const char *name, const struct line_point *points, size_t count,
                              const char *unit) {
    const double least_quality = 0.95;
    struct line_bend bend;
    if (line_find_bend(points, count, &bend)) {
        struct text slopes = {0};
        quantity_write(&slopes, bend.before, unit, (struct quantity_style){0});
        text_add(&slopes, " to ");
        quantity_write(&slopes, bend.after, unit, (struct quantity_style){0});
        int status = profile_note(profile, NOTE_WARNING,
                                  "%s: the line bends near size %.0f, from %s, perhaps at the edge of a cache; "
                                  "measure each side of that size apart",
                                  name, bend.x, text_string(&slopes));
        return text_finish(&slopes) < 0 ? -ENOMEM : status;
    }
    if (line_fit(points, count).quality < least_quality)
        return profile_note(profile, NOTE_WARNING,
                            "%s: a line fits its times poorly, so its slope says little; -o FILE.json keeps the points",
                            name);
    return 0;
}

/* Processes differ by more than one process's points suggest, so the interval comes from the runs' slopes. */
static void results_put_interval(struct results_target *target, const struct results_slope *runs, size_t count,
                                 const char *unit, double *scratch) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = runs[i].fit.slope;
        low = fmin(low, runs[i].fit.low);
        high = fmax(high, runs[i].fit.high);
    }
    median_interval(scratch, count, &low, &high);
    results_put(target, &(struct metric){"slope_low", unit, OF_BATCH, .role = ROLE_SLOPE_LOW}, low);
    results_put(target, &(struct metric){"slope_high", unit, OF_BATCH, .role = ROLE_SLOPE_HIGH}, high);
}

int results_finish_slope(struct profile *profile, const struct benchmark *benchmark, const struct results_slope *runs,
                         size_t count) {
    double *scratch = malloc(count * sizeof *scratch);
    if (!scratch)
        return -ENOMEM;
    const char *unit = (runs->per_item ? &results_items : &results_bytes)->slope.unit;
    struct results_target target = results_target_of(profile, benchmark, NULL);
    results_put_interval(&target, runs, count, unit, scratch);
    free(scratch);
    return target.status < 0 ? target.status : results_check_slope(profile, benchmark, runs, count);
}

int results_check_slope(struct profile *profile, const struct benchmark *benchmark, const struct results_slope *runs,
                        size_t count) {
    double *scratch = malloc(count * sizeof *scratch);
    if (!scratch)
        return -ENOMEM;
    struct line_point points[LINE_POINT_LIMIT];
    /* A run that met a rare cost has fewer sizes. */
    const struct results_slope *last = &runs[count - 1];
    for (size_t point = 0; point < last->count; point++) {
        size_t alike = 0;
        for (size_t i = 0; i < count; i++)
            if (runs[i].count == last->count)
                scratch[alike++] = runs[i].points[point].y;
        points[point] = (struct line_point){last->points[point].x, doubles_median(scratch, alike)};
    }
    free(scratch);
    return results_check_line(profile, benchmark->full_name, points, last->count,
                              (runs->per_item ? &results_items : &results_bytes)->slope.unit);
}
