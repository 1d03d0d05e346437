#include "compare/judge.h"

#include "compare/allocations.h"
#include "compare/functions.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct figures {
    double *values[SIDE_COUNT];
    size_t counts[SIDE_COUNT];
};

static double value_of(const struct observation *observation, enum observed what) {
    return what == OBSERVED_TAIL ? observation->tail : observation->figure;
}

static void gather_all(struct figures *figures, const struct evidence_row *row, enum observed what) {
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < row->sides[side].count; i++)
            if (!isnan(value_of(&row->sides[side].items[i], what)))
                figures->values[side][figures->counts[side]++] = value_of(&row->sides[side].items[i], what);
}

/* Only the pairs in which both sides had the row. */
static void gather_pairs(struct figures *figures, const struct evidence_row *row, enum observed what) {
    size_t pairs = 0;
    for (size_t i = 0, j = 0; i < row->sides[SIDE_OLD].count && j < row->sides[SIDE_NEW].count;) {
        const struct observation *old = &row->sides[SIDE_OLD].items[i], *new = &row->sides[SIDE_NEW].items[j];
        if (old->run == new->run && !isnan(value_of(old, what) + value_of(new, what))) {
            figures->values[SIDE_OLD][pairs] = value_of(old, what);
            figures->values[SIDE_NEW][pairs++] = value_of(new, what);
        }
        i += old->run <= new->run;
        j += new->run <= old->run;
    }
    figures->counts[SIDE_OLD] = figures->counts[SIDE_NEW] = pairs;
}

static double sum_of_variances(const struct evidence_row *row, enum side side) {
    double sum = 0;
    for (size_t i = 0; i < row->sides[side].count; i++)
        sum += row->sides[side].items[i].variance;
    return sum;
}

double sampling_error(const struct evidence_row *row) {
    return sqrt((sum_of_variances(row, SIDE_OLD) + sum_of_variances(row, SIDE_NEW)) /
                ((double)row->sides[SIDE_OLD].count * (double)row->sides[SIDE_NEW].count));
}

/* Runs that have a few samples each, or none, often agree by chance, and would then prove any change. */
static void widen_to_sampling_error(struct change *change, const struct evidence_row *row) {
    double least =
        change->logarithmic
            ? hypot(sqrt(sum_of_variances(row, SIDE_OLD)) / (change->old * (double)row->sides[SIDE_OLD].count),
                    sqrt(sum_of_variances(row, SIDE_NEW)) / (change->new *(double)row->sides[SIDE_NEW].count))
            : sampling_error(row);
    if (change->estimate.error < least)
        change->estimate.error = least;
}

/*
 * A run has few samples of a small function or none, so only their plain mean gives its time. Of a large one the
 * trimmed mean is far more precise, since a run may keep step with the sampler. But trimming also drops the runs with a
 * tick in the kernel, which make up for the others, so it counts only where the plain mean agrees. `spare` has room for
 * a copy.
 */
static struct change change_of_samples(const struct evidence_row *row, const struct figures *figures, double *spare,
                                       bool paired) {
    const double least_ns = 8e6, deviations = 2;
    size_t old_count = figures->counts[SIDE_OLD], new_count = figures->counts[SIDE_NEW];
    memcpy(spare, figures->values[SIDE_OLD], old_count * sizeof *spare);
    memcpy(spare + old_count, figures->values[SIDE_NEW], new_count * sizeof *spare);
    struct change plain =
        change_between(spare, old_count, spare + old_count, new_count, (struct change_method){paired, .plain = true});
    struct change trimmed = change_between(figures->values[SIDE_OLD], old_count, figures->values[SIDE_NEW], new_count,
                                           (struct change_method){.paired = paired});
    if (!(fmin(trimmed.old, trimmed.new) >= least_ns && plain.logarithmic)) {
        widen_to_sampling_error(&plain, row);
        return plain;
    }
    return fabs(log(trimmed.new / trimmed.old) - plain.estimate.centre) <= deviations * plain.estimate.error ? trimmed
                                                                                                             : plain;
}

int change_estimate(struct change *change, const struct evidence_row *row, bool paired, enum observed what) {
    size_t room = row->sides[SIDE_OLD].count + row->sides[SIDE_NEW].count;
    double *old = calloc(2 * room + 1, sizeof *old);
    if (!old)
        return -ENOMEM;
    double *new = old + row->sides[SIDE_OLD].count;
    struct figures figures = {{old, new}, {0, 0}};
    if (paired)
        gather_pairs(&figures, row, what);
    paired = figures.counts[SIDE_OLD] > 0;
    if (!paired)
        gather_all(&figures, row, what);
    *change = metric_is_sampled(row->metric)
                  ? change_of_samples(row, &figures, old + room, paired)
                  : change_between(old, figures.counts[SIDE_OLD], new, figures.counts[SIDE_NEW],
                                   (struct change_method){paired, .step = row->rounding.step});
    change->at_floor = row->floor > 0 && change->old < row->floor && change->new < row->floor;
    if (change->at_floor)
        change->estimate.bias += fabs(change->estimate.centre);
    free(old);
    return 0;
}

/* From an old figure of 0, any change is infinite. */
static double fraction_of(double difference, double old) {
    return difference == 0 ? 0 : difference / fabs(old);
}

/* Trimming would leave 0 of a row that few runs have. */
static void average_occasional(struct comparison_row *judged, const struct evidence_row *row, enum side side) {
    double sum = 0;
    size_t present = 0;
    for (size_t i = 0; i < judged->runs[side]; i++) {
        sum += row->sides[side].items[i].figure;
        present += row->sides[side].items[i].figure != 0;
    }
    if (present == judged->runs[side])
        return;
    judged->only_in = present;
    *(side == SIDE_OLD ? &judged->old : &judged->new) = sum / (double)judged->runs[side];
}

static struct comparison_row describe(const struct evidence_row *row, const struct change *change, struct risks risks) {
    struct comparison_row judged = {.labels = row->labels,
                                    .path = row->path,
                                    .metric = row->metric,
                                    .old = change->old,
                                    .new = change->new,
                                    .change = fraction_of(change->new - change->old, change->old),
                                    .runs = {row->sides[SIDE_OLD].count, row->sides[SIDE_NEW].count},
                                    .outside_total = row->outside_total,
                                    .is_command = row->is_command,
                                    .rounded = change->rounded && !change->at_floor,
                                    .at_floor = change->at_floor,
                                    .derived = row->derived,
                                    .hidden = row->is_inner_point || row->is_hidden,
                                    .gates = row->gates};
    double margin = estimate_margin(change->estimate, risks.interval);
    if (change->logarithmic) {
        judged.low = judged.change + (1 + judged.change) * expm1(-margin);
        judged.high = judged.change + (1 + judged.change) * expm1(margin);
    } else {
        /* What was never below 0 cannot lose more than all of it. */
        judged.low = fraction_of(change->estimate.centre - margin, change->old);
        judged.low = change->is_never_negative && judged.low < -1 ? -1 : judged.low;
        judged.high = fraction_of(change->estimate.centre + margin, change->old);
    }
    if (isnan(change->old) != isnan(change->new)) {
        judged.verdict = isnan(change->old) ? VERDICT_ADDED : VERDICT_REMOVED;
        average_occasional(&judged, row, isnan(change->old) ? SIDE_NEW : SIDE_OLD);
    }
    return judged;
}

int judge_rows(struct comparison_row *judged, struct evidence_row *const *rows, const struct change *changes,
               size_t count, double threshold, struct risks risks) {
    double *chances = calloc(count + 1, sizeof *chances);
    int status = chances ? 0 : -ENOMEM;
    for (size_t i = 0; i < count; i++) {
        judged[i] = describe(rows[i], &changes[i], risks);
        if (change_is_within(&changes[i], threshold, risks.same))
            judged[i].verdict = VERDICT_SAME;
    }
    for (int family = 0; family < 4 && status == 0; family++) {
        bool gates = family / 2;
        enum verdict verdict = family % 2 ? VERDICT_SLOWER : VERDICT_FASTER;
        for (size_t i = 0; i < count; i++)
            chances[i] = rows[i]->gates == gates ? change_test(&changes[i], rows[i]->metric, verdict, threshold) : NAN;
        status = holm_adjust(chances, count);
        for (size_t i = 0; i < count; i++)
            if (chances[i] < fmin(risks.change, metric_is_sampled(rows[i]->metric) ? SAMPLED_RISK : 1))
                judged[i].verdict = verdict;
    }
    free(chances);
    return status;
}

/* Most rates count the same work in every run. Those cannot raise an alarm by chance, so they need share no risk. */
static size_t count_uneven_rates(const struct evidence *evidence) {
    const double uneven_factor = 1.05;
    size_t count = 0;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        count += can_count_collapses(evidence, row) ? count_collapses(evidence, row, SIDE_OLD, uneven_factor) > 0
                                                    : !row->metric->main && row->metric->better == BETTER_HIGHER;
    }
    return count;
}

int judge(struct evidence *evidence, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    size_t count = evidence->rows.count;
    struct change *changes = calloc(count + 1, sizeof *changes);
    int status = changes && ARRAY_RESERVE(&comparison->rows, count) ? absences_fill(evidence) : -ENOMEM;
    status = status ? status : functions_leave_out_small(evidence);
    allocations_leave_out_functions(evidence);
    status = status ? status : rounding_settle(evidence);
    for (size_t i = 0; i < count && status == 0; i++)
        status = change_estimate(&changes[i], evidence->rows.items[i], comparison->paired, OBSERVED_FIGURE);
    status = status ? status : functions_find_moves(evidence, changes, risks);
    if (status == 0)
        status = judge_rows(comparison->rows.items, evidence->rows.items, changes, count, comparison->threshold, risks);
    status = status ? status : functions_judge(evidence);
    evidence->gating = 0;
    for (size_t i = 0; i < count; i++) {
        evidence->gating += evidence->rows.items[i]->gates;
        evidence->rows.items[i]->rare = (struct rare_runs){.finding = RARE_NONE};
    }
    comparison->rows.count = status == 0 ? count : 0;
    free(changes);
    if (status < 0)
        return status;
    evidence->uneven_rates = count_uneven_rates(evidence);
    for (size_t i = 0; i < count; i++)
        if (evidence->rows.items[i]->gates)
            judge_rare_runs(evidence, evidence->rows.items[i], &comparison->rows.items[i], risks);
    allocations_judge(evidence);
    return judge_large_losses(evidence, risks);
}

bool comparison_row_is_suspect(const struct comparison_row *row, double threshold) {
    bool worse = row->metric->better == BETTER_HIGHER ? row->change < -threshold && row->high < 0
                                                      : row->change > threshold && row->low > 0;
    return row->verdict == VERDICT_UNCLEAR && worse;
}

bool comparison_row_looks_slower(const struct comparison_row *row, double threshold) {
    return comparison_row_is_suspect(row, threshold) && !row->is_minor;
}

const struct comparison_row *comparison_find_wait(const struct comparison *comparison, double loss) {
    const struct comparison_row *largest = NULL;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->metric->role == ROLE_OFF_CPU && row->verdict == VERDICT_SLOWER && 2 * (row->new - row->old) > loss &&
            (!largest || row->change > largest->change))
            largest = row;
    }
    return largest;
}

size_t comparison_count(const struct comparison *comparison, enum verdict verdict) {
    size_t count = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        count += comparison->rows.items[i].gates && comparison->rows.items[i].kind == COMPARISON_SERIES &&
                 comparison->rows.items[i].verdict == verdict;
    return count;
}
