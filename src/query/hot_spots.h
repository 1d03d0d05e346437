/*
 * What stands for a tree of stacks. Of samples, that is the functions with the most self time, the hot paths and the
 * longest waits. Of allocations, it is the functions that matter most by any of their figures, and the paths to them.
 */
#ifndef STINT_QUERY_HOT_SPOTS_H
#define STINT_QUERY_HOT_SPOTS_H

#include "query/table.h"

enum { HOT_FUNCTION_LIMIT = 12, HOT_PATH_LIMIT = 8, HOT_WAIT_LIMIT = 4, HOT_LINE_LIMIT = 3, WAIT_NAMES = 6 };

enum { HEAP_FUNCTION_LIMIT = 8, HEAP_PATH_LIMIT = 4 };

/* In the order of their roles. */
enum heap_tree { HEAP_TREE_ALLOCATIONS, HEAP_TREE_ALLOCATED, HEAP_TREE_PEAK, HEAP_TREE_LEAKED, HEAP_TREES };

struct hot_spot {
    const struct path *path;
    double amount, variance;
    double heap[HEAP_TREES];                  /* of a function that allocates. Its `amount` is then its largest share */
    double sum;                               /* of a function, with all that it calls */
    const struct path *lines[HOT_LINE_LIMIT]; /* of a function: its hottest, and then NULL */
    /* A hot path is a chain of calls that nearly all its time goes down. It starts in `parent`'s last one. */
    const struct path *first;
    const struct hot_spot *parent;
    const struct row_node *node;
};

typedef ARRAY(struct hot_spot) hot_spot_list;

/* One metric's stacks. A hot path follows its parent. */
struct hot_tree {
    const struct metric *metric; /* NULL if it has no row */
    double whole;
    struct hot_spot paths[HOT_PATH_LIMIT];
    size_t path_count;
};

struct hot_heap {
    size_t runs;      /* that the sums are of; 0 if the heap was not counted */
    size_t processes; /* of all those runs */
    double unexplained;
    struct hot_tree trees[HEAP_TREES];
    hot_spot_list functions;
};

/* Of one set of labels. Each list has the largest first. */
struct hot_spots {
    struct hot_tree on_cpu;
    double off_ns, idle_ns; /* of the threads that worked, and of the idle ones */
    size_t idle_threads;
    hot_spot_list functions, waits, idle_waits; /* a wait's path is the last WAIT_NAMES of its stack */
    struct hot_heap heap;
    struct profile names;
};

/* Whether the table has samples or allocations, and its view asks for nothing else. */
bool hot_spots_are_wanted(const struct table *table);
/* From rows with one set of labels. `spots` starts as zeros; free it either way. Returns 0 or -ENOMEM. */
int hot_spots_find(struct hot_spots *spots, struct table *table, struct row *const *rows, size_t count);
void hot_spots_free(struct hot_spots *spots);

#endif
