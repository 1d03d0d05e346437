/* .ninja_log: how long each output took when it was last built. */
#include "scan/formats/formats.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

struct step {
    uint64_t start, end; /* ms */
    uint64_t command;    /* a hash */
};

struct ninja_event {
    struct step step;
    struct span output;
};

struct output {
    const struct path *path;
    struct step step;
    uint64_t order;
};

struct ninja_state {
    ARRAY(struct output *) outputs;
    struct hash_set index;
    struct pool pool;
    uint64_t lines;
};

/* Start, end, modification time, output, and the command or its hash. An output may hold spaces. */
static bool parse_step(struct span rest, struct ninja_event *event) {
    if (!value_take_count(&rest, &event->step.start) || !span_starts(rest, "\t") ||
        !value_take_count(&rest, &event->step.end) || !span_starts(rest, "\t") || !span_take_word(&rest).length ||
        !span_skip(&rest, "\t"))
        return false;
    const char *tab = memchr(rest.bytes, '\t', rest.length);
    if (!tab)
        return false;
    event->output = span_between(rest.bytes, tab);
    rest = span_trim(span_between(tab, span_end(rest)));
    event->step.command = hash_bytes(rest.bytes, rest.length);
    return event->output.length && rest.length && event->step.start <= event->step.end;
}

static bool ninja_parse(struct batch *batch, const void *state, struct span line, void *event) {
    (void)state;
    if (parse_step(line, event))
        return true;
    struct span text = span_trim(line);
    if (text.length && is_digit(text.bytes[0]))
        batch_bad_line(batch, line, "is not start, end, time, output and hash, with tabs between");
    return false;
}

static bool output_matches(const void *output, const void *path) {
    return ((const struct output *)output)->path == path;
}

static int ninja_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct ninja_state *state = context;
    const struct ninja_event *event = parsed;
    const struct path *path = scan_path(file, NULL, event->output);
    if (!path)
        return -EINVAL;
    uint64_t hash = hash_combine(0, path->index);
    struct output *output = hash_set_find(&state->index, hash, output_matches, path);
    if (!output && (!(output = pool_allocate(&state->pool, sizeof *output)) || !ARRAY_PUSH(&state->outputs, output) ||
                    hash_set_add(&state->index, hash, output) < 0))
        return error_no_memory(scan_error(file));
    *output = (struct output){path, event->step, state->lines++};
    return 0;
}

static int compare_outputs(const void *left, const void *right) {
    const struct output *one = *(struct output *const *)left, *other = *(struct output *const *)right;
    int order = memcmp(&one->step, &other->step, sizeof one->step);
    return order ? order : one->order < other->order ? -1 : 1;
}

/* A command with several outputs has a line for each, and only the first goes into a total. */
static int ninja_end(struct scan_file *file, void *context) {
    struct ninja_state *state = context;
    struct output **outputs = state->outputs.items;
    if (!outputs)
        return 0;
    qsort(outputs, state->outputs.count, sizeof *outputs, compare_outputs);
    for (size_t index = 0; index < state->outputs.count; index++) {
        const struct step *step = &outputs[index]->step;
        bool repeats = index > 0 && memcmp(step, &outputs[index - 1]->step, sizeof *step) == 0;
        scan_emit(file, &(struct sample){.path = outputs[index]->path,
                                         .value = (double)(step->end - step->start) * 1e6,
                                         .overlaps = repeats});
    }
    return 0;
}

static void ninja_release(void *context) {
    struct ninja_state *state = context;
    free(state->outputs.items);
    hash_set_free(&state->index);
    pool_free(&state->pool);
}

static bool is_ninja_header(struct span line) {
    return span_starts(span_trim(line), "# ninja log v");
}

/* An excerpt has no header, but its first line ends with a hash. */
static enum confidence ninja_recognise(struct span head) {
    if (any_line(head, "# ninja", is_ninja_header))
        return CONFIDENCE_CERTAIN;
    struct span line;
    struct ninja_event event;
    if (!span_take_line(&head, &line) || !parse_step(line, &event))
        return CONFIDENCE_NONE;
    struct span hash = span_trim(span_between(span_end(event.output), span_end(line)));
    for (size_t index = 0; index < hash.length; index++)
        if (!isxdigit((unsigned char)hash.bytes[index]))
            return CONFIDENCE_NONE;
    return hash.length >= 14 && hash.length <= 16 ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

const struct reader reader_ninja = {
    .name = "ninja",
    .summary = ".ninja_log: the time of each output's latest build",
    .metric = &metric_part_time,
    .recognise = ninja_recognise,
    .state_size = sizeof(struct ninja_state),
    .event_size = sizeof(struct ninja_event),
    .parse = ninja_parse,
    .apply = ninja_apply,
    .end = ninja_end,
    .release = ninja_release,
};
