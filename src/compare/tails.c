/* A median, or a trimmed mean over runs, does not see one slow sample in twenty. */
#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Tails are noisy, so only a large move is worth a note. */
static const double TAIL_THRESHOLD = 0.1, PLAIN_TAIL_THRESHOLD = 0.25, SLOW_RUN_FACTOR = 1.25, SLOW_RUN_RISK = 0.01;

static int note(struct comparison *comparison, const struct comparison_row *row, struct text *finding) {
    struct text name = {0};
    describe_row(&name, row->labels, row->path);
    int status = profile_note(&comparison->profile, NOTE_WARNING, "the tail of %s changed: %s", text_string(&name),
                              text_string(finding));
    text_finish(&name);
    text_finish(finding);
    return status;
}

static int note_percentile(struct comparison *comparison, const struct comparison_row *row,
                           const struct comparison_row *tail) {
    bool untested = isnan(tail->low);
    bool moved = untested ? fabs(tail->change) > PLAIN_TAIL_THRESHOLD
                          : tail->verdict == VERDICT_SLOWER || tail->verdict == VERDICT_FASTER;
    if (!moved || !(fabs(tail->change - row->change) > TAIL_THRESHOLD) || (tail->verdict == row->verdict && !untested))
        return 0;
    struct text finding = {0};
    text_printf(&finding, "p99 by %+.0f%%%s; --stat p99 judges it", tail->change * 100,
                untested ? " in these runs" : "");
    return note(comparison, row, &finding);
}

static int note_slow_runs(struct comparison *comparison, const struct comparison_row *judged,
                          const struct evidence_row *row, size_t tests) {
    const double typical[] = {judged->old, judged->new};
    size_t slow[SIDE_COUNT] = {0, 0};
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < judged->runs[side]; i++)
            slow[side] += row->sides[side].items[i].figure > typical[side] * SLOW_RUN_FACTOR;
    double chance = hypergeometric_tail(slow[SIDE_NEW], slow[SIDE_OLD] + slow[SIDE_NEW], judged->runs[SIDE_NEW],
                                        judged->runs[SIDE_OLD] + judged->runs[SIDE_NEW]);
    if (chance * (double)tests >= SLOW_RUN_RISK || row->metric->better == BETTER_HIGHER)
        return 0;
    struct text finding = {0};
    text_printf(&finding, "%zu of %zu new runs were over %.0f%% above the typical one, against %zu of %zu old runs",
                slow[SIDE_NEW], judged->runs[SIDE_NEW], (SLOW_RUN_FACTOR - 1) * 100, slow[SIDE_OLD],
                judged->runs[SIDE_OLD]);
    return note(comparison, judged, &finding);
}

int judge_tails(struct evidence *evidence) {
    struct comparison *comparison = &evidence->comparison;
    size_t count = evidence->rows.count, gating = 0;
    struct change *changes = calloc(count + 1, sizeof *changes);
    struct comparison_row *tails = calloc(count + 1, sizeof *tails);
    int status = changes && tails ? 0 : -ENOMEM;
    for (size_t i = 0; i < count && status == 0; i++) {
        status = change_estimate(&changes[i], evidence->rows.items[i], comparison->paired, OBSERVED_TAIL);
        gating += evidence->rows.items[i]->gates;
    }
    if (status == 0)
        status = judge_rows(tails, evidence->rows.items, changes, count, fmax(TAIL_THRESHOLD, comparison->threshold),
                            STANDARD_FIXED);
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->gates && (status = note_percentile(comparison, row, &tails[i])) == 0)
            status = note_slow_runs(comparison, row, evidence->rows.items[i], gating);
    }
    free(changes);
    free(tails);
    return status;
}
