/* What the summary's files share while they add one profile. */
#ifndef STINT_QUERY_SUMMARY_SUMMING_H
#define STINT_QUERY_SUMMARY_SUMMING_H

#include "query/summary.h"
#include "query/work.h"

#include <string.h>

struct path_facts {
    enum category category;       /* of the nearest state at or above it */
    const struct path *construct; /* the nearest region or loop at or above it */
    bool in_region, in_call;
};

struct thread_states {
    const struct run *part_of; /* its run, if that is only a part of one */
    struct summary_case *sums; /* once it was needed */
    double life, in_regions, work;
    double in_calls;  /* outside regions */
    bool is_left_out; /* by a condition on threads, from a process that is wanted */
    bool is_shown, has_states, has_serial, is_worker, is_cut_short, is_cut_in_region;
};

/* Whatever is looked up by two words starts with them. */
struct summing_key {
    uint64_t owner;
    const void *subject;
};

struct summing {
    struct summary *summary;
    const struct view *view;
    const char *runtime; /* whose states fill the threads' lives, if any do */
    bool has_calls, has_other_states;
    const struct profile *profile;
    struct path_facts *paths;
    struct thread_states *threads; /* by label set */
    struct hash_set shares, teams, processes, process_balances, run_balances;
    struct crews crews;
    struct pool pool;
    bool failed;
};

static inline bool series_is_time_in_total(const struct series *series) {
    const struct metric *metric = series->metric;
    return series_is_in_total(series) && metric->main && metric->combine == COMBINE_SUM &&
           !metric_has_alternatives(metric) && metric->each != SAMPLE_WEIGHT && strcmp(metric->unit, UNIT_TIME) == 0;
}

/* Each function that gives a pointer sets `failed` when memory is short. */

/* Finds it, or makes one of `size` bytes. */
void *summing_entry(struct summing *summing, struct hash_set *set, struct pool *pool, struct summing_key key,
                    size_t size);
/* The same for all threads of a process in one run. */
uint64_t summing_process(const struct label_set *labels);
/* The summary's own copy. It accepts NULL. */
const char *summing_text(struct summing *summing, const char *text);
/* Where a thread's figures go. `runtime` may be NULL. */
struct summary_case *summing_case(struct summing *summing, const struct label_set *labels, const char *runtime,
                                  bool joins_ranks);
/* A construct of that case, which may be NULL. */
struct summary_construct *summing_construct(struct summing *summing, struct summary_case *sums,
                                            const struct path *path);

/* Adds the paths that are CONSTRUCT_CALL. */
void summing_add_ranks(struct summing *summing);

#endif
