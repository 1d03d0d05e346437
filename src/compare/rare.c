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

/* Where no least excess sets the machine's stalls aside, all rows share this chance. Two runs of one row meet it. */
static const double RELATIVE_SUSPECT_CHANCE = 0.25;

struct subject {
    const struct evidence *evidence;
    const struct evidence_row *row;
    const struct comparison_row *judged;
    struct risks risks;
    size_t tests;      /* that share the risk */
    double least_loss; /* of the plain mean, below which such runs do not matter */
};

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
        return (struct rare_runs){.counts = {0, beyond_old}, .bound = 2 * slowest_old};
    return (struct rare_runs){
        .counts = {count_above(row, SIDE_OLD, far_out_bound(judged->old)), count_above(row, SIDE_NEW, bound)},
        .bound = bound};
}

/* How many times worse the figure is than the other. */
static double factor_of(const struct evidence_row *row, double figure, double other) {
    return row->metric->better == BETTER_HIGHER ? other / figure : figure / other;
}

/* Two processes that trade samples have the same bad spells, so what only one of them has is its own. */
static struct rare_runs count_against_partners(const struct subject *subject, double factor) {
    const struct evidence_row *row = subject->row;
    double usual = factor_of(row, subject->judged->new, subject->judged->old);
    struct rare_runs rare = {.factor = factor};
    for (size_t i = 0, j = 0; i < row->sides[SIDE_OLD].count && j < row->sides[SIDE_NEW].count;) {
        const struct observation *old = &row->sides[SIDE_OLD].items[i], *new = &row->sides[SIDE_NEW].items[j];
        if (old->run == new->run && old->figure > 0 && new->figure > 0) {
            rare.counts[SIDE_NEW] += factor_of(row, new->figure, old->figure) > factor * fmax(usual, 1);
            rare.counts[SIDE_OLD] += factor_of(row, old->figure, new->figure) > factor / usual;
        }
        i += old->run <= new->run;
        j += new->run <= old->run;
    }
    return rare;
}

static struct rare_runs count_by_factor(const struct subject *subject, double factor) {
    if (subject->evidence->settings.trades_samples)
        return count_against_partners(subject, factor);
    const struct evidence_row *row = subject->row;
    double old = subject->judged->old, new = subject->judged->new;
    const double usual[] = {old, factor_of(row, new, old) > 1 ? new : old};
    struct rare_runs rare = {.bound = row->metric->better == BETTER_HIGHER ? usual[SIDE_NEW] / factor
                                                                           : usual[SIDE_NEW] * factor};
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < row->sides[side].count; i++)
            rare.counts[side] += factor_of(row, row->sides[side].items[i].figure, usual[side]) > factor;
    return rare;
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
    if (excess * RAREST < 1 ||
        !(factor_of(row, plain_mean(row, SIDE_NEW).centre, plain_mean(row, SIDE_OLD).centre) > 1 + threshold))
        return 1;
    return hypergeometric_tail(new, old + new, new_runs, old_runs + new_runs);
}

static struct rare_runs find_far_out(const struct subject *subject) {
    const struct comparison *comparison = &subject->evidence->comparison;
    const struct evidence_row *row = subject->row;
    struct rare_runs rare = count_far_out(row, subject->judged);
    double chance = test_counts(row, &rare, subject->least_loss);
    bool only_new = chance < 1 && rare.counts[SIDE_OLD] == 0;
    /* A saved result is not measured again, so there a single run, such as a cold one, only gets a warning. */
    bool is_suspect = chance < SUSPECT_CHANCE || (only_new && (comparison->paired || rare.counts[SIDE_NEW] > 1));
    rare.finding = chance < subject->risks.change / (double)subject->tests ? RARE_PROVED
                   : is_suspect                                            ? RARE_SUSPECTED
                   : only_new                                              ? RARE_SINGLE
                                                                           : RARE_NONE;
    return rare;
}

/* For runs that chance alone could have put so far out. */
static struct rare_runs demand_proof(const struct subject *subject, struct rare_runs rare) {
    double threshold = subject->evidence->comparison.threshold;
    double chance = test_counts(subject->row, &rare, subject->least_loss), shared = chance * (double)subject->tests;
    if (chance == 1)
        return rare;
    struct comparison_row means = *subject->judged;
    judge_by_means(&means, subject->row, subject->risks);
    rare.finding = shared < subject->risks.change && comparison_row_least_worsening(&means) > threshold ? RARE_PROVED
                   : shared < PAIRED_SUSPECT_CHANCE                                                     ? RARE_SUSPECTED
                                                                                                        : RARE_NONE;
    rare.is_hinted = chance < PAIRED_HINT_CHANCE || rare.counts[SIDE_OLD] == 0;
    return rare;
}

static struct rare_runs graver(struct rare_runs first, struct rare_runs second) {
    first.is_hinted = second.is_hinted = first.is_hinted || second.is_hinted;
    return second.finding > first.finding ? second : first;
}

static struct rare_runs find_in_durations(const struct subject *subject) {
    struct rare_runs rare = find_far_out(subject);
    if (rare.finding != RARE_NONE || !subject->evidence->comparison.paired)
        return rare;
    double usual = fmax(subject->judged->old, subject->judged->new);
    double bound = fmax(PAIRED_FACTOR * usual, usual + PAIRED_LEAST_EXCESS_NS);
    return demand_proof(subject, (struct rare_runs){.counts = {count_above(subject->row, SIDE_OLD, bound),
                                                               count_above(subject->row, SIDE_NEW, bound)},
                                                    .bound = bound});
}

/* Milliseconds lost to the machine say nothing of one iteration's time, of a rate or of memory. */
static struct rare_runs find_by_factor(const struct subject *subject) {
    const struct evidence *evidence = subject->evidence;
    struct rare_runs rare = demand_proof(subject, count_by_factor(subject, RARE_FACTOR));
    if (rare.finding == RARE_NONE && rare.is_hinted && rare.counts[SIDE_OLD] == 0) {
        double shared = test_counts(subject->row, &rare, subject->least_loss) * (double)subject->tests;
        if (evidence->settings.trades_samples)
            rare.finding = RARE_SUSPECTED;
        else if (rare.counts[SIDE_NEW] > 1)
            rare.finding = shared < RELATIVE_SUSPECT_CHANCE ? RARE_SUSPECTED : RARE_SINGLE;
    }
    if (rare.finding == RARE_PROVED || !evidence->comparison.paired)
        return rare;
    return graver(rare, demand_proof(subject, count_by_factor(subject, PAIRED_FACTOR)));
}

static struct rare_runs weigh_collapses(const struct subject *subject, double factor) {
    struct rare_runs rare = {.bound = subject->judged->old / factor};
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        rare.counts[side] = count_collapses(subject->evidence, subject->row, side, factor);
    rare = demand_proof(subject, rare);
    if (rare.finding != RARE_NONE || !rare.is_hinted || rare.counts[SIDE_OLD] > 0)
        return rare;
    /* The machine has no part in these, so where no rate varies by itself they need little proof. */
    if (subject->tests == 1) {
        rare.finding = rare.counts[SIDE_NEW] > 1 || subject->evidence->comparison.paired ? RARE_SUSPECTED : RARE_SINGLE;
    } else if (factor >= RARE_FACTOR && rare.counts[SIDE_NEW] > 1) {
        double shared = test_counts(subject->row, &rare, subject->least_loss) * (double)subject->tests;
        rare.finding = shared < SUSPECT_CHANCE ? RARE_SUSPECTED : RARE_SINGLE;
    }
    return rare;
}

static struct rare_runs find_collapses(struct subject subject) {
    subject.tests = 1 + subject.evidence->uneven_rates;
    struct rare_runs rare = weigh_collapses(&subject, RARE_FACTOR);
    /* A slight loss in every run can push some over so near a bound, and must not gate by that. */
    subject.least_loss = fmax(subject.least_loss, LARGE_LOSS);
    return graver(rare, weigh_collapses(&subject, SLOW_FACTOR));
}

void judge_rare_runs(const struct evidence *evidence, struct evidence_row *row, struct comparison_row *judged,
                     struct risks risks) {
    const struct subject subject = {evidence, row, judged, risks, evidence->gating, evidence->comparison.threshold};
    row->rare = (struct rare_runs){.finding = RARE_NONE};
    if ((judged->gates && judged->verdict == VERDICT_SLOWER) || isnan(judged->low) || !(judged->old >= 0) ||
        metric_is_sampled(row->metric))
        return;
    bool is_duration =
        unit_is_time(row->metric->unit) && row->metric->better != BETTER_HIGHER && !evidence->settings.trades_samples;
    if (is_duration)
        row->rare = find_in_durations(&subject);
    bool has_time = can_count_collapses(evidence, row);
    if (has_time)
        row->rare = find_collapses(subject);
    if ((!is_duration || row->is_typical) && (row->gates || !has_time) && judged->old > 0 && judged->new > 0)
        row->rare = graver(row->rare, find_by_factor(&subject));
    if (row->rare.finding == RARE_PROVED)
        judge_by_means(judged, row, risks);
    else if (row->rare.finding == RARE_SUSPECTED)
        judged->verdict = VERDICT_UNCLEAR;
}
