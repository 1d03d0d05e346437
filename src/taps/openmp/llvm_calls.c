/* The calls that clang makes to the runtime, as openmp/runtime/src/kmp.h of LLVM declares them. */
#include "taps/openmp/entry_points.h"
#include "taps/openmp/loops.h"
#include "taps/openmp/runtime.h"
#include "taps/openmp/tasks.h"
#include "taps/openmp/waits.h"

struct ident {
    int32_t reserved, flags;
};

enum { IDENT_SECTIONS = 0x400, SCHEDULE_KIND_BITS = 0xff, ORDERED_OFFSET = 32 };

enum schedule_kind {
    STATIC_CHUNKED = 33,
    STATIC,
    DYNAMIC,
    GUIDED,
    RUNTIME,
    AUTO,
    STATIC_SIMD = 45,
    GUIDED_SIMD,
    RUNTIME_SIMD,
    DISTRIBUTE_CHUNKED = 91,
    DISTRIBUTE
};

static inline const char *schedule_name(struct callee callee, const struct ident *source, int32_t schedule) {
    int kind = schedule & SCHEDULE_KIND_BITS;
    if (source && source->flags & IDENT_SECTIONS)
        return "sections";
    bool is_ordered = kind >= STATIC_CHUNKED + ORDERED_OFFSET && kind <= AUTO + ORDERED_OFFSET;
    switch (is_ordered ? kind - ORDERED_OFFSET : kind) {
    case STATIC_CHUNKED:
    case STATIC:
    case STATIC_SIMD:
        return "static";
    case DYNAMIC:
        return "dynamic";
    case GUIDED:
    case GUIDED_SIMD:
        return "guided";
    case RUNTIME:
    case RUNTIME_SIMD:
        return loop_runtime_schedule(callee);
    case AUTO:
        return "auto";
    case DISTRIBUTE_CHUNKED:
    case DISTRIBUTE:
        return "distribute";
    default:
        return NULL;
    }
}

/* Bounds are inclusive, and wide enough for each of the four types that a loop may count in. */
static uint64_t iterations_between(__int128 first, __int128 last, int64_t step) {
    __int128 distance = step < 0 ? first - last : last - first;
    return distance < 0 ? 0 : steps_within((uint64_t)distance, magnitude(step)) + 1;
}

/* One call gives a thread all its chunks of a static loop: the first, and another after each stride. */
static uint64_t static_share(int32_t schedule, uint64_t chunk, uint64_t remaining, uint64_t stride) {
    int kind = schedule & SCHEDULE_KIND_BITS;
    bool recurs = (kind == STATIC_CHUNKED || kind == DISTRIBUTE_CHUNKED) && stride;
    uint64_t rest = recurs ? remaining % stride : remaining;
    return (recurs ? remaining / stride * chunk : 0) + (rest < chunk ? rest : chunk);
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
/* The record of the source lies in the calling module, even after a tail call. */
#define LLVM_CALL(type, name, parameters, ...) ENTRY_POINT(type, name, LLVM_VERSION, parameters, source, __VA_ARGS__)
#define OBSERVE(name, statement) \
    FORWARDING_ENTRY_POINT(name, LLVM_VERSION, statement; return CALLEE(name, LLVM_VERSION, a1).function)

#define ANNOUNCE_LOOP loop_announce(RETURN_ADDRESS, (struct loop_facts){schedule_name(callee, source, schedule), 1})

#define LOOP_CALLS(suffix, type, step_type)                                                                            \
    LLVM_CALL(void, __kmpc_for_static_init_##suffix,                                                                   \
              (struct ident * source, int32_t id, int32_t schedule, int32_t * is_last, type * first, type * last,      \
               step_type * stride, step_type step, step_type chunk),                                                   \
              {                                                                                                        \
                  type end = *last;                                                                                    \
                  struct probe_thread *thread = ANNOUNCE_LOOP;                                                         \
                  next(source, id, schedule, is_last, first, last, stride, step, chunk);                               \
                  if (thread)                                                                                          \
                      loop_receive(thread, static_share(schedule, iterations_between(*first, *last, step),             \
                                                        iterations_between(*first, end, step),                         \
                                                        steps_within(magnitude(*stride), magnitude(step))));           \
              });                                                                                                      \
    LLVM_CALL(                                                                                                         \
        void, __kmpc_dispatch_init_##suffix,                                                                           \
        (struct ident * source, int32_t id, int32_t schedule, type first, type last, step_type step, step_type chunk), \
        {                                                                                                              \
            struct probe_thread *thread = ANNOUNCE_LOOP;                                                               \
            next(source, id, schedule, first, last, step, chunk);                                                      \
            if (thread)                                                                                                \
                loop_await_chunk();                                                                                    \
        });                                                                                                            \
    LLVM_CALL(int, __kmpc_dispatch_next_##suffix,                                                                      \
              (struct ident * source, int32_t id, int32_t * is_last, type * first, type * last, step_type * step), {   \
                  struct probe_thread *thread = loop_ask();                                                            \
                  int has_chunk = next(source, id, is_last, first, last, step);                                        \
                  if (thread)                                                                                          \
                      loop_receive(thread, has_chunk ? iterations_between(*first, *last, step ? *step : 1) : 0);       \
                  return has_chunk;                                                                                    \
              })
// NOLINTEND(bugprone-macro-parentheses)

LOOP_CALLS(4, int32_t, int32_t);
LOOP_CALLS(4u, uint32_t, int32_t);
LOOP_CALLS(8, int64_t, int64_t);
LOOP_CALLS(8u, uint64_t, int64_t);

/* A region is placed by its body, because the call that forks it is often a jump that leaves no return address. */
OBSERVE(__kmpc_fork_call, regions_announce((uintptr_t)a3, (struct loop_facts){0}));
OBSERVE(__kmpc_fork_teams, regions_announce((uintptr_t)a3, (struct loop_facts){0}));

/* The tool interface does not report a reduction that is done with atomic operations. */
static void count_reduction(void (*count)(struct probe_thread *, enum count)) {
    struct probe_thread *thread = runtime_start_recording() ? probe_thread() : NULL;
    if (thread)
        count(thread, COUNT_REDUCTIONS);
}

OBSERVE(__kmpc_reduce, count_reduction(regions_count_for_team));
OBSERVE(__kmpc_reduce_nowait, count_reduction(regions_count_for_team));

ENTRY_POINT(void *, __kmpc_taskred_init, LLVM_VERSION, (int id, int count, void *items), RETURN_ADDRESS, {
    count_reduction(regions_count);
    return next(id, count, items);
});

LLVM_CALL(void *, __kmpc_omp_task_alloc,
          (struct ident * source, int32_t id, int32_t flags, size_t size, size_t shared_size, void *body), {
              tasks_announce(place_of_call(RETURN_ADDRESS));
              return next(source, id, flags, size, shared_size, body);
          });

/* Nor does it report this wait. */
LLVM_CALL(void, __kmpc_doacross_wait, (struct ident * source, int32_t id, const int64_t *iteration), {
    struct probe_thread *thread = probe_thread();
    if (thread)
        mutex_request(thread, ompt_mutex_ordered, place_of_call(RETURN_ADDRESS));
    next(source, id, iteration);
    if (thread)
        mutex_acquire(ompt_mutex_ordered);
});
