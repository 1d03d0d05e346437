/* A counter's count is its zone's calls, but its series know only the runs and paths in which it counted. */
#include "table/table_state.h"

#include "profile/intern.h"

#include <errno.h>

/* Of a zone that had no node when they came, as where --metric leaves its time out. */
struct stray_calls {
    const struct label_set *labels;
    const struct path *path;
    uint64_t count;
};

static bool stray_calls_match(const void *item, const void *key) {
    const struct stray_calls *calls = item, *wanted = key;
    return calls->labels == wanted->labels && calls->path == wanted->path;
}

static struct stray_calls *stray_calls_find(const struct table *table, const struct label_set *labels,
                                            const struct path *path) {
    return hash_set_find(&table->state->stray_calls, intern_hash(labels, path, NULL), stray_calls_match,
                         &(struct stray_calls){labels, path, 0});
}

int table_count_calls(struct table *table, const struct label_set *labels, const struct path *path, uint64_t count) {
    struct row_node *node = table_find_node(table, labels, path);
    struct stray_calls *stray = node ? NULL : stray_calls_find(table, labels, path);
    if (node || stray) {
        *(node ? &node->calls : &stray->count) += count;
        return 0;
    }
    if (!(stray = pool_allocate(&table->names.pool, sizeof *stray)))
        return -ENOMEM;
    *stray = (struct stray_calls){labels, path, count};
    return hash_set_add(&table->state->stray_calls, intern_hash(labels, path, NULL), stray);
}

int table_complete_counter(struct table *table, struct row *row) {
    const struct stray_calls *stray = stray_calls_find(table, row->labels, row->path);
    uint64_t calls = row->node->calls + (stray ? stray->count : 0);
    if (calls <= row->measures->distribution.moments.count)
        return 0;
    int status = row_own_measures(row, &table->names.pool);
    if (status == 0)
        row->measures->distribution.moments.count = calls;
    return status;
}
