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

int judge_large_losses(struct evidence *evidence) {
    struct comparison *comparison = &evidence->comparison;
    double *shown = calloc(comparison->profile.paths.count + 1, sizeof *shown); /* the worst loss under each name */
    if (!shown)
        return -ENOMEM;
    struct comparison_row *rows = comparison->rows.items;
    for (size_t i = 0; i < evidence->rows.count; i++)
        if (rows[i].gates)
            shown[rows[i].path->index] = fmax(shown[rows[i].path->index], comparison_row_loss(&rows[i]));
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *known = evidence->rows.items[i];
        if (is_watched(known) && least_worsening(known, &rows[i]) > limit_of(comparison) &&
            comparison_row_loss(&rows[i]) > 2 * shown[rows[i].path->index])
            rows[i].gates = true, rows[i].hidden = rows[i].derived = false;
    }
    free(shown);
    return 0;
}

bool large_loss_is_doubtful(const struct evidence *evidence, size_t index) {
    return is_watched(evidence->rows.items[index]) &&
           comparison_row_is_suspect(&evidence->comparison.rows.items[index], limit_of(&evidence->comparison));
}
