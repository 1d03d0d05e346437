/* go test -bench: BenchmarkX-8  1000  174 ns/op  12 B/op. Under -json, each such line is the `Output` of an event. */
#include "scan/engine/batch.h"
#include "scan/formats/gobench_metadata.h"
#include "json/json.h"

#include <math.h>

enum { GO_FIGURE_LIMIT = 16, GO_HEAD_EVENT_LIMIT = 4096, GO_SETTING_LIMIT = 4096 };

enum go_kind { GO_OTHER, GO_SETTING, GO_UNIT, GO_NAME, GO_RESULT, GO_FAILURE, GO_PACKAGE_FAILURE };

struct go_event {
    enum go_kind kind;
    struct span name;    /* a setting's key; absent from a result that the benchmark's own output has parted from it */
    struct span figures; /* value and unit, again and again; a setting's value; what follows `Unit` */
    struct span printed_key; /* of `key: value` behind the name of a running benchmark */
    bool is_running;         /* a tab follows the name, so what comes before the result is the benchmark's own output */
};

struct go_state {
    struct go_metadata metadata;
    const char *announced; /* a name whose result is yet to come */
    bool is_running;
    /* The figures of the last line, since the next nearly always has the same. */
    struct go_figure {
        const char *printed;
        const struct metric *metric;
        bool is_main;
    } units[GO_FIGURE_LIMIT];
};

/* As with tests, no lower-case letter may follow the prefix: "Benchmarking" is none. */
static bool is_go_benchmark(struct span word) {
    return span_skip(&word, "Benchmark") && (!word.length || word.bytes[0] < 'a' || word.bytes[0] > 'z');
}

/* A ratio of two zeros is printed as NaN, and any other division by zero as +Inf or -Inf. Those become NaN. */
static bool take_go_figure(struct span *rest, double *value, struct span *unit) {
    *rest = span_trim(*rest);
    *value = NAN;
    if (!(take_number(rest, PLAIN_NUMBER, value) || span_skip(rest, "NaN") || span_skip(rest, "+Inf") ||
          span_skip(rest, "-Inf")) ||
        !rest->length || !is_blank(rest->bytes[0]))
        return false;
    *unit = span_take_word(rest);
    return unit->length && !strchr("+-", unit->bytes[0]) &&
           (!is_digit(unit->bytes[0]) || is_letter(span_end(*unit)[-1]));
}

static bool has_only_figures(struct span rest) {
    double value;
    for (struct span unit; span_trim(rest).length;)
        if (!take_go_figure(&rest, &value, &unit))
            return false;
    return true;
}

/* A key starts its line with a lower-case letter and has no upper-case one. Two are how Go says that a program died. */
static bool is_setting(struct span line, struct span word) {
    if (word.bytes != line.bytes || !span_ends(word, ":") || word.bytes[0] < 'a' || word.bytes[0] > 'z')
        return false;
    for (size_t index = 0; index + 1 < word.length; index++)
        if (word.bytes[index] == ':' || (word.bytes[index] >= 'A' && word.bytes[index] <= 'Z'))
            return false;
    return !span_is(word, "panic:") && !span_is(word, "signal:") && line.length <= GO_SETTING_LIMIT &&
           utf8_is_valid(line.bytes, line.length) && !memchr(line.bytes, 0, line.length);
}

static enum go_kind parse_go_line(struct span line, struct go_event *event) {
    struct span rest = line, word = span_take_word(&rest);
    *event = (struct go_event){.figures = span_trim(rest)};
    if (span_is(word, "Unit") && word.bytes == line.bytes && memchr(rest.bytes, '=', rest.length))
        return GO_UNIT;
    if (span_is(word, "pkg:") || is_setting(line, word)) {
        event->name = (struct span){word.bytes, word.length - 1};
        return GO_SETTING;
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
    if (counted && take_go_figure(&rest, &value, &unit) &&
        (event->name.bytes || span_is(unit, "ns/op") || (event->figures.bytes[0] == '\t' && has_only_figures(rest))))
        return GO_RESULT;
    event->is_running = event->name.bytes && memchr(line.bytes, '\t', line.length);
    return event->name.bytes ? GO_NAME : GO_OTHER;
}

/* Go pads a benchmark's name with blanks and ends it with a tab. Absent if the line has none. */
static struct span find_padded_name(struct span line) {
    for (const char *found; (found = span_find(line, "Benchmark"));) {
        line = span_between(found, span_end(line));
        struct span name = span_take_word(&line);
        while (span_skip(&line, " ")) {
        }
        if (is_go_benchmark(name) && span_starts(line, "\t"))
            return name;
    }
    return (struct span){0};
}

/* What follows the count in `COUNT<tab>TIME ns/op ...`, whatever stands before it. Absent if the line has none. */
static struct span find_figures(struct span line) {
    const char *unit = span_find(line, " ns/op");
    const char *tab = unit ? memrchr(line.bytes, '\t', (size_t)(unit - line.bytes)) : NULL;
    if (!tab || tab == line.bytes || !is_digit(tab[-1]))
        return (struct span){0};
    struct span figures = span_between(tab, span_end(line));
    return has_only_figures(figures) ? figures : (struct span){0};
}

/* What a benchmark prints without a newline lands before its name, and between that and the count. */
static enum go_kind parse_among_output(struct span line, struct go_event *event, enum go_kind kind) {
    struct span name = find_padded_name(line), figures = find_figures(line);
    if (!name.bytes && !figures.bytes)
        return kind;
    *event = (struct go_event){.name = name, .figures = figures, .is_running = !figures.bytes};
    struct span printed = name.bytes ? span_trim(span_between(span_end(name), span_end(line))) : span_of("");
    struct span rest = printed, word = span_take_word(&rest);
    if (!figures.bytes && word.length && is_setting(printed, word))
        event->printed_key = (struct span){word.bytes, word.length - 1};
    return figures.bytes ? GO_RESULT : GO_NAME;
}

/* A build tool may put a prefix before each line, which can itself look like a key. */
static enum go_kind parse_prefixed(struct span line, struct go_event *event) {
    enum go_kind kind = parse_go_line(line, event);
    if (kind != GO_OTHER && kind != GO_SETTING)
        return kind == GO_NAME ? parse_among_output(line, event, kind) : kind;
    const char *start = span_find(line, " pkg: ");
    if (!start)
        start = span_find(line, " FAIL\t");
    if (!start)
        start = span_find(line, " Benchmark");
    struct go_event after;
    enum go_kind prefixed = start ? parse_go_line(span_between(start, span_end(line)), &after) : GO_OTHER;
    if (prefixed == GO_OTHER || prefixed == GO_NAME)
        return parse_among_output(line, event, kind);
    *event = after;
    return prefixed;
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
    char *scratch = span_starts(span_trim(line), "{") ? batch_scratch(batch) : NULL;
    if (scratch && !span_find(line, "\"Output\""))
        return false;
    struct span output = scratch ? event_output(line, scratch + (line.bytes - batch->text.bytes)) : line;
    event->kind = parse_prefixed(output, event);
    if (event->kind != GO_RESULT && span_find(output, " ns/op"))
        batch_bad_line(batch, line, "is not a name, a count and figures with units");
    return event->kind != GO_OTHER;
}

static int emit_go_result(struct scan_file *file, struct go_state *state, const struct path *path, struct span line,
                          struct span figures) {
    struct sample sample = {.path = path, .labels = go_labels(file, &state->metadata)};
    struct span unit;
    for (size_t index = 0; span_trim(figures).length; index++) {
        /* A slash is missing where the line was cut inside its first unit. */
        if (!take_go_figure(&figures, &sample.value, &unit) || span_is(unit, "ns") || span_ends(unit, "/")) {
            scan_bad_line(file, 0, line, "has a figure that is not a number and a unit");
            break;
        }
        struct go_figure *known = &state->units[index % GO_FIGURE_LIMIT];
        bool is_main = index == 0 && !span_is(unit, "ns/op") && !span_find(figures, " ns/op");
        if (!known->printed || !span_is(unit, known->printed) || known->is_main != is_main) {
            if (!(known->printed = scan_text(file, unit)))
                return -EINVAL;
            known->metric = go_metric(file, &state->metadata, known->printed, known->is_main = is_main);
        }
        sample.metric = known->metric;
        if (!isnan(sample.value))
            scan_emit(file, &sample);
    }
    return 0;
}

/* What both passes do with every event. */
static int apply_metadata(struct scan_file *file, struct go_state *state, const struct go_event *event) {
    struct go_metadata *metadata = &state->metadata;
    if (event->kind == GO_UNIT)
        return go_declare_unit(file, metadata, event->figures);
    bool begins_program = event->kind == GO_SETTING && span_is(event->name, "pkg");
    if (event->kind != GO_SETTING || begins_program) {
        go_settle_suspects(metadata, event->kind == GO_RESULT);
        state->announced = event->kind == GO_NAME ? scan_text(file, event->name) : NULL;
    }
    if (event->kind != GO_SETTING) {
        state->is_running = event->is_running;
        if (event->printed_key.length)
            go_suspect_key(file, metadata, event->printed_key);
        return 0;
    }
    if (state->announced)
        go_suspect_key(file, metadata, event->name);
    return state->is_running && !begins_program ? 0 : go_configure(file, metadata, event->name, event->figures);
}

/* The program was killed, or its log cut, while a benchmark ran. */
static int go_end(struct scan_file *file, void *context) {
    const struct go_state *state = context;
    if (state->is_running && state->announced)
        scan_bad_line(file, 0, span_of(state->announced), "is a benchmark with no result");
    return 0;
}

static int go_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct go_state *state = context;
    const struct go_event *event = parsed;
    const char *announced = state->announced;
    int status = apply_metadata(file, state, event);
    if (status == 0 && (event->kind == GO_FAILURE || event->kind == GO_PACKAGE_FAILURE))
        return emit_failure(file, event->kind == GO_FAILURE ? go_present_labels(file, &state->metadata) : NULL,
                            event->name);
    if (status < 0 || event->kind != GO_RESULT)
        return status;
    struct span name = event->name.bytes || !announced ? event->name : span_of(announced);
    if (name.bytes)
        return emit_go_result(file, state, scan_path(file, NULL, name), line, event->figures);
    if (span_find(event->figures, "ns/op"))
        scan_bad_line(file, 0, line, "has a result but names no benchmark");
    return 0;
}

/* The next line of the head that means something. The event may point into `room`. */
static bool take_head_event(struct span *head, char room[GO_HEAD_EVENT_LIMIT], struct go_event *event) {
    for (struct span line; span_take_line(head, &line);) {
        if (span_starts(span_trim(line), "{") && line.length <= GO_HEAD_EVENT_LIMIT)
            line = event_output(line, room);
        if ((event->kind = parse_prefixed(line, event)) != GO_OTHER)
            return true;
    }
    return false;
}

/* A first pass over the head finds the keys that differ, and the units' meanings. */
static int go_begin(struct scan_file *file, void *context, struct span head) {
    struct go_state *state = context;
    struct go_metadata *metadata = &state->metadata;
    const char *last_newline = memrchr(head.bytes, '\n', head.length);
    if (last_newline && head.length > HEAD_SIZE / 2)
        head = span_between(head.bytes, last_newline);
    char room[GO_HEAD_EVENT_LIMIT];
    int status = 0;
    for (struct go_event event; status == 0 && take_head_event(&head, room, &event);) {
        status = apply_metadata(file, state, &event);
        if (event.kind == GO_RESULT)
            go_labels(file, metadata);
    }
    go_metadata_rewind(metadata);
    state->is_running = false;
    state->announced = NULL;
    return status;
}

static void go_release(void *state) {
    go_metadata_free(&((struct go_state *)state)->metadata);
}

/* `Benchmark 3 12 runs` may be prose, so it takes a unit with a slash, Go's tabs, or Go's own lines before it. */
static enum confidence go_recognise(struct span head) {
    if (!span_find(head, "Benchmark"))
        return CONFIDENCE_NONE;
    char room[GO_HEAD_EVENT_LIMIT];
    bool has_name = false, has_metadata = false;
    for (struct go_event event; take_head_event(&head, room, &event);) {
        has_metadata |= event.kind == GO_UNIT ||
                        (event.kind == GO_SETTING && (span_is(event.name, "goos") || span_is(event.name, "pkg")));
        has_name |= event.kind == GO_NAME && event.name.length > strlen("Benchmark");
        if (event.kind == GO_RESULT && (event.name.length || has_name) &&
            (memchr(event.figures.bytes, '/', event.figures.length) ||
             (has_only_figures(event.figures) && (has_metadata || event.figures.bytes[0] == '\t'))))
            return CONFIDENCE_CERTAIN;
    }
    return CONFIDENCE_NONE;
}

const struct reader reader_gobench = {
    .name = "gobench",
    .summary = "go test -bench: time per operation and the other figures of each benchmark, by package",
    .section = "(?:^|\"Output\":\")pkg: (?<name>[^\\s\\\\]+)",
    .recognise = go_recognise,
    .state_size = sizeof(struct go_state),
    .event_size = sizeof(struct go_event),
    .begin = go_begin,
    .parse = go_parse,
    .apply = go_apply,
    .end = go_end,
    .release = go_release,
};
