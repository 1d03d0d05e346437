#include "opencl/rows.h"

#include "profile/units.h"
#include "record/counters.h"
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/samples.h"
#include "record/skipping.h"
#include "record/threads.h"

#include <stdlib.h>

struct host_call host_call_now(void) {
    struct thread *thread = thread_recording();
    return thread ? (struct host_call){thread, stint_context(), .start = thread_ticks(thread)} : (struct host_call){0};
}

static struct node *open_zone(const struct host_call *call, const char *name) {
    struct node *node = nesting_open(call->thread, name_of(KIND_ZONE, name), (struct call){.is_block = true});
    if (node && node != call->thread->sink) {
        node->frame = FRAME_UNKNOWN;
        ((struct zone *)node)->start = call->start;
    }
    return node;
}

void host_call_open(struct host_call *call, const char *group, const char *name) {
    if (call->thread && group)
        call->group = open_zone(call, group);
    if (call->thread)
        call->node = open_zone(call, name);
}

/* Under STINT_SKIP a group leaves out just the calls that its members do, so that it stays their total. */
static void skip_with_member(struct node *group, const struct node *member) {
    if (!recorder->skip || !group || !member || !kind_is_zone(group->kind))
        return;
    uint32_t skip = member->head.attention & ATTEND_SKIP;
    group->head.attention = (group->head.attention & ~(uint32_t)ATTEND_SKIP) | skip;
    STORE(((struct zone *)group)->skips_left, skip != 0);
}

void host_call_close(struct host_call *call) {
    if (!call->thread)
        return;
    uint64_t now = thread_ticks(call->thread);
    thread_catch_up(call->thread);
    skip_with_member(call->group, call->node);
    if (call->node && nesting_reach_block(call->thread, call->node))
        nesting_close(call->thread, now);
    if (call->group && nesting_reach_block(call->thread, call->group))
        nesting_close(call->thread, now);
}

struct track {
    cl_device_id device;
    const struct process_record *process; /* a forked child does not write to its parent's tracks */
    struct thread *thread;
    struct track *older;
};

static struct {
    struct lock lock;
    struct track *newest;
    double tick_ns;
    uint64_t tick_good_until;
} tracks;

static struct track *find_track(cl_device_id device) {
    struct track *track = LOAD(tracks.newest);
    while (track && (track->device != device || track->process != recorder->process))
        track = track->older;
    return track;
}

static struct track *add_track_locked(cl_device_id device, const char *name) {
    struct track *track = malloc(sizeof *track);
    struct thread *thread = track ? thread_create_detached(THREAD_OTHER) : NULL;
    if (!thread) {
        free(track);
        return NULL;
    }
    STORE(thread->name, recorder_offset(name_of(KIND_TEXT, name)));
    *track = (struct track){device, recorder->process, thread, tracks.newest};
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

static void add_transfer(struct thread *thread, struct node *node, const struct work *work, uint64_t duration_ns) {
    if (work->bytes)
        node_count(thread, node, name_of(KIND_COUNTER, "bytes"), (int64_t)work->bytes);
    if (!work->has_rate || !work->bytes || !duration_ns || node->head.attention & ATTEND_SKIP)
        return;
    /* Not by node_add_value, which would put it on the timeline at this later moment. */
    struct node *rate = node_child(thread, node, name_of(KIND_RATE_VALUE, "bytes_per_second"));
    if (rate)
        value_add((struct value *)rate, (double)work->bytes * NS_PER_SECOND / (double)duration_ns, 1);
}

static void add_locked(struct thread *thread, const struct node *context, const struct work *work, uint64_t start,
                       uint64_t end, uint64_t duration_ns) {
    thread_catch_up(thread);
    uint64_t reset = LOAD(recorder->reset_ticks);
    if (reset && (int64_t)(reset - end) > 0)
        return;
    struct node *adopted = node_adopt(thread, thread->root, context);
    struct node *group = node_child(thread, adopted, name_of(KIND_SPAN, work->group));
    struct node *node = group ? node_child(thread, group, work->name) : NULL;
    if (!node)
        return;
    skip_with_member(group, node);
    skip_begin_adoption(thread, adopted);
    add_transfer(thread, node, work, duration_ns);
    skip_end_adoption(thread, adopted);
    span_add(thread, (struct zone *)node, start, end);
    STORE(group->inner, group->inner + (end - start));
    span_add(thread, (struct zone *)group, start, end);
}

void track_add(struct track *track, const struct node *context, const struct work *work, uint64_t start, uint64_t end) {
    if (track && lock_take(&tracks.lock)) {
        add_locked(track->thread, context, work, start, end, 0);
        lock_release(&tracks.lock);
    }
}

/* Measuring it takes a microsecond, and gains little before the process is twice as old. */
static double tick_ns_locked(void) {
    uint64_t now = recorder_ticks();
    if (tracks.tick_ns == 0 || (int64_t)(now - tracks.tick_good_until) > 0) {
        tracks.tick_ns = recorder_tick_ns();
        tracks.tick_good_until = now + (now - recorder->start_ticks);
    }
    return tracks.tick_ns;
}

void track_add_profiled(struct track *track, const struct node *context, const struct work *work, uint64_t queued,
                        uint64_t delay_ns, uint64_t duration_ns) {
    if (!track || !lock_take(&tracks.lock))
        return;
    double tick_ns = tick_ns_locked();
    uint64_t start = queued + (uint64_t)((double)delay_ns / tick_ns);
    add_locked(track->thread, context, work, start, start + (uint64_t)((double)duration_ns / tick_ns + 0.5),
               duration_ns);
    lock_release(&tracks.lock);
}
