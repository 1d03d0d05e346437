/* Leaving rows out of a finished table, for --depth and --min-share, and for a table that is too long to read. */
#ifndef STINT_QUERY_PRUNING_H
#define STINT_QUERY_PRUNING_H

#include "query/table.h"

enum pruning {
    PRUNE_AS_ASKED, /* only by the view's options */
    PRUNE_IF_LONG,  /* also without them */
    PRUNE_STATES,   /* the same, and unless it is short, the states that lead to nothing of the program's own */
};

struct pruned {
    /* What replaces the table's rows, if any are hidden. A row like a total holds each group's hidden rows. */
    ARRAY(struct row *) rows;
    size_t lines, hidden; /* a name with one set of labels is a line, whatever its metrics */
};

/* Returns 0 or -ENOMEM. `pruned` starts as zeros; free its array either way. */
int table_prune(struct table *table, enum pruning pruning, struct pruned *pruned);

#endif
