/* The fields that the start of a file has, and which of them are evidently the name and the value. */
#ifndef STINT_SCAN_GENERAL_CANDIDATES_H
#define STINT_SCAN_GENERAL_CANDIDATES_H

#include "scan/meaning.h"
#include "scan/scan.h"

struct candidate {
    struct span name;
    struct span stated_unit; /* by a row below the header, or absent */
    struct span total;       /* a cell of a table that names the sum of the other rows, or absent */
    bool filled;             /* it held anything */
    bool numbered;           /* it held a number that cannot be read, such as `69.8*` */
    bool has_percent;        /* it held text that ends in % */
    bool only_seems_time;    /* it is the `us` beside the `sy` of vmstat, or the `lat` beside a `lon` */
    bool numeric;            /* it held a value */
    bool textual;            /* it held something else */
    bool unit;               /* its name says that it holds units, and it held one */
    bool timed;              /* it held a value with a unit of time */
    bool measured;           /* it held a rate, or a time that is nothing else, as `1s` and `3d` may be */
    bool rated;              /* it held a value with the unit of a rate */
    bool unlike_clock;       /* it held a value that is not written as 09:26 and 09:26:53 are */
    bool fractional;         /* it held a number that is not whole */
    unsigned uses;           /* for candidates.c, once a choice has begun */
    double smallest;         /* of its values; one with a unit counts as 0 */
};

typedef ARRAY(struct candidate) candidate_list;

/* An index into `candidates`, or SIZE_MAX. Letter case counts only where it tells two apart. NAME#2 is the second of
 * that name. */
size_t candidates_find(const candidate_list *candidates, struct span name);
/* How many have the very name of the one that `name` finds, unless it says which it means. */
size_t candidates_count(const candidate_list *candidates, struct span name);
/* Whether there is one for each --name, --value and --label. */
bool candidates_have_all(const candidate_list *candidates, const struct scan_settings *settings);

/* Returns whether the cell is a value. */
bool candidate_note_cell(struct candidate *candidate, struct span cell);
/* Notes a cell of the field with exactly this name, which is copied into `pool`. False when memory is short. */
bool candidates_add(candidate_list *candidates, struct pool *pool, struct span name, struct span cell);

/* What its name says, corrected by its values. */
struct meaning candidate_meaning(const struct candidate *candidate);
/* Whether it is called `value`, `duration`, `elapsed` or `latency`. */
bool candidate_is_usual_value(const struct candidate *candidate);

/* Such as `Metric Value` and `counter-value`. */
bool name_is_qualified_value(struct span name);
/* Whether a field of units is meant for the field `name`, where several are numeric. */
bool candidate_is_unit_of(const struct candidate *unit, struct span name);

/* Indexes of fields that no option names; SIZE_MAX where none is evident. */
struct evident_fields {
    size_t name, unit, value;
};

/* The columns of a table are `is_table`; the keys of a log's records are not. */
struct evident_fields candidates_pick(const candidate_list *candidates, const struct scan_settings *settings,
                                      bool is_table);

/* Says so if other fields could be meant than the likeliest --value. */
void candidates_name_other_values(struct text *out, const candidate_list *candidates,
                                  const struct scan_settings *settings);
/* Writes the likeliest --name, --label and --value, each after a space. False where any of them is in doubt. */
bool candidates_suggest(struct text *out, const candidate_list *candidates, const struct scan_settings *settings,
                        bool is_table);

#endif
