/* A zone that a run never entered took no time in it. Leaving that run out would hide a rare zone's becoming common. */
#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static bool absence_is_zero(const struct evidence_row *row) {
    return row->adds_up && row->statistic.kind != STATISTIC_QUANTILE && !metric_is_sampled(row->metric);
}

/* Rows of one whole are expected in the same runs. */
static int by_whole(const void *left_address, const void *right_address) {
    const struct evidence_row *left = *(struct evidence_row *const *)left_address;
    const struct evidence_row *right = *(struct evidence_row *const *)right_address;
    if (left->labels != right->labels)
        return order_of(left->labels->index, right->labels->index);
    return order_of(left->whole ? left->whole->index + 1 : 0, right->whole ? right->whole->index + 1 : 0);
}

static int by_run(const void *left, const void *right) {
    return order_of(((const struct observation *)left)->run, ((const struct observation *)right)->run);
}

struct run_set {
    ARRAY(size_t) runs; /* in which any of the rows occurs */
    size_t *marks;      /* by run */
    size_t mark;
};

static bool run_set_mark(struct run_set *set, const struct evidence_row *row, enum side side, bool adds) {
    for (size_t i = 0; i < row->sides[side].count; i++) {
        size_t run = row->sides[side].items[i].run;
        if (adds && set->marks[run] != set->mark && !ARRAY_PUSH(&set->runs, run))
            return false;
        set->marks[run] = set->mark;
    }
    return true;
}

static bool fill_row(struct run_set *set, struct evidence_row *row, enum side side) {
    set->mark++;
    bool fine = run_set_mark(set, row, side, false);
    for (size_t i = 0; fine && i < set->runs.count; i++)
        if (set->marks[set->runs.items[i]] != set->mark)
            fine = ARRAY_PUSH(&row->sides[side], (struct observation){set->runs.items[i], 0, .tail = NAN});
    qsort(row->sides[side].items, row->sides[side].count, sizeof(struct observation), by_run);
    return fine;
}

static bool fill_whole(struct run_set *set, struct evidence_row **rows, size_t count, enum side side) {
    set->runs.count = 0;
    set->mark++;
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++)
        fine = run_set_mark(set, rows[i], side, true);
    for (size_t i = 0; fine && i < count; i++)
        if (absence_is_zero(rows[i]) && rows[i]->sides[side].count && rows[i]->sides[side].count < set->runs.count)
            fine = fill_row(set, rows[i], side);
    return fine;
}

static bool is_side_rate(const struct evidence_row *row) {
    return !row->metric->main && row->metric->better == BETTER_HIGHER;
}

static int by_name(const void *left_address, const void *right_address) {
    const struct evidence_row *left = *(struct evidence_row *const *)left_address;
    const struct evidence_row *right = *(struct evidence_row *const *)right_address;
    if (left->labels != right->labels)
        return order_of(left->labels->index, right->labels->index);
    return left->path != right->path ? order_of(left->path->index, right->path->index)
                                     : order_of(right->metric->main, left->metric->main);
}

/* A run that has a row's time but not its rate handled nothing. `rows` are those of one name, with the main one first.
 */
static bool fill_rates(struct run_set *set, struct evidence_row **rows, size_t count, enum side side) {
    set->runs.count = 0;
    bool fine = true;
    for (size_t i = 0; fine && count > 1 && rows[0]->metric->main && i < rows[0]->sides[side].count; i++)
        fine = rows[0]->sides[side].items[i].figure == 0 || ARRAY_PUSH(&set->runs, rows[0]->sides[side].items[i].run);
    for (size_t i = 1; fine && i < count; i++)
        if (is_side_rate(rows[i]) && rows[i]->sides[side].count && rows[i]->sides[side].count < set->runs.count)
            fine = fill_row(set, rows[i], side);
    return fine;
}

typedef bool group_filler(struct run_set *set, struct evidence_row **rows, size_t count, enum side side);

static bool fill_groups(struct run_set *set, evidence_rows *rows, int (*order)(const void *, const void *),
                        bool (*is_same_group)(struct evidence_row *const *, struct evidence_row *const *),
                        group_filler *fill) {
    array_sort(rows->items, rows->count, sizeof *rows->items, order);
    bool fine = true;
    for (size_t first = 0, end = 0; fine && first < rows->count; first = end) {
        while (end < rows->count && is_same_group(&rows->items[first], &rows->items[end]))
            end++;
        fine = fill(set, rows->items + first, end - first, SIDE_OLD) &&
               fill(set, rows->items + first, end - first, SIDE_NEW);
    }
    return fine;
}

static bool have_same_whole(struct evidence_row *const *one, struct evidence_row *const *other) {
    return by_whole(one, other) == 0;
}

static bool have_same_name(struct evidence_row *const *one, struct evidence_row *const *other) {
    return (*one)->labels == (*other)->labels && (*one)->path == (*other)->path;
}

/* A run that was sampled has measured every function, also if its whole side drew no sample of it. */
static bool fill_sampled(struct evidence_row *row, const struct call_tree *tree, enum side side) {
    size_t count = row->sides[side].count;
    if (count >= tree->runs[side].count)
        return true;
    array_sort(row->sides[side].items, count, sizeof(struct observation), by_run);
    for (size_t i = 0, next = 0; i < tree->runs[side].count; i++) {
        size_t run = tree->runs[side].items[i];
        while (next < count && row->sides[side].items[next].run < run)
            next++;
        bool is_absent = next == count || row->sides[side].items[next].run != run;
        if (is_absent && !ARRAY_PUSH(&row->sides[side], (struct observation){run, 0, .tail = NAN}))
            return false;
    }
    array_sort(row->sides[side].items, row->sides[side].count, sizeof(struct observation), by_run);
    return true;
}

int absences_fill(struct evidence *evidence) {
    bool can_fill = false;
    for (size_t i = 0; i < evidence->rows.count; i++) {
        struct evidence_row *row = evidence->rows.items[i];
        const struct call_tree *tree =
            metric_is_sampled(row->metric) && row->is_summed ? call_trees_find(&evidence->stacks, row->labels) : NULL;
        if (tree && !(fill_sampled(row, tree, SIDE_OLD) && fill_sampled(row, tree, SIDE_NEW)))
            return -ENOMEM;
        can_fill |= absence_is_zero(row) || is_side_rate(row);
    }
    if (!can_fill || evidence->mixes_programs || evidence->settings.independent)
        return 0;
    evidence_rows rows = {0};
    struct run_set set = {.marks = calloc(evidence_run_bound(evidence) + 1, sizeof *set.marks)};
    bool fine = set.marks;
    for (size_t i = 0; fine && i < evidence->rows.count; i++)
        fine = ARRAY_PUSH(&rows, evidence->rows.items[i]);
    fine = fine && fill_groups(&set, &rows, by_name, have_same_name, fill_rates) &&
           fill_groups(&set, &rows, by_whole, have_same_whole, fill_whole);
    free(set.runs.items);
    free(set.marks);
    free(rows.items);
    return fine ? 0 : -ENOMEM;
}
