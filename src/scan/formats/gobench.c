/* go test -bench: BenchmarkX-8  1000  174 ns/op  12 B/op. Under -json, each such line is the `Output` of an event. */
#include "scan/engine/batch.h"
#include "scan/formats/formats.h"
#include "json/json.h"

#include <errno.h>

enum { GO_FIGURE_LIMIT = 16, GO_EVENT_TO_RECOGNISE = 4096 };

enum go_kind { GO_OTHER, GO_PACKAGE, GO_NAME, GO_RESULT, GO_FAILURE, GO_PACKAGE_FAILURE };

struct go_event {
    enum go_kind kind;
    struct span name;    /* absent from a result that the benchmark's own output has parted from it */
    struct span figures; /* value and unit, again and again */
};

struct go_state {
    const struct label_set *package;
    const struct path *announced;
    /* The figures of the last line, since the next nearly always has the same. */
    struct go_unit {
        const char *printed;
        const struct metric *metric;
    } units[GO_FIGURE_LIMIT];
};

/* As with tests, no lower-case letter may follow the prefix: "Benchmarking" is none. */
static bool is_go_benchmark(struct span word) {
    return span_skip(&word, "Benchmark") && (!word.length || word.bytes[0] < 'a' || word.bytes[0] > 'z');
}

static bool take_go_figure(struct span *rest, double *value, struct span *unit) {
    *rest = span_trim(*rest);
    if (!take_number(rest, PLAIN_NUMBER, value) || !rest->length || !is_blank(rest->bytes[0]))
        return false;
    *unit = span_take_word(rest);
    return unit->length && !strchr("0123456789+-", unit->bytes[0]);
}

static enum go_kind parse_go_line(struct span line, struct go_event *event) {
    struct span rest = line, word = span_take_word(&rest);
    if (span_is(word, "pkg:")) {
        event->name = span_trim(rest);
        return GO_PACKAGE;
    }
    /* After a panic, a failed test or a failed build, only this tells that benchmarks are missing. */
    if (span_is(word, "FAIL") && rest.length > 1 && rest.bytes[0] == '\t') {
        event->name = span_take_word(&rest);
        return event->name.length ? GO_PACKAGE_FAILURE : GO_OTHER;
    }
    const char *failure = memchr(line.bytes, ':', line.length) ? span_find(line, "--- FAIL: Benchmark") : NULL;
    if (failure) {
        rest = span_between(failure + strlen("--- FAIL: "), span_end(line));
        event->name = span_take_word(&rest);
        return GO_FAILURE;
    }
    if (is_go_benchmark(word))
        event->name = word;
    else
        rest = line;
    uint64_t iterations;
    double value;
    struct span unit;
    bool counted = value_take_count(&rest, &iterations) && rest.length && is_blank(rest.bytes[0]);
    event->figures = rest;
    if (counted && take_go_figure(&rest, &value, &unit) && (event->name.bytes || span_is(unit, "ns/op")))
        return GO_RESULT;
    return event->name.bytes ? GO_NAME : GO_OTHER;
}

/* A build tool may put a prefix before each line. */
static enum go_kind parse_prefixed(struct span line, struct go_event *event) {
    enum go_kind kind = parse_go_line(line, event);
    if (kind != GO_OTHER)
        return kind;
    const char *start = span_find(line, " pkg: ");
    if (!start)
        start = span_find(line, " FAIL\t");
    if (!start)
        start = span_find(line, " Benchmark");
    kind = start ? parse_go_line(span_between(start, span_end(line)), event) : GO_OTHER;
    return kind == GO_NAME ? GO_OTHER : kind;
}

/* Decodes an event's output into `room`, which is as long as the line. Any other line is its own output. */
static struct span event_output(struct span line, char *room) {
    struct json json;
    struct json_text key, output = {0};
    json_open(&json, line.bytes, line.length);
    for (json_enter_object(&json); json_next_member(&json, &key);)
        json_text_is(key, "Output") ? json_read_raw(&json, &output, NULL) : json_skip(&json);
    bool whole = json_expect_end(&json) && output.bytes;
    json_close(&json);
    if (whole)
        span_take_line(&(struct span){room, json_decode(output, room)}, &line);
    return line;
}

static bool go_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)state;
    struct go_event *event = result;
    char *scratch = span_starts(line, "{") ? batch_scratch(batch) : NULL;
    struct span output = scratch ? event_output(line, scratch + (line.bytes - batch->text.bytes)) : line;
    event->kind = parse_prefixed(output, event);
    if (event->kind != GO_RESULT && span_find(output, " ns/op"))
        batch_bad_line(batch, line, "is not a name, a count and figures with units");
    return event->kind != GO_OTHER;
}

static const struct metric *go_metric(struct scan_file *file, const char *printed) {
    struct span unit = span_of(printed);
    if (span_is(unit, "ns/op"))
        return batch_time_metric(file);
    enum better better = span_ends(unit, "/op") ? BETTER_LOWER : span_ends(unit, "/s") ? BETTER_HIGHER : BETTER_NEITHER;
    const char *model_unit = span_is(unit, "B/op") ? UNIT_BYTES : UNIT_NONE;
    return scan_metric(
        file,
        &(struct metric){
            .name = printed, .unit = model_unit, .better = better, .each = SAMPLE_BATCH, .rounded = model_unit[0]});
}

static int emit_go_result(struct scan_file *file, struct go_state *state, struct span line, struct span figures) {
    struct sample sample = {.path = state->announced, .labels = state->package};
    struct span unit;
    for (size_t index = 0; span_trim(figures).length; index++) {
        /* A slash is missing where the line was cut inside its first unit. */
        if (!take_go_figure(&figures, &sample.value, &unit) || span_is(unit, "ns") || span_ends(unit, "/")) {
            scan_bad_line(file, 0, line, "has a figure that is not a number and a unit");
            break;
        }
        struct go_unit *known = &state->units[index % GO_FIGURE_LIMIT];
        if (!known->printed || !span_is(unit, known->printed)) {
            if (!(known->printed = scan_text(file, unit)))
                return -EINVAL;
            known->metric = go_metric(file, known->printed);
        }
        sample.metric = known->metric;
        scan_emit(file, &sample);
    }
    return 0;
}

static int go_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct go_state *state = context;
    const struct go_event *event = parsed;
    int status = 0;
    if (event->kind == GO_PACKAGE)
        state->package = scan_labels(file, NULL, "pkg", event->name);
    else if (event->kind == GO_FAILURE || event->kind == GO_PACKAGE_FAILURE)
        status = emit_failure(file, event->kind == GO_FAILURE ? state->package : NULL, event->name);
    else if (event->name.bytes)
        state->announced = scan_path(file, NULL, event->name);
    if (event->kind == GO_RESULT && state->announced)
        status = emit_go_result(file, state, line, event->figures);
    else if (event->kind == GO_RESULT)
        scan_bad_line(file, 0, line, "has a result but names no benchmark");
    if (event->kind != GO_NAME)
        state->announced = NULL;
    return status;
}

static bool is_go_result(struct span line) {
    char room[GO_EVENT_TO_RECOGNISE];
    if (span_starts(line, "{") && line.length <= sizeof room)
        line = event_output(line, room);
    struct go_event event = {0};
    return parse_prefixed(line, &event) == GO_RESULT && memchr(event.figures.bytes, '/', event.figures.length);
}

static enum confidence go_recognise(struct span head) {
    return span_find(head, "Benchmark") && any_line(head, "/", is_go_result) ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_gobench = {
    .name = "gobench",
    .summary = "go test -bench: time per operation and the other figures of each benchmark, by package",
    .section = "(?:^|\"Output\":\")pkg: (?<name>[^\\s\\\\]+)",
    .recognise = go_recognise,
    .literals = (const char *const[]){"Benchmark", "pkg:", "ns/op", "FAIL", NULL},
    .state_size = sizeof(struct go_state),
    .event_size = sizeof(struct go_event),
    .parse = go_parse,
    .apply = go_apply,
};
