/* Catch2's console reporter: the mean time per iteration of each BENCHMARK, by test case and section. */
#include "scan/formats/formats.h"

enum {
    NAME_WIDTH = 35,
    OLD_NAME_WIDTH = 46,
    COUNT_WIDTH = 13,
    RULE_LENGTH = 20,
    CONSOLE_WIDTH = 79,
    NAME_LIMIT = 4096
};

enum catch_kind {
    CATCH_TEXT,
    CATCH_RULE,
    CATCH_HEADING,
    CATCH_COUNTS,
    CATCH_TIMES,
    CATCH_FAILURE,
    CATCH_ASSERTION,
    CATCH_SUMMARY
};

struct catch_event {
    enum catch_kind kind;
    struct span text; /* of counts, times and failures: the last line of the name */
    double time;      /* the first on the line */
    bool has_mean;    /* of a heading: under --benchmark-no-analysis, the mean stands with the counts */
};

struct catch_state {
    enum { OUTSIDE, IN_TITLE, IN_HEADING, IN_TABLE, BEFORE_COUNTS, BEFORE_MEAN } place;
    size_t name_width; /* of the first column, with its padding */
    bool name_is_bare; /* its lines so far lack the blanks with which Catch2 fills a row */
    bool mean_is_with_counts;
    bool has_failed;          /* since the latest title */
    struct name_counts names; /* of this run of the program; GENERATE repeats a test case with its names */
    struct text title, name;
    size_t last_length; /* of the name's latest line */
    const struct label_set *labels;
    const struct metric *metric;
};

static bool is_heading(struct span line) {
    return span_skip(&line, "benchmark name") && span_is(span_take_word(&line), "samples") &&
           span_is(span_take_word(&line), "iterations");
}

/* The name, the samples, the iterations and a time. What the benchmark prints while it is measured follows them. */
static bool parse_counts(struct span line, struct catch_event *event) {
    bool found = false;
    for (struct span rest = line, samples; (samples = span_take_word(&rest)).length;) {
        struct span after = rest;
        if (is_count(samples) && is_count(span_take_word(&after)) && take_duration(&after, &event->time)) {
            event->text = span_trim(span_between(line.bytes, samples.bytes));
            found = true;
        }
    }
    return found;
}

/* A time and its bounds. The rest of a name may stand before them, in its own column. */
static bool parse_times(struct span line, struct catch_event *event) {
    for (struct span start = line; start.length; span_take_word(&start)) {
        struct span rest = start;
        double bound;
        if (take_duration(&rest, &event->time) && take_duration(&rest, &bound) && take_duration(&rest, &bound) &&
            (start.bytes == line.bytes || (span_starts(start, "  ") && !span_trim(rest).length))) {
            event->text = span_trim(span_between(line.bytes, start.bytes));
            return true;
        }
    }
    return false;
}

static enum catch_kind parse_catch_line(struct span line, struct catch_event *event) {
    struct span rest = event->text = span_trim(line);
    if (rest.length >= RULE_LENGTH && consists_of(rest, "-"))
        return CATCH_RULE;
    if (rest.length == CONSOLE_WIDTH && consists_of(rest, "="))
        return CATCH_SUMMARY;
    if (span_ends(rest, ": FAILED:"))
        return CATCH_ASSERTION;
    if (is_heading(rest)) {
        event->has_mean = span_ends(rest, " mean");
        return CATCH_HEADING;
    }
    if (parse_times(rest, event))
        return CATCH_TIMES;
    if (parse_counts(event->text, event))
        return CATCH_COUNTS;
    const char *failure = span_find(line, "Benchmark failed (");
    if (failure)
        event->text = span_trim(span_between(line.bytes, failure));
    return failure ? CATCH_FAILURE : CATCH_TEXT;
}

static bool catch_parse(struct batch *batch, const void *state, struct span line, void *event) {
    (void)batch, (void)state;
    ((struct catch_event *)event)->kind = parse_catch_line(line, event);
    return true;
}

/* A long name is wrapped at a blank, beside punctuation, or else inside a word with a hyphen. */
static int add_to_name(struct scan_file *file, struct catch_state *state, struct span part) {
    struct text *name = &state->name;
    if (name->length && part.length) {
        char last = name->bytes[name->length - 1];
        if (last == '-' && (state->last_length == NAME_WIDTH || state->last_length == OLD_NAME_WIDTH))
            name->length--;
        else if (!strchr("])}>.,:;*+-=&/\\", last) && !strchr("[({<|", part.bytes[0]))
            text_add_char(name, ' ');
    }
    state->last_length = part.length;
    return append_span(file, name, part);
}

/* Sections are indented below their test case. */
static int add_to_title(struct scan_file *file, struct catch_state *state, struct span line) {
    if (!span_trim(line).length || state->title.length > NAME_LIMIT)
        return 0;
    if (state->title.length)
        text_add(&state->title, is_blank(line.bytes[0]) ? " / " : " ");
    return append_span(file, &state->title, span_trim(line));
}

static void pass_rule(struct scan_file *file, struct catch_state *state) {
    if (state->place == IN_TITLE && state->title.length) {
        state->labels = scan_labels(file, NULL, "test", span_of_text(&state->title));
        state->has_failed = false;
    }
    state->place = state->place == IN_HEADING ? IN_TABLE : state->place == IN_TITLE ? OUTSIDE : IN_TITLE;
    text_clear(&state->title);
    text_clear(&state->name);
}

static int end_benchmark(struct scan_file *file, struct catch_state *state, const struct catch_event *event) {
    struct span name = state->name.length ? span_of_text(&state->name) : span_of("benchmark");
    const struct path *path = numbered_path(file, &state->names, state->labels, name);
    state->has_failed |= event->kind == CATCH_FAILURE;
    int status = event->kind == CATCH_FAILURE
                     ? emit_failed_path(file, state->labels, path)
                     : scan_emit(file, &(struct sample){path, state->metric, state->labels, .value = event->time});
    text_clear(&state->name);
    state->place = IN_TABLE;
    return status;
}

/* A benchmark starts to run once the cell with its name is written, so what it prints stands beyond that column. */
static int take_name(struct scan_file *file, struct catch_state *state, struct span line,
                     const struct catch_event *event) {
    struct span part = event->text;
    size_t width = state->name_width;
    bool has_cell = line.length >= width && line.bytes[width - 1] == ' ' && line.bytes[width - 2] == ' ';
    bool is_filled = has_cell && span_ends(line, " ");
    if (has_cell && part.length && part.bytes < line.bytes + width && span_end(part) > line.bytes + width) {
        part = span_trim((struct span){line.bytes, width});
        state->place = BEFORE_COUNTS;
    } else if (event->kind == CATCH_TEXT && part.length && has_cell && line.length == width) {
        state->place = BEFORE_COUNTS;
    }
    bool is_no_name =
        event->kind == CATCH_TEXT && (!part.length || part.length > OLD_NAME_WIDTH || state->name.length > NAME_LIMIT);
    /* A bare line that had room for the next word was not wrapped, but printed by the test between two benchmarks. */
    struct span rest = part;
    bool had_room = state->last_length + 1 + span_take_word(&rest).length < NAME_WIDTH;
    if (is_no_name || (state->name_is_bare && part.length && is_filled && had_room))
        text_clear(&state->name);
    state->name_is_bare = !has_cell && event->kind == CATCH_TEXT;
    return is_no_name ? 0 : add_to_name(file, state, part);
}

/* Whether the count of samples stands in its own column, as it does only where no output has moved it. */
static bool has_counts_in_place(const struct catch_state *state, struct span line) {
    size_t end = state->name_width + COUNT_WIDTH;
    return line.length > end && line.bytes[state->name_width - 1] == ' ' && is_digit(line.bytes[end - 1]) &&
           line.bytes[end] == ' ';
}

static int apply_in_table(struct scan_file *file, struct catch_state *state, struct span line,
                          const struct catch_event *event) {
    if (event->kind == CATCH_TIMES && (state->place != BEFORE_MEAN || event->text.length > OLD_NAME_WIDTH))
        return 0;
    if (event->kind == CATCH_TIMES) {
        int status = add_to_name(file, state, event->text);
        return status < 0 ? status : end_benchmark(file, state, event);
    }
    if (event->kind == CATCH_TEXT && state->place != IN_TABLE)
        return 0; /* the benchmark's own output */
    bool is_next = state->place == BEFORE_MEAN || (state->place == BEFORE_COUNTS && has_counts_in_place(state, line));
    if (event->kind == CATCH_COUNTS && is_next) {
        scan_bad_line(file, 0, span_of_text(&state->name), "is a benchmark with no mean");
        text_clear(&state->name);
        state->place = IN_TABLE;
    }
    int status = state->place == BEFORE_COUNTS ? 0 : take_name(file, state, line, event);
    if (event->kind == CATCH_FAILURE || (event->kind == CATCH_COUNTS && state->mean_is_with_counts))
        return end_benchmark(file, state, event);
    if (event->kind == CATCH_COUNTS)
        state->place = BEFORE_MEAN;
    return status;
}

static int catch_end(struct scan_file *file, void *context) {
    struct catch_state *state = context;
    if (state->place == BEFORE_COUNTS && state->mean_is_with_counts)
        scan_bad_line(file, 0, span_of_text(&state->name), "is a benchmark with no mean");
    return state->place == BEFORE_MEAN ? end_benchmark(file, state, &(struct catch_event){.kind = CATCH_FAILURE}) : 0;
}

/* A failed REQUIRE or a crash ends the test case, and with it any benchmarks that were yet to come. */
static int fail_test(struct scan_file *file, struct catch_state *state) {
    if (state->place >= BEFORE_COUNTS)
        return end_benchmark(file, state, &(struct catch_event){.kind = CATCH_FAILURE});
    bool is_known = state->has_failed;
    state->has_failed = true;
    return is_known ? 0 : emit_failure(file, state->labels, span_of("test case"));
}

static int catch_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct catch_state *state = context;
    const struct catch_event *event = parsed;
    if (event->kind == CATCH_HEADING) {
        state->place = IN_HEADING;
        state->mean_is_with_counts = event->has_mean;
        state->name_width = (size_t)(span_find(line, "samples") - line.bytes);
    } else if (event->kind == CATCH_RULE) {
        catch_end(file, state);
        pass_rule(file, state);
    } else if (event->kind == CATCH_ASSERTION) {
        return fail_test(file, state);
    } else if (event->kind == CATCH_SUMMARY) {
        catch_end(file, state);
        name_counts_clear(&state->names);
    } else if (state->place == IN_TITLE) {
        return add_to_title(file, state, line);
    } else if (state->place >= IN_TABLE) {
        return apply_in_table(file, state, line, event);
    }
    return 0;
}

static int catch_begin(struct scan_file *file, void *state, struct span head) {
    (void)head;
    ((struct catch_state *)state)->metric = batch_time_metric(file);
    return 0;
}

static void catch_release(void *context) {
    struct catch_state *state = context;
    text_finish(&state->title);
    text_finish(&state->name);
    name_counts_clear(&state->names);
}

static bool is_heading_line(struct span line) {
    return is_heading(span_trim(line));
}

static enum confidence catch_recognise(struct span head) {
    return any_line(head, "benchmark name", is_heading_line) ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_catch2 = {
    .name = "catch2",
    .summary = "Catch2's console text: the mean time per iteration of each benchmark, by test case",
    .recognise = catch_recognise,
    .state_size = sizeof(struct catch_state),
    .event_size = sizeof(struct catch_event),
    .begin = catch_begin,
    .parse = catch_parse,
    .apply = catch_apply,
    .end = catch_end,
    .release = catch_release,
};
