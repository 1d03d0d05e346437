/*
 * The state of a scan, shared by its parts: scan.c takes the files in turn, pipeline.c runs one file's chunks on all
 * cores, route.c gives each chunk its turn in the file's order, and collect.c turns samples into series.
 */
#ifndef STINT_SCAN_ENGINE_SCANNER_H
#define STINT_SCAN_ENGINE_SCANNER_H

#include "base/progress.h"
#include "os/parallel.h"
#include "scan/catalogue.h"
#include "scan/engine/batch.h"
#include "scan/input/chunk.h"

enum { SERIES_LIMIT = 1000000, LABEL_LIMIT = 150, NAME_LENGTH_LIMIT = 64 << 10 };

/* What a key stands for, and the series that it led to in the section where it was last seen. */
struct route {
    uint64_t section; /* scan_file.section_number */
    enum dimension dimension;
    struct target *target;
    struct unit scale; /* general_plain_unit */
    const struct path *path;
    const struct label_set *labels;
    const char *unit;            /* NULL unless the key has one */
    const struct layout *layout; /* NULL until the key has been decoded */
};

struct worker {
    struct chunk chunk;
    struct batch batch;
    ARRAY(struct route) routes;          /* by key */
    ARRAY(uint64_t) cached_routes;       /* by key; see route.c */
    ARRAY(struct parsed_sample) emitted; /* by scan_emit, and not yet counted */
    struct tally_table tallies;
    size_t owner_count; /* of series, as of its last turn */
    int tally_status;
    struct pipeline *pipeline;
} __attribute__((aligned(128)));

struct scanner {
    struct profile *profile;
    struct catalogue catalogue;
    struct worker *workers;
    size_t worker_count;
    struct spill *spill;
    ARRAY(struct series *) series; /* by owner */
    size_t slowest_series;         /* see struct scan_settings */
    ARRAY(double) floors;          /* by owner, for those series: what a sample must reach to be among the slowest */
    struct progress progress;
    size_t file_index, file_count;
    scan_taker *take;
    void *take_context;
    struct hash_set paths, logs; /* of struct path, and of struct known_log */
    struct pool pool;
    size_t warning_count;
    uint64_t unlisted_bad_lines;
    bool has_samples;        /* or a saved profile */
    struct error no_samples; /* why the first file with no samples had none */
};

/* What a file or a section gives to the samples in it. */
struct scope {
    const struct label_set *labels;
    const struct path *path; /* NULL, or the parent of their names, or the name of those with none */
    struct unit unit;        /* of plain numbers, where sections name it */
};

struct scan_file {
    struct scanner *scanner;
    const char *format_name;
    const struct reader *reader;
    const struct plan *plan;
    const char *name;
    const char *default_name;
    struct run *run; /* NULL for a stream */
    struct input *input;
    struct error *error;
    int status;

    /* Fixed once the reader has begun. */
    void *state;
    struct filter filter, section_filter;
    struct notation notation;
    enum decimal_mark likely_mark; /* where the values give no evidence */
    unsigned prefixes;             /* that its lines have; see clean.h */
    uint64_t preamble_lines;       /* which the reader does not get */
    ARRAY(struct layout) layouts;
    bool needs_fields;                 /* it failed since no option names its fields, and none is evident */
    const char *absences[FIELD_LIMIT]; /* for each field that the head lacks, what to say if no record has it */

    /* Only for the worker whose turn it is. */
    struct worker *worker;
    struct scope file_scope, scope;
    uint64_t section_number;
    bool ignores_samples;                 /* the rows at hand are under another header than `parse_lines` assumes */
    bool has_short_clock, is_known_empty; /* a value such as 09:26 has been reported */
    const char *line;                     /* the one at hand, or NULL */
    const char *counted_to;
    uint64_t lines_before; /* before `counted_to` */
    struct hash_set targets, names;
    ARRAY(struct skipped_name *) name_list;
    ARRAY(struct target *) held;
    struct pool pool;
    const struct metric *time_metric;
    uint64_t sample_count, fields_seen;
    uint64_t bad_count, first_bad_number;
    char first_bad[400];
    uint64_t first_lost_number; /* 0, or that of the first bad line that has a time or a rate */
    char first_lost[400];
};

/* pipeline.c. Reads a file whose reader takes lines. */
void pipeline_run(struct scan_file *file, struct span head);

/* route.c. Applies the worker's batch in order, and leaves in it the samples to count, with their series. */
void route_batch(struct scan_file *file, struct worker *worker);
/* The scope that the texts of a regex's groups make of `base`. */
struct scope scope_from_groups(struct scan_file *file, struct scope base, const struct regex *regex,
                               const struct span *texts);

/* general_metric.c. What the values of a key mean, in the present section. */
struct metric general_metric(struct scan_file *file, const struct route *route);
/* Does what layout.has_times would have, if a time with a unit came too late for that. `first_series` is the file's. */
int general_set_plain_numbers_apart(struct scan_file *file, size_t first_series);
/* Once the samples are counted, makes a level of each metric that has a negative one and was only assumed to add up. */
int general_stop_signed_sums(struct scanner *scanner, struct error *error);
/* The same for plain numbers of which nothing is known, unless their names recur or say that they are times. */
int general_stop_unfounded_sums(struct scanner *scanner, struct error *error);
/* The unit that their name or their section gives to plain numbers. */
struct unit general_plain_unit(const struct scan_file *file, const struct route *route);

/* slowest.c. Each keeps a sample that is among its series' slowest. The second is for those of the batch at hand, which
 * routing has moved from `before` to `routed`. */
void slowest_offer(struct scan_file *file, uint32_t owner, const struct sample *sample);
void slowest_offer_routed(struct scan_file *file, const struct parsed_sample *before,
                          const struct parsed_sample *routed, size_t count);

/* collect.c. The series that a key leads to in the present section; NULL after a failure. */
struct target *collect_general_target(struct scan_file *file, const struct route *route);

void collect_sample(struct scan_file *file, struct target *target, const struct sample *sample);
/* The series' number if its next samples need only be counted, else NO_KEY. */
uint32_t collect_owner(const struct target *target);
void collect_begin_file(struct scan_file *file);
void collect_end_section(struct scan_file *file);
void collect_end_file(struct scan_file *file);
void collect_free_file(struct scan_file *file);
/* Counts samples that have been routed, and what the worker has emitted. */
void collect_count(struct worker *worker, const struct parsed_sample *samples, size_t count);
/* Moves all tallies into the series. */
int collect_finish(struct scanner *scanner, struct error *error);
int collect_tally_failure(int status, struct error *error);

/* scan_file.c */
/* Records a status whose message is already in the file's error. */
int scan_check(struct scan_file *file, int status);
int scan_no_memory(struct scan_file *file);
void scan_show_progress(struct scan_file *file, uint64_t position);

/* diagnostics.c */
/* Keeps the line at hand for the warning, unless one has been kept. It does not count the line. */
void scan_keep_lost_line(struct scan_file *file, struct span line, const char *why);
/* Called between chunks, since a chunk's bad lines are not found in their order. Returns the file's status. */
int scan_stop_if_strict(struct scan_file *file);
/* Turns the file's failure into a warning, so that a table among a folder's logs does not stop the scan. */
void scan_report_left_out(struct scan_file *file);
void scan_report_short_clock(struct scan_file *file, struct span line);
void scan_report_file(struct scan_file *file);
/* `head` is cleaned. */
void scan_report_unrecognised(struct scan_file *file, struct span head, bool optional);
/* Once the sums are known, points out a row `Total` that seems to hold the others. */
int scan_report_total(struct scanner *scanner, struct error *error);
/* Sums up the warnings that were too many to list. */
int scan_report_unlisted(struct scanner *scanner, struct error *error);

#endif
