/* Turns Google Benchmark's rows into samples, whichever of its reporters wrote them. */
#ifndef STINT_SCAN_FORMATS_GBENCH_ROWS_H
#define STINT_SCAN_FORMATS_GBENCH_ROWS_H

#include "scan/formats/formats.h"

enum { GBENCH_BYTE_RATE, GBENCH_ITEM_RATE, GBENCH_RATE_COUNT };
/* Their names are those of the counters. */
extern const struct metric gbench_rates[GBENCH_RATE_COUNT];

struct gbench_row {
    struct span name;
    enum { GBENCH_UNTYPED, GBENCH_REPETITION, GBENCH_AGGREGATE } type; /* only JSON has it, from version 1.5 */
    /* Only JSON numbers its repetitions. In a table, they are the rows of one name that a mean follows. */
    enum { GBENCH_REPEATS, GBENCH_BEGINS, GBENCH_IN_TABLE } place;
    bool failed, skipped;
    double iterations;
    double real_time, cpu_time;      /* ns; NaN where absent */
    double step;                     /* of real_time as it was printed; 0 if the line at hand tells it */
    double rates[GBENCH_RATE_COUNT]; /* 0 where absent */
};

/* All zeros is ready for the first row. */
struct gbench_rows {
    const struct metric *time, *cpu, *rates[GBENCH_RATE_COUNT];
    const struct path *last;       /* the name of the latest repetition */
    size_t repetitions;            /* of `last`, one after another */
    ARRAY(struct gbench_row) held; /* those after the first, until it is known whether a mean follows */

    const char *program; /* what tells the present report's program from others; NULL until that is known */
    size_t report;
    struct hash_set namesakes;
    struct pool pool;

    /* The group of aggregates that began with the latest mean. */
    struct text mean_name;  /* empty outside a group */
    struct gbench_row best; /* its median, or else its mean */
    bool is_certain;        /* it is no benchmark whose own name ends with _mean */
    bool has_repetitions;
};

/* Each returns 0 or a negative errno. */
/* Before the rows that one process printed. `program` is empty if it is not named. */
int gbench_rows_begin(struct scan_file *file, struct gbench_rows *rows, struct span program);
int gbench_rows_add(struct scan_file *file, struct gbench_rows *rows, const struct gbench_row *row);
int gbench_rows_end(struct scan_file *file, struct gbench_rows *rows);
void gbench_rows_free(struct gbench_rows *rows);

/* Whether a line heads a table of console text or of CSV. */
bool gbench_text_is_header(struct span line);
/* The name in a row of either; empty for any other line. */
struct span gbench_text_name(struct span line);
/* For a file that has results in a form that its reader does not take. Returns a negative errno. */
int gbench_refuse_mixture(struct scan_file *file);

#endif
