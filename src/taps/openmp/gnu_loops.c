/* The calls that start a loop or sections and fetch their chunks, as libgomp/libgomp_g.h of GCC declares them. */
#include "taps/openmp/gnu_threads.h"
#include "taps/openmp/loops.h"

typedef unsigned long long ull;

/* The schedule that GOMP_loop_start and its kin are given as a number. */
static const char *numbered_schedule(struct callee callee, long schedule) {
    static const char *const names[] = {NULL, "static", "dynamic", "guided"};
    size_t kind = (size_t)schedule & 0xff;
    return kind < COUNT_OF(names) && names[kind] ? names[kind] : loop_runtime_schedule(callee);
}

/* libomp reports the loop's begin and end from within these calls. For libgomp, the calls themselves stand for them. */
__attribute__((noinline)) static struct probe_thread *start(struct callee callee, const void *return_address,
                                                            struct loop_facts facts, unsigned doacross_depth) {
    struct probe_thread *thread = gnu_thread(callee);
    current_level()->doacross_depth = thread ? doacross_depth : 0;
    if (thread)
        loop_begin_scheduling(thread, (struct region_facts){place_of_call(return_address), facts});
    return callee.has_tool_interface ? loop_announce(return_address, facts) : thread;
}

/* A loop that was started along with its region is first heard of when a chunk is asked for. */
__attribute__((noinline)) static struct probe_thread *ask(struct callee callee) {
    struct level *level = current_level();
    if (!UNLIKELY(level->awaits_loop))
        return loop_ask();
    struct probe_thread *thread = gnu_thread(callee);
    if (thread)
        loop_begin_scheduling(thread, level->team->facts);
    return thread;
}

__attribute__((noinline)) static void receive(struct callee callee, struct probe_thread *thread, uint64_t distance) {
    if (!distance && !callee.has_tool_interface)
        loop_receive_end(thread);
    else
        loop_receive(thread, distance ? steps_within(distance - 1, current_level()->step) + 1 : 0);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and lists
/* A chunk's end is just past it, in whichever direction the loop runs. */
#define FETCH(name, version, parameters, arguments, before)               \
    SHARED_ENTRY_POINT(bool, name, version, parameters, RETURN_ADDRESS, { \
        struct probe_thread *thread = before;                             \
        bool has_chunk = next arguments;                                  \
        if (thread)                                                       \
            receive(callee, thread,                                       \
                    !has_chunk      ? 0                                   \
                    : *end < *first ? (ull)*first - (ull)*end             \
                                    : (ull)*end - (ull)*first);           \
        return has_chunk;                                                 \
    })

/* With no `first`, the loop is compiled inline, and the call only sets up its reductions. */
#define START(schedule, step, depth) \
    first ? start(callee, RETURN_ADDRESS, (struct loop_facts){schedule, magnitude((int64_t)(step))}, depth) : NULL

#define NEXT_CALLS(kind, version, ull_version)                                                    \
    FETCH(GOMP_loop_##kind##_next, version, (long *first, long *end), (first, end), ask(callee)); \
    FETCH(GOMP_loop_ull_##kind##_next, ull_version, (ull * first, ull * end), (first, end), ask(callee))

#define CHUNKED_CALLS(kind, version, ull_version, schedule)                                                       \
    FETCH(GOMP_loop_##kind##_start, version, (long from, long to, long step, long chunk, long *first, long *end), \
          (from, to, step, chunk, first, end), START(schedule, step, 0));                                         \
    FETCH(GOMP_loop_ull_##kind##_start, ull_version,                                                              \
          (bool up, ull from, ull to, ull step, ull chunk, ull *first, ull *end),                                 \
          (up, from, to, step, chunk, first, end), START(schedule, step, 0));                                     \
    NEXT_CALLS(kind, version, ull_version)

#define RUNTIME_CALLS(kind, version, ull_version)                                                                 \
    FETCH(GOMP_loop_##kind##_start, version, (long from, long to, long step, long *first, long *end),             \
          (from, to, step, first, end), START(loop_runtime_schedule(callee), step, 0));                           \
    FETCH(GOMP_loop_ull_##kind##_start, ull_version, (bool up, ull from, ull to, ull step, ull *first, ull *end), \
          (up, from, to, step, first, end), START(loop_runtime_schedule(callee), step, 0));                       \
    NEXT_CALLS(kind, version, ull_version)

#define NUMBERED_CALLS(suffix)                                                                                    \
    FETCH(GOMP_loop_##suffix, "GOMP_5.0",                                                                         \
          (long from, long to, long step, long schedule, long chunk, long *first, long *end, void *reductions,    \
           void *memory),                                                                                         \
          (from, to, step, schedule, chunk, first, end, reductions, memory),                                      \
          START(numbered_schedule(callee, schedule), step, 0));                                                   \
    FETCH(GOMP_loop_ull_##suffix, "GOMP_5.0",                                                                     \
          (bool up, ull from, ull to, ull step, long schedule, ull chunk, ull *first, ull *end, void *reductions, \
           void *memory),                                                                                         \
          (up, from, to, step, schedule, chunk, first, end, reductions, memory),                                  \
          START(numbered_schedule(callee, schedule), step, 0))

#define DOACROSS_CALL(prefix, type, kind)                                                                         \
    FETCH(prefix##_doacross_##kind##_start, "GOMP_4.5",                                                           \
          (unsigned depth, type *counts, type chunk, type *first, type *end), (depth, counts, chunk, first, end), \
          START(#kind, 1, depth))

#define DOACROSS_CALLS(prefix, type)                                                                           \
    DOACROSS_CALL(prefix, type, static);                                                                       \
    DOACROSS_CALL(prefix, type, dynamic);                                                                      \
    DOACROSS_CALL(prefix, type, guided);                                                                       \
    FETCH(prefix##_doacross_runtime_start, "GOMP_4.5", (unsigned depth, type *counts, type *first, type *end), \
          (depth, counts, first, end), START(loop_runtime_schedule(callee), 1, depth));                        \
    FETCH(prefix##_doacross_start, "GOMP_5.0",                                                                 \
          (unsigned depth, type *counts, long schedule, type chunk, type *first, type *end, void *reductions,  \
           void *memory),                                                                                      \
          (depth, counts, schedule, chunk, first, end, reductions, memory),                                    \
          START(numbered_schedule(callee, schedule), 1, depth))

/* Each gives the number of a section, or 0. */
#define SECTION_CALL(name, version, parameters, arguments, before)            \
    SHARED_ENTRY_POINT(unsigned, name, version, parameters, RETURN_ADDRESS, { \
        struct probe_thread *thread = before;                                 \
        unsigned section = next arguments;                                    \
        if (thread)                                                           \
            receive(callee, thread, section > 0);                             \
        return section;                                                       \
    })

#define START_SECTIONS start(callee, RETURN_ADDRESS, (struct loop_facts){"sections", 1}, 0)
// NOLINTEND(bugprone-macro-parentheses)

CHUNKED_CALLS(static, "GOMP_1.0", "GOMP_2.0", "static");
CHUNKED_CALLS(dynamic, "GOMP_1.0", "GOMP_2.0", "dynamic");
CHUNKED_CALLS(guided, "GOMP_1.0", "GOMP_2.0", "guided");
CHUNKED_CALLS(nonmonotonic_dynamic, "GOMP_4.5", "GOMP_4.5", "dynamic");
CHUNKED_CALLS(nonmonotonic_guided, "GOMP_4.5", "GOMP_4.5", "guided");
CHUNKED_CALLS(ordered_static, "GOMP_1.0", "GOMP_2.0", "static");
CHUNKED_CALLS(ordered_dynamic, "GOMP_1.0", "GOMP_2.0", "dynamic");
CHUNKED_CALLS(ordered_guided, "GOMP_1.0", "GOMP_2.0", "guided");
RUNTIME_CALLS(runtime, "GOMP_1.0", "GOMP_2.0");
RUNTIME_CALLS(nonmonotonic_runtime, "GOMP_5.0", "GOMP_5.0");
RUNTIME_CALLS(maybe_nonmonotonic_runtime, "GOMP_5.0", "GOMP_5.0");
RUNTIME_CALLS(ordered_runtime, "GOMP_1.0", "GOMP_2.0");
NUMBERED_CALLS(start);
NUMBERED_CALLS(ordered_start);
DOACROSS_CALLS(GOMP_loop, long);
DOACROSS_CALLS(GOMP_loop_ull, ull);

SECTION_CALL(GOMP_sections_start, "GOMP_1.0", (unsigned count), (count), START_SECTIONS);
SECTION_CALL(GOMP_sections2_start, "GOMP_5.0", (unsigned count, void *reductions, void *memory),
             (count, reductions, memory), START_SECTIONS);
SECTION_CALL(GOMP_sections_next, "GOMP_1.0", (void), (), ask(callee));
