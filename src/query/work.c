/*
 * What an imbalance compares: whose sums, and how much of each was not work. Threads that wait for each other all take
 * equally long.
 */
#include "query/work.h"

#include "query/mapping.h"

#include <errno.h>
#include <math.h>
#include <string.h>

enum category path_category(const struct path *path) {
    while (path && !path->state)
        path = path->parent;
    return path ? path->state->category : CATEGORY_WORK;
}

const struct path *path_region(const struct path *path) {
    while (path && !path_is_region(path))
        path = path->parent;
    return path;
}

bool construct_is_recursion(const struct path *construct) {
    for (const struct path *outer = construct->parent; outer; outer = outer->parent)
        if (outer->state && outer->name == construct->name && outer->detail == construct->detail)
            return true;
    return false;
}

static double *work_slot(const struct mapping *mapping, const struct path *path, const struct metric *metric) {
    return &mapping->not_work[path->index * mapping->profile->metrics.count + metric->index];
}

void mapping_find_not_work(struct mapping *mapping, const struct mapped_set *set) {
    for (size_t i = 0; i < set->count; i++) {
        const struct series *series = set->series[i];
        if (!series->metric->main || series->metric->combine != COMBINE_SUM || series->overlaps ||
            path_category(series->path) == CATEGORY_WORK)
            continue;
        double own = measures_outside_children(&series->measures).high;
        /* Only a path that the set has will be taken, and so cleared for the next set. */
        for (const struct path *outer = series->path->parent; outer; outer = outer->parent)
            if (profile_find_series(mapping->profile, series->labels, outer, series->metric))
                *work_slot(mapping, outer, series->metric) += own;
    }
}

double mapping_take_not_work(struct mapping *mapping, const struct series *series) {
    double *slot = work_slot(mapping, series->path, series->metric);
    double not_work = fmin(*slot, series->measures.nested.high), sum = series->measures.distribution.moments.sum.high;
    *slot = 0;
    return not_work > 0 && path_category(series->path) == CATEGORY_WORK ? not_work / sum : 0;
}

/* A region in one process, or with a label set's index as `owner`, one thread's part in it. */
struct crew {
    uint64_t owner;
    const struct path *region;
    const struct label_set *labels;
    uint64_t calls;                    /* in a process, those of the threads that start it */
    uint64_t fewest_calls, most_calls; /* of one worker */
    uint64_t starters, workers;
};

static bool crew_matches(const void *item, const void *key) {
    const struct crew *one = item, *other = key;
    return one->owner == other->owner && one->region == other->region;
}

static struct crew *crew_find(const struct hash_set *set, uint64_t owner, const struct path *region) {
    return hash_set_find(set, hash_combine(owner, (uintptr_t)region), crew_matches,
                         &(struct crew){.owner = owner, .region = region});
}

/* Finds or makes one. NULL when memory is short. */
static struct crew *crew_in(struct crews *crews, struct hash_set *set, uint64_t owner, const struct path *region) {
    struct crew *crew = crew_find(set, owner, region);
    if (crew || !(crew = pool_allocate(&crews->pool, sizeof *crew)))
        return crew;
    *crew = (struct crew){.owner = owner, .region = region};
    return hash_set_add(set, hash_combine(owner, (uintptr_t)region), crew) == 0 ? crew : NULL;
}

static uint64_t crews_hash_label(uint64_t hash, const struct label_set *labels, const char *key) {
    const char *value = label_set_value(labels, key);
    return hash_combine(hash, value ? hash_bytes(value, strlen(value)) : 0);
}

/* Only the thread that starts a region forks and joins its team, which is the runtime's overhead directly inside it. */
static bool path_is_fork(const struct path *path) {
    return path->state && path->state->runtime && path->state->category == CATEGORY_OVERHEAD && path->parent &&
           path_is_region(path->parent) && path_construct(path) != CONSTRUCT_CALL;
}

static int crews_add_series(struct crews *crews, const struct series *series) {
    bool is_fork = path_is_fork(series->path);
    if (!series->metric->main || series->overlaps || !(is_fork || path_is_region(series->path)))
        return 0;
    struct crew *part =
        crew_in(crews, &crews->parts, series->labels->index, is_fork ? series->path->parent : series->path);
    if (!part)
        return -ENOMEM;
    part->labels = series->labels;
    part->starters |= is_fork;
    part->calls += is_fork ? 0 : series->measures.distribution.moments.count;
    return 0;
}

static uint64_t crews_process(const struct crews *crews, const struct label_set *labels) {
    return crews_hash_label(crews->processes[labels->index], labels, "run");
}

static int crews_add_part(struct crews *crews, const struct crew *part) {
    struct crew *crew = crew_in(crews, &crews->regions, crews_process(crews, part->labels), part->region);
    if (!crew)
        return -ENOMEM;
    if (part->starters) {
        crew->starters++;
        crew->calls += part->calls;
        return 0;
    }
    crew->fewest_calls = crew->workers++ == 0 || part->calls < crew->fewest_calls ? part->calls : crew->fewest_calls;
    crew->most_calls = part->calls > crew->most_calls ? part->calls : crew->most_calls;
    return 0;
}

int crews_find(struct crews *crews, const struct profile *profile) {
    crews->processes = pool_allocate(&crews->pool, (profile->label_sets.count + 1) * sizeof *crews->processes);
    int status = crews->processes ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < profile->label_sets.count; i++) {
        const struct label_set *labels = profile->label_sets.items[i];
        crews->processes[i] = crews_hash_label(crews_hash_label(0, labels, "rank"), labels, "pid") | 1;
    }
    for (size_t i = 0; !status && i < profile->series.count; i++)
        status = crews_add_series(crews, profile->series.items[i]);
    for (size_t i = 0; !status && i < crews->parts.capacity; i++)
        if (crews->parts.slots[i].item)
            status = crews_add_part(crews, crews->parts.slots[i].item);
    return status;
}

/*
 * An outermost region's only starter keeps its workers. Any other draws them from a pool, and then a worker holds one
 * place only if it was in every team. The starters of a nested region are members of the outer team, and stay apart.
 */
static bool crew_is_unmatched(const struct crew *crew, bool is_nested) {
    if (!crew->starters || !crew->workers || (crew->starters == 1 && !is_nested))
        return false;
    return crew->fewest_calls != crew->calls || crew->most_calls != crew->calls || (is_nested && crew->starters > 1);
}

struct crew_place crews_place(const struct crews *crews, const struct label_set *labels, const struct path *path) {
    struct crew_place place = {0};
    for (const struct path *region = path_region(path), *outer = NULL; region; region = outer) {
        outer = path_region(region->parent);
        const struct crew *crew = crew_find(&crews->regions, crews_process(crews, labels), region);
        const struct crew *part = outer ? NULL : crew_find(&crews->parts, labels->index, region);
        place.is_unmatched |= crew && crew_is_unmatched(crew, outer != NULL);
        place.leads = part && part->starters ? crews->processes[labels->index] : 0;
    }
    return place;
}

void crews_free(struct crews *crews) {
    hash_set_free(&crews->regions);
    hash_set_free(&crews->parts);
    pool_free(&crews->pool);
}
