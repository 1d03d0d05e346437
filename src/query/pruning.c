#include "query/pruning.h"

#include "profile/quantity.h"
#include "query/inference/relation.h"
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A table of more lines than the first keeps the names that have a hundredth, and the next largest up to the second. */
enum { PRUNE_ABOVE_LINES = 200, PRUNE_TO_LINES = 50, PRUNE_LEAST_NAMES = 10 };
#define PRUNE_DEFAULT_SHARE 0.01
/* A tree of so many lines follows an overview whole. */
enum { PRUNE_STATES_ABOVE_LINES = 20 };

/* A name is kept or hidden with all its sets of labels, so that no line of a sweep loses some of its points. */
struct pruning_name {
    double weight; /* its largest share with all below it, under any labels */
    bool is_in_table, leads_to_own, is_kept;
};

/* What is hidden under one set of labels. */
struct pruning_group {
    struct row_node *rest;
    struct row *last_rest;
    size_t hidden, last_row;
};

struct pruner {
    struct table *table;
    struct pruning_name *names;   /* by path index */
    struct pruning_group *groups; /* by label set index */
    struct hash_set rests;        /* rows, by labels and metric */
    bool hides_states;
};

/* Infinite for a row that must be seen, or that is no part of anything. */
static double pruning_row_weight(struct table *table, const struct row *row) {
    if (row->failed || row->measures->open || !row_adds_up(row) || metric_has_alternatives(row->metric))
        return INFINITY;
    if (!row->has_sum || !isnan(row->share))
        return row->has_sum ? fmax(fabs(row->share), relation_value(row, STATISTIC_PREDICTED_SHARE)) : 0;
    const struct table_sum *sum = table_sum(table, row->labels, row->metric);
    return sum && sum->whole.high != 0 ? fabs(row->self.high / sum->whole.high) : INFINITY;
}

/*
 * Anything but a state's time and a loop's items, such as a number that the program recorded outside its zones. A
 * rank's calls are its own too, since the overview does not have their sites.
 */
static bool pruning_is_own(const struct row *row) {
    const struct path_state *state = row->path->state;
    if (metric_has_stacks(row->metric))
        return false;
    if (!state || row->metric->main)
        return (!state || state->construct == CONSTRUCT_CALL) && (row->has_sum || row->measures->open);
    return state->construct != CONSTRUCT_LOOP || row->sum.high != row->node->rows->measures->items.high;
}

/* A parent is older than its children, so going backwards sums each tree from its leaves. */
static void pruning_weigh(struct pruner *pruner) {
    const struct table_state *state = pruner->table->state;
    for (size_t i = 0; i < state->nodes.count; i++)
        state->nodes.items[i]->weight = 0;
    for (size_t i = 0; i < pruner->table->rows.count; i++)
        for (const struct path *path = pruner->table->rows.items[i]->is_total ? NULL
                                                                              : pruner->table->rows.items[i]->path;
             path && !pruner->names[path->index].is_in_table; path = path->parent)
            pruner->names[path->index].is_in_table = true;
    for (size_t i = state->nodes.count; i-- > 0;) {
        struct row_node *node = state->nodes.items[i];
        struct pruning_name *name = &pruner->names[node->path->index];
        double own = 0;
        for (const struct row *row = node->rows; row; row = row->next) {
            if (row->metric->main == node->rows->metric->main || metric_is_of_heap(row->metric))
                own = fmax(own, pruning_row_weight(pruner->table, row));
            name->leads_to_own |= !pruner->hides_states || pruning_is_own(row);
        }
        node->weight += own;
        name->weight = fmax(name->weight, node->weight);
        if (node->parent) {
            node->parent->weight += node->weight;
            pruner->names[node->parent->path->index].leads_to_own |= name->leads_to_own;
        }
    }
}

/* Of equal names the older wins, so a parent is always among them before its child. */
static void pruning_keep_largest(struct pruner *pruner) {
    struct pruning_name *largest[PRUNE_TO_LINES];
    size_t count = 0, room = PRUNE_TO_LINES / pruner->table->state->groups.count;
    room = room > PRUNE_LEAST_NAMES ? room : PRUNE_LEAST_NAMES;
    for (struct pruning_name *name = pruner->names; name < pruner->names + pruner->table->names.paths.count; name++) {
        if (!name->is_in_table || !name->leads_to_own || (count == room && name->weight <= largest[room - 1]->weight))
            continue;
        size_t place = count < room ? count++ : room - 1;
        for (; place > 0 && largest[place - 1]->weight < name->weight; place--)
            largest[place] = largest[place - 1];
        largest[place] = name;
    }
    for (size_t i = 0; i < count; i++)
        largest[i]->is_kept = true;
}

static bool pruning_starts_line(const struct table *table, size_t index) {
    struct row *const *rows = table->rows.items;
    return !rows[index]->is_total && (index == 0 || rows[index]->node != rows[index - 1]->node);
}

static size_t pruning_count_lines(const struct table *table, const struct pruning_name *names) {
    size_t lines = 0;
    for (size_t i = 0; i < table->rows.count; i++)
        lines += pruning_starts_line(table, i) && (!names || names[table->rows.items[i]->path->index].leads_to_own);
    return lines;
}

static void pruning_choose(struct pruner *pruner, bool may_shorten) {
    const struct table *table = pruner->table;
    const double rounding = 1e-9;
    bool shortens =
        may_shorten && (!pruner->hides_states || pruning_count_lines(table, pruner->names) > PRUNE_ABOVE_LINES);
    double least = (shortens ? PRUNE_DEFAULT_SHARE : table->view->min_share) * (1 - rounding);
    for (size_t i = 0; i < table->names.paths.count; i++)
        pruner->names[i].is_kept = pruner->names[i].leads_to_own && pruner->names[i].weight >= least &&
                                   (!table->view->depth || table->names.paths.items[i]->depth <= table->view->depth);
    if (shortens)
        pruning_keep_largest(pruner);
}

static bool pruning_is_rest_of(const void *item, const void *key) {
    const struct row *rest = item, *row = key;
    return rest->labels == row->labels && rest->metric == row->metric;
}

/* NULL when out of memory. */
static struct row *pruning_find_rest(struct pruner *pruner, struct pruning_group *group, const struct row *row) {
    struct pool *pool = &pruner->table->names.pool;
    uint64_t hash = hash_combine(hash_pointer(row->labels), row->metric->index);
    struct row *rest = hash_set_find(&pruner->rests, hash, pruning_is_rest_of, row);
    if (rest)
        return rest;
    if (!group->rest && !(group->rest = pool_allocate(pool, sizeof *group->rest)))
        return NULL;
    rest = row_make(pool, row->labels, NULL, row->metric);
    if (!rest || row_own_measures(rest, pool) < 0 || hash_set_add(&pruner->rests, hash, rest) < 0)
        return NULL;
    *(group->last_rest ? &group->last_rest->next : &group->rest->rows) = rest;
    group->last_rest = rest;
    return rest;
}

static int pruning_add_to_rest(struct pruner *pruner, struct pruning_group *group, const struct row *row) {
    if (!row_adds_up(row) || !row->has_sum || !row->in_total)
        return 0;
    struct row *rest = pruning_find_rest(pruner, group, row);
    if (!rest)
        return -ENOMEM;
    rest->node = group->rest;
    rest->is_total = rest->in_total = rest->has_sum = true;
    rest->failed = false;
    rest->self = wide_add(rest->self, wide_of(row_counted(row, row->self.high)));
    rest->overhead = rest->self_overhead += row_counted(row, row->self_overhead);
    rest->sum = wide_add(rest->self, wide_of(rest->overhead));
    rest->share += row->share;
    rest->sum_estimated = rest->self_estimated |= row->self_estimated;
    return 0;
}

static int pruning_emit_rest(struct table *table, const struct pruning_group *group, struct pruned *pruned) {
    struct text name = {0};
    text_add_char(&name, '(');
    quantity_write_count(&name, group->hidden);
    text_add(&name, " more)");
    group->rest->path = profile_path(&table->names, NULL, text_string(&name), NULL);
    group->rest->labels = group->rest->rows->labels;
    bool failed = text_finish(&name) < 0 || !group->rest->path;
    for (struct row *row = group->rest->rows; row && !failed; row = row->next) {
        row->path = group->rest->path;
        failed = !ARRAY_PUSH(&pruned->rows, row);
    }
    return failed ? -ENOMEM : 0;
}

static int pruning_divide(struct pruner *pruner, enum pruning pruning, struct pruned *pruned) {
    struct table *table = pruner->table;
    bool keeps_zone = false;
    int status = 0;
    for (size_t i = 0; !status && i < table->rows.count; i++) {
        const struct row *row = table->rows.items[i];
        struct pruning_group *group = &pruner->groups[row->labels->index];
        if (row->is_total)
            continue;
        group->last_row = i;
        if (pruner->names[row->path->index].is_kept) {
            keeps_zone |= row->metric->each == SAMPLE_CALL;
            continue;
        }
        bool starts_line = pruning_starts_line(table, i);
        group->hidden += starts_line;
        pruned->hidden += starts_line;
        status = pruning_add_to_rest(pruner, group, row);
    }
    /* A script would take such a row for a name, and an overview needs none if no zone follows it. */
    bool shows_rest = pruning != PRUNE_AS_ASKED && (!pruner->hides_states || keeps_zone);
    for (size_t i = 0; !status && pruned->hidden && i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        const struct pruning_group *group = &pruner->groups[row->labels->index];
        if ((row->is_total || pruner->names[row->path->index].is_kept) && !ARRAY_PUSH(&pruned->rows, row))
            return -ENOMEM;
        if (shows_rest && group->rest && group->last_row == i)
            status = pruning_emit_rest(table, group, pruned);
    }
    return status;
}

/* A row that leads by another statistic, such as `max`, may have any share. */
static bool pruning_may_shorten(const struct view *view) {
    enum statistic_kind sort = view->sort.kind;
    bool sorts_by_size = !view->sort.name[0] || strcmp(view->sort.name, "name") == 0 || sort == STATISTIC_SUM ||
                         sort == STATISTIC_SELF || sort == STATISTIC_SHARE;
    return sorts_by_size && !view->top && !view_chooses_pruning(view);
}

int table_prune(struct table *table, enum pruning pruning, struct pruned *pruned) {
    bool may_shorten = pruning != PRUNE_AS_ASKED && pruning_may_shorten(table->view);
    bool is_asked = table->view->depth || table->view->min_share > 0;
    if (!may_shorten && !is_asked)
        return 0;
    pruned->lines = pruning_count_lines(table, NULL);
    if (!is_asked && pruned->lines <= (pruning == PRUNE_STATES ? PRUNE_STATES_ABOVE_LINES : PRUNE_ABOVE_LINES))
        return 0;
    struct pruner pruner = {table, calloc(table->names.paths.count + 1, sizeof *pruner.names),
                            calloc(table->names.label_sets.count + 1, sizeof *pruner.groups),
                            .hides_states = pruning == PRUNE_STATES};
    int status = pruner.names && pruner.groups ? 0 : -ENOMEM;
    if (!status) {
        pruning_weigh(&pruner);
        pruning_choose(&pruner, may_shorten);
        status = pruning_divide(&pruner, pruning, pruned);
    }
    free(pruner.names);
    free(pruner.groups);
    hash_set_free(&pruner.rests);
    return status;
}
