/*
 * The calls that may wait, as libgomp/libgomp_g.h of GCC declares them. libomp reports these itself, and places them by
 * their return address, so it gets them by a tail call.
 */
#include "taps/openmp/gnu_threads.h"
#include "taps/openmp/loops.h"
#include "taps/openmp/waits.h"

#define PLACE place_of_call(RETURN_ADDRESS)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
#define AROUND(arguments, before, after)                  \
    {                                                     \
        struct probe_thread *thread = gnu_thread(callee); \
        if (!thread) {                                    \
            next arguments;                               \
            return;                                       \
        }                                                 \
        before;                                           \
        next arguments;                                   \
        after;                                            \
    }

#define BARRIER_CALL(name, version, parameters, arguments)       \
    ENTRY_POINT(void, name, version, parameters, RETURN_ADDRESS, \
                AROUND(arguments, barrier_begin(thread, PLACE, probe_now(thread)), wait_end(OMP_BARRIER)))

#define CANCELLABLE_BARRIER_CALL(name)                            \
    ENTRY_POINT(bool, name, "GOMP_4.0", (void), RETURN_ADDRESS, { \
        struct probe_thread *thread = gnu_thread(callee);         \
        if (!thread)                                              \
            return next();                                        \
        barrier_begin(thread, PLACE, probe_now(thread));          \
        bool is_cancelled = next();                               \
        wait_end(OMP_BARRIER);                                    \
        return is_cancelled;                                      \
    })

#define TASKWAIT_CALL(name, version, parameters, arguments, remark) \
    ENTRY_POINT(void, name, version, parameters, RETURN_ADDRESS,    \
                AROUND(arguments, taskwait_begin(thread, PLACE, remark, probe_now(thread)), wait_end(OMP_TASKWAIT)))

#define ACQUIRE(arguments, kind) AROUND(arguments, mutex_request(thread, kind, PLACE), mutex_acquire(kind))

#define MUTEX_CALL(name, parameters, arguments, kind) \
    ENTRY_POINT(void, name, "GOMP_1.0", parameters, RETURN_ADDRESS, ACQUIRE(arguments, kind))

#define CRITICAL_END_CALL(name, parameters, arguments) \
    ENTRY_POINT(void, name, "GOMP_1.0", parameters, RETURN_ADDRESS, AROUND(arguments, , wait_end(OMP_CRITICAL)))

/* Only in this version: the older one has another type of lock, and programs without OpenMP have stubs with none. */
#define LOCK_CALL(name)                                                                   \
    DEFINE_ENTRY_POINT(entry_##name, void, name, "OMP_3.0", (void *lock), RETURN_ADDRESS, \
                       ACQUIRE((lock), ompt_mutex_lock))
// NOLINTEND(bugprone-macro-parentheses)

BARRIER_CALL(GOMP_barrier, "GOMP_1.0", (void), ());
BARRIER_CALL(GOMP_loop_end, "GOMP_1.0", (void), ());
BARRIER_CALL(GOMP_sections_end, "GOMP_1.0", (void), ());
BARRIER_CALL(GOMP_single_copy_end, "GOMP_1.0", (void *data), (data));
CANCELLABLE_BARRIER_CALL(GOMP_barrier_cancel);
CANCELLABLE_BARRIER_CALL(GOMP_loop_end_cancel);
CANCELLABLE_BARRIER_CALL(GOMP_sections_end_cancel);

TASKWAIT_CALL(GOMP_taskwait, "GOMP_2.0", (void), (), NULL);
TASKWAIT_CALL(GOMP_taskwait_depend, "GOMP_5.0", (void **dependences), (dependences), NULL);
TASKWAIT_CALL(GOMP_taskgroup_end, "GOMP_4.0", (void), (), "taskgroup");

MUTEX_CALL(GOMP_critical_start, (void), (), ompt_mutex_critical);
MUTEX_CALL(GOMP_critical_name_start, (void **lock), (lock), ompt_mutex_critical);
MUTEX_CALL(GOMP_atomic_start, (void), (), ompt_mutex_atomic);
MUTEX_CALL(GOMP_ordered_start, (void), (), ompt_mutex_ordered);
CRITICAL_END_CALL(GOMP_critical_end, (void), ());
CRITICAL_END_CALL(GOMP_critical_name_end, (void **lock), (lock));

LOCK_CALL(omp_set_lock);
LOCK_CALL(omp_set_nest_lock);
LOCK_CALL(omp_set_lock_);
LOCK_CALL(omp_set_nest_lock_);

ENTRY_POINT(bool, GOMP_single_start, "GOMP_1.0", (void), RETURN_ADDRESS, {
    struct probe_thread *thread = gnu_thread(callee);
    if (!thread)
        return next();
    bool is_executor = next();
    /* Outside all regions, no barrier need ever end it. */
    single_begin(thread, is_executor && omp_self.level, PLACE);
    return is_executor;
});

/* With `copyprivate`, the threads that do not run the block wait for its values in this call. */
ENTRY_POINT(void *, GOMP_single_copy_start, "GOMP_1.0", (void), RETURN_ADDRESS, {
    struct probe_thread *thread = gnu_thread(callee);
    if (!thread)
        return next();
    struct possible_wait wait;
    possible_wait_begin(thread, &wait, OMP_BARRIER, PLACE);
    void *values = next();
    possible_wait_end(&wait, values != NULL);
    if (!values)
        single_begin(thread, true, PLACE);
    return values;
});

ENTRY_POINT(void, GOMP_taskgroup_reduction_register, "GOMP_5.0", (void *reductions), RETURN_ADDRESS,
            AROUND((reductions), regions_count(thread, COUNT_REDUCTIONS), ));

/* It waits for the construct's tasks, and then for the team. */
ENTRY_POINT(void, GOMP_workshare_task_reduction_unregister, "GOMP_5.0", (bool is_cancelled), RETURN_ADDRESS,
            AROUND((is_cancelled),
                   (regions_count_for_team(thread, COUNT_REDUCTIONS), barrier_begin(thread, PLACE, probe_now(thread))),
                   wait_end(OMP_BARRIER)));

/* The wait in a doacross loop has an argument for each loop of the nest. In a deeper nest it is not timed. */
enum { MOST_DOACROSS_LOOPS = 8 };

// NOLINTBEGIN(bugprone-macro-parentheses): it defines functions
#define DOACROSS_WAIT_CALL(name)                                                                                      \
    static void time_##name(long i1, long i2, long i3, long i4, long i5, long i6, long i7, long i8) {                 \
        struct callee callee = CALLEE(name, "GOMP_4.5", RETURN_ADDRESS);                                              \
        void (*next)(long, ...) = (void (*)(long, ...))callee.function;                                               \
        ACQUIRE((i1, i2, i3, i4, i5, i6, i7, i8), ompt_mutex_ordered)                                                 \
    }                                                                                                                 \
    FORWARDING_ENTRY_POINT(name, "GOMP_4.5", {                                                                        \
        unsigned depth = current_level()->doacross_depth;                                                             \
        return depth && depth <= MOST_DOACROSS_LOOPS ? (void *)time_##name : CALLEE(name, "GOMP_4.5", NULL).function; \
    })
// NOLINTEND(bugprone-macro-parentheses)

DOACROSS_WAIT_CALL(GOMP_doacross_wait);
DOACROSS_WAIT_CALL(GOMP_doacross_ull_wait);
