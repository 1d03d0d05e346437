#include "bench/batches.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A neighbour on the same core, or a lower frequency, slows code down by less than this. */
static const double batches_spike_factor = 3;
/* Interrupts, which are on the CPU clock too, put the mean above the median by less than this. */
static const double batches_skew_tolerance = 2 * BATCHES_TOLERANCE;
/* Enough where every window shows it, which is seldom chance. */
static const double batches_steady_tolerance = 0.003;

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

static void batches_merge(struct batches_summary *summary, const struct bench_sample *samples, size_t count,
                          const size_t *cuts) {
    /* The samples must agree on the cost itself, or they could all leave out a small one. */
    const double least_share = 0.005, most_share = 0.05;
    double slack = summary->mean * fmin(fmax(summary->unevenness / 4, least_share), most_share);
    summary->can_merge = summary->is_settled = true;
    for (size_t i = 0; i <= BATCHES_MERGED; i++)
        summary->cuts[i] = cuts ? cuts[i] : samples_find_cut(samples, count, 2 * i);
    for (size_t i = 0; i < BATCHES_MERGED; i++) {
        summary->merged[i] = samples_mean(samples + summary->cuts[i], summary->cuts[i + 1] - summary->cuts[i]);
        summary->is_settled &= fabs(summary->merged[i].time - summary->mean) <= slack;
    }
    for (size_t i = 0; i < BATCHES_WINDOWS; i++) {
        size_t from = count * i / BATCHES_WINDOWS, to = count * (i + 1) / BATCHES_WINDOWS;
        summary->windows[i] = samples_mean(samples + from, to - from).time;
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
    double scale = summary->mean * fmax(1, BATCHES_PERIOD_NS / summary->elapsed), skew = batches_skew_tolerance * scale;
    summary->recent = samples_recent_mean(samples, count);
    summary->unevenness = fmax(summary->mean - low, high - summary->mean) / summary->mean;
    summary->has_spikes = spikes > BATCHES_TOLERANCE * scale;
    summary->stays_skewed =
        fmin(summary->mean, summary->recent) - low > skew || high - fmax(summary->mean, summary->recent) > skew;
}

int batches_summarise(struct batches_summary *summary, const struct batch *batches, size_t count,
                      struct batch_shape shape, const size_t *cuts) {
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
            batches_merge(summary, samples, count, cuts);
    }
    free(times);
    free(samples);
    return status;
}

/* A frequent cost is in all windows, or in most where the machine disturbed some. */
static bool batches_windows_contradict(const struct batches_summary *old, const struct batches_summary *new,
                                       double ratio) {
    double excesses[BATCHES_WINDOWS];
    for (size_t i = 0; i < BATCHES_WINDOWS; i++)
        excesses[i] = old->windows[i] > 0 ? new->windows[i] / (old->windows[i] * ratio) - 1 : 0;
    doubles_sort(excesses, BATCHES_WINDOWS);
    return excesses[0] > batches_steady_tolerance || excesses[BATCHES_WINDOWS - 1] < -batches_steady_tolerance ||
           fabs(excesses[BATCHES_WINDOWS / 2]) > BATCHES_TOLERANCE;
}

bool batches_contradict(const struct batches_summary *old, const struct batches_summary *new, double ratio) {
    if (!(ratio > 0))
        return false;
    if (old->can_merge && batches_windows_contradict(old, new, ratio))
        return true;
    double excess = new->mean / (old->mean * ratio) - 1, recent = new->recent / (old->recent * ratio) - 1;
    return fmax(old->elapsed, new->elapsed) >= BATCHES_PERIOD_NS &&
           (fmin(excess, recent) > BATCHES_TOLERANCE || fmax(excess, recent) < -BATCHES_TOLERANCE);
}
