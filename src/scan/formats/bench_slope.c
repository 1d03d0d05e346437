/* libgcrypt's bench-slope, as a table or as CSV: the time per byte or per iteration of each algorithm and mode. */
#include "scan/formats/formats.h"

enum slope_kind { SLOPE_OTHER, SLOPE_HEADER, SLOPE_FOOTER, SLOPE_ROW, SLOPE_RECORD };

enum slope_base { PER_UNKNOWN, PER_BYTE, PER_ITERATION, SLOPE_BASES };

struct slope_event {
    enum slope_kind kind;
    enum slope_base base; /* unknown in a row of a per-iteration table */
    struct span algorithm, mode;
    double time, cycles;
    bool has_time, has_cycles;
};

struct slope_state {
    const char *algorithm; /* empty or NULL where each row is one */
    enum slope_base base;
    const struct metric *slope[SLOPE_BASES], *cycles[SLOPE_BASES];
    struct text name;
};

/* ECB enc | 0.029 ns/B 32722 MiB/s 0.162 c/B, or mult | 389791 2026916. Unknown cycles are a dash. */
static enum slope_kind parse_table_line(struct span left, struct span rest, struct slope_event *event) {
    rest = span_trim(rest);
    if (span_starts(rest, "nanosecs/")) {
        event->algorithm = left;
        event->base = span_starts(rest, "nanosecs/iter") ? PER_ITERATION : PER_BYTE;
        return SLOPE_HEADER;
    }
    if (span_starts(rest, "<<skipped>>"))
        return SLOPE_OTHER;
    event->mode = left;
    event->has_time = take_number(&rest, PLAIN_NUMBER, &event->time) && rest.length && is_blank(rest.bytes[0]);
    rest = span_trim(rest);
    if (span_skip(&rest, "ns/B")) {
        event->base = PER_BYTE;
        span_take_word(&rest);
        span_take_word(&rest);
    }
    event->has_cycles = take_number(&rest, PLAIN_NUMBER, &event->cycles);
    return SLOPE_ROW;
}

static struct span take_field(struct span *rest, char separator) {
    const char *end = memchr(rest->bytes, separator, rest->length);
    struct span field = span_trim(end ? span_between(rest->bytes, end) : *rest);
    *rest = span_between(end ? end + 1 : span_end(*rest), span_end(*rest));
    field.length -= field.length > 1 && span_ends(field, "\"") && span_skip(&field, "\"");
    return field;
}

static bool parse_field(struct span field, double *number) {
    struct notation notation = {PLAIN_NUMBER, .mark = memchr(field.bytes, ',', field.length) ? MARK_COMMA : MARK_POINT};
    return value_take_number(&field, notation, number) && !field.length;
}

/* cipher,AES,ECB enc,,,0.171,ns/B,5572,MiB/s,,c/B: each unit follows its figure. */
static enum slope_kind parse_record(struct span rest, struct slope_event *event) {
    size_t length = 0;
    while (length < rest.length && !strchr(",;\t", rest.bytes[length]))
        length++;
    if (length == rest.length)
        return SLOPE_OTHER;
    char separator = rest.bytes[length];
    take_field(&rest, separator);
    event->algorithm = take_field(&rest, separator);
    event->mode = take_field(&rest, separator);
    for (struct span field, last = {rest.bytes, 0}; rest.length; last = field) {
        field = take_field(&rest, separator);
        if (span_is(field, "ns/B") || span_is(field, "ns/iter")) {
            event->base = span_is(field, "ns/B") ? PER_BYTE : PER_ITERATION;
            event->has_time = parse_field(last, &event->time);
        } else if (span_starts(field, "c/")) {
            event->has_cycles = parse_field(last, &event->cycles);
        }
    }
    return event->base == PER_UNKNOWN ? SLOPE_OTHER : SLOPE_RECORD;
}

static bool slope_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)batch, (void)state;
    struct slope_event *event = result;
    const char *bar = memchr(line.bytes, '|', line.length);
    if (bar)
        event->kind =
            parse_table_line(span_trim(span_between(line.bytes, bar)), span_between(bar + 1, span_end(line)), event);
    else
        event->kind = span_is(span_trim(line), "=") ? SLOPE_FOOTER : parse_record(line, event);
    return event->kind != SLOPE_OTHER;
}

static int emit_slope(struct scan_file *file, struct slope_state *state, struct span algorithm, enum slope_base base,
                      const struct slope_event *event) {
    text_clear(&state->name);
    text_add_bytes(&state->name, algorithm.bytes, algorithm.length);
    if (algorithm.length && event->mode.length)
        text_add_char(&state->name, ' ');
    text_add_bytes(&state->name, event->mode.bytes, event->mode.length);
    if (state->name.failure)
        return error_no_memory(scan_error(file));
    if (!state->slope[base]) {
        state->slope[base] = main_metric(file, printed_batch_time(), "slope", base == PER_BYTE ? "ns/B" : "ns/iter");
        state->cycles[base] =
            side_metric(file, printed_batch_time(), "cycles", base == PER_BYTE ? "c/B" : "c/iter", ROLE_NONE);
    }
    const struct path *path = scan_path(file, NULL, (struct span){state->name.bytes, state->name.length});
    scan_emit(file, &(struct sample){.path = path, .metric = state->slope[base], .value = event->time});
    if (event->has_cycles)
        scan_emit(file, &(struct sample){.path = path, .metric = state->cycles[base], .value = event->cycles});
    return 0;
}

static int slope_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct slope_state *state = context;
    const struct slope_event *event = parsed;
    if (event->kind == SLOPE_HEADER || event->kind == SLOPE_FOOTER) {
        state->algorithm = event->algorithm.length ? scan_text(file, event->algorithm) : NULL;
        state->base = event->base;
        return 0;
    }
    enum slope_base base = event->base == PER_UNKNOWN && state->base == PER_ITERATION ? PER_ITERATION : event->base;
    bool in_table = event->kind == SLOPE_ROW && state->algorithm;
    if (base != PER_UNKNOWN && event->has_time)
        return emit_slope(file, state, in_table ? span_of(state->algorithm) : event->algorithm, base, event);
    if (base != PER_UNKNOWN || (state->base != PER_UNKNOWN && event->has_time))
        scan_bad_line(file, 0, line, "has no time per byte or per iteration");
    return 0;
}

static void slope_release(void *state) {
    text_finish(&((struct slope_state *)state)->name);
}

static bool is_slope_line(struct span line) {
    struct slope_event event = {0};
    return slope_parse(NULL, NULL, line, &event) && event.base != PER_UNKNOWN;
}

static enum confidence slope_recognise(struct span head) {
    bool fits = any_line(head, "ns/", is_slope_line) || any_line(head, "nanosecs/", is_slope_line);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_bench_slope = {
    .name = "bench-slope",
    .summary = "libgcrypt's bench-slope, table or CSV: time per byte or per iteration by algorithm and mode",
    .recognise = slope_recognise,
    .state_size = sizeof(struct slope_state),
    .event_size = sizeof(struct slope_event),
    .parse = slope_parse,
    .apply = slope_apply,
    .release = slope_release,
};
