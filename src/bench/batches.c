#include "bench/batches.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A neighbour on the same core, or a lower frequency, slows code down by less than this. */
static const double batches_spike_factor = 3;
static const double batches_settled_share = 0.05;

static struct bench_sample samples_mean(const struct bench_sample *samples, size_t count) {
    struct bench_sample sum = {0};
    for (const struct bench_sample *sample = samples; sample < samples + count; sample++)
        sum = (struct bench_sample){sum.time + sample->time, sum.cpu + sample->cpu, sum.period + sample->period,
                                    sum.elapsed + sample->elapsed};
    return (struct bench_sample){sum.time / (double)count, sum.cpu / (double)count, sum.period / (double)count,
                                 sum.elapsed};
}

void batch_remove_waiting(struct batch *batch, uint64_t iterations) {
    struct bench_sample *sample = &batch->sample;
    double waited = sample->time * batch->waited, removed = fmin(waited, sample->time - sample->cpu);
    if (removed <= 0 || removed >= sample->time)
        return;
    sample->period = sample->time -= removed;
    sample->elapsed -= removed * (double)iterations;
    batch->waited = (waited - removed) / sample->time;
}

/*
 * Waiting that nearly all batches have is the benchmark's own, as with more threads than cores, so no time falls below
 * `usual`. The elapsed time becomes that for which one thread ran, since it tells how far the loop has come.
 */
static struct bench_sample batch_without_waiting(const struct batch *batch, double usual, struct batch_shape shape) {
    const double most_waiting = 0.75;
    struct bench_sample sample = batch->sample;
    if (sample.time <= 0 || sample.period <= 0)
        return sample;
    double waited = sample.time * batch->waited;
    sample.elapsed *= sample.time / (sample.period * shape.threads);
    sample.elapsed -= fmin(waited, sample.time - (1 - most_waiting) * usual) * (double)shape.iterations;
    waited = fmax(0, fmin(waited, sample.time - usual));
    sample.period *= 1 - waited / sample.time;
    sample.time -= waited;
    return sample;
}

/* The index after a window's longest sample. A cost that recurs is at the same point of its cycle at each such cut. */
static size_t samples_find_cut(const struct bench_sample *samples, size_t count, size_t window) {
    size_t longest = count * window / BATCHES_WINDOWS;
    for (size_t i = longest; i < count * (window + 1) / BATCHES_WINDOWS; i++)
        longest = samples[i].time > samples[longest].time ? i : longest;
    return longest + 1;
}

static void batches_merge(struct batches_summary *summary, const struct bench_sample *samples, size_t count) {
    summary->can_merge = summary->is_settled = true;
    for (size_t i = 0; i < BATCHES_MERGED; i++) {
        size_t from = samples_find_cut(samples, count, 2 * i), to = samples_find_cut(samples, count, 2 * i + 2);
        summary->merged[i] = samples_mean(samples + from, to - from);
        summary->is_settled &= fabs(summary->merged[i].time - summary->mean) <= batches_settled_share * summary->mean;
    }
}

/* The mean time in the latest period, or in the latest few batches if those are longer. */
static double samples_recent_mean(const struct bench_sample *samples, size_t count) {
    size_t recent = 0;
    for (double elapsed = 0; recent < count && (elapsed < BATCHES_PERIOD_NS || recent < BATCHES_WINDOWS); recent++)
        elapsed += samples[count - 1 - recent].elapsed;
    return samples_mean(samples + count - recent, recent).time;
}

static void batches_judge(struct batches_summary *summary, const struct bench_sample *samples, size_t count,
                          double *times) {
    for (size_t i = 0; i < count; i++)
        times[i] = samples[i].time;
    doubles_sort(times, count);
    /* Both middle values, since between two levels of equal weight the median is the mean only by luck. */
    double low = times[(count - 1) / 2], high = times[count / 2], spikes = 0;
    for (size_t i = 0; i < count; i++)
        spikes += times[i] > batches_spike_factor * low ? (times[i] - low) / (double)count : 0;
    /* In a brief measurement, one interrupt would be a large share. */
    double tolerance = BATCHES_TOLERANCE * summary->mean * fmax(1, BATCHES_PERIOD_NS / summary->elapsed);
    double recent = samples_recent_mean(samples, count);
    summary->has_spikes = spikes > tolerance;
    summary->stays_skewed =
        fmin(summary->mean, recent) - low > tolerance || high - fmax(summary->mean, recent) > tolerance;
}

int batches_summarise(struct batches_summary *summary, const struct batch *batches, size_t count,
                      struct batch_shape shape) {
    double *times = malloc(count * sizeof *times);
    struct bench_sample *samples = malloc(count * sizeof *samples);
    int status = times && samples ? 0 : -ENOMEM;
    if (status == 0) {
        for (size_t i = 0; i < count; i++)
            times[i] = batches[i].sample.time;
        doubles_sort(times, count);
        double lower_quartile = times[count / 4];
        for (size_t i = 0; i < count; i++)
            samples[i] = batch_without_waiting(&batches[i], lower_quartile, shape);
        struct bench_sample mean = samples_mean(samples, count);
        *summary = (struct batches_summary){.mean = mean.time, .elapsed = mean.elapsed};
        batches_judge(summary, samples, count, times);
        if (count >= BATCHES_WINDOWS)
            batches_merge(summary, samples, count);
    }
    free(times);
    free(samples);
    return status;
}
