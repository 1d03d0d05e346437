#include "scan/general/pair_evidence.h"

#include "base/hash.h"
#include "scan/general/pair_line.h"
#include "scan/meaning.h"

#include <math.h>
#include <strings.h>

enum {
    LINES_TO_RECOGNISE = 200,
    LINES_TO_FIND_REPEATS = 2000,
    NUMBERS_IN_A_MESSAGE = 4,
    WORDS_IN_A_MESSAGE = 7,
    PAIRS_FOR_EACH_BREAK = 32,
    NAME_BITS = 1 << 15
};

/* A time of day, or the seconds since the start as the JVM and Linux write them: `[1.206s]` and `[    1.206312]`. */
static bool has_timestamp(struct span name) {
    const char *closing = span_starts(name, "[") ? span_find(name, "]") : NULL;
    struct span stamp = closing ? span_between(name.bytes + 1, closing) : span_of("");
    if (span_find(stamp, ".") && consists_of(stamp, " 0123456789.s") && pair_word_is_number(span_trim(stamp)))
        return true;
    for (const char *at = name.bytes + 1; at + 4 < span_end(name); at++)
        if (*at == ':' && at[3] == ':' && joins_digits(at) && joins_digits(at + 3))
            return true;
    return false;
}

/* Digits inside a word, as in `sha256`, are no number. A decimal counts twice. */
static size_t count_numbers(struct span name) {
    size_t count = 0;
    for (size_t at = 0; at < name.length; at++) {
        bool goes_on =
            at && (is_digit(name.bytes[at - 1]) || is_letter(name.bytes[at - 1]) || strchr("_/", name.bytes[at - 1]));
        count += is_digit(name.bytes[at]) && !goes_on;
    }
    return count;
}

static bool has_time_unit(struct span text) {
    struct value value;
    return value_parse(text, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value) == VALUE_OK &&
           value.dimension == DIMENSION_TIME && !is_digit(span_end(text)[-1]);
}

/* Whether a colon, an equals sign or a wide gap stands between two pieces of text. */
static bool has_key(struct span line) {
    line = span_trim(line);
    return line.length && is_letter(line.bytes[0]) &&
           (span_find(line, "  ") || span_find(line, ": ") || span_find(line, "=") || span_find(line, "\t"));
}

/* A timeout is chosen, not measured. */
static bool is_taken_time(const struct pair_line *pair) {
    for (size_t at = 0; at + strlen("timeout") <= pair->name.length; at++)
        if (!strncasecmp(pair->name.bytes + at, "timeout", strlen("timeout")))
            return false;
    return has_time_unit(pair->value);
}

/* Of a pair with no unit of time. */
static enum pair_kind classify_plain(const struct pair_line *pair, struct span name, bool reads_name) {
    if (span_find(name, "  ") && !pair->is_assigned && count_numbers(name))
        return PAIR_CELLS;
    if (span_end(name)[0] == ',' && span_find(name, ": ")) /* `order: 4,7,12` */
        return PAIR_SETTING;
    enum field_kind kind = reads_name ? meaning_of(name, (struct span){0}).kind : FIELD_UNKNOWN;
    if (kind == FIELD_TIME || kind == FIELD_RATE || kind == FIELD_COST)
        return PAIR_MEASURED;
    return count_words(name) >= WORDS_IN_A_MESSAGE ? PAIR_MESSAGE : PAIR_PLAIN;
}

static enum pair_kind classify(struct span line, const struct pair_line *pair, bool reads_name) {
    if (pair->is_row)
        return PAIR_CELLS;
    if (pair->has_spread)
        return PAIR_BLANK;
    if (pair->problem || memchr(line.bytes, 0, line.length))
        return has_key(line) ? PAIR_SETTING : PAIR_NONE;
    if (!pair->name.bytes || value_parse(pair->value, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN},
                                         &(struct value){0}) == VALUE_MISSING)
        return PAIR_BLANK;
    struct span name = span_trim(pair->name);
    if (pair_word_is_number(name) && !pair->is_assigned && is_digit(span_end(pair->value)[-1]))
        return PAIR_CELLS;
    bool lists_settings = pair->is_assigned && span_end(name)[0] == ':' && memchr(name.bytes, '=', name.length) &&
                          !memchr(name.bytes, ':', name.length); /* as in `conv n=1 c=3 h=224 w=224: 1.2 ms` */
    if (has_timestamp(name) || (count_numbers(name) >= NUMBERS_IN_A_MESSAGE && !lists_settings))
        return PAIR_MESSAGE;
    if (pair->rate_unit.bytes)
        return PAIR_MEASURED;
    if (is_taken_time(pair))
        return pair->is_assigned ? PAIR_TIMED : PAIR_MEASURED;
    return classify_plain(pair, name, reads_name);
}

enum pair_kind pair_line_classify(struct span line) {
    struct pair_line pair = pair_line_split(line);
    return classify(line, &pair, true);
}

/* The dash of a list's item counts too. */
static bool is_indented(struct span line) {
    return line.length && (is_blank(line.bytes[0]) || span_starts(line, "- "));
}

/* Whether it has indented lines of `key: text`, as YAML and the descriptions of devices have. */
static bool lists_properties(struct span text) {
    struct span line;
    for (int count = 0; count < LINES_TO_RECOGNISE && span_take_line(&text, &line); count++)
        if (is_indented(line) && span_find(line, ": ") && pair_line_classify(line) == PAIR_SETTING)
            return true;
    return false;
}

/* Among properties, `  hold-for: 5s` was chosen, while `  load: 5.2 s` and `  elapsed: 5 s` were measured. */
static bool may_be_property(struct span line, const struct pair_line *pair) {
    struct value value;
    return is_indented(line) && !span_find(pair->value, ".") &&
           value_parse(pair->value, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value) == VALUE_OK &&
           value.dimension == DIMENSION_TIME && !span_ends(pair->value, "ms") && fmod(value.number, 1e9) == 0 &&
           !meaning_of(pair->name, (struct span){0}).says_time;
}

struct census {
    size_t pairs, measured, repeats, others, settings;
    size_t breaks;             /* runs of other lines above a pair, but for those that repeat the run before */
    struct span run, last_run; /* the present one is absent after a pair */
    bool has_properties;
    uint8_t names[NAME_BITS / 8]; /* a bit for each that has been seen, by its hash */
};

static void end_run(struct census *census) {
    struct span run = census->run, last = census->last_run;
    census->breaks += run.length > last.length || !span_equal(run, span_from(last, last.length - run.length));
    census->last_run = run;
    census->run = (struct span){0};
}

static void count_line(struct census *census, struct span line, bool reads_name) {
    struct pair_line pair = pair_line_split(line);
    enum pair_kind kind = classify(line, &pair, reads_name);
    if (kind == PAIR_BLANK)
        return;
    if (kind < PAIR_PLAIN) {
        census->others++;
        census->settings += kind == PAIR_SETTING;
        census->run = span_between(census->run.bytes ? census->run.bytes : line.bytes, span_end(line));
        return;
    }
    if (census->run.bytes)
        end_run(census);
    size_t bit = hash_bytes(pair.name.bytes, pair.name.length) % NAME_BITS;
    census->pairs++;
    census->measured += kind > PAIR_PLAIN && !(census->has_properties && may_be_property(line, &pair));
    census->repeats += census->names[bit / 8] >> bit % 8 & 1;
    census->names[bit / 8] |= (uint8_t)(1 << bit % 8);
}

/* Where several names recur, the lines between them may head blocks that are about different things. */
static bool stand_together(const struct census *census) {
    bool may_be_blocks = census->repeats && census->pairs - census->repeats > 1;
    return !may_be_blocks || census->breaks <= 1 + census->pairs / PAIRS_FOR_EACH_BREAK;
}

/* Plain numbers look like a log's where their names recur, and few lines are properties that have text instead. */
static bool has_measurements(const struct census *census) {
    if (census->measured * 2 >= census->pairs)
        return true;
    return stand_together(census) &&
           (census->measured > 2 * census->settings + census->pairs / 8 ||
            (census->repeats * 3 >= census->pairs && census->settings <= 1 + census->pairs / 8));
}

/* What names say can only add to the evidence, and finding it out takes longer than reading a small log. */
static bool starts_with_recurring_names(struct span text) {
    struct census census = {0};
    for (struct span line; !census.others && census.pairs < LINES_TO_RECOGNISE / 4 && span_take_line(&text, &line);) {
        count_line(&census, line, false);
        if (!census.others && census.pairs > 16 && has_measurements(&census))
            return true;
    }
    return false;
}

/* Prose has lines that end in a number too, so most must. */
enum pair_evidence pair_lines_weigh(struct span text, bool is_start) {
    if (is_start && starts_with_recurring_names(text))
        return ENOUGH_EVIDENCE;
    struct census census = {.has_properties = lists_properties(text)};
    for (struct span line; span_take_line(&text, &line);) {
        count_line(&census, line, true);
        if (census.pairs > (is_start ? 16 : LINES_TO_RECOGNISE) + 4 * census.others && has_measurements(&census))
            return ENOUGH_EVIDENCE;
        if (census.pairs + census.others >= (census.pairs < census.others ? LINES_TO_RECOGNISE : LINES_TO_FIND_REPEATS))
            break;
    }
    if (!census.pairs || census.pairs < census.others || (!is_start && census.pairs <= 16 + 4 * census.others))
        return NO_EVIDENCE;
    bool is_list = !census.settings && census.others <= 1 + census.pairs / 4 && stand_together(&census);
    return has_measurements(&census) || is_list ? ENOUGH_EVIDENCE : ENOUGH_WITH_UNIT;
}

/* Most units of time end so. Testing for that spares taking megabytes of other lines apart. */
static bool may_end_in_time(struct span line) {
    line = span_trim(line);
    line.length -= span_ends(line, ".") || span_ends(line, ")") || span_ends(line, "]");
    return span_ends(line, "s") || span_ends(line, "sec") || span_ends(line, "min") || span_ends(line, "second") ||
           span_ends(line, "minute") || span_ends(line, "hour") || span_ends(line, " h");
}

bool pair_lines_are_timed(struct span text) {
    size_t timed = 0, unread = 0;
    bool has_properties = lists_properties(text);
    for (struct span line; timed + unread < LINES_TO_RECOGNISE && span_take_line(&text, &line);) {
        if (!may_end_in_time(line))
            continue;
        struct pair_line pair = pair_line_split(line);
        enum pair_kind kind = classify(line, &pair, true);
        timed += kind == PAIR_TIMED && !(has_properties && may_be_property(line, &pair));
        unread += kind == PAIR_MESSAGE || kind == PAIR_CELLS;
    }
    return timed > unread;
}

bool pair_lines_have_times(struct span text) {
    struct span line;
    for (int count = 0; count < LINES_TO_RECOGNISE && span_take_line(&text, &line); count++) {
        struct span value = may_end_in_time(line) ? pair_line_split(line).value : (struct span){0};
        if (value.length && has_time_unit(value))
            return true;
    }
    return false;
}

bool pair_lines_have_title(struct span text) {
    struct span title, line;
    if (!span_take_line(&text, &title))
        return false;
    struct pair_line first = pair_line_split(title);
    if (!first.name.bytes || first.is_assigned || !is_digit(span_end(first.value)[-1]) ||
        classify(title, &first, true) == PAIR_MEASURED)
        return false;
    struct span rest = text;
    bool is_underlined = span_take_line(&rest, &line) && (span_starts(line, "===") || span_starts(line, "---"));
    size_t assigned = 0, unassigned = 0;
    for (int count = 0; count < LINES_TO_RECOGNISE && (is_underlined || !unassigned) && span_take_line(&text, &line);
         count++) {
        struct pair_line pair = pair_line_split(line);
        if (pair.name.bytes && span_equal(pair.name, first.name))
            return false;
        assigned += pair.name.bytes && pair.is_assigned;
        unassigned += pair.name.bytes && !pair.is_assigned;
    }
    return is_underlined ? assigned + unassigned > 0 : assigned > 1 && !unassigned;
}
