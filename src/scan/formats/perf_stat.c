/* perf stat: a title that names the command, a line for each counter, and the times. Under -x, only the counters. */
#include "scan/formats/formats.h"

#define TITLE "Performance counter stats for "
#define SEPARATORS ";\t|,"

enum { DIGIT_LIMIT = 40, LINES_TO_TRY = 8, LEAST_SEPARATORS = 4 };

enum stat_kind { STAT_TITLE, STAT_COUNTER, STAT_ELAPSED, STAT_USER, STAT_SYSTEM };

struct stat_event {
    enum stat_kind kind;
    struct span name; /* the command or the counter */
    struct span part; /* the CPU, core or thread, where they are not added up */
    const char *unit;
    double value;
    bool is_separated, is_scaled;
};

struct stat_state {
    const struct path *command;
    bool in_counters;
};

/* The length of the mark between two runs of digits, such as a comma, a blank or U+202F; 0 if none is there. */
static size_t mark_length(struct span rest) {
    uint32_t mark;
    size_t length = rest.length ? utf8_decode(rest.bytes, rest.length, &mark) : 0;
    if (!length || length == rest.length || !is_digit(rest.bytes[length]))
        return 0;
    return length > 1 || strchr(".,' ", rest.bytes[0]) ? length : 0;
}

/*
 * Takes the digits of a number of any locale, and says how many follow its last mark. Perf prints a counter with 0, 2
 * or 6 decimals, and no locale has a last group of 2 or 6 digits. It never groups seconds.
 */
static bool take_local_number(struct span *rest, char digits[DIGIT_LIMIT + 1], int *last_group) {
    size_t count = 0, before_mark = 0;
    *rest = span_trim(*rest);
    while (rest->length && is_digit(rest->bytes[0]) && count < DIGIT_LIMIT) {
        digits[count++] = rest->bytes[0];
        *rest = span_from(*rest, 1);
        size_t mark = mark_length(*rest);
        before_mark = mark ? count : before_mark;
        *rest = span_from(*rest, mark);
    }
    digits[count] = '\0';
    *last_group = before_mark ? (int)(count - before_mark) : 0;
    return count && (!rest->length || is_blank(rest->bytes[0]));
}

static double scale_digits(const char *digits, int power) {
    char text[DIGIT_LIMIT + 16];
    snprintf(text, sizeof text, "%se%d", digits, power);
    return number_parse(text, NULL);
}

static bool is_clock(struct span name) {
    return span_starts(name, "task-clock") || span_starts(name, "cpu-clock");
}

/* Over the versions, a clock has been in `msec` before its name, after it, with no word, and in whole nanoseconds. */
static void set_counter(struct stat_event *event, struct span unit_word, const char *digits, int last_group) {
    int decimals = last_group == 2 || last_group == 6 ? last_group : 0;
    struct unit unit = is_clock(event->name) ? (decimals ? MILLISECONDS : NANOSECONDS) : PLAIN_NUMBER;
    if (unit_word.length)
        unit_parse(unit_word, &unit);
    event->kind = STAT_COUNTER;
    event->value = scale_digits(digits, unit.power - decimals) * unit.factor;
    event->unit = unit.dimension == DIMENSION_TIME    ? UNIT_TIME
                  : unit.dimension == DIMENSION_BYTES ? UNIT_BYTES
                  : span_is(unit_word, "Joules")      ? "J"
                                                      : UNIT_NONE;
}

static bool parse_seconds_line(struct span rest, const char *digits, int decimals, struct stat_event *event) {
    const char *seconds = span_find(rest, " seconds ");
    if (!seconds)
        return false;
    rest = span_between(seconds + strlen(" seconds "), span_end(rest));
    event->kind = span_starts(rest, "user") ? STAT_USER : span_starts(rest, "sys") ? STAT_SYSTEM : STAT_ELAPSED;
    event->value = scale_digits(digits, SECONDS.power - decimals);
    return event->kind != STAT_ELAPSED || span_starts(rest, "time elapsed");
}

static bool has_cpu_count(struct span part) {
    return part.length > 1 && strchr("SN", part.bytes[0]) && is_digit(part.bytes[1]);
}

/* [PART [CPUS]] VALUE [UNIT] EVENT [# remark] [( +- spread )] [(share of the time that it ran)] */
static bool parse_aligned(struct span line, struct stat_event *event) {
    struct span rest = line;
    char digits[DIGIT_LIMIT + 1];
    int last_group;
    if (!is_digit(line.bytes[0])) {
        event->part = span_take_word(&rest);
        if (has_cpu_count(event->part))
            span_take_word(&rest);
    }
    if (line.bytes[0] == '#' || !take_local_number(&rest, digits, &last_group))
        return false;
    if (parse_seconds_line(rest, digits, last_group, event))
        return true;
    size_t length = 0;
    while (length < rest.length && rest.bytes[length] != '#' && rest.bytes[length] != '(' && rest.bytes[length] != '[')
        length++;
    struct span after = event->name = span_trim((struct span){rest.bytes, length}), unit_word = span_take_word(&after);
    if (after.length && (span_is(unit_word, "Joules") || unit_parse(unit_word, &(struct unit){0})))
        event->name = span_trim(after);
    else
        unit_word.length = 0;
    struct span share = take_last_word(&line);
    event->is_scaled = share.length > 2 && strchr("([", share.bytes[0]) && span_end(share)[-2] == '%';
    set_counter(event, unit_word, digits, last_group);
    return event->name.length;
}

static struct span take_field(struct span *rest, char separator) {
    const char *end = memchr(rest->bytes, separator, rest->length);
    struct span field = end ? span_between(rest->bytes, end) : *rest;
    *rest = span_from(*rest, field.length + (end != NULL));
    return field;
}

/* [PART,[CPUS,]]VALUE,UNIT,EVENT,[SPREAD%,]NANOSECONDS RUNNING,PERCENT RUNNING,... */
static bool parse_separated(struct span rest, char separator, struct stat_event *event) {
    struct span part =
        span_starts(rest, "CPU") || has_cpu_count(rest) ? take_field(&rest, separator) : (struct span){0};
    if (has_cpu_count(part))
        take_field(&rest, separator);
    struct span value = take_field(&rest, separator), unit = take_field(&rest, separator);
    event->name = take_field(&rest, separator);
    struct span running = take_field(&rest, separator);
    if (span_ends(running, "%"))
        running = take_field(&rest, separator);
    struct span share = take_field(&rest, separator);
    char digits[DIGIT_LIMIT + 1];
    int last_group;
    if (!event->name.length || !is_letter(event->name.bytes[0]) || !is_count(running) ||
        (unit.length && !span_is(unit, "Joules") && !unit_parse(unit, &(struct unit){0})) ||
        !take_local_number(&share, digits, &last_group) || last_group != 2 || scale_digits(digits, -2) > 100)
        return false;
    event->is_scaled = strcmp(digits, "10000") != 0;
    if (!take_local_number(&value, digits, &last_group))
        return false;
    set_counter(event, unit, digits, last_group);
    event->part = part;
    return event->is_separated = true;
}

static bool parse_any_separated(struct span line, struct stat_event *event) {
    for (const char *separator = SEPARATORS; *separator; separator++)
        if (memchr(line.bytes, *separator, line.length) && parse_separated(line, *separator, event))
            return true;
    return false;
}

/* 'COMMAND' (5 runs): or process id '12': */
static bool parse_title(struct span line, struct stat_event *event) {
    const char *title = span_find(line, TITLE);
    if (!title)
        return false;
    struct span rest = span_between(title + strlen(TITLE), span_end(line));
    bool is_command = span_skip(&rest, "'");
    const char *quote = memrchr(rest.bytes, '\'', rest.length);
    *event = (struct stat_event){STAT_TITLE, .name = quote ? span_between(rest.bytes, quote + !is_command) : rest};
    return true;
}

static bool stat_parse(struct batch *batch, const void *state, struct span line, void *event) {
    (void)batch, (void)state;

    line = span_trim(line);
    return line.length && (parse_title(line, event) || parse_any_separated(line, event) || parse_aligned(line, event));
}

/* With no title there is no elapsed time, so the clock is what a comparison is about. */
static const struct metric *counter_metric(struct scan_file *file, const struct stat_event *event) {
    struct metric metric = metric_run_user;
    metric.name = scan_text(file, event->name);
    metric.unit = event->unit;
    metric.role = ROLE_NONE;
    metric.rounded = event->unit[0];
    metric.main = event->is_separated && is_clock(event->name);
    return scan_metric(file, &metric);
}

static int stat_apply(struct scan_file *file, void *context, struct span line, const void *parsed) {
    (void)line;
    struct stat_state *state = context;
    const struct stat_event *event = parsed;
    if (event->kind == STAT_TITLE || (event->is_separated && !state->command))
        state->command =
            scan_path(file, NULL, event->kind == STAT_TITLE && event->name.length ? event->name : span_of("run"));
    bool is_own = event->kind == STAT_COUNTER ? state->in_counters || event->is_separated : !event->part.length;
    if (event->kind != STAT_COUNTER)
        state->in_counters = event->kind == STAT_TITLE;
    if (event->kind == STAT_TITLE || !is_own || !state->command)
        return 0;
    if (event->is_scaled)
        scan_note(file, NOTE_REMARK, "some counters ran for only a part of the time, so they are perf's estimates");
    const struct metric *metric = event->kind == STAT_COUNTER   ? counter_metric(file, event)
                                  : event->kind == STAT_ELAPSED ? scan_metric(file, &metric_run_time)
                                  : event->kind == STAT_USER    ? scan_metric(file, &metric_run_user)
                                                                : scan_metric(file, &metric_run_system);
    const struct label_set *labels = event->part.length ? scan_labels(file, NULL, "part", event->part) : NULL;
    return scan_emit(file, &(struct sample){state->command, metric, labels, event->value, .own_run = true});
}

/* Any log may end with these lines, so it is only likely. */
static enum confidence stat_recognise(struct span head) {
    if (span_find(head, TITLE))
        return CONFIDENCE_LIKELY;
    struct span line;
    bool has_header = false; /* as a table would, whose rows may have a counter's form by chance */
    for (int count = 0; count < LINES_TO_TRY && !has_header && span_take_line(&head, &line); count++) {
        line = span_trim(line);
        if (parse_any_separated(line, &(struct stat_event){0}))
            return CONFIDENCE_LIKELY;
        size_t separators = 0;
        for (size_t at = 0; at < line.length && !strchr("#<", line.bytes[0]); at++)
            separators += strchr(SEPARATORS, line.bytes[at]) != NULL;
        has_header = separators >= LEAST_SEPARATORS;
    }
    return CONFIDENCE_NONE;
}

const struct reader reader_perf_stat = {
    .name = "perf-stat",
    .summary = "perf stat, in any locale or with -x: the times and the counters of each command",
    .recognise = stat_recognise,
    .state_size = sizeof(struct stat_state),
    .event_size = sizeof(struct stat_event),
    .parse = stat_parse,
    .apply = stat_apply,
};
