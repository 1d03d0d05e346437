/* Adds up the weights of call stacks, and gives each path of their tree one sample. */
#ifndef STINT_SCAN_FORMATS_STACKS_H
#define STINT_SCAN_FORMATS_STACKS_H

#include "scan/formats/formats.h"

/* All zeros is empty. */
struct stacks {
    ARRAY(struct stack_node *) nodes; /* parents before their children */
    struct hash_set index;
    struct pool pool;
};

const struct metric *weight_metric(struct scan_file *file, const char *name, const char *unit, bool main);

/* `leaf` has the path of the innermost frame, a metric and the weight. Each returns 0 or a negative errno. */
int stacks_add(struct scan_file *file, struct stacks *stacks, const struct sample *leaf);
int stacks_emit(struct scan_file *file, struct stacks *stacks);
void stacks_free(struct stacks *stacks);

#endif
