/* The items of a profile file's "series". */
#ifndef STINT_JSON_SERIES_READER_H
#define STINT_JSON_SERIES_READER_H

#include "json/fields.h"

struct series_entry {
    uint64_t path; /* an index */
    const struct label_set *labels;
    const char *metric, *unit;
    uint64_t metric_index;
    struct measures measures;
    struct slow_calls *slowest;
    double chain;
    bool outside_total, failed, pooled, estimated, totals_only;
};

struct series_reader {
    struct field_reader base;           /* first, so that a field's function can find the rest */
    ARRAY(struct series_entry) waiting; /* those that came before "paths" or "metrics" */
    const struct metric *named;         /* the last one that was found by its name and unit; or NULL */
    bool is_version1;
    /* The lists of the series that is being read. */
    ARRAY(struct label) labels;
    ARRAY(double) values;
    ARRAY(uint64_t) counts;
};

/* Each is a field_function for the `base` of a series_reader. The first fills a const struct label_set *. */
bool labels_read(struct field_reader *base, void *set);
bool series_read(struct field_reader *base, void *unused);
/* Call it after the whole document. */
bool series_place_waiting(struct series_reader *reader);
void series_reader_free(struct series_reader *reader);

#endif
