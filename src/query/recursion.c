/* Where a path and one of its ancestors go to the same row, each moment must be in the row's sum once. */
#include "query/mapping.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A walk of the tree, which remembers the innermost open path for each row. */
struct mapping_walk {
    struct mapped_path *paths;
    const struct path **first_child, **sibling; /* by the index of the profile's path */
    const struct path **innermost;              /* by the index of the table's */
    bool has_recursion;
};

static void mapping_walk_down(struct mapping_walk *walk, const struct path *path) {
    struct mapped_path *to = &walk->paths[path->index];
    if (to->path) {
        to->outer_namesake = walk->innermost[to->path->index];
        walk->innermost[to->path->index] = path;
    }
    if (to->outer_namesake) {
        walk->paths[to->outer_namesake->index].has_inner_namesake = true;
        walk->has_recursion = true;
    }
    for (const struct path *child = walk->first_child[path->index]; child; child = walk->sibling[child->index])
        mapping_walk_down(walk, child);
    if (to->path)
        walk->innermost[to->path->index] = to->outer_namesake;
}

int mapping_find_recursion(struct mapping *mapping) {
    const struct profile *profile = mapping->profile;
    size_t count = profile->paths.count;
    const struct path **links = calloc(2 * count + mapping->table->names.paths.count + 1, sizeof *links);
    if (!links)
        return -ENOMEM;
    struct mapping_walk walk = {mapping->paths, links, links + count, links + 2 * count, false};
    for (size_t i = count; i-- > 0;) {
        const struct path *path = profile->paths.items[i];
        if (path->parent) {
            walk.sibling[i] = walk.first_child[path->parent->index];
            walk.first_child[path->parent->index] = path;
        } else {
            mapping_walk_down(&walk, path);
        }
    }
    free(links);
    if (!walk.has_recursion || mapping->below)
        return 0;
    mapping->below = calloc(count, (profile->metrics.count + 1) * sizeof *mapping->below);
    return mapping->below ? 0 : -ENOMEM;
}

/* A value that a zone recorded is no part of those that the zones around it did. */
static bool holds_inner_series(const struct series *series) {
    return measures_have_sum(&series->measures) &&
           (series->metric->each != SAMPLE_VALUE || series->measures.nested.high != 0);
}

/* The outer call may have no sum on this thread: it is still open, or only a worker's copy of it is here. */
bool mapping_is_recursion(const struct mapping *mapping, const struct series *series) {
    for (const struct path *path = series->path; (path = mapping->paths[path->index].outer_namesake);) {
        const struct series *outer = profile_find_series(mapping->profile, series->labels, path, series->metric);
        if (outer && holds_inner_series(outer))
            return true;
    }
    return false;
}

static struct wide *below_slot(const struct mapping *mapping, const struct path *path, const struct metric *metric) {
    return &mapping->below[path->index * mapping->profile->metrics.count + metric->index];
}

static int inner_first(const void *left, const void *right) {
    return order_of((*(struct series *const *)right)->path->index, (*(struct series *const *)left)->path->index);
}

int mapping_sum_subtrees(struct mapping *mapping, const struct mapped_set *set) {
    struct series **sorted = malloc((set->count + 1) * sizeof *sorted);
    if (!sorted)
        return -ENOMEM;
    for (size_t i = 0; i < set->count; i++) {
        sorted[i] = set->series[i];
        *below_slot(mapping, sorted[i]->path, sorted[i]->metric) = measures_outside_children(&sorted[i]->measures);
    }
    array_sort(sorted, set->count, sizeof *sorted, inner_first);
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = sorted[i];
        const struct path *outer = series_is_in_total(series) ? series->path->parent : NULL;
        while (outer && !profile_find_series(mapping->profile, series->labels, outer, series->metric))
            outer = outer->parent;
        if (outer) {
            struct wide *slot = below_slot(mapping, outer, series->metric);
            *slot = wide_add(*slot, *below_slot(mapping, series->path, series->metric));
        }
    }
    free(sorted);
    return 0;
}

/* Inner calls may have ended inside an outer one that never did, or that was skipped, and which its sum so lacks. */
struct wide mapping_sum_with_inner_calls(const struct mapping *mapping, const struct series *series) {
    const double rounding = 1e-9;
    struct wide sum = series->measures.distribution.moments.sum;
    if (!mapping->paths[series->path->index].has_inner_namesake || series->metric->combine != COMBINE_SUM ||
        !series_is_in_total(series) || !holds_inner_series(series))
        return sum;
    struct wide whole = *below_slot(mapping, series->path, series->metric);
    return fabs(whole.high - sum.high) > rounding * fabs(sum.high) ? whole : sum;
}
