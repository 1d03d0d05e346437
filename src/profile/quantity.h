/* Numbers with units, as people and as programs read them. */
#ifndef STINT_PROFILE_QUANTITY_H
#define STINT_PROFILE_QUANTITY_H

#include "base/text.h"
#include "profile/units.h"
#include "profile/wide.h"

/* All zeros is three digits, SI prefixes and ASCII. */
struct quantity_style {
    enum view_unit unit; /* of times */
    unsigned digits;     /* significant ones */
    bool utf8;
};

/* "1.00 ms", "3.20 ns/B", "12.5 MiB", "4.10 k". `unit` is the model's. The prefix is chosen after rounding. */
void quantity_write(struct text *out, double value, const char *unit, struct quantity_style style);
/* Only the unit that the above would choose, such as "ms" or "MiB/s". Returns its size in the model's unit. */
double quantity_write_scale(struct text *out, double value, const char *unit, struct quantity_style style);
/* Rounded to so many significant digits, but never within the whole part: "0.0123", "12346". */
void quantity_write_rounded(struct text *out, double value, unsigned digits);
void quantity_write_fixed(struct text *out, double value, unsigned decimals);
/* "1,234,567". */
void quantity_write_count(struct text *out, uint64_t count);

/* "2027-01-04T10:44:27.123Z", with from 1 to 6 decimals. */
void quantity_write_date(struct text *out, uint64_t unix_us, int decimals);

/* For programs: a time in the wanted unit, by default seconds; any other quantity as it is. */
double quantity_convert(double value, const char *unit, enum view_unit wanted);
/* The same with every digit, for a whole number too large for that to keep them. False, and nothing, for any other. */
bool quantity_write_exact(struct text *out, struct wide value, const char *unit, enum view_unit wanted);
/* The unit of that result, such as "s" or "ms/B". */
void quantity_write_unit(struct text *out, const char *unit, enum view_unit wanted);

#endif
