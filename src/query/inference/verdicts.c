/* Intervals and verdicts for rows against their baselines, by the tests that `stint compare` uses on saved runs. */
#include "query/inference/relation.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The one-sided chance of a wrong verdict among all rows, and of the truth lying beyond one end of an interval. */
static const double VERDICT_RISK = 0.025;

/* A sweep's commands take turns. Any other runs may have met a machine that had drifted. */
double table_threshold(const struct table *table) {
    for (size_t i = 0; i < table->names.metrics.count; i++)
        if (table->names.metrics.items[i]->each == SAMPLE_RUN)
            return 0.01;
    return 0.05;
}

struct verdict_tests {
    run_figures own, base;
    double threshold;
    double *slower, *faster; /* a chance for each relation */
};

static int verdicts_test(struct verdict_tests *tests, struct row_relation *relation, size_t index) {
    tests->slower[index] = tests->faster[index] = NAN;
    struct row *row = relation->row;
    int status = row_run_figures(row, &tests->own);
    status = status ? status : row_run_figures(relation->baseline, &tests->base);
    if (status || row == relation->baseline || tests->own.count < 2 || tests->base.count < 2)
        return status;
    double step = fmax(row_figure_step(row, tests->own.count), row_figure_step(relation->baseline, tests->base.count));
    struct change change = change_between(tests->base.items, tests->base.count, tests->own.items, tests->own.count,
                                          (struct change_method){.step = step});
    if (!change.logarithmic)
        return 0;
    /* Few samples may come out alike in all runs, and hide their error. */
    change.estimate.error =
        fmax(change.estimate.error, hypot(row_sampling_error(row), row_sampling_error(relation->baseline)));
    double centre = row->metric->better == BETTER_HIGHER ? change.estimate.centre : -change.estimate.centre;
    /* The ratio is one of medians, which now and then lies outside the interval for that of trimmed means. */
    double margin = estimate_margin(change.estimate, VERDICT_RISK), ratio = relation_ratio(relation);
    relation->low = fmin(exp(centre - margin), ratio);
    relation->high = fmax(exp(centre + margin), ratio);
    relation->verdict = change_is_within(&change, tests->threshold, VERDICT_RISK) ? VERDICT_SAME : VERDICT_UNCLEAR;
    tests->slower[index] = change_test(&change, row->metric, VERDICT_SLOWER, tests->threshold);
    tests->faster[index] = change_test(&change, row->metric, VERDICT_FASTER, tests->threshold);
    return 0;
}

int relations_judge(const struct table *table, struct row_relation *const *relations, size_t count, double choices) {
    double *chances = calloc(2 * count + 1, sizeof *chances);
    if (!chances)
        return -ENOMEM;
    struct verdict_tests tests = {.threshold = table_threshold(table), chances, chances + count};
    int status = 0;
    for (size_t i = 0; !status && i < count; i++)
        status = verdicts_test(&tests, relations[i], i);
    status = status ? status : holm_adjust(tests.slower, count);
    status = status ? status : holm_adjust(tests.faster, count);
    for (size_t i = 0; !status && i < count; i++)
        if (fmin(tests.slower[i], tests.faster[i]) < VERDICT_RISK / choices)
            relations[i]->verdict = tests.slower[i] < tests.faster[i] ? VERDICT_SLOWER : VERDICT_FASTER;
    free(tests.own.items);
    free(tests.base.items);
    free(chances);
    return status;
}
