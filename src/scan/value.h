/* Values as programs print them: 1234, 1.5e-3, 12ms, 3.2 s, 1m30.5s, 0m1,393s, 1:02:03, 15d, 4 KiB. */
#ifndef STINT_SCAN_VALUE_H
#define STINT_SCAN_VALUE_H

#include "scan/span.h"
#include "json/decimal.h"

#include <stdint.h>

#define VALUE_LIMIT 1e100 /* so that sums of squares stay finite */

enum dimension { DIMENSION_NONE, DIMENSION_TIME, DIMENSION_BYTES };

/* `factor` times ten to the `power` nanoseconds or bytes. The power moves the decimal point, so it adds no error. */
struct unit {
    enum dimension dimension;
    int power;
    double factor;
};

#define PLAIN_NUMBER ((struct unit){DIMENSION_NONE, 0, 1})
#define NANOSECONDS ((struct unit){DIMENSION_TIME, 0, 1})
#define MICROSECONDS ((struct unit){DIMENSION_TIME, 3, 1})
#define MILLISECONDS ((struct unit){DIMENSION_TIME, 6, 1})
#define SECONDS ((struct unit){DIMENSION_TIME, 9, 1})
#define KIBIBYTES ((struct unit){DIMENSION_BYTES, 0, 1024})

/* As `Mb` and `Kib` are written. They stand for bits, but are often meant as bytes. */
static inline bool unit_may_be_bits(struct span word) {
    return word.length > 1 && word.length <= 3 && span_ends(word, "b") && word.bytes[0] >= 'A' && word.bytes[0] <= 'Z';
}

/* False for a word that is no unit of time or size, or may be bits. */
bool unit_parse(struct span word, struct unit *unit);

/* In nanoseconds or bytes. */
static inline double unit_scale(struct unit unit, double number) {
    return decimal_scale(number, unit.power) * unit.factor;
}

/* The decimal mark. The other of the two may then group thousands. */
enum decimal_mark {
    MARK_UNKNOWN, /* a point, or a comma where that cannot be a thousands mark */
    MARK_POINT,
    MARK_COMMA,
};

/* How to read a value. */
struct notation {
    struct unit unit; /* of a number that carries none */
    enum decimal_mark mark;
    bool is_timeless; /* it is a size or a count, whose 12m means megabytes or millicores */
};

struct value {
    double number; /* in nanoseconds or bytes, or plain */
    enum dimension dimension;
    bool may_be_hours; /* it is like 09:26, and was taken for minutes and seconds with no unit to say so */
};

enum value_status {
    VALUE_OK,
    VALUE_MISSING,   /* nothing, "-", "NA" and the like */
    VALUE_AMBIGUOUS, /* 1,234 under MARK_UNKNOWN */
    VALUE_TIMELESS,  /* 12m under is_timeless */
    VALUE_BAD,
};

/* Reads all of `text`, but for blanks around it. */
enum value_status value_parse(struct span text, struct notation notation, struct value *value);

/*
 * Takes blanks and then a number with no unit off the front of `rest`, and gives it in nanoseconds or bytes. A comma
 * is part of the number only under MARK_COMMA. False, with `rest` unchanged, if no number is there.
 */
bool value_take_number(struct span *rest, struct notation notation, double *number);
/* The same for digits alone. */
bool value_take_count(struct span *rest, uint64_t *count);

/* The decimal mark that `text` is evidence of: 1.5 and 1,234,567 of a point, 1,5 of a comma, and 1,234 of neither. */
enum decimal_mark value_evident_mark(struct span text);

/* A point in time. An integer, because a double cannot hold the nanoseconds since 1970. */
struct instant {
    __int128 billionths; /* of a nanosecond, or of 1 for a plain number */
    enum dimension dimension;
};

/* Reads a number with or without a unit, a time of day, or an ISO 8601 date and time. 09:26 needs a unit of s or min.
 */
bool instant_parse(struct span text, struct notation notation, struct instant *instant);

#endif
