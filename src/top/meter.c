#include "top/meter.h"

#include "process/process.h"

#include <math.h>
#include <stdlib.h>

/* An interval's longest call is known only from its bucket. */
static const double BUCKET_MARGIN = 1.02;

/* NULL when memory is short. */
static struct gauge *gauge_at(struct meter *meter, const struct path *path) {
    while (path && meter->gauges.count < meter->names.paths.count)
        if (!ARRAY_PUSH(&meter->gauges, (struct gauge){.oldest_open_ns = -1}))
            return NULL;
    return path ? &meter->gauges.items[path->index] : NULL;
}

/* A call that was open has had its time counted so far, and will bring all of that again. */
static void begin_interval(struct gauge *gauge) {
    *gauge = (struct gauge){.calls = gauge->calls,
                            .ns = -gauge->open_ns,
                            .self_ns = -gauge->open_self_ns,
                            .oldest_open_ns = -1,
                            .is_zone = gauge->is_zone,
                            .outside_total = gauge->outside_total};
}

static bool add_row(struct meter *meter, struct row *row) {
    const struct path *path = profile_import_path(&meter->names, row->path);
    struct gauge *gauge = gauge_at(meter, path);
    if (!gauge)
        return false;
    gauge->rows = row->node->rows;
    if (!row->metric->main)
        return true;
    gauge->time = row;
    gauge->calls += row->measures->distribution.moments.count;
    gauge->ns += row->sum.high;
    gauge->self_ns += row->self.high;
    gauge->is_zone = true;
    gauge->outside_total = !row->in_total;
    gauge->estimated = row->self_estimated;
    /* The snapshot takes a hot zone's estimate off its parent only if that has ended a call. Parents come first. */
    struct gauge *parent = gauge_at(meter, path->parent);
    if (row->sum_estimated && parent && !parent->time) {
        parent->self_ns -= row->sum.high;
        parent->estimated = true;
    }
    return true;
}

static bool add_open_call(struct meter *meter, const struct open_call *call) {
    struct gauge *gauge = gauge_at(meter, call->path);
    if (!gauge)
        return false;
    gauge->is_zone = true;
    gauge->oldest_open_ns = fmax(gauge->oldest_open_ns, call->ns);
    bool is_in_snapshot =
        open_call_has_ended(call) && gauge->time && gauge->time->measures->distribution.max * BUCKET_MARGIN >= call->ns;
    if (!is_in_snapshot) {
        gauge->open_ns += call->ns;
        gauge->open_self_ns += call->self_ns;
    }
    return true;
}

static bool set_gauges(struct meter *meter) {
    for (size_t i = 0; i < meter->table.rows.count; i++)
        if (!add_row(meter, meter->table.rows.items[i]))
            return false;
    for (size_t i = 0; i < meter->open.calls.count; i++)
        if (!add_open_call(meter, &meter->open.calls.items[i]))
            return false;
    meter->whole_ns = 0;
    for (size_t i = 0; i < meter->gauges.count; i++) {
        struct gauge *gauge = &meter->gauges.items[i];
        gauge->ns = fmax(gauge->ns + gauge->open_ns, 0);
        gauge->self_ns = fmin(fmax(gauge->self_ns + gauge->open_self_ns, 0), gauge->ns);
        meter->whole_ns += gauge->outside_total ? 0 : gauge->self_ns;
    }
    /* Zones are read one after another, so an outer one may be a moment ahead of those within it. */
    for (size_t i = 0; i < meter->gauges.count; i++)
        if (!meter->gauges.items[i].outside_total)
            meter->gauges.items[i].ns = fmin(meter->gauges.items[i].ns, meter->whole_ns);
    return true;
}

int meter_read(struct meter *meter, struct error *error) {
    for (size_t i = 0; i < meter->gauges.count; i++)
        begin_interval(&meter->gauges.items[i]);
    table_free(&meter->table);
    profile_free(&meter->profile);
    double now = process_clock_ns();
    meter->interval_ns = meter->read_at_ns > 0 ? now - meter->read_at_ns : 0;
    meter->read_at_ns = now;
    int status = meter->view.by.count ? 0 : view_parse(&meter->view, "--by none", error);
    if (status == 0 && open_calls_find(&meter->open, meter->target->recording, &meter->names) < 0)
        status = error_no_memory(error);
    if (status == 0)
        status = recording_snapshot(meter->target->recording, meter->target->program, &meter->history, &meter->profile,
                                    error);
    if (status == 0)
        status = table_build(&meter->table, &meter->view, &meter->profile, error);
    return status < 0 || set_gauges(meter) ? status : error_no_memory(error);
}

void meter_free(struct meter *meter) {
    table_free(&meter->table);
    profile_free(&meter->profile);
    profile_free(&meter->names);
    snapshot_history_free(&meter->history);
    view_free(&meter->view);
    free(meter->gauges.items);
    free(meter->open.calls.items);
}
