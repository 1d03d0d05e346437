/* gcc -ftime-report: the wall time of each row. */
#include "scan/formats/formats.h"

enum gcc_kind { GCC_OTHER, GCC_HEADER, GCC_ROW, GCC_BAD_ROW };

struct gcc_event {
    enum gcc_kind kind;
    struct span text; /* all that stands before a header's title or a row's colon */
    double wall;
};

struct gcc_state {
    size_t prefix_words; /* that a build tool puts before each line */
    bool has_header, has_phases;
    const struct path *last_row;
};

/*
 * Seconds have a fraction and memory has none. Until gcc 14 there are user, system and wall times, and until gcc 7
 * each is followed by its name. From gcc 15 there is only wall time. Memory comes last, so a row without it was cut.
 */
static enum gcc_kind parse_columns(struct span rest, bool is_total, double *wall) {
    size_t times = 0;
    bool has_share = false, has_user = false, has_wall = false, has_memory = false;
    for (double number; !has_memory && (rest = span_trim(rest)).length;) {
        const char *start = rest.bytes, *close;
        if (*start == '(' && (close = memchr(start, ')', rest.length))) {
            has_share |= close[-1] == '%';
            rest = span_between(close + 1, span_end(rest));
        } else if (take_number(&rest, SECONDS, &number)) {
            has_memory = rest.bytes - start < 4 || rest.bytes[-3] != '.';
            *wall = has_memory ? *wall : number;
            times += !has_memory;
        } else if (span_skip(&rest, "usr")) {
            has_user = true;
        } else if (span_skip(&rest, "wall")) {
            has_wall = true;
        } else if (!span_skip(&rest, "sys")) {
            break;
        }
    }
    if (!times || !(has_share || is_total))
        return GCC_OTHER;
    return times == 3 || has_wall || (times == 1 && has_memory && !has_user) ? GCC_ROW : GCC_BAD_ROW;
}

static enum gcc_kind parse_gcc_line(struct span line, struct gcc_event *event) {
    const char *colon = memrchr(line.bytes, ':', line.length);
    if (colon) {
        event->text = span_trim(span_between(line.bytes, colon));
        bool is_total = span_ends(event->text, "TOTAL");
        enum gcc_kind kind = parse_columns(span_between(colon + 1, span_end(line)), is_total, &event->wall);
        if (kind != GCC_OTHER)
            return kind;
    }
    const char *title = span_ends(span_trim(line), "GGC") ? span_find(line, "Time variable")
                                                          : span_find(line, "Execution times (seconds)");
    if (!title)
        return GCC_OTHER;
    event->text = span_between(line.bytes, title);
    return GCC_HEADER;
}

static bool gcc_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)state;
    struct gcc_event *event = result;
    event->kind = parse_gcc_line(line, event);
    if (event->kind == GCC_BAD_ROW)
        batch_bad_line(batch, line, "has no wall time");
    return event->kind == GCC_HEADER || event->kind == GCC_ROW;
}

static struct span row_name(struct gcc_state *state, struct span text) {
    const char *phase = state->has_header ? NULL : span_find(text, "phase ");
    if (phase)
        state->prefix_words = count_words(span_between(text.bytes, phase));
    for (size_t index = 0; index < state->prefix_words; index++)
        span_take_word(&text);
    return span_trim(text);
}

/* The phases divide the total, and so do the other rows. Only one of the two may count: the phases, if there are any.
 */
static int gcc_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct gcc_state *state = context;
    const struct gcc_event *event = parsed;
    if (event->kind == GCC_HEADER) {
        state->prefix_words = count_words(event->text);
        state->has_header = true;
        return 0;
    }
    struct span name = row_name(state, event->text);
    if (!name.length) {
        scan_bad_line(file, 0, line, "lacks the prefix that its report's header has");
        return 0;
    }
    bool is_phase = span_starts(name, "phase "), is_detail = span_starts(name, "`- ");
    state->has_phases |= is_phase;
    bool overlaps = state->has_phases || is_detail || span_starts(name, "|") || span_is(name, "TOTAL");
    const struct path *path = scan_path(file, is_detail ? state->last_row : NULL, name);
    if (!is_detail)
        state->last_row = path;
    return scan_emit(file, &(struct sample){.path = path, .value = event->wall, .overlaps = !is_phase && overlaps});
}

static bool is_report_line(struct span line) {
    struct gcc_event event = {0};
    return parse_gcc_line(line, &event) == GCC_ROW &&
           (span_find(event.text, "phase ") || span_find(line, " wall") || span_find(event.text, "parser"));
}

static enum confidence gcc_recognise(struct span head) {
    return any_line(head, "%)", is_report_line) ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_gcc = {
    .name = "gcc",
    .summary = "gcc -ftime-report: the wall time of each phase and pass",
    .metric = &metric_part_time,
    .recognise = gcc_recognise,
    .literals = (const char *const[]){"%)", "TOTAL", "Time variable", "Execution times", NULL},
    .state_size = sizeof(struct gcc_state),
    .event_size = sizeof(struct gcc_event),
    .parse = gcc_parse,
    .apply = gcc_apply,
};
