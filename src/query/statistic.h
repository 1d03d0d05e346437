/* The numbers that a view can show of a row, by the names that users type. */
#ifndef STINT_QUERY_STATISTIC_H
#define STINT_QUERY_STATISTIC_H

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

enum statistic_kind {
    STATISTIC_COUNT,
    STATISTIC_SUM,
    STATISTIC_SELF,
    STATISTIC_SHARE,
    STATISTIC_OVERHEAD,
    STATISTIC_WALL,
    STATISTIC_FIGURE,
    STATISTIC_MEAN,
    STATISTIC_SD,
    STATISTIC_CV,
    STATISTIC_MIN,
    STATISTIC_MAX,
    STATISTIC_SPREAD,
    STATISTIC_RATE,
    STATISTIC_FIRST_COUNT,
    STATISTIC_FIRST_MEAN,
    STATISTIC_FIRST_SD,
    STATISTIC_FIRST_CV,
    STATISTIC_LATER_COUNT,
    STATISTIC_LATER_MEAN,
    STATISTIC_LATER_SD,
    STATISTIC_LATER_CV,
    STATISTIC_SELF_MIN,
    STATISTIC_SELF_MEAN,
    STATISTIC_SELF_MAX,
    STATISTIC_SELF_SD,
    STATISTIC_ITEMS,
    STATISTIC_ITEMS_MEAN,
    STATISTIC_PER_ITEM,
    STATISTIC_THREADS,
    STATISTIC_IMBALANCE,
    STATISTIC_SLOWEST, /* a text, so its number is NaN */
    STATISTIC_SPEEDUP, /* from here on they need a baseline */
    STATISTIC_SPEEDUP_LOW,
    STATISTIC_SPEEDUP_HIGH,
    STATISTIC_VERDICT,
    STATISTIC_EFFICIENCY,
    STATISTIC_SERIAL_FRACTION,
    STATISTIC_MODEL, /* from here on --model */
    STATISTIC_GROWTH,
    STATISTIC_FIT,
    STATISTIC_MODEL_CONSTANT,
    STATISTIC_MODEL_FACTOR,
    STATISTIC_EXPONENT,
    STATISTIC_LOG_EXPONENT,
    STATISTIC_MEASURED,
    STATISTIC_PREDICTED, /* from here on --predict */
    STATISTIC_PREDICTED_LOW,
    STATISTIC_PREDICTED_HIGH,
    STATISTIC_PREDICTED_SHARE,
    STATISTIC_OPEN,
    STATISTIC_ERROR,
    STATISTIC_SELF_ERROR,
    STATISTIC_ESTIMATED,
    STATISTIC_QUANTILE,
};

enum { STATISTIC_LIMIT = 128 }; /* in one call of row_statistics */

struct statistic {
    char name[24];
    enum statistic_kind kind;
    double fraction; /* of a quantile */
};

int statistic_parse(struct statistic *statistic, const char *name, size_t length, struct error *error);
/* For a name that is known to be right. */
struct statistic statistic_named(const char *name);

/* Whether it comes from other rows too; see inference/relation.h. */
static inline bool statistic_is_relative(enum statistic_kind kind) {
    return kind >= STATISTIC_SPEEDUP && kind <= STATISTIC_PREDICTED_SHARE;
}

/* What kind of number a statistic is. */
enum statistic_type { TYPE_QUANTITY, TYPE_COUNT, TYPE_FRACTION, TYPE_RATIO, TYPE_TEXT };
enum statistic_type statistic_type(enum statistic_kind kind);
/* Its unit, for a metric in `unit`. */
const char *statistic_unit(enum statistic_kind kind, const char *unit);

#endif
