/*
 * Worksharing: loops, sections and single. libomp's tool interface tells where a loop begins and ends, and the calls
 * that fetch its chunks tell the rest. Under libgomp those calls tell all.
 */
#ifndef STINT_OPENMP_LOOPS_H
#define STINT_OPENMP_LOOPS_H

#include "taps/openmp/regions.h"

/*
 * One of these comes before each call that starts a loop or fetches a chunk. They give NULL where the call is not to be
 * timed, as when the runtime makes it from within another; otherwise one of the two below follows the call.
 */
struct probe_thread *loop_announce(const void *return_address, struct loop_facts facts);
struct probe_thread *loop_ask(void);

/* `iterations` is 0 when the thread got no chunk. */
void loop_receive(struct probe_thread *thread, uint64_t iterations);
/* The call only prepared the loop, and scheduling goes on into the first fetch. */
void loop_await_chunk(void);

/* Where no tool interface reports the loop, these take the place of loop_announce and of the last loop_receive. */
void loop_begin_scheduling(struct probe_thread *thread, struct region_facts facts);
void loop_receive_end(struct probe_thread *thread);

/* What `schedule(runtime)` stands for now in the callee's runtime, as in "runtime: guided". */
const char *loop_runtime_schedule(struct callee callee);

static inline uint64_t magnitude(int64_t number) {
    return number < 0 ? -(uint64_t)number : (uint64_t)number;
}

/* How many steps lie within `distance`. Most loops are spared the division. */
static inline uint64_t steps_within(uint64_t distance, uint64_t step) {
    return step > 1 ? distance / step : distance;
}

/* Every thread that meets a `single` calls it. */
void single_begin(struct probe_thread *thread, bool is_executor, uintptr_t place);

/* Ends a loop that was cancelled, or one of gcc's `single` blocks, which have no end of their own. */
void work_end_open(struct probe_thread *thread, struct level *level, uint64_t now);

static inline void work_end(struct probe_thread *thread, struct level *level, uint64_t now) {
    if (UNLIKELY(level->loop || level->in_single))
        work_end_open(thread, level, now);
}

void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task, uint64_t count,
             const void *return_address);

#endif
