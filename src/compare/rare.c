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

/* Pairs share the machine's bad spells, so there a run need not lie so far out, but it takes more proof. */
static const double PAIRED_FACTOR = 1.5, PAIRED_LEAST_EXCESS_NS = 1e6, PAIRED_SUSPECT_CHANCE = 0.01,
                    PAIRED_HINT_CHANCE = 0.2;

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
        return (struct rare_runs){.counts = {0, beyond_old}, .bound_ns = 2 * slowest_old};
    return (struct rare_runs){
        .counts = {count_above(row, SIDE_OLD, far_out_bound(judged->old)), count_above(row, SIDE_NEW, bound)},
        .bound_ns = bound};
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

/* The chance of so many on the new side; 1 if they are too few to matter. */
static double test_counts(const struct evidence_row *row, const struct rare_runs *rare, double threshold) {
    size_t old_runs = row->sides[SIDE_OLD].count, new_runs = row->sides[SIDE_NEW].count;
    size_t old = rare->counts[SIDE_OLD], new = rare->counts[SIDE_NEW];
    double excess = (double)new / (double)new_runs - (double)old / (double)old_runs;
    if (excess * RAREST < 1 || !(plain_mean(row, SIDE_NEW).centre > plain_mean(row, SIDE_OLD).centre * (1 + threshold)))
        return 1;
    return hypergeometric_tail(new, old + new, new_runs, old_runs + new_runs);
}

static struct rare_runs find_far_out(const struct evidence *evidence, size_t index, struct risks risks) {
    const struct comparison *comparison = &evidence->comparison;
    const struct evidence_row *row = evidence->rows.items[index];
    struct rare_runs rare = count_far_out(row, &comparison->rows.items[index]);
    double chance = test_counts(row, &rare, comparison->threshold);
    bool only_new = chance < 1 && rare.counts[SIDE_OLD] == 0;
    /* A saved result is not measured again, so there a single run, such as a cold one, only gets a warning. */
    bool is_suspect = chance < SUSPECT_CHANCE || (only_new && (comparison->paired || rare.counts[SIDE_NEW] > 1));
    rare.finding = chance < risks.change / (double)evidence->gating ? RARE_PROVED
                   : is_suspect                                     ? RARE_SUSPECTED
                   : only_new                                       ? RARE_SINGLE
                                                                    : RARE_NONE;
    return rare;
}

static struct rare_runs find_less_far_out(const struct evidence *evidence, size_t index, struct risks risks) {
    const struct evidence_row *row = evidence->rows.items[index];
    struct comparison_row judged = evidence->comparison.rows.items[index];
    double threshold = evidence->comparison.threshold, usual = fmax(judged.old, judged.new);
    double bound = fmax(PAIRED_FACTOR * usual, usual + PAIRED_LEAST_EXCESS_NS);
    struct rare_runs rare = {.counts = {count_above(row, SIDE_OLD, bound), count_above(row, SIDE_NEW, bound)},
                             .bound_ns = bound};
    double chance = test_counts(row, &rare, threshold), shared = chance * (double)evidence->gating;
    judge_by_means(&judged, row, risks);
    rare.finding = shared < risks.change && judged.low > threshold ? RARE_PROVED
                   : shared < PAIRED_SUSPECT_CHANCE                ? RARE_SUSPECTED
                                                                   : RARE_NONE;
    rare.is_hinted = chance < PAIRED_HINT_CHANCE || (chance < 1 && rare.counts[SIDE_OLD] == 0);
    return rare;
}

void judge_rare_runs(struct evidence *evidence, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        struct comparison_row *judged = &comparison->rows.items[i];
        row->rare = (struct rare_runs){.finding = RARE_NONE};
        if (!row->gates || judged->verdict == VERDICT_SLOWER || isnan(judged->low) || !(judged->old > 0) ||
            !unit_is_time(row->metric->unit) || row->metric->better == BETTER_HIGHER ||
            evidence->settings.trades_samples)
            continue;
        row->rare = find_far_out(evidence, i, risks);
        if (row->rare.finding == RARE_NONE && comparison->paired)
            row->rare = find_less_far_out(evidence, i, risks);
        if (row->rare.finding == RARE_PROVED)
            judge_by_means(judged, row, risks);
        else if (row->rare.finding == RARE_SUSPECTED)
            judged->verdict = VERDICT_UNCLEAR;
    }
}
