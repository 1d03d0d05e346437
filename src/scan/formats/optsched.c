/* OptSched's events: how long the scheduler spent on each block. Its strings are not escaped, so they are no JSON. */
#include "scan/formats/formats.h"

#define EVENT_MARK "EVENT: "
#define EVENT_START EVENT_MARK "{\"event_id\": \""

enum optsched_kind { OPTSCHED_BENCHMARK, OPTSCHED_BLOCK, OPTSCHED_VERIFIED };

struct optsched_event {
    enum optsched_kind kind;
    bool broken;
    struct span benchmark;
    double time;
};

struct optsched_state {
    const struct path *path;
    const struct metric *metric;
    enum { BETWEEN_BLOCKS, IN_BLOCK, IN_BROKEN_BLOCK } place;
    double start;
    struct kept_line line;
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
    (void)state;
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
    else
        return false;
    return true;
}

static int abandon_block(struct scan_file *file, void *context) {
    struct optsched_state *state = context;
    if (state->place == IN_BLOCK)
        report_kept_line(file, &state->line, "starts a block that has no end");
    state->place = BETWEEN_BLOCKS;
    return 0;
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
        scan_emit(file, &(struct sample){.path = state->path, .metric = state->metric, .value = end - state->start});
    }
}

static int optsched_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct optsched_state *state = context;
    const struct optsched_event *event = parsed;
    if (event->kind == OPTSCHED_VERIFIED) {
        if (!event->broken)
            end_block(file, state, line, event->time);
        state->place = BETWEEN_BLOCKS;
        return 0;
    }
    abandon_block(file, state);
    if (event->kind == OPTSCHED_BENCHMARK) {
        state->path = scan_path(file, NULL, event->benchmark);
    } else {
        state->place = event->broken ? IN_BROKEN_BLOCK : IN_BLOCK;
        state->start = event->time;
        keep_line(file, &state->line, line);
    }
    return 0;
}

static int optsched_begin(struct scan_file *file, void *state, struct span head) {
    (void)head;
    ((struct optsched_state *)state)->metric = main_metric(file, metric_part_time, "schedule", UNIT_TIME);
    return 0;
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
    .end = abandon_block,
};
