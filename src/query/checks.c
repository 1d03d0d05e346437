#include "query/table_state.h"

#include <stdio.h>
#include <stdlib.h>

/* Each gives the first invariant that is broken, or NULL. */
static const char *path_fault(const struct profile *names, const struct path *path) {
    const struct path *parent = path->parent;
    if (path->index >= names->paths.count || names->paths.items[path->index] != path)
        return "a path stands at its index";
    if (parent && parent->index >= path->index)
        return "a path comes after its parent";
    return path->depth == (parent ? parent->depth + 1 : 1) ? NULL : "a path is one deeper than its parent";
}

static const char *row_node_fault(const struct table *table, const struct row_node *node) {
    const struct row_node *parent = node->parent;
    if (parent && (parent->path != node->path->parent || parent->labels != node->labels))
        return "a node lies under its path's parent, with the same labels";
    if (node->shown && parent && !parent->shown)
        return "a node is shown only with its parent";
    for (const struct row *row = node->rows; row; row = row->next)
        if (row->node != node || row->path != node->path || row->labels != node->labels)
            return "a row has the path and the labels of its node";
    return path_fault(&table->names, node->path);
}

void table_assert_invariants(const struct table *table) {
    for (size_t i = 0; i < table->state->nodes.count; i++) {
        const char *fault = row_node_fault(table, table->state->nodes.items[i]);
        if (fault) {
            fprintf(stderr, "stint: an invariant of the table is broken: %s\n", fault);
            abort();
        }
    }
}
