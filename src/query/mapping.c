#include "query/mapping.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *const mapping_identity_labels[IDENTITY_PARTS] = {"run", "rank", "pid", "thread"};

static const char *mapping_text(struct mapping *mapping, const char *text) {
    return profile_text(&mapping->table->names, text, strlen(text));
}

/* Two processes' first threads are two threads, though they have one name. */
static const struct label_set *mapping_member(struct mapping *mapping, const struct mapped_set *set,
                                              const char *label) {
    struct label labels[IDENTITY_PARTS] = {{label, label_set_value(set->foreign, label)}};
    size_t count = 1;
    size_t outer = strcmp(label, "thread") == 0 ? IDENTITY_THREAD : strcmp(label, "pid") == 0 ? IDENTITY_PID : 0;
    for (size_t part = IDENTITY_RANK; part < outer; part++)
        if (set->identity[part])
            labels[count++] = (struct label){mapping_identity_labels[part], set->identity[part]};
    return profile_labels(&mapping->table->names, NULL, labels, count);
}

static int mapping_join_group(struct mapping *mapping, const struct mapped_set *set) {
    struct table_group *group = table_group(mapping->table, set->labels);
    const char *file = label_set_value(set->foreign, "file");
    if (!group || (file && !group->file && !(group->file = mapping_text(mapping, file))))
        return -ENOMEM;
    if (set->count > group->most_series) {
        mapping->least_rows += set->count - group->most_series;
        group->most_series = set->count;
    }
    group->more_files |= file && strcmp(file, group->file) != 0;
    return 0;
}

static bool mapping_has_wanted_series(const struct mapping *mapping, const struct mapped_set *set) {
    for (size_t i = 0; i < set->count; i++)
        if (mapping->metrics[set->series[i]->metric->index])
            return true;
    return false;
}

static int mapping_map_set(struct mapping *mapping, struct mapped_set *set, struct label *kept) {
    const struct view *view = mapping->table->view;
    struct profile *names = &mapping->table->names;
    if (!set->count && !set->is_participant)
        return 0;
    set->run = profile_run_of(mapping->profile, set->foreign);
    for (size_t part = 0; part < IDENTITY_PARTS; part++)
        set->identity[part] = label_set_automatic(set->foreign, set->run, mapping_identity_labels[part]);
    if (set->run && set->run->whole)
        set->identity[IDENTITY_RUN] = set->run->whole;
    bool is_whole = mapping->profile == &mapping->table->state->wholes;
    if (!is_whole && !view_accepts_labels(view, set->foreign))
        return 0;
    if (!is_whole && table_waits_for_whole(mapping->table, set->run))
        return mapping_keep_part(mapping, set);
    /* Another may still have taken part in a run, or add its zones' calls to a counter. */
    set->is_wanted = mapping_has_wanted_series(mapping, set);
    if (view->across && !label_set_value(set->foreign, view->across))
        return set->is_wanted
                   ? profile_note(names, NOTE_REMARK, "Series without the label %s are left out.", view->across)
                   : 0;
    if (!set->is_wanted && !view->across && !set->identity[IDENTITY_THREAD])
        return 0;
    size_t count = 0;
    for (size_t i = 0; i < set->foreign->count; i++)
        if (view_keeps_label(view, set->run, set->foreign->items[i].key))
            kept[count++] = set->foreign->items[i];
    set->labels = profile_labels(names, NULL, kept, count);
    if (!set->labels || (view->across && !(set->member = mapping_member(mapping, set, view->across))))
        return -ENOMEM;
    return set->is_wanted ? mapping_join_group(mapping, set) : 0;
}

/* Texts are interned, so equal ones meet; their order among each other does not matter. */
static int mapping_compare_identities(const void *left_address, const void *right_address) {
    const struct mapped_set *left = left_address, *right = right_address;
    for (size_t part = 0; part < IDENTITY_PARTS; part++)
        if (left->identity[part] != right->identity[part])
            return order_of((uintptr_t)left->identity[part], (uintptr_t)right->identity[part]);
    return order_of(left->foreign->index, right->foreign->index);
}

static int mapping_compare_orders(const void *left_address, const void *right_address) {
    const struct mapped_set *left = left_address, *right = right_address;
    return left->run_order != right->run_order         ? order_of(left->run_order, right->run_order)
           : left->thread_order != right->thread_order ? order_of(left->thread_order, right->thread_order)
                                                       : order_of(left->foreign->index, right->foreign->index);
}

/* Runs and threads keep the profile's order, which spares the rows most of their sorting. */
static void mapping_order_sets(struct mapped_set *sets, size_t count) {
    array_sort(sets, count, sizeof *sets, mapping_compare_identities);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t earliest = SIZE_MAX;
        for (; end < count && sets[end].identity[IDENTITY_RUN] == sets[start].identity[IDENTITY_RUN]; end++) {
            struct mapped_set *set = &sets[end];
            bool same_thread = end > start && memcmp(set->identity, set[-1].identity, sizeof set->identity) == 0;
            set->thread_order = same_thread ? set[-1].thread_order : set->foreign->index;
            earliest = set->thread_order < earliest ? set->thread_order : earliest;
        }
        for (size_t i = start; i < end; i++)
            sets[i].run_order = earliest;
    }
    array_sort(sets, count, sizeof *sets, mapping_compare_orders);
}

static int mapping_map_sets(struct mapping *mapping) {
    const struct profile *profile = mapping->profile;
    struct mapped_set *sets = mapping->sets;
    for (size_t i = 0; i < profile->series.count; i++)
        sets[profile->series.items[i]->labels->index].count++;
    struct series **next = mapping->series;
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        size_t count = sets[i].count;
        sets[i] = (struct mapped_set){.foreign = profile->label_sets.items[i], .series = next};
        next += count;
    }
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        struct mapped_set *set = &sets[series->labels->index];
        set->series[set->count++] = series;
        if (series->measures.distribution.flags & ESTIMATED_SUM && series->path->parent &&
            series->metric->each != SAMPLE_WEIGHT)
            mapping->paths[series->path->parent->index].has_estimated_child = true;
        mapping->has_counters |= (series->measures.distribution.flags & TOTALS_ONLY) != 0;
    }
    for (size_t i = 0; i < profile->participants.count; i++) {
        const struct participant *participant = &profile->participants.items[i];
        struct mapped_set *set = &sets[participant->labels->index];
        set->is_participant = true;
        life_widen(&set->start_ns, &set->end_ns, participant->start_ns, participant->end_ns);
    }
    struct label *kept = calloc(profile->label_keys.count + 1, sizeof *kept);
    int status = kept ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < profile->label_sets.count; i++)
        status = mapping_map_set(mapping, &sets[i], kept);
    free(kept);
    mapping_order_sets(sets, profile->label_sets.count);
    return status;
}

static int mapping_label_keys(struct mapping *mapping) {
    text_list *seen = &mapping->table->state->seen_labels;
    for (size_t i = 0; i < mapping->profile->label_keys.count; i++) {
        const struct label_key *key = &mapping->profile->label_keys.items[i];
        const char *name = mapping_text(mapping, key->key);
        if (!name || profile_import_label_key(&mapping->table->names, key) ||
            (!view_names(seen, name) && !ARRAY_PUSH(seen, name)))
            return -ENOMEM;
    }
    return 0;
}

static bool mapping_wants_metric(const struct view *view, const struct metric *metric) {
    for (size_t i = 0; i < view->columns.count; i++)
        if (view->columns.items[i].metric && strcmp(view->columns.items[i].metric, metric->name) == 0)
            return true;
    if (metric->role == ROLE_ITERATIONS && view_uses_format(view, FORMAT_GBENCH))
        return true;
    return view->metrics.count ? view_names(&view->metrics, metric->name) : !metric->auxiliary;
}

static int mapping_map_metrics(struct mapping *mapping) {
    const struct view *view = mapping->table->view;
    for (size_t i = 0; i < mapping->profile->metrics.count; i++) {
        struct metric like = *mapping->profile->metrics.items[i];
        if (view->unit == VIEW_UNIT_CYCLES && unit_is_time(like.unit)) {
            text_clear(&mapping->scratch);
            text_printf(&mapping->scratch, UNIT_CYCLES "%s", like.unit + strlen(UNIT_TIME));
            like.unit = text_string(&mapping->scratch);
        }
        const struct metric *metric = profile_metric(&mapping->table->names, &like);
        if (!metric)
            return -ENOMEM;
        mapping->table->state->has_samples |= metric->role == ROLE_ON_CPU || metric_is_of_heap(metric);
        mapping->metrics[i] = mapping_wants_metric(view, &like) ? metric : NULL;
    }
    return 0;
}

static int mapping_look_for_states(struct mapping *mapping) {
    const struct profile *profile = mapping->profile;
    for (size_t i = 0; i < profile->paths.count; i++) {
        if (!profile->paths.items[i]->state)
            continue;
        mapping->table->state->has_states = true;
        mapping->not_work = calloc(profile->paths.count, (profile->metrics.count + 1) * sizeof *mapping->not_work);
        return mapping->not_work ? crews_find(&mapping->crews, profile) : -ENOMEM;
    }
    return 0;
}

int mapping_begin(struct mapping *mapping, struct table *table, const struct profile *profile) {
    *mapping = (struct mapping){.table = table,
                                .profile = profile,
                                .sets = calloc(profile->label_sets.count + 1, sizeof *mapping->sets),
                                .paths = calloc(profile->paths.count + 1, sizeof *mapping->paths),
                                .metrics = calloc(profile->metrics.count + 1, sizeof *mapping->metrics),
                                .series = calloc(profile->series.count + 1, sizeof *mapping->series)};
    int status = mapping->sets && mapping->paths && mapping->metrics && mapping->series ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < profile->notes.count; i++)
        status = profile_note(&table->names, profile->notes.items[i].kind, "%s", profile->notes.items[i].text);
    status = status ? status : mapping_look_for_states(mapping);
    status = status ? status : mapping_label_keys(mapping);
    status = status ? status : mapping_map_metrics(mapping);
    status = status ? status : mapping_map_sets(mapping);
    return status ? status : mapping_find_threads(mapping);
}

/* What a --column may call the path; NULL if it has no name of that kind. */
static const char *mapping_column_name(struct mapping *mapping, const struct path *path, enum projection projection) {
    if (projection == PROJECT_COLUMN_NAME)
        return path->name;
    if (projection == PROJECT_COLUMN_DETAIL ? !path->detail : !path->parent)
        return NULL;
    text_clear(&mapping->scratch);
    (projection == PROJECT_COLUMN_DETAIL ? path_write_element : path_write)(&mapping->scratch, path);
    return text_string(&mapping->scratch);
}

/* A zone of the program's that is named like a tap's state gets a detail, so that the two do not share a row. */
static const struct path *mapping_flat_path(struct mapping *mapping, const struct path *foreign) {
    const struct path *path = profile_path(&mapping->table->names, NULL, foreign->name, foreign->detail);
    return path && path->state && !foreign->state && !foreign->detail
               ? profile_path(&mapping->table->names, NULL, foreign->name, "the program's")
               : path;
}

static int mapping_map_path(struct mapping *mapping, const struct path *foreign, enum projection projection) {
    struct table *table = mapping->table;
    struct mapped_path *to = &mapping->paths[foreign->index], *parent = NULL;
    if (foreign->parent) {
        parent = &mapping->paths[foreign->parent->index];
        parent->has_children = true;
    }
    to->path = to->outer_namesake = NULL;
    to->chosen = to->covered = true;
    if (projection >= PROJECT_COLUMN_NAME) {
        const char *name = mapping_column_name(mapping, foreign, projection);
        for (size_t i = 0; name && i < table->view->columns.count && !to->path; i++)
            if (strcmp(table->view->columns.items[i].name, name) == 0 &&
                !(to->path = profile_path(&table->names, NULL, name, NULL)))
                return -ENOMEM;
        return 0;
    }
    to->path = projection != PROJECT_TREE ? mapping_flat_path(mapping, foreign)
               : mapping->borrows
                   ? foreign
                   : profile_path(&table->names, parent ? parent->path : NULL, foreign->name, foreign->detail);
    if (!to->path || profile_describe_like(&table->names, to->path, foreign))
        return -ENOMEM;
    to->chosen = table_filter_accepts(table, to->path, &mapping->scratch);
    to->covered = to->chosen || (parent && parent->covered);
    return 0;
}

int mapping_project(struct mapping *mapping, enum projection projection) {
    int status = projection == PROJECT_TREE && mapping->borrows
                     ? profile_borrow_paths(&mapping->table->names, mapping->profile)
                     : 0;
    /* States go first, so that it is they who keep their plain names in a flat table. */
    for (size_t i = 0; !status && projection == PROJECT_FLAT && i < mapping->profile->paths.count; i++) {
        const struct path *path = mapping->profile->paths.items[i];
        if (path->state)
            status = profile_describe_like(&mapping->table->names, mapping_flat_path(mapping, path), path);
    }
    for (size_t i = 0; !status && i < mapping->profile->paths.count; i++)
        status = mapping_map_path(mapping, mapping->profile->paths.items[i], projection);
    return status || projection == PROJECT_TREE ? status : mapping_find_recursion(mapping);
}

int mapping_free(struct mapping *mapping) {
    free(mapping->sets);
    free(mapping->paths);
    free(mapping->metrics);
    free(mapping->series);
    free(mapping->not_work);
    free(mapping->children);
    free(mapping->whole_paths.items);
    crews_free(&mapping->crews);
    return text_finish(&mapping->scratch);
}
