#include "scan/formats/stacks.h"

#include <stdlib.h>

enum { NODE_LIMIT = 1000000 };

struct node_key {
    const struct path *path;
    const struct metric *metric;
    const struct label_set *labels;
};

struct stack_node {
    struct node_key key;
    struct stack_node *parent;
    double self, nested;
};

const struct metric *weight_metric(struct scan_file *file, const char *name, const char *unit, bool main) {
    return scan_metric(
        file, &(struct metric){name, unit, BETTER_LOWER, COMBINE_SUM, SAMPLE_WEIGHT, FIGURE_SUM, .main = main});
}

static bool node_matches(const void *node, const void *key) {
    return memcmp(node, key, sizeof(struct node_key)) == 0;
}

/* NULL after a failure. */
static struct stack_node *find_node(struct scan_file *file, struct stacks *stacks, struct node_key key) {
    uint64_t hash = hash_bytes(&key, sizeof key);
    struct stack_node *node = hash_set_find(&stacks->index, hash, node_matches, &key), *parent = NULL;
    if (node)
        return node;
    if (key.path->parent &&
        !(parent = find_node(file, stacks, (struct node_key){key.path->parent, key.metric, key.labels})))
        return NULL;
    if (stacks->nodes.count == NODE_LIMIT) {
        scan_fail(file, E2BIG, "the stacks have more than %d different paths, which is the limit", NODE_LIMIT);
        return NULL;
    }
    if (!(node = pool_allocate(&stacks->pool, sizeof *node)))
        return NULL;
    *node = (struct stack_node){key, parent, 0, 0};
    return ARRAY_PUSH(&stacks->nodes, node) && hash_set_add(&stacks->index, hash, node) == 0 ? node : NULL;
}

int stacks_add(struct scan_file *file, struct stacks *stacks, const struct sample *leaf) {
    struct node_key key = {leaf->path, leaf->metric, leaf->labels};
    struct stack_node *node = key.path && key.metric ? find_node(file, stacks, key) : NULL;
    if (!node)
        return scan_fail(file, ENOMEM, "out of memory"); /* an earlier failure keeps its message */
    node->self += leaf->value;
    return 0;
}

int stacks_emit(struct scan_file *file, struct stacks *stacks) {
    for (size_t index = stacks->nodes.count; index-- > 0;) {
        const struct stack_node *node = stacks->nodes.items[index];
        if (node->parent)
            node->parent->nested += node->self + node->nested;
    }
    int status = 0;
    for (size_t index = 0; index < stacks->nodes.count && status == 0; index++) {
        const struct stack_node *node = stacks->nodes.items[index];
        status = scan_emit(file, &(struct sample){node->key.path, node->key.metric, node->key.labels,
                                                  .value = node->self + node->nested, .nested = node->nested});
    }
    return status;
}

void stacks_free(struct stacks *stacks) {
    free(stacks->nodes.items);
    hash_set_free(&stacks->index);
    pool_free(&stacks->pool);
}
