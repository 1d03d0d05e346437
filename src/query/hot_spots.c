#include "query/hot_spots.h"

#include "query/mapping.h"
#include "query/overview.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A hot path goes on into a call that has this much of it, and one with less than the second of all time is left out.
 */
#define CHAIN_SHARE 0.95
#define LEAST_PATH_SHARE 0.02

int mapped_set_keep_lines(struct table *table, const struct mapped_set *set) {
    struct profile *lines = &table->state->lines;
    const struct label_set *labels = profile_labels(lines, NULL, set->labels->items, set->labels->count);
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = set->series[i];
        if (series->metric->role != ROLE_BY_LINE || !series->path->parent)
            continue;
        struct series *kept = profile_series(lines, labels, profile_import_path(lines, series->path),
                                             profile_metric(lines, series->metric));
        if (!kept)
            return -ENOMEM;
        moments_merge(&kept->measures.distribution.moments, &series->measures.distribution.moments);
    }
    return 0;
}

bool hot_spots_are_wanted(const struct table *table) {
    for (size_t i = 0; overview_is_wanted(table->view) && table->state->has_samples && i < table->rows.count; i++)
        if (table->rows.items[i]->metric->role == ROLE_ON_CPU || metric_is_of_heap(table->rows.items[i]->metric))
            return true;
    return false;
}

static const struct path *import_tail(struct profile *names, const struct path *path, size_t count) {
    const struct path *parent = count > 1 && path->parent ? import_tail(names, path->parent, count - 1) : NULL;
    const struct path *copy = profile_path(names, parent, path->name, path->detail);
    return profile_set_position(names, copy, path->position) == 0 ? copy : NULL;
}

/* A list is indexed by its paths until it is sorted. NULL when memory is short. */
static struct hot_spot *spot_at(hot_spot_list *list, const struct path *path) {
    if (!path || !ARRAY_EXTEND(list, path->index + 1))
        return NULL;
    list->items[path->index].path = path;
    return &list->items[path->index];
}

/* `elements` has the function of each of the table's paths so far, and a parent's row comes before its children's. */
static bool add_function(struct hot_spots *spots, const struct path **elements, const struct row *row) {
    const struct path *element = elements[row->path->index] = import_tail(&spots->names, row->path, 1);
    struct hot_spot *function = spot_at(&spots->functions, element);
    if (!function)
        return false;
    const struct path *outer = row->path->parent;
    while (outer && elements[outer->index] != element)
        outer = outer->parent;
    function->sum += outer ? 0 : row->sum.high;
    function->amount += row->self.high;
    function->variance += row->parts->self_variance;
    spots->on_cpu.whole += row->self.high;
    spots->on_cpu.metric = row->metric;
    return true;
}

static bool add_wait(struct hot_spots *spots, const struct row *row) {
    const struct path *tail = import_tail(&spots->names, row->path, WAIT_NAMES);
    struct hot_spot *wait = spot_at(&spots->waits, tail), *idle = spot_at(&spots->idle_waits, tail);
    if (!wait || !idle)
        return false;
    double idle_ns = row->parts->self_when_idle, idle_part = idle_ns / row->self.high;
    wait->amount += row->self.high - idle_ns;
    wait->variance += row->parts->self_variance * (1 - idle_part);
    idle->amount += idle_ns;
    idle->variance += row->parts->self_variance * idle_part;
    spots->off_ns += row->self.high - idle_ns;
    spots->idle_ns += idle_ns;
    return true;
}

static bool add_to_heap(struct hot_spots *spots, const struct row *row) {
    struct hot_heap *heap = &spots->heap;
    const struct thread_sums *threads = &row->parts->threads;
    heap->runs = threads->walls.count > heap->runs ? threads->walls.count : heap->runs ? heap->runs : 1;
    if (row->metric->role == ROLE_UNEXPLAINED) {
        heap->unexplained += row->self.high;
        heap->processes += row->measures->distribution.moments.count;
        return true;
    }
    size_t tree = row->metric->role - ROLE_ALLOCATIONS;
    heap->trees[tree].metric = row->metric;
    heap->trees[tree].whole += row->self.high;
    if (row->self.high <= 0)
        return true;
    struct hot_spot *function = spot_at(&heap->functions, import_tail(&spots->names, row->path, 1));
    if (function)
        function->heap[tree] += row->self.high;
    return function;
}

static int compare_amounts(const void *left, const void *right) {
    const struct hot_spot *one = left, *other = right;
    return one->amount != other->amount
               ? (one->amount > other->amount ? -1 : 1)
               : order_of(one->path ? one->path->index : 0, other->path ? other->path->index : 0);
}

static void keep_largest(hot_spot_list *list, size_t limit, double least) {
    array_sort(list->items, list->count, sizeof *list->items, compare_amounts);
    list->count = list->count < limit ? list->count : limit;
    while (list->count && list->items[list->count - 1].amount < least)
        list->count--;
}

static void find_lines(struct hot_spot *function, struct profile *lines, const struct label_set *labels,
                       const char *unit) {
    const struct path *own = profile_path(lines, NULL, function->path->name, function->path->detail);
    double times[HOT_LINE_LIMIT] = {0};
    for (size_t i = 0; i < lines->series.count; i++) {
        const struct series *series = lines->series.items[i];
        bool is_own =
            series->path->parent == own && series->labels == labels && strcmp(series->metric->unit, unit) == 0;
        const struct path *line = is_own ? series->path : NULL;
        double time = series->measures.distribution.moments.sum.high;
        for (size_t place = HOT_LINE_LIMIT; line && place-- > 0 && time > times[place];) {
            if (place + 1 < HOT_LINE_LIMIT) {
                times[place + 1] = times[place];
                function->lines[place + 1] = function->lines[place];
            }
            times[place] = time;
            function->lines[place] = line;
        }
    }
}

struct path_search {
    struct hot_tree *tree;
    size_t limit;
    struct row *const *rows;
    size_t *first_calls, *next_calls; /* by caller_place and by row; each is a row's index plus 1, or 0 for none */
};

static size_t caller_place(const struct row_node *node) {
    return node ? node->path->index + 1 : 0;
}

static bool starts_path(const struct hot_tree *tree, const struct path *path) {
    for (size_t i = 0; i < tree->path_count; i++)
        if (tree->paths[i].first == path)
            return true;
    return false;
}

/* The largest call within `node`, which is NULL for the outermost, that starts no hot path yet. NULL if there is none.
 */
static const struct row *largest_call(const struct path_search *search, const struct row_node *node) {
    const struct row *largest = NULL;
    for (size_t call = search->first_calls[caller_place(node)]; call; call = search->next_calls[call - 1]) {
        const struct row *row = search->rows[call - 1];
        if (row->metric == search->tree->metric && (!largest || row->sum.high > largest->sum.high) &&
            !starts_path(search->tree, row->path))
            largest = row;
    }
    return largest;
}

/* Each step takes the largest call that leaves one of the paths so far at its end. */
static void find_paths(const struct path_search *search) {
    struct hot_tree *tree = search->tree;
    while (tree->path_count < search->limit) {
        const struct row *first = largest_call(search, NULL);
        const struct hot_spot *parent = NULL;
        for (const struct hot_spot *path = tree->paths; path < tree->paths + tree->path_count; path++) {
            const struct row *call = largest_call(search, path->node);
            if (call && (!first || call->sum.high > first->sum.high)) {
                first = call;
                parent = path;
            }
        }
        if (!first || first->sum.high < LEAST_PATH_SHARE * tree->whole)
            return;
        const struct row *last = first;
        for (const struct row *next;
             (next = largest_call(search, last->node)) && next->sum.high >= CHAIN_SHARE * first->sum.high;)
            last = next;
        tree->paths[tree->path_count++] =
            (struct hot_spot){last->path,           last->sum.high,   last->parts->sum_variance,
                              .first = first->path, .parent = parent, .node = last->node};
    }
}

static int find_all_paths(struct hot_spots *spots, const struct table *table, struct row *const *rows, size_t count) {
    size_t *next = calloc(count + table->names.paths.count + 1, sizeof *next);
    if (!next)
        return -ENOMEM;
    size_t *first = next + count;
    for (size_t i = count; i-- > 0;) {
        size_t caller = caller_place(rows[i]->node->parent);
        next[i] = first[caller];
        first[caller] = i + 1;
    }
    find_paths(&(struct path_search){&spots->on_cpu, HOT_PATH_LIMIT, rows, first, next});
    for (size_t tree = 0; tree < HEAP_TREES; tree++)
        find_paths(&(struct path_search){&spots->heap.trees[tree], HEAP_PATH_LIMIT, rows, first, next});
    free(next);
    return 0;
}

static void rank_allocating_functions(struct hot_heap *heap) {
    for (size_t i = 0; i < heap->functions.count; i++) {
        struct hot_spot *function = &heap->functions.items[i];
        for (size_t tree = 0; tree < HEAP_TREES; tree++)
            if (function->heap[tree] > 0)
                function->amount = fmax(function->amount, function->heap[tree] / heap->trees[tree].whole);
    }
    keep_largest(&heap->functions, HEAP_FUNCTION_LIMIT, DBL_MIN);
}

int hot_spots_find(struct hot_spots *spots, struct table *table, struct row *const *rows, size_t count) {
    const struct path **elements = calloc(table->names.paths.count + 1, sizeof *elements);
    bool has_room = elements;
    for (size_t i = 0; i < count && has_room; i++) {
        if (rows[i]->metric->role == ROLE_ON_CPU)
            has_room = add_function(spots, elements, rows[i]);
        else if (rows[i]->metric->role == ROLE_OFF_CPU && rows[i]->self.high > 0)
            has_room = add_wait(spots, rows[i]);
        else if (metric_is_of_heap(rows[i]->metric))
            has_room = add_to_heap(spots, rows[i]);
    }
    free(elements);
    struct profile *lines = &table->state->lines;
    const struct label_set *labels = profile_labels(lines, NULL, rows[0]->labels->items, rows[0]->labels->count);
    const struct table_group *group = table_group(table, rows[0]->labels);
    if (!has_room || !labels || !group)
        return -ENOMEM;
    spots->idle_threads = group->idle_threads;
    keep_largest(&spots->functions, HOT_FUNCTION_LIMIT, 1);
    keep_largest(&spots->waits, HOT_WAIT_LIMIT, 1);
    keep_largest(&spots->idle_waits, HOT_WAIT_LIMIT, 1);
    rank_allocating_functions(&spots->heap);
    for (size_t i = 0; i < spots->functions.count; i++)
        find_lines(&spots->functions.items[i], lines, labels, UNIT_TIME);
    for (size_t i = 0; i < spots->heap.functions.count; i++)
        find_lines(&spots->heap.functions.items[i], lines, labels, UNIT_NONE);
    return find_all_paths(spots, table, rows, count);
}

void hot_spots_free(struct hot_spots *spots) {
    free(spots->functions.items);
    free(spots->heap.functions.items);
    free(spots->waits.items);
    free(spots->idle_waits.items);
    profile_free(&spots->names);
}
