/* Settings made ready for use: checked, with their regexes compiled. */
#ifndef STINT_SCAN_PLAN_H
#define STINT_SCAN_PLAN_H

#include "scan/engine/batch.h"
#include "scan/scan.h"

/* A regex that gives samples, and what its groups are for. */
struct pattern {
    struct regex *regex;
    int value, unit; /* groups; `value` is `at` for --begin and --end, and `unit` may be -1 */
    size_t field_count;
    size_t fields[FIELD_LIMIT];    /* groups: `name` if there is one, the labels, and then those that start with _ */
    const char *keys[FIELD_LIMIT]; /* their names */
    size_t name_count, label_count;
    const struct regex_group *groups;
    const char *metric;
    const struct unit *plain_unit; /* NULL, or the user's unit for its metric */
    bool main;
};

/* Of the last match. */
ALWAYS_INLINE struct span pattern_text(const struct pattern *pattern, const struct matcher *matcher, size_t group) {
    struct span text = matcher_text(matcher, pattern->groups[group].number);
    return LIKELY(text.bytes) ? text : regex_group_text(pattern->regex, matcher, group);
}

struct field_unit {
    struct span field;
    struct unit unit;
    bool used;
};

struct plan {
    struct scan_settings settings;
    struct notation notation;
    struct field_unit *field_units;
    struct regex *section, *file_pattern;
    struct pattern *patterns;
    size_t pattern_count;
    struct pattern begin, end; /* with no regex unless given */
    const char *metric;        /* the first --metric-name */
    struct declarations declarations;
};

/* The plan points into what the settings point to. Free it whether or not this succeeds. */
int plan_make(struct plan *plan, const struct scan_settings *settings, struct error *error);
void plan_free(struct plan *plan);

/* The unit that the user gave for this field or metric alone, or NULL. */
const struct unit *plan_unit_of(const struct plan *plan, struct span field);

/* After the scan, refuses a unit or a declaration that applied to nothing. */
int plan_check_use(const struct plan *plan, const struct profile *profile, struct error *error);

bool plan_has_regexes(const struct plan *plan);
bool plan_has_fields(const struct plan *plan);

#endif
