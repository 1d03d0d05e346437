#include "history/search.h"

#include "compare/statistics.h"

#include <stdlib.h>

enum { MOST_INTERVALS = 24, CONFIRMATIONS_IN_CLASS = 8 };

/* A comparison spends its risk four times: for `slower` and `faster`, in its early looks and its last. 4.8% in all. */
static const double STEPS_RISK = 0.008, DRIFTS_RISK = 0.004;
/* The chance that noise alone sends the search into a span. That costs time, and gives no wrong answer. */
static const double FALSE_LEAD = 0.1;

typedef ARRAY(size_t) index_list;

/* A row that may have drifted over a span. */
struct drift {
    const struct history_span *span;
    const struct comparison_row *row;
};

struct pass {
    const struct search *search;
    struct history *history;
    ARRAY(struct drift) drifts;
    struct error *error;
};

/* Those below return 0, SEARCH_AGAIN or a negative errno. */
static int compare(struct pass *pass, size_t old, size_t new, double risk, struct history_span **result) {
    struct history *history = pass->history;
    for (size_t i = 0; i < history->spans.count; i++)
        if ((*result = history->spans.items[i])->old == old && (*result)->new == new && (*result)->risk == risk)
            return 0;
    struct history_span *span = *result = pool_allocate(&history->profile.pool, sizeof *span);
    if (!span || !ARRAY_RESERVE(&history->spans, history->spans.count + 1))
        return error_no_memory(pass->error);
    *span = (struct history_span){.old = old, .new = new, .risk = risk};
    int status = pass->search->measure(pass->search->context, span, pass->error);
    if (status != 0) {
        free(span->rows.items);
        free(span->warnings.items);
        return status;
    }
    array_sort(span->rows.items, span->rows.count, sizeof *span->rows.items, history_order_rows);
    history->spans.items[history->spans.count++] = span;
    history->commits.items[old].is_measured = history->commits.items[new].is_measured = true;
    return 0;
}

/* A row that only some runs have may be missing from one side by chance, so it must pass Fisher's test. */
static bool has_changed(const struct comparison_row *row) {
    const double chance = 1e-6;
    if (!row || (row->verdict != VERDICT_ADDED && row->verdict != VERDICT_REMOVED))
        return row && comparison_row_has_moved(row);
    size_t runs = row->runs[row->verdict == VERDICT_ADDED ? SIDE_NEW : SIDE_OLD];
    return !row->only_in || hypergeometric_tail(row->only_in, row->only_in, runs, 2 * runs) < chance;
}

static bool may_have_moved(const struct history *history, const struct comparison_row *row) {
    return row && row->verdict == VERDICT_UNCLEAR && fabs(row->change) > history->threshold;
}

static bool is_beyond_noise(struct log_change change, size_t rows) {
    return erfc(fabs(change.centre) / sqrt(2 * change.variance)) * (double)rows < FALSE_LEAD;
}

bool search_is_lead(const struct history *history, const struct history_span *span, const struct comparison_row *row) {
    return has_changed(row) ||
           (may_have_moved(history, row) && is_beyond_noise(log_change_of(row, history->threshold), span->rows.count));
}

/* Noise may blur a step in one comparison, so a part that seems to hold half of the change of its `whole` counts too.
 */
static bool has_lead(const struct history *history, const struct history_span *span, const struct history_span *whole) {
    for (size_t i = 0; i < span->rows.count; i++) {
        const struct comparison_row *row = &span->rows.items[i], *outer = whole ? span_row(whole, row) : NULL;
        if (search_is_lead(history, span, row) ||
            (outer && may_have_moved(history, row) && row->change / outer->change >= 0.5 &&
             (whole->is_suspect || search_is_lead(history, whole, outer))))
            return true;
    }
    return false;
}

static bool is_usable(const struct pass *pass, size_t commit) {
    return !pass->history->commits.items[commit].failure;
}

/* Of those strictly between, the one whose depth has the most factors of 2, which any longer range chooses too. */
static size_t middle_of(const struct pass *pass, size_t old, size_t new) {
    size_t depth = pass->search->depth, middle = new - 1 + depth;
    while ((middle & (middle - 1)) > old + depth)
        middle &= middle - 1;
    return middle - depth;
}

/* The usable commit that is nearest to that; 0 if there is none between the two. */
static size_t choose_between(const struct pass *pass, size_t old, size_t new) {
    size_t middle = old + 1 < new ? middle_of(pass, old, new) : 0;
    for (size_t distance = 0; middle && distance < new - old; distance++) {
        if (middle + distance < new &&is_usable(pass, middle + distance))
            return middle + distance;
        if (middle > old + distance && is_usable(pass, middle - distance))
            return middle - distance;
    }
    return 0;
}

/* Adds to the path, the newest first. Both halves are compared, since each may hold a step. */
static int bisect(struct pass *pass, size_t old, size_t new, const struct history_span *whole) {
    struct history_span *span;
    int status = compare(pass, old, new, 0, &span);
    if (status != 0)
        return status;
    bool is_followed = span->is_suspect || has_lead(pass->history, span, whole);
    size_t middle = is_followed ? choose_between(pass, old, new) : 0;
    if (!middle) {
        span->is_suspect = is_followed;
        return ARRAY_PUSH(&pass->history->path, span) ? 0 : error_no_memory(pass->error);
    }
    status = bisect(pass, middle, new, span);
    return status ? status : bisect(pass, old, middle, span);
}

/* Where an end of the range is broken, this bisects for the commit nearest to it that is not. */
static bool approach(const struct pass *pass, size_t usable, size_t broken, index_list *points) {
    while (usable + 1 != broken && broken + 1 != usable) {
        size_t middle = (usable + broken) / 2;
        if (!is_usable(pass, middle))
            broken = middle;
        else if (!ARRAY_PUSH(points, usable = middle))
            return false;
    }
    return true;
}

static int order_indexes(const void *left, const void *right) {
    return order_of(*(const size_t *)left, *(const size_t *)right);
}

/* The ends, and evenly spaced commits between them. A broken one gives its place to the next. */
static bool choose_points(const struct pass *pass, index_list *points) {
    size_t last = pass->history->commits.count - 1, every = pass->search->every ? pass->search->every : 1;
    while (!pass->search->every && last > every * MOST_INTERVALS)
        every *= 2;
    size_t before = 0, after = 0; /* the broken ones next to those that are chosen */
    for (size_t i = 0; i <= last; i++) {
        bool is_due = i == 0 || i == last || (i + pass->search->depth) % every == 0;
        bool stands_in = i > 0 && !is_usable(pass, i - 1) && (i - 1 + pass->search->depth) % every == 0;
        if (!is_due && !stands_in)
            continue;
        if (!is_usable(pass, i)) {
            before = points->count ? before : i;
            after = after ? after : i;
        } else if (after = 0, !ARRAY_PUSH(points, i)) {
            return false;
        }
    }
    if (points->count == 0)
        return true;
    size_t oldest = points->items[0], newest = points->items[points->count - 1];
    bool has_room = (oldest == 0 || approach(pass, oldest, before, points)) &&
                    (newest == last || approach(pass, newest, after, points));
    array_sort(points->items, points->count, sizeof *points->items, order_indexes);
    return has_room;
}

static int order_spans(const void *left, const void *right) {
    return order_of((*(struct history_span *const *)left)->old, (*(struct history_span *const *)right)->old);
}

/* The newest come first, since the command is most likely to work there. */
static int lay_path(struct pass *pass) {
    struct history *history = pass->history;
    index_list points = {0};
    int status = choose_points(pass, &points) ? 0 : error_no_memory(pass->error);
    for (size_t i = points.count; i > 1 && status == 0; i--)
        status = bisect(pass, points.items[i - 2], points.items[i - 1], NULL);
    struct history_span *whole = NULL;
    if (status == 0 && points.count > 1)
        status = compare(pass, points.items[0], points.items[points.count - 1], 0, &whole);
    history->whole = whole;
    array_sort(history->path.items, history->path.count, sizeof *history->path.items, order_spans);
    free(points.items);
    return status;
}

/* The count is rounded up to a power of 8, so that kept confirmations mostly stay good as a history grows. */
static double share_risk(double risk, size_t count) {
    size_t shares = CONFIRMATIONS_IN_CLASS;
    while (shares < count)
        shares *= CONFIRMATIONS_IN_CLASS;
    return risk / (double)shares;
}

static int add_change(struct pass *pass, const struct history_span *span, const struct comparison_row *row,
                      bool is_gradual) {
    bool is_kept = !has_changed(row) ||
                   ARRAY_PUSH(&pass->history->changes, (struct history_change){span->old, span->new, row, is_gradual});
    return is_kept ? 0 : error_no_memory(pass->error);
}

/* The runs that pointed to a commit were chosen for looking different, so only fresh ones can judge it. */
static int confirm_steps(struct pass *pass) {
    struct history_span **path = pass->history->path.items;
    size_t length = pass->history->path.count, count = 0;
    for (size_t i = 0; i < length; i++)
        count += path[i]->is_suspect;
    int status = 0;
    for (size_t i = 0; i < length && status == 0; i++) {
        if (!path[i]->is_suspect)
            continue;
        status = compare(pass, path[i]->old, path[i]->new, share_risk(STEPS_RISK, count), &path[i]);
        for (size_t k = 0; status == 0 && k < path[i]->rows.count; k++)
            status = add_change(pass, path[i], &path[i]->rows.items[k], false);
    }
    return status;
}

/* Compares the ends of path[first] to path[end - 1]. `is_found` says whether the row may have drifted there. */
static int try_drift(struct pass *pass, const struct comparison_row *like, size_t first, size_t end, bool *is_found) {
    struct history *history = pass->history;
    struct history_span *span, **path = history->path.items;
    int status = compare(pass, path[first]->old, path[end - 1]->new, 0, &span);
    const struct comparison_row *row = status ? NULL : span_row(span, like);
    *is_found = row && search_is_lead(history, span, row);
    if (!*is_found)
        return status;
    /* It may be one step after all, which noise hid. */
    for (size_t i = first; i < end; i++) {
        const struct comparison_row *part = span_row(path[i], like);
        if (path[i]->risk == 0 && may_have_moved(history, part) && part->change / row->change > 0)
            path[i]->is_suspect = true, status = SEARCH_AGAIN;
    }
    return status || ARRAY_PUSH(&pass->drifts, (struct drift){span, row}) ? status : error_no_memory(pass->error);
}

static double squared_score(struct log_change change) {
    return change.centre * change.centre / change.variance;
}

/* Among parts of the path where the row has no step: tries the stretch that most clearly adds up, or else all. */
static int find_drifts(struct pass *pass, const struct comparison_row *like, const struct log_change *changes,
                       size_t first, size_t end) {
    if (end < first + 2)
        return 0;
    double bound = log1p(pass->history->threshold);
    struct log_change best = {0, 1}, all = {0, 0};
    size_t best_first = 0, best_end = 0;
    for (size_t i = first; i < end; i++) {
        struct log_change sum = {0, 0};
        for (size_t k = i; k < end; k++) {
            sum = (struct log_change){sum.centre + changes[k].centre, sum.variance + changes[k].variance};
            if (k > i && fabs(sum.centre) > bound && squared_score(sum) > squared_score(best))
                best = sum, best_first = i, best_end = k + 1;
        }
        all = i == first ? sum : all;
    }
    bool is_found = false;
    int status =
        is_beyond_noise(best, pass->history->rows.count) ? try_drift(pass, like, best_first, best_end, &is_found) : 0;
    if (status == 0 && is_found) {
        status = find_drifts(pass, like, changes, first, best_first);
        return status ? status : find_drifts(pass, like, changes, best_end, end);
    }
    return status == 0 && fabs(all.centre) + 2 * sqrt(all.variance) > bound
               ? try_drift(pass, like, first, end, &is_found)
               : status;
}

static int find_drifts_of_row(struct pass *pass, const struct comparison_row *like, struct log_change *changes) {
    const struct history *history = pass->history;
    int status = 0;
    for (size_t first = 0, i = 0; i <= history->path.count && status == 0; i++) {
        const struct comparison_row *row = i < history->path.count ? span_row(history->path.items[i], like) : NULL;
        changes[i] = log_change_of(row, history->threshold);
        if (isfinite(changes[i].centre + changes[i].variance) && !search_is_lead(history, history->path.items[i], row))
            continue;
        status = find_drifts(pass, like, changes, first, i);
        first = i + 1;
    }
    return status;
}

static int confirm_drifts(struct pass *pass) {
    struct history *history = pass->history;
    struct log_change *changes = calloc(history->path.count + 1, sizeof *changes);
    int status = changes && history_list_rows(history) == 0 ? 0 : error_no_memory(pass->error);
    for (size_t i = 0; changes && i < history->rows.count && status == 0; i++)
        status = find_drifts_of_row(pass, history->rows.items[i].row, changes);
    free(changes);
    const struct drift *drifts = pass->drifts.items;
    size_t count = 0;
    for (size_t i = 0, first; i < pass->drifts.count; count += first == i++)
        for (first = 0; drifts[first].span != drifts[i].span;)
            first++;
    for (size_t i = 0; i < pass->drifts.count && status == 0; i++) {
        struct history_span *span;
        status = compare(pass, drifts[i].span->old, drifts[i].span->new, share_risk(DRIFTS_RISK, count), &span);
        status = status ? status : add_change(pass, span, span_row(span, drifts[i].row), true);
    }
    return status;
}

static int order_changes(const void *left_address, const void *right_address) {
    const struct history_change *left = left_address, *right = right_address;
    return left->new != right->new   ? order_of(left->new, right->new)
           : left->old != right->old ? order_of(left->old, right->old)
                                     : history_order_rows(left->row, right->row);
}

/* Comparisons are remembered, so after any surprise it simply starts over. */
int search_run(const struct search *search, struct error *error) {
    struct history *history = search->history;
    struct pass pass = {search, history, .error = error};
    int status;
    do {
        history->path.count = history->changes.count = pass.drifts.count = 0;
        status = lay_path(&pass);
        status = status ? status : confirm_steps(&pass);
        status = status ? status : confirm_drifts(&pass);
    } while (status == SEARCH_AGAIN);
    free(pass.drifts.items);
    array_sort(history->changes.items, history->changes.count, sizeof *history->changes.items, order_changes);
    return status == 0 && history_list_rows(history) < 0 ? error_no_memory(error) : status;
}
