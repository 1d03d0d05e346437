/* How much of a thread's time in a path was not work. Threads that wait for each other all take equally long. */
#include "query/work.h"

#include "query/mapping.h"

#include <math.h>

enum category path_category(const struct path *path) {
    while (path && !path->state)
        path = path->parent;
    return path ? path->state->category : CATEGORY_WORK;
}

const struct path *path_region(const struct path *path) {
    while (path && !path_is_region(path))
        path = path->parent;
    return path;
}

bool construct_is_recursion(const struct path *construct) {
    for (const struct path *outer = construct->parent; outer; outer = outer->parent)
        if (outer->state && outer->name == construct->name && outer->detail == construct->detail)
            return true;
    return false;
}

static double *work_slot(const struct mapping *mapping, const struct path *path, const struct metric *metric) {
    return &mapping->not_work[path->index * mapping->profile->metrics.count + metric->index];
}

void mapping_find_not_work(struct mapping *mapping, const struct mapped_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = set->series[i];
        if (!series->metric->main || series->metric->combine != COMBINE_SUM || series->overlaps ||
            path_category(series->path) == CATEGORY_WORK)
            continue;
        double own = measures_outside_children(&series->measures).high;
        /* Only a path that the set has will be taken, and so cleared for the next set. */
        for (const struct path *outer = series->path->parent; outer; outer = outer->parent)
            if (profile_find_series(mapping->profile, series->labels, outer, series->metric))
                *work_slot(mapping, outer, series->metric) += own;
    }
}

double mapping_take_not_work(struct mapping *mapping, const struct series *series) {
    double *slot = work_slot(mapping, series->path, series->metric);
    double not_work = fmin(*slot, series->measures.nested.high), sum = series->measures.distribution.moments.sum.high;
    *slot = 0;
    return not_work > 0 && path_category(series->path) == CATEGORY_WORK ? not_work / sum : 0;
}
