/* The sampled stacks of all runs. A function's row has lost its callers, and these say where its time can have gone. */
#ifndef STINT_COMPARE_CALL_TREES_H
#define STINT_COMPARE_CALL_TREES_H

#include "compare/comparison.h"

struct evidence;

/* The self time on the CPU of one stack in one run. A run may have several, as of its threads. */
struct stack_time {
    size_t stack, run;
    double ns, variance;
};

struct call_tree {
    const struct label_set *labels; /* those of its rows */
    ARRAY(size_t) runs[SIDE_COUNT]; /* that were sampled; they rise */
    ARRAY(struct stack_time) times[SIDE_COUNT];
};

struct stack_name {
    const struct path
        *function;   /* its innermost, which is an outermost path that has the name of the function's rows */
    bool is_unnamed; /* of such a function */
};

/* All zeros is empty. Stacks and functions are known by the indices of their paths. */
struct call_trees {
    struct profile stacks;
    ARRAY(struct stack_name) names; /* one for each path */
    ARRAY(struct call_tree) trees;  /* by the index of their labels */
};

/* The function that a path of any profile ends in. NULL when memory is short. */
const struct path *call_trees_function(struct call_trees *trees, const struct path *foreign);
/* Takes the stacks that the view accepts. Returns 0 or -ENOMEM. */
int call_trees_add(struct evidence *evidence, enum side side, size_t pair, const struct profile *profile);
/* NULL if no run with these labels was sampled. */
const struct call_tree *call_trees_find(const struct call_trees *trees, const struct label_set *labels);
/* The place of a run among those of its side. */
size_t call_tree_place(const struct call_tree *tree, enum side side, size_t run);
void call_trees_free(struct call_trees *trees);

static inline double stack_self(const struct series *stack) {
    return wide_subtract(stack->measures.distribution.moments.sum, stack->measures.nested).high;
}

static inline double stack_self_variance(const struct series *stack) {
    return stack->measures.distribution.self ? stack->measures.distribution.self->variance : 0;
}

#endif
