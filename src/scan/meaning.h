/* What the name of a column or a key says about its numbers: `Time(ms)`, `TotalDurationNs`, `Bandwidth (MB/s)`. */
#ifndef STINT_SCAN_MEANING_H
#define STINT_SCAN_MEANING_H

#include "scan/value.h"

enum field_kind {
    FIELD_UNKNOWN,
    FIELD_TIME,       /* how long something took */
    FIELD_SIZE,       /* in bytes or in elements */
    FIELD_RATE,       /* or anything else of which more is better, such as a speedup */
    FIELD_COUNT,      /* of calls, errors and the like */
    FIELD_RATIO,      /* a percentage, a fraction or a rate of errors */
    FIELD_COST,       /* time or cycles for each unit of size, such as ns/byte */
    FIELD_INSTANT,    /* when something happened */
    FIELD_IDENTIFIER, /* a number that is no amount, such as a pid, a port or a run's index */
};

struct meaning {
    struct unit unit; /* PLAIN_NUMBER unless the name has a unit of time or size */
    enum field_kind kind;
    bool says_time;       /* it has a word such as `time` or `latency` */
    bool is_average;      /* it has one such as `mean` or `median` */
    bool is_limit;        /* it has one such as `timeout`, so it is likely a setting */
    bool counts_setting;  /* it is a count that is chosen, such as `threads` or `num_procs` */
    bool is_plural;       /* its last word is, so it may be a count */
    bool is_ambiguous;    /* it may be a time or a rate, as `retries_sec` may, so its kind is unknown */
    bool has_unread_unit; /* it has one that is not understood, as `Time (ks)` and `Time (ms x1000)` have */
    bool may_have_unit;   /* it has that, or text that may be one, as `time_min` and `Size (Mb)` have */
    char unit_text[32];   /* empty, or any unit as it is written, such as ms, MB/s or % */
    char stem[128];       /* the name without its unit; empty where it has none, or is nothing else */
};

/* `unit` is absent, or what a row below the header gives as the column's unit. */
struct meaning meaning_of(struct span name, struct span unit);

/* The same for a cell in a column of units. */
struct meaning meaning_of_unit(struct span unit);

/* Whether a row of rates is named like `errors/s` or `alloc rate`, of which more is not better. */
bool row_is_unwanted_rate(struct span name);

/* As `Avg`, `p99` and `99%` are and, unless it must stand `alone`, `max latency`. */
bool name_is_statistic(struct span name, bool alone);

/* Whether a unit that the user gives for all plain numbers can be this kind's. */
bool field_kind_takes_unit(enum field_kind kind, struct unit unit);

#endif
