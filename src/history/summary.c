#include "history/summary.h"

#include "compare/evidence.h"
#include "history/search.h"

#include <errno.h>

static void describe_change(struct text *out, const struct comparison_row *row) {
    describe_row(out, row->labels, row->path);
    if (!row->metric->main)
        text_printf(out, " (%s)", row->metric->name);
    text_printf(out, isfinite(row->change) ? " by %+.1f%%" : " from 0", row->change * 100);
    if (isfinite(row->high - row->low))
        text_printf(out, " (%+.1f%% to %+.1f%%)", row->low * 100, row->high * 100);
}

/* These two empty the line. Like all below, they return 0 or -ENOMEM. */
static int keep(struct history *history, const char **place, struct text *line) {
    *place = profile_text(&history->profile, text_string(line), line->length);
    int status = text_finish(line) < 0 || !*place ? -ENOMEM : 0;
    *line = (struct text){0};
    return status;
}

static int note(struct history *history, enum note_kind kind, struct text *line) {
    const char *text;
    return keep(history, &text, line) < 0 ? -ENOMEM : profile_note(&history->profile, kind, "%s", text);
}

static bool starts_group(const struct history *history, size_t index) {
    const struct history_change *change = &history->changes.items[index];
    return index == 0 || change[-1].old != change->old || change[-1].new != change->new;
}

static size_t count_unclear(const struct history *history) {
    size_t count = 0;
    for (size_t i = 0; i < history->path.count; i++) {
        const struct history_span *span = history->path.items[i];
        bool is_unclear = false;
        for (size_t k = 0; k < span->rows.count; k++)
            is_unclear |= span->rows.items[k].verdict == VERDICT_UNCLEAR;
        count += is_unclear;
    }
    return count;
}

/* A row that is removed and returns slower has no step that says so. Only the ends of the range show it. */
static const struct comparison_row *find_loss_of_whole(const struct history *history) {
    const struct comparison_row *worst = NULL;
    for (size_t i = 0; history->path.count > 1 && i < history->whole->rows.count; i++) {
        const struct comparison_row *row = &history->whole->rows.items[i];
        if (row->verdict == VERDICT_SLOWER && (!worst || comparison_row_loss(row) > comparison_row_loss(worst)))
            worst = row;
    }
    return worst;
}

static int write_headline(struct history *history) {
    const struct history_change *worst = NULL;
    size_t steps = 0, drifts = 0;
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct history_change *change = &history->changes.items[i];
        *(change->is_gradual ? &drifts : &steps) += starts_group(history, i);
        if (change->row->verdict == VERDICT_SLOWER &&
            (!worst || comparison_row_loss(change->row) > comparison_row_loss(worst->row)))
            worst = change;
    }
    struct text line = {0};
    if (steps)
        text_printf(&line, "%zu %s", steps, steps == 1 ? "step" : "steps");
    if (drifts)
        text_printf(&line, "%s%zu gradual %s", steps ? " and " : "", drifts, drifts == 1 ? "change" : "changes");
    const struct comparison_row *overall = worst ? NULL : find_loss_of_whole(history);
    if (overall) {
        text_printf(&line, "%sNo loss was traced to a commit, but the whole range changed ", line.length ? ". " : "");
        describe_change(&line, overall);
        text_add_char(&line, '.');
    } else if (steps + drifts == 0)
        text_printf(&line, "No change of over %g%% was confirmed%s.", history->threshold * 100,
                    count_unclear(history) ? ", but some comparisons are unclear" : "");
    else
        text_add(&line, worst ? ". The largest loss: " : ". No loss was confirmed.");
    if (worst) {
        history_write_commits(&line, history, worst);
        text_add(&line, " changed ");
        describe_change(&line, worst->row);
        text_add_char(&line, '.');
    }
    return keep(history, &history->headline, &line);
}

static int write_tally(struct history *history) {
    const struct commit *commits = history->commits.items;
    size_t count = history->commits.count, measured = 0, skipped = 0;
    for (size_t i = 0; i < count; i++) {
        measured += commits[i].is_measured && !commits[i].failure;
        skipped += commits[i].failure != NULL;
    }
    struct text line = {0};
    text_printf(&line, "%s..%s has %zu %s; %zu measured", commits[0].short_id, commits[count - 1].short_id, count - 1,
                count == 2 ? "commit" : "commits", measured - !commits[0].failure);
    if (skipped)
        text_printf(&line, ", %zu skipped", skipped);
    text_printf(&line, "; threshold %g%%, 95%% intervals.", history->threshold * 100);
    return keep(history, &history->tally, &line);
}

/* The command's own row says most. Otherwise the row with the larger `size` does. */
static bool says_more(const struct comparison_row *row, double size, const struct comparison_row *best,
                      double best_size) {
    return isfinite(size) && (!best || (row->is_command != best->is_command ? row->is_command : size > best_size));
}

static int note_whole(struct history *history) {
    const struct history_span *whole = history->whole;
    const struct comparison_row *best = NULL;
    for (const struct comparison_row *row = whole->rows.items; row && row < whole->rows.items + whole->rows.count;
         row++)
        if ((row->is_command || comparison_row_has_moved(row)) &&
            says_more(row, fabs(row->change), best, best ? fabs(best->change) : 0))
            best = row;
    if (!best || history->path.count < 2)
        return 0;
    struct text line = {0};
    text_printf(&line, "Together, %s..%s changed ", history->commits.items[whole->old].short_id,
                history->commits.items[whole->new].short_id);
    describe_change(&line, best);
    text_add_char(&line, '.');
    return note(history, NOTE_REMARK, &line);
}

static int note_ranges(struct history *history) {
    int status = 0;
    for (size_t i = 0; i < history->changes.count && status == 0; i++) {
        const struct history_change *change = &history->changes.items[i];
        if (!starts_group(history, i) || change->old + 1 == change->new)
            continue;
        struct text line = {0};
        text_add(&line, change->is_gradual ? "The change in " : "the step in ");
        history_write_commits(&line, history, change);
        text_printf(&line,
                    change->is_gradual ? " adds up over its %zu commits, of which none could be confirmed alone."
                                       : " may come from any of its %zu commits, since only the last one works",
                    change->new - change->old);
        status = note(history, change->is_gradual ? NOTE_REMARK : NOTE_WARNING, &line);
    }
    return status;
}

static int note_skipped(struct history *history) {
    const struct commit *commits = history->commits.items;
    size_t last = history->commits.count - 1;
    int status = 0;
    for (size_t first = 0, end; first <= last && status == 0; first = end + 1) {
        for (end = first; end <= last && commits[end].failure;)
            end++;
        if (end == first + 1)
            status = profile_note(&history->profile, NOTE_REMARK, "Skipped: %s.", commits[first].failure);
        else if (end > first)
            status = profile_note(&history->profile, NOTE_REMARK, "Skipped %zu commits up to %s. %s.", end - first,
                                  commits[end - 1].short_id, commits[first].failure);
    }
    const size_t gaps[][2] = {{0, history->whole->old}, {history->whole->new, last}};
    for (size_t i = 0; i < COUNT_OF(gaps) && status == 0; i++)
        if (gaps[i][0] < gaps[i][1])
            status =
                profile_note(&history->profile, NOTE_WARNING,
                             "nothing is known of %s..%s, since the commits that were tried at that end do not work",
                             commits[gaps[i][0]].short_id, commits[gaps[i][1]].short_id);
    return status;
}

/* The furthest that its interval lets it have moved. */
static double reach_of(const struct comparison_row *row) {
    return row ? fmax(row->high, -row->low) : 0;
}

static int note_unclear(struct history *history) {
    const struct history_span *place = NULL;
    const struct comparison_row *widest = NULL;
    for (size_t i = 0; i < history->path.count; i++)
        for (size_t k = 0; k < history->path.items[i]->rows.count; k++) {
            const struct comparison_row *row = &history->path.items[i]->rows.items[k];
            if (row->verdict == VERDICT_UNCLEAR && says_more(row, reach_of(row), widest, reach_of(widest)))
                widest = row, place = history->path.items[i];
        }
    if (!place)
        return 0;
    struct text line = {0};
    text_printf(&line,
                "%zu of %zu comparisons of neighbours left a row unclear, so a step may be hidden; a longer "
                "--max-time narrows that. For example, %s..%s changed ",
                count_unclear(history), history->path.count, history->commits.items[place->old].short_id,
                history->commits.items[place->new].short_id);
    describe_change(&line, widest);
    text_add_char(&line, '.');
    return note(history, NOTE_REMARK, &line);
}

/* Those of the comparisons that are reported, once each. */
static int pass_on_warnings(struct history *history) {
    struct hash_set seen = {0};
    int status = 0;
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct history_span *span = history->spans.items[i];
        for (size_t k = 0; k < span->warnings.count && status == 0 && (span->risk > 0 || span == history->whole); k++) {
            const char *warning = span->warnings.items[k];
            if (!hash_set_find(&seen, hash_pointer(warning), hash_is_key, warning) &&
                (status = hash_set_add(&seen, hash_pointer(warning), (void *)warning)) == 0)
                status = profile_note(&history->profile, NOTE_WARNING, "%s..%s: %s",
                                      history->commits.items[span->old].short_id,
                                      history->commits.items[span->new].short_id, warning);
        }
    }
    hash_set_free(&seen);
    return status;
}

static bool is_explained(const struct history *history, const struct history_span *span,
                         const struct comparison_row *row) {
    for (size_t i = 0; i < history->changes.count; i++) {
        const struct history_change *change = &history->changes.items[i];
        if (change->old < span->new && span->old < change->new &&history_order_rows(change->row, row) == 0)
            return true;
    }
    return false;
}

static int note_unconfirmed(struct history *history) {
    int status = 0;
    for (size_t i = 0; i < history->spans.count; i++) {
        const struct history_span *span = history->spans.items[i];
        for (size_t k = 0; k < span->rows.count && status == 0 && span->risk > 0; k++) {
            const struct comparison_row *row = &span->rows.items[k];
            if (row->verdict != VERDICT_UNCLEAR || !search_is_lead(history, span, row) ||
                is_explained(history, span, row))
                continue;
            struct text line = {0};
            text_add(&line, "Not confirmed: ");
            history_write_commits(&line, history, &(struct history_change){span->old, span->new, .row = row});
            text_add(&line, " may have changed ");
            describe_change(&line, row);
            text_add_char(&line, '.');
            status = note(history, NOTE_REMARK, &line);
        }
    }
    return status;
}

int history_summarise(struct history *history) {
    static int (*const parts[])(struct history *) = {write_headline,   write_tally,  note_whole,   note_ranges,
                                                     note_unconfirmed, note_unclear, note_skipped, pass_on_warnings};
    int status = 0;
    for (size_t i = 0; i < COUNT_OF(parts) && status == 0; i++)
        status = parts[i](history);
    return status;
}
