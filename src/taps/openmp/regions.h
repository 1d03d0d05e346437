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

/* A region's own function and data, in whose place libgomp is handed the team. */
struct gnu_team {
    void *task_reductions; /* libgomp reads them from the first word of the data */
    void (*body)(void *);
    void *data;
    const void *callee;     /* the function of libgomp that started the region; NULL under libomp */
    struct member *primary; /* see gnu_threads.c; NULL if memory was short */
    unsigned depth;         /* how many other teams with workers its primary thread leads */
};

#define CHANGE(field, value) ((field) == (value) ? (void)0 : (void)((field) = (value)))

/* What the primary thread tells the others. It is written with CHANGE, so it stays in their caches. */
struct team {
    _Alignas(CACHE_LINE_BYTES) struct gnu_team gnu;
    const struct probe_name *name;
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
    bool has_own_page;
    bool is_worker, is_forking, is_league, is_hidden, interrupts_serial;
    bool is_ending; /* the closing barrier is over */

    struct probe_adoption adoption;

    bool in_single;
    bool awaits_loop;            /* libgomp has started a loop along with the region, and no chunk was asked for yet */
    unsigned doacross_depth;     /* how many loops libgomp's current nest has; 0 if it is no doacross loop */
    unsigned unrecorded_regions; /* those inside it that still wait for their GOMP_parallel_end */
    struct probe_zone *loop;     /* NULL outside one */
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
    struct possible_wait *possible_wait;
    struct wrapping *spare_wrapping; /* see gnu_tasks.c */
    bool has_serial, is_named;
    bool is_met;         /* it has called libgomp, or worked for it */
    bool is_unreachable; /* it may end without warning, so no other thread may write to region_end */
    bool is_told_of_end; /* the primary thread of its latest region will write there */
    bool has_given_up;   /* there was no memory for a level */
};

extern STINT_THREAD_LOCAL_ struct omp_thread omp_self __attribute__((visibility("hidden")));

static inline struct level *current_level(void) {
    return omp_self.level ? omp_self.level : &omp_self.outermost;
}

/* Puts a thread that is no worker into `omp serial`, unless it is there already or has a zone open. */
void regions_begin_serial(struct probe_thread *thread);
/* The program is about to ask for a region. Forking begins here, and with the first one so does much of the runtime. */
void regions_announce(uintptr_t place, struct loop_facts loop);
/* The calling thread becomes the primary one of a team of at most that size. NULL if memory is short. */
struct level *regions_fork(struct region_facts facts, unsigned most_threads, bool is_league,
                           const void *return_address);
/* The thread, primary or not, begins its part in the region. */
void regions_begin_part(const struct team *team, unsigned team_size, unsigned thread_number);
/* The closing barrier is over. A worker hears of that only at the next fork. */
void regions_pass_last_barrier(struct probe_thread *thread);
/* For a primary thread that learns of the barrier's end and of the region's together. */
void regions_join_at_once(void);
/* The same for a worker, which was told `end`. Another thread may do it while the worker sleeps. `thread` may be NULL.
 */
void regions_leave_as_worker(struct omp_thread *worker, struct probe_thread *thread, uint64_t end);

/* Adds one to a counter of the current region. In the second form, the whole team calls it for one construct. */
static inline void regions_count(struct probe_thread *thread, enum count count) {
    struct probe_zone *region = current_level()->region;
    if (!probe_is_paused(thread))
        state_count(thread, region ? region : probe_current(thread), count);
}

void regions_count_for_team(struct probe_thread *thread, enum count count);

/* For a thread that ends. */
void regions_release_thread(void);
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
