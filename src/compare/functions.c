#include "compare/functions.h"

#include "compare/allocations.h"
#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Of the CPU time. Smaller functions have too few samples, and would only raise the proof that the others need. */
#define LEAST_SHARE 0.01

/* The detail is left out, because a function has one only in runs where a sample fell in another of its name. */
static int add_self(struct profile *profile, const struct series *stack) {
    double self = wide_subtract(stack->measures.distribution.moments.sum, stack->measures.nested).high;
    int status = metric_is_of_heap(stack->metric) ? allocations_add_to_whole(profile, stack, self) : 0;
    if (self <= 0 || status < 0)
        return status;
    struct series *series =
        profile_series(profile, stack->labels, profile_path(profile, NULL, stack->path->name, NULL), stack->metric);
    if (series)
        series_merge_marks(series, stack);
    return series ? distribution_add(&series->measures.distribution, self, 1) : -ENOMEM;
}

int functions_flatten(struct profile *profile) {
    ARRAY(struct series *) stacks = {0};
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < profile->series.count; i++)
        count += metric_has_stacks(profile->series.items[i]->metric);
    if (count == 0 || !ARRAY_RESERVE(&stacks, count))
        return count ? -ENOMEM : 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        *(metric_has_stacks(series->metric) ? &stacks.items[stacks.count++] : &profile->series.items[kept++]) = series;
    }
    profile->series.count = kept;
    int status = profile_index_series(profile);
    for (size_t i = 0; i < stacks.count; i++) {
        status = status ? status : add_self(profile, stacks.items[i]);
        distribution_free(&stacks.items[i]->measures.distribution);
    }
    free(stacks.items);
    return status;
}

static double sum_of_runs(const struct evidence_row *row, enum side side) {
    double sum = 0;
    for (size_t i = 0; i < row->sides[side].count; i++)
        sum += row->sides[side].items[i].figure;
    return sum;
}

int functions_leave_out_small(struct evidence *evidence) {
    double(*wholes)[SIDE_COUNT] = calloc(evidence->comparison.profile.label_sets.count + 1, sizeof *wholes);
    if (!wholes)
        return -ENOMEM;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        for (enum side side = SIDE_OLD; side < SIDE_COUNT && metric_is_sampled(row->metric) && row->may_gate; side++)
            wholes[row->labels->index][side] += sum_of_runs(row, side);
    }
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        if (!metric_is_sampled(row->metric))
            continue;
        const double *whole = wholes[row->labels->index];
        row->is_hidden = sum_of_runs(row, SIDE_OLD) <= LEAST_SHARE * whole[SIDE_OLD] &&
                         sum_of_runs(row, SIDE_NEW) <= LEAST_SHARE * whole[SIDE_NEW];
        row->gates = row->may_gate && !row->is_hidden;
    }
    free(wholes);
    return 0;
}

void functions_count_threads(struct evidence *evidence, enum side side, const struct profile *profile) {
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (profile->metrics.items[i]->role != ROLE_ON_CPU)
            continue;
        evidence->sampled[side].runs += profile->runs.count;
        evidence->sampled[side].threads += profile->participants.count;
        return;
    }
}

static double threads_in_a_run(const struct evidence *evidence, enum side side) {
    return (double)evidence->sampled[side].threads / fmax((double)evidence->sampled[side].runs, 1);
}

int functions_note_starts(struct evidence *evidence, size_t *doubts) {
    const double most_start_ns = 5e5;
    struct comparison *comparison = &evidence->comparison;
    double old = threads_in_a_run(evidence, SIDE_OLD), new = threads_in_a_run(evidence, SIDE_NEW);
    double cost_ns = floor(fabs(new - old)) * most_start_ns;
    size_t affected = 0;
    for (struct comparison_row *row = comparison->rows.items;
         row && row < comparison->rows.items + comparison->rows.count; row++) {
        if (!unit_is_time(row->metric->unit) || !(row->is_command || metric_is_sampled(row->metric)) ||
            !(row->old >= 0 && row->new >= 0))
            continue;
        /* The verdict stands if the cost is too small to matter, or if the loss or the gain is clearly larger. */
        double margin_ns = comparison->threshold * row->old;
        bool is_whole = row->is_command || row->kind != COMPARISON_SERIES;
        /* The row that has the cost also has the loading of each program, which takes as long again. */
        bool is_explained = comparison_row_has_moved(row) && (row->new > row->old) == (new > old) &&
                            fabs(row->new - row->old) < (is_whole ? 1 : 2) * cost_ns + margin_ns;
        bool is_hidden =
            is_whole && old > new && row->verdict != VERDICT_SLOWER && row->new - row->old + cost_ns > margin_ns;
        if (cost_ns <= margin_ns || !(is_explained || is_hidden))
            continue;
        row->verdict = VERDICT_UNCLEAR;
        row->disturbed = true;
        affected += row->gates;
    }
    *doubts += affected;
    return affected ? profile_note(
                          &comparison->profile, NOTE_WARNING,
                          "an old run has %.0f threads and processes and a new one %.0f, and the sampler's start in "
                          "each can explain or hide a change; compare them without --sample",
                          old, new)
                    : 0;
}
