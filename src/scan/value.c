#include "scan/value.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <strings.h>

static const struct {
    struct unit unit;
    const char *words[11];
} units[] = {
    {{DIMENSION_TIME, 6, 1},
     {"ms", "msec", "msecs", "milli", "millis", "millisecond", "milliseconds", "msecond", "millisec", "millisecs"}},
    {{DIMENSION_TIME, 9, 1}, {"s", "sec", "secs", "second", "seconds"}},
    {{DIMENSION_TIME, 3, 1},
     {"us", "usec", "usecs", "micro", "micros", "microsecond", "microseconds", "usecond", "microsec", "microsecs"}},
    {{DIMENSION_TIME, 3, 1}, {"\u00b5s", "\u03bcs", "\u00b5sec", "\u03bcsec", "\u00b5secs", "\u03bcsecs"}},
    {{DIMENSION_TIME, 0, 1},
     {"ns", "nsec", "nsecs", "nano", "nanos", "nanosecond", "nanoseconds", "nsecond", "nanosec", "nanosecs"}},
    {{DIMENSION_TIME, -3, 1}, {"ps", "picosecond", "picoseconds"}},
    {{DIMENSION_TIME, 9, 60}, {"m", "min", "mins", "minute", "minutes"}},
    {{DIMENSION_TIME, 9, 3600}, {"h", "hr", "hrs", "hour", "hours"}},
    {{DIMENSION_TIME, 9, 86400}, {"d", "day", "days"}},
    {{DIMENSION_TIME, 9, 604800}, {"week", "weeks"}},
    {{DIMENSION_BYTES, 0, 1}, {"B", "byte", "bytes"}},
    {{DIMENSION_BYTES, 3, 1}, {"kB", "kilobyte", "kilobytes"}},
    {{DIMENSION_BYTES, 6, 1}, {"MB", "megabyte", "megabytes"}},
    {{DIMENSION_BYTES, 9, 1}, {"GB", "gigabyte", "gigabytes"}},
    {{DIMENSION_BYTES, 12, 1}, {"TB", "terabyte", "terabytes"}},
    {{DIMENSION_BYTES, 0, 0x1p10}, {"KiB", "kibibyte", "kibibytes"}},
    {{DIMENSION_BYTES, 0, 0x1p20}, {"MiB", "mebibyte", "mebibytes"}},
    {{DIMENSION_BYTES, 0, 0x1p30}, {"GiB", "gibibyte", "gibibytes"}},
    {{DIMENSION_BYTES, 0, 0x1p40}, {"TiB", "tebibyte", "tebibytes"}},
};

/* A single letter keeps its case: 12M is more likely twelve million than twelve minutes. */
static bool is_word(struct span text, const char *word) {
    if (text.length == 1)
        return text.bytes[0] == word[0] && !word[1];
    return (text.bytes[0] | 0x20) == (word[0] | 0x20) && strlen(word) == text.length &&
           strncasecmp(text.bytes, word, text.length) == 0;
}

bool unit_parse(struct span word, struct unit *unit) {
    if (unit_may_be_bits(word))
        return false;
    for (size_t index = 0; word.length && index < COUNT_OF(units); index++)
        for (const char *const *known = units[index].words; *known; known++)
            if (is_word(word, *known)) {
                *unit = units[index].unit;
                return true;
            }
    return false;
}

/* `digits` times ten to the `exponent`. Digits past the 19th are too small to count. */
struct decimal {
    uint64_t digits;
    int exponent;
};

/* The nearest double, so that 1.1 ms and 1100 us are one value. */
static double decimal_value(struct decimal decimal, struct unit unit) {
    int exponent = decimal.exponent + unit.power;
    if (exponent >= -DECIMAL_POWER_LIMIT && exponent <= DECIMAL_POWER_LIMIT)
        return decimal_round(decimal.digits, exponent) * unit.factor;
    char text[48];
    snprintf(text, sizeof text, "%llue%d", (unsigned long long)decimal.digits, exponent);
    return number_parse(text, NULL) * unit.factor;
}

static size_t take_digits(struct span *rest, struct decimal *decimal, bool fraction) {
    size_t count = 0;
    for (; count < rest->length && is_digit(rest->bytes[count]); count++) {
        bool fits = decimal->digits < 1000000000000000000;
        if (fits)
            decimal->digits = decimal->digits * 10 + (uint64_t)(rest->bytes[count] - '0');
        decimal->exponent += !fits - fraction;
    }
    *rest = span_from(*rest, count);
    return count;
}

static bool digit_at(struct span text, size_t at) {
    return at < text.length && is_digit(text.bytes[at]);
}

/* Besides `mark`, a space or an apostrophe may set thousands apart, as in France and Switzerland. */
static bool skip_group_mark(struct span *rest, char mark) {
    struct span text = *rest;
    const char own[] = {mark, 0};
    if (text.length < 4 ||
        !(span_skip(&text, own) || span_skip(&text, " ") || span_skip(&text, "'") || span_skip(&text, "\u202f") ||
          span_skip(&text, "\u2019")) ||
        !digit_at(text, 0) || !digit_at(text, 1) || !digit_at(text, 2) || digit_at(text, 3))
        return false;
    *rest = text;
    return true;
}

static void take_exponent(struct span *rest, struct decimal *decimal) {
    struct span text = *rest;
    if (!span_skip(&text, "e") && !span_skip(&text, "E"))
        return;
    bool negative = !span_skip(&text, "+") && span_skip(&text, "-");
    struct decimal exponent = {0};
    if (!take_digits(&text, &exponent, false))
        return;
    int size = exponent.digits < 9999 ? (int)exponent.digits : 9999;
    decimal->exponent += negative ? -size : size;
    *rest = text;
}

/* `group` is the thousands mark, or 0 for none. */
static bool take_decimal(struct span *rest, char point, char group, struct decimal *decimal) {
    *decimal = (struct decimal){0};
    size_t count = take_digits(rest, decimal, false);
    while (group && count <= 3 && decimal->digits && skip_group_mark(rest, group))
        take_digits(rest, decimal, false);
    if (rest->length && rest->bytes[0] == point && digit_at(*rest, 1)) {
        *rest = span_from(*rest, 1);
        count += take_digits(rest, decimal, true);
    }
    take_exponent(rest, decimal);
    return count > 0;
}

static bool take_minus(struct span *rest) {
    return !span_skip(rest, "+") && (span_skip(rest, "-") || span_skip(rest, "\u2212"));
}

static void skip_blanks(struct span *rest) {
    while (span_skip(rest, " ") || span_skip(rest, "\t") || span_skip(rest, "\u00a0") || span_skip(rest, "\u202f")) {
    }
}

static struct span take_unit_word(struct span *rest) {
    skip_blanks(rest);
    size_t length = 0;
    while (length < rest->length && (is_letter(rest->bytes[length]) || (rest->bytes[length] & 0x80)))
        length++;
    struct span word = {rest->bytes, length};
    *rest = span_from(*rest, length);
    skip_blanks(rest);
    return word;
}

/* No part after the first reaches a thousand, so either mark is a decimal one there. */
static bool take_later_part(struct span *rest, struct decimal *decimal) {
    size_t at = 0;
    while (digit_at(*rest, at))
        at++;
    return take_decimal(rest, span_starts(span_from(*rest, at), ",") ? ',' : '.', 0, decimal);
}

/* The rest of M:SS or H:MM:SS. */
static bool parse_clock(struct span rest, struct decimal first, double *number) {
    *number = decimal_value(first, SECONDS);
    struct decimal part = first;
    for (int parts = 1; rest.length; parts++) {
        if (parts == 3 || part.exponent || !span_skip(&rest, ":") || !digit_at(rest, 1) ||
            !take_later_part(&rest, &part) || decimal_value(part, PLAIN_NUMBER) > 60)
            return false;
        *number = *number * 60 + decimal_value(part, SECONDS);
    }
    return true;
}

/* A comma or `and`, as in `1 hour, 30 minutes`. Short units of a second or less are more likely a list: `2 s, 300 ms`.
 */
static bool skip_conjunction(struct span *rest, struct unit last, struct span last_word) {
    struct span text = *rest;
    bool has_comma = span_skip(&text, ", ");
    skip_blanks(&text);
    bool has_and = span_skip(&text, "and ");
    skip_blanks(&text);
    if (!has_and && !(has_comma && (last.factor > 1 || last_word.length > strlen("ms"))))
        return false;
    *rest = text;
    return true;
}

/* The rest of 1h2m3.5s, `2 minutes and 30 seconds` or `1 day, 2:03:04`, whose units must fall. */
static bool add_smaller_parts(struct span rest, struct unit last, struct span word, double *number) {
    const struct decimal one = {1, 0};
    while (rest.length) {
        bool is_joined = skip_conjunction(&rest, last, word);
        struct decimal part;
        struct unit unit;
        if (last.dimension != DIMENSION_TIME || !take_later_part(&rest, &part))
            return false;
        if (span_starts(rest, ":")) {
            double clock = 0;
            bool has_hours = rest.length >= strlen(":03:04") && rest.bytes[3] == ':';
            bool fits = span_starts(word, "day") && has_hours && parse_clock(rest, part, &clock);
            *number += clock;
            return fits;
        }
        word = take_unit_word(&rest);
        if (!unit_parse(word, &unit) || unit.dimension != DIMENSION_TIME ||
            decimal_value(one, unit) >= decimal_value(one, last) ||
            (is_joined && decimal_value(part, unit) > decimal_value(one, last)))
            return false;
        *number += decimal_value(part, unit);
        last = unit;
    }
    return true;
}

/* Seconds say that 09:26 is minutes and seconds; minutes and hours that it is hours and minutes. */
static bool settles_clock(struct unit unit) {
    return unit.dimension == DIMENSION_TIME && unit.power == SECONDS.power;
}

/* Maven writes `01:23 min` for minutes and seconds, and `01:02 h` for hours and minutes. */
static void take_clock_unit(struct span *rest, struct unit *unit) {
    size_t length = span_ends(*rest, " min") ? strlen(" min") : span_ends(*rest, " h") ? strlen(" h") : 0;
    if (!length)
        return;
    unit_parse(span_of(span_ends(*rest, "h") ? "h" : "s"), unit);
    rest->length -= length;
}

/* As in `0.004 [sec]` and `12.3 (s)`. Another lone letter in brackets is more likely a footnote, or metres. */
static void drop_brackets(struct span *rest) {
    struct span text = span_trim(*rest);
    if (!(span_starts(text, "(") && span_ends(text, ")")) && !(span_starts(text, "[") && span_ends(text, "]")))
        return;
    struct span word = {text.bytes + 1, text.length - 2};
    if ((word.length > 1 || span_is(word, "s")) && !span_is(word, "min") && unit_parse(word, &(struct unit){0}))
        *rest = word;
}

static bool parse_with_mark(struct span rest, struct unit unit, enum decimal_mark mark, struct value *value) {
    bool negative = take_minus(&rest);
    const char *start = rest.bytes;
    value->may_be_hours = false;
    rest.length -= rest.length > 2 && span_ends(rest, ".") && is_letter(span_end(rest)[-2]); /* a sentence ends */
    struct decimal first;
    if (!take_decimal(&rest, mark == MARK_COMMA ? ',' : '.', mark == MARK_COMMA ? '.' : ',', &first))
        return false;
    if (span_starts(rest, ":")) {
        take_clock_unit(&rest, &unit);
        if (!parse_clock(rest, first, &value->number))
            return false;
        bool is_short = rest.length == strlen(":26");
        value->number *= is_short && unit.dimension == DIMENSION_TIME && unit.factor > 1 ? 60 : 1;
        value->may_be_hours = is_short && rest.bytes - start == 2 && first.digits < 24 && !settles_clock(unit);
        unit = SECONDS;
    } else {
        if (span_is(rest, ".") && !first.exponent) /* as Fortran prints a whole number */
            rest.length = 0;
        drop_brackets(&rest);
        struct span word = {0};
        /* An `m` that stands apart is more likely metres. */
        if (span_is(rest, " m") || (rest.length && !unit_parse(word = take_unit_word(&rest), &unit)))
            return false;
        value->number = decimal_value(first, unit);
        if (!add_smaller_parts(rest, unit, word, &value->number))
            return false;
    }
    value->number = negative ? 0 - value->number : value->number;
    value->dimension = unit.dimension;
    return fabs(value->number) <= VALUE_LIMIT;
}

static bool is_missing(struct span text) {
    static const char *const words[] = {"-", "--", "NA", "N/A", "#N/A", "null", "none", "nil", "\u2013", "\u2014"};
    for (size_t index = 0; text.length && index < COUNT_OF(words); index++)
        if (is_word(text, words[index]))
            return true;
    return !text.length;
}

enum value_status value_parse(struct span text, struct notation notation, struct value *value) {
    if (!text.bytes)
        return VALUE_MISSING;
    skip_blanks(&text);
    text = span_trim(text);
    if (notation.is_timeless && span_ends(text, "m"))
        return VALUE_TIMELESS;
    bool read = parse_with_mark(text, notation.unit, notation.mark, value);
    struct value other;
    if (notation.mark == MARK_UNKNOWN && memchr(text.bytes, ',', text.length) &&
        parse_with_mark(text, notation.unit, MARK_COMMA, &other)) {
        if (read && other.number != value->number)
            return VALUE_AMBIGUOUS;
        *value = other;
        return VALUE_OK;
    }
    return read ? VALUE_OK : is_missing(text) ? VALUE_MISSING : VALUE_BAD;
}

enum decimal_mark value_evident_mark(struct span text) {
    struct value value;
    text = span_trim(text);
    bool point = parse_with_mark(text, PLAIN_NUMBER, MARK_POINT, &value);
    bool comma = parse_with_mark(text, PLAIN_NUMBER, MARK_COMMA, &value);
    return point == comma ? MARK_UNKNOWN : point ? MARK_POINT : MARK_COMMA;
}

bool value_take_number(struct span *rest, struct notation notation, double *number) {
    struct span text = *rest;
    skip_blanks(&text);
    bool negative = take_minus(&text);
    struct span ahead = text;
    struct decimal decimal = {0};
    take_digits(&ahead, &decimal, false);
    if (!take_decimal(&text, notation.mark == MARK_COMMA && span_starts(ahead, ",") ? ',' : '.', 0, &decimal))
        return false;
    double size = decimal_value(decimal, notation.unit);
    if (size > VALUE_LIMIT)
        return false;
    *number = negative ? 0 - size : size;
    *rest = text;
    return true;
}

bool value_take_count(struct span *rest, uint64_t *count) {
    struct span text = *rest;
    skip_blanks(&text);
    struct decimal decimal = {0};
    if (!take_digits(&text, &decimal, false) || decimal.exponent)
        return false;
    *count = decimal.digits;
    *rest = text;
    return true;
}

static bool decimal_billionths(struct decimal decimal, struct unit unit, __int128 *billionths) {
    int exponent = decimal.exponent + unit.power + 9;
    if (decimal_value(decimal, unit) > 1e27 || exponent < -40 || exponent > 40)
        return false;
    *billionths = (__int128)decimal.digits * (int64_t)unit.factor;
    for (; exponent > 0; exponent--)
        *billionths *= 10;
    for (; exponent < 0; exponent++)
        *billionths /= 10;
    return true;
}

static bool take_field(struct span *rest, size_t width, int highest, int *field) {
    *field = 0;
    for (size_t at = 0; at < width; at++) {
        if (!digit_at(*rest, at))
            return false;
        *field = *field * 10 + rest->bytes[at] - '0';
    }
    *rest = span_from(*rest, width);
    return *field <= highest;
}

/* Seconds east of UTC. A time with no zone is taken as UTC, which cancels in a difference. */
static bool parse_zone(struct span rest, int *offset) {
    skip_blanks(&rest);
    *offset = 0;
    if (!rest.length || span_is(rest, "Z") || span_is(rest, "z") || span_is(rest, "UTC"))
        return true;
    int sign = span_skip(&rest, "+") ? 1 : span_skip(&rest, "-") ? -1 : 0, hours, minutes = 0;
    if (!sign || !take_field(&rest, 2, 23, &hours))
        return false;
    span_skip(&rest, ":");
    if (rest.length && !take_field(&rest, 2, 59, &minutes))
        return false;
    *offset = sign * (hours * 3600 + minutes * 60);
    return !rest.length;
}

/* Counted from 1 March of the year -400, so that a leap day ends its year. timegm would take a lock for each line. */
static int64_t day_number(int year, int month, int day) {
    int64_t years = year + 400 - (month <= 2);
    return years * 365 + years / 4 - years / 100 + years / 400 + (153 * ((month + 9) % 12) + 2) / 5 + day;
}

static bool parse_date(struct span rest, __int128 *billionths) {
    int year, month, day, hour, minute, offset;
    if (!take_field(&rest, 4, 9999, &year))
        return false;
    const char *dash = span_starts(rest, "-") ? "-" : span_starts(rest, "/") ? "/" : "", *colon = *dash ? ":" : "";
    struct decimal seconds;
    if (!span_skip(&rest, dash) || !take_field(&rest, 2, 12, &month) || !span_skip(&rest, dash) ||
        !take_field(&rest, 2, 31, &day) || !(span_skip(&rest, "T") || span_skip(&rest, " ")) ||
        !take_field(&rest, 2, 24, &hour) || !span_skip(&rest, colon) || !take_field(&rest, 2, 59, &minute) ||
        !span_skip(&rest, colon) || !take_later_part(&rest, &seconds) || !parse_zone(rest, &offset) ||
        decimal_value(seconds, PLAIN_NUMBER) >= 61 || !decimal_billionths(seconds, SECONDS, billionths))
        return false;
    int64_t days = day_number(year, month, day) - day_number(1970, 1, 1);
    *billionths += (__int128)(days * 86400 + hour * 3600 + minute * 60 - offset) * 1000000000000000000;
    return month && day;
}

bool instant_parse(struct span text, struct notation notation, struct instant *instant) {
    if (!text.bytes)
        return false;
    text = span_trim(text);
    instant->dimension = DIMENSION_TIME;
    if (parse_date(text, &instant->billionths))
        return true;

    struct span rest = text;
    struct decimal decimal;
    struct unit unit = notation.unit;
    if (take_decimal(&rest, notation.mark == MARK_COMMA ? ',' : '.', 0, &decimal) &&
        (!rest.length || (unit_parse(take_unit_word(&rest), &unit) && !rest.length))) {
        instant->dimension = unit.dimension;
        return decimal_billionths(decimal, unit, &instant->billionths);
    }

    if (span_starts(rest, ":") && rest.length == strlen(":26") && !settles_clock(notation.unit))
        return false;
    struct value value;
    if (value_parse(text, notation, &value) != VALUE_OK || fabs(value.number) > 1e27)
        return false;
    *instant = (struct instant){(__int128)((long double)value.number * 1e9L), value.dimension};
    return true;
}
