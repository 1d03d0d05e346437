/* Chrome's trace event format, as Perfetto reads it. Times are microseconds since the run began. */
#include "recording/trace.h"

#include "base/output_file.h"
#include "os/this_thread.h"
#include "profile/quantity.h"
#include "query/timeline/timeline.h"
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
    const char *opening;     /* the event's JSON, up to its thread's id */
    const struct path *path; /* of a zone */
    struct event_source *counter;
    int64_t total;
};

struct trace_writer {
    struct trace_spool *spool;
    double counter_tick_ns;
    struct timeline *timeline; /* NULL unless a report wants one */
    struct function_index *functions;
    struct walk walk;
    struct hash_set sources;
    struct text *out;
    const struct process_record *process;
    const struct thread *thread;
    uint64_t spans, dropped;
    bool has_hot_zones, has_numbers;
};

static uint64_t trace_ns(const struct trace_writer *writer, uint64_t ticks) {
    const struct clock_point *origin = &writer->spool->arena->header->origin;
    uint32_t clock = writer->process->clock_kind;
    int64_t elapsed = (int64_t)(ticks - (clock == CLOCK_KIND_COUNTER     ? origin->ticks
                                         : clock == CLOCK_KIND_MONOTONIC ? origin->ns
                                                                         : 0));
    if (elapsed < 0)
        return 0;
    return clock == CLOCK_KIND_COUNTER ? (uint64_t)fmin(rint((double)elapsed * writer->counter_tick_ns), 0x1p63)
                                       : (uint64_t)elapsed;
}

static void write_microseconds(struct text *out, const char *before, uint64_t ns) {
    text_add(out, before);
    text_add_integer(out, ns / 1000);
    char fraction[] = {'.', (char)('0' + ns / 100 % 10), (char)('0' + ns / 10 % 10), (char)('0' + ns % 10)};
    text_add_bytes(out, fraction, sizeof fraction);
}

static void write_opening(struct text *out, const struct trace_writer *writer, const char *name) {
    text_add(out, ",\n{\"name\":");
    text_add_json(out, name);
    text_printf(out, ",\"pid\":%" PRIu32 ",\"tid\":", writer->process->pid);
}

/* A track that belongs to no thread gets an id that no thread can have. */
static uint32_t track_of(const struct trace_writer *writer, uint32_t id) {
    return id || !writer->thread
               ? id
               : THREAD_ID_LIMIT + arena_offset_of(writer->spool->arena, writer->thread) / RECORD_ALIGNMENT;
}

/* Follows the opening. */
static void write_thread_id(const struct trace_writer *writer, uint32_t id) {
    text_add_integer(writer->out, track_of(writer, id));
    text_add(writer->out, ",\"ph\":");
}

static void keep_call(const struct trace_writer *writer, uint32_t id, enum track_kind kind, const struct path *path,
                      uint64_t start_ns, uint64_t end_ns) {
    if (writer->timeline && path)
        timeline_add(writer->timeline, (struct track_id){writer->process->pid, track_of(writer, id), kind}, path,
                     start_ns, end_ns);
}

static bool is_source_of(const void *item, const void *key) {
    const struct event_source *one = item, *other = key;
    return one->key == other->key && one->process == other->process;
}

static struct event_source *find_source(struct trace_writer *writer, const void *key) {
    struct event_source wanted = {.key = key, .process = writer->process};
    uint64_t hash = hash_combine((uintptr_t)key, (uintptr_t)wanted.process);
    struct event_source *source = hash_set_find(&writer->sources, hash, is_source_of, &wanted);
    if (source)
        return source;
    source = pool_allocate(&writer->walk.pool, sizeof *source);
    walk_fail(&writer->walk, source ? hash_set_add(&writer->sources, hash, source) : -ENOMEM);
    if (source)
        *source = wanted;
    return source;
}

static struct event_source *source_of(struct trace_writer *writer, arena_offset offset) {
    struct walk *walk = &writer->walk;
    const struct node *node = walk_node(walk, offset);
    struct event_source *source = node && !LOAD(node->has_crossed) ? find_source(writer, node) : NULL;
    if (!source || source->opening)
        return source;
    source->kind = LOAD(node->kind);
    const struct path *path = source->path = kind_is_zone(source->kind) ? walk_path(walk, node) : NULL;
    const char *own_name = walk_text(walk, node->name);
    struct text name = {0}, opening = {0};
    if (path)
        path_write_element(&name, path);
    else if (own_name)
        text_add(&name, own_name);
    write_opening(&opening, writer, text_string(&name));
    source->opening = pool_copy_text(&walk->pool, text_string(&opening), opening.length);
    source->counter = source->kind == KIND_COUNTER ? find_source(writer, own_name) : NULL;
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
static void write_span_end(struct trace_writer *writer, char phase, uint64_t ns) {
    text_printf(writer->out, "\"%c\",\"cat\":\"span\",\"id\":%" PRIu64, phase, writer->spans);
    write_microseconds(writer->out, ",\"ts\":", ns);
    text_add_char(writer->out, '}');
}

/* A counter's track is a running total, so it goes on. */
static bool was_reset(const struct trace_writer *writer, uint32_t kind, const struct trace_event *event) {
    uint64_t reset = LOAD(writer->process->reset_ticks);
    return reset && kind != KIND_COUNTER && (kind_is_zone(kind) ? event->end <= reset : event->start < reset);
}

static void write_event(struct trace_writer *writer, const struct trace_event *event) {
    struct event_source *source = source_of(writer, event->node);
    if (!source || was_reset(writer, source->kind, event))
        return;
    struct text *out = writer->out;
    uint64_t start = trace_ns(writer, event->start);
    if (kind_is_zone(source->kind))
        keep_call(writer, event->thread_id,
                  source->kind == KIND_MARK   ? TRACK_MARKS
                  : source->kind == KIND_SPAN ? TRACK_SPANS
                                              : TRACK_ZONES,
                  source->path, start, trace_ns(writer, event->end));
    writer->has_numbers |= !kind_is_zone(source->kind);
    text_add(out, source->opening);
    write_thread_id(writer, event->thread_id);
    if (source->counter) {
        source->counter->total = (int64_t)((uint64_t)source->counter->total + event->end);
        write_level(out, start, (double)source->counter->total);
    } else if (!kind_is_zone(source->kind)) {
        double value = 0;
        memcpy(&value, &event->end, sizeof value);
        write_level(out, start, value);
    } else if (source->kind == KIND_MARK) {
        write_microseconds(out, "\"i\",\"s\":\"p\",\"ts\":", trace_ns(writer, event->end));
        text_add_char(out, '}');
    } else if (source->kind == KIND_SPAN) {
        writer->spans++;
        write_span_end(writer, 'b', start);
        text_add(out, source->opening);
        write_thread_id(writer, event->thread_id);
        write_span_end(writer, 'e', trace_ns(writer, event->end));
    } else {
        write_microseconds(out, "\"X\",\"ts\":", start);
        write_microseconds(out, ",\"dur\":", trace_ns(writer, event->end) - start);
        text_add_char(out, '}');
    }
}

static int write_spooled_events(struct trace_writer *writer) {
    const struct trace_spool *spool = writer->spool;
    struct trace_event *events = malloc(TRACE_RING_EVENTS * sizeof *events);
    int status = events ? 0 : -ENOMEM;
    for (off_t at = 0; status == 0 && at < spool->whole_bytes && !writer->out->failure;) {
        struct trace_block block;
        bool has_block = pread(spool->file, &block, sizeof block, at) == sizeof block;
        size_t size = has_block ? block.count * sizeof *events : 0;
        if (!has_block || pread(spool->file, events, size, at + (off_t)sizeof block) != (ssize_t)size) {
            status = -EIO;
            break;
        }
        at += (off_t)(sizeof block + size);
        writer->process = arena_at(spool->arena, block.process);
        writer->thread = arena_at(spool->arena, block.thread);
        for (uint32_t i = 0; i < block.count; i++)
            write_event(writer, &events[i]);
    }
    free(events);
    return status;
}

static void write_name(struct trace_writer *writer, const char *what, uint32_t id, const char *name) {
    write_opening(writer->out, writer, what);
    write_thread_id(writer, id);
    text_add(writer->out, "\"M\",\"args\":{\"name\":");
    text_add_json(writer->out, name ? name : "");
    if (writer->process->rank >= 0)
        text_printf(writer->out, ",\"stint_rank\":\"%" PRId64 "\"", writer->process->rank);
    text_add(writer->out, id >= THREAD_ID_LIMIT ? ",\"stint_samples\":true}}" : "}}");
}

/* Outermost first. A begin with no end shows where the program died. */
static void write_open_zones(struct trace_writer *writer, const struct node *node, size_t depth) {
    if (!node || depth > PATH_DEPTH_LIMIT)
        return;
    write_open_zones(writer, walk_parent(&writer->walk, node), depth + 1);
    arena_offset offset = arena_offset_of(writer->spool->arena, node);
    const struct zone *zone = arena_view(writer->spool->arena, offset, sizeof *zone);
    struct event_source *source =
        node->kind == KIND_ZONE || node->kind == KIND_PHASE ? source_of(writer, offset) : NULL;
    if (zone && source) {
        text_add(writer->out, source->opening);
        write_thread_id(writer, LOAD(writer->thread->id));
        uint64_t start = trace_ns(writer, LOAD(zone->shown_start) ? LOAD(zone->shown_start) : LOAD(zone->start));
        keep_call(writer, LOAD(writer->thread->id), TRACK_ZONES, source->path, start, TIMELINE_NEVER);
        write_microseconds(writer->out, "\"B\",\"ts\":", start);
        text_add_char(writer->out, '}');
    }
}

/* Samples do not nest with the zones' own times, so they get a track beside the thread's. */
static uint32_t track_of_samples(const struct thread *thread) {
    return THREAD_ID_LIMIT + LOAD(thread->samples) / RECORD_ALIGNMENT;
}

static void write_sampled_span(void *context, const struct path *path, uint64_t start_ns, uint64_t end_ns) {
    struct trace_writer *writer = context;
    uint64_t origin_ns = writer->spool->arena->header->origin.ns;
    start_ns = start_ns > origin_ns ? start_ns : origin_ns;
    end_ns = end_ns > start_ns ? end_ns : start_ns;
    keep_call(writer, LOAD(writer->thread->id), TRACK_SAMPLES, path, start_ns - origin_ns, end_ns - origin_ns);
    struct text name = {0};
    path_write_element(&name, path);
    write_opening(writer->out, writer, text_string(&name));
    walk_fail(&writer->walk, text_finish(&name));
    write_thread_id(writer, track_of_samples(writer->thread));
    write_microseconds(writer->out, "\"X\",\"cat\":\"sample\",\"ts\":", start_ns - origin_ns);
    write_microseconds(writer->out, ",\"dur\":", end_ns - start_ns);
    text_add_char(writer->out, '}');
}

static void write_thread(struct trace_writer *writer) {
    struct walk *walk = &writer->walk;
    struct text name = {0};
    walk_write_thread_name(walk, writer->thread, &name);
    write_name(writer, "thread_name", LOAD(writer->thread->id), text_string(&name));
    const char *program = walk_text(walk, writer->process->program);
    if (writer->timeline)
        timeline_name_thread(writer->timeline,
                             (struct timeline_thread){writer->process->pid, track_of(writer, LOAD(writer->thread->id)),
                                                      program ? program : "", text_string(&name)});
    text_add(&name, " (samples)");
    if (LOAD(writer->thread->samples))
        write_name(writer, "thread_name", track_of_samples(writer->thread), text_string(&name));
    writer->dropped +=
        stacks_visit_spans(writer->functions, walk, writer->process, writer->thread, write_sampled_span, writer);
    walk_fail(walk, text_finish(&name));
    write_open_zones(writer, walk_current(walk, writer->process, writer->thread), 0);
    writer->dropped += LOAD(writer->thread->untraced);
    for (const struct node *node = NULL; (node = walk_next_node(walk, writer->thread, node));)
        writer->has_hot_zones |= node->kind == KIND_HOT;
}

/* In microseconds, which a reader's doubles hold exactly. */
static void write_start(struct text *out, uint64_t unix_us) {
    text_add(out, "\"start_time\":\"");
    quantity_write_date(out, unix_us, 6);
    text_printf(out, "\",\"start_unix_us\":%" PRIu64, unix_us);
}

static int write_trace(struct text *out, const void *context, struct error *error) {
    struct trace_writer *writer = *(struct trace_writer *const *)context;
    struct walk *walk = &writer->walk;
    writer->out = out;
    text_add(out, "{\"traceEvents\":[\n{\"name\":\"recorder\",\"ph\":\"M\",\"pid\":0,\"args\":{\"name\":\"stint\"}}");
    int status = write_spooled_events(writer);
    stacks_survey(writer->functions, walk);
    for (writer->process = NULL; (writer->process = walk_next_process(walk, writer->process));) {
        writer->thread = NULL;
        write_name(writer, "process_name", 0, walk_text(walk, writer->process->program));
        while ((writer->thread = walk_next_thread(walk, writer->process, writer->thread)))
            write_thread(writer);
    }
    text_add(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{");
    write_start(out, writer->spool->start_unix_ns / 1000);
    if (walk->arena->header->trace_over_ns)
        write_microseconds(out, ",\"only_calls_over_us\":", walk->arena->header->trace_over_ns);
    text_printf(out, ",\"dropped_events\":%" PRIu64 "}}\n", writer->dropped);
    if (walk->status == -ENOMEM || writer->spool->lacked_memory || (writer->timeline && writer->timeline->failure))
        return error_no_memory(error);
    return status < 0 ? error_system(error, -status, "cannot read the timeline's events back") : 0;
}

static int note_gaps(const struct trace_writer *writer, struct profile *notes) {
    int status = 0;
    if (writer->dropped)
        status = profile_note(notes, NOTE_WARNING,
                              "the timeline dropped %" PRIu64 " events that came faster than they could be stored; "
                              "the table has them all",
                              writer->dropped);
    if (status == 0 && writer->has_hot_zones)
        status = profile_note(notes, NOTE_REMARK, "hot zones are not on the timeline, since most calls are not timed");
    return status;
}

static void finish_timeline(const struct trace_writer *writer, struct timeline *timeline) {
    timeline->dropped = writer->dropped;
    timeline->over_ns = writer->spool->arena->header->trace_over_ns;
    timeline->has_numbers = writer->has_numbers;
    timeline->is_whole = true;
}

int trace_write(const char *path, struct trace_spool *spool, double tick_ns, struct function_index *functions,
                struct profile *notes, struct error *error) {
    struct trace_writer writer = {.spool = spool,
                                  .counter_tick_ns = tick_ns,
                                  .functions = functions,
                                  .dropped = spool->unspooled,
                                  .timeline = timeline_of(notes)};
    struct profile names = {0};
    writer.walk = (struct walk){.arena = spool->arena, .profile = writer.timeline ? &writer.timeline->names : &names};
    int status = output_file_write(path, write_trace, &(struct trace_writer *){&writer}, error);
    if (status == 0 && note_gaps(&writer, notes) < 0)
        status = error_no_memory(error);
    if (status == 0 && writer.timeline)
        finish_timeline(&writer, writer.timeline);
    hash_set_free(&writer.sources);
    walk_free(&writer.walk);
    profile_free(&names);
    return status;
}
