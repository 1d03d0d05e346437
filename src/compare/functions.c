#include "compare/functions.h"

#include "compare/allocations.h"
#include "profile/stack_names.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Of the CPU time. Smaller functions have too few samples, and would only raise the proof that the others need. */
#define LEAST_SHARE 0.01
/* Of the CPU time. A smaller change of a function is no news, unless it fails the comparison. */
#define MINOR_SHARE 0.02

static int add_self(struct call_trees *trees, struct profile *profile, const struct series *stack) {
    double self = stack_self(stack);
    int status = metric_is_of_heap(stack->metric) ? allocations_add_to_whole(profile, stack, self) : 0;
    if (self <= 0 || status < 0)
        return status;
    const struct path *function = call_trees_function(trees, stack->path);
    struct series *series =
        profile_series(profile, stack->labels, function ? profile_import_path(profile, function) : NULL, stack->metric);
    if (!series)
        return -ENOMEM;
    series_merge_marks(series, stack);
    struct distribution *sum = &series->measures.distribution;
    status = distribution_add(sum, self, 1);
    sum->flags |= stack->measures.distribution.flags & ESTIMATED_SUM;
    return status ? status
                  : distribution_add_self_times(sum, &(struct self_times){.variance = stack_self_variance(stack)});
}

static void count_threads(struct evidence *evidence, enum side side, const struct profile *profile) {
    for (size_t i = 0; i < profile->metrics.count; i++) {
        if (profile->metrics.items[i]->role != ROLE_ON_CPU)
            continue;
        evidence->sampled[side].runs += profile->runs.count;
        evidence->sampled[side].threads += profile->participants.count;
        return;
    }
}

int functions_flatten(struct evidence *evidence, enum side side, size_t pair, struct profile *profile) {
    count_threads(evidence, side, profile);
    ARRAY(struct series *) stacks = {0};
    size_t count = 0, kept = 0;
    for (size_t i = 0; i < profile->series.count; i++)
        count += metric_has_stacks(profile->series.items[i]->metric);
    if (count == 0 || (!evidence->settings.independent && call_trees_add(evidence, side, pair, profile) < 0) ||
        !ARRAY_RESERVE(&stacks, count))
        return count ? -ENOMEM : 0;
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        *(metric_has_stacks(series->metric) ? &stacks.items[stacks.count++] : &profile->series.items[kept++]) = series;
    }
    profile->series.count = kept;
    int status = profile_index_series(profile);
    for (size_t i = 0; i < stacks.count; i++) {
        status = status ? status : add_self(&evidence->stacks, profile, stacks.items[i]);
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

static double mean_of_runs(const struct evidence_row *row, enum side side) {
    return sum_of_runs(row, side) / fmax((double)row->sides[side].count, 1);
}

struct whole {
    double ns[SIDE_COUNT];
};

/* The time of the sampled rows that may gate, in a mean run, by the index of their labels. NULL when memory is short.
 */
static struct whole *find_wholes(const struct evidence *evidence) {
    struct whole *wholes = calloc(evidence->comparison.profile.label_sets.count + 1, sizeof *wholes);
    for (size_t i = 0; wholes && i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        for (enum side side = SIDE_OLD; side < SIDE_COUNT && metric_is_sampled(row->metric) && row->may_gate; side++)
            wholes[row->labels->index].ns[side] += mean_of_runs(row, side);
    }
    return wholes;
}

int functions_leave_out_small(struct evidence *evidence) {
    struct whole *wholes = find_wholes(evidence);
    if (!wholes)
        return -ENOMEM;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        if (!metric_is_sampled(row->metric))
            continue;
        const double *whole = wholes[row->labels->index].ns;
        bool is_none = !strcmp(row->path->name, UNSAMPLED_NAME) || !strcmp(row->path->name, READY_NAME);
        row->function = (struct function_finding){.kind = is_none ? FUNCTION_NONE : FUNCTION_PLAIN};
        row->is_hidden = mean_of_runs(row, SIDE_OLD) <= LEAST_SHARE * whole[SIDE_OLD] &&
                         mean_of_runs(row, SIDE_NEW) <= LEAST_SHARE * whole[SIDE_NEW];
        row->gates = row->may_gate && !row->is_hidden && !is_none;
    }
    free(wholes);
    return 0;
}

static bool is_beyond_sampling(const struct evidence_row *row) {
    return !(fabs(mean_of_runs(row, SIDE_NEW) - mean_of_runs(row, SIDE_OLD)) <= SURE_SHIFT * sampling_error(row));
}

static void make_lone(struct comparison_row *judged, bool is_new) {
    judged->verdict = is_new ? VERDICT_ADDED : VERDICT_REMOVED;
    *(is_new ? &judged->old : &judged->new) = judged->change = judged->low = judged->high = NAN;
    judged->runs[is_new ? SIDE_OLD : SIDE_NEW] = 0;
}

/* A function that only one side has may be another one renamed, so it is never slower. It counts in the whole. */
static void judge_function(struct evidence_row *row, struct comparison_row *judged) {
    bool is_lone = row->function.kind == FUNCTION_ONLY_OLD || row->function.kind == FUNCTION_ONLY_NEW;
    bool is_sure = is_beyond_sampling(row);
    if (is_lone && is_sure)
        make_lone(judged, row->function.kind == FUNCTION_ONLY_NEW);
    else if (row->function.kind != FUNCTION_PLAIN && !isnan(judged->change))
        judged->verdict = VERDICT_UNCLEAR;
    bool is_excused =
        row->function.kind == FUNCTION_NONE || row->function.kind == FUNCTION_MOVED || (is_lone && !is_sure);
    judged->unjudged = is_excused || (!is_sure && isnan(judged->low));
    judged->gates = row->gates = row->gates && !is_excused && !row->is_hidden;
}

int functions_judge(struct evidence *evidence) {
    struct whole *wholes = find_wholes(evidence);
    if (!wholes)
        return -ENOMEM;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        struct comparison_row *judged = &evidence->comparison.rows.items[i];
        if (!metric_is_sampled(row->metric))
            continue;
        judge_function(row, judged);
        double change_ns = fabs(fmax(judged->new, 0) - fmax(judged->old, 0));
        judged->is_minor = change_ns < MINOR_SHARE * wholes[row->labels->index].ns[SIDE_OLD] ||
                           (judged->verdict == VERDICT_UNCLEAR && !is_beyond_sampling(row));
    }
    free(wholes);
    return 0;
}

static bool has_absorbed(const struct evidence_row *row, const struct comparison_row *judged) {
    return row->function.has_absorbed && !judged->hidden;
}

static bool has_received(const struct evidence_row *row, const struct comparison_row *judged) {
    return row->function.kind == FUNCTION_MOVED && judged->new > judged->old && !judged->is_minor;
}

static bool is_replaced(const struct evidence_row *row, const struct comparison_row *judged) {
    return row->function.kind == FUNCTION_ONLY_OLD && judged->gates && !judged->is_minor;
}

/* The remark names the largest of the rows between its two parts. */
static int remark_on(struct evidence *evidence,
                     bool (*applies)(const struct evidence_row *, const struct comparison_row *), const char *before,
                     const char *after) {
    const struct comparison_row *largest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct comparison_row *row = &evidence->comparison.rows.items[i];
        if (applies(evidence->rows.items[i], row) &&
            (count++ == 0 || fmax(row->old, row->new) > fmax(largest->old, largest->new)))
            largest = row;
    }
    if (!largest)
        return 0;
    struct text name = {0};
    describe_row(&name, largest->labels, largest->path);
    if (count > 1)
        text_printf(&name, " (and %zu more)", count - 1);
    int status =
        profile_note(&evidence->comparison.profile, NOTE_REMARK, "%s %s %s", before, text_string(&name), after);
    return text_finish(&name) < 0 ? -ENOMEM : status;
}

int functions_note_moves(struct evidence *evidence) {
    int status = remark_on(evidence, has_absorbed, "The row of",
                           "includes the functions below it that only one side has, as when they are inlined.");
    status = status ? status
                    : remark_on(evidence, has_received, "The time that",
                                "gained may come from its callers, its callees or a function that is gone, as when "
                                "code is inlined or merged, so it does not gate.");
    return status ? status
                  : remark_on(evidence, is_replaced, "The new side has no samples of",
                              "under that name. Functions that were renamed, inlined or stripped are judged only as a "
                              "part of the whole.");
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
