/* A command that is ten times slower in every tenth run is twice as slow on average, but trimming drops those runs. */
#include "compare/judge.h"

#include <math.h>

/* Runs that lie far out more seldom than this are left alone. */
enum { RAREST = 30 };

/* A run lies far out if it takes this many times the usual figure. */
static const double RARE_FACTOR = 3;
/* Any process may lose this much to the machine. */
static const double LEAST_EXCESS_NS = 1e7;
/* Where the old side has such runs too, a suspicion needs this little a chance of being luck. */
static const double SUSPECT_CHANCE = 0.05;

static double own_time(const struct evidence_row *row, enum side side, size_t run) {
    return row->sides[side].items[run].figure - row->sides[side].items[run].cpu_wait_ns;
}

static size_t count_above(const struct evidence_row *row, enum side side, double bound) {
    size_t count = 0;
    for (size_t i = 0; i < row->sides[side].count; i++)
        count += own_time(row, side, i) > bound;
    return count;
}

static double far_out_bound(double usual) {
    return fmax(RARE_FACTOR * usual, usual + LEAST_EXCESS_NS);
}

/* Where the old side has such runs too, the new ones may be no more frequent and yet far slower. */
static struct rare_runs count_far_out(const struct evidence_row *row, const struct comparison_row *judged) {
    double bound = far_out_bound(fmax(judged->old, judged->new)), slowest_old = 0;
    for (size_t i = 0; i < row->sides[SIDE_OLD].count; i++)
        slowest_old = fmax(slowest_old, own_time(row, SIDE_OLD, i));
    size_t beyond_old = count_above(row, SIDE_NEW, fmax(bound, 2 * slowest_old));
    if (beyond_old > 1 && 2 * slowest_old > bound && slowest_old > far_out_bound(judged->old))
        return (struct rare_runs){RARE_NONE, {0, beyond_old}, 2 * slowest_old};
    return (struct rare_runs){
        RARE_NONE, {count_above(row, SIDE_OLD, far_out_bound(judged->old)), count_above(row, SIDE_NEW, bound)}, bound};
}

static struct estimate plain_mean(const struct evidence_row *row, enum side side) {
    struct moments moments = {0};
    for (size_t i = 0; i < row->sides[side].count; i++)
        moments_add(&moments, row->sides[side].items[i].figure, 1);
    return (struct estimate){moments_mean(&moments), moments_sd(&moments) / sqrt((double)moments.count),
                             (double)moments.count - 1, .bias = 0};
}

static void judge_by_means(struct comparison_row *judged, const struct evidence_row *row, struct risks risks) {
    struct estimate old = plain_mean(row, SIDE_OLD), new = plain_mean(row, SIDE_NEW);
    double margin = estimate_margin(
        (struct estimate){.error = hypot(old.error, new.error), .freedom = fmin(old.freedom, new.freedom)},
        risks.interval);
    judged->old = old.centre;
    judged->new = new.centre;
    judged->change = new.centre / old.centre - 1;
    judged->low = fmax(judged->change - margin / old.centre, -1);
    judged->high = judged->change + margin / old.centre;
    judged->verdict = VERDICT_SLOWER;
}

void judge_rare_runs(struct evidence *evidence, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        struct comparison_row *judged = &comparison->rows.items[i];
        row->rare = (struct rare_runs){.finding = RARE_NONE};
        size_t old_runs = row->sides[SIDE_OLD].count, new_runs = row->sides[SIDE_NEW].count;
        if (!row->gates || judged->verdict == VERDICT_SLOWER || isnan(judged->low) || !(judged->old > 0) ||
            !unit_is_time(row->metric->unit) || row->metric->better == BETTER_HIGHER ||
            evidence->settings.trades_samples)
            continue;
        row->rare = count_far_out(row, judged);
        size_t old = row->rare.counts[SIDE_OLD], new = row->rare.counts[SIDE_NEW];
        double excess = (double)new / (double)new_runs - (double)old / (double)old_runs;
        if (excess * RAREST < 1 ||
            !(plain_mean(row, SIDE_NEW).centre > plain_mean(row, SIDE_OLD).centre * (1 + comparison->threshold)))
            continue;
        double chance = hypergeometric_tail(new, old + new, new_runs, old_runs + new_runs);
        /* A saved result is not measured again, so there a single run, such as a cold one, only gets a warning. */
        bool is_suspect = chance < SUSPECT_CHANCE || (old == 0 && (comparison->paired || new > 1));
        row->rare.finding = chance < risks.change / (double)evidence->gating ? RARE_PROVED
                            : is_suspect                                     ? RARE_SUSPECTED
                            : old == 0                                       ? RARE_SINGLE
                                                                             : RARE_NONE;
        if (row->rare.finding == RARE_PROVED)
            judge_by_means(judged, row, risks);
        else if (row->rare.finding == RARE_SUSPECTED)
            judged->verdict = VERDICT_UNCLEAR;
    }
}
