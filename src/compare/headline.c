/* The sentence with which a comparison begins. */
#include "compare/conclude.h"

#include "compare/allocations.h"
#include "profile/quantity.h"

#include <errno.h>
#include <math.h>

struct search {
    struct comparison *comparison;
    enum verdict verdict;
    double limit;
    bool are_parts;                      /* so what counts is the time that a row lost, and not its change */
    const struct comparison_row *within; /* NULL for all rows */
};

static bool is_wanted(const struct search *search, const struct comparison_row *row) {
    bool is_above =
        search->verdict == VERDICT_SLOWER && !row->unjudged && comparison_row_worsening(row) > search->limit;
    bool has_verdict =
        row->verdict == search->verdict &&
        (search->verdict != VERDICT_UNCLEAR || comparison_row_worsening(row) > search->comparison->threshold);
    return row->gates && (has_verdict || is_above) && (!row->is_minor || search->verdict == VERDICT_SLOWER);
}

static double size_of(const struct search *search, const struct comparison_row *row) {
    bool has_change = row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED;
    return search->are_parts || !has_change ? fabs(fmax(row->new, 0) - fmax(row->old, 0)) : fabs(row->change);
}

static bool is_whole(const struct comparison_row *row) {
    return row->kind == COMPARISON_TOTAL || (row->is_command && row->outside_total) ||
           comparison_row_is_whole_heap(row);
}

static bool is_inside(const struct comparison_row *row, const struct comparison_row *outer) {
    bool is_part =
        row->metric == outer->metric || (row->metric->role == ROLE_ON_CPU && outer->is_command && outer->metric->main);
    if (!is_part || row->kind != COMPARISON_SERIES)
        return false;
    if (is_whole(outer) && !row->outside_total)
        return true;
    const struct path *around = row->path->parent;
    while (around && around != outer->path)
        around = around->parent;
    return around && row->labels == outer->labels;
}

/* Whether one row inside it has most of its change. The rows are sorted, so those follow it. */
static bool has_wanted_part(const struct search *search, size_t index) {
    const struct comparison_row *rows = search->comparison->rows.items, *row = &rows[index];
    for (size_t i = index + 1; i < search->comparison->rows.count && rows[i].labels == row->labels &&
                               (rows[i].path == row->path || rows[i].path->depth > row->path->depth);
         i++)
        if (rows[i].path != row->path && is_wanted(search, &rows[i]) &&
            (!search->are_parts ||
             (rows[i].metric == row->metric && 2 * size_of(search, &rows[i]) > size_of(search, row))))
            return true;
    return false;
}

/* A slower zone makes those around it slower, so the innermost one that explains them is the news. NULL if there is
 * none. */
static const struct comparison_row *find_largest(const struct search *search) {
    const struct comparison_row *largest = NULL;
    for (size_t i = 0; i < search->comparison->rows.count; i++) {
        const struct comparison_row *row = &search->comparison->rows.items[i];
        if (row->kind != COMPARISON_SERIES || !is_wanted(search, row) ||
            (search->within && !is_inside(row, search->within)) || has_wanted_part(search, i))
            continue;
        bool is_inner = !row->outside_total, was_inner = largest && !largest->outside_total;
        if (!largest || (is_inner != was_inner ? is_inner : size_of(search, row) > size_of(search, largest)))
            largest = row;
    }
    return largest;
}

static void note_named(const struct search *search, const struct comparison_row *row) {
    if (!search->comparison->named)
        search->comparison->named = row;
}

static void write_figure(struct text *out, const char *before, double figure, const struct comparison_row *row) {
    text_add(out, before);
    if (comparison_figure_is_count(row, figure))
        quantity_write_count(out, (uint64_t)round(figure));
    else
        quantity_write(out, figure, row->metric->unit, (struct quantity_style){0});
}

static void write_share_of_change(struct text *out, const struct comparison_row *row, enum verdict verdict) {
    bool is_time = unit_is_time(row->metric->unit) && row->metric->better != BETTER_HIGHER;
    text_add(out, " got ");
    if (isfinite(row->change)) {
        quantity_write_rounded(out, 100 * fabs(row->change), 2);
        text_add(out, "% ");
    }
    text_add(out, verdict == VERDICT_SLOWER ? is_time ? "slower" : "worse" : is_time ? "faster" : "better");
}

static void write_change(struct text *out, const struct comparison_row *row, enum verdict verdict) {
    bool names_metric = !row->metric->main || row->metric->exact;
    if (names_metric)
        text_printf(out, "The %s of ", row->metric->name);
    if (row->kind == COMPARISON_SERIES)
        describe_row(out, row->labels, row->path);
    else
        text_printf(out, "%s %s", names_metric ? "the" : "The", row->path->name);
    if (row->metric->exact)
        write_figure(out, row->new < row->old ? " fell by " : " rose by ", fabs(row->new - row->old), row);
    else
        write_share_of_change(out, row, verdict);
    write_figure(out, ", from ", row->old, row);
    write_figure(out, " to ", row->new, row);
}

/* A tiny zone is often the steadiest, so it may be the only one of several whose loss is proved. */
static void write_larger_doubt(struct text *out, struct search search, const struct comparison_row *named) {
    search.verdict = VERDICT_UNCLEAR;
    const struct comparison_row *row = search.are_parts ? find_largest(&search) : NULL;
    if (!row || row->outside_total || row->metric != named->metric || size_of(&search, row) <= size_of(&search, named))
        return;
    text_add(out, "; ");
    describe_row(out, row->labels, row->path);
    write_figure(out, " may have lost more, from ", row->old, row);
    write_figure(out, " to ", row->new, row);
}

/* Returns whether there is such a row. */
static bool write_added(struct text *out, const char *before, struct search search) {
    search.verdict = VERDICT_ADDED;
    const struct comparison_row *row = find_largest(&search);
    if (!row)
        return false;
    note_named(&search, row);
    text_add(out, before);
    describe_row(out, row->labels, row->path);
    write_figure(out, unit_is_time(row->metric->unit) ? " is new and takes " : " is new, at ",
                 row->new *(row->only_in ? (double)row->runs[SIDE_NEW] / (double)row->only_in : 1), row);
    if (row->only_in)
        text_printf(out, " in %zu of %zu runs", row->only_in, row->runs[SIDE_NEW]);
    if (comparison_count(search.comparison, VERDICT_ADDED) > 1)
        text_add(out, ", and other rows are new too");
    return true;
}

/* A sampled function that came or went may only have changed its name, and its time counts in the whole anyway. */
static bool has_news(const struct comparison *comparison, enum verdict verdict) {
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        if (row->gates && row->verdict == verdict && !metric_is_sampled(row->metric))
            return true;
    }
    return false;
}

/* Time that was lost where no verdict shows it comes first. Returns whether there is any. */
static bool write_unjudged(struct text *out, struct search search) {
    double longer = search.comparison->unexplained;
    if (longer > 0)
        text_printf(out, "The runs got %.0f%% longer outside all rows, but that does not gate", 100 * longer);
    bool has_any =
        (has_news(search.comparison, VERDICT_ADDED) && write_added(out, longer > 0 ? "; " : "", search)) || longer > 0;
    text_add(out, has_any ? ". " : "");
    if (search.comparison->caveat)
        text_printf(out, "%s, but that does not gate. ", search.comparison->caveat);
    return has_any || search.comparison->caveat;
}

/* A row that was renamed, or that a log lost, may have got slower unseen. */
static void write_removed(struct text *out, struct search search) {
    search.verdict = VERDICT_REMOVED;
    const struct comparison_row *row = find_largest(&search);
    if (!row)
        return;
    note_named(&search, row);
    text_add(out, "; ");
    describe_row(out, row->labels, row->path);
    text_add(out, comparison_count(search.comparison, VERDICT_REMOVED) > 1 ? " and other rows are gone" : " is gone");
}

/* Of the rows inside `outer` that have the verdict, leaving out those that lie inside one another. */
static double sum_inside(struct search search, enum verdict verdict, const struct comparison_row *outer) {
    const struct comparison_row *counted = NULL;
    double sum = 0;
    search.verdict = verdict;
    for (size_t i = 0; i < search.comparison->rows.count; i++) {
        const struct comparison_row *row = &search.comparison->rows.items[i];
        if (is_wanted(&search, row) && is_inside(row, outer) && !(counted && is_inside(row, counted)))
            sum += size_of(&search, counted = row);
    }
    return sum;
}

/* The command or the total, where the slower rows have less than half of its loss; else the row itself. */
static const struct comparison_row *widen(struct search search, const struct comparison_row *row) {
    for (size_t i = 0; search.are_parts && i < search.comparison->rows.count; i++) {
        const struct comparison_row *whole = &search.comparison->rows.items[i];
        if (is_whole(whole) && is_wanted(&search, whole) && is_inside(row, whole) &&
            2 * sum_inside(search, VERDICT_SLOWER, whole) < size_of(&search, whole))
            return whole;
    }
    return row;
}

static void write_regression(struct text *out, struct search search) {
    const struct comparison_row *row = find_largest(&search);
    if (row)
        row = widen(search, row);
    else
        for (row = search.comparison->rows.items; !is_wanted(&search, row);)
            row++;
    note_named(&search, row);
    write_change(out, row, VERDICT_SLOWER);
    const struct comparison_row *wait =
        row->is_command ? comparison_find_wait(search.comparison, row->new - row->old) : NULL;
    double gone = sum_inside(search, VERDICT_REMOVED, row);
    if (2 * (sum_inside(search, VERDICT_ADDED, row) - gone) > fabs(row->new - row->old)) {
        search.within = row;
        write_added(out, "; ", search);
        write_removed(out, search);
    } else if (wait) {
        text_add(out, "; the wait in ");
        describe_row(out, wait->labels, wait->path);
        write_figure(out, " rose from ", wait->old, wait);
        write_figure(out, " to ", wait->new, wait);
    } else {
        write_larger_doubt(out, search, row);
    }
}

/* Sampled rows go by their time, since one that was 0 has an infinite change. */
static bool is_worse(const struct comparison_row *row, const struct comparison_row *other) {
    if (metric_is_sampled(row->metric) && metric_is_sampled(other->metric))
        return row->new - row->old > other->new - other->old;
    return row->kind == COMPARISON_SERIES && comparison_row_worsening(row) > comparison_row_worsening(other);
}

/* An unclear row that looks slower matters more to the reader than one that got faster. */
static void write_pass(struct text *out, struct search search) {
    const struct comparison *comparison = search.comparison;
    const struct comparison_row *suspect = NULL, *harmless = NULL;
    bool is_unclear = false;
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *row = &comparison->rows.items[i];
        is_unclear |= row->gates && row->verdict == VERDICT_UNCLEAR;
        if (row->gates && comparison_row_looks_slower(row, comparison->threshold) && isfinite(row->change) &&
            (!suspect || size_of(&search, row) > size_of(&search, suspect)))
            suspect = row;
        if (!row->gates && row->verdict == VERDICT_SLOWER && !row->is_minor && (!harmless || is_worse(row, harmless)))
            harmless = row;
    }
    const char *nothing = write_unjudged(out, search) ? "Nothing else" : "Nothing";
    if (harmless) {
        note_named(&search, harmless);
        write_change(out, harmless, VERDICT_SLOWER);
        text_add(out, ", but that does not gate");
        if (!suspect)
            return;
    } else {
        text_printf(out, "%s %s", nothing, is_unclear ? "was shown to be slower" : "got slower");
    }
    search.verdict = VERDICT_FASTER;
    const struct comparison_row *faster = find_largest(&search);
    note_named(&search, suspect ? suspect : faster);
    if (suspect) {
        text_add(out, harmless ? "; " : ", but ");
        describe_row(out, suspect->labels, suspect->path);
        text_add(out, " looks ");
        quantity_write_rounded(out, 100 * fabs(suspect->change), 2);
        text_add(out, "% worse");
    } else if (faster) {
        text_add(out, ". ");
        write_change(out, faster, VERDICT_FASTER);
    }
}

int headline_make(struct evidence *evidence, enum outcome outcome, double limit) {
    struct comparison *comparison = &evidence->comparison;
    struct search search = {comparison, VERDICT_SLOWER, limit, false, NULL};
    for (size_t i = 0; i < evidence->rows.count; i++)
        search.are_parts |= evidence->rows.items[i]->are_parts;
    struct text words = {0};
    comparison->named = NULL;
    if (outcome == OUTCOME_REGRESSION) {
        write_regression(&words, search);
    } else if (outcome == OUTCOME_PASS) {
        write_pass(&words, search);
        if (has_news(comparison, VERDICT_REMOVED))
            write_removed(&words, search);
    } else {
        text_add(&words, outcome == OUTCOME_FAILURE ? "Something failed that did not fail before, or a program crashed"
                                                    : "These runs cannot tell whether anything got slower");
    }
    text_add_char(&words, '.');
    comparison->headline = profile_text(&comparison->profile, words.bytes, words.length);
    return text_finish(&words) < 0 || !comparison->headline ? -ENOMEM : 0;
}
