/* What the states of OpenMP threads come to, in a few sentences. */
#ifndef STINT_RENDER_OPENMP_SUMMARY_H
#define STINT_RENDER_OPENMP_SUMMARY_H

#include "profile/profile.h"

/* A region, a loop or a critical section, from wherever it was reached. Times are in ns, summed over runs. */
struct openmp_construct {
    const struct path *element;
    double busiest, mean;       /* of the work that threads did in a region or a loop */
    const char *busiest_thread; /* NULL if it was not always the same */
    double waited, held;
};

enum { OPENMP_COUNTS = 7 };

/* The runs that share a title, the user's labels and a rank. */
struct openmp_case {
    const char *title;
    ARRAY(struct openmp_construct *) constructs;
    const char *latest_run;
    double runs;
    double life, serial; /* of the processes */
    double region_work;  /* of all threads */
    double counts[OPENMP_COUNTS];
    bool has_many_starters; /* of regions, in one process */
    bool lacks_serial;      /* some of their life was not recorded */
};

/* All zeros is an empty one. */
struct openmp_summary {
    ARRAY(struct openmp_case *) cases;
    struct hash_set index;
    struct profile names;
};

/* The tap's counters, in the order of `counts`, and what the summary calls one of each. */
extern const struct openmp_counter { const char *metric, *noun; } openmp_counters[OPENMP_COUNTS];

/* Keeps the counters, which the summary gives, from adding seven columns to every table. */
void openmp_hide_counters(struct profile *profile);

/* Each returns 0 or -ENOMEM. `title`, which may be NULL, keeps these runs apart from those with another. */
int openmp_summary_add(struct openmp_summary *summary, const char *title, const struct profile *profile);
int openmp_summary_note(const struct openmp_summary *summary, struct profile *notes);
void openmp_summary_free(struct openmp_summary *summary);

/* All three, for one profile. It gains no note unless it has OpenMP states. */
int openmp_summarize(struct profile *profile);

#endif
