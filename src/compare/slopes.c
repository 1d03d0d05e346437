/* A slope leaves out the fixed cost of a call, and its robust fit also a step at a few sizes. */
#include "compare/observe.h"

#include "query/table.h"

#include <errno.h>
#include <stdlib.h>

struct slope_point {
    const struct series *series;
    const struct label_set *line; /* the labels that it shares with the other points of its run */
    double size;
};

static int by_line(const struct slope_point *left, const struct slope_point *right) {
    return left->line != right->line ? order_of(left->line->index, right->line->index)
                                     : order_of(left->series->path->index, right->series->path->index);
}

static int by_line_and_size(const void *left_address, const void *right_address) {
    const struct slope_point *left = left_address, *right = right_address;
    int order = by_line(left, right);
    return order ? order : (left->size > right->size) - (left->size < right->size);
}

static bool add_call(struct profile *profile, const struct series *point, bool is_end) {
    struct metric metric = metric_batch_time;
    if (!is_end)
        metric.main = false, metric.role = ROLE_POINT;
    struct series *call = profile_series(profile, point->labels, point->path, profile_metric(profile, &metric));
    const struct distribution *time = &point->measures.distribution;
    return call && distribution_add(&call->measures.distribution, time->min, 1) == 0;
}

int slopes_add_calls(struct profile *profile) {
    ARRAY(struct slope_point) points = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < profile->series.count; i++) {
        struct slope_point point = {.series = profile->series.items[i]};
        if (point.series->metric->role != ROLE_POINT || point.series->measures.distribution.moments.count != 1)
            continue;
        const char *size = label_set_value(point.series->labels, POINT_LABEL);
        if (!size || !label_number(size, &point.size))
            continue;
        point.line = profile_labels(profile, point.series->labels, &(struct label){POINT_LABEL, "any"}, 1);
        fine = point.line && ARRAY_PUSH(&points, point);
    }
    array_sort(points.items, points.count, sizeof *points.items, by_line_and_size);
    for (size_t i = 0; fine && i < points.count; i++) {
        const struct slope_point *point = &points.items[i];
        bool is_end = i == 0 || i + 1 == points.count || by_line(point - 1, point) || by_line(point, point + 1);
        fine = add_call(profile, point->series, is_end);
    }
    free(points.items);
    return fine ? 0 : -ENOMEM;
}
