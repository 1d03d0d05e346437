/* A copy of a tree of stacks, which may be changing or damaged, and the paths that its nodes stand for. */
#ifndef STINT_STACKS_TREE_COPY_H
#define STINT_STACKS_TREE_COPY_H

#include "arena/stacks.h"
#include "snapshot/walk.h"
#include "stacks/functions.h"

struct copied_node {
    const struct stack_node *original;
    struct stack_frame frame;
    struct copied_node *parent;
    double ns, variance;
    double step_ns, correction_ns; /* once it has been fitted: what one sample stood for, and what that added to `ns` */
    /* Once it has been named: */
    bool is_named, is_paused;
    const struct path *path; /* NULL for a root outside all zones */
    uint32_t zone_depth;     /* so many of the path's outer elements are zones */
    const struct call_site *site;
};

/* Set the first three, and free it with free(nodes.items). Failures go to the walk's status. */
struct tree_copy {
    struct walk *walk;
    struct function_index *index;
    const struct process_record *process;
    ARRAY(struct copied_node) nodes; /* in the order of their offsets */
};

/* NULL if the thread is not sampled. */
const struct thread_samples *walk_samples(struct walk *walk, const struct thread *thread);

/* Replaces the nodes. False, with none, if the tree is from before stint_reset. */
bool tree_copy_read(struct tree_copy *copy, const struct stack_tree *tree);
/* The same whenever it is from. */
bool tree_copy_read_all(struct tree_copy *copy, const struct stack_tree *tree);
/* NULL if there is none. */
struct copied_node *tree_copy_find(const struct tree_copy *copy, arena_offset offset);
/* NULL for a pseudo frame. */
const struct call_site *tree_copy_site(struct tree_copy *copy, struct stack_frame frame);
/* Fills in the node's path. False for one that counts for nothing, and after a failure. */
bool tree_copy_name(struct tree_copy *copy, struct copied_node *node);
/*
 * The path for a node that called the allocator, or NULL as above. The C++ library counts as a part of the allocator,
 * so the path ends with the function that called that. `*call` is that function's call, or NULL if it is in no module.
 */
const struct path *tree_copy_name_allocation(struct tree_copy *copy, struct copied_node *node,
                                             const struct site_call **call);

/* The row for a frame that is no code. NULL when memory is short. */
const struct path *pseudo_frame_path(struct profile *profile, const struct path *parent, struct stack_frame frame);

#endif
