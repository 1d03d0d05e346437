/* hyperfine --export-json: the time of each run. Version 1 has `times` and `exit_codes`; version 2, `measurements`. */
#include "scan/formats/document.h"
#include "scan/formats/formats.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const struct hyperfine_figure {
    const char *key;
    const struct metric *metric;
    const char *written_unit;
    int power;
} figures[] = {
    {"time_wall_clock", &metric_run_time, "second", 9},
    {"time_user", &metric_run_user, "second", 9},
    {"time_system", &metric_run_system, "second", 9},
    {"memory_peak_resident", &metric_run_peak, "byte", 0},
};

enum { WALL_FIGURE = 0, MEMORY_FIGURE = 3 };

/* The parameters may follow the runs, so one command's runs are held until its end. */
struct hyperfine_state {
    struct scan_file *file;
    struct text command, name;
    const struct label_set *labels;
    ARRAY(double) values[COUNT_OF(figures)];
    ARRAY(double) exit_codes;
    double earlier_peak; /* the last of the previous command's memory_usage_byte */
    struct name_counts commands;
};

static void push_value(struct json *json, struct hyperfine_state *state, size_t figure) {
    double value;
    if (json_read_scaled(json, figures[figure].power, &value) && !ARRAY_PUSH(&state->values[figure], value))
        json_fail(json, ENOMEM, "out of memory");
}

/* A run that a signal ended may have null, which becomes NaN. */
static void push_exit_code(struct json *json, struct hyperfine_state *state) {
    struct span text = document_read_text(json);
    double code;
    if (!ARRAY_PUSH(&state->exit_codes, take_number(&text, PLAIN_NUMBER, &code) ? code : NAN))
        json_fail(json, ENOMEM, "out of memory");
}

static void read_quantity(struct json *json, struct hyperfine_state *state, size_t figure) {
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        if (json_text_is(key, "value"))
            push_value(json, state, figure);
        else if (!json_text_is(key, "unit"))
            json_skip(json);
        else if (!span_is(document_read_text(json), figures[figure].written_unit))
            json_fail(json, EINVAL, "expected the unit 'second' or 'byte'");
    }
}

static void read_measurement(struct json *json, struct hyperfine_state *state) {
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        size_t figure = 0;
        while (figure < COUNT_OF(figures) && !json_text_is(key, figures[figure].key))
            figure++;
        if (json_text_is(key, "exit_code"))
            push_exit_code(json, state);
        else if (figure < COUNT_OF(figures) && json_peek(json) == JSON_OBJECT)
            read_quantity(json, state, figure);
        else
            json_skip(json);
    }
}

/* The value may be wrapped in an object, as a measurement's is. */
static void read_parameter(struct json *json, struct hyperfine_state *state, const char *label) {
    struct json_text key;
    if (json_peek(json) == JSON_OBJECT) {
        for (json_enter_object(json); json_next_member(json, &key);)
            json_text_is(key, "value") ? read_parameter(json, state, label) : (void)json_skip(json);
    } else if (json_peek(json) == JSON_NULL) {
        json_skip(json);
    } else {
        struct span value = document_read_text(json);
        if (!json->failure)
            state->labels = scan_labels(state->file, state->labels, label, value);
    }
}

/* Version 1 gives the peak of all its children so far, which says nothing of a command that stays below it. */
static void read_memory_usage(struct json *json, struct hyperfine_state *state) {
    for (json_enter_array(json); json_next_item(json);)
        push_value(json, state, MEMORY_FIGURE);
    __typeof__(state->values[0]) *peaks = &state->values[MEMORY_FIGURE];
    if (!peaks->count)
        return;
    double first = peaks->items[0], earlier = state->earlier_peak;
    state->earlier_peak = peaks->items[peaks->count - 1];
    if (first == earlier && first > 0)
        scan_note(state->file, NOTE_REMARK,
                  "max_rss is left out for commands where hyperfine only repeats the peak of an earlier one");
    if (first == earlier)
        peaks->count = 0;
}

static void read_result_member(struct json *json, struct hyperfine_state *state, struct json_text key) {
    if (json_text_is(key, "command") || json_text_is(key, "name")) {
        struct text *copy = json_text_is(key, "name") ? &state->name : &state->command;
        json_peek(json) == JSON_NULL ? (void)json_skip(json) : document_copy_text(json, copy);
    } else if (json_text_is(key, "times")) {
        for (json_enter_array(json); json_next_item(json);)
            push_value(json, state, WALL_FIGURE);
    } else if (json_text_is(key, "memory_usage_byte") && json_peek(json) == JSON_ARRAY) {
        read_memory_usage(json, state);
    } else if (json_text_is(key, "exit_codes")) {
        for (json_enter_array(json); json_next_item(json);)
            push_exit_code(json, state);
    } else if (json_text_is(key, "measurements")) {
        for (json_enter_array(json); json_next_item(json);)
            read_measurement(json, state);
    } else if (json_text_is(key, "parameters")) {
        for (json_enter_object(json); json_next_member(json, &key);)
            read_parameter(json, state, foreign_label_key(state->file, "parameter_", span_of_json(key)));
    } else if (json_text_is(key, "parameter")) {
        read_parameter(json, state, "parameter");
    } else {
        json_skip(json);
    }
}

static int emit_result(struct hyperfine_state *state) {
    struct scan_file *file = state->file;
    struct span name = span_of_text(state->name.length ? &state->name : &state->command);
    bool has_times = state->values[WALL_FIGURE].count;
    if (!has_times && !state->exit_codes.count)
        scan_bad_line(file, 0, name, "is a command with no times");
    /* A command that is given twice differs in something that the export lacks, such as its --prepare. */
    const struct path *path = numbered_path(file, &state->commands, state->labels, name.length ? name : span_of("run"));
    const struct label_set *labels_if_failed = NULL;
    int status = 0;
    for (size_t figure = 0; figure < COUNT_OF(figures) && has_times; figure++) {
        const struct metric *metric = NULL;
        for (size_t run = 0; run < state->values[figure].count && status == 0; run++) {
            double code = run < state->exit_codes.count ? state->exit_codes.items[run] : 0;
            bool failed = code != 0 && !scan_ignores_status(file, code);
            if (failed && !labels_if_failed)
                labels_if_failed = failed_labels(file, state->labels);
            if (!metric)
                metric = scan_metric(file, figures[figure].metric);
            status =
                scan_emit(file, &(struct sample){path, metric, failed ? labels_if_failed : state->labels,
                                                 state->values[figure].items[run], .failed = failed, .own_run = true});
        }
    }
    /* As in a sweep, the times of an ignored failure count, but a comparison must see that a command began to fail. */
    for (size_t run = 0; run < state->exit_codes.count && status == 0; run++) {
        const double unknown_signal = 128;
        double code = isnan(state->exit_codes.items[run]) ? unknown_signal : state->exit_codes.items[run];
        if (code != 0 && (!has_times || scan_ignores_status(file, code)))
            status = scan_emit(file, &(struct sample){path, scan_metric(file, &metric_run_exit_code), state->labels,
                                                      code, .failed = true});
    }
    return status;
}

static void read_result(struct json *json, struct hyperfine_state *state) {
    text_clear(&state->command);
    text_clear(&state->name);
    state->labels = NULL;
    state->exit_codes.count = 0;
    for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
        state->values[figure].count = 0;
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);)
        read_result_member(json, state, key);
    if (!json->failure)
        document_check(json, emit_result(state));
}

static void forget_export(struct hyperfine_state *state) {
    name_counts_clear(&state->commands);
    state->earlier_peak = 0;
}

static void read_hyperfine(struct json *json, void *state) {
    forget_export(state);
    json->allows_non_finite = true; /* as Python writes the deviation of one run */
    struct json_text key;
    for (json_enter_object(json); json_next_member(json, &key);) {
        if (json_text_is(key, "results"))
            for (json_enter_array(json); json_next_item(json);)
                read_result(json, state);
        else
            json_skip(json);
    }
}

static int hyperfine_read(struct scan_file *file, void *state) {
    ((struct hyperfine_state *)state)->file = file;
    return documents_read(file, read_hyperfine, NULL, state);
}

static void hyperfine_release(void *context) {
    struct hyperfine_state *state = context;
    forget_export(state);
    text_finish(&state->command);
    text_finish(&state->name);
    free(state->exit_codes.items);
    for (size_t figure = 0; figure < COUNT_OF(figures); figure++)
        free(state->values[figure].items);
}

static enum confidence hyperfine_recognise(struct span head) {
    bool fits = document_find_key(head, "\"results\"").bytes && document_find_key(head, "\"command\"").bytes &&
                (document_find_key(head, "\"times\"").bytes || document_find_key(head, "\"stddev\"").bytes ||
                 document_find_key(head, "\"time_wall_clock\"").bytes);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_hyperfine = {
    .name = "hyperfine",
    .summary = "hyperfine's JSON: the time of each run, by command and parameters",
    .recognise = hyperfine_recognise,
    .state_size = sizeof(struct hyperfine_state),
    .read = hyperfine_read,
    .release = hyperfine_release,
};
