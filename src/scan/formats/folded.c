/* Folded stacks: frames joined with `;`, outermost first, and the weight of the last. A differential file has two. */
#include "scan/engine/scanner.h"
#include "scan/formats/stacks.h"

enum { LINES_TO_TRY = 200 };

/* How `stint report -o FILE.folded` writes a semicolon inside a name. */
#define ESCAPED_SEMICOLON "\\x3b"

struct folded_event {
    struct span stack;
    double weights[2];
};

struct folded_state {
    size_t weight_count;
    struct unit unit;
    const struct metric *metric;
    const struct label_set *sides[2];
    struct text name;
    struct stacks stacks;
};

static bool is_comment(struct span line) {
    return !span_trim(line).length || span_starts(line, "# ") || span_is(line, "#");
}

static bool parse_stack(struct span rest, size_t weight_count, struct unit unit, struct folded_event *event) {
    while (weight_count-- > 0) {
        struct span word = take_last_word(&rest);
        if (!word.length || !is_digit(word.bytes[0]) || !take_number(&word, unit, &event->weights[weight_count]) ||
            (word.length && !span_is(word, ".")))
            return false;
    }
    event->stack = span_trim(rest);
    return event->stack.length;
}

static bool folded_parse(struct batch *batch, const void *context, struct span line, void *event) {
    const struct folded_state *state = context;
    if (is_comment(line))
        return false;
    if (parse_stack(line, state->weight_count, state->unit, event))
        return true;
    batch_bad_line(batch, line, "is not a stack and then its weight");
    return false;
}

static struct span unescape(struct scan_file *file, struct text *name, struct span frame) {
    text_clear(name);
    for (const char *escape; (escape = span_find(frame, ESCAPED_SEMICOLON));) {
        append_span(file, name, span_between(frame.bytes, escape));
        text_add_char(name, ';');
        frame = span_between(escape + strlen(ESCAPED_SEMICOLON), span_end(frame));
    }
    append_span(file, name, frame);
    return span_of_text(name);
}

static int folded_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct folded_state *state = context;
    const struct folded_event *event = parsed;
    bool has_escapes = span_find(event->stack, ESCAPED_SEMICOLON);
    const struct path *path = NULL;
    for (struct span rest = event->stack; rest.length;) {
        const char *semicolon = memchr(rest.bytes, ';', rest.length);
        struct span frame = semicolon ? span_between(rest.bytes, semicolon) : rest;
        rest = span_from(rest, frame.length + (semicolon != NULL));
        if (has_escapes)
            frame = unescape(file, &state->name, frame);
        path = scan_path(file, path, frame.length ? frame : span_of("[unknown]"));
    }
    int status = 0;
    for (size_t side = 0; side < state->weight_count && status == 0; side++)
        status = stacks_add(file, &state->stacks,
                            &(struct sample){path, state->metric, state->sides[side], .value = event->weights[side]});
    return status;
}

/* What the first lines are like. */
struct survey {
    size_t stacks, others, nested, differential;
    bool has_header; /* as a table with semicolons would */
};

/* `step; 12` and `step;2 12` are more likely a pair and a row of a table. */
static bool has_named_callee(struct span stack) {
    const char *semicolon = memrchr(stack.bytes, ';', stack.length);
    struct span leaf = semicolon ? span_between(semicolon + 1, span_end(stack)) : span_of("");
    return leaf.length && !is_blank(leaf.bytes[0]) && !consists_of(leaf, "0123456789.,:-/ ");
}

/* An access log has semicolons too, but inside a user agent's brackets, and it may end in a row of numbers. */
static bool is_log_record(struct span line) {
    struct folded_event event;
    int depth = 0;
    for (size_t at = 0; at < line.length && line.bytes[at] != ';'; at++)
        depth += (line.bytes[at] == '(') - (line.bytes[at] == ')');
    return (depth > 0 && is_digit(line.bytes[0])) ||
           (parse_stack(line, 2, PLAIN_NUMBER, &event) && parse_stack(event.stack, 2, PLAIN_NUMBER, &event));
}

static struct survey survey_lines(struct span head) {
    struct survey survey = {0};
    struct folded_event event;
    for (struct span line; survey.stacks + survey.others < LINES_TO_TRY && span_take_line(&head, &line);) {
        bool may_be_cut = !head.length && survey.stacks && span_end(line) == head.bytes;
        if (is_comment(line))
            continue;
        if (!parse_stack(line, 1, PLAIN_NUMBER, &event) || is_log_record(line)) {
            survey.has_header |= !survey.stacks && memchr(line.bytes, ';', line.length);
            survey.others += !may_be_cut;
            continue;
        }
        survey.stacks++;
        survey.nested += has_named_callee(event.stack);
        survey.differential += parse_stack(line, 2, PLAIN_NUMBER, &event) || (may_be_cut && survey.differential);
    }
    return survey;
}

/* `Results of run 3` has the form of a stack, but no other line starts as it does. */
static void warn_of_title(struct scan_file *file, struct span head) {
    struct span title, line;
    struct folded_event event;
    if (!span_take_line(&head, &title) || !title.length || is_comment(title) ||
        memchr(title.bytes, ';', title.length) || !parse_stack(title, 1, PLAIN_NUMBER, &event) ||
        count_words(event.stack) < 3)
        return;
    while (span_take_line(&head, &line))
        if (line.length > event.stack.length && !memcmp(line.bytes, event.stack.bytes, event.stack.length))
            return;
    scan_note(file, NOTE_WARNING, "the first line counts as a stack; if it is a title, put '# ' before it: %.*s",
              SPAN_SHOWN(title));
}

static int folded_begin(struct scan_file *file, void *context, struct span head) {
    warn_of_title(file, head);
    struct folded_state *state = context;
    struct survey survey = survey_lines(head);
    state->weight_count = survey.stacks && survey.differential == survey.stacks ? 2 : 1;
    if (state->weight_count == 2) {
        state->sides[0] = scan_labels(file, NULL, "side", span_of("old"));
        state->sides[1] = scan_labels(file, NULL, "side", span_of("new"));
    }
    state->unit = file->notation.unit;
    state->metric = state->unit.dimension == DIMENSION_TIME    ? weight_metric(file, "time", UNIT_TIME, true)
                    : state->unit.dimension == DIMENSION_BYTES ? weight_metric(file, "size", UNIT_BYTES, true)
                                                               : weight_metric(file, "weight", UNIT_NONE, true);
    return 0;
}

static int folded_end(struct scan_file *file, void *state) {
    return stacks_emit(file, &((struct folded_state *)state)->stacks);
}

static void folded_release(void *context) {
    struct folded_state *state = context;
    text_finish(&state->name);
    stacks_free(&state->stacks);
}

static enum confidence folded_recognise(struct span head) {
    if (!memchr(head.bytes, ';', head.length))
        return CONFIDENCE_NONE;
    struct survey survey = survey_lines(head);
    bool fits = survey.nested && survey.others < survey.nested && !survey.has_header;
    return fits ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

const struct reader reader_folded = {
    .name = "folded",
    .summary = "folded stacks, as flame graphs are drawn from: the tree of their weights",
    .recognise = folded_recognise,
    .state_size = sizeof(struct folded_state),
    .event_size = sizeof(struct folded_event),
    .begin = folded_begin,
    .parse = folded_parse,
    .apply = folded_apply,
    .end = folded_end,
    .release = folded_release,
};
