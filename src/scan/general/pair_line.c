#include "scan/general/pair_line.h"

#include "scan/value.h"

enum { WORD_LIMIT = 8, LINES_TO_RECOGNISE = 200, NUMBERS_IN_A_MESSAGE = 4 };

static const char has_spread[] = "ends with a spread, not a value; --pattern can pick the value";

static struct span trim_name(struct span name) {
    while (name.length && pair_separators[(uint8_t)span_end(name)[-1]])
        name.length--;
    return name;
}

static bool is_value(struct span text) {
    struct value value;
    return value_parse(text, (struct notation){PLAIN_NUMBER, MARK_UNKNOWN}, &value) != VALUE_BAD;
}

static bool may_start_value(struct span line, size_t at) {
    return at > 1 && pair_separators[(uint8_t)line.bytes[at - 1]] && !is_blank(line.bytes[at]) &&
           !joins_digits(line.bytes + at - 1);
}

/* A word such as 1m: more of a duration may follow it. */
static bool ends_in_duration(struct span name) {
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

/* After a colon or an equals sign, or in days, hours and minutes, the parts of a duration may stand apart. */
static bool continues_duration(struct span line, size_t at) {
    struct span before = span_trim((struct span){line.bytes, at}), text = span_from(line, at);
    struct span first = span_take_word(&text), second = span_take_word(&text);
    size_t digits = 0;
    while (digits < first.length && !is_letter(first.bytes[digits]))
        digits++;
    struct span unit = digits < first.length ? span_from(first, digits) : second;
    if (!unit.length || !is_letter(unit.bytes[0]))
        return false;
    return span_ends(before, ":") || span_ends(before, "=") ||
           (strchr("dhm", unit.bytes[0]) && !span_starts(unit, "ms"));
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

static bool is_number(struct span word) {
    struct value value;
    word.length -= span_ends(word, "%");
    return word.length && (is_digit(word.bytes[0]) || is_digit(span_end(word)[-1])) &&
           value_parse(word, (struct notation){PLAIN_NUMBER, MARK_POINT}, &value) == VALUE_OK;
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
    if (!is_number(word) || !rest.length || span_is(gap, "=") || span_is(gap, ":"))
        return ENDS_IN_NAME;
    if (!span_is(gap, " ") || is_number(last_word(rest)))
        return ENDS_IN_CELL;
    return memchr(word.bytes, '.', word.length) ? ENDS_IN_DECIMAL : ENDS_IN_NAME;
}

struct pair_line pair_line_split(struct span line) {
    struct span text = span_trim(line);
    if (!text.length || text.bytes[0] == '#')
        return (struct pair_line){0};
    size_t start = find_value(text);
    struct span name = trim_name(span_between(line.bytes, text.bytes + start));
    if (!start || !name.length)
        return (struct pair_line){.problem = "is not a name and then a value"};
    if (span_ends(name, "\u00b1") || span_ends(name, "+/-") || span_ends(name, "+-"))
        return (struct pair_line){.problem = has_spread};
    if (has_more_cells(text, start))
        return (struct pair_line){
            .problem = "has more cells than a name and a value; as CSV, it needs a header that fits", .is_row = true};
    enum ending ending = find_ending(name);
    struct pair_line pair = {.name = name, .value = span_from(text, start)};
    struct span gap = span_between(span_end(name), pair.value.bytes);
    if (span_is(gap, ":") && span_find(pair.value, ":") && name.length > 2 && span_end(name)[-3] == ':')
        return (struct pair_line){.problem = "ends in an address, which is no time"};
    pair.is_assigned = memchr(gap.bytes, ':', gap.length) || memchr(gap.bytes, '=', gap.length);
    pair.ends_in_number = ending != ENDS_IN_NAME;
    pair.ends_in_duration = ends_in_duration(name);
    pair.is_row = pair.ends_in_number && !pair.is_assigned && (ending == ENDS_IN_CELL || is_digit(span_end(text)[-1]));
    return pair;
}

static bool has_time_of_day(struct span name) {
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
    return value_parse(text, (struct notation){PLAIN_NUMBER, MARK_UNKNOWN}, &value) == VALUE_OK &&
           value.dimension == DIMENSION_TIME && !memchr(text.bytes, ':', text.length);
}

enum pair_kind pair_line_classify(struct span line) {
    struct pair_line pair = pair_line_split(line);
    if (pair.is_row)
        return PAIR_CELLS;
    if (pair.problem == has_spread)
        return PAIR_BLANK;
    if (pair.problem || memchr(line.bytes, 0, line.length))
        return PAIR_NONE;
    if (!pair.name.bytes || (!is_digit(pair.value.bytes[0]) && pair.value.length == 1))
        return PAIR_BLANK;
    struct span name = span_trim(pair.name);
    if (is_number(name) && !pair.is_assigned && is_digit(span_end(pair.value)[-1]))
        return PAIR_CELLS;
    bool is_timed = pair.is_assigned && has_time_unit(pair.value);
    bool lists_settings = pair.is_assigned && span_end(name)[0] == ':' && memchr(name.bytes, '=', name.length) &&
                          !memchr(name.bytes, ':', name.length); /* as in `conv n=1 c=3 h=224 w=224: 1.2 ms` */
    if (has_time_of_day(name) || (count_numbers(name) >= NUMBERS_IN_A_MESSAGE && !lists_settings))
        return PAIR_MESSAGE;
    return is_timed ? PAIR_TIMED : PAIR_PLAIN;
}

/* Prose has lines that end in a number too, so most must. */
enum pair_share pair_lines_share(struct span text) {
    size_t pairs = 0, others = 0;
    for (struct span line; pairs + others < LINES_TO_RECOGNISE && span_take_line(&text, &line);) {
        enum pair_kind kind = pair_line_classify(line);
        pairs += kind >= PAIR_PLAIN;
        others += kind > PAIR_BLANK && kind < PAIR_PLAIN;
        if (pairs > 16 + 4 * others)
            return NEARLY_ALL_PAIRS;
    }
    return pairs && pairs >= others ? MOSTLY_PAIRS : FEW_PAIRS;
}

/* Most units of time end so. Testing for that spares taking megabytes of other lines apart. */
static bool may_end_in_time(struct span line) {
    line = span_trim(line);
    line.length -= span_ends(line, ".");
    return span_ends(line, "s") || span_ends(line, "sec") || span_ends(line, "min") || span_ends(line, "second");
}

bool pair_lines_are_timed(struct span text) {
    size_t timed = 0, unread = 0;
    for (struct span line; timed + unread < LINES_TO_RECOGNISE && span_take_line(&text, &line);) {
        enum pair_kind kind = may_end_in_time(line) ? pair_line_classify(line) : PAIR_BLANK;
        timed += kind == PAIR_TIMED;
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
