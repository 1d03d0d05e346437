/* What `time` prints: GNU's default and -v, POSIX -p, BSD's, and the keyword of bash, ksh, mksh, zsh, csh and fish. */
#include "scan/formats/formats.h"
#include "scan/general/pair_evidence.h"

#include <inttypes.h>
#include <math.h>

enum time_figure { TIME_REAL, TIME_USER, TIME_SYSTEM, TIME_RSS, TIME_FIGURES };

enum time_kind {
    TIME_PLAIN,   /* figures of a command that is not named */
    TIME_VERBOSE, /* figures of the command that was named last */
    TIME_GLUED,   /* a wall time after other text; it is one only if a user time comes next */
    TIME_COMMAND,
    TIME_FAILURE,
};

struct time_event {
    enum time_kind kind;
    unsigned present; /* a bit for each figure */
    double figures[TIME_FIGURES];
    struct span command; /* of TIME_COMMAND, and of zsh's line */
    bool bad;
};

struct time_state {
    const struct path *unnamed, *command;
    const struct metric *metrics[TIME_FIGURES];
    uint64_t counts[TIME_FIGURES];
    bool has_glued;
    double glued;
    const struct label_set *labels, *next_labels; /* a failure is printed before the figures that it is about */
};

static bool set_duration(struct time_event *event, enum time_figure figure, struct span text) {
    bool good = parse_seconds(text, &event->figures[figure]);
    event->present |= (unsigned)good << figure;
    return good;
}

static bool set_memory(struct time_event *event, struct span text, struct unit unit) {
    bool good = take_number(&text, unit, &event->figures[TIME_RSS]) && !span_trim(text).length;
    event->present |= (unsigned)good << TIME_RSS;
    return good;
}

/* Takes all up to and including `word`, and gives the number before it, which may be glued to a program's output. */
static struct span take_figure(struct span *rest, const char *word) {
    const char *end = span_find(*rest, word), *start = end;
    if (!end)
        return (struct span){rest->bytes, 0};
    while (start > rest->bytes && (is_digit(start[-1]) || start[-1] == '.' || start[-1] == ',' || start[-1] == ':'))
        start--;
    while (start < end && !is_digit(*start))
        start++;
    *rest = span_between(end + strlen(word), span_end(*rest));
    return span_between(start, end);
}

/* 0.00user 0.00system 0:00.00elapsed 100%CPU (0avgtext+0avgdata 2064maxresident)k */
static bool parse_gnu(struct span rest, struct time_event *event) {
    if (!set_duration(event, TIME_USER, take_figure(&rest, "user ")) ||
        !set_duration(event, TIME_SYSTEM, take_figure(&rest, "system ")))
        return false;
    event->bad = !set_duration(event, TIME_REAL, take_figure(&rest, "elapsed"));
    set_memory(event, take_figure(&rest, "maxresident)k"), KIBIBYTES);
    return true;
}

/* 0.00 real 0.00 user 0.00 sys */
static bool parse_bsd(struct span rest, struct time_event *event) {
    return set_duration(event, TIME_REAL, take_figure(&rest, " real")) &&
           set_duration(event, TIME_USER, take_figure(&rest, " user")) &&
           set_duration(event, TIME_SYSTEM, take_figure(&rest, " sys"));
}

/* COMMAND  0.00s user 0.00s system 50% cpu 1.002 total */
static bool parse_zsh(struct span line, struct time_event *event) {
    struct span rest = line, user = take_figure(&rest, "s user ");
    event->command = span_trim(span_between(line.bytes, user.bytes));
    return set_duration(event, TIME_USER, user) && set_duration(event, TIME_SYSTEM, take_figure(&rest, "s system ")) &&
           set_duration(event, TIME_REAL, take_figure(&rest, " total"));
}

/* Up to nine digits. `scale` is divided by ten for each. */
static uint64_t take_digits(struct span *rest, uint64_t *scale) {
    uint64_t number = 0;
    for (*scale = 1000000000; *scale > 1 && rest->length && is_digit(rest->bytes[0]); *scale /= 10) {
        number = number * 10 + (uint64_t)(rest->bytes[0] - '0');
        *rest = span_from(*rest, 1);
    }
    return number;
}

/* 1m2.003s in shells, with a space after the minutes in BusyBox. Lines this short are worth a parser of their own. */
static bool parse_minutes(struct span rest, double *time) {
    uint64_t scale, minutes = take_digits(&rest, &scale);
    if (!span_skip(&rest, "m"))
        return false;
    span_skip(&rest, " ");
    uint64_t seconds = minutes * 60 + take_digits(&rest, &scale);
    uint64_t fraction = span_skip(&rest, ".") || span_skip(&rest, ",") ? take_digits(&rest, &scale) : 0;
    *time = (double)seconds * NS_PER_SECOND + (double)(fraction * scale);
    return span_is(rest, "s");
}

static enum time_figure take_keyword(struct span *rest) {
    if (span_skip(rest, "real"))
        return TIME_REAL;
    return span_skip(rest, "user") ? TIME_USER : span_skip(rest, "sys") ? TIME_SYSTEM : TIME_FIGURES;
}

/* A shell's figures are plain enough to be found after a prefix, or joined into one line. */
static bool parse_shell_anywhere(struct span rest, struct time_event *event) {
    for (struct span word, last = span_take_word(&rest); (word = span_take_word(&rest)).length; last = word) {
        enum time_figure figure = take_keyword(&last);
        if (figure != TIME_FIGURES && !last.length && is_digit(word.bytes[0]) &&
            parse_minutes(word, &event->figures[figure]))
            event->present |= 1U << figure;
    }
    return event->present;
}

/* real 0m1.003s, or real 1.00. A fraction is always printed, which tells it from a program's own "user 42". */
static bool parse_posix(struct span rest, struct time_event *event) {
    enum time_figure figure = take_keyword(&rest);
    if (figure == TIME_FIGURES || !rest.length || !is_blank(rest.bytes[0]))
        return false;
    rest = span_trim(rest);
    if (rest.length && is_digit(rest.bytes[0]) && parse_minutes(rest, &event->figures[figure])) {
        event->present = 1U << figure;
        return true;
    }
    struct span value = span_take_word(&rest);
    if (rest.length || !value.length || !is_digit(value.bytes[0]))
        return false;
    /* A shell's value ends with its unit, so one that does not was cut. */
    if (!span_ends(value, "s") && span_find(value, "m"))
        event->bad = true;
    else if (span_find(value, ".") || span_find(value, ","))
        event->bad = !set_duration(event, figure, value);
    return event->bad || event->present;
}

/* -p starts no new line, so its first figure follows any output that has no end: `donereal 1.00`. */
static bool parse_glued(struct span line, struct time_event *event) {
    const char *blank = memrchr(line.bytes, ' ', line.length);
    if (!blank || !span_ends(span_between(line.bytes, blank), "real") ||
        !parse_posix(span_between(blank - strlen("real"), span_end(line)), event))
        return false;
    event->kind = TIME_GLUED;
    return !event->bad;
}

static bool parse_verbose(struct span line, struct time_event *event) {
    const char *command = span_find(line, "Command ");
    if (command) {
        struct span rest = span_between(command + strlen("Command "), span_end(line));
        if (span_skip(&rest, "being timed: \""))
            *event = (struct time_event){TIME_COMMAND, .command = {rest.bytes, rest.length - span_ends(rest, "\"")}};
        else if (span_starts(rest, "exited with non-zero status") || span_starts(rest, "terminated by signal"))
            event->kind = TIME_FAILURE;
        return event->kind != TIME_PLAIN;
    }
    const char *close = memrchr(line.bytes, ')', line.length);
    struct span title = span_between(line.bytes, close ? close : line.bytes), rest = span_from(line, title.length);
    if (!span_skip(&rest, "):"))
        return false;
    if (span_ends(title, "User time (seconds"))
        event->bad = !set_duration(event, TIME_USER, rest);
    else if (span_ends(title, "System time (seconds"))
        event->bad = !set_duration(event, TIME_SYSTEM, rest);
    else if (span_ends(title, "Elapsed (wall clock) time (h:mm:ss or m:ss"))
        event->bad = !set_duration(event, TIME_REAL, rest);
    else if (span_ends(title, "Maximum resident set size (kbytes"))
        event->bad = !set_memory(event, rest, KIBIBYTES);
    else
        return false;
    event->kind = TIME_VERBOSE;
    return true;
}

/* Takes all up to and including `after`, and gives the word before it. */
static struct span take_word_before(struct span *rest, const char *after) {
    const char *end = span_find(*rest, after);
    struct span before = span_between(rest->bytes, end ? end : rest->bytes), last = take_last_word(&before);
    *rest = span_between(end ? end + strlen(after) : rest->bytes, span_end(*rest));
    return last;
}

/* 0m01.00s real 0m00.00s user 0m00.00s system */
static bool parse_mksh(struct span rest, struct time_event *event) {
    return set_duration(event, TIME_REAL, take_word_before(&rest, " real")) &&
           set_duration(event, TIME_USER, take_word_before(&rest, " user")) &&
           set_duration(event, TIME_SYSTEM, take_word_before(&rest, " system"));
}

/* 0.179u 0.017s 0:00.31 58.0% 0+0k 9912+0io 25pf+0w */
static bool parse_csh(struct span line, struct time_event *event) {
    const char *share = memrchr(line.bytes, '%', line.length);
    if (!share)
        return false;
    struct span rest = span_between(line.bytes, share), user;
    while (!(user = take_figure(&rest, "u ")).length && span_find(rest, "u ")) {
    }
    return set_duration(event, TIME_USER, user) && set_duration(event, TIME_SYSTEM, take_figure(&rest, "s ")) &&
           set_duration(event, TIME_REAL, span_take_word(&rest));
}

/* `Executed in 1.10 secs fish external`, and `usr time 1.09 millis` and `sys time`, each with those two columns. */
static bool parse_fish(struct span line, struct time_event *event) {
    static const char *const titles[] = {"Executed in ", "usr time ", "sys time "};
    for (enum time_figure figure = TIME_REAL; figure < TIME_RSS; figure++) {
        const char *title = span_find(line, titles[figure]);
        if (!title)
            continue;
        struct span rest = span_between(title + strlen(titles[figure]), span_end(line)), number = span_take_word(&rest);
        struct span total = span_between(number.bytes, span_end(span_take_word(&rest)));
        size_t words = 0;
        while (span_take_word(&rest).length)
            words++;
        return (figure == TIME_REAL ? span_ends(line, " external") : words == 4) && set_duration(event, figure, total);
    }
    return false;
}

static bool parse_time_line(struct span line, struct time_event *event) {
    line = span_trim(line);
    if (!line.length)
        return false;
    if (parse_posix(line, event) || parse_verbose(line, event))
        return true;
    if (span_ends(line, " total"))
        return parse_zsh(line, event);
    if (span_ends(line, " sys"))
        return parse_bsd(line, event);
    if (span_ends(line, " system"))
        return parse_mksh(line, event);
    if (span_ends(line, "w") && span_find(line, "pf+"))
        return parse_csh(line, event);
    if (span_ends(line, " maximum resident set size"))
        return set_memory(event, take_word_before(&line, " maximum resident"), (struct unit){DIMENSION_BYTES, 0, 1});
    if ((span_ends(line, "s") || span_ends(line, " external")) && parse_fish(line, event))
        return true;
    struct span rest = line;
    if (span_ends(line, "s") || take_keyword(&rest) != TIME_FIGURES)
        return parse_shell_anywhere(line, event);
    return parse_glued(line, event) || parse_gnu(line, event);
}

static bool time_parse(struct batch *batch, const void *state, struct span line, void *result) {
    (void)state;
    struct time_event *event = result;
    if (!parse_time_line(line, event))
        return false;
    if (event->bad)
        batch_bad_line(batch, line, "has no figure that `time` would print");
    return !event->bad;
}

static int apply_event(struct scan_file *file, struct time_state *state, const struct time_event *event) {
    if (event->kind == TIME_FAILURE) {
        state->next_labels = failed_labels(file, NULL);
        return 0;
    }
    if (event->kind == TIME_COMMAND || (event->kind == TIME_PLAIN && event->present & 1 << TIME_REAL)) {
        state->labels = state->next_labels;
        state->next_labels = NULL;
    }
    /* macOS prints bytes, of whole pages. FreeBSD prints KiB in the same words. */
    if (event->kind == TIME_PLAIN && event->present == 1 << TIME_RSS && fmod(event->figures[TIME_RSS], 4096) != 0)
        scan_note(file, NOTE_WARNING, "max_rss is read as bytes but is no whole number of pages; on FreeBSD it is KiB");
    if (event->command.length)
        state->command = scan_path(file, NULL, event->command);
    bool named = state->command && (event->kind != TIME_PLAIN || event->command.length);
    if (!named && !state->unnamed)
        state->unnamed = scan_path(file, NULL, span_of("run"));
    for (int figure = 0; figure < TIME_FIGURES; figure++)
        if (event->present & 1U << figure) {
            state->counts[figure]++;
            scan_emit(file, &(struct sample){.path = named ? state->command : state->unnamed,
                                             .metric = state->metrics[figure],
                                             .labels = state->labels,
                                             .value = event->figures[figure],
                                             .failed = state->labels,
                                             .own_run = true});
        }
    return 0;
}

static int time_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct time_state *state = context;
    const struct time_event *event = parsed;
    if (state->has_glued && event->kind == TIME_PLAIN && event->present == 1 << TIME_USER)
        apply_event(file, state, &(struct time_event){.present = 1 << TIME_REAL, .figures = {state->glued}});
    state->has_glued = event->kind == TIME_GLUED;
    state->glued = event->figures[TIME_REAL];
    return state->has_glued ? 0 : apply_event(file, state, event);
}

static int time_end(struct scan_file *file, void *context) {
    const uint64_t *counts = ((struct time_state *)context)->counts;
    if (counts[TIME_USER] > counts[TIME_REAL])
        scan_note(file, NOTE_WARNING, "no wall time was found for %" PRIu64 " of its %" PRIu64 " runs",
                  counts[TIME_USER] - counts[TIME_REAL], counts[TIME_USER]);
    return 0;
}

/* A program's own timings must not vanish unremarked because `time` ran it. */
static bool has_own_pairs(struct span head) {
    enum { LINES_TO_TRY = 8 };
    struct span rest = head, line;
    for (int count = 0; count < LINES_TO_TRY; count++)
        if (!span_take_line(&rest, &line) || parse_time_line(line, &(struct time_event){0}))
            return false;
    return pair_lines_weigh(span_between(head.bytes, rest.bytes), true) != NO_EVIDENCE;
}

static int time_begin(struct scan_file *file, void *context, struct span head) {
    struct time_state *state = context;
    if (has_own_pairs(head))
        scan_note(file, NOTE_REMARK, "only the lines of `time` are read; for the names and values, give --as pairs");
    state->metrics[TIME_REAL] = scan_metric(file, &metric_run_time);
    state->metrics[TIME_USER] = scan_metric(file, &metric_run_user);
    state->metrics[TIME_SYSTEM] = scan_metric(file, &metric_run_system);
    state->metrics[TIME_RSS] = scan_metric(file, &metric_run_peak);
    return 0;
}

static bool has_figure(struct span line, enum time_figure figure) {
    struct time_event event = {0};
    return parse_time_line(line, &event) && event.present & 1U << figure;
}

static bool has_user_time(struct span line) {
    return has_figure(line, TIME_USER);
}

static bool has_wall_time(struct span line) {
    return has_figure(line, TIME_REAL);
}

static bool has_system_time(struct span line) {
    return has_figure(line, TIME_SYSTEM);
}

/* Not `user 1.5`, which could be a pair. */
static bool has_telling_user_time(struct span line) {
    line = span_trim(line);
    return has_user_time(line) && (!span_starts(line, "user") || span_ends(line, "s"));
}

/* Any log may end with these lines, so it is only likely. */
static enum confidence time_recognise(struct span head) {
    bool fits = any_line(head, "ser", has_user_time) &&
                (any_line(head, "ser", has_telling_user_time) || any_line(head, "sys", has_system_time)) &&
                (any_line(head, "real", has_wall_time) || any_line(head, "lapsed", has_wall_time) ||
                 any_line(head, " total", has_wall_time));
    fits = fits || any_line(head, "pf+", has_wall_time) || any_line(head, "Executed in ", has_wall_time);
    return fits ? CONFIDENCE_LIKELY : CONFIDENCE_NONE;
}

const struct reader reader_time = {
    .name = "time",
    .summary = "the output of `time` (GNU, POSIX, BSD, the shells): wall, user and system time, and peak memory",
    .recognise = time_recognise,
    .state_size = sizeof(struct time_state),
    .event_size = sizeof(struct time_event),
    .begin = time_begin,
    .parse = time_parse,
    .apply = time_apply,
    .end = time_end,
};
