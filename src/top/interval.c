#include "top/interval.h"

#include <math.h>
#include <stdlib.h>

/* An interval's longest call is known only from its bucket. */
static const double BUCKET_MARGIN = 1.02;
enum { HOTTEST_FUNCTIONS = 8 };

/* NULL when memory is short. */
static struct zone_times *times_at(struct interval *interval, const struct path *path) {
    while (path && interval->zones.count < interval->names.paths.count)
        if (!ARRAY_PUSH(&interval->zones, (struct zone_times){.oldest_open_ns = -1}))
            return NULL;
    return path ? &interval->zones.items[path->index] : NULL;
}

/* A call that was open has had its time counted so far, and will bring all of that again. */
static void begin_interval(struct zone_times *times) {
    *times = (struct zone_times){.calls = times->calls,
                                 .ns = -times->open_ns,
                                 .self_ns = -times->open_self_ns,
                                 .oldest_open_ns = -1,
                                 .is_zone = times->is_zone,
                                 .has_calls = times->has_calls,
                                 .repeats = times->repeats,
                                 .is_unlisted = times->repeats,
                                 .outside_total = times->outside_total};
}

static bool add_row(struct interval *interval, path_map *paths, struct row *row) {
    const struct path *path = profile_map_path(&interval->names, paths, row->path);
    struct zone_times *times = times_at(interval, path);
    if (!times)
        return false;
    times->rows = row->node->rows;
    if (!row->metric->main || times->time || metric_is_of_heap(row->metric) != interval->shows_heap)
        return true;
    /* Its open call has the time, and the samples are not that. */
    if (times->has_calls && metric_has_stacks(row->metric))
        return true;
    times->has_calls |= !metric_has_stacks(row->metric);
    times->time = row;
    times->calls += row->measures->distribution.moments.count;
    times->ns += row->sum.high;
    times->self_ns += row->self.high;
    times->is_zone = true;
    times->outside_total = !row->in_total;
    times->estimated = row->self_estimated;
    /* The snapshot takes a hot zone's estimate off its parent only if that has ended a call. Parents come first. */
    struct zone_times *parent = times_at(interval, path->parent);
    /* A zone's own time holds that of the samples under it. */
    times->is_under_zone = parent && metric_is_sampled(row->metric) && (parent->is_under_zone || parent->has_calls);
    if (row->sum_estimated && !metric_is_sampled(row->metric) && parent && !parent->time) {
        parent->self_ns -= row->sum.high;
        parent->estimated = true;
    }
    return true;
}

static bool add_rows(struct interval *interval) {
    path_map paths = {0};
    bool has_room = true;
    for (size_t i = 0; has_room && i < interval->table.rows.count; i++)
        has_room = add_row(interval, &paths, interval->table.rows.items[i]);
    free(paths.items);
    return has_room;
}

static bool add_open_call(struct interval *interval, const struct open_call *call) {
    struct zone_times *times = times_at(interval, call->path);
    if (!times)
        return false;
    times->is_zone = true;
    times->oldest_open_ns = fmax(times->oldest_open_ns, call->ns);
    bool is_in_snapshot =
        open_call_has_ended(call) && times->time && times->time->measures->distribution.max * BUCKET_MARGIN >= call->ns;
    if (!is_in_snapshot) {
        times->open_ns += call->ns;
        times->open_self_ns += call->self_ns;
    }
    return true;
}

/* Where a function's own time is, in a tree of stacks, is many lines down and in many places. */
static bool add_to_function(struct interval *interval, const struct row *row) {
    const struct path *list = profile_path(&interval->names, NULL, "(hottest functions)", NULL);
    const struct path *path = list ? profile_path(&interval->names, list, row->path->name, row->path->detail) : NULL;
    struct zone_times *times = times_at(interval, path);
    if (!list || !times || profile_set_position(&interval->names, path, row->path->position) < 0)
        return false;
    times->ns = times->tree_ns = times->self_ns += row->self.high;
    times->is_zone = times->repeats = times->is_unlisted = times->estimated = true;
    interval->zones.items[list->index].repeats = true;
    return true;
}

static bool list_hottest_functions(struct interval *interval) {
    for (size_t i = 0; i < interval->table.rows.count; i++) {
        const struct row *row = interval->table.rows.items[i];
        if (row->metric->role == ROLE_ON_CPU && row->self.high > 0 && !add_to_function(interval, row))
            return false;
    }
    struct zone_times *zones = interval->zones.items;
    for (size_t listed = 0; listed < HOTTEST_FUNCTIONS; listed++) {
        size_t hottest = SIZE_MAX;
        for (size_t i = 0; i < interval->zones.count; i++)
            if (zones[i].is_unlisted && zones[i].ns > (hottest == SIZE_MAX ? 0 : zones[hottest].ns))
                hottest = i;
        if (hottest != SIZE_MAX)
            zones[hottest].is_unlisted = zones[interval->names.paths.items[hottest]->parent->index].is_unlisted = false;
    }
    return true;
}

static void choose_metric(struct interval *interval) {
    bool has_heap = interval->shows_heap;
    interval->has_times |= interval->open.calls.count > 0;
    for (size_t i = 0; i < interval->table.names.metrics.count; i++) {
        const struct metric *metric = interval->table.names.metrics.items[i];
        has_heap |= metric_is_of_heap(metric);
        interval->has_stacks |= metric_has_stacks(metric);
        interval->has_times |= metric->main && !metric_is_of_heap(metric);
    }
    interval->shows_heap = has_heap && !interval->has_times;
}

static bool set_times(struct interval *interval) {
    choose_metric(interval);
    for (size_t i = 0; i < interval->open.calls.count; i++) {
        struct zone_times *times = times_at(interval, interval->open.calls.items[i].path);
        if (!times)
            return false;
        times->has_calls = true;
    }
    if (!add_rows(interval))
        return false;
    for (size_t i = 0; i < interval->open.calls.count; i++)
        if (!add_open_call(interval, &interval->open.calls.items[i]))
            return false;
    interval->whole_ns = 0;
    /* Children come after their parents. */
    for (size_t i = interval->zones.count; i-- > 0;) {
        struct zone_times *times = &interval->zones.items[i];
        times->ns = fmax(times->ns + times->open_ns, 0);
        times->self_ns = fmin(fmax(times->self_ns + times->open_self_ns, 0), times->ns);
        interval->has_calls |= times->has_calls;
        times->tree_ns += times->outside_total ? 0 : times->self_ns;
        const struct path *parent = interval->names.paths.items[i]->parent;
        if (parent && times->is_under_zone && !interval->zones.items[parent->index].is_under_zone)
            continue;
        *(parent ? &interval->zones.items[parent->index].tree_ns : &interval->whole_ns) += times->tree_ns;
    }
    return list_hottest_functions(interval);
}

int interval_read(struct interval *interval, struct error *error) {
    for (size_t i = 0; i < interval->zones.count; i++)
        begin_interval(&interval->zones.items[i]);
    table_free(&interval->table);
    profile_free(&interval->profile);
    int status = interval->view.by.count ? 0 : view_parse(&interval->view, "--by none", error);
    if (status == 0 && open_calls_find(&interval->open, interval->target->recording, &interval->names) < 0)
        status = error_no_memory(error);
    if (status == 0)
        status = recording_snapshot(interval->target->recording, interval->target->program, &interval->history,
                                    &interval->profile, error);
    /* Looking up the names of new samples comes first, and can take long. */
    double now =
        interval->history.taken_ns ? (double)interval->history.taken_ns : (double)clock_read_ns(CLOCK_MONOTONIC);
    interval->length_ns = interval->read_at_ns > 0 ? now - interval->read_at_ns : 0;
    interval->read_at_ns = now;
    if (status == 0)
        status = table_build(&interval->table, &interval->view, &interval->profile, error);
    return status < 0 || set_times(interval) ? status : error_no_memory(error);
}

void interval_free(struct interval *interval) {
    table_free(&interval->table);
    profile_free(&interval->profile);
    profile_free(&interval->names);
    snapshot_history_free(&interval->history);
    view_free(&interval->view);
    free(interval->zones.items);
    free(interval->open.calls.items);
}
