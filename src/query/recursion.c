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
        walk->has_recursion |= to->outer_namesake != NULL;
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
    if (!walk.has_recursion || mapping->children)
        return 0;
    mapping->children = calloc(count, (profile->metrics.count + 1) * sizeof *mapping->children);
    return mapping->children ? 0 : -ENOMEM;
}

static double *children_slot(const struct mapping *mapping, const struct series *series) {
    return &mapping->children[series->path->index * mapping->profile->metrics.count + series->metric->index];
}

static double sum_of(const struct series *series) {
    return series->measures.distribution.moments.sum.high;
}

/* The nearest one further out on the same thread; NULL if there is none. */
static const struct series *outer_series(const struct mapping *mapping, const struct series *series) {
    const struct series *outer = NULL;
    for (const struct path *path = series->path->parent; path && !outer; path = path->parent)
        outer = profile_find_series(mapping->profile, series->labels, path, series->metric);
    return outer;
}

/*
 * The part of its children's sums that lay in none of its finished calls. They ran in a call that is still open or was
 * skipped, or as jobs that only adopted its path.
 */
static double loose_part(const struct mapping *mapping, const struct series *series) {
    const double rounding = 1e-7;
    double children = *children_slot(mapping, series);
    double part = children != 0 ? 1 - series->measures.nested.high / children : 0;
    return part > rounding ? fmin(part, 1) : 0;
}

void mapping_sum_children(struct mapping *mapping, const struct mapped_set *set) {
    for (size_t i = 0; i < set->count; i++)
        *children_slot(mapping, set->series[i]) = 0;
    for (size_t i = 0; i < set->count; i++) {
        const struct series *outer = outer_series(mapping, set->series[i]);
        if (outer && series_is_in_total(set->series[i]))
            *children_slot(mapping, outer) += sum_of(set->series[i]);
    }
    mapping->has_loose_calls = false;
    for (size_t i = 0; i < set->count; i++)
        mapping->has_loose_calls |= loose_part(mapping, set->series[i]) > 0;
}

static bool has_outer_call(const struct mapping *mapping, const struct series *series) {
    for (const struct path *path = series->path; (path = mapping->paths[path->index].outer_namesake);)
        if (profile_find_series(mapping->profile, series->labels, path, series->metric))
            return true;
    return false;
}

bool series_is_of_calls_in_interval(const struct series *series, const struct run *run) {
    return run && run->interval_ns > 0 && series->metric->each == SAMPLE_CALL && series->metric->main;
}

/* A profile does not say which of several children were loose, so each then gets its share, as an estimate. */
struct recursion mapping_recursion(const struct mapping *mapping, const struct run *run, const struct series *series) {
    const struct mapped_path *to = &mapping->paths[series->path->index];
    if (to->outer_namesake && series_is_of_calls_in_interval(series, run))
        return (struct recursion){1, 0};
    if (!has_outer_call(mapping, series))
        return (struct recursion){0};
    double inside = 1, most_loose = 0;
    bool is_exact = true;
    for (const struct series *inner = series, *outer; mapping->has_loose_calls && inside > 0; inner = outer) {
        outer = outer_series(mapping, inner);
        double loose = loose_part(mapping, outer), children = *children_slot(mapping, outer);
        inside *= 1 - loose;
        most_loose += loose * fabs(children);
        is_exact &= loose == 0 || (inner == series && children == sum_of(series));
        if (mapping->paths[outer->path->index].path == to->path)
            break;
    }
    double sum = fabs(sum_of(series)), guess = (1 - inside) * sum;
    return (struct recursion){inside, is_exact || inside == 0 ? 0 : fmax(guess, fmin(sum, most_loose) - guess)};
}
