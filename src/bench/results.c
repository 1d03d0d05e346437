#include "bench/results.h"

#include "base/doubles.h"
#include "profile/quantity.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The series of one benchmark. A failure is remembered, so a writer checks once. */
struct results_place {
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

static struct results_place results_place_of(struct profile *profile, const struct benchmark *benchmark,
                                             const struct run *run) {
    struct results_place place = {profile, profile_labels(profile, NULL, benchmark->labels, benchmark->label_count),
                                  profile_path(profile, NULL, benchmark->name, NULL), 0};
    if (run && place.labels)
        place.labels = profile_run_labels(profile, place.labels, run);
    return place;
}

static struct series *results_put(struct results_place *place, const struct metric *like, double value) {
    if (!isfinite(value) || place->status < 0)
        return NULL;
    struct series *series =
        profile_series(place->profile, place->labels, place->path, profile_metric(place->profile, like));
    place->status = series ? distribution_add(&series->measures.distribution, value, 1) : -ENOMEM;
    return series;
}

int results_begin_run(struct results_run *results, const char *program) {
    struct run facts = {.source = "bench", .program = program, .clock = "CLOCK_MONOTONIC"};
    results->run = profile_add_run(results->profile, &facts);
    return results->run ? 0 : -ENOMEM;
}

/* Of the samples' times, or of their periods. NaN when memory is short. */
static double results_median(const struct take_track *track, bool of_periods) {
    double *values = malloc(track->samples.count * sizeof *values);
    for (size_t i = 0; values && i < track->samples.count; i++)
        values[i] = of_periods ? track->samples.items[i].period : track->samples.items[i].time;
    double median = values ? doubles_median(values, track->samples.count) : NAN;
    free(values);
    return median;
}

static void results_put_cpu(struct results_place *place, const struct take *take) {
    const struct take_track *track = take->tracks;
    double sum = 0;
    for (size_t i = 0; i < track->samples.count; i++) {
        const struct bench_sample *sample = &track->samples.items[i];
        sum += sample->cpu;
        if (!take->parallel)
            results_put(place, &results_cpu, fmin(sample->cpu, sample->time));
    }
    /* The kernel adds up running threads' time only at its ticks, so single samples of it are lumpy. */
    if (take->parallel)
        results_put(place, &results_cpu, sum / (double)track->samples.count);
}

static void results_put_samples(struct results_place *place, const struct take *take, double cycle_ns) {
    const struct take_track *track = take->tracks;
    const struct bench_sample *samples = track->samples.items, *end = samples + track->samples.count;
    for (const struct bench_sample *sample = samples; sample < end; sample++)
        results_put(place, &metric_batch_time, sample->time);
    results_put_cpu(place, take);
    for (const struct bench_sample *sample = samples; sample < end; sample++) {
        if (take->benchmark->threads)
            results_put(place, &results_throughput, NS_PER_SECOND / sample->period);
        if (track->items > 0)
            results_put(place, &results_items.rate, track->items * NS_PER_SECOND / sample->period);
        if (track->bytes > 0) {
            results_put(place, &results_bytes.rate, track->bytes * NS_PER_SECOND / sample->period);
            results_put(place, &results_bytes.cycles, sample->time / cycle_ns / track->bytes);
        }
    }
}

/* Gives each point its declared items or bytes, and says whether those rise with the size, as a slope needs. */
static bool results_use_declared(struct results_slope *slope, const struct take *take, bool items) {
    bool rises = true;
    for (size_t i = 0; i < slope->count; i++) {
        slope->points[i].x = items ? take->tracks[i].items : take->tracks[i].bytes;
        rises = rises && (i == 0 || slope->points[i].x > slope->points[i - 1].x);
    }
    return rises;
}

static void results_fit_slope(struct results_place *place, const struct take *take, bool of_periods,
                              struct results_slope *slope) {
    *slope = (struct results_slope){.count = take->track_count};
    slope->per_item = results_use_declared(slope, take, true);
    bool is_declared = slope->per_item || results_use_declared(slope, take, false);
    for (size_t i = 0; i < slope->count; i++) {
        slope->points[i].x = is_declared ? slope->points[i].x : (double)take->tracks[i].size;
        slope->points[i].y = results_median(&take->tracks[i], of_periods);
        if (isnan(slope->points[i].y))
            place->status = -ENOMEM;
    }
    slope->fit = line_fit(slope->points, slope->count);
}

static void results_put_slope(struct results_place *place, const struct take *take, double cycle_ns,
                              struct results_slope *slope) {
    struct results_slope of_all_threads;
    results_fit_slope(place, take, false, slope);
    results_fit_slope(place, take, true, &of_all_threads);
    const struct results_measure *measure = slope->per_item ? &results_items : &results_bytes;
    results_put(place, &measure->slope, slope->fit.slope);
    if (slope->fit.slope > 0 && of_all_threads.fit.slope > 0) {
        results_put(place, &measure->rate, NS_PER_SECOND / of_all_threads.fit.slope);
        results_put(place, &measure->cycles, slope->fit.slope / cycle_ns);
    }
    results_put(place, &results_intercept, slope->fit.intercept);
    results_put(place, &results_fit, slope->fit.quality);
    for (size_t i = 0; i < slope->count && place->status == 0; i++) {
        char size[32];
        snprintf(size, sizeof size, "%.0f", slope->points[i].x);
        struct results_place point = *place;
        point.labels = profile_labels(place->profile, place->labels, &(struct label){BENCH_POINT_LABEL, size}, 1);
        results_put(&point, &results_point, slope->points[i].y);
        place->status = point.status;
    }
}

/* An empty loop takes one cycle, or two where it straddles a cache line. */
static int results_warn(const struct results_run *results, const struct take *take) {
    const double empty_loop_cycles = 2.2;
    const struct benchmark *benchmark = take->benchmark;
    if (results_median(&take->tracks[take->track_count - 1], false) < empty_loop_cycles * take->cycle_ns)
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

int results_add(const struct results_run *results, const struct take *take, struct results_slope *slope) {
    struct run *run = results->run;
    run->cycle_ns = results->given_cycle_ns > 0 ? results->given_cycle_ns : take->cycle_ns;
    run->cycle_kind = results->given_cycle_ns > 0 ? "core cycles, from --cpu-mhz"
                      : take->cycles_counted      ? "core cycles, from the kernel's counter"
                                                  : "core cycles, estimated from a chain of dependent additions";
    struct results_place place = results_place_of(results->profile, take->benchmark, run);
    if (take->benchmark->largest) {
        results_put_slope(&place, take, run->cycle_ns, slope);
    } else {
        struct series *time =
            results->keeps_first_pass ? results_put(&place, &metric_batch_time, take->first_ns) : NULL;
        if (time)
            moments_add(&time->measures.first, take->first_ns, 1);
        results_put_samples(&place, take, run->cycle_ns);
    }
    double iterations = 0;
    for (const struct take_track *track = take->tracks; track < take->tracks + take->track_count; track++)
        iterations += (double)track->iterations * (double)track->samples.count;
    results_put(&place, &results_iterations, iterations);
    profile_name_thread_counts(results->profile);
    return place.status < 0 ? place.status : results_warn(results, take);
}

int results_add_ratios(const struct results_run *results, const struct take *old, const struct take *new) {

    struct results_place place = results_place_of(results->profile, new->benchmark, results->run);
    for (size_t i = 0; i < new->tracks->samples.count; i++)
        if (new->tracks->samples.items[i].time > 0)
            results_put(&place, &results_ratio,
                        new->tracks->samples.items[i].time / old->tracks->samples.items[i].time);
    return place.status;
}

static int results_judge_line(struct profile *profile, const char *name, const struct line_point *points, size_t count,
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
static void results_put_interval(struct results_place *place, const struct results_slope *runs, size_t count,
                                 const char *unit, double *scratch) {
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        scratch[i] = runs[i].fit.slope;
        low = fmin(low, runs[i].fit.low);
        high = fmax(high, runs[i].fit.high);
    }
    figures_median_interval(scratch, count, &low, &high);
    results_put(place, &(struct metric){"slope_low", unit, OF_BATCH, .role = ROLE_SLOPE_LOW}, low);
    results_put(place, &(struct metric){"slope_high", unit, OF_BATCH, .role = ROLE_SLOPE_HIGH}, high);
}

int results_judge_slope(struct profile *profile, const struct benchmark *benchmark, const struct results_slope *runs,
                        size_t count) {
    double *scratch = malloc(count * sizeof *scratch);
    if (!scratch)
        return -ENOMEM;
    const char *unit = (runs->per_item ? &results_items : &results_bytes)->slope.unit;
    struct results_place place = results_place_of(profile, benchmark, NULL);
    results_put_interval(&place, runs, count, unit, scratch);
    struct line_point points[LINE_POINT_LIMIT];
    for (size_t point = 0; point < runs->count; point++) {
        for (size_t i = 0; i < count; i++)
            scratch[i] = runs[i].points[point].y;
        points[point] = (struct line_point){runs->points[point].x, doubles_median(scratch, count)};
    }
    free(scratch);
    return place.status < 0 ? place.status
                            : results_judge_line(profile, benchmark->full_name, points, runs->count, unit);
}
