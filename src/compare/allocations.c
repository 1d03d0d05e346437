#include "compare/allocations.h"

#include <errno.h>

/* In a program whose counts vary, fewer runs of a side could be alike by chance. */
enum { STEADY_RUNS = 5 };

static int add_amount(struct profile *profile, const struct series *stack, const struct metric *metric, double amount) {
    struct series *whole =
        profile_series(profile, stack->labels, profile_path(profile, NULL, "(whole heap)", NULL), metric);
    if (!whole)
        return -ENOMEM;
    whole->failed |= stack->failed;
    whole->overlaps = true;
    struct distribution *sum = &whole->measures.distribution;
    amount += sum->moments.sum.high;
    distribution_free(sum);
    *sum = (struct distribution){0};
    return distribution_add(sum, amount, 1);
}

/* Each process that was counted has a series of what its heap does not explain, also if the heap stayed empty. */
int allocations_add_to_whole(struct profile *profile, const struct series *stack, double amount) {
    if (stack->metric->role != ROLE_UNEXPLAINED)
        return amount > 0 ? add_amount(profile, stack, stack->metric, amount) : 0;
    int status = 0;
    for (size_t i = 0; status == 0 && i < profile->metrics.count; i++)
        if (metric_is_of_heap(profile->metrics.items[i]) && profile->metrics.items[i] != stack->metric)
            status = add_amount(profile, stack, profile->metrics.items[i], 0);
    return status;
}

static bool is_whole(const struct evidence_row *row) {
    return row->outside_total && metric_is_of_heap(row->metric);
}

static bool is_part(const struct evidence_row *row, const struct evidence_row *whole) {
    return row != whole && row->metric == whole->metric && row->labels == whole->labels;
}

void allocations_leave_out_functions(struct evidence *evidence) {
    struct evidence_row **rows = evidence->rows.items, **end = rows ? rows + evidence->rows.count : NULL;
    for (struct evidence_row **whole = rows; whole < end; whole++)
        for (struct evidence_row **row = rows; is_whole(*whole) && row < end; row++)
            if (is_part(*row, *whole))
                (*row)->gates = false, (*row)->is_hidden = true;
}

/* The figure that all runs of the side have, which is 0 where it lacks the row; or NaN. */
static double steady_figure(const struct evidence_row *row, enum side side) {
    const struct observation *runs = row->sides[side].items;
    for (size_t i = 1; i < row->sides[side].count; i++)
        if (runs[i].figure != runs[0].figure)
            return NAN;
    return row->sides[side].count ? runs[0].figure : 0;
}

static double rise_of_steady_parts(const struct evidence *evidence, const struct evidence_row *whole) {
    double rise = 0;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        double change = is_part(row, whole) ? steady_figure(row, SIDE_NEW) - steady_figure(row, SIDE_OLD) : NAN;
        rise += isnan(change) ? 0 : change;
    }
    return rise;
}

/*
 * One function whose count depends on timing would hide one more allocation in any other. So the others decide, unless
 * the whole has risen anyway, or has fallen by twice its margin.
 */
static void judge_by_steady_parts(const struct evidence *evidence, const struct evidence_row *whole,
                                  struct comparison_row *judged) {
    if (judged->verdict == VERDICT_SLOWER || judged->high < judged->change / 2 ||
        judged->runs[SIDE_OLD] < STEADY_RUNS || judged->runs[SIDE_NEW] < STEADY_RUNS)
        return;
    double rise = rise_of_steady_parts(evidence, whole);
    if (rise <= 0)
        return;
    judged->verdict = VERDICT_SLOWER;
    judged->new = judged->old + rise;
    judged->change = judged->low = judged->high = rise / judged->old;
}

static void judge_whole(struct evidence *evidence, const struct evidence_row *whole) {
    struct comparison_row *rows = evidence->comparison.rows.items, *judged = &rows[whole->index];
    if (whole->metric->exact)
        judge_by_steady_parts(evidence, whole, judged);
    for (size_t i = 0; judged->gates && comparison_row_has_moved(judged) && i < evidence->rows.count; i++) {
        if (!is_part(evidence->rows.items[i], whole) || rows[i].verdict == VERDICT_SAME ||
            rows[i].verdict == VERDICT_UNCLEAR)
            continue;
        rows[i].hidden = false;
        rows[i].gates = judged->verdict == VERDICT_SLOWER;
    }
}

void allocations_judge(struct evidence *evidence) {
    for (size_t i = 0; i < evidence->rows.count; i++)
        if (is_whole(evidence->rows.items[i]))
            judge_whole(evidence, evidence->rows.items[i]);
}
