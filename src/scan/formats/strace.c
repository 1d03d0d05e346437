/* strace -T: the time in each system call. */
#include "scan/formats/formats.h"

enum ending {
    ENDING_NONE,      /* the line was broken by a notice or by the program's own output, or is such output */
    ENDING_TIMED,     /* = 0 <0.000016> */
    ENDING_UNTIMED,   /* = 0 */
    ENDING_NO_RETURN, /* = ?, <unfinished ...> or <detached ...> */
};

struct strace_event {
    struct span call; /* absent where the line starts none */
    enum ending ending;
    double time;
};

struct strace_state {
    char broken_call[64]; /* whose line has not ended yet; or empty */
};

static bool is_name_character(char character) {
    return is_letter(character) || is_digit(character) || character == '_';
}

/* Drops process ids, times, call numbers and addresses: 12<sh>, [pid 12], 08:09:33.81, (+ 0.0001), [ 59]. */
static struct span skip_columns(struct span rest) {
    for (;;) {
        rest = span_trim(rest);
        const char *end = rest.bytes, *limit = span_end(rest);
        while (end < limit && (is_digit(*end) || *end == '.' || *end == ':'))
            end++;
        if (end == limit)
            return rest;
        if (end > rest.bytes && *end == '<')
            end = memchr(end, '>', (size_t)(limit - end));
        else if (end == rest.bytes && (*end == '[' || span_starts(rest, "(+")))
            end = memchr(end, *end == '[' ? ']' : ')', rest.length);
        else if (!is_blank(*end))
            return rest;
        if (!end)
            return rest;
        rest = span_between(end + 1, limit);
    }
}

static struct span parse_call(struct span line) {
    struct span rest = skip_columns(line);
    bool resumes = span_skip(&rest, "<... ");
    size_t length = 0;
    while (length < rest.length && is_name_character(rest.bytes[length]))
        length++;
    bool is_call = length && span_starts(span_from(rest, length), resumes ? " resumed>" : "(");
    return is_call ? (struct span){rest.bytes, length} : (struct span){0};
}

static enum ending parse_ending(struct span line, double *time) {
    if (span_ends(line, " ...>"))
        return ENDING_NO_RETURN;
    const char *open = span_ends(line, ">") ? memrchr(line.bytes, '<', line.length) : NULL;
    struct span rest = span_between(open ? open + 1 : line.bytes, span_end(line));
    if (open && open > line.bytes && is_blank(open[-1]) && take_number(&rest, SECONDS, time) && rest.length == 1)
        return ENDING_TIMED;
    const char *equals = memrchr(line.bytes, '=', line.length);
    if (!equals || !span_ends(span_trim(span_between(line.bytes, equals)), ")"))
        return ENDING_NONE;
    rest = span_between(equals, span_end(line));
    if (!span_skip(&rest, "= ") || memchr(rest.bytes, '"', rest.length))
        return ENDING_NONE;
    return span_starts(rest, "?") ? ENDING_NO_RETURN : ENDING_UNTIMED;
}

static bool strace_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)batch, (void)state;
    struct strace_event *event = result;
    line = span_trim(line);
    event->call = parse_call(line);
    event->ending = parse_ending(line, &event->time);
    return event->call.bytes || event->ending != ENDING_NONE;
}

static int strace_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    struct strace_state *state = context;
    const struct strace_event *event = parsed;
    if (event->ending == ENDING_NONE) {
        /* What a program writes lands inside the line of its call, and may look like another call. */
        if (!strstr(state->broken_call, "write"))
            snprintf(state->broken_call, sizeof state->broken_call, "%.*s", SPAN_SHOWN(event->call));
        return 0;
    }
    struct span call = event->call.bytes ? event->call : span_of(state->broken_call);
    if (event->ending == ENDING_TIMED && call.length)
        scan_emit(file, &(struct sample){.path = scan_path(file, NULL, call), .value = event->time});
    else if (event->ending == ENDING_TIMED)
        scan_bad_line(file, 0, line, "has a time but names no system call");
    else if (event->ending == ENDING_UNTIMED && call.length)
        scan_bad_line(file, 0, line, "has no time; run strace with -T");
    state->broken_call[0] = '\0';
    return 0;
}

static bool is_timed_call(struct span line) {
    struct strace_event event = {0};
    return strace_parse(NULL, NULL, line, &event) && event.call.bytes && event.ending == ENDING_TIMED &&
           span_find(line, " = ");
}

static bool is_untimed_call(struct span line) {
    struct strace_event event = {0};
    return strace_parse(NULL, NULL, line, &event) && event.ending == ENDING_UNTIMED &&
           (span_is(event.call, "execve") || span_is(event.call, "close"));
}

/* Without -T, the calls' results would pass for pairs. */
static enum confidence strace_recognise(struct span head) {
    if (any_line(head, ">", is_timed_call))
        return CONFIDENCE_CERTAIN;
    return any_line(head, "e(", is_untimed_call) ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

const struct reader reader_strace = {
    .name = "strace",
    .summary = "strace -T: the time in each system call",
    .recognise = strace_recognise,
    .state_size = sizeof(struct strace_state),
    .event_size = sizeof(struct strace_event),
    .parse = strace_parse,
    .apply = strace_apply,
};
