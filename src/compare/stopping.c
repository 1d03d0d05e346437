#include "compare/stopping.h"

#include <math.h>

/*
 * The last look has this standard, and the early ones share another like it, which keeps false alarms under 1%.
 * Stopping favours runs whose spread is small by luck, so an interval needs 96% on paper to cover 95%.
 */
static const struct standard SEQUENTIAL = {.change = 0.004, .same = 0.02, .interval = 0.02};
static const double LOOK_SPACING = 1.4;
/* A regression settles the exit status. The rest gets a while longer, to show where else it lies. */
enum { LOOKS_AFTER_SLOWER = 3 };
/* The first pairs seldom hold enough slow samples to prove a changed tail. */
enum { LOOKS_FOR_TAILS = 5 };

/* Returns whether all rows are. */
static bool mark_settled(struct evidence *evidence, bool tails_matter) {
    bool all = true;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        enum verdict verdict = evidence->comparison.rows.items[i].verdict;
        row->settled = !row->gates || verdict == VERDICT_SLOWER ||
                       (verdict != VERDICT_UNCLEAR && !(tails_matter && tail_is_doubtful(evidence, i)));
        all &= row->settled;
    }
    return all;
}

int stopping_check(struct stopping *stopping, struct evidence *evidence, uint64_t pairs, double elapsed_ns) {
    bool last = pairs >= stopping->max_pairs || isinf(elapsed_ns) ||
                (pairs >= stopping->min_pairs && elapsed_ns >= stopping->max_time_ns);
    if (!last && (pairs < stopping->min_pairs || pairs < stopping->next_look))
        return 0;
    last = last || stopping->looks_since_slower == LOOKS_AFTER_SLOWER;
    stopping->standard = stopping->min_pairs == stopping->max_pairs ? STANDARD_FIXED : SEQUENTIAL;
    if (!last) {
        /* 1/5, 2/15, 2/21 and so on add up to 1. */
        double share = 4.0 / ((stopping->looks + 4) * (stopping->looks + 5));
        stopping->standard.change *= share;
        stopping->standard.same *= share;
        stopping->looks++;
        stopping->next_look = (uint64_t)ceil((double)pairs * LOOK_SPACING);
    }
    int status = judge(evidence, stopping->standard);
    if (status < 0)
        return status;
    bool slower = comparison_count(&evidence->comparison, VERDICT_SLOWER) > 0;
    stopping->looks_since_slower = slower ? stopping->looks_since_slower + 1 : 0;
    return last || mark_settled(evidence, stopping->looks < LOOKS_FOR_TAILS);
}
