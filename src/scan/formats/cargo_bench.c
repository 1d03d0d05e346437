/* cargo bench: the lines of Rust's own harness and those of criterion, which one log may well mix. */
#include "scan/formats/formats.h"

#include <stdlib.h>

enum cargo_kind { CARGO_TEXT, CARGO_TARGET, CARGO_RESULT, CARGO_RATE, CARGO_FAILURE, CARGO_PANIC };
enum rate_kind { NO_RATE, BYTE_RATE, ITEM_RATE, RATE_KINDS };

struct cargo_event {
    enum cargo_kind kind;
    struct span name; /* empty where criterion put a long one on the line before */
    double time, rate;
    enum rate_kind rate_kind;
};

struct cargo_state {
    const struct metric *time, *rates[RATE_KINDS];
    struct text last_line;
    struct sample last;                /* the result that a rate belongs to */
    const char *target;                /* the program that is running */
    ARRAY(const char *) first_targets; /* by path */
};

/* 382 MB/s, 2.03 GiB/s or 40.5 Melem/s */
static bool take_rate(struct span *rest, struct cargo_event *event) {
    static const char prefixes[] = "KMGT";
    if (!take_number(rest, PLAIN_NUMBER, &event->rate))
        return false;
    struct span unit = span_take_word(rest);
    const char *prefix = unit.length ? memchr(prefixes, unit.bytes[0], sizeof prefixes - 1) : NULL;
    unit = span_from(unit, prefix != NULL);
    double base = span_skip(&unit, "i") ? 1024 : 1000;
    for (; prefix && prefix != prefixes; prefix--)
        event->rate *= base;
    event->rate *= prefix ? base : 1;
    event->rate_kind = span_starts(unit, "B/s") ? BYTE_RATE : span_starts(unit, "elem/s") ? ITEM_RATE : NO_RATE;
    return true;
}

/* test NAME ... bench: 1,234.50 ns/iter (+/- 56) = 382 MB/s */
static enum cargo_kind parse_libtest(struct span rest, struct cargo_event *event) {
    const char *dots = span_find(rest, " ... ");
    if (!dots)
        return CARGO_TEXT;
    event->name = span_trim(span_between(rest.bytes, dots));
    rest = span_between(dots + strlen(" ... "), span_end(rest));
    if (span_starts(rest, "FAILED"))
        return CARGO_FAILURE;
    struct value value;
    if (!span_skip(&rest, "bench:") ||
        value_parse(span_take_word(&rest), (struct notation){NANOSECONDS, .mark = MARK_POINT}, &value) != VALUE_OK ||
        !span_is(span_take_word(&rest), "ns/iter"))
        return CARGO_TEXT;
    event->time = value.number;
    const char *equals = span_find(rest, ") = ");
    if (equals)
        take_rate(&(struct span){equals + 4, (size_t)(span_end(rest) - equals) - 4}, event);
    return CARGO_RESULT;
}

/* NAME time: [LOW ESTIMATE HIGH], and thrpt: likewise. The lines about a change have percentages instead. */
static enum cargo_kind parse_criterion(struct span line, struct cargo_event *event) {
    const char *bracket = span_ends(line, "]") ? memrchr(line.bytes, '[', line.length) : NULL;
    if (!bracket)
        return CARGO_TEXT;
    struct span before = span_between(line.bytes, bracket), title = take_last_word(&before);
    struct span rest = span_between(bracket + 1, span_end(line));
    event->name = span_trim(before);
    if (span_is(title, "time:") && take_duration(&rest, &event->time) && take_duration(&rest, &event->time))
        return CARGO_RESULT;
    bool has_rate = span_is(title, "thrpt:") && take_rate(&rest, event) && take_rate(&rest, event);
    return has_rate && event->rate_kind ? CARGO_RATE : CARGO_TEXT;
}

/* Running benches/sort.rs (target/release/deps/sort-c6cf155adbf86470) */
static enum cargo_kind parse_target(struct span rest, struct cargo_event *event) {
    const char *folder = span_find(rest, "deps"), *hash = memrchr(rest.bytes, '-', rest.length);
    if (!folder || !hash || hash <= folder + strlen("deps/"))
        return CARGO_TEXT;
    event->name = span_between(folder + strlen("deps/"), hash);
    return CARGO_TARGET;
}

static enum cargo_kind parse_cargo_line(struct span line, struct cargo_event *event) {
    struct span rest = line = span_trim(line);
    enum cargo_kind kind = span_skip(&rest, "test ")      ? parse_libtest(rest, event)
                           : span_skip(&rest, "Running ") ? parse_target(rest, event)
                                                          : CARGO_TEXT;
    if (span_starts(line, "thread '") && span_find(line, " panicked at "))
        return CARGO_PANIC;
    return kind == CARGO_TEXT ? parse_criterion(line, event) : kind;
}

static bool cargo_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)state;
    struct cargo_event *event = result;
    event->kind = parse_cargo_line(line, event);
    if (event->kind == CARGO_TEXT && span_find(line, "... bench:"))
        batch_bad_line(batch, line, "is not `test NAME ... bench:` and a time");
    return span_trim(line).length;
}

/* Only a name that two targets share gets a label, so that logs with and without cargo's own lines compare. */
static const struct label_set *target_labels(struct scan_file *file, struct cargo_state *state,
                                             const struct path *path) {
    if (!path || !state->target)
        return NULL;
    if (!ARRAY_EXTEND(&state->first_targets, path->index + 1)) {
        scan_fail(file, ENOMEM, "out of memory");
        return NULL;
    }
    const char **first = &state->first_targets.items[path->index];
    *first = *first ? *first : state->target;
    return *first == state->target ? NULL : scan_labels(file, NULL, "target", span_of(state->target));
}

static int emit_rate(struct scan_file *file, struct cargo_state *state, const struct cargo_event *event) {
    bool bytes = event->rate_kind == BYTE_RATE;
    const struct metric **metric = &state->rates[event->rate_kind];
    if (!*metric)
        *metric = scan_metric(file, &(struct metric){bytes ? "bytes_per_second" : "items_per_second",
                                                     bytes ? UNIT_BYTES "/s" : "items/s", BETTER_HIGHER,
                                                     .each = SAMPLE_BATCH, .rounded = true, .derived = true});
    return scan_emit(file, &(struct sample){state->last.path, *metric, state->last.labels, .value = event->rate});
}

static int cargo_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct cargo_state *state = context;
    const struct cargo_event *event = parsed;
    if (event->kind == CARGO_TEXT)
        return keep_span(file, &state->last_line, span_trim(line));
    if (event->kind == CARGO_FAILURE)
        return emit_failure(file, NULL, event->name);
    if (event->kind == CARGO_PANIC)
        scan_note(file, NOTE_WARNING, "the run has a panic, so benchmarks may be missing: %.*s",
                  SPAN_SHOWN(span_trim(line)));
    if (event->kind == CARGO_TARGET)
        state->target = scan_text(file, event->name);
    if (event->kind == CARGO_RESULT) {
        struct span name = event->name.length ? event->name : span_of_text(&state->last_line);
        const struct path *path = name.length ? scan_path(file, NULL, name) : NULL;
        state->last = (struct sample){path, state->time, target_labels(file, state, path), .value = event->time};
        text_clear(&state->last_line);
        if (path)
            scan_emit(file, &state->last);
        else
            scan_bad_line(file, 0, line, "has a result but names no benchmark");
    }
    return event->rate_kind && state->last.path ? emit_rate(file, state, event) : 0;
}

static int cargo_begin(struct scan_file *file, void *state, struct span head) {
    (void)head;
    ((struct cargo_state *)state)->time = batch_time_metric(file);
    return 0;
}

static void cargo_release(void *context) {
    struct cargo_state *state = context;
    text_finish(&state->last_line);
    free(state->first_targets.items);
}

static bool is_cargo_result(struct span line) {
    return parse_cargo_line(line, &(struct cargo_event){0}) == CARGO_RESULT;
}

static enum confidence cargo_recognise(struct span head) {
    bool fits = any_line(head, "bench:", is_cargo_result) || any_line(head, "time:", is_cargo_result);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_cargo_bench = {
    .name = "cargo-bench",
    .summary = "cargo bench, with Rust's own harness or criterion: time per iteration and throughput",
    .recognise = cargo_recognise,
    .state_size = sizeof(struct cargo_state),
    .event_size = sizeof(struct cargo_event),
    .begin = cargo_begin,
    .parse = cargo_parse,
    .apply = cargo_apply,
    .release = cargo_release,
};
