/* CTest: the time of each test, from Testing/Temporary/LastTest.log or from what it prints. */
#include "scan/formats/formats.h"

#define END_OF_OUTPUT "<end of output>"

enum outcome { PASSED, FAILED, NOT_RUN };

struct ctest_state {
    bool is_log; /* and not the console */
    enum { BETWEEN_TESTS, IN_HEADING, IN_OUTPUT, AFTER_OUTPUT, AFTER_TIME, IN_PASS_REASON } place;
    const struct path *path;
    bool has_command, cannot_start;
    double time;
};

struct ctest_event {
    struct span name;
    enum outcome outcome;
    double time;
};

/* 3/10 */
static bool take_progress(struct span *rest) {
    uint64_t count;
    return value_take_count(rest, &count) && span_skip(rest, "/") && value_take_count(rest, &count);
}

static bool parse_start(struct span line, struct span *name) {
    *name = line;
    return take_progress(name) && span_skip(name, " Testing: ");
}

/* 3/10 Test  #7: NAME ......***Failed  A reason  0.25 sec. Under --repeat, not every line has the first word. */
static bool parse_console(struct span rest, struct ctest_event *event) {
    const char *end = span_end(rest), *mark = span_ends(rest, " sec") ? memchr(rest.bytes, '#', rest.length) : NULL;
    if (!mark || !span_ends(span_trim(span_between(rest.bytes, mark)), "Test"))
        return false;
    rest = span_between(mark + 1, end);
    uint64_t number;
    if (!value_take_count(&rest, &number) || !span_skip(&rest, ": "))
        return false;
    take_last_word(&rest);
    struct span time = span_between(take_last_word(&rest).bytes, end);
    const char *dots = span_find(rest, " ..");
    if (!dots || !take_duration(&time, &event->time))
        return false;
    event->name = span_trim(span_between(rest.bytes, dots));
    rest = span_between(dots + 1, span_end(rest));
    while (span_skip(&rest, ".") || span_skip(&rest, "*") || span_skip(&rest, " ")) {
    }
    event->outcome = span_starts(rest, "Passed")                                               ? PASSED
                     : span_starts(rest, "Skipped") || span_starts(rest, "Not Run (Disabled)") ? NOT_RUN
                                                                                               : FAILED;
    return true;
}

static bool ctest_parse(struct batch *batch, const void *state, struct span line, void *event) {
    (void)batch;
    return ((const struct ctest_state *)state)->is_log || parse_console(span_trim(line), event);
}

static int emit_test(struct scan_file *file, const struct path *path, enum outcome outcome, double time) {
    if (outcome == NOT_RUN)
        return 0;
    return scan_emit(file, &(struct sample){path, .labels = outcome == FAILED ? failed_labels(file, NULL) : NULL,
                                            .value = time, .failed = outcome == FAILED});
}

/* The log says `Test Passed.` of a test that was disabled or could not start. Neither has a command. */
static int end_test(struct scan_file *file, struct ctest_state *state, enum outcome outcome) {
    if (!state->has_command)
        outcome = state->cannot_start ? FAILED : NOT_RUN;
    state->place = BETWEEN_TESTS;
    state->cannot_start = false;
    return emit_test(file, state->path, outcome, state->time);
}

static int ctest_end(struct scan_file *file, void *context) {
    const struct ctest_state *state = context;
    if (state->place != BETWEEN_TESTS && state->path)
        scan_bad_line(file, 0, span_of(state->path->name), "is a test with no time or no result");
    return 0;
}

static int apply_log_line(struct scan_file *file, struct ctest_state *state, struct span line) {
    struct span name;
    if (state->place != IN_OUTPUT && parse_start(line, &name)) {
        ctest_end(file, state);
        state->path = scan_path(file, NULL, name);
        state->place = IN_HEADING;
        state->has_command = true;
    } else if (state->place == BETWEEN_TESTS) {
        state->cannot_start |= span_starts(line, "Unable to find ") || span_starts(line, "Failed ");
    } else if (state->place == IN_HEADING) {
        state->has_command &= !span_is(line, "Command: \"\"") && !span_is(line, "Command:");
        state->place = span_is(line, "Output:") ? IN_OUTPUT : IN_HEADING;
    } else if (state->place == IN_OUTPUT) {
        state->place = span_ends(line, END_OF_OUTPUT) ? AFTER_OUTPUT : IN_OUTPUT;
    } else if (state->place == AFTER_OUTPUT && line.length) {
        state->place = span_skip(&line, "Test time =") && take_duration(&line, &state->time) ? AFTER_TIME : IN_OUTPUT;
    } else if (state->place == IN_PASS_REASON) {
        return end_test(file, state, span_starts(line, "Skip") ? NOT_RUN : PASSED);
    } else if (span_is(line, "Test Pass Reason:")) {
        state->place = IN_PASS_REASON;
    } else if (span_starts(line, "Test ")) {
        return end_test(file, state, span_starts(line, "Test Pass") ? PASSED : FAILED);
    }
    return 0;
}

static int ctest_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct ctest_state *state = context;
    const struct ctest_event *event = parsed;
    return state->is_log ? apply_log_line(file, state, span_trim(line))
                         : emit_test(file, scan_path(file, NULL, event->name), event->outcome, event->time);
}

static bool is_start(struct span line) {
    struct span name;
    return parse_start(span_trim(line), &name);
}

static bool is_output_title(struct span line) {
    return span_is(span_trim(line), "Output:");
}

static bool is_log(struct span head) {
    return any_line(head, "Testing: ", is_start) && any_line(head, "Output:", is_output_title);
}

static bool is_console_line(struct span line) {
    return parse_console(span_trim(line), &(struct ctest_event){0});
}

static int ctest_begin(struct scan_file *file, void *state, struct span head) {
    (void)file;
    ((struct ctest_state *)state)->is_log = is_log(head);
    return 0;
}

/* Under -V the console has a benchmark's output, which is then the more likely thing to be wanted. */
static enum confidence ctest_recognise(struct span head) {
    return is_log(head)                               ? CONFIDENCE_WRAPPER
           : any_line(head, "Test ", is_console_line) ? CONFIDENCE_LIKELY
                                                      : CONFIDENCE_NONE;
}

const struct reader reader_ctest = {
    .name = "ctest",
    .summary = "CTest's LastTest.log or console text: the time of each test",
    .metric = &metric_part_time,
    .recognise = ctest_recognise,
    .state_size = sizeof(struct ctest_state),
    .event_size = sizeof(struct ctest_event),
    .begin = ctest_begin,
    .parse = ctest_parse,
    .apply = ctest_apply,
    .end = ctest_end,
};
