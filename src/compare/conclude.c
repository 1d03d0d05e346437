#include "compare/conclude.h"
#include "compare/doubts.h"
#include "compare/functions.h"
#include "compare/waiting.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A log does not say where it was written. */
static bool describe_machine(struct text *out, const struct run *run) {
    if (!run->host || !*run->host)
        return false;
    text_clear(out);
    text_printf(out, "%s (%s", run->host, run->cpu && *run->cpu ? run->cpu : "unknown CPU");
    /* A rank knows only the cores that it is bound to. */
    text_printf(out, run->job ? ")" : ", %u cores)", run->cores);
    return true;
}

int conclude_origins(struct comparison *comparison, const struct profile profiles[SIDE_COUNT]) {
    struct text first = {0}, other = {0};
    bool known[SIDE_COUNT] = {false, false}, differ = false;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < profiles[side].runs.count && !differ; i++)
            if (describe_machine(first.length ? &other : &first, profiles[side].runs.items[i])) {
                known[side] = true;
                differ = other.length && strcmp(text_string(&first), text_string(&other)) != 0;
            }
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        for (size_t i = 0; i < profiles[side].runs.count; i++)
            disturbance_add(&comparison->disturbances[side], profiles[side].runs.items[i]);
    struct profile *notes = &comparison->profile;
    int status = profile_note(notes, NOTE_REMARK,
                              "The data are unpaired, so a drift of the machine counts as change; --run cancels it.");
    if (status == 0 && differ)
        status = profile_note(notes, NOTE_WARNING, "the machines differ: %s and %s", text_string(&first),
                              text_string(&other));
    else if (status == 0 && known[SIDE_OLD] && known[SIDE_NEW])
        status = profile_note(notes, NOTE_REMARK, "Both sides ran on the same machine, %s.", text_string(&first));
    else if (status == 0)
        status = profile_note(notes, NOTE_REMARK, "The files do not say whether both sides ran on the same machine.");
    text_finish(&first);
    text_finish(&other);
    return status;
}

/* Counts in `fresh` what failed on this side alone. */
static int note_failures(struct evidence *evidence, enum side side, size_t own_count, size_t other_count,
                         size_t *fresh) {
    struct profile *other = &evidence->failures[side == SIDE_OLD ? SIDE_NEW : SIDE_OLD];
    int status = 0;
    for (size_t i = 0; i < own_count && status == 0; i++) {
        const struct series *failed = evidence->failures[side].series.items[i];
        const struct series *twin =
            profile_series(other, profile_labels(other, NULL, failed->labels->items, failed->labels->count),
                           profile_import_path(other, failed->path), profile_metric(other, &metric_call_time));
        if (!twin)
            return -ENOMEM;
        bool alone = other->series.count > other_count && twin == other->series.items[other->series.count - 1];
        *fresh += alone;
        struct text name = {0};
        describe_row(&name, failed->labels, failed->path);
        status = profile_note(&evidence->comparison.profile, NOTE_WARNING, "%s %s", text_string(&name),
                              !alone             ? "failed on both sides"
                              : side == SIDE_NEW ? "newly fails: it failed on the new side"
                                                 : "failed on the old side only");
        text_finish(&name);
    }
    return status;
}

/* Returns how many rows are above the limit. A row that has an interval keeps its verdict. */
static size_t gate_plainly(struct comparison *comparison, double limit) {
    size_t above = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct comparison_row *row = &comparison->rows.items[i];
        double worse = row->at_floor || row->incomplete || row->unjudged ? NAN : comparison_row_worsening(row);
        above += row->gates && worse > limit;
        row->plain = !isnan(worse) && isnan(row->low);
        if (row->plain)
            row->verdict = worse > limit ? VERDICT_SLOWER : worse < -limit ? VERDICT_FASTER : VERDICT_SAME;
    }
    return above;
}

/* Depth first, and siblings as they first came. */
static int order_paths(const struct path *left, const struct path *right) {
    int by_depth = order_of(left->depth, right->depth);
    while (left->depth > right->depth)
        left = left->parent;
    while (right->depth > left->depth)
        right = right->parent;
    for (; left->parent != right->parent; left = left->parent)
        right = right->parent;
    return left == right ? by_depth : order_of(left->index, right->index);
}

static int order_rows(const void *left_address, const void *right_address) {
    const struct comparison_row *left = left_address, *right = right_address;
    if (left->labels != right->labels)
        return order_of(left->labels->index, right->labels->index);
    if (left->path != right->path)
        return order_paths(left->path, right->path);
    if (left->metric->main != right->metric->main)
        return left->metric->main ? -1 : 1;
    return order_of(left->metric->index, right->metric->index);
}

struct verdict_counts {
    size_t gating, compared, judged, slower;
    size_t unproved; /* unclear although the interval lies beyond the threshold */
    size_t suspect;  /* unclear, with a change beyond the threshold and an interval that leaves out 0 */
    size_t unclear;
    size_t rounded; /* unclear for want of digits */
    size_t blank;   /* printed as 0 on both sides */
    size_t at_floor;
    size_t harmless; /* slower, but of a metric that does not gate */
};

static struct verdict_counts count_verdicts(const struct comparison *comparison) {
    struct verdict_counts counts = {0};
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        counts.harmless += !row->gates && row->kind == COMPARISON_SERIES && row->verdict == VERDICT_SLOWER;
        if (!row->gates)
            continue;
        counts.gating++;
        counts.unclear += row->verdict == VERDICT_UNCLEAR;
        counts.slower += row->verdict == VERDICT_SLOWER;
        counts.suspect += !row->rounded && !row->disturbed && comparison_row_looks_slower(row, comparison->threshold);
        counts.rounded += row->rounded && row->verdict == VERDICT_UNCLEAR;
        counts.blank += row->rounded && row->old == 0 && row->new == 0;
        counts.at_floor += row->at_floor && row->verdict == VERDICT_UNCLEAR;
        if (!isnan(row->change))
            counts.compared++;
        if (!isnan(row->low) || row->plain)
            counts.judged++;
        counts.unproved += !row->disturbed && row->verdict == VERDICT_UNCLEAR &&
                           (row->low > comparison->threshold || row->high < -comparison->threshold);
    }
    return counts;
}

static int explain(struct comparison *comparison, struct verdict_counts counts, bool names_metrics) {
    struct profile *notes = &comparison->profile;
    if (counts.gating == 0)
        return profile_note(notes, NOTE_WARNING, "there is no row to judge; --metric and --filter choose the rows");
    if (counts.compared == 0)
        return profile_note(notes, NOTE_WARNING,
                            "the two sides have no row with the same name, labels and unit; --merge LABEL sets one "
                            "aside, such as a commit");
    int status = 0;
    if (counts.judged < counts.compared)
        status =
            profile_note(notes, NOTE_WARNING, "%s",
                         comparison->paired
                             ? "a verdict needs at least two pairs of runs"
                             : "one run on a side is too few for a verdict, since the samples of one process are "
                               "not independent; give more runs, say --independent if each sample had its own process, "
                               "or gate on the plain change with --fail-above 10%");
    if (status == 0 && counts.unproved)
        status = profile_note(notes, NOTE_REMARK,
                              "An interval is for its row alone. `unclear` beside one that lies beyond the threshold "
                              "means that it could be chance %s.",
                              comparison->paired ? "among so many rows and looks"
                                                 : "among so many rows, or in runs that overlap");
    if (status == 0 && counts.suspect)
        status = profile_note(notes, NOTE_REMARK, "%zu unclear %s slower; %s would tell.", counts.suspect,
                              counts.suspect == 1 ? "row looks" : "rows look",
                              comparison->paired ? "more pairs (--max-time, or -r)" : "more runs");
    if (status == 0 && counts.rounded)
        status = profile_note(notes, NOTE_REMARK, "%zu unclear %s printed with too few digits to tell.", counts.rounded,
                              counts.rounded == 1 ? "row was" : "rows were");
    if (status == 0 && counts.at_floor)
        status = profile_note(
            notes, NOTE_REMARK,
            "A peak under 3 MiB may be that of the process that started the command, so it shows no change.");
    if (status == 0 && counts.harmless && !counts.slower && !names_metrics)
        status = profile_note(
            notes, NOTE_REMARK,
            "The metrics that got worse do not count for the exit status; name them with --metric if they should.");
    return status;
}

static int note_assumed_directions(struct evidence *evidence) {
    int status = 0;
    const struct metric *noted = NULL;
    for (size_t i = 0; status == 0 && i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        if (!row->gates || row->metric->better != BETTER_NEITHER || row->metric == noted)
            continue;
        noted = row->metric;
        const char *name = row->is_plain_number ? row->path->name : row->metric->name;
        status = profile_note(
            &evidence->comparison.profile, NOTE_REMARK,
            "Nothing says which way is better for %s%s, so lower was assumed; --higher-is-better %s says otherwise.",
            row->is_plain_number ? "plain numbers such as " : "", name, name);
    }
    return status;
}

/* A derived metric is news only where it moved and the main one, which the sorting put before it, did not move so. */
static void drop_repetitions(struct comparison *comparison) {
    struct comparison_row lead = {0};
    size_t kept = 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->metric->main)
            lead = *row;
        bool repeats = row->path == lead.path && row->labels == lead.labels && row->verdict == lead.verdict;
        if (!row->hidden && (!row->derived || (comparison_row_has_moved(row) && !repeats)))
            comparison->rows.items[kept++] = *row;
    }
    comparison->rows.count = kept;
}

int conclude(struct evidence *evidence, struct risks risks, struct gate gate, enum outcome *outcome) {
    struct comparison *comparison = &evidence->comparison;
    const struct view *view = evidence->settings.view;
    size_t failed[] = {evidence->failures[SIDE_OLD].series.count, evidence->failures[SIDE_NEW].series.count};
    size_t newly_failed = 0, mended = 0, doubts = 0, series = comparison->rows.count;
    waiting_excuse_rows(evidence);
    if (summary_finish(&evidence->summaries[SIDE_OLD], view, "old", &comparison->profile) < 0 ||
        summary_finish(&evidence->summaries[SIDE_NEW], view, "new", &comparison->profile) < 0 ||
        note_failures(evidence, SIDE_NEW, failed[SIDE_NEW], failed[SIDE_OLD], &newly_failed) < 0 ||
        note_failures(evidence, SIDE_OLD, failed[SIDE_OLD], failed[SIDE_NEW], &mended) < 0 ||
        doubts_note(evidence, &doubts) < 0 || note_assumed_directions(evidence) < 0 || judge_tails(evidence) < 0 ||
        judge_summaries(evidence, view->total, risks) < 0 || waiting_note(comparison, &doubts) < 0 ||
        doubts_note_missing_lives(evidence, &doubts) < 0 || doubts_note_shorter_lives(evidence, &doubts) < 0 ||
        functions_note_starts(evidence, &doubts) < 0 || functions_note_moves(evidence) < 0 ||
        doubts_note_rare_runs(evidence, &doubts) < 0 || doubts_note_unreached(comparison, &doubts) < 0 ||
        doubts_note_grave(evidence, gate.fail_above, &doubts) < 0)
        return -ENOMEM;
    if (series)
        qsort(comparison->rows.items, series, sizeof *comparison->rows.items, order_rows);
    drop_repetitions(comparison);
    size_t above = gate.fail_above ? gate_plainly(comparison, *gate.fail_above) : 0;
    if (above && profile_note(&comparison->profile, NOTE_WARNING, "%zu %s worse by more than %g%%", above,
                              above == 1 ? "row is" : "rows are", *gate.fail_above * 100) < 0)
        return -ENOMEM;
    struct verdict_counts counts = count_verdicts(comparison);
    if (!counts.slower && doubts_note_longer_runs(evidence, gate.fail_above, &doubts) < 0)
        return -ENOMEM;
    bool unclear =
        counts.judged == 0 || counts.blank == counts.gating || doubts || (gate.fail_unclear && counts.unclear);
    *outcome = newly_failed || evidence->crashed ? OUTCOME_FAILURE
               : above || counts.slower          ? OUTCOME_REGRESSION
               : unclear                         ? OUTCOME_UNCLEAR
                                                 : OUTCOME_PASS;
    return headline_make(evidence, *outcome, above ? *gate.fail_above : NAN) < 0
               ? -ENOMEM
               : explain(comparison, counts, view->metrics.count > 0);
}
