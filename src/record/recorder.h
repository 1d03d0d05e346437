/* The process's one recorder, which all copies of the library share. */
#ifndef STINT_RECORD_RECORDER_H
#define STINT_RECORD_RECORDER_H

#include "arena/arena.h"
#include "os/guards.h"
#include "os/this_thread.h"
#include "record/counters.h"
#include "record/handover.h"

#include <pthread.h>

struct probe_zone;

struct recorder {
    struct lock lock; /* for whatever makes a record; never taken on the hot path */
    uint32_t started, off;
    uint32_t copies;              /* of the library, that have yet to reach their destructor */
    void (*report_at_exit)(void); /* that of a copy with tables, if there is one; the last copy to exit calls it */
    struct arena arena;
    bool has_reader;          /* `stint run` made the arena, and reports */
    struct handover handover; /* to a `stint run` whose arena it cannot join */
    bool has_other_layout;    /* the process also holds a copy that cannot share this recorder */
    bool forked;              /* so the main thread may end zones that its parent began */

    uint32_t clock_kind;
    uint64_t (*replaced_clock)(void);
    struct clock_point origin;
    uint64_t start_ticks, start_cpu_ns;

    uint64_t skip;
    long rank;
    uint64_t standard_error; /* which file that was at the start */
    FILE *log;
    const char *output, *view; /* NULL where the variable is not set */
    const char *folder;        /* where it started; NULL if unknown */
    pid_t output_owner;        /* any other process adds a suffix to the file's name */
    char whole[32];            /* the run that the files of the owner and of its children are parts of */

    struct name_table *names;
    uint32_t name_count;
    bool has_counters, has_phases, has_warned_of_names;
    uint64_t checked_names; /* how many there were at the latest look at whether they repeat */
    struct process_labels labels;

    struct process_record *process;        /* NULL until a thread records, unless the process is a rank */
    char inherited_name[THREAD_NAME_SIZE]; /* what a thread is called that nobody has named */
    pthread_key_t thread_key;
    uint32_t thread_state; /* the bits that all threads have */
    uint32_t thread_count, finished_count;
    struct thread *newest_thread, *free_threads;
    struct watches watches;
    void (*thread_begins)(void), (*thread_ends)(void); /* see probe_follow_threads */
    bool (*disown_call)(const struct probe_zone *);    /* see probe_offer_calls */

    uint64_t reset_ticks, reset_cpu_ns;
    int64_t reset_resident; /* if it `has_phases` */

    struct lock index_lock; /* for what stint_read keeps */
    struct lock marks_lock;
    struct thread *marks;
    uint64_t mark_ticks, mark_cpu_ns;
};

/* Valid once recorder_start has returned true. */
extern struct recorder *recorder;

/* Starts it if need be. False under STINT=off, if there is no arena, or when called from within its own start. */
bool recorder_start(void);

/* Sets `recorder` to that of the first copy that has this layout. That copy and this one then stay loaded for good. */
void copies_find_recorder(void);

uint64_t recorder_ticks(void);
double recorder_tick_ns(void);

static inline void *recorder_at(arena_offset offset) {
    return arena_at(&recorder->arena, offset);
}

static inline arena_offset recorder_offset(const void *record) {
    return arena_offset_of(&recorder->arena, record);
}

static inline void recorder_count_drop(void) {
    __atomic_fetch_add(&recorder->arena.header->dropped, 1, __ATOMIC_RELAXED);
}

#endif
