#include "compare/stopping.h"

#include <math.h>

/*
 * The last look has this risks, and the early ones share another like it, which keeps false alarms under 1%.
 * Stopping favours runs whose spread is small by luck, so an interval needs 96% on paper to cover 95%.
 */
static const struct risks SEQUENTIAL = {.change = 0.004, .same = 0.02, .interval = 0.02};
static const double LOOK_SPACING = 1.4;
/* A regression settles the exit status. The rest gets a while longer, to show where else it lies. */
enum { LOOKS_AFTER_SLOWER = 3 };
/* Samples prove so slowly that three looks would take all the time. A function that looks slower still gets them. */
enum { LOOKS_AFTER_FUNCTION = 1 };
/* The first pairs seldom hold enough slow samples to prove a changed tail. */
enum { LOOKS_FOR_TAILS = 5 };

/* A tiny zone may never get a verdict. It has this share of the time, if its doubt is this share of the threshold. */
static const double SLIGHT_TIME = 0.1, SLIGHT_DOUBT = 0.2;

/* The largest row of the metric: the command, unless a filter hides it. Sampled functions add up to theirs. */
static double find_whole(const struct comparison *comparison, const struct metric *metric) {
    double whole = 0;
    for (size_t i = 0; i < comparison->rows.count; i++)
        if (comparison->rows.items[i].metric == metric)
            whole = metric_is_sampled(metric) ? whole + fmax(comparison->rows.items[i].old, 0)
                                              : fmax(whole, comparison->rows.items[i].old);
    return whole;
}

/* Samples would take minutes to tell so little, so a function is done once it cannot move the whole. */
static bool is_slight(const struct comparison_row *row, double whole, double threshold) {
    double doubt =
        row->old == 0 && metric_is_sampled(row->metric) ? 2 * row->new : row->old *fmax(row->high, -row->low);
    return doubt < whole * threshold * (metric_is_sampled(row->metric) ? 1 : SLIGHT_DOUBT) &&
           !comparison_row_is_suspect(row, threshold);
}

/* Returns whether all rows are. */
static bool mark_settled(struct evidence *evidence, bool tails_matter, bool slight_rows_matter) {
    const struct comparison *comparison = &evidence->comparison;
    const struct metric *metric = NULL;
    double whole = 0;
    bool all = true;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        enum verdict verdict = comparison->rows.items[i].verdict;
        row->settled = !row->gates ? !large_loss_is_doubtful(evidence, i)
                                   : verdict == VERDICT_SLOWER || (verdict != VERDICT_UNCLEAR && !row->rare.is_hinted &&
                                                                   !(tails_matter && tail_is_doubtful(evidence, i)));
        if (!row->settled && row->adds_up && !slight_rows_matter && verdict == VERDICT_UNCLEAR &&
            row->rare.finding == RARE_NONE) {
            whole = row->metric == metric ? whole : find_whole(comparison, row->metric);
            metric = row->metric;
            row->settled = is_slight(&comparison->rows.items[i], whole, comparison->threshold);
        }
        all &= row->settled;
    }
    return all;
}

/* The verdict of a total that gates, which may be the only row to show a renamed zone; else `same`. */
static int judge_total(struct evidence *evidence, struct risks risks, enum verdict *verdict) {
    struct comparison *comparison = &evidence->comparison;
    size_t series = comparison->rows.count;
    int status = evidence->totals.count ? judge_summaries(evidence, false, risks) : 0;
    *verdict = VERDICT_SAME;
    for (size_t i = series; i < comparison->rows.count && *verdict != VERDICT_SLOWER; i++)
        if (comparison->rows.items[i].gates && comparison->rows.items[i].verdict != VERDICT_SAME)
            *verdict = comparison->rows.items[i].verdict;
    for (size_t i = 0; i < evidence->totals.count && *verdict != VERDICT_SLOWER; i++)
        if (evidence->totals.items[i]->rare.is_hinted)
            *verdict = VERDICT_UNCLEAR;
    comparison->rows.count = series;
    return status;
}

/* Whether a new function or a longer wait has most of the loss of a command that is slower. */
static bool is_explained(const struct comparison *comparison, const struct comparison_row *row) {
    if (row->verdict != VERDICT_SLOWER || !row->gates || !row->is_command)
        return false;
    double added = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *other = &comparison->rows.items[i];
        if (other->metric->role == ROLE_ON_CPU && other->gates && isnan(other->change))
            added += fmax(other->new, 0) - fmax(other->old, 0);
    }
    return 2 * added > row->new - row->old || comparison_find_wait(comparison, row->new - row->old);
}

/* How many looks may follow the one that finds a regression; 0 if none is found. With samples that must be named. */
static unsigned looks_after_regression(const struct comparison *comparison, enum verdict total) {
    bool has_functions = false, is_named = false, has_suspect = false;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        bool is_function = row->gates && metric_is_sampled(row->metric);
        has_functions |= is_function;
        is_named |= (is_function && row->verdict == VERDICT_SLOWER) || is_explained(comparison, row);
        has_suspect |= is_function && comparison_row_is_suspect(row, comparison->threshold);
    }
    if (has_functions)
        return !is_named ? 0 : has_suspect ? LOOKS_AFTER_SLOWER : LOOKS_AFTER_FUNCTION;
    return total == VERDICT_SLOWER || comparison_count(comparison, VERDICT_SLOWER) > 0 ? LOOKS_AFTER_SLOWER : 0;
}

int stopping_check(struct stopping *stopping, struct evidence *evidence, uint64_t pairs, double elapsed_ns) {
    bool last = pairs >= stopping->max_pairs || isinf(elapsed_ns) ||
                (pairs >= stopping->min_pairs && elapsed_ns >= stopping->max_time_ns);
    if (!last && (pairs < stopping->min_pairs || pairs < stopping->next_look))
        return 0;
    last = last || (stopping->looks_since_slower && stopping->looks_since_slower >= stopping->looks_after_slower);
    stopping->risks = stopping->min_pairs == stopping->max_pairs ? RISKS_FIXED : SEQUENTIAL;
    if (stopping->most_risk > 0)
        stopping->risks.change = fmin(stopping->risks.change, stopping->most_risk);
    if (!last) {
        /* 1/5, 2/15, 2/21 and so on add up to 1. */
        double share = 4.0 / ((stopping->looks + 4) * (stopping->looks + 5));
        stopping->risks.change *= share;
        stopping->risks.same *= share;
        stopping->looks++;
        stopping->next_look = (uint64_t)ceil((double)pairs * LOOK_SPACING);
    }
    enum verdict total = VERDICT_SAME;
    int status = judge(evidence, stopping->risks);
    status = status ? status : judge_total(evidence, stopping->risks, &total);
    if (status < 0)
        return status;
    stopping->looks_after_slower = looks_after_regression(&evidence->comparison, total);
    stopping->looks_since_slower = stopping->looks_after_slower ? stopping->looks_since_slower + 1 : 0;
    bool slight_rows_matter = stopping->every_row_matters || elapsed_ns < stopping->max_time_ns * SLIGHT_TIME;
    return last ||
           (mark_settled(evidence, stopping->looks < LOOKS_FOR_TAILS, slight_rows_matter) && total != VERDICT_UNCLEAR);
}
