/* JUnit's XML, as test runners of most languages write it: the time of each test case, below its class. */
#include "scan/formats/formats.h"
#include "scan/formats/xml.h"

#include <stdlib.h>

struct junit_state {
    ARRAY(const char *) suites; /* the names of those that are open */
    struct text class, name;
    bool in_case, has_time, failed, skipped;
    double time;
};

/* Seconds, in the writer's locale and perhaps grouped, so the last mark is the decimal one. */
static bool parse_time(struct span text, double *time) {
    const char *comma = memrchr(text.bytes, ',', text.length), *point = memrchr(text.bytes, '.', text.length);
    struct notation notation = {SECONDS, .mark = comma && (!point || comma > point) ? MARK_COMMA : MARK_POINT};
    struct value value;
    if (value_parse(text, notation, &value) != VALUE_OK || value.dimension != DIMENSION_TIME || value.number < 0)
        return false;
    *time = value.number;
    return true;
}

static int start_case(struct scan_file *file, struct junit_state *state, const char **attributes) {
    struct span class = xml_attribute(attributes, "classname"), name = xml_attribute(attributes, "name");
    struct span status = xml_attribute(attributes, "status");
    /* Node calls every class `test`. It is a real name in pytest's report of test.py, and in CTest's of such a test. */
    if (span_is(class, "test") && !span_is(name, "test") &&
        !(state->suites.count && strcmp(state->suites.items[0], "pytest") == 0))
        class.length = 0;
    state->in_case = true;
    state->has_time = parse_time(xml_attribute(attributes, "time"), &state->time);
    state->failed = span_starts(status, "fail");
    state->skipped = span_is(status, "notrun") || span_is(status, "disabled") || span_is(status, "skipped") ||
                     span_is(xml_attribute(attributes, "result"), "skipped");
    keep_span(file, &state->class, class);
    return keep_span(file, &state->name, name.length ? name : span_of("test"));
}

/* CTest writes a test that it could not start as skipped, but counts it as failed. */
static bool could_not_start(struct span message) {
    return span_is(message, "Unable to find executable") || span_is(message, "Required Files Missing") ||
           span_is(message, "Fixture dependency failed") || span_is(message, "Missing Configuration");
}

static int start_element(struct scan_file *file, void *context, const char *element, const char **attributes) {
    struct junit_state *state = context;
    if (strcmp(element, "testcase") == 0)
        return start_case(file, state, attributes);
    if (strcmp(element, "testsuite") == 0) {
        const char *name = scan_text(file, xml_attribute(attributes, "name"));
        return name && ARRAY_PUSH(&state->suites, name) ? 0 : scan_fail(file, ENOMEM, "out of memory");
    }
    state->failed |= strcmp(element, "failure") == 0 || strcmp(element, "error") == 0;
    if (strcmp(element, "skipped") == 0) {
        state->skipped = true;
        state->failed |= could_not_start(xml_attribute(attributes, "message"));
    }
    return 0;
}

/* The class, or else the suites that are open. NULL if there is neither. */
static const struct path *find_parent(struct scan_file *file, const struct junit_state *state) {
    if (state->class.length)
        return scan_path(file, NULL, span_of_text(&state->class));
    const struct path *path = NULL;
    for (size_t index = 0; index < state->suites.count; index++)
        if (*state->suites.items[index])
            path = scan_path(file, path, span_of(state->suites.items[index]));
    return path;
}

static int end_case(struct scan_file *file, const struct junit_state *state) {
    if (state->skipped && !state->failed)
        return 0;
    if (!state->has_time && !state->failed) {
        scan_bad_line(file, 0, span_of_text(&state->name), "is a test case with no time");
        return 0;
    }
    const struct path *path = scan_path(file, find_parent(file, state), span_of_text(&state->name));
    if (!state->has_time)
        return emit_failed_path(file, NULL, path);
    return scan_emit(file, &(struct sample){path, .labels = state->failed ? failed_labels(file, NULL) : NULL,
                                            .value = state->time, .failed = state->failed});
}

static int end_element(struct scan_file *file, void *context, const char *element) {
    struct junit_state *state = context;
    state->suites.count -= strcmp(element, "testsuite") == 0;
    if (!state->in_case || strcmp(element, "testcase") != 0)
        return 0;
    state->in_case = false;
    return end_case(file, state);
}

static int junit_read(struct scan_file *file, void *state) {
    return xml_read(file, (struct xml_visitor){start_element, end_element}, state);
}

static void junit_release(void *context) {
    struct junit_state *state = context;
    free(state->suites.items);
    text_finish(&state->class);
    text_finish(&state->name);
}

static enum confidence junit_recognise(struct span head) {
    while (head.length && strchr(" \t\r\n", head.bytes[0]))
        head = span_from(head, 1);
    return span_starts(head, "<") && span_find(head, "<testsuite") ? CONFIDENCE_WRAPPER : CONFIDENCE_NONE;
}

const struct reader reader_junit = {
    .name = "junit",
    .summary = "JUnit XML: the time of each test case, below its class",
    .metric = &metric_part_time,
    .recognise = junit_recognise,
    .state_size = sizeof(struct junit_state),
    .read = junit_read,
    .release = junit_release,
};
