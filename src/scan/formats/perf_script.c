/*
 * perf script. A sample starts with `COMMAND PID [CPU] TIME: PERIOD EVENT:`, of which -F can leave out parts. Its one
 * frame follows on that line, or its call chain on the next ones, innermost first: `ADDRESS SYMBOL+OFFSET (OBJECT)`.
 */
#include "scan/engine/scanner.h"
#include "scan/formats/stacks.h"

#include <ctype.h>
#include <stdlib.h>

enum { LINES_TO_TRY = 12, COMMAND_WORD_LIMIT = 8, ADDRESS_DIGITS = 4 };

#define PERF_DATA_MAGIC "PERFILE2"

struct frame {
    struct span name;
    bool is_object; /* the symbol is unknown, so the object's file stands for it */
};

struct script_event {
    struct span command, event; /* `command` is absent unless the line starts a sample */
    bool has_time, has_period, has_frame;
    uint64_t period;
    struct frame frame;
};

struct script_state {
    struct sample sample; /* with the path of its command, which is NULL between samples */
    struct text frames;   /* their names, one after another */
    ARRAY(size_t) starts; /* in `frames` */
    const char *last_event, *first_event;
    bool last_had_period;
    struct stacks stacks;
};

static bool is_hexadecimal(struct span word) {
    for (size_t index = 0; index < word.length; index++)
        if (!isxdigit((unsigned char)word.bytes[index]))
            return false;
    return word.length;
}

/* Takes the last parentheses, which may hold others, if a blank stands before them. */
static struct span take_object(struct span *rest) {
    if (!span_ends(*rest, ")"))
        return span_of("");
    const char *at = span_end(*rest) - 1;
    for (int depth = 1; depth && at > rest->bytes;) {
        at--;
        depth += (*at == ')') - (*at == '(');
    }
    if (*at != '(' || (at > rest->bytes && !is_blank(at[-1])))
        return span_of("");
    struct span object = span_between(at + 1, span_end(*rest) - 1);
    *rest = span_trim(span_between(rest->bytes, at));
    return object;
}

static bool parse_frame(struct span rest, size_t least_digits, struct frame *frame) {
    struct span address = span_take_word(&rest);
    if (address.length < least_digits || !is_hexadecimal(address))
        return false;
    rest = span_trim(rest);
    struct span object = take_object(&rest);
    const char *plus = memrchr(rest.bytes, '+', rest.length);
    if (plus && span_starts(span_between(plus, span_end(rest)), "+0x"))
        rest = span_between(rest.bytes, plus);
    frame->name = rest.length ? rest : span_of("[unknown]");
    const char *slash = memrchr(object.bytes, '/', object.length);
    if (slash && span_is(frame->name, "[unknown]"))
        *frame = (struct frame){span_between(slash + 1, span_end(object)), true};
    return true;
}

/* 12, 12/13, or -1 for a task that has ended. */
static bool is_task(struct span word) {
    return word.length && is_digit(span_end(word)[-1]) && consists_of(word, "0123456789/-");
}

static bool parse_after_task(struct span rest, struct script_event *event) {
    struct span word = span_take_word(&rest);
    if (span_starts(word, "[") && span_ends(word, "]"))
        word = span_take_word(&rest);
    event->has_time = span_ends(word, ":") && span_find(word, ".") && consists_of(word, "0123456789.:");
    if (event->has_time)
        word = span_take_word(&rest);
    struct span after_time = span_between(word.bytes, span_end(rest));
    event->has_period = is_count(word) && value_take_count(&word, &event->period);
    if (event->has_period)
        word = span_take_word(&rest);
    if (span_ends(word, ":") && is_letter(word.bytes[0])) {
        event->event = (struct span){word.bytes, word.length - 1};
    } else if (!event->has_time) {
        return false;
    } else if (event->has_period && (!word.length || is_hexadecimal(word))) {
        rest = span_between(word.bytes, span_end(rest));
    } else {
        event->has_period = false;
        rest = after_time;
    }
    event->has_frame = parse_frame(rest, ADDRESS_DIGITS, &event->frame);
    return true;
}

/* A command may hold blanks and numbers, so it ends at the first number that the rest fits. */
static bool parse_sample(struct span line, struct script_event *event) {
    if (span_starts(line, "\t") || !memchr(line.bytes, ':', line.length))
        return false;
    struct span rest = line = span_trim(line);
    span_take_word(&rest);
    for (int words = 0; words < COMMAND_WORD_LIMIT && rest.length; words++) {
        struct span command = span_between(line.bytes, rest.bytes);
        if (is_task(span_take_word(&rest)) && parse_after_task(rest, event)) {
            event->command = command;
            return true;
        }
    }
    return false;
}

/* A line with neither a command nor a frame ends the sample. Others, such as source lines, are passed over. */
static bool script_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)batch, (void)state;
    struct script_event *event = result;
    if (!span_trim(line).length || line.bytes[0] == '#')
        return true;
    if (parse_sample(line, event)) {
        if (!event->event.length && span_find(line, " PERF_RECORD_"))
            *event = (struct script_event){0};
        return true;
    }
    return event->has_frame = parse_frame(line, 1, &event->frame);
}

static int end_sample(struct scan_file *file, struct script_state *state) {
    if (!state->sample.path)
        return 0;
    for (size_t end = state->frames.length; state->starts.count > 0;) {
        size_t start = state->starts.items[--state->starts.count];
        state->sample.path =
            scan_path(file, state->sample.path, (struct span){text_string(&state->frames) + start, end - start});
        end = start;
    }
    int status = stacks_add(file, &state->stacks, &state->sample);
    state->sample.path = NULL;
    text_clear(&state->frames);
    return status;
}

/* The modifiers p and P only ask for precise addresses, and perf adds them by itself. */
static struct span without_precision(struct span event) {
    const char *colon = memrchr(event.bytes, ':', event.length);
    if (colon && consists_of(span_between(colon + 1, span_end(event)), "ukhGHpP"))
        while (strchr("pP:", span_end(event)[-1]) && span_end(event) > colon)
            event.length--;
    return event;
}

/* With no period, a sample does not say how many events it stands for, so the samples are counted. */
static const struct metric *event_metric(struct scan_file *file, struct script_state *state,
                                         const struct script_event *event) {
    if (state->last_event && span_is(event->event, state->last_event) && event->has_period == state->last_had_period)
        return state->sample.metric;
    state->last_event = scan_text(file, event->event);
    state->last_had_period = event->has_period;
    state->first_event = state->first_event ? state->first_event : state->last_event;
    struct span base = event->event.length ? without_precision(event->event) : span_of("");
    char name[256];
    snprintf(name, sizeof name, "%.*s%s", SPAN_SHOWN(base),
             event->has_period ? (base.length ? "" : "period") : (base.length ? " samples" : "samples"));
    bool is_time = event->has_period && (span_starts(base, "cpu-clock") || span_starts(base, "task-clock"));
    return weight_metric(file, name, is_time ? UNIT_TIME : UNIT_NONE, state->last_event == state->first_event);
}

static int add_frame(struct scan_file *file, struct script_state *state, struct frame frame) {
    if (state->starts.count == PATH_DEPTH_LIMIT)
        return scan_fail(file, E2BIG, "a call chain is deeper than the limit of %d", PATH_DEPTH_LIMIT);
    if (!ARRAY_PUSH(&state->starts, state->frames.length))
        return error_no_memory(scan_error(file));
    if (!frame.is_object)
        return append_span(file, &state->frames, frame.name);
    text_add_char(&state->frames, '[');
    append_span(file, &state->frames, frame.name);
    return append_span(file, &state->frames, span_of("]"));
}

static int script_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct script_state *state = context;
    const struct script_event *event = parsed;
    int status = event->command.length || !event->has_frame ? end_sample(file, state) : 0;
    if (event->command.length) {
        state->sample.metric = event_metric(file, state, event);
        state->sample.path = scan_path(file, NULL, event->command);
        state->sample.value = event->has_period ? (double)event->period : 1;
    }
    return status == 0 && event->has_frame && state->sample.path ? add_frame(file, state, event->frame) : status;
}

static int script_begin(struct scan_file *file, void *state, struct span head) {
    (void)state;
    if (!span_starts(head, PERF_DATA_MAGIC))
        return 0;
    file->needs_fields = true; /* so in a folder it is only left out */
    return scan_fail(file, EINVAL, "this is perf's binary data; convert it with `perf script -i FILE | stint scan`");
}

static int script_end(struct scan_file *file, void *context) {
    struct script_state *state = context;
    int status = end_sample(file, state);
    return status < 0 ? status : stacks_emit(file, &state->stacks);
}

static void script_release(void *context) {
    struct script_state *state = context;
    text_finish(&state->frames);
    free(state->starts.items);
    stacks_free(&state->stacks);
}

/* A log's line can look like the start of a sample, so it takes a frame, or all the fields of a tracepoint. */
static enum confidence script_recognise(struct span head) {
    if (span_starts(head, PERF_DATA_MAGIC))
        return CONFIDENCE_CERTAIN;
    struct script_event sample = {0};
    struct span line;
    for (int count = 0; count < LINES_TO_TRY && span_take_line(&head, &line); count += !span_starts(line, "#")) {
        bool is_plain = span_starts(line, "\t") || span_ends(line, ")");
        if (sample.command.length && !sample.has_frame && is_plain && parse_frame(line, 1, &sample.frame))
            return CONFIDENCE_CERTAIN;
        sample = (struct script_event){0};
        if (parse_sample(line, &sample) && sample.has_time &&
            ((sample.has_frame && ((sample.has_period && sample.event.length) || span_ends(line, ")"))) ||
             (sample.event.length && span_find(sample.event, ":") && span_find(line, "] "))))
            return CONFIDENCE_CERTAIN;
    }
    return CONFIDENCE_NONE;
}

const struct reader reader_perf_script = {
    .name = "perf-script",
    .summary = "perf script: the tree of sampled call stacks below each command, with a metric for each event",
    .recognise = script_recognise,
    .state_size = sizeof(struct script_state),
    .event_size = sizeof(struct script_event),
    .begin = script_begin,
    .parse = script_parse,
    .apply = script_apply,
    .end = script_end,
    .release = script_release,
};
