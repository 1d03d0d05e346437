/* A rate falls with every stall of the machine. Only where its time does not rise with it was less work done. */
#include "compare/judge.h"

#include <math.h>

bool can_count_collapses(const struct evidence *evidence, const struct evidence_row *row) {
    /* A figure that --stat chose may miss a stall which the rate has, and independent samples have no run. */
    if (row->metric->main || row->metric->better != BETTER_HIGHER || evidence->settings.statistic.name[0] ||
        evidence->settings.independent)
        return false;
    const struct comparison_row *main_row = evidence_main(evidence, row);
    return main_row && main_row->old > 0 && evidence->comparison.rows.items[row->index].old > 0;
}

/* NaN if the run lacks the row. */
static double figure_in_run(const struct evidence_row *row, enum side side, size_t run) {
    for (size_t i = 0; i < row->sides[side].count; i++)
        if (row->sides[side].items[i].run == run)
            return row->sides[side].items[i].figure;
    return NAN;
}

size_t count_collapses(const struct evidence *evidence, const struct evidence_row *rate, enum side side,
                       double factor) {
    const struct comparison_row *rows = evidence->comparison.rows.items, *main_row = evidence_main(evidence, rate);
    size_t count = 0;
    for (size_t i = 0; i < rate->sides[side].count; i++) {
        const struct observation *run = &rate->sides[side].items[i];
        double loss = log(rows[rate->index].old / run->figure);
        if (!(loss > log(factor)))
            continue;
        double rise = log(figure_in_run(evidence->rows.items[main_row - rows], side, run->run) / main_row->old);
        count += loss > 2 * (main_row->metric->better == BETTER_HIGHER ? -rise : rise);
    }
    return count;
}
