/*
 * All that a tap's module sees of the recorder. Its zones go into the same tree as the user's, so the two nest.
 *
 * A tap makes its names once, takes the calling thread's record at each event, and opens and closes zones on it:
 *
 *     struct probe_thread *thread = probe_thread();
 *     struct probe_zone *zone = thread ? probe_open(thread, name) : NULL;
 *     int result = NEXT(function)(argument);
 *     probe_count(thread, zone, bytes, size);
 *     probe_close(thread, zone);
 *
 * Nothing here may be called before the recorder has started, which it has once probe_thread has given a record or
 * stint_now a time. Only a record's own thread may use it, or another that ends its states while it
 * sleeps. Names and zones last as long as the process. A name is NULL
 * when the arena is full, and what is recorded under it counts as dropped. Times are in ticks. Every function keeps
 * errno, and only probe_suspend calls malloc.
 *
 * A tap may also use the functions of <stint/stint.h>, and the macros LOAD, STORE, UNLIKELY, FAST_PATH, SLOW_PATH and
 * STINT_THREAD_LOCAL_.
 */
#ifndef STINT_RECORD_PROBE_H
#define STINT_RECORD_PROBE_H

#include "arena/calls.h"
#include "arena/places.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/stack_frame.h"
#include "profile/metric.h"

/* A module exports only what has this mark. */
#define TAP_EXPORT __attribute__((visibility("default")))

struct probe_thread;
struct probe_name;
struct probe_zone; /* one path in one thread's tree, with all its calls */

/* ---- Threads and time ---- */

/* The calling thread's record. It starts the recorder if need be. NULL if nothing can be recorded. */
FAST_PATH struct probe_thread *probe_thread(void);
/* Whether stint_enable has turned recording off. No zone opens then. */
FAST_PATH bool probe_is_paused(const struct probe_thread *thread);
/* Names the thread, unless the program has. */
void probe_name_thread(struct probe_thread *thread, const char *name);

/*
 * For a runtime that replaces its threads. The calling thread ends its record, if it has one, and gets another, which
 * is shown as one thread with `first` and is never pooled. `first` is NULL, or what an earlier call gave for NULL.
 */
struct probe_thread *probe_succeed(struct probe_thread *first);

FAST_PATH uint64_t probe_now(const struct probe_thread *thread);
double probe_tick_ns(void);
/* The moment of the latest stint_reset, or 0. */
FAST_PATH uint64_t probe_reset_time(void);
/* For a main thread that has closed no zone, the start of the process or the latest reset. For any other, now. */
uint64_t probe_unrecorded_since(const struct probe_thread *thread);

/* ---- Names, which declare what is recorded under them. Each copies its texts. ---- */

enum probe_kind {
    PROBE_ZONE,
    PROBE_HOT_ZONE, /* as STINT_HOT: all calls are counted, and a share of the shortest are timed */
    PROBE_SPAN,     /* for probe_span */
};

struct probe_zone_spec {
    enum probe_kind kind;
    const char *text;               /* NULL to name it after the function that starts at `address` */
    uintptr_t address;              /* 0, or code that the command shows as function and line, in the zone's detail */
    const char *detail;             /* NULL, or more for the detail, such as a loop's schedule */
    const struct path_state *state; /* NULL where it declares none */
};

/* With an address it takes microseconds, so keep the result; after dlclose the address may be another module's. */
const struct probe_name *probe_zone_name(const struct probe_zone_spec *spec);
const struct probe_name *probe_counter_name(const struct metric *metric);
const struct probe_name *probe_value_name(const struct metric *metric);
/* The file, and the address in it, of a name that has an address. */
struct place probe_place_of(const struct probe_name *name);

/* ---- Zones ---- */

/* Each opens a child of the current zone. NULL while recording is paused. probe_open_at takes no hot zone. */
FAST_PATH struct probe_zone *probe_open(struct probe_thread *thread, const struct probe_name *name);
struct probe_zone *probe_open_at(struct probe_thread *thread, const struct probe_name *name, uint64_t start);
/* Does nothing with NULL, or a zone that is no longer open, as after fork. Zones inside it are missing their ends. */
void probe_close(struct probe_thread *thread, struct probe_zone *zone);
/* Closes `member` and then its parent `group`, which may be NULL. STINT_SKIP leaves out the same calls of both. */
void probe_close_in_group(struct probe_thread *thread, struct probe_zone *group, struct probe_zone *member);

/*
 * The usual cases of probe_open and probe_close, which need no record. Where one gives false it
 * has changed nothing, and the general form must follow. No argument may be NULL.
 */
FAST_PATH bool probe_try_open(const struct probe_name *name, struct probe_zone **zone);
FAST_PATH bool probe_try_close(struct probe_zone *zone);

/* The innermost open zone, or else the root, which stands for all that is outside zones. */
FAST_PATH struct probe_zone *probe_current(const struct probe_thread *thread);
FAST_PATH struct probe_zone *probe_root(const struct probe_thread *thread);
FAST_PATH struct probe_zone *probe_parent(const struct probe_zone *zone);
FAST_PATH const struct probe_name *probe_name_of(const struct probe_zone *zone);
/* When its open call began; 0 for a root or an adoption. */
FAST_PATH uint64_t probe_start_of(const struct probe_zone *zone);
/* Whether STINT_SKIP leaves out its open call. */
FAST_PATH bool probe_is_skipped(const struct probe_zone *zone);
/* The name of a zone of the user's inside `zone` that still waits for its stint_end, or NULL. */
const char *probe_unended_zone(const struct probe_thread *thread, const struct probe_zone *zone);

/*
 * For the one tap in a process that keeps its own list of open calls. `disown` is asked about a zone of the calling
 * thread. It gives false unless that is the tap's innermost, and else must neither close it nor open its name again.
 */
void probe_offer_calls(bool (*disown)(const struct probe_zone *zone));
/* Takes back that tap's open calls inside `zone`, which is about to end, as if they had never begun. */
void probe_take_back_calls(struct probe_thread *thread, const struct probe_zone *zone);

/* ---- Overhead: what the tap adds to its zones, which views then leave out of self times ---- */

/* Start with `repeat`, which records so many empty calls of a name, by the same code as the program's calls. */
typedef struct calibration probe_calibration;

/* For the tap's slow paths, outside the call's own time. It may run `repeat`, on another record than the thread's. */
FAST_PATH void probe_calibrate(struct probe_thread *thread, const struct probe_name *name,
                               probe_calibration *calibration);
/* Declares that the zone's calls cost that much. */
FAST_PATH void probe_set_cost(struct probe_zone *zone, const probe_calibration *calibration);
/* Around rare work, such as naming a function. */
FAST_PATH uint64_t probe_begin_overhead(const struct probe_thread *thread);
FAST_PATH void probe_end_overhead(struct probe_thread *thread, uint64_t start);

/* ---- Numbers. Each belongs to a zone of the calling thread, and does nothing if that is NULL. ---- */

FAST_PATH void probe_count(struct probe_thread *thread, struct probe_zone *zone, const struct probe_name *counter,
                           int64_t amount);
/* Adds so many samples of a finite number. They are not on the timeline. */
FAST_PATH void probe_value(struct probe_thread *thread, struct probe_zone *zone, const struct probe_name *value,
                           double number, uint64_t times);
FAST_PATH void probe_items(struct probe_zone *zone, uint64_t items);

/* ---- Spans: work that ran beside the threads, and is recorded once it is over ---- */

/* A record for what is no thread, such as a device. The tap lets one thread at a time use it. NULL if there is no room.
 */
struct probe_thread *probe_track(const char *name);
/* Changes at a fork. A child may not use its parent's tracks. */
const void *probe_process(void);

struct probe_span {
    const struct probe_zone *context; /* any thread's zone, to show it under; from stint_context, or NULL */
    const struct probe_name *group;   /* NULL, or a span between the two, whose row is the total of its members */
    const struct probe_name *name;
    uint64_t start, end;
    struct probe_amount {
        const struct probe_name *name; /* of a counter or a value; NULL for none */
        double number;
    } amounts[2];
};

void probe_span(struct probe_thread *track, const struct probe_span *span);

/* ---- Samples: stacks with a weight of CPU time. The command adds where the same threads wait. ---- */

/* Whether the command is reading. It starts the recorder if need be. */
bool probe_has_reader(void);

/*
 * From now on a thread calls `begins` when it gets a record, maybe several times, and `ends` before it gives that up.
 * False, with nothing changed, unless the command is reading. One tap in a process may use it.
 */
bool probe_follow_threads(void (*begins)(void), void (*ends)(void));

struct probe_samples;

/* A thread's own clocks. `now_ns` is CLOCK_MONOTONIC, and `ready_ns` how long it has stood ready without a CPU. */
struct probe_clocks {
    uint64_t now_ns, cpu_ns, ready_ns;
};

/*
 * For `begins`. `id` is the calling thread's in /proc, and `unsampled_ns` the CPU time that it has used so far and that
 * no other record holds. For a program's first thread, that is the whole process's. NULL if there is no room.
 */
struct probe_samples *probe_samples_begin(uint32_t id, struct probe_clocks clocks, uint64_t unsampled_ns,
                                          uint64_t period_ns);
/* For `ends`. */
void probe_samples_end(struct probe_samples *samples, struct probe_clocks clocks);
/* For the exit. `read` gives the clocks of each thread that is still there, or false. */
void probe_samples_settle(bool (*read)(uint32_t id, struct probe_clocks *clocks));
/* Call it before and after dlclose. */
void probe_count_unload(void);

/* A signal handler may call the three below, also one that has interrupted the recorder. */

/* How often probe_count_unload has been called. */
uint32_t probe_unloads(void);
/* The number for a module's frames, until the next dlclose; 0 if there is no room. A handler may not wait for any. */
uint32_t probe_stack_module(const char *path, bool may_wait);

struct probe_sample {
    const struct stack_frame *frames; /* innermost first */
    size_t count;
    bool is_whole;
    uint64_t ns, step_ns; /* its weight, which may be 0, and the steps in which that is known */
    uint64_t cpu_ns;      /* the thread's clock */
};

/* Under the calling thread's current zone. False once the command has stopped reading. */
bool probe_samples_add(struct probe_samples *samples, const struct probe_sample *sample);

/* ---- Allocations, by stack. One tap in a process may record them. ---- */

/* False unless the command is reading. */
bool probe_heap_start(void);
/* Says that the process is counted, even if it never allocates. False if there is no room. */
bool probe_heap_open(void);

struct probe_stack {
    const struct stack_frame *frames; /* outermost first */
    uint32_t *nodes; /* room for one more than the frames. It starts as zeros, and goes from one call to the next */
    size_t count;
    size_t unchanged; /* so many of the frames are those of the previous call */
    bool is_whole;
};

/* The number for the blocks of that stack, under the calling thread's current zone; 0 if there is no room. */
uint32_t probe_heap_site(struct probe_thread *thread, const struct probe_stack *stack);
/*
 * `peak` is the most bytes that had been live in the process just before. The first is for the site's own thread, and
 * the second for any, also one without a record.
 */
void probe_heap_allocate(uint32_t site, uint64_t size, uint64_t peak);
void probe_heap_free(uint32_t site, uint64_t size, uint64_t peak);
/* For one thread at a time, once the process has a site. */
void probe_heap_set_peak(uint64_t peak);
/* The most memory that the process has had resident, and the part that is the tap's own. */
void probe_heap_set_resident(uint64_t bytes);
void probe_heap_add_overhead(int64_t bytes);

/* ---- The re-entry guard, for a tap that a signal handler or the program's own malloc may enter again ---- */

/* Each thread has its own. All zeros is free. */
struct probe_guard {
    uintptr_t held_at;
};

/* False if it is held. A holder that is no longer on the stack was left by siglongjmp, and does not count. */
FAST_PATH bool probe_guard_enter(struct probe_guard *guard, const void *stack_pointer);
/* The same with no call of a function, and false also for such a holder. */
FAST_PATH bool probe_guard_try(struct probe_guard *guard, const void *stack_pointer);
FAST_PATH void probe_guard_leave(struct probe_guard *guard);

/* A lock for the tap's own tables that is safe across fork. False on re-entry. Call nothing else here under it. */
bool probe_lock(void);
void probe_unlock(void);

/* ---- Messages. Equal ones are shown once. ---- */

/* Until a module calls this, the command tells the user that the tap saw nothing. `tap` is its folder's name. */
void probe_announce(const char *tap);
void probe_remark(const char *format, ...) PRINTF_LIKE(1);
void probe_warn(const char *format, ...) PRINTF_LIKE(1);
/* Counts an event that the tap could not record. It may be called at any time. */
void probe_count_drop(void);

/* ---- States: the zones of a runtime that reports what each thread is doing, such as OpenMP ---- */

/*
 * A state has a number below PROBE_STRICT, by which it is left, and need not nest with the user's zones. If one of
 * those is still open inside it, the state ends with that zone. A state whose number has PROBE_STRICT added gives such
 * zones up instead, and no state outside it can be left before it. Each tap has its own numbers: OpenMP's start at 0,
 * and MPI has PROBE_STRICT - 1.
 */
enum { PROBE_STRICT = 64 };

/* NULL if it is not recorded. */
FAST_PATH struct probe_zone *probe_enter_state(struct probe_thread *thread, unsigned state,
                                               const struct probe_name *name, uint64_t now);
/* Ends the innermost such state, if there is one, and all states inside it. */
FAST_PATH void probe_leave_state(struct probe_thread *thread, unsigned state, uint64_t now);
FAST_PATH bool probe_is_in_state(const struct probe_thread *thread, unsigned state);
/* Takes back the calls of all open zones, as if they had never begun. */
void probe_cancel_all(struct probe_thread *thread);

/* What a thread adopted last, which makes the next time quick. All zeros is nothing. */
struct probe_adoption {
    const struct probe_zone *context;
    struct probe_zone *adopted;
};

/* As stint_adopt: the thread's next zones are shown under `context`, which is another thread's. */
FAST_PATH void probe_adopt(struct probe_thread *thread, const struct probe_zone *context, struct probe_adoption *last);
/* Does nothing unless an adoption is the current zone. */
FAST_PATH void probe_end_adoption(struct probe_thread *thread, uint64_t now);

/* A thread's zones that are set aside. All zeros is empty, and the tap frees `items`. */
typedef ARRAY(struct suspended_zone) probe_suspended_zones;

struct probe_suspension {
    struct probe_zone *current; /* NULL if nothing was suspended */
    size_t first;
    uint64_t start;
};

/* Stops the clocks of an open zone and those inside it, and makes its parent current. The last is resumed first. */
FAST_PATH struct probe_suspension probe_suspend(struct probe_thread *thread, probe_suspended_zones *zones,
                                                const struct probe_zone *outermost, uint64_t now);
FAST_PATH void probe_resume(struct probe_thread *thread, probe_suspended_zones *zones,
                            const struct probe_suspension *suspension, uint64_t now);

#include "record/probe/inline.h"

/* The inline code has brought the recorder's own records into view. A tap may not name them. */
#ifndef STINT_PROBE_INSIDE
#undef THREAD
#undef NODE
#undef NAME
#undef ZONE_HANDLE
#pragma GCC poison recorder stint_thread_v1 thread_self thread_unchecked thread_recording thread_prepare
#endif

#endif
