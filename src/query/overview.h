/* A table of states in a few lines: one for each region, and one for each state over all its sites. */
#ifndef STINT_QUERY_OVERVIEW_H
#define STINT_QUERY_OVERVIEW_H

#include "query/table.h"

/* A region from wherever it was reached, or a state, under one set of labels. Sums are means for one run. */
struct overview_line {
    const struct label_set *labels;
    const struct path *element;
    size_t group_rank;
    double calls, time, share;
    double weight; /* the time of its namesakes under all labels together */
    bool is_estimated;
    /* Of a region. A region inside it has its own times, but is in its wall and its imbalance. */
    double by_category[CATEGORY_OVERHEAD + 1], wall;
    double busiest, mean; /* of the threads' work */
    /* Of a state. */
    enum category category;
    struct row *pooled;
};

typedef ARRAY(struct overview_line *) overview_lines;

/* All zeros is empty. */
struct overview {
    const struct metric *metric; /* NULL if the table is shown without an overview */
    overview_lines regions;      /* the largest first, each with all its sets of labels */
    overview_lines states;       /* by their labels, and then the largest first */
    size_t group_count;
    bool has_several_runs;
    struct hash_set index;
};

/* False if the view asks for particular rows or columns. */
bool overview_is_wanted(const struct view *view);
/* It stays empty if the table has no states, or none is wanted. Returns 0 or -ENOMEM. */
int overview_make(struct overview *overview, struct table *table);
void overview_free(struct overview *overview);

#endif
