#include "profile/profile.h"

#include <errno.h>
#include <stdlib.h>

int measures_merge(struct measures *into, const struct measures *from) {
    int status = distribution_merge(&into->distribution, &from->distribution);
    if (status < 0)
        return status;
    moments_merge(&into->first, &from->first);
    into->nested = wide_add(into->nested, from->nested);
    into->overhead += from->overhead;
    into->self_overhead += from->self_overhead;
    into->items = wide_add(into->items, from->items);
    into->open += from->open;
    into->step = step_merge(into->step, from->step);
    return 0;
}

int profile_describe_like(struct profile *profile, const struct path *path, const struct path *foreign) {
    int status = profile_set_position(profile, path, foreign->position);
    return status < 0 ? status : profile_set_state(profile, path, foreign->state);
}

static const struct path *merge_element(struct profile *profile, const struct path *parent,
                                        const struct path *foreign) {
    const struct path *path = profile_path(profile, parent, foreign->name, foreign->detail);
    return profile_describe_like(profile, path, foreign) == 0 ? path : NULL;
}

const struct path *profile_import_path(struct profile *profile, const struct path *foreign) {
    if (foreign->index < profile->paths.count && profile->paths.items[foreign->index] == foreign)
        return foreign;
    const struct path *parent = foreign->parent ? profile_import_path(profile, foreign->parent) : NULL;
    return parent || !foreign->parent ? merge_element(profile, parent, foreign) : NULL;
}

const struct path *profile_map_path(struct profile *profile, path_map *map, const struct path *foreign) {
    if (!ARRAY_EXTEND(map, foreign->index + 1) || !map->items)
        return NULL;
    if (map->items[foreign->index])
        return map->items[foreign->index];
    const struct path *parent = foreign->parent ? profile_map_path(profile, map, foreign->parent) : NULL;
    return map->items[foreign->index] = parent || !foreign->parent ? merge_element(profile, parent, foreign) : NULL;
}

/* All but the series and the participants. */
static int merge_facts(struct profile *into, struct profile *from) {
    int status = 0;
    for (size_t index = 0; status == 0 && index < from->label_keys.count; index++)
        status = profile_import_label_key(into, &from->label_keys.items[index]);
    for (size_t index = 0; status == 0 && index < from->runs.count; index++)
        status = profile_import_run(into, from->runs.items[index]) ? 0 : -ENOMEM;
    for (size_t index = 0; status == 0 && index < from->notes.count; index++)
        status = profile_note(into, from->notes.items[index].kind, "%s", from->notes.items[index].text);
    if (status < 0 || !ARRAY_RESERVE(&into->attachments, into->attachments.count + from->attachments.count))
        return -ENOMEM;
    for (size_t index = 0; index < from->attachments.count; index++)
        into->attachments.items[into->attachments.count++] = from->attachments.items[index];
    from->attachments.count = 0;
    return 0;
}

/* What each of the other profile's things has become, by its index there. */
struct merge_map {
    path_map paths;
    const struct label_set **label_sets;
    const struct metric **metrics;
};

static int merge_map_fill(struct merge_map *map, struct profile *into, const struct profile *from,
                          const struct label *labels, size_t count) {
    map->label_sets = calloc(from->label_sets.count + 1, sizeof *map->label_sets);
    map->metrics = calloc(from->metrics.count + 1, sizeof *map->metrics);
    bool whole = map->label_sets && map->metrics;
    for (size_t index = 0; whole && index < from->paths.count; index++)
        whole = profile_map_path(into, &map->paths, from->paths.items[index]);
    for (size_t index = 0; whole && index < from->label_sets.count; index++)
        whole = (map->label_sets[index] = profile_labels(into, from->label_sets.items[index], labels, count));
    for (size_t index = 0; whole && index < from->metrics.count; index++)
        whole = (map->metrics[index] = profile_metric(into, from->metrics.items[index]));
    return whole ? 0 : -ENOMEM;
}

static int merge_series(struct profile *into, struct series *from, struct merge_map *map) {
    size_t known = into->series.count;
    struct series *series =
        profile_series(into, map->label_sets[from->labels->index], profile_map_path(into, &map->paths, from->path),
                       map->metrics[from->metric->index]);
    if (!series)
        return -ENOMEM;
    series_merge_marks(series, from);
    for (size_t index = 0; from->slowest && index < from->slowest->count; index++)
        if (slow_calls_add(&series->slowest, into, &from->slowest->items[index]) < 0)
            return -ENOMEM;
    if (into->series.count == known)
        return measures_merge(&series->measures, &from->measures);
    series->measures = from->measures;
    from->measures = (struct measures){0};
    return 0;
}

int profile_absorb(struct profile *into, struct profile *from, const struct label *labels, size_t count) {
    if (count == 0 && !into->pool.blocks && into->attachments.count == 0) {
        profile_free(into);
        *into = *from;
        *from = (struct profile){0};
        return 0;
    }
    struct merge_map map = {0};
    int status = merge_facts(into, from);
    if (status == 0)
        status = merge_map_fill(&map, into, from, labels, count);
    for (size_t index = 0; status == 0 && index < from->series.count; index++)
        status = merge_series(into, from->series.items[index], &map);
    for (size_t index = 0; status == 0 && index < from->participants.count; index++) {
        struct participant participant = from->participants.items[index];
        participant.labels = map.label_sets[participant.labels->index];
        status = profile_add_participant(into, participant);
    }
    free(map.paths.items);
    free(map.label_sets);
    free(map.metrics);
    profile_free(from);
    return status;
}
