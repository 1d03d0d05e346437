#include "query/statistic.h"

#include "base/memory.h"
#include "base/text.h"
#include "profile/units.h"

#include <errno.h>
#include <string.h>

static const char *const statistic_names[STATISTIC_QUANTILE] = {
    [STATISTIC_COUNT] = "count",
    [STATISTIC_SUM] = "sum",
    [STATISTIC_SELF] = "self",
    [STATISTIC_SHARE] = "share",
    [STATISTIC_OVERHEAD] = "overhead",
    [STATISTIC_WALL] = "wall",
    [STATISTIC_FIGURE] = "figure",
    [STATISTIC_MEAN] = "mean",
    [STATISTIC_SD] = "sd",
    [STATISTIC_CV] = "cv",
    [STATISTIC_MIN] = "min",
    [STATISTIC_MAX] = "max",
    [STATISTIC_SPREAD] = "spread",
    [STATISTIC_RATE] = "rate",
    [STATISTIC_FIRST_COUNT] = "first.count",
    [STATISTIC_FIRST_MEAN] = "first.mean",
    [STATISTIC_FIRST_SD] = "first.sd",
    [STATISTIC_FIRST_CV] = "first.cv",
    [STATISTIC_LATER_COUNT] = "later.count",
    [STATISTIC_LATER_MEAN] = "later.mean",
    [STATISTIC_LATER_SD] = "later.sd",
    [STATISTIC_LATER_CV] = "later.cv",
    [STATISTIC_SELF_MIN] = "self.min",
    [STATISTIC_SELF_MEAN] = "self.mean",
    [STATISTIC_SELF_MAX] = "self.max",
    [STATISTIC_SELF_SD] = "self.sd",
    [STATISTIC_ITEMS] = "items",
    [STATISTIC_ITEMS_MEAN] = "items_mean",
    [STATISTIC_PER_ITEM] = "per_item",
    [STATISTIC_THREADS] = "threads",
    [STATISTIC_IMBALANCE] = "imbalance",
    [STATISTIC_SLOWEST] = "slowest",
    [STATISTIC_SPEEDUP] = "speedup",
    [STATISTIC_SPEEDUP_LOW] = "speedup.low",
    [STATISTIC_SPEEDUP_HIGH] = "speedup.high",
    [STATISTIC_VERDICT] = "verdict",
    [STATISTIC_EFFICIENCY] = "efficiency",
    [STATISTIC_SERIAL_FRACTION] = "serial_fraction",
    [STATISTIC_MODEL] = "model",
    [STATISTIC_GROWTH] = "growth",
    [STATISTIC_FIT] = "fit",
    [STATISTIC_MODEL_CONSTANT] = "model.constant",
    [STATISTIC_MODEL_FACTOR] = "model.factor",
    [STATISTIC_EXPONENT] = "exponent",
    [STATISTIC_LOG_EXPONENT] = "log_exponent",
    [STATISTIC_MEASURED] = "measured",
    [STATISTIC_PREDICTED] = "predicted",
    [STATISTIC_PREDICTED_LOW] = "predicted.low",
    [STATISTIC_PREDICTED_HIGH] = "predicted.high",
    [STATISTIC_PREDICTED_SHARE] = "predicted.share",
    [STATISTIC_OPEN] = "open",
    [STATISTIC_ERROR] = "error",
    [STATISTIC_SELF_ERROR] = "self.error",
    [STATISTIC_ESTIMATED] = "estimated",
};

static bool statistic_parse_quantile(struct statistic *statistic) {
    const char *name = statistic->name;
    statistic->kind = STATISTIC_QUANTILE;
    if (strcmp(name, "median") == 0) {
        statistic->fraction = 0.5;
        return true;
    }
    if (name[0] != 'p' || name[1] == '\0' || name[1 + strspn(name + 1, "0123456789.")] != '\0')
        return false;
    /* Read as one decimal, p99.9 is exactly the 0.999 that a user would give R. */
    char decimal[sizeof statistic->name + 4], *end;
    snprintf(decimal, sizeof decimal, "%se-2", name + 1);
    statistic->fraction = number_parse(decimal, &end);
    return *end == '\0' && statistic->fraction <= 1;
}

static bool statistic_find(struct statistic *statistic, const char *name, size_t length) {
    *statistic = (struct statistic){0};
    if (length >= sizeof statistic->name)
        return false;
    memcpy(statistic->name, name, length);
    for (size_t kind = 0; kind < COUNT_OF(statistic_names); kind++) {
        if (strcmp(statistic->name, statistic_names[kind]) == 0) {
            statistic->kind = (enum statistic_kind)kind;
            return true;
        }
    }
    return statistic_parse_quantile(statistic);
}

int statistic_parse(struct statistic *statistic, const char *name, size_t length, struct error *error) {
    if (statistic_find(statistic, name, length))
        return 0;
    struct text known = {0};
    for (size_t kind = 0; kind < COUNT_OF(statistic_names); kind++)
        text_printf(&known, "%s, ", statistic_names[kind]);
    int status = error_set(error, EINVAL, "unknown statistic '%.*s'; use %smedian, or p0 to p100",
                           length < 100 ? (int)length : 100, name, text_string(&known));
    text_finish(&known);
    return status;
}

struct statistic statistic_named(const char *name) {
    struct statistic statistic;
    statistic_find(&statistic, name, strlen(name));
    return statistic;
}

enum statistic_type statistic_type(enum statistic_kind kind) {
    switch (kind) {
    case STATISTIC_COUNT:
    case STATISTIC_FIRST_COUNT:
    case STATISTIC_LATER_COUNT:
    case STATISTIC_THREADS:
    case STATISTIC_OPEN:
    case STATISTIC_ESTIMATED:
        return TYPE_COUNT;
    case STATISTIC_SHARE:
    case STATISTIC_CV:
    case STATISTIC_FIRST_CV:
    case STATISTIC_LATER_CV:
    case STATISTIC_SPREAD:
    case STATISTIC_EFFICIENCY:
    case STATISTIC_SERIAL_FRACTION:
    case STATISTIC_PREDICTED_SHARE:
        return TYPE_FRACTION;
    case STATISTIC_IMBALANCE:
    case STATISTIC_SPEEDUP:
    case STATISTIC_SPEEDUP_LOW:
    case STATISTIC_SPEEDUP_HIGH:
        return TYPE_RATIO;
    case STATISTIC_SLOWEST:
    case STATISTIC_VERDICT:
    case STATISTIC_MODEL:
    case STATISTIC_GROWTH:
    case STATISTIC_FIT:
        return TYPE_TEXT;
    default:
        return TYPE_QUANTITY;
    }
}

const char *statistic_unit(enum statistic_kind kind, const char *unit) {
    bool is_plain = statistic_type(kind) != TYPE_QUANTITY || kind == STATISTIC_ITEMS || kind == STATISTIC_ITEMS_MEAN ||
                    kind == STATISTIC_EXPONENT || kind == STATISTIC_LOG_EXPONENT;
    return is_plain ? UNIT_NONE : kind == STATISTIC_RATE ? "/s" : unit;
}
