/* Snapshots of intervals, which only the command takes. */
#include "snapshot/node_figures.h"
#include "snapshot/overhead.h"
#include "snapshot/snapshot.h"

#include <math.h>

struct past_figures {
    const struct node *node;
    uint32_t resets;
    struct node_figures figures;
    struct child_costs children;
};

static bool is_past_of_node(const void *past, const void *node) {
    return ((const struct past_figures *)past)->node == node;
}

void snapshot_history_free(struct snapshot_history *history) {
    for (size_t i = 0; i < history->nodes.capacity; i++) {
        struct past_figures *past = history->nodes.slots[i].item;
        if (past)
            distribution_free(&past->figures.measures.distribution);
    }
    hash_set_free(&history->nodes);
    hash_set_free(&history->weights);
    pool_free(&history->pool);
}

static int node_figures_since(struct node_figures *change, const struct node_figures *now,
                              const struct node_figures *before) {
    const struct distribution *all = &now->measures.distribution, *old = &before->measures.distribution;
    struct distribution *added = &change->measures.distribution;
    if (old->moments.count > all->moments.count || before->measures.first.count > now->measures.first.count)
        return -EBADMSG;
    *change = (struct node_figures){
        .measures = {.distribution = {.moments = moments_without(&all->moments, &old->moments),
                                      .min = all->min,
                                      .max = all->max,
                                      .flags = all->flags},
                     .first = moments_without(&now->measures.first, &before->measures.first),
                     .nested = wide_subtract(now->measures.nested, before->measures.nested),
                     .items = wide_subtract(now->measures.items, before->measures.items)},
        .tally = (int64_t)((uint64_t)now->tally - (uint64_t)before->tally),
        .clock_ticks = now->clock_ticks - before->clock_ticks,
        .slow_ticks = now->slow_ticks - before->slow_ticks,
        .screened_calls = now->screened_calls - before->screened_calls,
        .gaps = {fmax(now->gaps.sum - before->gaps.sum, 0), fmax(now->gaps.squares - before->gaps.squares, 0),
                 fabs(now->gaps.sd - before->gaps.sd), fmax(now->gaps.upward_sd - before->gaps.upward_sd, 0)},
    };
    int status = 0;
    for (size_t i = 0, j = 0; status == 0 && i < all->tallies.count; i++) {
        struct tally tally = all->tallies.items[i];
        while (j < old->tallies.count && old->tallies.items[j].value < tally.value)
            j++;
        uint64_t seen =
            j < old->tallies.count && old->tallies.items[j].value == tally.value ? old->tallies.items[j].count : 0;
        status = distribution_add_tally(added, tally.value, tally.count > seen ? tally.count - seen : 0);
    }
    /* The extremes of an interval are not known. */
    if (status == 0 && old->moments.count == 0)
        status = distribution_add_self_times(added, all->self);
    if (old->moments.count > 0 && added->tallies.count > 0) {
        added->min = fmin(fmax(added->tallies.items[0].value, all->min), all->max);
        added->max = fmin(fmax(added->tallies.items[added->tallies.count - 1].value, all->min), all->max);
        added->flags |= all->flags & ESTIMATED_QUANTILES ? ESTIMATED_EXTREMES : 0;
    }
    return status;
}

static int keep_only_change(struct snapshot_history *history, const struct thread *thread, const struct node *node,
                            struct node_figures *figures) {
    struct past_figures *past = hash_set_find(&history->nodes, hash_pointer(node), is_past_of_node, node);
    if (!past) {
        past = pool_allocate(&history->pool, sizeof *past);
        if (!past || hash_set_add(&history->nodes, hash_pointer(node), past) < 0)
            return -ENOMEM;
    }
    uint32_t resets = LOAD(thread->resets);
    bool was_reset = past->resets != resets ||
                     past->figures.measures.distribution.moments.count > figures->measures.distribution.moments.count;
    struct node_figures change = {0};
    int status = node_figures_since(&change, figures, was_reset ? &(struct node_figures){0} : &past->figures);
    distribution_free(&past->figures.measures.distribution);
    *past = (struct past_figures){node, resets, *figures, was_reset ? (struct child_costs){0} : past->children};
    *figures = change;
    return status;
}

static struct child_costs *child_costs(struct snapshot_history *history, const struct node *node) {
    struct past_figures *past = hash_set_find(&history->nodes, hash_pointer(node), is_past_of_node, node);
    return past ? &past->children : NULL;
}

int snapshot_take_interval(const struct snapshot_request *request, struct profile *profile) {
    request->history->keep_only_change = keep_only_change;
    request->history->child_costs = child_costs;
    return snapshot_take(request, profile);
}
