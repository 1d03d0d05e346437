/* An arena's stacks, as series of a profile and as spans of a timeline. */
#ifndef STINT_STACKS_STACKS_H
#define STINT_STACKS_STACKS_H

#include "snapshot/snapshot.h"
#include "snapshot/walk.h"
#include "stacks/functions.h"

/*
 * A snapshot, or with a history one of an interval, that also has the samples and the allocations. If the run knows its
 * CPU time, what no thread accounts for is added as not sampled. `resident_bytes` is the peak of its largest process,
 * or 0 if that is unknown. Returns 0 or -ENOMEM.
 */
int stacks_take_snapshot(struct function_index *index, const struct snapshot_request *request, double resident_bytes,
                         struct profile *profile);

/* Looks up all functions, so that each is known to share its name or not before any gets a row. */
void stacks_survey(struct function_index *index, struct walk *walk);

/* Times are on CLOCK_MONOTONIC. The spans nest, and each comes before those inside it, by which viewers break ties. */
typedef void stack_span_visitor(void *context, const struct path *path, uint64_t start_ns, uint64_t end_ns);

/* Returns how many of the thread's samples the timeline lacks. Failures go to the walk's status. */
uint64_t stacks_visit_spans(struct function_index *index, struct walk *walk, const struct process_record *process,
                            const struct thread *thread, stack_span_visitor *visit, void *context);

#endif
