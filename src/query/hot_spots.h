/* What stands for a tree of sampled stacks: the functions with the most self time, the hot paths and the longest waits.
 */
#ifndef STINT_QUERY_HOT_SPOTS_H
#define STINT_QUERY_HOT_SPOTS_H

#include "query/table.h"

enum { HOT_FUNCTION_LIMIT = 12, HOT_PATH_LIMIT = 8, HOT_WAIT_LIMIT = 4, HOT_LINE_LIMIT = 3, WAIT_NAMES = 6 };

struct hot_spot {
    const struct path *path;
    double time, variance;
    double sum;                               /* of a function, with all that it calls */
    const struct path *lines[HOT_LINE_LIMIT]; /* of a function: its hottest, and then NULL */
    /* A hot path is a chain of calls that nearly all its time goes down. It starts in `parent`'s last one. */
    const struct path *first;
    const struct hot_spot *parent;
    const struct row_node *node;
};

typedef ARRAY(struct hot_spot) hot_spot_list;

/* Of one set of labels. Each list has the largest first, except that a hot path follows its parent. */
struct hot_spots {
    const struct metric *on_cpu;
    double on_ns, off_ns, idle_ns; /* the last two are of the threads that worked, and of the idle ones */
    size_t idle_threads;
    hot_spot_list functions, waits, idle_waits; /* a wait's path is the last WAIT_NAMES of its stack */
    struct hot_spot paths[HOT_PATH_LIMIT];
    size_t path_count;
    struct profile names;
};

/* Whether the table has samples, and its view asks for nothing else. */
bool hot_spots_are_wanted(const struct table *table);
/* From rows with one set of labels. `spots` starts as zeros; free it either way. Returns 0 or -ENOMEM. */
int hot_spots_find(struct hot_spots *spots, struct table *table, struct row *const *rows, size_t count);
void hot_spots_free(struct hot_spots *spots);

#endif
