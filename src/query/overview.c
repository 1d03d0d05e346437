#include "query/overview.h"

#include "profile/intern.h"
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

bool overview_is_wanted(const struct view *view) {
    return !view->statistics.count && !view->metrics.count && !view->filter && !view->sort.name[0] && !view->top &&
           !view->flat && !view->callers && !view->across && !view->speedup && !view->model && !view->total &&
           !view->histogram && !view_names(&view->by, "thread") && !view_chooses_pruning(view);
}

struct overview_entry {
    const overview_lines *list;
    struct overview_line line;
};

static bool overview_entry_matches(const void *item, const void *key) {
    const struct overview_entry *one = item, *other = key;
    return one->list == other->list && one->line.labels == other->line.labels &&
           one->line.element == other->line.element;
}

/* Finds or makes one. With no labels it is in no list, and holds the weight of its namesakes. */
static struct overview_line *overview_line(struct overview *overview, struct table *table, overview_lines *list,
                                           const struct label_set *labels, const struct path *element) {
    struct overview_entry key = {list, {.labels = labels, .element = element}};
    uint64_t hash = intern_hash(list, labels, element);
    struct overview_entry *entry = hash_set_find(&overview->index, hash, overview_entry_matches, &key);
    if (entry || !element)
        return entry ? &entry->line : NULL;
    key.line.group_rank = labels ? table_group(table, labels)->rank : 0;
    entry = intern_add(&table->names, &overview->index, hash, &key, sizeof key);
    return entry && (!labels || ARRAY_PUSH(list, &entry->line)) ? &entry->line : NULL;
}

static int overview_add_to_region(struct overview *overview, struct table *table, const struct row *row, double runs) {
    const struct path *region = path_region(row->path);
    if (!region)
        return 0;
    struct overview_line *line = overview_line(overview, table, &overview->regions, row->labels,
                                               profile_path(&table->names, NULL, region->name, region->detail));
    if (!line)
        return -ENOMEM;
    double self = row_counted(row, row->self.high) / runs;
    line->time += self;
    line->is_estimated |= row->self_estimated;
    line->share += row->share;
    line->by_category[path_category(row->path)] += self;
    if (region != row->path)
        return 0;
    line->calls += (double)row->measures->distribution.moments.count / runs;
    if (construct_is_recursion(region))
        return 0;
    const struct thread_sums *threads = &row->parts->threads;
    for (size_t i = 0; i < threads->walls.count; i++)
        line->wall += threads->walls.items[i] / runs;
    line->wall += row_is_undivided(row) ? row->sum.high / runs : 0;
    if (threads->most > 1) {
        line->busiest += threads->some_pooled || threads->some_unmatched ? NAN : threads->busiest;
        line->mean += threads->means;
    }
    return 0;
}

static int overview_add_to_state(struct overview *overview, struct table *table, const struct row *row, double runs) {
    struct pool *pool = &table->names.pool;
    struct overview_line *line = overview_line(overview, table, &overview->states, row->labels,
                                               profile_path(&table->names, NULL, row->path->name, NULL));
    if (line && !line->pooled)
        line->pooled = row_make(pool, row->labels, line->element, row->metric);
    if (!line || !line->pooled || row_own_measures(line->pooled, pool) < 0)
        return -ENOMEM;
    line->category = row->path->state->category;
    line->is_estimated |= row->self_estimated;
    line->calls += (double)row->measures->distribution.moments.count / runs;
    line->time += row_counted(row, row->self.high) / runs;
    line->share += row->share;
    return measures_merge(line->pooled->measures, row->measures);
}

static int overview_by_weight(const void *left_address, const void *right_address) {
    const struct overview_line *left = *(struct overview_line *const *)left_address;
    const struct overview_line *right = *(struct overview_line *const *)right_address;
    if (left->element == right->element)
        return order_of(left->group_rank, right->group_rank);
    return left->weight != right->weight ? (left->weight < right->weight) - (left->weight > right->weight)
                                         : order_of(left->element->index, right->element->index);
}

static int overview_by_labels(const void *left, const void *right) {
    int order = order_of((*(struct overview_line *const *)left)->group_rank,
                         (*(struct overview_line *const *)right)->group_rank);
    return order ? order : overview_by_weight(left, right);
}

static int overview_sort(struct overview *overview, struct table *table, overview_lines *list,
                         int (*compare)(const void *, const void *)) {
    for (size_t i = 0; i < list->count; i++) {
        struct overview_line *all = overview_line(overview, table, list, NULL, list->items[i]->element);
        if (!all)
            return -ENOMEM;
        all->time += list->items[i]->time;
    }
    for (size_t i = 0; i < list->count; i++)
        list->items[i]->weight = overview_line(overview, table, list, NULL, list->items[i]->element)->time;
    array_sort(list->items, list->count, sizeof *list->items, compare);
    return 0;
}

static bool overview_takes(const struct overview *overview, const struct row *row) {
    return row->metric == overview->metric && row->has_sum && row->in_total;
}

/* `runs` is by the index of a label set. The row that is in the most runs tells how many there were. */
static int overview_fill(struct overview *overview, struct table *table, size_t *runs) {
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        size_t own = row_is_undivided(row) ? 1 : row->parts->threads.walls.count, *most = &runs[row->labels->index];
        if (!overview_takes(overview, row))
            continue;
        overview->group_count += *most == 0;
        overview->has_several_runs |= own > 1;
        *most = own > *most ? own : *most;
    }
    int status = 0;
    for (size_t i = 0; !status && i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        if (!overview_takes(overview, row))
            continue;
        status = overview_add_to_region(overview, table, row, (double)runs[row->labels->index]);
        if (!status && row->path->state)
            status = overview_add_to_state(overview, table, row, (double)runs[row->labels->index]);
    }
    status = status ? status : overview_sort(overview, table, &overview->regions, overview_by_weight);
    return status ? status : overview_sort(overview, table, &overview->states, overview_by_labels);
}

int overview_make(struct overview *overview, struct table *table) {
    if (!table->state->has_states || !overview_is_wanted(table->view))
        return 0;
    for (size_t i = 0; i < table->rows.count && !overview->metric; i++) {
        const struct row *row = table->rows.items[i];
        if (row->path->state && row->metric->main && row->metric->each == SAMPLE_CALL && row_adds_up(row) &&
            row->has_sum && row->in_total)
            overview->metric = row->metric;
    }
    size_t *runs = calloc(table->names.label_sets.count + 1, sizeof *runs);
    int status = runs ? overview_fill(overview, table, runs) : -ENOMEM;
    free(runs);
    return status;
}

void overview_free(struct overview *overview) {
    for (size_t i = 0; i < overview->states.count; i++)
        if (overview->states.items[i]->pooled && overview->states.items[i]->pooled->measures)
            row_free(overview->states.items[i]->pooled);
    free(overview->regions.items);
    free(overview->states.items);
    hash_set_free(&overview->index);
}
