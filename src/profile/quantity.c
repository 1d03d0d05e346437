#include "profile/quantity.h"

#include "profile/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { QUANTITY_DIGITS = 3, QUANTITY_MOST_DECIMALS = 17 };

static const double quantity_tens[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                                       1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

/* A ladder of prefixes: `first` is the size of the lowest step in the model's unit. */
struct quantity_ladder {
    double first, step;
    const char *names[8];
};

static const struct quantity_ladder quantity_times = {1e-3, 1000, {"ps", "ns", "us", "ms", "s"}};
static const struct quantity_ladder quantity_times_per = {1, 1000, {"ns", "us", "ms", "s"}};
static const struct quantity_ladder quantity_bytes = {1, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}};
static const struct quantity_ladder quantity_plain = {1, 1000, {"", "k", "M", "G", "T", "P", "E"}};
static const struct quantity_ladder quantity_words = {1, 1000, {"", "k ", "M ", "G ", "T ", "P ", "E "}};

static const struct {
    const char *name;
    double ns;
} quantity_time_units[] = {
    [VIEW_UNIT_AUTOMATIC] = {"s", NS_PER_SECOND},
    [VIEW_UNIT_NS] = {"ns", 1},
    [VIEW_UNIT_US] = {"us", 1e3},
    [VIEW_UNIT_MS] = {"ms", 1e6},
    [VIEW_UNIT_S] = {"s", NS_PER_SECOND},
    [VIEW_UNIT_CYCLES] = {"s", NS_PER_SECOND},
};

/* `units` / 10^decimals. A table has millions of numbers, and printf would take most of its time. */
static void quantity_write_decimal(struct text *out, uint64_t units, unsigned decimals, bool grouped) {
    char digits[32], *start = digits + sizeof digits;
    for (unsigned place = 0; units > 0 || place <= decimals; place++, units /= 10) {
        if (place > 0 && place == decimals)
            *--start = '.';
        else if (grouped && place > 0 && place % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + units % 10);
    }
    text_add_bytes(out, start, (size_t)(digits + sizeof digits - start));
}

void quantity_write_count(struct text *out, uint64_t count) {
    quantity_write_decimal(out, count, 0, true);
}

void quantity_write_fixed(struct text *out, double value, unsigned decimals) {
    double units = round(fabs(value) * quantity_tens[decimals]);
    if (!(units < 1e15)) {
        text_printf(out, fabs(value) < 1e18 ? "%.*f" : "%.*e", (int)decimals, value);
        return;
    }
    if (value < 0 && units > 0)
        text_add_char(out, '-');
    quantity_write_decimal(out, (uint64_t)units, decimals, false);
}

/* The decimals that leave `digits` digits after rounding. */
static unsigned quantity_decimals(double size, unsigned digits) {
    unsigned decimals = 0;
    while (decimals <= QUANTITY_MOST_DECIMALS && size * quantity_tens[decimals + 1] < quantity_tens[digits] - 0.5)
        decimals++;
    return decimals;
}

void quantity_write_rounded(struct text *out, double value, unsigned digits) {
    unsigned decimals = value == 0 ? 0 : quantity_decimals(fabs(value), digits);
    if (decimals > QUANTITY_MOST_DECIMALS || !(fabs(value) < 1e18))
        text_printf(out, "%.*e", (int)digits - 1, value);
    else
        quantity_write_fixed(out, value, decimals);
}

static bool quantity_reaches_thousand(double size, unsigned digits) {
    return size >= 1000 || (size > 999 && size >= 1000 - 0.5 / quantity_tens[quantity_decimals(size, digits)]);
}

/* A unit with its prefix: `start` replaces the start of the model's, and `rest` follows. */
struct quantity_scale {
    const char *start, *rest;
    double size;
};

/* The lowest step at which the value is below 1000 when rounded. */
static struct quantity_scale quantity_climb(const struct quantity_ladder *ladder, const char *rest, double value,
                                            unsigned digits) {
    size_t step = 0;
    double size = ladder->first;
    while (ladder->names[step + 1] && (value == 0 ? size < 1 : quantity_reaches_thousand(fabs(value) / size, digits))) {
        size *= ladder->step;
        step++;
    }
    return (struct quantity_scale){ladder->names[step], rest, size};
}

static struct quantity_scale quantity_choose_scale(double value, const char *unit, struct quantity_style style) {
    unsigned digits = style.digits ? style.digits : QUANTITY_DIGITS;
    if (unit_is_time(unit)) {
        const char *rest = unit + strlen(UNIT_TIME);
        if (style.unit == VIEW_UNIT_AUTOMATIC || style.unit == VIEW_UNIT_CYCLES)
            return quantity_climb(rest[0] ? &quantity_times_per : &quantity_times, rest, value, digits);
        return (struct quantity_scale){quantity_time_units[style.unit].name, rest, quantity_time_units[style.unit].ns};
    }
    if (unit[0] == 'B' && (unit[1] == '\0' || unit[1] == '/'))
        return quantity_climb(&quantity_bytes, unit + 1, value, digits);
    if (strcmp(unit, "/s") == 0 || strcmp(unit, "1/s") == 0)
        return quantity_climb(&quantity_plain, "/s", value, digits);
    if (strcmp(unit, "items/s") == 0 || (strcmp(unit, UNIT_CYCLES) == 0 && fabs(value) >= 1e6))
        return quantity_climb(&quantity_words, unit, value, digits);
    /* A prefix on an unknown unit could mislead ("k MB"), and plain numbers read better whole while they are short. */
    if (unit[0] == '\0' && fabs(value) >= 1e6)
        return quantity_climb(&quantity_plain, unit, value, digits);
    return (struct quantity_scale){"", unit, 1};
}

static void quantity_write_prefixed(struct text *out, struct quantity_scale scale, bool utf8) {
    text_add(out, utf8 && scale.start[0] == 'u' ? "µs" : scale.start);
    if (scale.rest[0])
        text_add_printable(out, scale.rest);
}

double quantity_write_scale(struct text *out, double value, const char *unit, struct quantity_style style) {
    struct quantity_scale scale = quantity_choose_scale(value, unit, style);
    quantity_write_prefixed(out, scale, style.utf8);
    return scale.size;
}

void quantity_write(struct text *out, double value, const char *unit, struct quantity_style style) {
    struct quantity_scale scale = quantity_choose_scale(value, unit, style);
    unsigned digits = style.digits ? style.digits : QUANTITY_DIGITS;
    value /= scale.size;
    /* At exactly 999.5 us the two divisions may round apart, and 0.999 ms would be wrong. */
    if (fabs(value) < 1 && quantity_reaches_thousand(fabs(value) * 1000 * (1 + 1e-15), digits) && digits < 15)
        value = copysign(1, value);
    bool is_whole = (scale.start[0] == '\0' || scale.start[0] == 'B') && value == round(value);
    if (is_whole && fabs(value) < 1e15)
        quantity_write_fixed(out, value, 0);
    else
        quantity_write_rounded(out, value, digits);
    if (scale.start[0] || scale.rest[0])
        text_add_char(out, ' ');
    quantity_write_prefixed(out, scale, style.utf8);
}

double quantity_convert(double value, const char *unit, enum view_unit wanted) {
    return unit_is_time(unit) ? value / quantity_time_units[wanted].ns : value;
}

bool quantity_write_exact(struct text *out, struct wide value, const char *unit, enum view_unit wanted) {
    double size = fabs(value.high);
    if (!(size >= 1e15 && size < 0x1p106) || value.high != floor(value.high) || value.low != floor(value.low))
        return false;
    char brief[32];
    snprintf(brief, sizeof brief, "%.14e", value.high);
    if (value.low == 0 && size >= 0x1p53 &&
        strtod(brief, NULL) == value.high) /* a log's 6.02e21 means no more digits */
        return false;
    __int128 whole = (__int128)value.high + (__int128)value.low;
    unsigned __int128 units = (unsigned __int128)(whole < 0 ? -whole : whole);
    unsigned decimals = unit_is_time(unit) ? (unsigned)lround(log10(quantity_time_units[wanted].ns)) : 0;
    for (; decimals > 0 && units % 10 == 0; decimals--)
        units /= 10;
    text_add(out, whole < 0 ? "-" : "");
    char digits[40], *start = digits + sizeof digits;
    for (unsigned place = 0; units > 0; place++, units /= 10) {
        if (place > 0 && place == decimals)
            *--start = '.';
        *--start = (char)('0' + units % 10);
    }
    text_add_bytes(out, start, (size_t)(digits + sizeof digits - start));
    return true;
}

void quantity_write_unit(struct text *out, const char *unit, enum view_unit wanted) {
    if (unit_is_time(unit)) {
        text_add(out, quantity_time_units[wanted].name);
        unit += strlen(UNIT_TIME);
    }
    text_add(out, unit);
}

void quantity_write_date(struct text *out, uint64_t unix_us, int decimals) {
    char date[32] = "", fraction[8];
    struct tm parts;
    if (gmtime_r(&(time_t){(time_t)(unix_us / 1000000)}, &parts))
        strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(fraction, sizeof fraction, "%06u", (unsigned)(unix_us % 1000000));
    text_printf(out, "%s.%.*sZ", date, decimals, fraction);
}
