/*
 * What a format's reader is, and what it can do.
 *
 * The pipeline cuts a file into chunks of whole lines. Any thread calls `parse` on the lines of a chunk, and that
 * queues events. Then, one chunk at a time and in the file's order, `apply` gets each event and emits samples. So put
 * the work on a line in `parse`, and only what needs earlier lines in `apply`. Lines come without their LF or CRLF,
 * colour codes or a CI's timestamp. A reader of one whole document has `read` instead.
 *
 * Failures are sticky: a function here that fails records why in the scan's error, returns NULL or a negative errno,
 * and accepts such a NULL as an argument. The scan stops after the callback, whatever that returns.
 */
#ifndef STINT_SCAN_READER_H
#define STINT_SCAN_READER_H

#include "profile/profile.h"
#include "scan/input/input.h"
#include "scan/value.h"

struct scan_file; /* one file's scan; for every callback but `parse` */
struct batch;     /* one chunk's events */

/* The most confident reader gets the file; among equals, the first listed. */
enum confidence {
    CONFIDENCE_NONE,
    CONFIDENCE_GENERAL, /* pairs, csv and logfmt */
    CONFIDENCE_LIKELY,
    CONFIDENCE_CERTAIN,
    CONFIDENCE_WRAPPER, /* certain, and its logs hold other formats' lines, as SPEC's hold compilers' output */
};

struct reader {
    const char *name;
    const char *summary;             /* one line for --list */
    const char *section;             /* NULL, or the regex by which `stint split` cuts this format */
    const struct reader *other_form; /* NULL, or one that `--as NAME` also stands for, in a file that it recognises */

    /*
     * `head` is cleaned text from the start of the file, whose last line may be cut. Where no reader knows the first
     * HEAD_SIZE bytes, later pieces of the first few megabytes are offered too, to readers of lines only.
     */
    enum confidence (*recognise)(struct span head);

    /* Ended by NULL. Lines with none of them may be passed over unseen. NULL gives every line, empty ones too. */
    const char *const *literals;

    const struct metric *metric; /* of samples that name none; NULL for metric_logged_time */

    size_t state_size; /* the state starts as zeros for each file */
    size_t event_size;

    /* Each may be NULL. Those that return a number return 0 or a negative errno. */
    int (*begin)(struct scan_file *file, void *state, struct span head);
    /*
     * Fills `event`, which starts as zeros and may point into `line`, and returns whether to keep it. It runs beside
     * `apply`, so it may read only the part of the state that `begin` left for good. Without it, every line is kept.
     */
    bool (*parse)(struct batch *batch, const void *state, struct span line, void *event);
    /* The line and the event are gone after the call. */
    int (*apply)(struct scan_file *file, void *state, struct span line, const void *event);
    /* In place of `parse` and `apply`: takes the uncleaned bytes with scan_read. */
    int (*read)(struct scan_file *file, void *state);
    int (*end)(struct scan_file *file, void *state);
    void (*release)(void *state); /* also after a failure */

    /* For the general formats: in place of `parse`, takes many lines at once. See batch.h. */
    void (*parse_lines)(struct batch *batch, const void *state, struct span lines);
    bool takes_fields;        /* --name, --value and --label mean something to it */
    bool keeps_stamps;        /* gets lines with a CI's timestamp left on */
    bool has_long_records;    /* which may span lines, and so chunks */
    bool skips_section_lines; /* a line that starts a section gives no sample */
};

/* The readers of other tools' formats, ended by NULL. */
extern const struct reader *const tool_readers[];

/* From `parse`: counts a line that should have given a sample. `why` is a constant, such as "has no time". */
void batch_bad_line(struct batch *batch, struct span line, const char *why);

/* The time of something that a log may hold any number of times, and that of a part of a run, which counts by its sum.
 */
extern const struct metric metric_logged_time, metric_part_time;

struct sample {
    const struct path *path;
    const struct metric *metric;    /* NULL for the reader's own */
    const struct label_set *labels; /* from scan_labels; NULL for those of the file and the section alone */
    double value;                   /* in the metric's unit */
    double nested;                  /* the part of the value that lay in children */
    double items;
    double step;     /* the last place that was printed; if 0, the line at hand is searched for it */
    uint64_t line;   /* where to look for it; if 0, that is the line at hand */
    double start_ns; /* on a clock of the whole file, if it `has_start` */
    bool has_start;
    bool failed, overlaps; /* each holds for the whole series */
    bool own_run;          /* it is a whole process, so it gets a run of its own, up to 1000 for a series */
    bool open;             /* a call that began and never ended: it has no value */
};

/* Applies --skip and --take, and counts the sample. */
int scan_emit(struct scan_file *file, const struct sample *sample);

/* Says when the thread lived that gave a sample with this path and these labels, in ns on a clock of the whole file. */
void scan_add_life(struct scan_file *file, const struct sample *like, uint64_t start_ns, uint64_t end_ns);

/* Each finds or makes one, which lasts for the whole scan. They check the text and the limits. */
const struct path *scan_path(struct scan_file *file, const struct path *parent, struct span name);
const char *scan_text(struct scan_file *file, struct span text);
/* The labels of `base`, which may be NULL, and one more. */
const struct label_set *scan_labels(struct scan_file *file, const struct label_set *base, const char *key,
                                    struct span value);
/* With what the user declares of it. */
const struct metric *scan_metric(struct scan_file *file, const struct metric *like);

/* As input_read, and moves the progress bar. */
ssize_t scan_read(struct scan_file *file, char *buffer, size_t size);

/* Whether a run that ended with this exit status counts all the same. */
bool scan_ignores_status(const struct scan_file *file, double status);

/* The path as the user gave it, or "standard input". */
const char *scan_file_name(const struct scan_file *file);
/* The number of the line that `apply` has, from 1; elsewhere 0. */
uint64_t scan_line_number(struct scan_file *file);
/* For calls that fill an error themselves; return their result from the callback. */
struct error *scan_error(struct scan_file *file);

/* Counts a line that should have given a sample. `number` is 0 for the line that `apply` has, or for none. */
void scan_bad_line(struct scan_file *file, uint64_t number, struct span text, const char *why);
/* A note in the profile, after the file's name. */
void scan_note(struct scan_file *file, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3);
/* Says why the file has none, in place of the usual advice. */
void scan_report_no_samples(struct scan_file *file, const char *why);
/* Stops the scan with a message after the file's name and line. Returns -code. */
int scan_fail(struct scan_file *file, int code, const char *format, ...) PRINTF_LIKE(3);

#endif
