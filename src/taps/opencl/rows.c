#include "taps/opencl/rows.h"

#include "os/guards.h"

#include <stdlib.h>

/* They declare no category: a host that waits while its device works has wasted nothing. */
static const char *const group_texts[GROUP_COUNT] = {[GROUP_COMPILE] = "opencl compile",
                                                     [GROUP_WAIT] = "opencl wait",
                                                     [GROUP_KERNELS] = "opencl kernels",
                                                     [GROUP_TRANSFERS] = "opencl transfers"};

static const struct metric bytes_metric = {"bytes",     UNIT_BYTES,  BETTER_LOWER,
                                           COMBINE_SUM, SAMPLE_CALL, .figure = FIGURE_SUM};
static const struct metric rate_metric = {.name = "bytes_per_second", .unit = UNIT_BYTES "/s", .better = BETTER_HIGHER};

const struct probe_name *keep_name(const struct probe_name **kept, enum probe_kind kind, const char *text) {
    if (UNLIKELY(!LOAD(*kept)))
        STORE(*kept, probe_zone_name(&(struct probe_zone_spec){.kind = kind, .text = text}));
    return LOAD(*kept);
}

static const struct probe_name *group_name(enum group group, enum probe_kind kind) {
    static const struct probe_name *names[GROUP_COUNT][PROBE_SPAN + 1];
    return keep_name(&names[group][kind], kind, group_texts[group]);
}

struct host_call host_call_now(void) {
    struct probe_thread *thread = probe_thread();
    if (!thread || probe_is_paused(thread))
        return (struct host_call){0};
    return (struct host_call){thread, stint_context(), .start = probe_now(thread)};
}

void host_call_open(struct host_call *call, enum group group, const struct probe_name *name) {
    if (call->thread && group)
        call->group = probe_open_at(call->thread, group_name(group, PROBE_ZONE), call->start);
    if (call->thread)
        call->zone = probe_open_at(call->thread, name, call->start);
}

void host_call_close(struct host_call *call) {
    if (call->thread)
        probe_close_in_group(call->thread, call->group, call->zone);
}

struct track {
    cl_device_id device;
    const void *process;
    struct probe_thread *thread;
    struct track *older;
};

static struct {
    struct lock lock;
    struct track *newest;
    const struct probe_name *bytes, *rate;
} tracks;

static struct track *find_track(cl_device_id device) {
    struct track *track = LOAD(tracks.newest);
    while (track && (track->device != device || track->process != probe_process()))
        track = track->older;
    return track;
}

static struct track *add_track_locked(cl_device_id device, const char *name) {
    struct track *track = malloc(sizeof *track);
    struct probe_thread *thread = track ? probe_track(name) : NULL;
    if (!thread) {
        free(track);
        return NULL;
    }
    tracks.bytes = probe_counter_name(&bytes_metric);
    tracks.rate = probe_value_name(&rate_metric);
    *track = (struct track){device, probe_process(), thread, tracks.newest};
    STORE(tracks.newest, track);
    return track;
}

struct track *track_of(cl_device_id device) {
    struct track *track = find_track(device);
    if (track)
        return track;
    char model[1024] = "", name[sizeof model + 16];
    if (device && next.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof model, model, NULL) != CL_SUCCESS)
        *model = '\0';
    snprintf(name, sizeof name, "opencl %s", !device ? "compiler" : *model ? model : "device");
    if (!lock_take(&tracks.lock))
        return NULL;
    track = find_track(device);
    track = track ? track : add_track_locked(device, name);
    lock_release(&tracks.lock);
    return track;
}

static void add_span(struct track *track, const struct probe_zone *context, const struct work *work, uint64_t start,
                     uint64_t end, uint64_t duration_ns) {
    if (!track || !lock_take(&tracks.lock))
        return;
    struct probe_span span = {context, group_name(work->group, PROBE_SPAN), work->name, start, .end = end};
    if (work->bytes)
        span.amounts[0] = (struct probe_amount){tracks.bytes, (double)work->bytes};
    if (work->bytes && work->has_rate && duration_ns)
        span.amounts[1] = (struct probe_amount){tracks.rate, (double)work->bytes * NS_PER_SECOND / (double)duration_ns};
    probe_span(track->thread, &span);
    lock_release(&tracks.lock);
}

void track_add(struct track *track, const struct probe_zone *context, const struct work *work, uint64_t start,
               uint64_t end) {
    add_span(track, context, work, start, end, 0);
}

void track_add_profiled(struct track *track, const struct probe_zone *context, const struct work *work, uint64_t queued,
                        uint64_t delay_ns, uint64_t duration_ns) {
    double tick_ns = probe_tick_ns();
    uint64_t start = queued + (uint64_t)((double)delay_ns / tick_ns);
    add_span(track, context, work, start, start + (uint64_t)((double)duration_ns / tick_ns + 0.5), duration_ns);
}
