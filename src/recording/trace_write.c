/* Chrome's trace event format, as Perfetto reads it. Times are microseconds since the run began. */
#include "recording/trace.h"

#include "base/output_file.h"
#include "os/this_thread.h"
#include "profile/quantity.h"
#include "snapshot/walk.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What all events of one node share; for a counter, of one name in one process. */
struct event_source {
    const void *key, *process;
    uint32_t kind;
    const char *opening; /* the event's JSON, up to its thread's id */
    struct event_source *counter;
    int64_t total;
};

struct timeline {
    struct trace_spool *spool;
    double counter_tick_ns;
    struct profile names;
    struct function_index *functions;
    struct walk walk;
    struct hash_set sources;
    struct text *out;
    const struct process_record *process;
    const struct thread *thread;
    uint64_t spans, dropped;
    bool has_hot_zones;
};

static uint64_t timeline_ns(const struct timeline *timeline, uint64_t ticks) {
    const struct clock_point *origin = &timeline->spool->arena->header->origin;
    uint32_t clock = timeline->process->clock_kind;
    int64_t elapsed = (int64_t)(ticks - (clock == CLOCK_KIND_COUNTER     ? origin->ticks
                                         : clock == CLOCK_KIND_MONOTONIC ? origin->ns
                                                                         : 0));
    if (elapsed < 0)
        return 0;
    return clock == CLOCK_KIND_COUNTER ? (uint64_t)fmin(rint((double)elapsed * timeline->counter_tick_ns), 0x1p63)
                                       : (uint64_t)elapsed;
}

static void write_microseconds(struct text *out, const char *before, uint64_t ns) {
    text_add(out, before);
    text_add_integer(out, ns / 1000);
    char fraction[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10), (char)('0' + ns % 10)};
    text_add_bytes(out, fraction, sizeof fraction);
}

static void write_opening(struct text *out, const struct timeline *timeline, const char *name) {
    text_add(out, ",\n{\"name\":");
    text_add_json(out, name);
    text_printf(out, ",\"pid\":%" PRIu32 ",\"tid\":", timeline->process->pid);
}

/* Follows the opening. A track that belongs to no thread gets an id that no thread can have. */
static void write_thread_id(const struct timeline *timeline, uint32_t id) {
    text_add_integer(timeline->out, id || !timeline->thread
                                        ? id
                                        : THREAD_ID_LIMIT + arena_offset_of(timeline->spool->arena, timeline->thread) /
                                                                RECORD_ALIGNMENT);
    text_add(timeline->out, ",\"ph\":");
}

static bool is_source_of(const void *item, const void *key) {
    const struct event_source *one = item, *other = key;
    return one->key == other->key && one->process == other->process;
}

static struct event_source *find_source(struct timeline *timeline, const void *key) {
    struct event_source wanted = {.key = key, .process = timeline->process};
    uint64_t hash = hash_combine((uintptr_t)key, (uintptr_t)wanted.process);
    struct event_source *source = hash_set_find(&timeline->sources, hash, is_source_of, &wanted);
    if (source)
        return source;
    source = pool_allocate(&timeline->walk.pool, sizeof *source);
    walk_fail(&timeline->walk, source ? hash_set_add(&timeline->sources, hash, source) : -ENOMEM);
    if (source)
        *source = wanted;
    return source;
}

static struct event_source *source_of(struct timeline *timeline, arena_offset offset) {
    struct walk *walk = &timeline->walk;
    const struct node *node = walk_node(walk, offset);
    struct event_source *source = node && !LOAD(node->has_crossed) ? find_source(timeline, node) : NULL;
    if (!source || source->opening)
        return source;
    source->kind = LOAD(node->kind);
    const struct path *path = kind_is_zone(source->kind) ? walk_path(walk, node) : NULL;
    const char *own_name = walk_text(walk, node->name);
    struct text name = {0}, opening = {0};
    if (path)
        path_write_element(&name, path);
    else if (own_name)
        text_add(&name, own_name);
    write_opening(&opening, timeline, text_string(&name));
    source->opening = pool_copy_text(&walk->pool, text_string(&opening), opening.length);
    source->counter = source->kind == KIND_COUNTER ? find_source(timeline, own_name) : NULL;
    walk_fail(walk, (text_finish(&name) | text_finish(&opening)) || !source->opening ? -ENOMEM : 0);
    return walk->status == 0 ? source : NULL;
}

static void write_level(struct text *out, uint64_t ns, double level) {
    write_microseconds(out, "\"C\",\"ts\":", ns);
    text_add(out, ",\"args\":{\"value\":");
    text_add_number(out, isfinite(level) ? level : 0);
    text_add(out, "}}");
}

/* Spans may overlap, which on a thread's own track only nested events may. */
static void write_span_end(struct timeline *timeline, char phase, uint64_t ns) {
    text_printf(timeline->out, "\"%c\",\"cat\":\"span\",\"id\":%" PRIu64, phase, timeline->spans);
    write_microseconds(timeline->out, ",\"ts\":", ns);
    text_add_char(timeline->out, '}');
}

/* A counter's track is a running total, so it goes on. */
static bool was_reset(const struct timeline *timeline, uint32_t kind, const struct trace_event *event) {
    uint64_t reset = LOAD(timeline->process->reset_ticks);
    return reset && kind != KIND_COUNTER && (kind_is_zone(kind) ? event->end <= reset : event->start < reset);
}

static void write_event(struct timeline *timeline, const struct trace_event *event) {
    struct event_source *source = source_of(timeline, event->node);
    if (!source || was_reset(timeline, source->kind, event))
        return;
    struct text *out = timeline->out;
    uint64_t start = timeline_ns(timeline, event->start);
    text_add(out, source->opening);
    write_thread_id(timeline, event->thread_id);
    if (source->counter) {
        source->counter->total = (int64_t)((uint64_t)source->counter->total + event->end);
        write_level(out, start, (double)source->counter->total);
    } else if (!kind_is_zone(source->kind)) {
        double value = 0;
        memcpy(&value, &event->end, sizeof value);
        write_level(out, start, value);
    } else if (source->kind == KIND_MARK) {
        write_microseconds(out, "\"i\",\"s\":\"p\",\"ts\":", timeline_ns(timeline, event->end));
        text_add_char(out, '}');
    } else if (source->kind == KIND_SPAN) {
        timeline->spans++;
        write_span_end(timeline, 'b', start);
        text_add(out, source->opening);
        write_thread_id(timeline, event->thread_id);
        write_span_end(timeline, 'e', timeline_ns(timeline, event->end));
    } else {
        write_microseconds(out, "\"X\",\"ts\":", start);
        write_microseconds(out, ",\"dur\":", timeline_ns(timeline, event->end) - start);
        text_add_char(out, '}');
    }
}

static int write_spooled_events(struct timeline *timeline) {
    const struct trace_spool *spool = timeline->spool;
    struct trace_event *events = malloc(TRACE_RING_EVENTS * sizeof *events);
    int status = events ? 0 : -ENOMEM;
    for (off_t at = 0; status == 0 && at < spool->whole_bytes && !timeline->out->failure;) {
        struct trace_block block;
        bool has_block = pread(spool->file, &block, sizeof block, at) == sizeof block;
        size_t size = has_block ? block.count * sizeof *events : 0;
        if (!has_block || pread(spool->file, events, size, at + (off_t)sizeof block) != (ssize_t)size) {
            status = -EIO;
            break;
        }
        at += (off_t)(sizeof block + size);
        timeline->process = arena_at(spool->arena, block.process);
        timeline->thread = arena_at(spool->arena, block.thread);
        for (uint32_t i = 0; i < block.count; i++)
            write_event(timeline, &events[i]);
    }
    free(events);
    return status;
}

static void write_name(struct timeline *timeline, const char *what, uint32_t id, const char *name) {
    write_opening(timeline->out, timeline, what);
    write_thread_id(timeline, id);
    text_add(timeline->out, "\"M\",\"args\":{\"name\":");
    text_add_json(timeline->out, name ? name : "");
    if (timeline->process->rank >= 0)
        text_printf(timeline->out, ",\"stint_rank\":\"%" PRId64 "\"", timeline->process->rank);
    text_add(timeline->out, id >= THREAD_ID_LIMIT ? ",\"stint_samples\":true}}" : "}}");
}

/* Outermost first. A begin with no end shows where the program died. */
static void write_open_zones(struct timeline *timeline, const struct node *node, size_t depth) {
    if (!node || depth > PATH_DEPTH_LIMIT)
        return;
    write_open_zones(timeline, walk_parent(&timeline->walk, node), depth + 1);
    arena_offset offset = arena_offset_of(timeline->spool->arena, node);
    const struct zone *zone = arena_view(timeline->spool->arena, offset, sizeof *zone);
    struct event_source *source =
        node->kind == KIND_ZONE || node->kind == KIND_PHASE ? source_of(timeline, offset) : NULL;
    if (zone && source) {
        text_add(timeline->out, source->opening);
        write_thread_id(timeline, LOAD(timeline->thread->id));
        write_microseconds(
            timeline->out, "\"B\",\"ts\":",
            timeline_ns(timeline, LOAD(zone->shown_start) ? LOAD(zone->shown_start) : LOAD(zone->start)));
        text_add_char(timeline->out, '}');
    }
}

/* Samples do not nest with the zones' own times, so they get a track beside the thread's. */
static uint32_t track_of_samples(const struct thread *thread) {
    return THREAD_ID_LIMIT + LOAD(thread->samples) / RECORD_ALIGNMENT;
}

static void write_sampled_span(void *context, const struct path *path, uint64_t start_ns, uint64_t end_ns) {
    struct timeline *timeline = context;
    uint64_t origin_ns = timeline->spool->arena->header->origin.ns;
    start_ns = start_ns > origin_ns ? start_ns : origin_ns;
    struct text name = {0};
    path_write_element(&name, path);
    write_opening(timeline->out, timeline, text_string(&name));
    walk_fail(&timeline->walk, text_finish(&name));
    write_thread_id(timeline, track_of_samples(timeline->thread));
    write_microseconds(timeline->out, "\"X\",\"cat\":\"sample\",\"ts\":", start_ns - origin_ns);
    write_microseconds(timeline->out, ",\"dur\":", end_ns > start_ns ? end_ns - start_ns : 0);
    text_add_char(timeline->out, '}');
}

static void write_thread(struct timeline *timeline) {
    struct walk *walk = &timeline->walk;
    struct text name = {0};
    walk_write_thread_name(walk, timeline->thread, &name);
    write_name(timeline, "thread_name", LOAD(timeline->thread->id), text_string(&name));
    text_add(&name, " (samples)");
    if (LOAD(timeline->thread->samples))
        write_name(timeline, "thread_name", track_of_samples(timeline->thread), text_string(&name));
    timeline->dropped += stacks_visit_spans(timeline->functions, walk, timeline->process, timeline->thread,
                                            write_sampled_span, timeline);
    walk_fail(walk, text_finish(&name));
    write_open_zones(timeline, walk_current(walk, timeline->process, timeline->thread), 0);
    timeline->dropped += LOAD(timeline->thread->untraced);
    for (const struct node *node = NULL; (node = walk_next_node(walk, timeline->thread, node));)
        timeline->has_hot_zones |= node->kind == KIND_HOT;
}

/* In microseconds, which a reader's doubles hold exactly. */
static void write_start(struct text *out, uint64_t unix_us) {
    text_add(out, "\"start_time\":\"");
    quantity_write_date(out, unix_us, 6);
    text_printf(out, "\",\"start_unix_us\":%" PRIu64, unix_us);
}

static int write_timeline(struct text *out, const void *context, struct error *error) {
    struct timeline *timeline = *(struct timeline *const *)context;
    struct walk *walk = &timeline->walk;
    timeline->out = out;
    text_add(out, "{\"traceEvents\":[\n{\"name\":\"recorder\",\"ph\":\"M\",\"pid\":0,\"args\":{\"name\":\"stint\"}}");
    int status = write_spooled_events(timeline);
    stacks_survey(timeline->functions, walk);
    for (timeline->process = NULL; (timeline->process = walk_next_process(walk, timeline->process));) {
        timeline->thread = NULL;
        write_name(timeline, "process_name", 0, walk_text(walk, timeline->process->program));
        while ((timeline->thread = walk_next_thread(walk, timeline->process, timeline->thread)))
            write_thread(timeline);
    }
    text_add(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{");
    write_start(out, timeline->spool->start_unix_ns / 1000);
    if (walk->arena->header->trace_over_ns)
        write_microseconds(out, ",\"only_calls_over_us\":", walk->arena->header->trace_over_ns);
    text_printf(out, ",\"dropped_events\":%" PRIu64 "}}\n", timeline->dropped);
    if (walk->status == -ENOMEM || timeline->spool->lacked_memory)
        return error_no_memory(error);
    return status < 0 ? error_system(error, -status, "cannot read the timeline's events back") : 0;
}

static int note_gaps(const struct timeline *timeline, struct profile *notes) {
    int status = 0;
    if (timeline->dropped)
        status = profile_note(notes, NOTE_WARNING,
                              "the timeline dropped %" PRIu64 " events that came faster than they could be stored; "
                              "the table has them all",
                              timeline->dropped);
    if (status == 0 && timeline->has_hot_zones)
        status = profile_note(notes, NOTE_REMARK, "hot zones are not on the timeline, since most calls are not timed");
    return status;
}

int trace_write(const char *path, struct trace_spool *spool, double tick_ns, struct function_index *functions,
                struct profile *notes, struct error *error) {
    struct timeline timeline = {
        .spool = spool, .counter_tick_ns = tick_ns, .functions = functions, .dropped = spool->unspooled};
    timeline.walk = (struct walk){.arena = spool->arena, .profile = &timeline.names};
    int status = output_file_write(path, write_timeline, &(struct timeline *){&timeline}, error);
    if (status == 0 && note_gaps(&timeline, notes) < 0)
        status = error_no_memory(error);
    hash_set_free(&timeline.sources);
    walk_free(&timeline.walk);
    profile_free(&timeline.names);
    return status;
}
