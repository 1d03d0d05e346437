/* The (enter) and (leave) lines of libff and libsnark, as a call tree. */
#include "scan/formats/formats.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* A block's figures: its time, its CPU time, and the operation counts, of which libff has twelve. */
enum { FIGURE_TIME, FIGURE_CPU, FIGURE_COUNTS, FIGURE_LIMIT = FIGURE_COUNTS + 30, STRAY_LIMIT = 64 };

#define PRINTED_STEP_NS 1e5

enum libff_kind { LIBFF_ENTER, LIBFF_LEAVE, LIBFF_COUNTS, LIBFF_RESET };

struct libff_event {
    enum libff_kind kind;
    bool timed, has_cpu;
    struct span text; /* the name, or the list of counts */
    double time, cpu;
    double from_start; /* NaN where it is not printed */
};

struct block {
    const struct path *path;
    double from_start;
    bool reentered;
    double nested[FIGURE_LIMIT];
};

struct libff_state {
    ARRAY(struct block) stack;
    /* Blocks that were open when their parent was left. With several threads, they may still be left themselves. */
    const struct path *strays[STRAY_LIMIT];
    size_t stray_count;
    struct block left; /* its counts may follow */
    bool left_in_parent;
    const struct metric *metrics[FIGURE_LIMIT];
};

/* NAME [0.0114s x1.00] (0.0310s x0.99 from start). The brackets are empty where no time has passed. */
static void parse_block(struct span rest, struct libff_event *event) {
    event->text = rest = span_trim(rest);
    event->from_start = NAN;
    const char *close = memrchr(rest.bytes, ']', rest.length);
    const char *open = close ? memrchr(rest.bytes, '[', (size_t)(close - rest.bytes)) : NULL;
    if (!open)
        return;
    struct span times = span_trim(span_between(open + 1, close));
    if (times.length && !(take_number(&times, SECONDS, &event->time) && span_skip(&times, "s")))
        return;
    double ratio = 0;
    times = span_trim(times);
    event->has_cpu = span_skip(&times, "x") && take_number(&times, PLAIN_NUMBER, &ratio);
    event->cpu = round(event->time * ratio);
    event->timed = true;
    event->text = span_trim(span_between(rest.bytes, open));
    struct span tail = span_trim(span_between(close + 1, span_end(rest)));
    if (span_skip(&tail, "("))
        take_number(&tail, SECONDS, &event->from_start);
}

static bool libff_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)batch, (void)state;
    struct libff_event *event = result;
    for (const char *at; (at = memchr(line.bytes, '(', line.length));) {
        line = span_between(at + 1, span_end(line));
        bool enters = span_skip(&line, "enter) ");
        if (enters || span_skip(&line, "leave) ")) {
            event->kind = enters ? LIBFF_ENTER : LIBFF_LEAVE;
            parse_block(line, event);
            return event->timed || !enters;
        }
        if (span_skip(&line, "opcounts) = (")) {
            *event = (struct libff_event){LIBFF_COUNTS, .text = line};
            return true;
        }
    }
    event->kind = LIBFF_RESET;
    return span_find(line, "Reset time counters") != NULL;
}

static struct block *innermost(struct libff_state *state) {
    return state->stack.count ? &state->stack.items[state->stack.count - 1] : NULL;
}

static void emit_figure(struct scan_file *file, struct libff_state *state, size_t figure, double value) {
    scan_emit(file, &(struct sample){.path = state->left.path,
                                     .metric = state->metrics[figure],
                                     .value = value,
                                     .nested = fmin(state->left.nested[figure], value)});
    if (state->left_in_parent)
        innermost(state)->nested[figure] += value;
}

static const struct path *take_stray(struct libff_state *state, size_t index) {
    const struct path *path = state->strays[index];
    memmove(&state->strays[index], &state->strays[index + 1], (--state->stray_count - index) * sizeof path);
    return path;
}

static void unwind(struct scan_file *file, struct libff_state *state, size_t depth) {
    while (state->stack.count > depth) {
        if (state->stray_count == STRAY_LIMIT)
            scan_emit(file, &(struct sample){.path = take_stray(state, 0), .open = true});
        state->strays[state->stray_count++] = state->stack.items[--state->stack.count].path;
    }
}

static int enter(struct scan_file *file, struct libff_state *state, const struct libff_event *event) {
    const struct path *path = scan_path(file, state->stack.count ? innermost(state)->path : NULL, event->text);
    if (!path)
        return -EINVAL;
    for (size_t index = 0; index < state->stack.count; index++)
        state->stack.items[index].reentered |= state->stack.items[index].path->name == path->name;
    bool pushed = ARRAY_PUSH(&state->stack, (struct block){.path = path, .from_start = event->from_start});
    return pushed ? 0 : error_no_memory(scan_error(file));
}

/* Makes the latest open block of that name the one that was left. False if there is none. */
static bool close_block(struct scan_file *file, struct libff_state *state, struct span name) {
    for (size_t depth = state->stack.count; depth > 0; depth--) {
        if (span_is(name, state->stack.items[depth - 1].path->name)) {
            unwind(file, state, depth);
            state->left = state->stack.items[--state->stack.count];
            state->left_in_parent = state->stack.count > 0;
            return true;
        }
    }
    state->left_in_parent = false;
    for (size_t index = state->stray_count; index > 0; index--) {
        if (span_is(name, state->strays[index - 1]->name)) {
            state->left = (struct block){.path = take_stray(state, index - 1)};
            return true;
        }
    }
    return false;
}

static void leave(struct scan_file *file, struct libff_state *state, struct span line,
                  const struct libff_event *event) {
    if (!event->timed) {
        /* A banner, unless it is the cut line of the open block. */
        if (state->stack.count && span_starts(event->text, innermost(state)->path->name))
            scan_bad_line(file, 0, line, "leaves a block with no time");
        return;
    }
    if (!close_block(file, state, event->text)) {
        state->left_in_parent = state->stack.count > 0;
        const struct path *parent = state->left_in_parent ? innermost(state)->path : NULL;
        state->left = (struct block){.path = scan_path(file, parent, event->text)};
        scan_note(file, NOTE_WARNING, "some blocks are left but never entered, so the tree and its total may be off");
    }
    /* libff keeps one start for each name, so under recursion the outer call prints the inner one's figures. */
    double span = event->from_start - state->left.from_start;
    if (state->left.reentered && span >= 0) {
        emit_figure(file, state, FIGURE_TIME, round(span / PRINTED_STEP_NS) * PRINTED_STEP_NS);
        scan_note(file, NOTE_REMARK, "libff misprints the outer calls of '%s'; they are timed by 'from start'",
                  state->left.path->name);
        state->left.path = NULL;
        return;
    }
    emit_figure(file, state, FIGURE_TIME, event->time);
    if (event->has_cpu)
        emit_figure(file, state, FIGURE_CPU, event->cpu);
}

/* `figure` is where the name most likely is. Returns FIGURE_LIMIT where there is no room. */
static size_t find_counter(struct scan_file *file, struct libff_state *state, struct span name, size_t figure) {
    if (figure < FIGURE_LIMIT && state->metrics[figure] && span_is(name, state->metrics[figure]->name))
        return figure;
    figure = FIGURE_COUNTS;
    while (figure < FIGURE_LIMIT && state->metrics[figure] && !span_is(name, state->metrics[figure]->name))
        figure++;
    if (figure < FIGURE_LIMIT && !state->metrics[figure])
        state->metrics[figure] = side_metric(file, metric_part_time, scan_text(file, name), UNIT_NONE, ROLE_NONE);
    return figure;
}

/* Fradd=3, Frsub=0) */
static bool emit_counts(struct scan_file *file, struct libff_state *state, struct span rest) {
    size_t figure = FIGURE_COUNTS;
    do {
        const char *equals = memchr(rest.bytes, '=', rest.length);
        if (!equals)
            return false;
        figure = find_counter(file, state, span_trim(span_between(rest.bytes, equals)), figure);
        rest = span_between(equals + 1, span_end(rest));
        uint64_t count;
        if (figure == FIGURE_LIMIT || !value_take_count(&rest, &count) || !rest.length)
            return false;
        emit_figure(file, state, figure++, (double)count);
    } while (span_skip(&rest, ","));
    return span_starts(rest, ")");
}

static int libff_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct libff_state *state = context;
    const struct libff_event *event = parsed;
    /* Checkpoints print counts too, so only the first list after a leave is a block's. */
    if (event->kind == LIBFF_COUNTS && state->left.path && !emit_counts(file, state, event->text))
        scan_bad_line(file, 0, line, "is not a whole list of operation counts");
    state->left.path = NULL;
    if (event->kind == LIBFF_LEAVE)
        leave(file, state, line, event);
    else if (event->kind == LIBFF_RESET)
        unwind(file, state, 0);
    return event->kind == LIBFF_ENTER ? enter(file, state, event) : 0;
}

static int libff_begin(struct scan_file *file, void *context, struct span head) {
    (void)head;
    struct libff_state *state = context;
    state->metrics[FIGURE_TIME] = scan_metric(file, &metric_part_time);
    state->metrics[FIGURE_CPU] = side_metric(file, metric_part_time, "cpu", UNIT_TIME, ROLE_CPU);
    return 0;
}

static int libff_end(struct scan_file *file, void *context) {
    struct libff_state *state = context;
    unwind(file, state, 0);
    while (state->stray_count)
        scan_emit(file, &(struct sample){.path = take_stray(state, state->stray_count - 1), .open = true});
    return 0;
}

static void libff_release(void *state) {
    free(((struct libff_state *)state)->stack.items);
}

static bool is_block_line(struct span line) {
    struct libff_event event = {0};
    return libff_parse(NULL, NULL, line, &event) && event.timed;
}

static enum confidence libff_recognise(struct span head) {
    bool fits = any_line(head, "(enter) ", is_block_line) || any_line(head, "(leave) ", is_block_line);
    return fits ? CONFIDENCE_CERTAIN : CONFIDENCE_NONE;
}

const struct reader reader_libff = {
    .name = "libff",
    .summary = "libff and libsnark: the tree of (enter) and (leave) blocks, with CPU time and operation counts",
    .metric = &metric_part_time,
    .recognise = libff_recognise,
    .literals = (const char *const[]){"(enter) ", "(leave) ", "(opcounts) ", "Reset time counters", NULL},
    .state_size = sizeof(struct libff_state),
    .event_size = sizeof(struct libff_event),
    .begin = libff_begin,
    .parse = libff_parse,
    .apply = libff_apply,
    .end = libff_end,
    .release = libff_release,
};
