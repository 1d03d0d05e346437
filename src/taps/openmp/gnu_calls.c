/* The calls that gcc and gfortran make to the runtime, as libgomp/libgomp_g.h of GCC declares them. */
#include "taps/openmp/interpose.h"
#include "taps/openmp/runtime.h"
#include "taps/openmp/tasks.h"

typedef unsigned long long ull;

static void announce_region(uintptr_t body, const char *schedule, uintptr_t step) {
    regions_announce((struct region_facts){body, {schedule, magnitude((int64_t)step)}});
    runtime_note_gnu_code();
}

OBSERVE(GOMP_parallel, announce_region(a1, NULL, 0));
OBSERVE(GOMP_parallel_reductions, announce_region(a1, NULL, 0));
OBSERVE(GOMP_parallel_sections, announce_region(a1, "sections", 1));
OBSERVE(GOMP_teams_reg, announce_region(a1, NULL, 0));
OBSERVE(GOMP_task, tasks_announce(a1));
OBSERVE(GOMP_taskloop, tasks_announce(a1));
OBSERVE(GOMP_taskloop_ull, tasks_announce(a1));

/* The schedule that GOMP_loop_start and its kin are given as a number. */
static const char *numbered_schedule(long schedule) {
    static const char *const names[] = {NULL, "static", "dynamic", "guided"};
    size_t kind = (size_t)schedule & 0xff;
    return kind < COUNT_OF(names) && names[kind] ? names[kind] : runtime_schedule();
}

/* The end is just past the chunk, in whichever direction the loop runs. */
static uint64_t iterations_between(__int128 start, __int128 end) {
    uint64_t distance = (uint64_t)(end < start ? start - end : end - start);
    return distance ? steps_within(distance - 1, current_level()->step) + 1 : 0;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
/* Each call ends with `first` and `end`, or has them before its last two; `first` is NULL if it hands out no chunk. */
#define FETCH(name, parameters, arguments, before)                                          \
    TAP_EXPORT bool name parameters {                                                       \
        struct probe_thread *thread = before;                                               \
        bool has_chunk = NEXT(name) arguments;                                              \
        if (thread)                                                                         \
            loop_receive(thread, has_chunk &&first ? iterations_between(*first, *end) : 0); \
        return has_chunk;                                                                   \
    }

#define ANNOUNCE(schedule, step) \
    loop_announce(__builtin_return_address(0), (struct loop_facts){schedule, magnitude((int64_t)(step))})

#define NEXT_CALLS(kind)                                                               \
    FETCH(GOMP_loop_##kind##_next, (long *first, long *end), (first, end), loop_ask()) \
    FETCH(GOMP_loop_ull_##kind##_next, (ull * first, ull * end), (first, end), loop_ask())

#define CHUNKED_CALLS(kind, schedule)                                                                           \
    FETCH(GOMP_loop_##kind##_start, (long from, long to, long step, long chunk, long *first, long *end),        \
          (from, to, step, chunk, first, end), ANNOUNCE(schedule, step))                                        \
    FETCH(GOMP_loop_ull_##kind##_start, (bool up, ull from, ull to, ull step, ull chunk, ull *first, ull *end), \
          (up, from, to, step, chunk, first, end), ANNOUNCE(schedule, step))                                    \
    NEXT_CALLS(kind)

#define RUNTIME_CALLS(kind)                                                                          \
    FETCH(GOMP_loop_##kind##_start, (long from, long to, long step, long *first, long *end),         \
          (from, to, step, first, end), ANNOUNCE(runtime_schedule(), step))                          \
    FETCH(GOMP_loop_ull_##kind##_start, (bool up, ull from, ull to, ull step, ull *first, ull *end), \
          (up, from, to, step, first, end), ANNOUNCE(runtime_schedule(), step))                      \
    NEXT_CALLS(kind)

#define NUMBERED_CALLS(start)                                                                                     \
    FETCH(GOMP_loop_##start,                                                                                      \
          (long from, long to, long step, long schedule, long chunk, long *first, long *end, void *reductions,    \
           void *memory),                                                                                         \
          (from, to, step, schedule, chunk, first, end, reductions, memory),                                      \
          ANNOUNCE(numbered_schedule(schedule), step))                                                            \
    FETCH(GOMP_loop_ull_##start,                                                                                  \
          (bool up, ull from, ull to, ull step, long schedule, ull chunk, ull *first, ull *end, void *reductions, \
           void *memory),                                                                                         \
          (up, from, to, step, schedule, chunk, first, end, reductions, memory),                                  \
          ANNOUNCE(numbered_schedule(schedule), step))

#define DOACROSS_CALLS(prefix, type)                                                               \
    DOACROSS_CALL(prefix##_doacross_static_start, type, "static")                                  \
    DOACROSS_CALL(prefix##_doacross_dynamic_start, type, "dynamic")                                \
    DOACROSS_CALL(prefix##_doacross_guided_start, type, "guided")                                  \
    FETCH(prefix##_doacross_runtime_start, (unsigned depth, type *counts, type *first, type *end), \
          (depth, counts, first, end), ANNOUNCE(runtime_schedule(), 1))

#define DOACROSS_CALL(name, type, schedule)                                         \
    FETCH(name, (unsigned depth, type *counts, type chunk, type *first, type *end), \
          (depth, counts, chunk, first, end), ANNOUNCE(schedule, 1))

#define REGION_CALL(kind, schedule) OBSERVE(GOMP_parallel_loop_##kind, announce_region(a1, schedule, a6))
// NOLINTEND(bugprone-macro-parentheses)

CHUNKED_CALLS(static, "static")
CHUNKED_CALLS(dynamic, "dynamic")
CHUNKED_CALLS(guided, "guided")
CHUNKED_CALLS(nonmonotonic_dynamic, "dynamic")
CHUNKED_CALLS(nonmonotonic_guided, "guided")
CHUNKED_CALLS(ordered_static, "static")
CHUNKED_CALLS(ordered_dynamic, "dynamic")
CHUNKED_CALLS(ordered_guided, "guided")
RUNTIME_CALLS(runtime)
RUNTIME_CALLS(nonmonotonic_runtime)
RUNTIME_CALLS(maybe_nonmonotonic_runtime)
RUNTIME_CALLS(ordered_runtime)
NUMBERED_CALLS(start)
NUMBERED_CALLS(ordered_start)
DOACROSS_CALLS(GOMP_loop, long)
DOACROSS_CALLS(GOMP_loop_ull, ull)

REGION_CALL(static, "static");
REGION_CALL(dynamic, "dynamic");
REGION_CALL(guided, "guided");
REGION_CALL(nonmonotonic_dynamic, "dynamic");
REGION_CALL(nonmonotonic_guided, "guided");
REGION_CALL(runtime, runtime_schedule());
REGION_CALL(nonmonotonic_runtime, runtime_schedule());
REGION_CALL(maybe_nonmonotonic_runtime, runtime_schedule());

/* Each gives the number of a section, or 0. */
static unsigned receive_section(struct probe_thread *thread, unsigned section) {
    if (thread)
        loop_receive(thread, section > 0);
    return section;
}

TAP_EXPORT unsigned GOMP_sections_start(unsigned count) {
    struct probe_thread *thread = ANNOUNCE("sections", 1);
    return receive_section(thread, NEXT(GOMP_sections_start)(count));
}

TAP_EXPORT unsigned GOMP_sections2_start(unsigned count, void *reductions, void *memory) {
    struct probe_thread *thread = ANNOUNCE("sections", 1);
    return receive_section(thread, NEXT(GOMP_sections2_start)(count, reductions, memory));
}

TAP_EXPORT unsigned GOMP_sections_next(void) {
    struct probe_thread *thread = loop_ask();
    return receive_section(thread, NEXT(GOMP_sections_next)());
}
