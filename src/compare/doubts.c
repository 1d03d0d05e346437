#include "compare/doubts.h"

#include "profile/quantity.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

int doubts_add_caveat(struct comparison *comparison, const char *before, const struct label_set *labels,
                      const struct path *path, const char *after) {
    if (comparison->caveat)
        return 0;
    struct text words = {0};
    text_add(&words, before);
    describe_row(&words, labels, path);
    text_add(&words, after);
    comparison->caveat = profile_text(&comparison->profile, words.bytes, words.length);
    return text_finish(&words) < 0 || !comparison->caveat ? -ENOMEM : 0;
}

/* A median does not see that there are many more calls. */
static int note_more_samples(struct evidence *evidence) {
    const struct evidence_row *worst = NULL;
    double worst_factor = 0;
    size_t count = 0;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        double factor = row->most_samples[SIDE_OLD]
                            ? (double)row->least_samples[SIDE_NEW] / (double)row->most_samples[SIDE_OLD]
                            : 0;
        if (!row->gates || factor < 2)
            continue;
        count++;
        worst = factor > worst_factor ? row : worst;
        worst_factor = fmax(factor, worst_factor);
    }
    if (!worst)
        return 0;
    if (doubts_add_caveat(&evidence->comparison, "", worst->labels, worst->path, " occurs at least twice as often") < 0)
        return -ENOMEM;
    struct text words = {0};
    describe_row(&words, worst->labels, worst->path);
    text_add(&words, " occurs at least ");
    quantity_write_count(&words, worst->least_samples[SIDE_NEW]);
    text_add(&words, " times in each new run, and at most ");
    quantity_write_count(&words, worst->most_samples[SIDE_OLD]);
    text_add(&words, " in an old one");
    if (count > 1)
        text_printf(&words, "; %zu more %s at least twice as often", count - 1,
                    count == 2 ? "row occurs" : "rows occur");
    int status = profile_note(&evidence->comparison.profile, NOTE_WARNING, "%s", text_string(&words));
    return text_finish(&words) < 0 ? -ENOMEM : status;
}

static int note_rare_row(struct evidence *evidence, const struct evidence_row *row, size_t *count) {
    const struct rare_runs *rare = &row->rare;
    struct profile *notes = &evidence->comparison.profile;
    const struct path *path = row->path ? row->path : profile_path(notes, NULL, "the total", NULL);
    if (!path || doubts_add_caveat(&evidence->comparison, "Rare runs of ", row->labels, path, " look worse") < 0)
        return -ENOMEM;
    *count += rare->finding == RARE_SUSPECTED;
    struct text words = {0};
    describe_row(&words, row->labels, path);
    if (!row->metric->main)
        text_printf(&words, ", by their %s,", row->metric->name);
    if (rare->factor > 0) {
        text_printf(&words, " were over %g times as bad as their partners", rare->factor);
    } else {
        text_add(&words, row->metric->better == BETTER_HIGHER ? " were under "
                         : unit_is_time(row->metric->unit)    ? " took over "
                                                              : " were over ");
        quantity_write(&words, rare->bound, row->metric->unit, (struct quantity_style){0});
    }
    int status =
        profile_note(notes, NOTE_WARNING, "%zu of %zu new runs of %s, against %zu old ones; %s", rare->counts[SIDE_NEW],
                     row->sides[SIDE_NEW].count, text_string(&words), rare->counts[SIDE_OLD],
                     rare->finding == RARE_PROVED ? "its change is that of the plain means"
                                                  : "more runs would tell whether that is chance");
    return text_finish(&words) < 0 ? -ENOMEM : status;
}

int doubts_note_rare_runs(struct evidence *evidence, size_t *count) {
    int status = 0;
    bool has_any = false;
    for (size_t i = 0; status == 0 && i < evidence->rows.count; i++)
        if (evidence->rows.items[i]->rare.finding != RARE_NONE) {
            has_any = true;
            status = note_rare_row(evidence, evidence->rows.items[i], count);
        }
    /* A total's mere warning would repeat that of its row. */
    for (size_t i = 0; status == 0 && i < evidence->totals.count; i++)
        if (evidence->totals.items[i]->rare.finding > (has_any ? RARE_SINGLE : RARE_NONE))
            status = note_rare_row(evidence, evidence->totals.items[i], count);
    return status;
}

static int order_by_name(const void *left_address, const void *right_address) {
    const struct comparison_row *left = left_address, *right = right_address;
    if (left->path != right->path)
        return left->path->index < right->path->index ? -1 : 1;
    if (left->labels != right->labels)
        return left->labels->index < right->labels->index ? -1 : 1;
    return (int)right->verdict - (int)left->verdict;
}

static void describe_metric(struct text *words, const struct metric *metric) {
    text_printf(words, "%s %s%s", metric->name, metric->unit[0] ? "in " : "with no unit", metric->unit);
}

/* A row whose unit changed is `removed` and `added`, which would pass however much slower it got. */
static int note_changed_metrics(struct comparison *comparison, size_t *count) {
    ARRAY(struct comparison_row) lone = {0};
    int status = 0;
    for (size_t i = 0; !status && i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->gates && (row->verdict == VERDICT_ADDED || row->verdict == VERDICT_REMOVED))
            status = ARRAY_PUSH(&lone, *row) ? 0 : -ENOMEM;
    }
    array_sort(lone.items, lone.count, sizeof *lone.items, order_by_name);
    struct text words = {0};
    size_t changed = 0;
    for (size_t i = 1; i < lone.count; i++) {
        const struct comparison_row *old = &lone.items[i - 1], *new = &lone.items[i];
        if (old->path != new->path || old->labels != new->labels || old->verdict == new->verdict || changed++)
            continue;
        describe_row(&words, old->labels, old->path);
        text_add(&words, " has ");
        describe_metric(&words, old->metric);
        text_add(&words, " on the old side and ");
        describe_metric(&words, new->metric);
    }
    if (!status && changed)
        status = profile_note(&comparison->profile, NOTE_WARNING, "%s on the new side, so it cannot be compared%s",
                              text_string(&words), changed > 1 ? "; nor can other rows" : "");
    *count += changed;
    free(lone.items);
    return text_finish(&words) < 0 ? -ENOMEM : status;
}

static bool is_removed_rate(const struct comparison_row *row) {
    return row->verdict == VERDICT_REMOVED && !row->metric->main && row->metric->better == BETTER_HIGHER &&
           strstr(row->metric->unit, "/s");
}

/* Among the metrics of one name, the rate that went while the name stayed; or NULL. */
static const struct comparison_row *find_lost_rate(const struct comparison_row *rows, size_t count) {
    const struct comparison_row *rate = NULL;
    bool stays = false, has_main = false;
    for (size_t i = 0; i < count; i++) {
        rate = is_removed_rate(&rows[i]) ? &rows[i] : rate;
        stays |= rows[i].runs[SIDE_NEW] > 0;
        has_main |= rows[i].metric->main;
    }
    /* Where --metric leaves out the main metric, nothing says that the name went too. */
    return rate && (stays || (rate->gates && !has_main)) ? rate : NULL;
}

/* Sources report no rate for a count of 0, which is the worst loss of all, unless the program merely stopped counting.
 */
static int note_lost_rates(struct comparison *comparison, size_t *count) {
    bool has_any = false;
    for (size_t i = 0; i < comparison->rows.count; i++)
        has_any |= is_removed_rate(&comparison->rows.items[i]);
    if (!has_any)
        return 0;
    size_t total = comparison->rows.count, lost = 0;
    struct comparison_row *rows = calloc(total, sizeof *rows);
    if (!rows)
        return -ENOMEM;
    qsort(memcpy(rows, comparison->rows.items, total * sizeof *rows), total, sizeof *rows, order_by_name);
    struct text words = {0};
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && rows[end].path == rows[first].path && rows[end].labels == rows[first].labels)
            end++;
        const struct comparison_row *rate = find_lost_rate(rows + first, end - first);
        if (!rate || lost++)
            continue;
        text_printf(&words, "the %s of ", rate->metric->name);
        describe_row(&words, rate->labels, rate->path);
    }
    *count += lost;
    int status = lost ? profile_note(&comparison->profile, NOTE_WARNING,
                                     "%s is missing on the new side%s, so it fell to 0 or is no longer counted; "
                                     "if that is intended, choose the other metrics with --metric",
                                     text_string(&words), lost > 1 ? ", like the rates of other rows" : "")
                      : 0;
    free(rows);
    return text_finish(&words) < 0 ? -ENOMEM : status;
}

int doubts_note_missing_lives(struct evidence *evidence, size_t *count) {
    bool old_has_lives = evidence->spans.sides[SIDE_OLD].count, new_has_lives = evidence->spans.sides[SIDE_NEW].count;
    size_t affected = 0;
    bool total_needs_lives = false;
    for (size_t i = 0; i < evidence->totals.count; i++)
        total_needs_lives |= evidence->totals.items[i]->needs_lives;
    for (size_t i = 0; old_has_lives != new_has_lives && i < evidence->comparison.rows.count; i++) {
        struct comparison_row *row = &evidence->comparison.rows.items[i];
        bool needs_lives =
            i < evidence->rows.count ? evidence->rows.items[i]->needs_lives : affected || total_needs_lives;
        if (!needs_lives || row->verdict == VERDICT_ADDED || row->verdict == VERDICT_REMOVED)
            continue;
        row->verdict = VERDICT_UNCLEAR;
        row->disturbed = true;
        affected += row->gates;
    }
    *count += affected;
    return affected ? profile_note(&evidence->comparison.profile, NOTE_WARNING,
                                   "the %s side does not say when its threads lived, so its wall times are not "
                                   "comparable; record it again with this version, or give --stat sum",
                                   old_has_lives ? "new" : "old")
                    : 0;
}

int doubts_note_unreached(struct comparison *comparison, size_t *count) {
    const char *program = NULL;
    for (size_t i = 0; i < comparison->profile.runs.count && !program; i++)
        program = comparison->profile.runs.items[i]->unreached;
    if (!program)
        return 0;
    ++*count;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        struct comparison_row *row = &comparison->rows.items[i];
        row->incomplete = !row->is_command;
        if (row->incomplete && row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED)
            row->verdict = VERDICT_UNCLEAR, row->disturbed = true;
    }
    return profile_note(&comparison->profile, NOTE_WARNING,
                        "%s is missing from what was recorded inside the runs, so that gets no verdict", program);
}

int doubts_note(struct evidence *evidence, size_t *count) {
    int status = note_changed_metrics(&evidence->comparison, count);
    status = status ? status : note_lost_rates(&evidence->comparison, count);
    status = status ? status : doubts_note_removals(evidence, count);
    return status ? status : note_more_samples(evidence);
}

static bool has_parts(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->totals.count; i++)
        if (evidence->totals.items[i]->are_parts)
            return true;
    return false;
}

/* NaN if the side has no runs. */
static double mean_figure(const struct evidence_row *row, enum side side) {
    double sum = 0;
    for (size_t i = 0; i < row->sides[side].count; i++)
        sum += row->sides[side].items[i].figure;
    return sum / (double)row->sides[side].count;
}

static double growth_of(const struct evidence_row *row) {
    return mean_figure(row, SIDE_NEW) - mean_figure(row, SIDE_OLD);
}

static double growth_of_runs(const struct evidence *evidence) {
    for (size_t i = 0; evidence->comparison.paired && i < evidence->rows.count; i++)
        if (evidence->rows.items[i]->is_command && evidence->rows.items[i]->metric->main)
            return growth_of(evidence->rows.items[i]);
    return growth_of(&evidence->lengths);
}

/* Whether its `wall` grew only in that more of its threads count one after another. */
static bool grew_by_lives(const struct evidence *evidence, const struct evidence_row *row) {
    double half = growth_of(row) / 2;
    double more_work = row->sums[SIDE_NEW] / (double)row->sides[SIDE_NEW].count -
                       row->sums[SIDE_OLD] / (double)row->sides[SIDE_OLD].count;
    return row->needs_lives && row->has_threads && more_work < half && growth_of_runs(evidence) < half;
}

int doubts_note_shorter_lives(struct evidence *evidence, size_t *count) {
    bool total_grew_so = false;
    for (size_t i = 0; i < evidence->totals.count; i++)
        total_grew_so |= grew_by_lives(evidence, evidence->totals.items[i]);
    size_t affected = 0;
    for (size_t i = 0; i < evidence->comparison.rows.count; i++) {
        struct comparison_row *row = &evidence->comparison.rows.items[i];
        if (row->verdict != VERDICT_SLOWER ||
            !(i < evidence->rows.count ? grew_by_lives(evidence, evidence->rows.items[i]) : total_grew_so))
            continue;
        row->verdict = VERDICT_UNCLEAR;
        row->disturbed = true;
        affected += row->gates;
    }
    *count += affected;
    return affected
               ? profile_note(&evidence->comparison.profile, NOTE_WARNING,
                              "a wall time grew because threads' lives overlap less, but neither their work nor the "
                              "runs got longer; a thread's first or last zone may be gone, and --stat sum ignores that")
               : 0;
}

/* A total cannot see that one thread waited for another's new zone between two of its own, but the run's length can. */
static int note_added(struct evidence *evidence, size_t *count) {
    struct comparison *comparison = &evidence->comparison;
    const struct comparison_row *largest = NULL;
    double removed = 0; /* the largest, which the new one may have replaced */
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->verdict == VERDICT_REMOVED && row->gates && unit_is_time(row->metric->unit))
            removed = fmax(removed, row->old);
        if (row->verdict == VERDICT_ADDED && row->gates && !row->outside_total && unit_is_time(row->metric->unit) &&
            row->only_in != 1 && (!largest || row->new > largest->new))
            largest = row;
    }
    for (size_t i = 0; i < evidence->totals.count; i++)
        if (evidence->totals.items[i]->rare.finding >= RARE_SUSPECTED)
            return 0; /* the total did see it */
    if (!largest || !evidence->lengths.sides[SIDE_OLD].count || !evidence->lengths.sides[SIDE_NEW].count)
        return 0;
    double before = mean_figure(&evidence->lengths, SIDE_OLD), growth = growth_of(&evidence->lengths);
    double least = comparison->threshold * before,
           added = largest->new - removed > least ? largest->new - removed : largest->new;
    if (fmin(growth, added) <= least || growth < added / 2)
        return 0;
    ++*count;
    struct text name = {0};
    describe_row(&name, largest->labels, largest->path);
    int status = profile_note(&comparison->profile, NOTE_WARNING,
                              "%s is new and the runs got %.0f%% longer, so other threads may be waiting for it",
                              text_string(&name), 100 * growth / before);
    return text_finish(&name) < 0 ? -ENOMEM : status;
}

static double mean_wait(const struct disturbance *disturbance) {
    return disturbance->runs ? disturbance->wait_ns / (double)disturbance->runs : 0;
}

static bool has_threads(const struct evidence *evidence) {
    for (size_t i = 0; i < evidence->totals.count; i++)
        if (evidence->totals.items[i]->has_threads)
            return true;
    return false;
}

/*
 * It is only a warning, since a program may choose how long it runs, or wait for its user. But where the time was lost
 * between the zones of several threads, those may have stopped running side by side.
 */
static int note_time_outside(struct evidence *evidence, const double *plain_limit, size_t *count) {
    struct comparison *comparison = &evidence->comparison;
    struct evidence_row *lengths = &evidence->lengths;
    if (!lengths->sides[SIDE_OLD].count || !lengths->sides[SIDE_NEW].count)
        lengths = &evidence->spans;
    lengths->metric = &metric_run_time;
    struct change change;
    struct comparison_row length;
    if (change_estimate(&change, lengths, false, OBSERVED_FIGURE) < 0 ||
        judge_rows(&length, &lengths, &change, 1, comparison->threshold, RISKS_FIXED) < 0)
        return -ENOMEM;
    /* The waits of several threads may overlap, so they say how much they can explain at most. */
    double more_waiting =
        fmax(mean_wait(&comparison->disturbances[SIDE_NEW]) - mean_wait(&comparison->disturbances[SIDE_OLD]), 0);
    bool is_longer = plain_limit && isnan(length.low) ? length.change > *plain_limit : length.verdict == VERDICT_SLOWER;
    if (!is_longer || more_waiting >= (length.new - length.old) / 2)
        return 0;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->gates && unit_is_time(row->metric->unit) &&
            row->new - fmax(row->old, 0) >= (length.new - length.old) / 2)
            return 0;
    }
    if (has_threads(evidence) && growth_of(&evidence->spans) >= (length.new - length.old) / 2) {
        ++*count;
        return profile_note(
            &comparison->profile, NOTE_WARNING,
            "the runs got %.0f%% longer, which no row explains, so their threads may be waiting for each "
            "other; --run would tell",
            100 * length.change);
    }
    if (comparison_find_wait(comparison, length.new - length.old))
        return 0;
    comparison->unexplained = length.change;
    return profile_note(&comparison->profile, NOTE_WARNING,
                        "the runs got %.0f%% longer, which no row explains; only --run judges the time outside zones",
                        100 * length.change);
}

int doubts_note_longer_runs(struct evidence *evidence, const double *plain_limit, size_t *count) {
    /* Under pairing the command's own row has all of the run, unless a filter leaves that out. */
    bool is_filtered = evidence->settings.view->filter;
    if ((evidence->comparison.paired && !is_filtered) || !has_parts(evidence))
        return 0;
    int status = note_added(evidence, count);
    return status || is_filtered ? status : note_time_outside(evidence, plain_limit, count);
}
