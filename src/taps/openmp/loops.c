#include "taps/openmp/loops.h"

#include "taps/openmp/entry_points.h"

/* OpenMP 5.2's kinds of loop, which older headers lack. */
enum { WORK_LOOP_STATIC = 10, WORK_LOOP_DYNAMIC, WORK_LOOP_GUIDED, WORK_LOOP_OTHER };

/* So that a long loop shows its chunks while it runs. */
enum { MOST_CHUNK_REPEATS = 255 };

/* In what omp_get_schedule gives. */
#define MONOTONIC_FLAG 0x80000000U

struct fetch {
    bool is_under_way, is_announced;
    const void *return_address;
    struct loop_facts facts;
    uint64_t start;
};

static STINT_THREAD_LOCAL_ struct fetch fetch;

struct probe_thread *loop_announce(const void *return_address, struct loop_facts facts) {
    struct probe_thread *thread = fetch.is_under_way ? NULL : probe_thread();
    if (thread)
        fetch = (struct fetch){true, true, return_address, facts, probe_now(thread)};
    return thread;
}

struct probe_thread *loop_ask(void) {
    struct probe_thread *thread = fetch.is_under_way || !current_level()->loop ? NULL : probe_thread();
    if (!thread)
        return NULL;
    fetch.is_under_way = true;
    if (!state_is_current(thread, OMP_SCHEDULING))
        state_enter(thread, OMP_SCHEDULING, omp_names.states[OMP_SCHEDULING], probe_now(thread));
    return thread;
}

void loop_await_chunk(void) {
    fetch.is_under_way = fetch.is_announced = false;
}

static void record_chunks(struct probe_thread *thread, struct level *level) {
    probe_value(thread, level->loop, omp_names.iterations, (double)level->chunk_size, level->chunk_repeats);
    level->chunk_repeats = 0;
}

__attribute__((flatten)) void loop_receive(struct probe_thread *thread, uint64_t iterations) {
    loop_await_chunk();
    struct level *level = current_level();
    if (!level->loop)
        return;
    if (UNLIKELY(level->chunk_repeats &&
                 (iterations != level->chunk_size || level->chunk_repeats == MOST_CHUNK_REPEATS)))
        record_chunks(thread, level);
    level->chunk_size = iterations;
    level->chunk_repeats += iterations > 0;
    probe_items(level->loop, iterations);
    state_leave(thread, OMP_SCHEDULING, probe_now(thread));
}

void work_end_open(struct probe_thread *thread, struct level *level, uint64_t now) {
    if (level->loop) {
        record_chunks(thread, level);
        if (state_is_current(thread, OMP_SCHEDULING))
            state_leave(thread, OMP_SCHEDULING, now);
        state_leave(thread, OMP_LOOP, now);
    }
    if (level->in_single)
        state_leave(thread, OMP_SINGLE, now);
    level->loop = NULL;
    level->in_single = false;
}

static const char *schedule_of(int kind) {
    return kind == WORK_LOOP_STATIC       ? "static"
           : kind == WORK_LOOP_DYNAMIC    ? "dynamic"
           : kind == WORK_LOOP_GUIDED     ? "guided"
           : kind == ompt_work_sections   ? "sections"
           : kind == ompt_work_distribute ? "distribute"
                                          : NULL;
}

const char *loop_runtime_schedule(struct callee callee) {
    static const char *const names[] = {"runtime", "runtime: static", "runtime: dynamic", "runtime: guided",
                                        "runtime: auto"};
    struct callee getter = callee.has_tool_interface ? CALLEE(omp_get_schedule, LLVM_VERSION, callee.function)
                                                     : CALLEE(omp_get_schedule, "OMP_3.0", callee.function);
    unsigned kind = 0;
    int chunk = 0;
    ((void (*)(unsigned *, int *))getter.function)(&kind, &chunk);
    kind &= ~MONOTONIC_FLAG;
    return names[kind < COUNT_OF(names) ? kind : 0];
}

static void enter_loop(struct probe_thread *thread, struct region_facts facts, bool is_scheduling, uint64_t now) {
    struct level *level = current_level();
    work_end(thread, level, now);
    level->loop = state_enter(thread, OMP_LOOP, site_name(OMP_LOOP, facts.place, facts.loop.schedule), now);
    level->step = facts.loop.step;
    level->chunk_repeats = 0;
    if (level->loop && is_scheduling)
        state_enter(thread, OMP_SCHEDULING, omp_names.states[OMP_SCHEDULING], now);
    if (level->loop && level->thread_number == 0)
        state_count(thread, level->region ? level->region : probe_parent(level->loop), COUNT_LOOPS);
}

void loop_begin_scheduling(struct probe_thread *thread, struct region_facts facts) {
    current_level()->awaits_loop = false;
    enter_loop(thread, facts, true, probe_now(thread));
}

void loop_receive_end(struct probe_thread *thread) {
    loop_await_chunk();
    work_end_open(thread, current_level(), probe_now(thread));
}

static void begin_loop(struct probe_thread *thread, int kind, const void *return_address) {
    const struct team *team = current_level()->team;
    bool is_announced = fetch.is_announced;
    uint64_t now = is_announced ? fetch.start : probe_now(thread);
    struct region_facts facts = {place_of_call(fetch.return_address), fetch.facts};
    if (UNLIKELY(!is_announced)) {
        bool came_with_region = team && (!return_address || return_address == team->return_address);
        facts = came_with_region ? team->facts : (struct region_facts){.place = place_of_call(return_address)};
        facts.loop.schedule = facts.loop.schedule ? facts.loop.schedule : schedule_of(kind);
    }
    enter_loop(thread, facts, is_announced, now);
}

void single_begin(struct probe_thread *thread, bool is_executor, uintptr_t place) {
    struct level *level = current_level();
    if (!is_executor && !level->in_single && !level->loop)
        return;
    uint64_t now = probe_now(thread);
    work_end(thread, level, now);
    if (is_executor)
        level->in_single = state_enter(thread, OMP_SINGLE, site_name(OMP_SINGLE, place, NULL), now) != NULL;
}

__attribute__((flatten)) void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                                      ompt_data_t *task, uint64_t count, const void *return_address) {
    (void)parallel, (void)task, (void)count;
    bool is_single = kind == ompt_work_single_executor || kind == ompt_work_single_other;
    bool is_loop = kind == ompt_work_loop || kind == ompt_work_sections || kind == ompt_work_distribute ||
                   ((int)kind >= WORK_LOOP_STATIC && (int)kind <= WORK_LOOP_OTHER);
    struct probe_thread *thread = is_single || is_loop ? probe_thread() : NULL;
    if (!thread)
        return;
    struct level *level = current_level();
    if (endpoint == ompt_scope_begin && is_loop)
        begin_loop(thread, (int)kind, return_address);
    else if (endpoint == ompt_scope_begin)
        single_begin(thread, kind == ompt_work_single_executor, place_of_call(return_address));
    else if (level->loop || level->in_single)
        work_end_open(thread, level, probe_now(thread));
}
