/*
 * The one data model: every source makes a profile and every view reads one.
 *
 * A profile owns all that it hands out, at addresses that never change, and copies the text that it is given. Texts,
 * paths, label sets and metrics are interned, so within one profile they compare by pointer. A function that returns a
 * pointer returns NULL when memory is short. One thread at a time may use a profile.
 */
#ifndef STINT_PROFILE_PROFILE_H
#define STINT_PROFILE_PROFILE_H

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "profile/distribution.h"
#include "profile/metric.h"

enum { PATH_DEPTH_LIMIT = 1024, PROFILE_FORMAT_VERSION = 2, PROFILE_EXACT_VALUE_LIMIT = 10000 };

/* Where a name comes from in the source. */
struct path_position {
    const char *file;
    uint32_t line;         /* 0 if unknown */
    const char *full_name; /* of a function whose row has a shorter one; else NULL */
};

/* The last element of a path. Its parent, name and detail identify it; the rest only informs. */
struct path {
    const struct path *parent; /* NULL for an outermost name */
    const char *name;
    const char *detail;             /* NULL, or what tells it from others of its name, such as a loop's schedule */
    const struct path_state *state; /* NULL where it declares none */
    const struct path_position *position; /* NULL if unknown */
    uint32_t depth;                       /* 1 for an outermost name */
    size_t index;                         /* in profile.paths; a parent's is lower */
    struct series *first_series;          /* most paths have one, and finding it here spares a large index */
};

struct label {
    const char *key, *value;
};

struct label_set {
    size_t index; /* in profile.label_sets */
    size_t count;
    const char *run_name; /* NULL, or what a table shows to people in place of the id in the label `run` */
    struct label items[]; /* in the order of profile.label_keys */
};

struct label_key {
    const char *key;
    ARRAY(const char *) order; /* values whose order the user gave; the others follow in natural order */
    bool counts_threads;       /* or processes, so that times are expected to fall as it rises */
};

/* All that is measured of a series. Pooling two series merges their measures. */
struct measures {
    struct distribution distribution;
    struct moments first; /* the samples that were first passes */
    struct wide nested;   /* the part of the sum that lay in children, at most the sum */
    double overhead;      /* the part of the sum that is the cost of measuring, in children too */
    double self_overhead; /* the part of `overhead` outside children; what it and `nested` leave is `self` */
    struct wide items;    /* 0 where none were declared */
    uint64_t open;        /* calls that began and never ended; they are in no other figure */
    double step;          /* the last decimal place that a log printed; 0 if unknown */
};

/* The finer of two steps, either of which may be unknown. */
static inline double step_merge(double one, double other) {
    return one > 0 && !(other > 0 && other < one) ? one : other;
}

int measures_merge(struct measures *into, const struct measures *from);

/* One of a series' largest samples, and where to look for its cause. Unknown facts are NULL or 0. */
struct slow_call {
    double value;
    double start_ns;  /* since the recording began; NaN if unknown */
    uint64_t unix_us; /* the same moment by the time of day */
    const char *tag;
    const char *file; /* of a log, unless the series' label `file` names it */
    uint64_t line;
    uint32_t thread_id; /* the kernel's, which tells pooled threads apart */
    bool was_suspended; /* so it ended later than its start and its value say */
};

struct slow_calls {
    size_t count;
    struct slow_call items[]; /* the largest first, and of equal ones the earliest */
};

struct series {
    const struct label_set *labels;
    const struct path *path;
    const struct metric *metric;
    struct measures measures;
    struct slow_calls *slowest; /* NULL for none */
    bool failed;                /* it is of a run or a build that did not do its job */
    bool overlaps;              /* other series hold the same time, as zones hold that of the command around them */
    bool pooled;                /* it holds many finished threads, which cannot be told apart */
    double chain; /* if pooled: the largest part of the sum that is known to lie on threads that followed one another */
};

/* All but the measures. */
static inline void series_merge_marks(struct series *into, const struct series *from) {
    into->failed |= from->failed;
    into->overlaps |= from->overlaps;
    into->pooled |= from->pooled;
    into->chain += from->chain;
}

static inline bool series_is_in_total(const struct series *series) {
    return !series->failed && !series->overlaps;
}

/* A thread, a process or a rank that took part in a run, whether or not it has any series. */
struct participant {
    const struct label_set *labels; /* those that its series have */
    uint64_t start_ns, end_ns;      /* on a clock that its whole run shares; both 0 if unknown */
};

/* When an interval began, in ISO 8601. It is stint's own label only in a run that has an `interval_ns`. */
#define INTERVAL_LABEL "interval"

/* What a sweep needs to know of a saved run in order to go on. */
struct sweep_place {
    const char *id;  /* alike for sweeps that do the same; NULL for a run of no sweep */
    uint64_t cell;   /* in the order of the sweep's commands and parameters */
    double spent_ns; /* how long the cells that take turns with it had been running when it ended */
    bool ends_cell;  /* it failed, so the cell was run no more */
};

/* Where the series whose label `run` is `id` came from. Unknown facts are NULL or 0. */
struct run {
    const char *id;
    const char *whole;  /* NULL, or the id of the run that this is a part of, as an interval or a child process is */
    const char *source; /* for the reader, such as "zones" or "scan"; nothing depends on it */
    const char *program;
    const char *arguments; /* only under --save-args */
    const char *failure;   /* NULL, or how the program ended badly, such as "was killed by SIGSEGV" */
    const char *unreached; /* NULL, or a program that it started and that is missing from its counts */
    const char *job;       /* what the ranks of one MPI or Slurm job, each a run of its own, have alike */
    const char *host, *cpu;
    unsigned cores;
    const char *date; /* ISO 8601, UTC */
    const char *clock;
    const char *cycle_kind; /* which cycles `cycle_ns` is about, in words for the reader */
    double cycle_ns;
    double zone_cost_ns; /* what one zone adds to the program */
    double elapsed_ns;
    double interval_ns; /* its length, if it is an interval of its whole. Its series then have INTERVAL_LABEL */
    double busy_ns, cpu_wait_ns; /* how long its threads had a CPU, and how long they stood ready without one */
    uint64_t unread_lines;       /* of its log, which should have given a sample and did not */
    const struct label *labels;  /* the user's own, which mean nothing to stint even if one is named `rank` */
    size_t label_count;
    struct sweep_place sweep;
};

enum note_kind { NOTE_REMARK, NOTE_WARNING };

struct note {
    enum note_kind kind;
    const char *text;
};

/* Something that lives as long as the profile, such as the file behind stored tallies. */
struct attachment {
    void (*release)(void *resource);
    void *resource;
};

/* All zeros is an empty profile. The arrays are in order of first use; change them through the functions below. */
struct profile {
    ARRAY(struct series *) series;
    ARRAY(struct path *) paths;
    ARRAY(struct label_set *) label_sets;
    ARRAY(struct label_key) label_keys;
    ARRAY(struct metric *) metrics;
    ARRAY(struct run *) runs;
    ARRAY(struct participant) participants;
    ARRAY(struct note) notes;
    ARRAY(struct attachment) attachments;
    struct pool pool;
    struct hash_set text_index, path_index, label_set_index, metric_index, series_index, run_index, note_index;
    struct hash_set label_key_index, label_order_index;
    const struct profile *lender; /* of its first paths; see profile_borrow_paths */
};

void profile_free(struct profile *profile);

/* Bytes that are not UTF-8, and NUL, become \xNN, so that every saved profile is valid JSON. */
const char *profile_text(struct profile *profile, const char *bytes, size_t length);

/* Each finds or makes one. */
const struct path *profile_path(struct profile *profile, const struct path *parent, const char *name,
                                const char *detail);
/* The labels of `base`, which may be NULL, and then `labels`; the last value of a key wins. */
const struct label_set *profile_labels(struct profile *profile, const struct label_set *base,
                                       const struct label *labels, size_t count);
/* The same labels, less those with these keys. They may be of another profile. */
const struct label_set *profile_labels_without(struct profile *profile, const struct label_set *labels,
                                               const char *const *keys, size_t key_count);
const struct metric *profile_metric(struct profile *profile, const struct metric *like);

/* NULL also when an argument is, so that a chain of calls needs one check. */
struct series *profile_series(struct profile *profile, const struct label_set *labels, const struct path *path,
                              const struct metric *metric);

/* Keeps a copy of the call if it is among the list's largest. `*list` may be NULL. Returns 0 or -ENOMEM. */
int slow_calls_add(struct slow_calls **list, struct profile *profile, const struct slow_call *call);
bool slow_call_precedes(const struct slow_call *one, const struct slow_call *other);

/* Each gives NULL if there is none. The first gives any one of the metrics with this name and unit. */
const struct metric *profile_find_metric(const struct profile *profile, const char *name, const char *unit);
struct series *profile_find_series(const struct profile *profile, const struct label_set *labels,
                                   const struct path *path, const struct metric *metric);
/* Indexes all series anew, after some have gone or changed their metric. Returns 0 or -ENOMEM. */
int profile_index_series(struct profile *profile);

/*
 * Gives a profile with no paths those of `lender`, without copying them. It may then hold no series, and their names
 * are not among its texts. The lender must outlive it, in place, and gain no paths. Returns 0 or -ENOMEM.
 */
int profile_borrow_paths(struct profile *profile, const struct profile *lender);

/* The same thing in `profile`, given one from another profile. */
const struct path *profile_import_path(struct profile *profile, const struct path *foreign);
/* What the paths of one other profile have become, by their index there. All zeros is empty; free its items. */
typedef ARRAY(const struct path *) path_map;
/* The same for many paths of one profile, each of whose ancestors is then looked up only once. */
const struct path *profile_map_path(struct profile *profile, path_map *map, const struct path *foreign);

/* Each returns 0 or -ENOMEM. A path keeps its first position and state, which may be NULL, and equal notes are kept
 * once. */
int profile_set_position(struct profile *profile, const struct path *path, const struct path_position *position);
int profile_set_state(struct profile *profile, const struct path *path, const struct path_state *state);
/* Both of the above, from a path of any profile. */
int profile_describe_like(struct profile *profile, const struct path *path, const struct path *foreign);
/* With a NULL value, it only gives the key its place among the keys. */
int profile_order_label(struct profile *profile, const char *key, const char *next_value);
/* Gives the key its place, its order of values and its meaning from another profile's. */
int profile_import_label_key(struct profile *profile, const struct label_key *foreign);
/* For a source whose labels have only their names to say whether they count threads. Call it once they are all in. */
void profile_name_thread_counts(struct profile *profile);
/* One that is added twice lives from its earliest start to its latest end. */
int profile_add_participant(struct profile *profile, struct participant participant);
int profile_note(struct profile *profile, enum note_kind kind, const char *format, ...) PRINTF_LIKE(3);
int profile_attach(struct profile *profile, struct attachment attachment);

/* Adds a run like `facts`. Where they are NULL, the id is made unique and the host, CPU and date are today's. */
struct run *profile_add_run(struct profile *profile, const struct run *facts);
/* `base`, which may be NULL, and the label `run`. NULL if `run` is, or when memory is short. */
const struct label_set *profile_run_labels(struct profile *profile, const struct label_set *base,
                                           const struct run *run);
/* Adds a run exactly like `facts`, which has an id, unless the profile has that id already. */
struct run *profile_import_run(struct profile *profile, const struct run *facts);
/* NULL if there is none. */
const struct run *profile_find_run(const struct profile *profile, const char *id);
/* NULL if the labels name no known run. */
const struct run *profile_run_of(const struct profile *profile, const struct label_set *labels);

/* Declares the labels to be the user's own. A key keeps its first value. Returns 0 or -ENOMEM. */
int profile_label_run(struct profile *profile, struct run *run, const struct label *labels, size_t count);

/* `run` may be NULL. */
bool run_owns_label(const struct run *run, const char *key);

/* Drops the series and the participants of the runs that `known` has too, with a warning about the file `name`. Returns
 * 0 or -ENOMEM. */
int profile_leave_out_runs(struct profile *profile, const struct profile *known, const char *name);

/* Moves all of `from` into `into`, with `labels` added to each series, and frees `from`. */
int profile_absorb(struct profile *into, struct profile *from, const struct label *labels, size_t count);

/* NULL if the set lacks the key. */
const char *label_set_value(const struct label_set *labels, const char *key);
/* The same as people see it, who get a run's name for its id. */
const char *label_set_shown(const struct label_set *labels, const char *key);
/* For a source that has only names to go by: whether it is a unit, such as unit=ops/s, and that of a rate. */
bool label_says_rate(const struct label *label);
bool profile_label_counts_threads(const struct profile *profile, const char *key);
/* True for stint's own thread, pid, rank, run and file, which views pool by default. */
bool label_is_automatic(const char *key);
/* The value of one of those, or NULL if the set lacks it or the run says that it is the user's. `run` may be NULL. */
const char *label_set_automatic(const struct label_set *labels, const struct run *run, const char *key);

/* "name" or "name (detail)". */
void path_write_element(struct text *out, const struct path *path);
/* The elements joined with `;`, and a backslash before `;` or a backslash inside one. */
void path_write(struct text *out, const struct path *path);

/* Declares what a profile that was just read from a file of version 1 leaves unsaid. Returns 0 or -ENOMEM. */
int version1_translate(struct profile *profile);

/* The profile file. */
int profile_write(struct text *out, const struct profile *profile, struct error *error);
/* No series spells out its path for scripts, so the size does not grow with the depth of the tree. */
int profile_write_compactly(struct text *out, const struct profile *profile, struct error *error);

#endif
