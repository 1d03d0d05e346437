/* Durations from a line that --begin matches and a later one, with equal groups, that --end matches. */
#ifndef STINT_SCAN_GENERAL_INTERVALS_H
#define STINT_SCAN_GENERAL_INTERVALS_H

#include "scan/engine/scanner.h"

/* All zeros is one with nothing open. */
struct intervals {
    /* Fixed once begun. For --begin and for --end: which of its fields both have, in one order. */
    size_t shared[2][FIELD_LIMIT], shared_count;

    struct open_interval **buckets; /* the latest leads its chain */
    size_t capacity, count;
    struct layout layout;
};

int intervals_begin(struct intervals *intervals, struct scan_file *file);
/* Returns whether either regex matched. */
bool intervals_parse(const struct intervals *intervals, const struct plan *plan, struct batch *batch, struct span line);
int intervals_apply(struct intervals *intervals, struct scan_file *file, struct span line, const void *event);
int intervals_end(struct intervals *intervals, struct scan_file *file);
void intervals_free(struct intervals *intervals);

/* The unit that a match names, or else that of plain numbers. NULL, with the line counted as bad, if it is unknown. */
const struct unit *pattern_unit(const struct pattern *pattern, struct batch *batch, struct span line);

#endif
