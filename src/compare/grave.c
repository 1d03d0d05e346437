/*
 * Unclear rows that look too slow to pass. Among many noisy rows, some always look a little slower, and some even have
 * an interval beyond the threshold. So a smaller loss needs a second sign.
 */
#include "compare/doubts.h"
#include "compare/waiting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#define STEADY_LOSS 0.25

enum gravity {
    GRAVE_NOT,
    GRAVE_BUSY,
    GRAVE_ONE_RUN,
    GRAVE_CPU,
    GRAVE_CPU_ALONE,
    GRAVE_TWICE,
    GRAVE_EVERY_RUN,
    GRAVE_WHOLE,
    GRAVE_RATE
};

static const char *const reasons[] = {
    [GRAVE_BUSY] = "worse, but the machine was too busy",
    [GRAVE_ONE_RUN] = "over 10% worse, but the runs are too few",
    [GRAVE_CPU] = "worse, as the CPU time is, but the runs vary too much",
    [GRAVE_CPU_ALONE] = "over 10% worse by its CPU time, but the runs vary too much",
    [GRAVE_TWICE] = "at least twice as bad, but the runs are too few",
    [GRAVE_EVERY_RUN] = "over 25% worse in every new run, but the runs are too few",
    [GRAVE_WHOLE] = "worse over its whole interval, but the runs are too few",
    [GRAVE_RATE] = "over 10% worse by its rate, but the runs vary too much",
};

/* One disturbed old run makes the sides overlap, which among many rows leaves any change unproved. */
static bool is_worse_in_every_run(const struct evidence_row *known, const struct comparison_row *row, double limit) {
    double sign = row->metric->better == BETTER_HIGHER ? -1 : 1;
    bool is_worse = comparison_row_least_worsening(row) > limit;
    for (size_t i = 0; is_worse && i < known->sides[SIDE_NEW].count; i++)
        is_worse = sign * (known->sides[SIDE_NEW].items[i].figure - row->old) > limit * fabs(row->old);
    return is_worse;
}

/* `known` is NULL for a total. */
static enum gravity gravity_of(const struct evidence *evidence, const struct evidence_row *known,
                               const struct comparison_row *row, bool busy) {
    const double grave_factor = 2;
    double threshold = evidence->comparison.threshold;
    bool is_large = !row->rounded && !row->at_floor && comparison_row_worsening(row) > fmax(LARGE_LOSS, threshold);
    if (known && known->looks_worse)
        return GRAVE_RATE;
    if (is_large && busy && !isnan(row->low))
        return GRAVE_BUSY;
    if (row->metric->better == BETTER_HIGHER ? row->old >= grave_factor * row->new
                                             : row->new >= grave_factor * row->old)
        return GRAVE_TWICE;
    if (is_large && isnan(row->low))
        return GRAVE_ONE_RUN;
    const struct comparison_row *cpu = known ? evidence_cpu_time(evidence, known) : NULL;
    bool has_slower_cpu =
        cpu && cpu->verdict == VERDICT_SLOWER && (!row->is_command || cpu->new - cpu->old > threshold * row->old);
    if (has_slower_cpu && is_large)
        return GRAVE_CPU;
    /* Waiting in the old runs can hide a loss from the time, and not from the CPU time. */
    if (has_slower_cpu && comparison_row_worsening(cpu) > fmax(LARGE_LOSS, threshold) &&
        row->metric->better == BETTER_LOWER && row->high > threshold)
        return GRAVE_CPU_ALONE;
    if (!is_large || !known)
        return GRAVE_NOT;
    return is_worse_in_every_run(known, row, fmax(STEADY_LOSS, threshold)) ? GRAVE_EVERY_RUN : GRAVE_NOT;
}

/* A few samples more or less can double a function. */
static bool is_clear_of_sampling(const struct comparison_row *row) {
    return !row->is_minor && comparison_row_least_worsening(row) > STEADY_LOSS;
}

static bool is_outermost(const struct comparison_row *row) {
    return !row->path->parent && !metric_has_stacks(row->metric);
}

/* What stands for the whole run is one test and not one among many. `outermost` counts the other rows and the commands.
 */
static bool is_worse_as_a_whole(const struct comparison *comparison, const struct evidence_row *known,
                                const struct comparison_row *row, const size_t outermost[2]) {
    if (!known || (row->is_command && row->metric->main && comparison->paired))
        return comparison_row_least_worsening(row) > comparison->threshold;
    /* A lone row often takes one of two levels by the luck of its process, and then some new run has the old one. */
    return known->gates && is_outermost(row) && outermost[row->is_command] == 1 &&
           is_worse_in_every_run(known, row, comparison->threshold);
}

int doubts_note_grave(struct evidence *evidence, bool judges_plainly, size_t *doubts) {
    const double least_share = 0.01;
    struct comparison *comparison = &evidence->comparison;
    bool busy = waiting_is_high(comparison), has_intervals = false;
    size_t outermost[2] = {0}; /* of the rows that gate: the others, and the commands */
    double *wholes = calloc(comparison->profile.metrics.count + 1, sizeof *wholes);
    if (!wholes)
        return -ENOMEM;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        wholes[row->metric->index] += !row->path->parent && !row->outside_total ? fmax(row->new, 0) : 0;
        outermost[row->is_command] += evidence->rows.items[i]->gates && is_outermost(row);
        has_intervals |= row->gates && !isnan(row->low);
    }
    struct text name = {0};
    size_t count = 0;
    enum gravity first = GRAVE_NOT;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        const struct evidence_row *known = row->kind == COMPARISON_SERIES ? evidence->rows.items[i] : NULL;
        bool matters = !known || (metric_is_sampled(row->metric)
                                      ? is_clear_of_sampling(row)
                                      : !known->adds_up || row->new > least_share *wholes[row->metric->index]);
        /* Without any interval the comparison is in doubt already. */
        bool is_open = !isnan(row->low) || (has_intervals && !judges_plainly);
        if (!row->gates || row->verdict != VERDICT_UNCLEAR || row->disturbed || row->old == row->new || !matters ||
            !is_open)
            continue;
        enum gravity gravity = gravity_of(evidence, known, row, busy);
        if (gravity == GRAVE_NOT && is_worse_as_a_whole(comparison, known, row, outermost))
            gravity = GRAVE_WHOLE;
        if (gravity == GRAVE_NOT || count++)
            continue;
        first = gravity;
        describe_row(&name, row->labels, row->path);
    }
    *doubts += count;
    int status = count
                     ? profile_note(&comparison->profile, NOTE_WARNING, "%s looks %s to be sure%s", text_string(&name),
                                    reasons[first], count > 1 ? "; other rows look worse too" : "")
                     : 0;
    free(wholes);
    return text_finish(&name) < 0 ? -ENOMEM : status;
}
