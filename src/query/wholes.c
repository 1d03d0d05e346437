/*
 * A call belongs to the interval in which it ends, so one interval cannot tell which of its calls lie inside others.
 * Where a view pools a name's paths, the parts of a run are therefore put together before they go into the table.
 */
#include "query/mapping.h"

#include <errno.h>
#include <string.h>

static bool tells_apart(const struct view *view, const struct run *run, const char *key) {
    return view_keeps_label(view, run, key) || (view->across && strcmp(view->across, key) == 0);
}

bool table_waits_for_whole(const struct table *table, const struct run *run) {
    const struct view *view = table->view;
    for (size_t i = 0; run && run->interval_ns > 0 && i < view->where.count; i++)
        if (strcmp(view->where.items[i].label, INTERVAL_LABEL) == 0)
            return false;
    return run && run->whole && (view->flat || view->columns.count) && !tells_apart(view, run, "run") &&
           !(run->interval_ns > 0 && tells_apart(view, run, INTERVAL_LABEL));
}

const struct label_set *labels_of_whole(struct profile *profile, const struct label_set *labels,
                                        const struct run *part) {
    return profile_labels_without(profile, labels, (const char *[]){INTERVAL_LABEL}, part->interval_ns > 0);
}

int mapping_keep_part(struct mapping *mapping, const struct mapped_set *set) {
    struct table *table = mapping->table;
    struct profile *wholes = &table->state->wholes;
    struct run facts = *set->run;
    facts.id = facts.whole;
    const struct label_set *labels = labels_of_whole(wholes, set->foreign, set->run);
    facts.interval_ns = 0;
    labels = labels ? profile_run_labels(wholes, labels, profile_import_run(wholes, &facts)) : NULL;
    int status = labels ? 0 : -ENOMEM;
    if (!status && set->is_participant)
        status = profile_add_participant(wholes, (struct participant){labels, set->start_ns, set->end_ns});
    for (size_t i = 0; !status && i < set->count; i++) {
        const struct series *part = set->series[i];
        struct series *whole =
            profile_series(wholes, labels, profile_map_path(wholes, &mapping->whole_paths, part->path),
                           profile_metric(wholes, part->metric));
        if (!whole)
            return -ENOMEM;
        series_merge_marks(whole, part);
        status = measures_merge(&whole->measures, &part->measures);
        for (size_t k = 0; !status && table->view->slowest && part->slowest && k < part->slowest->count; k++)
            status = slow_calls_add(&whole->slowest, wholes, &part->slowest->items[k]);
    }
    return status;
}
