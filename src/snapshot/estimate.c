/* From a node's figures in ticks to the model's measures. */
#include "snapshot/node_figures.h"

#include <math.h>

/* With fewer chance samples than this, the calls that were timed for certain stand in for the untimed ones too. */
enum { FEWEST_CHANCE_SAMPLES = 30 };

/* As a relative standard deviation: the cost was measured warm, and early calls are cold. */
#define EARLY_COST_ERROR 0.25

/* Each sample x becomes (x - shift) * scale. */
struct conversion {
    double shift, scale;
};

static struct moments convert_moments(const struct moments *moments, struct conversion conversion) {
    struct wide shift = wide_of(conversion.shift), scale = wide_of(conversion.scale);
    struct wide sum = wide_subtract(moments->sum, wide_multiply(shift, wide_of_integer(moments->count)));
    struct wide squares = wide_subtract(moments->squares, wide_multiply(shift, wide_add(moments->sum, sum)));
    return (struct moments){moments->count, wide_multiply(sum, scale),
                            wide_multiply(squares, wide_multiply(scale, scale))};
}

void moments_scale_to(struct moments *moments, double sum) {
    if (moments->count == 0 || sum == moments->sum.high)
        return;
    double scale = sum < moments->sum.high ? sum / moments->sum.high : 1;
    moments->sum = wide_of(sum);
    moments->squares = wide_of(fmax(moments->squares.high * scale * scale, sum * sum / (double)moments->count));
}

/*
 * Adds tallies whose counts add up to exactly `weight`. A hot zone's stand for more calls than were timed, and a
 * running thread's may be a few calls ahead of its count.
 */
static int add_weighted_tallies(struct distribution *into, const struct distribution *from, uint64_t weight,
                                struct conversion conversion) {
    unsigned __int128 total = 0, seen = 0;
    for (size_t i = 0; i < from->tallies.count; i++)
        total += from->tallies.items[i].count;
    if (total == 0 || total > UINT64_MAX)
        return distribution_add_tally(into, into->min, weight);
    int status = 0;
    uint64_t given = 0;
    for (size_t i = 0; status == 0 && i < from->tallies.count; i++) {
        seen += from->tallies.items[i].count;
        uint64_t due = (uint64_t)((seen * weight + total / 2) / total);
        double value = (from->tallies.items[i].value - conversion.shift) * conversion.scale;
        value = fmin(fmax(value, into->min), into->max);
        status =
            distribution_add_tally(into, into->flags & ESTIMATED_QUANTILES ? grid_round(value) : value, due - given);
        given = due;
    }
    return status;
}

int node_figures_convert(struct measures *measures, const struct node_figures *figures, double scale) {
    const struct distribution *from = &figures->measures.distribution;
    struct distribution *into = &measures->distribution;
    struct conversion conversion = {.scale = scale};
    if (from->moments.count == 0)
        return 0;
    if (from->min > from->max)
        return -EBADMSG;
    *into = (struct distribution){.moments = convert_moments(&from->moments, conversion),
                                  .min = from->min * scale,
                                  .max = from->max * scale,
                                  .flags = from->flags};
    measures->first = convert_moments(&figures->measures.first, conversion);
    const struct self_times *self = from->self;
    if (self && distribution_add_self_times(into, &(struct self_times){convert_moments(&self->moments, conversion),
                                                                       self->min * scale, self->max * scale, 0}) < 0)
        return -ENOMEM;
    measures->nested = wide_multiply(figures->measures.nested, wide_of(scale));
    measures->items = figures->measures.items;
    uint64_t count = from->moments.count;
    int status = 0;
    if ((count > 2 && from->min < from->max) || (from->flags & ESTIMATED_EXTREMES)) {
        status = add_weighted_tallies(into, from, count, conversion);
    } else { /* the extremes are all the samples there are */
        into->flags = 0;
        status = distribution_add_tally(into, into->min, 1);
        status = status < 0 ? status : distribution_add_tally(into, into->max, count - 1);
    }
    /* A writer that was caught between two stores has left figures that are close, but not exact. */
    if (status == 0 && distribution_contradiction(into))
        into->flags |= ESTIMATED_QUANTILES;
    return status;
}

static struct conversion without_overhead(const struct node_figures *figures, const struct hot_figures *hot) {
    uint64_t count = figures->measures.distribution.moments.count;
    return (struct conversion){count ? figures->clock_ticks / (double)count + hot->inside_ticks : 0, hot->tick_ns};
}

/*
 * The variance of the sum of `untimed` calls that are taken to be like `basis`. The second term allows for one more
 * call like the longest that was seen, which is what a long tail hides from a sample.
 */
static double untimed_variance(const struct moments *basis, double longest, double untimed) {
    double samples = (double)basis->count, mean = moments_mean(basis), sd = basis->count > 1 ? moments_sd(basis) : mean;
    double unseen = (longest - mean) * untimed / samples;
    return untimed * (untimed + samples) * sd * sd / samples + unseen * unseen;
}

/* The certain calls of both zones are mostly their first, and the inner zone's calls are taken to be spread evenly. */
double hot_early_timings(struct hot_counts outer, struct hot_counts inner) {
    if (outer.calls <= outer.certain)
        return 0;
    double within = fmin(inner.certain, inner.calls * outer.certain / outer.calls);
    return fmax(within - (inner.certain - within) * outer.certain / (outer.calls - outer.certain), 0);
}

/*
 * The zones inside were timed in the certain calls, and are not in those that they stand for. Where that cost was much
 * of their time, what is left is unsure, so they count for no more than the `missing` samples. Gives the cost in the
 * rest.
 */
static double take_out_early_cost(struct moments *calls, double each, uint64_t missing) {
    double mean = fmax(moments_mean(calls), 0);
    each = fmin(each, mean);
    *calls = convert_moments(calls, (struct conversion){each, 1});
    if (each > mean / 3 && calls->count > missing) {
        struct wide part = wide_of((double)missing / (double)calls->count);
        *calls = (struct moments){missing, wide_multiply(calls->sum, part), wide_multiply(calls->squares, part)};
    }
    return each * (double)calls->count;
}

static void estimate_moments(struct measures *measures, const struct hot_figures *hot, uint64_t calls) {
    struct distribution *into = &measures->distribution;
    const struct measures *certain = &hot->certain->measures, *by_chance = &hot->by_chance->measures;
    struct conversion conversion = without_overhead(hot->certain, hot);
    struct moments basis = convert_moments(&by_chance->distribution.moments, without_overhead(hot->by_chance, hot));
    struct moments timed = convert_moments(&certain->distribution.moments, conversion);
    measures->first = convert_moments(&certain->first, conversion);
    struct moments later = timed.count > measures->first.count ? moments_without(&timed, &measures->first) : timed;
    moments_merge(&timed, &basis);
    double longest = by_chance->distribution.max * hot->tick_ns;
    double early = 0;
    if (basis.count < FEWEST_CHANCE_SAMPLES) {
        double each = later.count ? hot->early_ticks * hot->tick_ns / (double)certain->distribution.moments.count : 0;
        if (each > 0)
            early = take_out_early_cost(&later, each, FEWEST_CHANCE_SAMPLES - basis.count);
        moments_merge(&basis, &later);
        longest = fmax(longest, moments_mean(&basis));
    }
    double untimed = (double)(calls - timed.count), share = basis.count ? untimed / (double)basis.count : 0;
    const struct gap_estimate *gaps = &hot->certain->gaps;
    double gaps_sd = (gaps->sd + gaps->upward_sd) * hot->tick_ns;
    double sum = timed.sum.high + fmax(basis.sum.high, 0) * share + gaps->sum * hot->tick_ns;
    double clock_error = hot->clock_error_ns * (double)calls, early_sd = early * share * EARLY_COST_ERROR;
    double most = fmax(hot->elapsed_ns, timed.sum.high);
    double possible = fmax(fmin(sum, most), 0), shrink = sum > 0 ? possible / sum : 0;
    double squares = (timed.squares.high + basis.squares.high * share + gaps->squares * hot->tick_ns * hot->tick_ns) *
                     shrink * shrink;
    into->moments =
        (struct moments){calls, wide_of(possible), wide_of(fmax(squares, possible * possible / (double)calls))};
    into->sum_variance = clock_error * clock_error + gaps_sd * gaps_sd + early_sd * early_sd +
                         (basis.count ? untimed_variance(&basis, longest, untimed) : 0);
    moments_scale_to(&measures->first, fmin(fmax(measures->first.sum.high, 0), possible));
}

double hot_figures_timed_ns(const struct hot_figures *hot) {
    const struct node_figures *parts[] = {hot->certain, hot->by_chance};
    double sum = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        sum += convert_moments(&parts[i]->measures.distribution.moments, without_overhead(parts[i], hot)).sum.high;
    return fmax(sum, 0);
}

int hot_figures_estimate(struct measures *measures, const struct hot_figures *hot) {
    const struct distribution *certain = &hot->certain->measures.distribution;
    const struct distribution *by_chance = &hot->by_chance->measures.distribution;
    uint64_t timed = certain->moments.count + by_chance->moments.count, calls = hot->calls > timed ? hot->calls : timed;
    if (timed < certain->moments.count)
        return -EBADMSG;
    if (calls == 0)
        return 0;
    struct distribution *into = &measures->distribution;
    *into = (struct distribution){.max = fmax(certain->max, by_chance->max) * hot->tick_ns,
                                  .flags = ESTIMATED_QUANTILES | ESTIMATED_SUM};
    estimate_moments(measures, hot, calls);
    measures->nested = wide_multiply(hot->certain->measures.nested, wide_of(hot->tick_ns));
    measures->items = hot->certain->measures.items;
    bool sample_stands_alone = by_chance->moments.count >= FEWEST_CHANCE_SAMPLES || certain->moments.count == 0;
    uint64_t weight = sample_stands_alone ? calls - certain->moments.count : by_chance->moments.count;
    int status = add_weighted_tallies(into, by_chance, weight, without_overhead(hot->by_chance, hot));
    return status < 0 ? status
                      : add_weighted_tallies(into, certain, calls - weight, without_overhead(hot->certain, hot));
}
