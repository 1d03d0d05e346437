/* One call of a benchmark's function, on one thread or on several that start each sample together. */
#ifndef STINT_BENCH_THREAD_GROUP_H
#define STINT_BENCH_THREAD_GROUP_H

#include "bench/protocol.h"

/*
 * Called on the calling thread while the others wait: first with NULL, when all are at their loops, and then with each
 * sample and the mean time that its threads were off their CPUs. Returns the iterations of the next one, or 0 to end
 * the loops.
 */
typedef uint64_t sample_handler(void *context, const struct bench_sample *sample, double off_cpu_ns);

/* Fills `ending` with ANSWER_RETURNED, ANSWER_SKIPPED or ANSWER_FAILED. */
void thread_group_run(const struct benchmark *benchmark, size_t size, sample_handler *handler, void *context,
                      struct answer *ending);

#endif
