#include "snapshot/gather.h"

#include "snapshot/node_figures.h"

#include <math.h>
#include <stdlib.h>

#define OUTSIDE_PATH "(outside zones)"

/* What fencing a call of a few nanoseconds may add to it or hide, as a standard deviation. */
#define HOT_CLOCK_ERROR_NS 1.5

static uint64_t hash_pair(const void *one, const void *other) {
    return hash_combine((uintptr_t)one, (uintptr_t)other);
}

static bool is_at_same_place(const void *item, const void *key) {
    const struct series *one = ((const struct zone_entry *)item)->series, *other = key;
    return one->labels == other->labels && one->path == other->path;
}

static bool is_open(const struct gathering *gathering, const struct node *node) {
    return hash_set_find(&gathering->open_nodes, hash_pointer(node), hash_is_key, node);
}

static bool is_skipped(const struct gathering *gathering, const struct path *path) {
    return hash_set_find(&gathering->skipped_paths, hash_pointer(path), hash_is_key, path);
}

/* A counter holds a skipped call's part until that call ends; a hot zone's tally has the calls that never ended. */
static int64_t settled_tally(struct gathering *gathering, const struct node *node, uint32_t kind, int64_t tally) {
    const struct zone *owner =
        kind == KIND_COUNTER ? walk_zone(&gathering->walk, walk_parent(&gathering->walk, node)) : NULL;
    if (owner && LOAD(owner->skips_left))
        return LOAD(((const struct counter *)node)->kept);
    if (kind == KIND_HOT)
        return (int64_t)((uint64_t)tally - LOAD(node->abandoned) - is_open(gathering, node));
    return tally;
}

static uint64_t calls_of(const struct node_figures *figures, uint32_t kind) {
    return kind == KIND_HOT ? (uint64_t)figures->tally : figures->measures.distribution.moments.count;
}

static struct node_figures read_node(struct gathering *gathering, const struct node *node, uint32_t kind) {
    struct node_figures figures;
    struct walk *walk = &gathering->walk;
    walk_fail(walk, node_figures_copy(&figures, walk->arena, arena_offset_of(walk->arena, node), kind));
    if (walk->status == 0)
        figures.tally = settled_tally(gathering, node, kind, figures.tally);
    /* No timed call has followed these, to show them as a gap. */
    if (!is_open(gathering, node))
        figures.gaps.sum += figures.untimed_ticks;
    struct snapshot_history *history = gathering->request->history;
    uint64_t calls = calls_of(&figures, kind);
    if (walk->status == 0 && history)
        walk_fail(walk, history->keep_only_change(history, gathering->thread, node, &figures));
    figures.calls_so_far = calls;
    figures.calls_before = calls - calls_of(&figures, kind);
    return figures;
}

static void note_pooled_part(struct gathering *gathering, struct series *series) {
    series->pooled = true;
    if (hash_set_find(&gathering->pooled_series, hash_pointer(series), hash_is_key, series))
        return;
    struct pooled_part part = {series, series->measures.distribution.moments.sum.high};
    walk_fail(&gathering->walk, ARRAY_PUSH(&gathering->pooled_parts, part)
                                    ? hash_set_add(&gathering->pooled_series, hash_pointer(series), series)
                                    : -ENOMEM);
}

/* The threads that shared one record followed one another, but their spans may have begun long before. */
static void find_pooled_chains(struct gathering *gathering) {
    for (size_t i = 0; i < gathering->pooled_parts.count; i++) {
        const struct pooled_part *part = &gathering->pooled_parts.items[i];
        const struct distribution *samples = &part->series->measures.distribution;
        part->series->chain =
            fmax(part->series->chain, part->series->overlaps ? samples->max : samples->moments.sum.high - part->before);
    }
    gathering->pooled_parts.count = 0;
    hash_set_free(&gathering->pooled_series);
}

static struct series *series_at(struct gathering *gathering, const struct path *path, const struct metric *metric) {
    struct profile *profile = gathering->walk.profile;
    if (gathering->walk.status < 0)
        return NULL;
    struct series *series = profile_series(profile, gathering->labels,
                                           path ? path : profile_path(profile, NULL, OUTSIDE_PATH, NULL), metric);
    if (!series)
        walk_fail(&gathering->walk, -ENOMEM);
    else if (gathering->role == THREAD_MARKS)
        series->overlaps = true;
    else if (gathering->role == THREAD_POOLED)
        note_pooled_part(gathering, series);
    return series;
}

/* What marks record is about the stretch since the previous one, and no call. */
static const struct metric *declare(struct gathering *gathering, struct metric like) {
    like.each = gathering->role == THREAD_MARKS ? SAMPLE_INTERVAL : like.each;
    return profile_metric(gathering->walk.profile, &like);
}

static struct zone_entry *zone_entry(const struct gathering *gathering, const struct label_set *labels,
                                     const struct path *path) {
    return hash_set_find(&gathering->zone_entries, hash_pair(labels, path), is_at_same_place,
                         &(struct series){.labels = labels, .path = path});
}

static struct series *zone_series(const struct gathering *gathering, const struct label_set *labels,
                                  const struct path *path) {
    const struct zone_entry *entry = zone_entry(gathering, labels, path);
    return entry ? entry->series : NULL;
}

static void clip_nested(struct measures *measures) {
    if (measures->nested.high > measures->distribution.moments.sum.high)
        measures->nested = measures->distribution.moments.sum;
    if (measures->nested.high < 0)
        measures->nested = wide_of(0);
}

static void warn_of_span_and_zone(struct walk *walk, const struct path *path) {
    walk_fail(walk, profile_note(walk->profile, NOTE_WARNING,
                                 "\"%.200s\" is both a span and a zone, so its row mixes them and is in no total; "
                                 "rename one",
                                 path->name));
}

/* The nearest zone that this thread was really in, which under stint_adopt is not the one that the path shows. */
static const struct node *enclosing_zone(struct walk *walk, const struct node *node) {
    while ((node = walk_parent(walk, node)) && !kind_is_zone(node->kind))
        continue;
    return node;
}

static struct zone_entry *add_entry(struct gathering *gathering, const struct node *node, struct series *series) {
    struct walk *walk = &gathering->walk;
    const struct node *outer = node->kind == KIND_SPAN ? NULL : enclosing_zone(walk, node);
    struct zone_entry *entry = pool_allocate(&walk->pool, sizeof *entry);
    const struct zone_entry *around = outer ? zone_entry(gathering, series->labels, walk_path(walk, outer)) : NULL;
    struct snapshot_history *history = gathering->request->history;
    if (entry) {
        *entry = (struct zone_entry){series, gathering->newest_entry,
                                     .children = history ? history->child_costs(history, node) : NULL};
        entry->children = entry->children ? entry->children : &entry->own_children;
        entry->siblings = around ? around->children : outer && history ? history->child_costs(history, outer) : NULL;
    }
    if (entry && hash_set_add(&gathering->zone_entries, hash_pair(series->labels, series->path), entry) == 0)
        return gathering->newest_entry = entry;
    walk_fail(walk, -ENOMEM);
    return NULL;
}

/* Frees the distribution. NULL where there is nothing to add. */
static struct zone_entry *add_zone(struct gathering *gathering, const struct node *node, struct measures *measures) {
    struct walk *walk = &gathering->walk;
    if (gathering->request->open_zones != OPEN_ZONES_IGNORED)
        measures->open += LOAD(node->abandoned) + LOAD(node->suspended) + is_open(gathering, node);
    bool is_empty = measures->distribution.moments.count == 0 && measures->open == 0;
    struct series *series =
        is_empty ? NULL : series_at(gathering, walk_path(walk, node), declare(gathering, metric_call_time));
    struct zone_entry *entry = series ? zone_entry(gathering, series->labels, series->path) : NULL;
    if (series) {
        if (!entry)
            entry = add_entry(gathering, node, series);
        else if (node->kind != KIND_MARK && series->overlaps != (node->kind == KIND_SPAN))
            warn_of_span_and_zone(walk, series->path);
        series->overlaps |= node->kind == KIND_SPAN;
        walk_fail(walk, measures_merge(&series->measures, measures));
    }
    distribution_free(&measures->distribution);
    return entry;
}

static struct cost_figures cost_of(struct gathering *gathering, const struct node *node) {
    const struct zone *zone = walk_zone(&gathering->walk, node);
    return zone ? cost_figures_copy(gathering->walk.arena, zone) : (struct cost_figures){0};
}

static void gather_zone(struct gathering *gathering, const struct node *node, const struct node_figures *figures) {
    struct measures measures = {0};
    walk_fail(&gathering->walk, node_figures_convert(&measures, figures, gathering->tick_ns));
    clip_nested(&measures);
    struct zone_entry *entry = add_zone(gathering, node, &measures);
    if (!entry)
        return;
    gather_slow_calls(gathering, node, figures, entry->series);
    struct cost_figures cost = cost_of(gathering, node);
    double calls = (double)figures->measures.distribution.moments.count;
    entry->inside += (calls * cost.inside + figures->slow_ticks) * gathering->tick_ns;
    entry->outside += calls * (cost.timed - cost.inside) * gathering->tick_ns;
    struct run *run = gathering->request->run;
    run->zone_cost_ns = fmax(run->zone_cost_ns, cost.timed * gathering->tick_ns);
}

static const struct node *chance_sample_of(struct gathering *gathering, const struct node *hot) {
    const struct zone *zone = walk_zone(&gathering->walk, hot);
    return zone ? walk_node(&gathering->walk, LOAD(zone->sample)) : NULL;
}

struct early_cost {
    const struct node *node;
    struct hot_counts counts;
    struct early_cost *outer; /* of the nearest hot zone around it */
    double ticks;
};

static bool is_cost_of(const void *cost, const void *node) {
    return ((const struct early_cost *)cost)->node == node;
}

static struct early_cost *early_cost_of(const struct gathering *gathering, const struct node *node) {
    return hash_set_find(&gathering->early_costs, hash_pointer(node), is_cost_of, node);
}

/* A hot zone's first calls are all timed, and so are those of the hot zones inside it, which makes them longer. */
static void find_early_costs(struct gathering *gathering) {
    struct walk *walk = &gathering->walk;
    for (const struct node *node = NULL; (node = walk_next_node(walk, gathering->thread, node));) {
        const struct zone *zone = node->kind == KIND_HOT ? walk_zone(walk, node) : NULL;
        if (!zone)
            continue;
        struct early_cost *own = pool_allocate(&walk->pool, sizeof *own);
        if (!own || hash_set_add(&gathering->early_costs, hash_pointer(node), own) < 0) {
            walk_fail(walk, -ENOMEM);
            return;
        }
        double slow = (double)LOAD(zone->slow_ticks);
        *own = (struct early_cost){node, {(double)LOAD(node->head.tally), (double)LOAD(zone->count)}, .ticks = slow};
        for (const struct node *around = node; !own->outer && (around = enclosing_zone(walk, around));)
            own->outer = early_cost_of(gathering, around);
        struct cost_figures cost = cost_of(gathering, node);
        double each = fmax(cost.timed - cost.untimed, 0) + slow / fmax(own->counts.certain, 1);
        for (struct early_cost *outer = own->outer; outer; outer = outer->outer)
            outer->ticks += hot_early_timings(outer->counts, own->counts) * each;
    }
}

/* Whether every call that was recorded inside the zone lies in one that was recorded of it. */
static bool holds_all_calls(const struct gathering *gathering, const struct zone *zone) {
    return !is_open(gathering, &zone->node) && !LOAD(zone->node.abandoned) && !LOAD(zone->skipped) &&
           !gathering->request->history;
}

/*
 * An estimate is not in its parent's `inner`; estimates_balance takes it off the parent's self time. The part that lay
 * in calls which were abandoned is taken off the zone further out.
 */
static void add_estimate(struct gathering *gathering, const struct node *node, struct hot_estimate estimate) {
    struct walk *walk = &gathering->walk;
    const struct zone *own = walk_zone(walk, node);
    estimate.holds_its_children = own && holds_all_calls(gathering, own);
    bool is_nearest = true;
    for (double part = 1; part > 0; estimate = (struct hot_estimate){estimate.own, .sum = estimate.sum}) {
        const struct zone *outer = walk_zone(walk, node = enclosing_zone(walk, node));
        struct series *around = outer ? zone_series(gathering, gathering->labels, walk_path(walk, node)) : NULL;
        double counted = around ? (double)around->measures.distribution.moments.count : 0;
        double abandoned = outer && !gathering->request->history ? (double)LOAD(node->abandoned) : 0;
        double all = fmax(1, counted + abandoned + (outer ? (double)LOAD(outer->skipped) : 0));
        estimate.outer = around ? &around->measures : NULL;
        estimate.share = part * counted / all;
        estimate.is_bounded =
            around && is_nearest && estimate.outer != estimate.own && holds_all_calls(gathering, outer);
        if (!ARRAY_PUSH(&gathering->estimates, estimate))
            walk_fail(walk, -ENOMEM);
        part *= abandoned / all;
        is_nearest = false;
    }
}

static void gather_hot(struct gathering *gathering, const struct node *node, const struct node_figures *certain) {
    struct walk *walk = &gathering->walk;
    const struct node *sample = chance_sample_of(gathering, node);
    struct node_figures by_chance = sample ? read_node(gathering, sample, KIND_HOT_SAMPLE) : (struct node_figures){0};
    bool is_real = gathering->process->clock_kind != CLOCK_KIND_REPLACED;
    struct cost_figures cost = cost_of(gathering, node);
    const struct early_cost *early = early_cost_of(gathering, node);
    struct hot_figures hot = {
        .certain = certain,
        .by_chance = &by_chance,
        .calls = certain->tally > 0 ? (uint64_t)certain->tally : 0,
        .inside_ticks = cost.inside,
        .early_ticks = early ? early->ticks : 0,
        .tick_ns = gathering->tick_ns,
        .clock_error_ns = is_real ? HOT_CLOCK_ERROR_NS : 0,
        .elapsed_ns = is_real ? (double)(clock_read_ns(CLOCK_MONOTONIC) - gathering->since_ns) : HUGE_VAL,
    };
    struct measures measures = {0};
    if (walk->status == 0)
        walk_fail(walk, hot_figures_estimate(&measures, &hot));
    double upward_sd = certain->gaps.upward_sd * hot.tick_ns;
    struct hot_estimate estimate = {.sum = measures.distribution.moments.sum.high,
                                    .least = hot_figures_timed_ns(&hot),
                                    .variance = measures.distribution.sum_variance,
                                    .upward_variance = upward_sd * upward_sd};
    struct zone_entry *entry = add_zone(gathering, node, &measures);
    if (entry) {
        gather_slow_calls(gathering, node, certain, entry->series);
        /* The estimate has none of the zone's own cost. */
        double timed =
            (double)(certain->measures.distribution.moments.count + by_chance.measures.distribution.moments.count);
        double untimed = fmax((double)hot.calls - timed - certain->screened_calls, 0);
        entry->inside += certain->slow_ticks * hot.tick_ns;
        entry->outside +=
            (timed * cost.timed + certain->screened_calls * cost.screened + untimed * cost.untimed) * hot.tick_ns;
        estimate.own = &entry->series->measures;
        add_estimate(gathering, node, estimate);
    }
    distribution_free(&by_chance.measures.distribution);
}

/* `like` is for the user's numbers, which declare nothing. */
static const struct metric *metric_of(struct gathering *gathering, const struct node *node, struct metric like) {
    like.name = walk_text(&gathering->walk, node->name);
    if (!like.name) {
        walk_fail(&gathering->walk, -EBADMSG);
        return NULL;
    }
    if (walk_declared_metric(&gathering->walk, node, &like))
        return declare(gathering, like);
    if (name_says_rate(like.name))
        like.better = BETTER_HIGHER;

    return declare(gathering, like);
}

/* What other threads counted during a phase is in their own rows too, so it is not summed further up. */
static void gather_counter(struct gathering *gathering, const struct node *node, int64_t tally) {
    const struct metric *metric =
        metric_of(gathering, node,
                  (struct metric){NULL, UNIT_NONE, BETTER_LOWER, COMBINE_SUM, SAMPLE_CALL, .figure = FIGURE_SUM});
    struct wide amount = wide_of_integer((unsigned __int128)(tally < 0 ? -(__int128)tally : tally));
    amount = tally < 0 ? wide_subtract(wide_of(0), amount) : amount;
    const struct path *own = walk_path(&gathering->walk, node), *path = own;
    do {
        if (is_skipped(gathering, path) || (tally == 0 && !zone_series(gathering, gathering->labels, path)))
            continue;
        struct series *series = series_at(gathering, path, metric);
        if (!series)
            return;
        struct measures *measures = &series->measures;
        measures->distribution.flags = TOTALS_ONLY;
        measures->distribution.moments.sum = wide_add(measures->distribution.moments.sum, amount);
        if (path != own || node->kind == KIND_WINDOW)
            measures->nested = wide_add(measures->nested, amount);
    } while (node->kind == KIND_COUNTER && path && (path = path->parent));
}

static void take_cpu_off_outer_phase(struct gathering *gathering, const struct node *node, const struct metric *cpu,
                                     struct wide sum) {
    struct walk *walk = &gathering->walk;
    const struct node *outer = walk_parent(walk, node);
    while (outer && (outer = walk_parent(walk, outer)) && outer->kind != KIND_PHASE)
        continue;
    const struct series *timed = outer ? zone_series(gathering, gathering->labels, walk_path(walk, outer)) : NULL;
    struct series *series =
        timed && timed->measures.distribution.moments.count ? series_at(gathering, timed->path, cpu) : NULL;
    if (series)
        series->measures.nested = wide_add(series->measures.nested, sum);
}

static void gather_value(struct gathering *gathering, const struct node *node, const struct node_figures *figures) {
    struct walk *walk = &gathering->walk;
    struct metric like = {.unit = UNIT_NONE, .better = BETTER_NEITHER};
    struct series *series = series_at(gathering, walk_path(walk, node), metric_of(gathering, node, like));
    if (!series)
        return;
    struct measures measures = {0};
    walk_fail(walk, node_figures_convert(&measures, figures, 1));
    walk_fail(walk, measures_merge(&series->measures, &measures));
    if (series->metric->role == ROLE_CPU)
        take_cpu_off_outer_phase(gathering, node, series->metric, measures.distribution.moments.sum);
    distribution_free(&measures.distribution);
}

/* A worker's items belong to the zone that it adopted, as its counters do. */
static void gather_adopted(struct gathering *gathering, const struct node *node, struct wide items) {
    struct walk *walk = &gathering->walk;
    const struct path *path = items.high != 0 ? walk_path(walk, node) : NULL;
    struct series *series =
        path && !is_skipped(gathering, path) ? series_at(gathering, path, declare(gathering, metric_call_time)) : NULL;
    if (series)
        series->measures.items = wide_add(series->measures.items, items);
}

/* Its calls count as open, and its own time goes back to the zone around it. */
static void gather_crossed(struct gathering *gathering, const struct node *node, const struct node_figures *figures) {
    const struct node *outer = node;
    while ((outer = enclosing_zone(&gathering->walk, outer)) && LOAD(outer->has_crossed))
        continue;
    struct series *around =
        outer ? zone_series(gathering, gathering->labels, walk_path(&gathering->walk, outer)) : NULL;
    const struct moments *calls = &figures->measures.distribution.moments;
    struct wide own = wide_multiply(wide_subtract(calls->sum, figures->measures.nested), wide_of(gathering->tick_ns));
    if (around && node->kind != KIND_HOT)
        around->measures.nested = wide_subtract(around->measures.nested, own);
    add_zone(gathering, node, &(struct measures){.open = calls_of(figures, node->kind)});
}

static void gather_node(struct gathering *gathering, const struct node *node) {
    uint32_t kind = LOAD(node->kind);
    if ((kind < KIND_COUNTER && kind != KIND_ADOPTED) || kind == KIND_HOT_SAMPLE)
        return;
    struct node_figures figures = read_node(gathering, node, kind);
    if (kind == KIND_ADOPTED) {
        gather_adopted(gathering, node, figures.measures.items);
    } else if (kind_is_zone(kind) && LOAD(node->has_crossed)) {
        gather_crossed(gathering, node, &figures);
    } else if (kind == KIND_HOT) {
        gather_hot(gathering, node, &figures);
    } else if (kind_is_zone(kind)) {
        gather_zone(gathering, node, &figures);
    } else if (kind == KIND_VALUE && figures.measures.distribution.moments.count) {
        gather_value(gathering, node, &figures);
    } else if (figures.tally || kind == KIND_COUNTER) {
        gather_counter(gathering, node, figures.tally);
    }
    distribution_free(&figures.measures.distribution);
}

/* A skipped adoption takes its counts back when it ends, which that of an idle worker may never do. */
static void find_skipped_paths(struct gathering *gathering) {
    struct walk *walk = &gathering->walk;
    for (const struct node *node = NULL; (node = walk_next_node(walk, gathering->thread, node));) {
        const struct adoption *adoption =
            node->kind == KIND_ADOPTED ? arena_view(walk->arena, arena_offset_of(walk->arena, node), sizeof *adoption)
                                       : NULL;
        const struct path *path = adoption && LOAD(adoption->is_skipped) ? walk_path(walk, node) : NULL;
        if (path && !is_skipped(gathering, path))
            walk_fail(walk, hash_set_add(&gathering->skipped_paths, hash_pointer(path), (void *)path));
    }
}

void gather_thread(struct gathering *gathering) {
    struct walk *walk = &gathering->walk;
    const struct node *node = walk_current(walk, gathering->process, gathering->thread);
    for (; node; node = walk_parent(walk, node))
        walk_fail(walk, hash_set_add(&gathering->open_nodes, hash_pointer(node), (void *)node));
    if (!gathering->request->history) {
        find_skipped_paths(gathering);
        find_early_costs(gathering);
    }
    while ((node = walk_next_node(walk, gathering->thread, node)))
        gather_node(gathering, node);
    walk_fail(walk, estimates_balance(gathering->estimates.items, gathering->estimates.count));
    gathering->estimates.count = 0;
    find_pooled_chains(gathering);
    hash_set_free(&gathering->open_nodes);
    hash_set_free(&gathering->skipped_paths);
    hash_set_free(&gathering->early_costs);
}

static bool is_cpu_of_phase(const struct series *series) {
    return series->metric->role == ROLE_CPU && !series->overlaps;
}

/* Each phase has the whole process's CPU time, so those of several threads may hold the same moments. */
static void exclude_shared_cpu(const struct profile *profile, size_t first) {
    const struct series *before = NULL;
    bool is_shared = false;
    for (size_t i = first; i < profile->series.count && !is_shared; i++) {
        const struct series *series = profile->series.items[i];
        if (!is_cpu_of_phase(series))
            continue;
        is_shared =
            series->pooled || (before && before->labels != series->labels &&
                               label_set_value(before->labels, "pid") == label_set_value(series->labels, "pid"));
        before = series;
    }
    for (size_t i = first; i < profile->series.count && is_shared; i++)
        profile->series.items[i]->overlaps |= is_cpu_of_phase(profile->series.items[i]);
}

void gather_finish(struct gathering *gathering, size_t first) {
    const struct profile *profile = gathering->walk.profile;
    exclude_shared_cpu(profile, first);
    for (size_t i = first; i < profile->series.count; i++) {
        struct measures *measures = &profile->series.items[i]->measures;
        const struct series *counter = measures->distribution.flags & TOTALS_ONLY ? profile->series.items[i] : NULL;
        const struct series *zone = counter ? zone_series(gathering, counter->labels, counter->path) : NULL;
        /* A counter's count is its zone's calls. A view adds those of the threads and runs that counted nothing. */
        if (zone) {
            measures->distribution.moments.count = zone->measures.distribution.moments.count;
            measures->open = zone->measures.open;
        } else if (!counter && measures->nested.high != 0) {
            clip_nested(measures);
        }
    }
    overhead_share_out(gathering->newest_entry);
    hash_set_free(&gathering->zone_entries);
    free(gathering->estimates.items);
    free(gathering->pooled_parts.items);
}
