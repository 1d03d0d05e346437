/*
 * A call belongs to the interval in which it ends, so one interval cannot tell which of its calls lie inside others.
 * Where a view pools a name's paths, the parts of a run are therefore put together before they go into the table.
 */
#include "query/mapping.h"

#include <errno.h>
#include <string.h>

bool table_waits_for_whole(const struct table *table, const struct run *run) {
    const struct view *view = table->view;
    return run && run->whole && (view->flat || view->columns.count) && !view_keeps_label(view, run, "run") &&
           !(view->across && strcmp(view->across, "run") == 0);
}

int table_keep_part(struct table *table, const struct mapped_set *set) {
    struct profile *wholes = &table->state->wholes;
    struct run facts = *set->run;
    facts.id = facts.whole;
    const struct label_set *labels = profile_run_labels(wholes, set->foreign, profile_import_run(wholes, &facts));
    int status = labels ? 0 : -ENOMEM;
    if (!status && set->is_participant)
        status = profile_add_participant(wholes, (struct participant){labels, set->start_ns, set->end_ns});
    for (size_t i = 0; !status && i < set->count; i++) {
        const struct series *part = set->series[i];
        struct series *whole = profile_series(wholes, labels, profile_import_path(wholes, part->path),
                                              profile_metric(wholes, part->metric));
        if (!whole)
            return -ENOMEM;
        series_merge_marks(whole, part);
        status = measures_merge(&whole->measures, &part->measures);
    }
    return status;
}
