/* The logs of SPEC CPU's runspec and runcpu: how long each benchmark took to build. */
#include "scan/formats/formats.h"

enum spec_kind { SPEC_START, SPEC_BUILDING, SPEC_COMPILED, SPEC_FAILED, SPEC_FINISH };

struct spec_event {
    enum spec_kind kind;
    struct span name, tune;
    double time;
};

struct build {
    const struct path *path; /* NULL for none */
    const struct label_set *tune;
    double time;
    bool timed, failed;
    struct kept_line line;
};

struct spec_state {
    struct build build; /* held back, since an error may follow its time */
    uint64_t builds;    /* in this invocation */
    bool announced;     /* this invocation's first line was seen */
    const struct path *finished_tool;
    double elapsed;
};

/* Such as 403.gcc. */
static bool is_benchmark_name(struct span name) {
    return name.length > 4 && is_digit(name.bytes[0]) && name.bytes[3] == '.';
}

static bool is_tune(struct span word) {
    return span_is(word, "base") || span_is(word, "peak");
}

static bool is_workload(struct span word) {
    return span_is(word, "test") || span_is(word, "train") || span_is(word, "ref");
}

bool spec_parse_building(struct span line, struct span *name, struct span *tune) {
    bool indented = span_starts(line, "  Building ");
    if (!span_is(span_take_word(&line), "Building"))
        return false;
    *name = span_take_word(&line);
    *tune = span_take_word(&line);
    if (is_workload(*tune)) /* as CPU2006 1.0 prints it */
        *tune = span_take_word(&line);
    return is_tune(*tune) && (indented || is_benchmark_name(*name));
}

/* 'NAME': 00:00:04 (4) */
static bool parse_compiled(struct span rest, struct spec_event *event) {
    const char *quote = span_skip(&rest, "'") ? span_find(rest, "':") : NULL;
    const char *bracket = quote ? span_find(span_between(quote, span_end(rest)), "(") : NULL;
    if (!bracket)
        return false;
    *event = (struct spec_event){SPEC_COMPILED, .name = span_between(rest.bytes, quote)};
    rest = span_between(bracket + 1, span_end(rest));
    return take_number(&rest, SECONDS, &event->time) && span_starts(rest, ")");
}

/* runcpu finished at DATE; 30 total seconds elapsed */
static bool parse_finish(struct span line, struct spec_event *event) {
    const char *end = span_find(line, " total seconds elapsed"), *start = end;
    while (start && start > line.bytes && !is_blank(start[-1]))
        start--;
    *event = (struct spec_event){SPEC_FINISH, .name = span_of(span_find(line, "runspec") ? "runspec" : "runcpu")};
    return end && parse_seconds(span_between(start, end), &event->time);
}

static bool is_start(struct span line) {
    if (span_starts(line, "runspec started at ")) /* CPU2006 1.0 gives no version */
        return true;
    return (span_skip(&line, "runspec v") || span_skip(&line, "runcpu v")) && line.length && is_digit(line.bytes[0]);
}

static bool spec_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)state;
    struct spec_event *event = result;
    struct span rest = span_trim(line);
    if (spec_parse_building(line, &event->name, &event->tune)) {
        event->kind = SPEC_BUILDING;
        return true;
    }
    if (span_skip(&rest, "*** Error building ")) {
        *event = (struct spec_event){SPEC_FAILED, .name = span_take_word(&rest)};
        return true;
    }
    if (is_start(rest)) {
        event->kind = SPEC_START;
        return true;
    }
    if (!span_skip(&rest, "Elapsed compile for "))
        return parse_finish(rest, event);
    if (parse_compiled(rest, event))
        return true;
    batch_bad_line(batch, line, "has no number of seconds in brackets");
    return false;
}

static void finish_build(struct scan_file *file, struct build *build) {
    if (build->path && build->timed) {
        struct span status = span_of(build->failed ? "failed" : "ok");
        scan_emit(file, &(struct sample){.path = build->path,
                                         .metric = main_metric(file, metric_part_time, "compile", UNIT_TIME),
                                         .labels = scan_labels(file, build->tune, "status", status),
                                         .value = build->time,
                                         .line = build->line.number,
                                         .failed = build->failed});
    } else if (build->path) {
        report_kept_line(file, &build->line, "starts a build with no 'Elapsed compile' line, as result/*.log has");
    }
    build->path = NULL;
}

static int finish_invocation(struct scan_file *file, void *context) {
    struct spec_state *state = context;
    if (state->finished_tool && state->builds == 1 && state->build.path && !state->build.timed) {
        state->build.time = state->elapsed;
        state->build.timed = true;
        scan_note(file, NOTE_WARNING,
                  "%s has no 'Elapsed compile' line, so its compile time is the whole invocation's, runs included",
                  state->build.path->name);
    }
    finish_build(file, &state->build);
    if (state->finished_tool)
        scan_emit(file,
                  &(struct sample){.path = state->finished_tool,
                                   .metric = side_metric(file, metric_logged_time, "elapsed", UNIT_TIME, ROLE_NONE),
                                   .value = state->elapsed});
    *state = (struct spec_state){0};
    return 0;
}

static void start_build(struct scan_file *file, struct spec_state *state, struct span line,
                        const struct spec_event *event) {
    /* One runcpu may finish several suites in turn, so only its successor's first line ends it for sure. */
    if (state->finished_tool && !state->announced)
        finish_invocation(file, state);
    finish_build(file, &state->build);
    state->builds++;
    state->build = (struct build){.path = scan_path(file, NULL, event->name),
                                  .tune = event->tune.bytes ? scan_labels(file, NULL, "tune", event->tune) : NULL};
    keep_line(file, &state->build.line, line);
}

static int spec_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct spec_state *state = context;
    const struct spec_event *event = parsed;
    bool same_build = state->build.path && span_is(event->name, state->build.path->name);
    switch (event->kind) {
    case SPEC_START:
        finish_invocation(file, state);
        state->announced = true;
        break;
    case SPEC_BUILDING:
        start_build(file, state, line, event);
        break;
    case SPEC_COMPILED:
        if (!same_build || state->build.timed)
            start_build(file, state, line, event);
        state->build.time = event->time;
        state->build.timed = true;
        break;
    case SPEC_FAILED:
        state->build.failed |= same_build;
        break;
    case SPEC_FINISH:
        state->finished_tool = scan_path(file, NULL, event->name);
        state->elapsed = event->time;
        if (span_is(event->name, "runspec"))
            finish_invocation(file, state);
        break;
    }
    return 0;
}

static bool is_spec_line(struct span line) {
    struct span name, tune, text = span_trim(line);
    return is_start(text) || span_starts(text, "Elapsed compile for '") || span_starts(text, "runspec finished at ") ||
           span_starts(text, "runcpu finished at ") || spec_parse_building(line, &name, &tune);
}

static enum confidence spec_recognise(struct span head) {
    for (const char *const *literal = reader_spec.literals; *literal; literal++)
        if (any_line(head, *literal, is_spec_line))
            return CONFIDENCE_WRAPPER;
    return CONFIDENCE_NONE;
}

const struct reader reader_spec = {
    .name = "spec",
    .summary = "SPEC CPU2006 and CPU2017 logs: compile time by benchmark, tune and status",
    .section = SPEC_SECTION,
    .recognise = spec_recognise,
    .literals = (const char *const[]){"uilding ", "Elapsed compile for ", " total seconds elapsed", "runspec ",
                                      "runcpu v", NULL},
    .state_size = sizeof(struct spec_state),
    .event_size = sizeof(struct spec_event),
    .parse = spec_parse,
    .apply = spec_apply,
    .end = finish_invocation,
};
