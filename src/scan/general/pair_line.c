#include "scan/general/pair_line.h"

#include "base/memory.h"
#include "scan/engine/cell.h"
#include "scan/meaning.h"
#include "scan/value.h"

#include <strings.h>

enum { WORD_LIMIT = 14, RATE_NAME_LIMIT = 256, SETTING_DIGITS = 5 };

#define LEADER "..."

static struct span trim_name(struct span name) {
    while (name.length && pair_separators[(uint8_t)span_end(name)[-1]])
        name.length--;
    return name;
}

/* Drops the dots that lead to the value, as in `parse....12 ms`. */
static struct span drop_leader(struct span name) {
    if (span_ends(name, LEADER))
        while (span_ends(name, "."))
            name.length--;
    return name;
}

static bool is_value(struct span text) {
    struct value value;
    return value_parse(text, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value) != VALUE_BAD;
}

static bool may_start_value(struct span line, size_t at) {
    if (is_digit(line.bytes[at]) && span_ends((struct span){line.bytes, at}, LEADER))
        return true;
    return at > 1 && pair_separators[(uint8_t)line.bytes[at - 1]] && !is_blank(line.bytes[at]) &&
           !joins_digits(line.bytes + at - 1);
}

/* A word such as 1m, or `1 hour and`: more of a duration may follow it. */
static bool ends_in_duration(struct span name) {
    if (span_ends(name, " and"))
        name = trim_name((struct span){name.bytes, name.length - strlen(" and")});
    size_t start = name.length;
    for (int words = 0; words < 2; words++) {
        start -= start > 0;
        while (start && !pair_separators[(uint8_t)name.bytes[start - 1]])
            start--;
        if (name.length && is_letter(span_end(name)[-1]) && is_digit(name.bytes[start]) &&
            is_value(span_from(name, start)))
            return true;
    }
    return false;
}

/* After a colon or an equals sign, in words, or in days, hours and minutes, the parts of a duration may stand apart. */
static bool continues_duration(struct span line, size_t at) {
    struct span before = span_trim((struct span){line.bytes, at}), text = span_from(line, at);
    struct span first = span_take_word(&text), second = span_take_word(&text);
    size_t digits = 0;
    while (digits < first.length && !is_letter(first.bytes[digits]))
        digits++;
    struct span unit = digits < first.length ? span_from(first, digits) : second;
    if (!unit.length || !is_letter(unit.bytes[0]))
        return false;
    if (span_ends(before, ":") || span_ends(before, "="))
        return true;
    if (span_is(unit, "d")) /* `fft 2d 12ms` */
        return span_find(span_from(line, at), "h") || span_ends(line, "m");
    return unit.length > strlen("ms") || (strchr("hm", unit.bytes[0]) && !span_starts(unit, "ms"));
}

/* Returns the offset of the value in a trimmed line, or 0. */
static size_t find_value(struct span line) {
    size_t found = 0;
    int words = 0;
    for (size_t at = line.length - 1; at > 0 && words < WORD_LIMIT; at--) {
        if (!may_start_value(line, at))
            continue;
        words++;
        if (is_value(span_from(line, at)) && trim_name((struct span){line.bytes, at}).length &&
            (!found || continues_duration(line, at)))
            found = at;
    }
    if (found)
        return found;
    /* As in `stage2:15` and `stage2,15`, where the last word is no number as a whole. */
    size_t at = line.length;
    while (at && !pair_separators[(uint8_t)line.bytes[at - 1]])
        at--;
    size_t word = at ? at - 1 : 0;
    while (word && is_digit(line.bytes[word - 1]))
        word--;
    bool named = word && !pair_separators[(uint8_t)line.bytes[word - 1]] && line.bytes[word - 1] != '.';
    return named && at < line.length && is_value(span_from(line, at)) ? at : 0;
}

/* As in `step,1,5`: where a bare comma ends the name, the next may as well end a cell. */
static bool has_more_cells(struct span line, size_t value) {
    return line.bytes[value - 1] == ',' && memchr(line.bytes + value, ',', line.length - value);
}

/* What stands after the last separator that is no part of a number. */
static struct span last_word(struct span text) {
    const char *start = span_end(text);
    while (start > text.bytes && (!pair_separators[(uint8_t)start[-1]] ||
                                  (start > text.bytes + 1 && start[-1] == ':' && joins_digits(start - 1))))
        start--;
    return span_between(start, span_end(text));
}

bool pair_word_is_number(struct span word) {
    struct value value;
    word.length -= span_ends(word, "%");
    return word.length && (is_digit(word.bytes[0]) || is_digit(span_end(word)[-1])) &&
           value_parse(word, (struct notation){PLAIN_NUMBER, .mark = MARK_POINT}, &value) == VALUE_OK;
}

enum ending { ENDS_IN_NAME, ENDS_IN_DECIMAL, ENDS_IN_CELL };

/* `phase 2` and `n=0.5` are names, `gcc 12.2` may be one, and `copy: 12`, `copy    12` and `copy 12 3` are cells. */
static enum ending find_ending(struct span name) {
    struct span word = last_word(name), before = span_between(name.bytes, word.bytes);
    struct unit unit;
    bool has_unit = before.length && is_blank(span_end(before)[-1]) && is_digit(span_end(span_trim(before))[-1]) &&
                    unit_parse(word, &unit);
    if (has_unit) {
        word = last_word(trim_name(before));
        before = span_between(name.bytes, word.bytes);
    }
    struct span rest = trim_name(before), gap = span_between(span_end(rest), word.bytes);
    if (!pair_word_is_number(word) || !rest.length || span_is(gap, "=") || span_is(gap, ":"))
        return ENDS_IN_NAME;
    if (!span_is(gap, " ") || pair_word_is_number(last_word(rest)))
        return ENDS_IN_CELL;
    return memchr(word.bytes, '.', word.length) ? ENDS_IN_DECIMAL : ENDS_IN_NAME;
}

/* Whether the text starts with a month's name, in full or short. */
static bool is_month(struct span text) {
    static const char *const months[] = {"January", "February", "March",     "April",   "May",      "June",
                                         "July",    "August",   "September", "October", "November", "December"};
    size_t length = 0;
    while (length < text.length && is_letter(text.bytes[length]))
        length++;
    for (size_t index = 0; length >= 3 && index < COUNT_OF(months); index++)
        if (!strncasecmp(text.bytes, months[index], length))
            return true;
    return false;
}

/* As in `2026-03-14`, `3/14/26`, `14.03.2026` and `14-Mar-26`, but not the version `12.2.0`. */
static bool is_date(struct span word) {
    size_t marks = 0, digits = 0;
    for (size_t at = 0; at < word.length; at++) {
        if (at && strchr("-/", word.bytes[at - 1]) && is_month(span_from(word, at)))
            return is_digit(word.bytes[0]);
        marks += strchr("-/.", word.bytes[at]) != NULL;
        digits += is_digit(word.bytes[at]);
    }
    return marks == 2 && marks + digits == word.length && (digits >= 6 || !span_find(word, "."));
}

static bool ends_in_moment(struct span name) {
    static const char *const endings[] = {" at",      "start time",   "start_time", "end time",
                                          "end_time", "current time", "timestamp"};
    for (const char *const *ending = endings; ending < endings + COUNT_OF(endings); ending++) {
        size_t length = strlen(*ending);
        const char *start = name.length >= length ? span_end(name) - length : NULL;
        if (start && (start == name.bytes || is_blank(*start) || !is_letter(start[-1])) &&
            !strncasecmp(start, *ending, length))
            return true;
    }
    return false;
}

/* What follows is then a time of day. */
static bool says_when(struct span name) {
    struct span word = last_word(name);
    if (is_date(word) || ends_in_moment(name))
        return true;
    for (int count = 0; count < 2 && word.length && is_digit(word.bytes[0]); count++) { /* `Mar 14`, `Mar 14, 2026` */
        name = trim_name(span_between(name.bytes, word.bytes));
        if (is_month(word = last_word(name)))
            return true;
    }
    return false;
}

static struct span take_last_word(struct span *text) {
    struct span word = last_word(*text);
    *text = trim_name(span_between(text->bytes, word.bytes));
    return word;
}

static bool is_clock(struct span word) {
    return word.length >= strlen("9:26") && span_find(word, ":") && consists_of(word, "0123456789:.");
}

static bool is_day(struct span word) {
    return is_count(word) && word.length <= 2;
}

/* As in `UTC`, `PM` and `+0100`. */
static bool may_follow_clock(struct span word) {
    return consists_of(word, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ||
           (word.length > 2 && strchr("+-", word.bytes[0]) && is_count(span_from(word, 1)));
}

/* As `Apr 25 19:56:23 BST`, `25 April` and `April 25` do, so that a year or a zone may follow. */
static bool ends_in_date(struct span name) {
    const char *end = span_end(name);
    struct span word = take_last_word(&name);
    for (int count = 0; count < 2 && may_follow_clock(word) && !is_month(word); count++)
        word = take_last_word(&name);
    if (is_clock(word)) {
        if (span_end(word) == end)
            return true;
        word = take_last_word(&name);
    }
    return is_day(word) ? is_month(last_word(name)) : is_month(word) && is_day(last_word(name));
}

static bool is_year_or_zone(struct span value) {
    bool is_zone = span_skip(&value, "+") || span_skip(&value, "-");
    return value.length == 4 && is_count(value) && (is_zone || span_starts(value, "19") || span_starts(value, "20"));
}

/* Whether the name ends in a part of what the value belongs to: `2 years,`, `2 s and` or `0.3 /`. */
static bool continues_into_value(struct span name, struct span gap) {
    if (span_ends(name, "/")) {
        name = trim_name((struct span){name.bytes, name.length - 1 - span_ends(name, "//")});
        return pair_word_is_number(last_word(name)) || ends_in_duration(name);
    }
    bool has_and = span_ends(name, " and");
    if ((has_and || span_starts(gap, ", ")) && ends_in_duration(name))
        return true;
    name = trim_name((struct span){name.bytes, name.length - (has_and ? strlen(" and") : 0)});
    struct span word = last_word(name), count = last_word(trim_name(span_between(name.bytes, word.bytes)));
    return (span_starts(word, "month") || span_starts(word, "year")) && pair_word_is_number(count);
}

static size_t count_significant_digits(struct span number) {
    size_t count = 0;
    for (size_t at = 0; at < number.length && !is_letter(number.bytes[at]); at++)
        count += is_digit(number.bytes[at]) && (count || number.bytes[at] != '0');
    return count;
}

/* `rest` is the end of a name, from a digit or a sign on, and `before` is all the rest of that name. */
static bool starts_with_measurement(struct span before, struct span rest) {
    const char *start = rest.bytes;
    double number;
    if (!value_take_number(&rest, (struct notation){PLAIN_NUMBER, .mark = MARK_POINT}, &number) ||
        span_starts(rest, ".") || (span_starts(rest, ":") && joins_digits(rest.bytes)))
        return false;
    struct span digits = span_between(start, rest.bytes), key = trim_name(before);
    struct span gap = span_between(span_end(key), start);
    bool is_decimal = span_find(digits, "."), ends_name = !rest.length;
    bool is_marked = span_find(gap, ":") || span_find(gap, "="), stands_apart = is_marked && is_blank(start[-1]);
    if (!is_decimal && !is_marked)
        return false;
    struct span word = trim_name(span_take_word(&rest));
    struct unit unit = PLAIN_NUMBER;
    if (stands_apart && unit_parse(word, &unit) && unit.dimension == DIMENSION_TIME && !span_is(word, "d"))
        return true;
    if (is_decimal && (count_significant_digits(digits) > SETTING_DIGITS || (stands_apart && !ends_name)))
        return is_marked || !span_starts(word, "]");
    if (!rest.length && (ends_name || !stands_apart))
        return false;
    enum field_kind kind = meaning_of(last_word(key), stands_apart ? word : (struct span){0}).kind;
    return (kind == FIELD_TIME || kind == FIELD_RATE) && (is_decimal || stands_apart);
}

/* As in `cpu: 1.2 s, wall: 3 s` and `time = 16.1 , rate = 5 MB/s`. In `period=5s: 12 ms` the number is a setting. */
static bool has_measurement(struct span name) {
    for (size_t at = 1; at < name.length; at++)
        if ((is_digit(name.bytes[at]) || name.bytes[at] == '-') && pair_separators[(uint8_t)name.bytes[at - 1]] &&
            !(at > 1 && joins_digits(name.bytes + at - 1)) &&
            starts_with_measurement((struct span){name.bytes, at}, span_from(name, at)))
            return true;
    return false;
}

/* An equals sign after it makes `>=`, `<=`, `!=` or `~=`. `sort<int>` ends in a bracket. */
static bool ends_in_operator(struct span name) {
    return strchr("<!~", span_end(name)[-1]) || (span_ends(name, ">") && !span_find(name, "<"));
}

/* As in `packaging==16.8` and `numpy >= 1.2`. With a unit, as in `elapsed == 2 s`, it is a report. */
static bool is_comparison(const struct pair_line *pair, struct span gap) {
    return is_digit(span_end(pair->value)[-1]) &&
           (span_is(span_trim(gap), "==") || (span_starts(gap, "=") && ends_in_operator(pair->name)));
}

/* `insert: 60 ops/s`. Only a colon or an equals sign tells such a line from the end of a progress report. */
static struct pair_line split_rate(struct span line, struct span text) {
    const struct pair_line no_pair = {.problem = "is not a name and then a value"};
    struct span unit = last_word(text);
    while (unit.length && (is_digit(unit.bytes[0]) || unit.bytes[0] == '.'))
        unit = span_from(unit, 1);
    struct span rest = span_trim(span_between(text.bytes, unit.bytes));
    if (!unit.length || unit.length > RATE_UNIT_LIMIT || !rest.length || !is_digit(span_end(rest)[-1]) ||
        !(span_find(unit, "/") || span_ends(unit, "ps") || span_ends(unit, "PS")))
        return no_pair;
    struct span value = last_word(rest), name = trim_name(span_between(line.bytes, value.bytes));
    struct span gap = span_trim(span_between(span_end(name), value.bytes));
    if (!name.length || name.length > RATE_NAME_LIMIT || !(span_is(gap, ":") || span_is(gap, "=")) ||
        span_find(value, ":") || !is_value(value) || meaning_of(span_trim(name), unit).kind != FIELD_RATE ||
        meaning_of(unit, (struct span){0}).kind == FIELD_RATIO /* errors/s */)
        return no_pair;
    return (struct pair_line){name, value, unit, .is_assigned = true,
                              .is_row = find_ending(name) == ENDS_IN_CELL || has_measurement(name)};
}

/* psql says a time of over a second again as a clock's: `Time: 1234.567 ms (00:01.235)`. */
static struct span drop_restated_time(struct span text) {
    const char *opening = span_ends(text, ")") ? memrchr(text.bytes, '(', text.length) : NULL;
    if (!opening)
        return text;
    struct span before = span_between(text.bytes, opening), clock = span_between(opening + 1, span_end(text) - 1);
    return span_ends(before, " ms ") && span_find(clock, ":") && consists_of(clock, "0123456789:. d")
               ? span_trim(before)
               : text;
}

struct pair_line pair_line_split(struct span line) {
    struct span text = drop_restated_time(span_trim(line));
    if (!text.length || text.bytes[0] == '#')
        return (struct pair_line){0};
    size_t start = find_value(text);
    struct span name = trim_name(drop_leader(span_between(line.bytes, text.bytes + start)));
    if (!start || !name.length)
        return split_rate(line, text);
    bool has_leader = text.bytes[start - 1] == '.';
    if (has_leader && pair_word_is_number(last_word(name)))
        return (struct pair_line){.problem = "ends in a range of numbers"};
    if (span_ends(name, "\u00b1") || span_ends(name, "+/-") || span_ends(name, "+-"))
        return (struct pair_line){.problem = "ends with a spread, not a value; --pattern can pick the value",
                                  .has_spread = true};
    if (has_more_cells(text, start))
        return (struct pair_line){
            .problem = "has more cells than a name and a value; as CSV, it needs a header that fits", .is_row = true};
    enum ending ending = find_ending(name);
    struct pair_line pair = {.name = name, .value = span_from(text, start)};
    struct span gap = span_between(span_end(name), pair.value.bytes);
    if (span_is(gap, ":") && span_find(pair.value, ":") && name.length > 2 && span_end(name)[-3] == ':')
        return (struct pair_line){.problem = "ends in an address, which is no time"};
    pair.is_assigned = has_leader || memchr(gap.bytes, ':', gap.length) || memchr(gap.bytes, '=', gap.length);
    if (span_find(pair.value, ":") && says_when(name))
        return (struct pair_line){.problem = "ends in a time of day, which is no duration"};
    if (is_comparison(&pair, gap))
        return (struct pair_line){.problem = "is a comparison or a version, and no measurement"};
    bool has_date = ends_in_date(name);
    if (has_date && !pair.is_assigned && is_year_or_zone(pair.value))
        return (struct pair_line){.problem = "ends in a date, which is no measurement"};
    if (!pair.is_assigned && continues_into_value(name, gap))
        return (struct pair_line){.problem =
                                      "ends in a part of a list or of a longer value; --pattern can pick the value"};
    pair.may_be_cut =
        has_date || ends_in_operator(name) || ends_in_duration(name) || continues_into_value(name, span_of(", "));
    pair.ends_in_number = ending != ENDS_IN_NAME;

    pair.is_row = pair.ends_in_number && !pair.is_assigned && (ending == ENDS_IN_CELL || is_digit(span_end(text)[-1]));
    pair.is_row |= has_measurement(name);
    return pair;
}
