/* Threads' lives, and the parallel regions that they take part in. */
#ifndef STINT_OPENMP_REGIONS_H
#define STINT_OPENMP_REGIONS_H

#include "taps/openmp/sites.h"

#include <omp-tools.h>

/* What the compiler's call to the runtime says of a loop, which the tool interface does not. */
struct loop_facts {
    const char *schedule; /* NULL if unknown */
    uint64_t step;        /* its magnitude */
};

/* The same of a region. */
struct region_facts {
    uintptr_t place;
    struct loop_facts loop; /* where one call starts both the region and its loop */
};

enum { CACHE_LINE_BYTES = 64 };

/* What the primary thread tells the others. It is written only where it changes, so it stays in their caches. */
struct team {
    _Alignas(CACHE_LINE_BYTES) const struct probe_name *name;
    const struct probe_zone *context;
    struct region_facts facts;
    const void *return_address;
    uint64_t **end_times; /* by thread number: where each worker wants to be told when the region ended */
    uint32_t capacity;
    bool is_outermost;
};

/* A thread's part in one region, or outside all. */
struct level {
    struct team own_team;
    const struct team *team;     /* NULL outside regions */
    struct level *outer, *inner; /* an inner one is kept for the next region */
    struct probe_zone *region;   /* NULL if it is not recorded */
    uint32_t thread_number, team_size;
    bool is_worker, is_forking, is_league, is_hidden, interrupts_serial;
    bool is_ending; /* the closing barrier is over */

    struct probe_adoption adoption;

    bool in_single;
    struct probe_zone *loop;                  /* NULL outside one */
    uint64_t step, chunk_size, chunk_repeats; /* equal chunks in a row are recorded together */
    size_t outer_tasks;                       /* how many of the thread's running tasks belong to outer levels */
};

struct omp_thread {
    struct level outermost;
    uint64_t region_end; /* written by the primary thread */
    struct level *level;
    struct region_facts next_region;
    uint64_t next_region_start; /* 0 if unknown */
    size_t running_tasks;
    bool has_serial, is_named;
    bool has_given_up; /* there was no memory for a level */
};

extern STINT_THREAD_LOCAL_ struct omp_thread omp_self __attribute__((visibility("hidden")));

static inline struct level *current_level(void) {
    return omp_self.level ? omp_self.level : &omp_self.outermost;
}

/* Puts a thread that is no worker into `omp serial`, unless it is there already or has a zone open. */
void regions_begin_serial(struct probe_thread *thread);
/* The program is about to ask for a region. Forking begins here, and with the first one so does much of the runtime. */
void regions_announce(struct region_facts facts);
/* The closing barrier is over. A worker hears of that only at the next fork. */
void regions_pass_last_barrier(struct probe_thread *thread);
void regions_forget_parent(void);
/* The runtime reports nothing more. After a hard omp_pause_resource, it starts again without its tool. */
void regions_lose_runtime(void);

void on_thread_begin(ompt_thread_t type, ompt_data_t *data);
void on_thread_end(ompt_data_t *data);
void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *frame, ompt_data_t *parallel, unsigned requested,
                       int flags, const void *return_address);
void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *return_address);
void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, unsigned team_size,
                      unsigned thread_number, int flags);

#endif
