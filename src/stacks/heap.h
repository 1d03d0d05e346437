/* Each thread's allocations as series. */
#ifndef STINT_STACKS_HEAP_H
#define STINT_STACKS_HEAP_H

#include "snapshot/gather.h"
#include "stacks/path_sums.h"

/* For one snapshot. Start with zeros, and `run_resident` if it is known. */
struct heap_reading {
    double run_resident;       /* the peak of the run's largest process */
    struct hash_set processes; /* by pid */
    struct pool pool;
    const struct label_set *process_labels; /* those of the first thread of the process that is being read */
    double tree_bytes;                      /* of its threads so far */
};

/* NULL if the thread has not allocated. */
const struct stack_tree *walk_heap_tree(struct walk *walk, const struct thread *thread);

/* Call it for each thread, in order. Failures go to the walk's status. */
void heap_add_thread(struct heap_reading *reading, struct gathering *gathering, struct tree_copy *copy,
                     struct path_sums *sums);
void heap_reading_free(struct heap_reading *reading);

#endif
