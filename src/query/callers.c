/* --callers: a profile turned upside down, with one name at the root and its callers within it. */
#include "query/table_state.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool has_name(const struct path *path, const char *name) {
    size_t length = strlen(path->name);
    if (strncmp(name, path->name, length) != 0)
        return false;
    name += length;
    return !*name ||
           (path->detail && strncmp(name, " (", 2) == 0 && strncmp(name + 2, path->detail, strlen(path->detail)) == 0 &&
            strcmp(name + 2 + strlen(path->detail), ")") == 0);
}

static const struct label_set *import_labels(struct profile *profile, const struct label_set *foreign) {
    return profile_labels(profile, NULL, foreign->items, foreign->count);
}

static int copy_facts(struct profile *into, const struct profile *from) {
    int status = 0;
    for (size_t i = 0; !status && i < from->label_keys.count; i++)
        status = profile_import_label_key(into, &from->label_keys.items[i]);
    for (size_t i = 0; !status && i < from->metrics.count; i++)
        status = profile_metric(into, from->metrics.items[i]) ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < from->runs.count; i++)
        status = profile_import_run(into, from->runs.items[i]) ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < from->notes.count; i++)
        status = profile_note(into, from->notes.items[i].kind, "%s", from->notes.items[i].text);
    for (size_t i = 0; !status && i < from->participants.count; i++) {
        struct participant participant = from->participants.items[i];
        participant.labels = import_labels(into, participant.labels);
        status = profile_add_participant(into, participant);
    }
    return status;
}

/* All its time counts as that of the caller further out, until there is none. */
static int add_to_callers(struct profile *into, const struct series *series) {
    const struct label_set *labels = import_labels(into, series->labels);
    const struct path *inverted = NULL;
    int status = 0;
    for (const struct path *caller = series->path; caller && !status; caller = caller->parent) {
        inverted = profile_path(into, inverted, caller->name, caller->detail);
        struct series *part = profile_series(into, labels, inverted, into->metrics.items[series->metric->index]);
        struct measures measures = series->measures;
        measures.nested = caller->parent ? measures.distribution.moments.sum : wide_of(0);
        measures.self_overhead = caller->parent ? 0 : measures.overhead;
        measures.distribution.self = NULL;
        status = part ? profile_set_position(into, inverted, caller->position) : -ENOMEM;
        status = status ? status : measures_merge(&part->measures, &measures);
        if (!status)
            series_merge_marks(part, series);
    }
    return status;
}

/* The time of a recursive call is in the outermost one's. A path that a worker only adopted is no call of its own. */
static bool is_recursive(const struct profile *profile, const struct series *series) {
    bool may_lack_outer = series_is_of_calls_in_interval(series, profile_run_of(profile, series->labels));
    for (const struct path *path = series->path->parent; path; path = path->parent) {
        /* Names and details are interned. An overload that calls another is no recursion. */
        if (path->name != series->path->name || path->detail != series->path->detail)
            continue;
        const struct series *outer = profile_find_series(profile, series->labels, path, series->metric);
        if (may_lack_outer || (outer && measures_have_sum(&outer->measures)))
            return true;
    }
    return false;
}

int callers_invert(struct profile *into, const struct profile *from, const char *name) {
    bool *is_callee = calloc(from->paths.count + 1, sizeof *is_callee);
    int status = is_callee ? copy_facts(into, from) : -ENOMEM;
    for (size_t i = 0; !status && i < from->paths.count; i++)
        is_callee[i] = has_name(from->paths.items[i], name);
    for (size_t i = 0; !status && i < from->series.count; i++) {
        const struct series *series = from->series.items[i];
        if (is_callee[series->path->index] && !is_recursive(from, series))
            status = add_to_callers(into, series);
    }
    free(is_callee);
    return status;
}
