/*
 * Sampled stacks, summed in trees. A thread's record has two: the thread writes its time on a CPU from a signal
 * handler, and the command writes where it waits. Anyone may read them at any moment. Nothing here waits for a lock,
 * unless it is told that it may.
 */
#ifndef STINT_ARENA_STACKS_H
#define STINT_ARENA_STACKS_H

#include "arena/arena.h"
#include "base/stack_frame.h"

/* A frame's `module` is the offset of one of these. Where it is 0, its `address` is an enum pseudo_frame. */
struct stack_module {
    uint64_t stamp; /* see places.h; 0 if there is no such file */
    uint32_t length;
    char path[];
};

enum pseudo_frame {
    PSEUDO_UNKNOWN_CODE,
    PSEUDO_ZONE,   /* outermost. `function` is the offset of the node that was current */
    PSEUDO_PAUSED, /* the same while stint_enable had turned recording off */
    PSEUDO_INCOMPLETE,
    PSEUDO_WAIT, /* innermost. `function` is the system call */
    PSEUDO_READY,
    PSEUDO_UNSAMPLED,
};

struct stack_node {
    struct stack_frame frame;
    arena_offset parent, children; /* the children form a binary tree, by the bits of their frames' hashes */
    arena_offset siblings[2];
    arena_offset folds_to; /* an ancestor that takes its place, where it closes a cycle of recursion */
    union {
        uint64_t ns;       /* of the samples that ended here */
        arena_offset site; /* in a tree of allocations; see heap.h */
    };
    uint64_t variance; /* of `ns`, in ns times µs */
};

enum { STACK_BLOCK_NODES = 85, STACK_LOG_ENTRIES = 255 };

struct stack_block {
    arena_offset next;
    uint32_t count;
    struct stack_node nodes[STACK_BLOCK_NODES];
};

/* For a timeline: each sample, in order. */
struct stack_log {
    arena_offset next;
    uint32_t count;
    struct stack_log_entry {
        uint64_t end_ns; /* on CLOCK_MONOTONIC */
        uint32_t us;
        arena_offset node;
    } entries[STACK_LOG_ENTRIES];
};

struct stack_tree {
    arena_offset roots, first_block, last_block, first_log, last_log;
    uint32_t unlogged;
    uint32_t may_wait;    /* for the arena's lock, since its writer is no signal handler */
    uint64_t reset_ticks; /* the process's, when it was last emptied */
    uint64_t reset_ns;    /* the part of the thread's time that came before that */
};

struct thread_clocks {
    uint64_t life_ns, cpu_ns, ready_ns;
};

struct thread_samples {
    uint32_t id; /* in /proc, of the thread that has the record now; 0 if none has */
    uint64_t period_ns;
    struct thread_clocks origin; /* what to take from that thread's clocks to get the next */
    struct thread_clocks totals; /* of all that have had the record, as far as anyone has seen. They only rise */
    uint64_t unsampled_ns;       /* CPU time that came before the sampler, and is not in the totals */
    uint64_t watched_ready_ns;   /* the part of the total that is in the tree */
    struct stack_tree on_cpu, off_cpu;
};

static inline uint64_t thread_samples_off_cpu(const struct thread_samples *samples) {
    uint64_t life_ns = LOAD(samples->totals.life_ns), cpu_ns = LOAD(samples->totals.cpu_ns);
    return life_ns > cpu_ns ? life_ns - cpu_ns : 0;
}

/* Raises the totals to what the clocks of thread `id` say, unless another has the record by now. */
void thread_samples_settle(struct thread_samples *samples, uint32_t id, struct thread_clocks clocks);
void thread_samples_raise(uint64_t *total, uint64_t clock, uint64_t origin);

/* Each of the functions that add to the arena gives 0 if there is no room just now. */

arena_offset stack_module_add(struct arena *arena, const char *path, bool may_wait);

/* The node of a frame within `parent`, which is 0 for an outermost one. */
arena_offset stack_tree_child(struct arena *arena, struct stack_tree *tree, arena_offset parent,
                              struct stack_frame frame);
/* The node under which the stacks of the thread's current zone lie. */
arena_offset stack_tree_root(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             const struct thread *thread, bool is_whole);
/* The node of a stack under the thread's current zone. `frames` are innermost first. */
arena_offset stack_tree_find(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             const struct thread *thread, const struct stack_frame *frames, size_t count,
                             bool is_whole);
/* Does nothing with node 0. `step_ns` is 0 for a weight that is exact. */
void stack_tree_add(struct arena *arena, arena_offset node, uint64_t ns, uint64_t step_ns);
/* For a timeline. */
void stack_tree_log(struct arena *arena, struct stack_tree *tree, arena_offset node, uint64_t ns, uint64_t now_ns);
/* Empties the tree if stint_reset has been called since the last time. `total_ns` is what it has stood for so far. */
void stack_tree_follow_reset(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             uint64_t total_ns);

#endif
