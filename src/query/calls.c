/* A counter's count is its zone's calls, but its series know only the runs and paths in which it counted. */
#include "query/table_state.h"

#include "profile/intern.h"

#include <errno.h>

/* Those of one run, and those of a zone that had no node when they came, as where --metric leaves its time out. */
struct stray_calls {
    const struct label_set *labels;
    const struct path *path;
    uint64_t run; /* 0 for all runs */
    uint64_t count;
};

static bool stray_calls_match(const void *item, const void *key) {
    const struct stray_calls *calls = item, *wanted = key;
    return calls->labels == wanted->labels && calls->path == wanted->path && calls->run == wanted->run;
}

static uint64_t stray_calls_hash(const struct stray_calls *calls) {
    return hash_combine(intern_hash(calls->labels, calls->path, NULL), calls->run);
}

static struct stray_calls *stray_calls_find(const struct table *table, const struct stray_calls *like) {
    return hash_set_find(&table->state->stray_calls, stray_calls_hash(like), stray_calls_match, like);
}

int table_count_calls(struct table *table, const struct label_set *labels, const struct path *path, uint64_t run,
                      uint64_t count) {
    const struct stray_calls like = {labels, path, run, count};
    struct row_node *node = run ? NULL : table_find_node(table, labels, path);
    struct stray_calls *stray = node ? NULL : stray_calls_find(table, &like);
    if (node || stray) {
        *(node ? &node->calls : &stray->count) += count;
        return 0;
    }
    if (!(stray = pool_allocate(&table->names.pool, sizeof *stray)))
        return -ENOMEM;
    *stray = like;
    return hash_set_add(&table->state->stray_calls, stray_calls_hash(stray), stray);
}

static int counter_set_calls(struct table *table, struct row *row, uint64_t run) {
    const struct stray_calls *stray = stray_calls_find(table, &(struct stray_calls){row->labels, row->path, run, 0});
    uint64_t calls = (run ? 0 : row->node->calls) + (stray ? stray->count : 0);
    if (calls <= row->measures->distribution.moments.count)
        return 0;
    int status = row_own_measures(row, &table->names.pool);
    if (status == 0)
        row->measures->distribution.moments.count = calls;
    return status;
}

int table_complete_counter(struct table *table, struct row *row) {
    int status = counter_set_calls(table, row, 0);
    for (size_t i = 0; status == 0 && i < row->parts->runs.count; i++)
        status = counter_set_calls(table, row->parts->runs.items[i], row->parts->runs.items[i]->thread->run);
    return status;
}
