/*
 * A rate mostly repeats its time, and the sizes inside a slope repeat its line. To let them all gate would multiply the
 * rows that share the risk, but a halved rate at an equal time, or a step at one size, must not pass.
 */
#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static bool is_watched(const struct evidence_row *row) {
    return !row->gates && (row->is_inner_point || row->metric->better == BETTER_HIGHER);
}

static double limit_of(const struct comparison *comparison) {
    return fmax(LARGE_LOSS, comparison->threshold);
}

/* A single run has no interval. Its rate can be taken as it is, but among its many sizes one is always disturbed. */
static double least_worsening(const struct evidence_row *known, const struct comparison_row *row) {
    if (isnan(row->low) && !known->is_inner_point)
        return comparison_row_worsening(row);
    return comparison_row_least_worsening(row);
}

static void make_gate(struct comparison_row *row) {
    row->gates = true;
    row->hidden = row->derived = false;
}

/* A rate that looks over the limit, and is worse by more than chance, but whose interval does not prove the limit. */
static int judge_doubtful_rate(const struct evidence *evidence, struct evidence_row *known, struct comparison_row *row,
                               struct risks risks) {
    struct change change;
    if (change_estimate(&change, known, evidence->comparison.paired, OBSERVED_FIGURE) < 0)
        return -ENOMEM;
    double chance = estimate_test_below(change.estimate, 0);
    /* That the sides overlap tells only where the old one varies by itself. */
    if (evidence->uneven_rates && chance < change.overlap)
        chance = change.overlap;
    known->looks_worse = chance * (double)(1 + evidence->uneven_rates) < risks.interval;
    if (known->looks_worse) {
        make_gate(row);
        row->verdict = VERDICT_UNCLEAR;
    }
    return 0;
}

/* `shown` is the worst loss among the gating rows of its name, under any labels. */
static int judge_watched(struct evidence *evidence, size_t index, double shown, struct risks risks) {
    struct evidence_row *known = evidence->rows.items[index];
    struct comparison_row *row = &evidence->comparison.rows.items[index];
    double limit = limit_of(&evidence->comparison);
    const struct comparison_row *main_row = evidence_main(evidence, known);
    /* The same name under other labels is another measurement, whose loss says nothing of this rate. */
    if (main_row && !known->is_inner_point)
        shown = fmax(comparison_row_loss(main_row), 0);
    bool is_news = comparison_row_worsening(row) > limit && comparison_row_loss(row) > 2 * shown;
    /* Among many rates that vary, the interval of one is often over the limit, so it needs its verdict too. */
    bool is_shown = row->verdict == VERDICT_SLOWER || isnan(row->low) || known->is_inner_point;
    if (is_news && is_shown && least_worsening(known, row) > limit)
        make_gate(row);
    if (known->is_inner_point || row->gates)
        return 0;
    /* Where the main metric already stops the comparison, the rate's bad runs would say the same again. */
    if (!main_row || (main_row->verdict != VERDICT_SLOWER &&
                      evidence->rows.items[main_row - evidence->comparison.rows.items]->rare.finding < RARE_SUSPECTED))
        judge_rare_runs(evidence, known, row, risks);
    if (known->rare.finding < RARE_SUSPECTED)
        return is_news ? judge_doubtful_rate(evidence, known, row, risks) : 0;
    make_gate(row);
    return 0;
}

int judge_large_losses(struct evidence *evidence, struct risks risks) {
    struct comparison *comparison = &evidence->comparison;
    double *shown = calloc(comparison->profile.paths.count + 1, sizeof *shown);
    if (!shown)
        return -ENOMEM;
    const struct comparison_row *rows = comparison->rows.items;
    for (size_t i = 0; i < evidence->rows.count; i++)
        if (rows[i].gates)
            shown[rows[i].path->index] = fmax(shown[rows[i].path->index], comparison_row_loss(&rows[i]));
    int status = 0;
    for (size_t i = 0; status == 0 && i < evidence->rows.count; i++) {
        evidence->rows.items[i]->looks_worse = false;
        if (is_watched(evidence->rows.items[i]))
            status = judge_watched(evidence, i, shown[rows[i].path->index], risks);
    }
    free(shown);
    return status;
}

bool large_loss_is_doubtful(const struct evidence *evidence, size_t index) {
    const struct evidence_row *known = evidence->rows.items[index];
    const struct comparison_row *row = &evidence->comparison.rows.items[index];
    if (!is_watched(known) || (row->gates && row->verdict == VERDICT_SLOWER))
        return false;
    return known->rare.is_hinted || known->looks_worse ||
           comparison_row_is_suspect(row, limit_of(&evidence->comparison));
}
