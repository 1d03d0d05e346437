#include "scan/formats/trace_tree.h"

#include "scan/formats/formats.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

/* Many writers round starts and durations to microseconds, each by itself, so a child can outlast its parent. */
enum { ROUNDING_NS = 1000 };

struct call {
    struct interval interval;
    const struct path *path;
    double nested;
    bool open;
};

struct tree_walk {
    struct trace *trace;
    ARRAY(struct call) stack;
    bool has_track, has_threads;
    uint64_t track;
    const struct label_set *labels;
    const struct path *last_path; /* of the track's latest call that ended; NULL for none yet */
    int64_t start, end;           /* of all such calls */
    bool is_async;                /* so its time overlaps that of the threads */
    uint64_t overlaps;
    struct hash_set seen; /* the paths of calls that had a length, and so a parent beyond doubt */
};

int trace_add_interval(struct trace *trace, struct interval interval) {
    if (interval.start <= interval.end)
        return trace_order_add(&trace->order, interval, scan_error(trace->file));
    scan_bad_line(trace->file, 0, trace->names.items[interval.name]->text, "is an event that ends before it begins");
    return 0;
}

static double emit_call(struct tree_walk *walk, const struct call *call) {
    double time = call->open ? 0 : (double)(call->interval.end - call->interval.start);
    scan_emit(walk->trace->file, &(struct sample){.path = call->path,
                                                  .labels = walk->labels,
                                                  .value = time,
                                                  .nested = call->nested < time ? call->nested : time,
                                                  .start_ns = (double)call->interval.start,
                                                  .has_start = true,
                                                  .overlaps = walk->is_async,
                                                  .open = call->open});
    return time;
}

static void end_call(struct tree_walk *walk) {
    const struct call *call = &walk->stack.items[--walk->stack.count];
    double time = emit_call(walk, call);
    if (walk->stack.count)
        walk->stack.items[walk->stack.count - 1].nested += time;
    if (call->open)
        return;
    walk->start = walk->last_path && walk->start < call->interval.start ? walk->start : call->interval.start;
    walk->end = walk->last_path && walk->end > call->interval.end ? walk->end : call->interval.end;
    walk->last_path = call->path;
}

/* A life at 0 would be an unknown one, so all begin a nanosecond later. */
static void end_track(struct tree_walk *walk) {
    while (walk->stack.count)
        end_call(walk);
    if (walk->last_path && walk->labels && walk->start >= 0)
        scan_add_life(walk->trace->file, &(struct sample){walk->last_path, .labels = walk->labels},
                      (uint64_t)walk->start + 1, (uint64_t)walk->end + 1);
    walk->last_path = NULL;
}

static const struct label_set *thread_labels(struct scan_file *file, const struct trace_thread *thread) {
    struct text label = {0};
    const char *name = thread->name ? thread->name->text.bytes : "";
    text_add(&label, name);
    if (!thread->name || thread->name->threads > 1)
        text_printf(&label, "%s%.*s", *name ? " " : "", SPAN_SHOWN(thread->tid));
    const struct label_set *labels = thread->rank ? scan_labels(file, NULL, "rank", span_of(thread->rank)) : NULL;
    labels = thread->pid.length ? scan_labels(file, labels, "pid", thread->pid) : labels;
    if (label.length)
        labels = scan_labels(file, labels, "thread", span_of(text_string(&label)));
    if (text_finish(&label) < 0)
        scan_fail(file, ENOMEM, "out of memory");
    return labels;
}

/* Threads come first. Asynchronous events overlap their work, so they count only in a trace that has nothing else. */
static void start_track(struct tree_walk *walk, uint64_t track) {
    end_track(walk);
    bool is_thread = !(track & ASYNCHRONOUS_TRACK);
    walk->labels = is_thread ? thread_labels(walk->trace->file, walk->trace->threads.items[track]) : NULL;
    walk->has_threads |= is_thread;
    walk->is_async = !is_thread && walk->has_threads;
    walk->has_track = true;
    walk->track = track;
}

/* `child` starts no earlier than `parent`. */
static bool is_inside(struct tree_walk *walk, const struct interval *parent, const struct interval *child) {
    if (child->start >= parent->end)
        return child->end == parent->end && trace_order_leads(&walk->trace->order, parent, child);
    if (child->end <= parent->end || child->end == NEVER_ENDED)
        return true;
    int64_t inside = parent->end - child->start, outside = child->end - parent->end;
    if (outside <= ROUNDING_NS && outside < inside)
        return true;
    walk->overlaps += inside > ROUNDING_NS;
    return false;
}

static bool is_same_path(const void *item, const void *key) {
    const struct path *path = item, *wanted = key;
    return path->parent == wanted->parent && path->name == wanted->name;
}

static uint64_t hash_path(const struct path *parent, const struct trace_name *name) {
    return hash_combine((uintptr_t)parent, name->index);
}

static const struct path *find_seen(const struct tree_walk *walk, const struct path *parent,
                                    const struct trace_name *name) {
    struct path wanted = {.parent = parent, .name = name->text.bytes};
    return hash_set_find(&walk->seen, hash_path(parent, name), is_same_path, &wanted);
}

static const struct path *find_path(struct tree_walk *walk, const struct path *parent, struct trace_name *name,
                                    bool has_length) {
    /* A series is inside the total or outside it, so an asynchronous event cannot share one with a thread's. */
    if (!parent && walk->is_async && name->roots_a_thread)
        return formatted_path(walk->trace->file, "%s (async)", name->text.bytes);
    name->roots_a_thread |= !parent && !walk->is_async;
    const struct path *path = find_seen(walk, parent, name);
    if (path || !(path = scan_path(walk->trace->file, parent, name->text)) || !has_length)
        return path;
    if (hash_set_add(&walk->seen, hash_path(parent, name), (void *)path) < 0)
        scan_fail(walk->trace->file, ENOMEM, "out of memory");
    return path;
}

static const struct path *path_at(const struct tree_walk *walk, size_t depth) {
    return depth ? walk->stack.items[depth - 1].path : NULL;
}

/*
 * How many of the open calls enclose one of no length. Of each that starts at the same instant, it could be the first
 * child or the previous sibling. It goes where its name has been before. Failing that, a file with parents first tells
 * by its order; in another, a sibling is likelier, since one clock reading often ends a call and begins the next.
 */
static size_t depth_of_instant(const struct tree_walk *walk, const struct interval *instant,
                               const struct trace_name *name) {
    const struct trace_order *order = &walk->trace->order;
    size_t fallback = 0;
    bool may_pass = !order->parents_first;
    for (size_t depth = walk->stack.count; depth > 0; depth--) {
        const struct interval *call = &walk->stack.items[depth - 1].interval;
        bool certain = call->start < instant->start;
        if (!certain && !trace_order_leads(order, call, instant))
            continue;
        if (find_seen(walk, path_at(walk, depth), name))
            return depth;
        if (!fallback && call->start < call->end) {
            fallback = certain || !may_pass || depth == 1 ? depth : 0;
            may_pass = false;
        }
        if (certain)
            return fallback;
    }
    return find_seen(walk, NULL, name) ? 0 : fallback;
}

static int begin_call(void *context, const struct interval *interval) {
    struct tree_walk *walk = context;
    if (!walk->has_track || interval->track != walk->track)
        start_track(walk, interval->track);
    while (walk->stack.count && !is_inside(walk, &walk->stack.items[walk->stack.count - 1].interval, interval))
        end_call(walk);
    struct trace_name *name = walk->trace->names.items[interval->name];
    bool has_length = interval->start < interval->end;
    size_t depth = has_length ? walk->stack.count : depth_of_instant(walk, interval, name);
    struct call call = {*interval, find_path(walk, path_at(walk, depth), name, has_length),
                        .open = interval->end == NEVER_ENDED};
    if (!call.path)
        return -EINVAL;
    if (call.open && depth)
        call.interval.end = walk->stack.items[depth - 1].interval.end;
    if (depth < walk->stack.count)
        emit_call(walk, &call);
    else if (!ARRAY_PUSH(&walk->stack, call))
        return error_no_memory(scan_error(walk->trace->file));
    return 0;
}

int trace_emit_tree(struct trace *trace) {
    struct tree_walk walk = {.trace = trace};
    int status = trace_order_visit(&trace->order, begin_call, &walk, scan_error(trace->file));
    if (status == 0)
        end_track(&walk);
    free(walk.stack.items);
    hash_set_free(&walk.seen);
    if (status == 0 && walk.overlaps)
        scan_note(trace->file, NOTE_WARNING,
                  "%" PRIu64
                  " time%s an event begins inside another and ends after it; both count in full, side by side",
                  walk.overlaps, walk.overlaps == 1 ? "" : "s");
    return status;
}
