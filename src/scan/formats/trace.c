/* Chrome's trace events: complete ones (X), begins and ends on a thread (B, E), and asynchronous ones (b, e). */
#include "scan/formats/document.h"
#include "scan/formats/formats.h"
#include "scan/formats/trace_pairs.h"

#include <errno.h>
#include <stdlib.h>

enum { NAME_LIMIT = 1 << 21 };

/* So that no difference of two times overflows. In microseconds from 1970, it is the year 2116. */
#define TIME_LIMIT_NS (INT64_MAX / 2)

struct trace_event {
    char phase;
    bool has_start, has_duration, has_pid, has_tid, is_summary, names_samples;
    enum { ID_PLAIN, ID_LOCAL, ID_GLOBAL } id_kind;
    int64_t start, duration;
    uint64_t identity; /* a hash of the category, scope and id */
};

struct trace_state {
    struct trace trace;
    struct pool pool;
    struct hash_set name_index, thread_index;
    struct trace_thread *last_thread;             /* NULL once `pid` or `tid` has changed */
    struct text name, pid, tid, given_name, rank; /* of the event being read */
    bool has_samples, has_calls;
};

static bool name_matches(const void *name, const void *text) {
    return span_equal(*(const struct span *)text, ((const struct trace_name *)name)->text);
}

/* NULL after a failure. */
static struct trace_name *find_name(struct trace_state *state, struct span text) {
    struct trace *trace = &state->trace;
    uint64_t hash = hash_bytes(text.bytes, text.length);
    struct trace_name *name = hash_set_find(&state->name_index, hash, name_matches, &text);
    if (name)
        return name;
    if (trace->names.count == NAME_LIMIT)
        scan_fail(trace->file, E2BIG, "the events have more than %d different names, which is the limit", NAME_LIMIT);
    struct trace_name made = {.text = {scan_text(trace->file, text), text.length},
                              .index = (uint32_t)trace->names.count};
    if (!made.text.bytes || !(name = pool_allocate(&state->pool, sizeof *name)))
        return NULL;
    *name = made;
    return ARRAY_PUSH(&trace->names, name) && hash_set_add(&state->name_index, hash, name) == 0 ? name : NULL;
}

static bool thread_matches(const void *item, const void *context) {
    const struct trace_thread *thread = item;
    const struct trace_state *state = context;
    return span_equal(thread->tid, span_of_text(&state->tid)) && span_equal(thread->pid, span_of_text(&state->pid));
}

static struct trace_thread *find_thread(struct trace_state *state) {
    if (state->last_thread)
        return state->last_thread;
    struct span pid = span_of_text(&state->pid), tid = span_of_text(&state->tid);
    uint64_t hash = hash_combine(hash_bytes(pid.bytes, pid.length), hash_bytes(tid.bytes, tid.length));
    struct trace_thread *thread = hash_set_find(&state->thread_index, hash, thread_matches, state);
    if (thread)
        return state->last_thread = thread;
    pid.bytes = scan_text(state->trace.file, pid);
    tid.bytes = scan_text(state->trace.file, tid);
    if (!pid.bytes || !tid.bytes || !(thread = pool_allocate(&state->pool, sizeof *thread)))
        return NULL;
    *thread = (struct trace_thread){pid, tid, .index = (uint32_t)state->trace.threads.count};
    bool added = ARRAY_PUSH(&state->trace.threads, thread) && hash_set_add(&state->thread_index, hash, thread) == 0;
    return state->last_thread = added ? thread : NULL;
}

/* An earlier failure keeps its message. */
static int out_of_memory(struct trace_state *state) {
    return scan_fail(state->trace.file, ENOMEM, "out of memory");
}

static int name_thread(struct trace_state *state, const struct trace_event *event) {
    if (!span_is(span_of_text(&state->name), "thread_name") || !state->given_name.length)
        return 0;
    struct trace_thread *thread = find_thread(state);
    struct trace_name *name = find_name(state, span_of_text(&state->given_name));
    if (!thread || !name)
        return out_of_memory(state);
    if (event->names_samples && !state->has_samples)
        scan_note(state->trace.file, NOTE_REMARK,
                  "Its samples are left out, since they are no calls. `stint run -o` saves them.");
    state->has_samples |= thread->has_samples = event->names_samples;
    if (state->rank.length)
        thread->rank = scan_text(state->trace.file, span_of_text(&state->rank));
    if (thread->name)
        thread->name->threads--;
    thread->name = name;
    name->threads++;
    return 0;
}

/* A plain id is global too. But merged traces repeat theirs, so its edges remember their process, and prefer it. */
static struct edge asynchronous_edge(const struct trace_state *state, const struct trace_event *event, uint32_t name,
                                     bool ends) {
    uint64_t process = hash_bytes(text_string(&state->pid), state->pid.length);
    uint64_t track = hash_combine(event->identity, event->id_kind == ID_LOCAL ? process : 0) | ASYNCHRONOUS_TRACK;
    return (struct edge){track, event->id_kind == ID_PLAIN ? process : 0, event->start, name, ends};
}

static int add_event(struct trace_state *state, const struct trace_event *event) {
    char phase = event->phase;
    bool on_thread = phase == 'X' || phase == 'B' || phase == 'E', ends = phase == 'E' || phase == 'e' || phase == 'F';
    if (phase == 'M')
        return name_thread(state, event);
    if ((!on_thread && !ends && phase != 'b' && phase != 'S') || event->is_summary)
        return 0;
    if (!event->has_start) {
        scan_bad_line(state->trace.file, 0, span_of_text(&state->name), "is an event with no usable ts");
        return 0;
    }
    const struct trace_thread *thread = on_thread ? find_thread(state) : NULL;
    if (on_thread && !thread)
        return out_of_memory(state);
    if (thread && thread->has_samples)
        return 0;
    state->has_calls = true;
    uint32_t name = NO_NAME;
    if (!ends || state->name.length) {
        const struct trace_name *found =
            find_name(state, state->name.length ? span_of_text(&state->name) : span_of("?"));
        if (!found)
            return out_of_memory(state);
        name = found->index;
    }
    if (!thread)
        return trace_add_edge(&state->trace, asynchronous_edge(state, event, name, ends));
    if (phase != 'X')
        return trace_add_edge(&state->trace, (struct edge){thread->index, 0, event->start, name, ends});
    struct interval interval = {thread->index, event->start, NEVER_ENDED, name, state->trace.event_count++};
    /* Chrome leaves out the duration of an event that is still running, and Perfetto makes it -1. */
    if (event->has_duration && event->duration != -1000)
        interval.end = event->start + event->duration;
    return trace_add_interval(&state->trace, interval);
}

/* The usual form of a time, read in place: up to 16 digits and three decimals, before a comma or a brace. */
static bool read_plain_time(struct json *json, int64_t *nanoseconds) {
    const char *start = json->at + (json->at < json->end && *json->at == ' '), *at = start;
    if (json->end - at < 24)
        return false;
    uint64_t value = 0;
    for (; is_digit(*at) && at < start + 16; at++)
        value = value * 10 + (uint64_t)(*at - '0');
    bool has_point = *at == '.' && at > start;
    at += has_point;
    for (int place = 0; place < 3; place++)
        value = value * 10 + (has_point && is_digit(*at) ? (uint64_t)(*at++ - '0') : 0);
    if (at == start || (*at != ',' && *at != '}') || value >= TIME_LIMIT_NS)
        return false;
    *nanoseconds = (int64_t)value;
    json->at = at;
    return true;
}

/* Microseconds, as a number or a string. They are often counted from 1970, where a double cannot hold nanoseconds. */
static bool read_time(struct json *json, int64_t *nanoseconds) {
    if (read_plain_time(json, nanoseconds))
        return true;
    struct json_text raw;
    json_read_raw(json, &raw, NULL);
    struct span text = span_of_json(raw);
    bool negative = span_skip(&text, "-");
    struct instant instant;
    if (!instant_parse(text, (struct notation){MICROSECONDS, .mark = MARK_POINT}, &instant) ||
        instant.billionths / 1000000000 >= TIME_LIMIT_NS)
        return false;
    *nanoseconds = (int64_t)((instant.billionths + 500000000) / 1000000000) * (negative ? -1 : 1);
    return true;
}

/* Only two kinds of event have arguments that matter: a thread's name, and the "Total" events that clang adds. */
static void read_arguments(struct json *json, struct trace_state *state, struct trace_event *event) {
    bool may_matter = !event->phase || event->phase == 'M' || !state->name.length ||
                      span_starts(span_of_text(&state->name), "Total ");
    if (!may_matter || json_peek(json) != JSON_OBJECT) {
        json_skip(json);
        return;
    }
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        event->is_summary |= json_text_is(key, "avg ms");
        event->names_samples |= json_text_is(key, "stint_samples");
        if (json_text_is(key, "name") && json_peek(json) == JSON_STRING)
            document_copy_text(json, &state->given_name);
        else if (json_text_is(key, "stint_rank") && json_peek(json) == JSON_STRING)
            document_copy_text(json, &state->rank);
        else
            json_skip(json);
    }
}

/* The members may come in any order, so their hashes are added. */
static void read_identity(struct json *json, struct trace_event *event, uint64_t member) {
    struct json_text key;
    if (json_peek(json) == JSON_OBJECT) {
        for (json_enter_object(json); json_next_member(json, &key);) {
            event->id_kind = json_text_is(key, "global") ? ID_GLOBAL : ID_LOCAL;
            read_identity(json, event, member);
        }
    } else if (json_peek(json) == JSON_ARRAY || (event->phase && strchr("XBEMCi", event->phase))) {
        json_skip(json);
    } else {
        struct span text = document_read_text(json);
        event->identity += hash_combine(hash_bytes(text.bytes, text.length), member);
    }
}

static void forget_thread_id(struct trace_state *state, struct text *id) {
    if (id->length)
        state->last_thread = NULL;
    text_clear(id);
}

/* Mostly it is the number that the last event had, and then nothing need be copied or looked up. */
static void read_thread_id(struct json *json, struct trace_state *state, struct text *id) {
    const char *at = json->at + (json->at < json->end && *json->at == ' ');
    size_t same = 0;
    if ((size_t)(json->end - at) > id->length)
        while (same < id->length && at[same] == id->bytes[same] && is_digit(at[same]))
            same++;
    if (same && same == id->length && (at[same] == ',' || at[same] == '}')) {
        json->at = at + same;
    } else {
        document_copy_text(json, id);
        state->last_thread = NULL;
    }
}

/* `stint run --trace` says here which events it has not kept. */
static void read_other_data(struct json *json, struct trace_state *state) {
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        double number = 0;
        bool is_threshold = json_text_is(key, "only_calls_over_us");
        if ((!is_threshold && !json_text_is(key, "dropped_events")) || json_peek(json) != JSON_NUMBER)
            json_skip(json);
        else
            json_read_number(json, &number);
        if (number > 0 && is_threshold)
            scan_note(state->trace.file, NOTE_WARNING,
                      "it has only the calls of over %.10g us, and so have the figures", number);
        else if (number > 0)
            scan_note(state->trace.file, NOTE_WARNING, "its writer dropped %.0f events, so counts and sums are too low",
                      number);
    }
}

static void read_events(struct json *json, struct trace_state *state);

static void read_member(struct json *json, struct trace_state *state, struct trace_event *event, struct json_text key) {
    if (json_text_is(key, "name")) {
        document_copy_text(json, &state->name);
    } else if (json_text_is(key, "ph")) {
        struct span phase = document_read_text(json);
        event->phase = *(phase.length == 1 ? phase.bytes : "?");
    } else if (json_text_is(key, "ts")) {
        event->has_start = read_time(json, &event->start);
    } else if (json_text_is(key, "dur")) {
        event->has_duration = read_time(json, &event->duration);
    } else if (json_text_is(key, "pid")) {
        event->has_pid = true;
        read_thread_id(json, state, &state->pid);
    } else if (json_text_is(key, "tid")) {
        event->has_tid = true;
        read_thread_id(json, state, &state->tid);
    } else if (json_text_is(key, "args")) {
        read_arguments(json, state, event);
    } else if (json_text_is(key, "cat") || json_text_is(key, "id") || json_text_is(key, "id2") ||
               json_text_is(key, "scope")) {
        read_identity(json, event, (unsigned char)key.bytes[0]);
    } else if (json_text_is(key, "traceEvents")) {
        read_events(json, state);
    } else if (json_text_is(key, "otherData") && json_peek(json) == JSON_OBJECT) {
        read_other_data(json, state);
    } else {
        json_skip(json);
    }
}

/* The object that holds `traceEvents` is read as an event with no phase. */
static void read_event(struct json *json, struct trace_state *state) {
    struct trace_event event = {0};
    text_clear(&state->name);
    text_clear(&state->given_name);
    text_clear(&state->rank);
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);)
        read_member(json, state, &event, key);
    if (!event.has_pid)
        forget_thread_id(state, &state->pid);
    if (!event.has_tid)
        forget_thread_id(state, &state->tid);
    event.is_summary = event.is_summary && span_starts(span_of_text(&state->name), "Total ");
    if (!json->failure)
        document_check(json, add_event(state, &event));
}

/* The format lets a bare array end after any event or comma, so that a program that is killed leaves a good trace. */
static void read_events(struct json *json, struct trace_state *state) {
    bool may_be_open = json->depth == 0;
    json_enter_array(json);
    while (!(may_be_open && json_at_end(json)) && json_next_item(json)) {
        bool ends_after_comma = json_at_end(json) ? may_be_open : !json->failure && *json->at == ']';
        if (!ends_after_comma)
            read_event(json, state);
        else
            json->is_first = true;
    }
}

static void read_trace(struct json *json, void *state) {
    if (json_peek(json) == JSON_ARRAY)
        read_events(json, state);
    else
        read_event(json, state);
}

static int trace_read(struct scan_file *file, void *context) {
    struct trace_state *state = context;
    state->trace.file = file;
    int status = documents_read(file, read_trace, NULL, state);
    if (status == 0)
        status = trace_pair_edges(&state->trace);
    status = status < 0 ? status : trace_emit_tree(&state->trace);
    if (status == 0 && state->has_samples && !state->has_calls)
        scan_report_no_samples(file, "it has only tracks of samples, which are left out since they are no calls; save "
                                     "the profile with `stint run -o`");
    return status;
}

static void trace_release(void *context) {
    struct trace_state *state = context;
    trace_order_free(&state->trace.edges);
    trace_order_free(&state->trace.order);
    free(state->trace.names.items);
    free(state->trace.threads.items);
    hash_set_free(&state->name_index);
    hash_set_free(&state->thread_index);
    text_finish(&state->name);
    text_finish(&state->pid);
    text_finish(&state->tid);
    text_finish(&state->given_name);
    text_finish(&state->rank);
    pool_free(&state->pool);
}

static enum confidence trace_recognise(struct span head) {
    struct span phase = document_find_key(head, "\"ph\"");
    bool has_event = phase.length > 2 && phase.bytes[0] == '"' && is_letter(phase.bytes[1]) && phase.bytes[2] == '"';
    return has_event || document_find_key(head, "\"traceEvents\"").bytes ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_trace = {
    .name = "trace",
    .summary = "Chrome trace JSON, such as that of clang -ftime-trace: the tree of its events",
    .metric = &metric_part_time,
    .recognise = trace_recognise,
    .state_size = sizeof(struct trace_state),
    .read = trace_read,
    .release = trace_release,
};
