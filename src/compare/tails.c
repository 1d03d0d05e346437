/* A median, or a trimmed mean over runs, does not see one slow sample in twenty. */
#include "compare/doubts.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Tails are noisy, so only a large move is worth a note. */
static const double TAIL_THRESHOLD = 0.1, PLAIN_TAIL_THRESHOLD = 0.25, SLOW_RISK = 0.01, SLOW_DOUBT = 0.2;

static int note(struct comparison *comparison, const struct comparison_row *row, struct text *finding, bool is_worse) {
    struct text name = {0};
    describe_row(&name, row->labels, row->path);
    int status = profile_note(&comparison->profile, NOTE_WARNING, "the tail of %s changed: %s", text_string(&name),
                              text_string(finding));
    text_finish(&name);
    text_finish(finding);
    return status || !is_worse ? status
                               : doubts_add_caveat(comparison, "The tail of ", row->labels, row->path, " looks worse");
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
    return note(comparison, row, &finding, comparison_row_worsening(tail) > 0);
}

/* Counts the slow traded samples, or else the slow runs, and returns the chance of so many on the new side. */
static double test_slow(const struct evidence *evidence, size_t index, struct slow_samples counts[SIDE_COUNT]) {
    const struct evidence_row *row = evidence->rows.items[index];
    const struct comparison_row *judged = &evidence->comparison.rows.items[index];
    const double typical[] = {judged->old, judged->new};
    bool is_rate = row->metric->better == BETTER_HIGHER;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        counts[side] = row->traded[side];
        for (size_t i = 0; i < judged->runs[side] && !row->traded[side].all; i++) {
            double figure = row->sides[side].items[i].figure;
            counts[side].all++;
            /* After a large gain, a run that is still better than the old ones has lost nothing. */
            counts[side].slow += is_rate ? figure < fmin(typical[side] / SLOW_FACTOR, judged->old)
                                         : figure > fmax(typical[side] * SLOW_FACTOR, judged->old);
        }
    }
    if (is_rate && row->traded->all)
        return 1; /* only the samples above the typical one were counted */
    return hypergeometric_tail(counts[SIDE_NEW].slow, counts[SIDE_OLD].slow + counts[SIDE_NEW].slow,
                               counts[SIDE_NEW].all, counts[SIDE_OLD].all + counts[SIDE_NEW].all);
}

static double slow_risk(const struct evidence *evidence) {
    return SLOW_RISK / (double)evidence->gating;
}

bool tail_is_doubtful(const struct evidence *evidence, size_t index) {
    struct slow_samples counts[SIDE_COUNT];
    double chance = test_slow(evidence, index, counts);
    return !metric_is_sampled(evidence->rows.items[index]->metric) && chance < SLOW_DOUBT &&
           chance >= slow_risk(evidence);
}

static int note_slow(struct evidence *evidence, size_t index) {
    struct slow_samples counts[SIDE_COUNT];
    if (test_slow(evidence, index, counts) >= slow_risk(evidence))
        return 0;
    struct text finding = {0};
    bool is_rate = evidence->rows.items[index]->metric->better == BETTER_HIGHER;
    text_printf(&finding, "%zu of %zu new %s were over %.0f%% %s the typical one, against %zu of %zu old ones",
                counts[SIDE_NEW].slow, counts[SIDE_NEW].all,
                evidence->rows.items[index]->traded->all ? "samples" : "runs",
                (is_rate ? 1 - 1 / SLOW_FACTOR : SLOW_FACTOR - 1) * 100, is_rate ? "below" : "above",
                counts[SIDE_OLD].slow, counts[SIDE_OLD].all);
    return note(&evidence->comparison, &evidence->comparison.rows.items[index], &finding, true);
}

int judge_tails(struct evidence *evidence) {
    struct comparison *comparison = &evidence->comparison;
    size_t count = evidence->rows.count;
    struct change *changes = calloc(count + 1, sizeof *changes);
    struct comparison_row *tails = calloc(count + 1, sizeof *tails);
    int status = changes && tails ? 0 : -ENOMEM;
    for (size_t i = 0; i < count && status == 0; i++)
        status = change_estimate(&changes[i], evidence->rows.items[i], comparison->paired, OBSERVED_TAIL);
    if (status == 0)
        status = judge_rows(tails, evidence->rows.items, changes, count, fmax(TAIL_THRESHOLD, comparison->threshold),
                            RISKS_FIXED);
    for (size_t i = 0; i < count && status == 0; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (evidence->rows.items[i]->gates && !metric_is_sampled(row->metric) &&
            (status = note_percentile(comparison, row, &tails[i])) == 0 &&
            evidence->rows.items[i]->rare.finding == RARE_NONE)
            status = note_slow(evidence, i);
    }
    free(changes);
    free(tails);
    return status;
}
