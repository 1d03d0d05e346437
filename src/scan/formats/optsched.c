/* OptSched's events: how long the scheduler spent on each block. Its strings are not escaped, so they are no JSON. */
#include "scan/engine/scanner.h"
#include "scan/formats/formats.h"

#define EVENT_MARK "EVENT: "
#define EVENT_START EVENT_MARK "{\"event_id\": \""

enum optsched_kind { OPTSCHED_BENCHMARK, OPTSCHED_BLOCK, OPTSCHED_VERIFIED, OPTSCHED_OTHER };

struct optsched_event {
    enum optsched_kind kind;
    bool broken;
    struct span benchmark;
    struct span text; /* from the first letter of its id */
    double time;
};

/* What --name or --label asks of a block: `KEY`, `EVENT.KEY`, or `EVENT` for whether it has one. */
struct block_field {
    const char *given, *label; /* `label` is NULL for a name */
    struct span event, key;
    struct text value;
    bool was_seen;
};

struct optsched_state {
    const struct path *path;
    const struct metric *metric;
    enum { BETWEEN_BLOCKS, IN_BLOCK, IN_BROKEN_BLOCK } place;
    double start;
    struct kept_line line;
    /* With fields, a block's sample waits for the next block, since some of its events follow its end. */
    struct block_field fields[FIELD_LIMIT];
    size_t field_count;
    bool has_sample;
    double duration;
};

/* The time is always the last member. */
static bool parse_event_time(struct span event, double *time) {
    const char *colon = memrchr(event.bytes, ':', event.length);
    if (!colon || !span_ends(span_between(event.bytes, colon), "\"time\""))
        return false;
    struct span rest = span_between(colon + 1, span_end(event));
    return take_number(&rest, MILLISECONDS, time) && span_is(span_trim(rest), "}");
}

static bool optsched_parse(struct batch *batch, const void *state, struct span line, void *result) {
    struct optsched_event *event = result;
    const char *mark = span_starts(line, EVENT_MARK) ? line.bytes : span_find(line, EVENT_MARK "{");
    struct span tune;
    if (!mark)
        return spec_parse_building(line, &event->benchmark, &tune);

    /* Compilers that share a log can write one event into the middle of another. */
    struct span rest = span_between(mark, span_end(line));
    event->broken = !span_skip(&rest, EVENT_START) || !parse_event_time(rest, &event->time) ||
                    (memchr(rest.bytes, '{', rest.length) && span_find(rest, EVENT_MARK "{"));
    if (event->broken)
        batch_bad_line(batch, line, "is a broken event");
    if (event->broken ? span_find(line, "ProcessDag") != NULL : span_starts(rest, "ProcessDag\""))
        event->kind = OPTSCHED_BLOCK;
    else if (span_starts(rest, "ScheduleVerifiedSuccessfully\""))
        event->kind = OPTSCHED_VERIFIED;
    else if (((const struct optsched_state *)state)->field_count && !event->broken)
        event->kind = OPTSCHED_OTHER;
    else
        return false;
    event->text = rest;
    return true;
}

/* A string ends where the next member starts, since a quote inside it is not escaped. */
static struct span find_member(struct span event, struct span key) {
    for (const char *found; (found = span_find(event, ", \""));) {
        event = span_between(found + strlen(", \""), span_end(event));
        if (event.length < key.length || memcmp(event.bytes, key.bytes, key.length) != 0)
            continue;
        struct span value = span_from(event, key.length);
        if (!span_skip(&value, "\": "))
            continue;
        const char *end = span_skip(&value, "\"") ? span_find(value, "\", \"") : span_find(value, ", \"");
        return span_between(value.bytes, end ? end : span_end(value) - span_ends(value, "}"));
    }
    return (struct span){0};
}

/* The first event of the block that has a field gives its value. */
static void note_fields(struct scan_file *file, struct optsched_state *state, struct span event) {
    const char *quote = memchr(event.bytes, '"', event.length);
    struct span id = span_between(event.bytes, quote ? quote : event.bytes);
    for (struct block_field *field = state->fields; field < state->fields + state->field_count; field++) {
        if (field->value.length || (field->event.length && !span_equal(field->event, id)))
            continue;
        struct span value =
            !field->event.length && span_equal(field->key, id) ? span_of("yes") : find_member(event, field->key);
        field->was_seen |= value.bytes != NULL;
        keep_span(file, &field->value, value);
    }
}

static void emit_block(struct scan_file *file, struct optsched_state *state) {
    struct sample sample = {
        .path = state->path, .metric = state->metric, .value = state->duration, .line = state->line.number};
    for (struct block_field *field = state->fields; field < state->fields + state->field_count; field++) {
        struct span value = span_of_text(&field->value);
        if (field->label && value.length)
            sample.labels = scan_labels(file, sample.labels, field->label, value);
        else if (value.length)
            sample.path = scan_path(file, sample.path, value);
    }
    scan_emit(file, &sample);
    state->has_sample = false;
}

static void leave_block(struct scan_file *file, struct optsched_state *state) {
    if (state->place == IN_BLOCK)
        report_kept_line(file, &state->line, "starts a block that has no end");
    if (state->has_sample)
        emit_block(file, state);
    for (size_t index = 0; index < state->field_count; index++)
        text_clear(&state->fields[index].value);
    state->place = BETWEEN_BLOCKS;
}

static struct span base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return span_of(slash ? slash + 1 : path);
}

static void end_block(struct scan_file *file, struct optsched_state *state, struct span line, double end) {
    if (state->place == BETWEEN_BLOCKS) {
        scan_bad_line(file, 0, line, "ends a block that has no start");
    } else if (state->place == IN_BLOCK && end < state->start) {
        scan_bad_line(file, 0, line, "ends a block before its start");
    } else if (state->place == IN_BLOCK) {
        if (!state->path)
            state->path = scan_path(file, NULL, base_name(scan_file_name(file)));
        state->duration = end - state->start;
        state->has_sample = true;
        if (!state->field_count)
            emit_block(file, state);
    }
}

static int optsched_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct optsched_state *state = context;
    const struct optsched_event *event = parsed;
    if (event->kind == OPTSCHED_BENCHMARK || event->kind == OPTSCHED_BLOCK)
        leave_block(file, state);
    if (event->kind == OPTSCHED_BENCHMARK) {
        state->path = scan_path(file, NULL, event->benchmark);
        return 0;
    }
    if (state->field_count && !event->broken)
        note_fields(file, state, event->text);
    if (event->kind == OPTSCHED_VERIFIED) {
        if (!event->broken)
            end_block(file, state, line, event->time);
        state->place = BETWEEN_BLOCKS;
    } else if (event->kind == OPTSCHED_BLOCK) {
        state->place = event->broken ? IN_BROKEN_BLOCK : IN_BLOCK;
        state->start = event->time;
        keep_line(file, &state->line, line);
    }
    return 0;
}

static void add_fields(struct scan_file *file, struct optsched_state *state, text_list fields, bool are_labels) {
    for (size_t index = 0; index < fields.count; index++) {
        struct span given = span_of(fields.items[index]);
        const char *point = strchr(given.bytes, '.');
        state->fields[state->field_count++] = (struct block_field){
            given.bytes, are_labels ? foreign_label_key(file, "block_", given) : NULL,
            span_between(given.bytes, point ? point : given.bytes), .key = point ? span_of(point + 1) : given};
    }
}

static int optsched_begin(struct scan_file *file, void *context, struct span head) {
    (void)head;
    struct optsched_state *state = context;
    const struct scan_settings *settings = &file->plan->settings;
    if (settings->values.count)
        return scan_fail(file, EINVAL, "a block's value is its time, so --value is not for OptSched's events");
    if (settings->names.count + settings->labels.count > FIELD_LIMIT)
        return scan_fail(file, E2BIG, "more than %d fields are named, which is the limit", FIELD_LIMIT);
    add_fields(file, state, settings->names, false);
    add_fields(file, state, settings->labels, true);
    state->metric = main_metric(file, metric_part_time, "schedule", UNIT_TIME);
    return 0;
}

static int optsched_end(struct scan_file *file, void *context) {
    struct optsched_state *state = context;
    leave_block(file, state);
    for (size_t index = 0; index < state->field_count; index++)
        if (!state->fields[index].was_seen)
            scan_note(file, NOTE_WARNING, "no event is called '%.200s' or has such a field",
                      state->fields[index].given);
    return 0;
}

static void optsched_release(void *context) {
    struct optsched_state *state = context;
    for (size_t index = 0; index < state->field_count; index++)
        text_finish(&state->fields[index].value);
}

/* Only likely, so that the suite that ran the compiler gets a log that is both. */
static enum confidence optsched_recognise(struct span head) {
    return span_find(head, EVENT_START) ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

const struct reader reader_optsched = {
    .name = "optsched",
    .summary = "OptSched's events: scheduling time of each block, by SPEC benchmark or file",
    .section = SPEC_SECTION,
    .recognise = optsched_recognise,
    .literals = (const char *const[]){EVENT_MARK, "Building ", NULL},
    .state_size = sizeof(struct optsched_state),
    .event_size = sizeof(struct optsched_event),
    .begin = optsched_begin,
    .parse = optsched_parse,
    .apply = optsched_apply,
    .end = optsched_end,
    .release = optsched_release,
    .takes_fields = true,
};
