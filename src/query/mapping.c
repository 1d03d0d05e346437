#include "query/mapping.h"

#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const char *const intake_identity_labels[IDENTITY_PARTS] = {"run", "rank", "pid", "thread"};

static const char *intake_text(struct intake *intake, const char *text) {
    return profile_text(&intake->table->names, text, strlen(text));
}

static bool intake_keeps_label(const struct view *view, const char *key) {
    if (view_names(&view->merge, key) || (view->across && strcmp(view->across, key) == 0))
        return false;
    if (view_names(&view->by, key) || (view->speedup && strcmp(view->speedup, key) == 0))
        return true;
    return !label_is_automatic(key) && !view_names(&view->by, "none");
}

/* Conditions on one label are alternatives; those on different labels must all hold. */
static bool intake_meets_conditions(const struct view *view, const struct label_set *labels) {
    for (size_t i = 0; i < view->where.count; i++) {
        const char *label = view->where.items[i].label, *value = label_set_value(labels, label);
        bool met = false;
        for (size_t j = 0; j < view->where.count && !met; j++)
            met = strcmp(view->where.items[j].label, label) == 0 &&
                  fnmatch(view->where.items[j].glob, value ? value : "", 0) == 0;
        if (!met)
            return false;
    }
    return true;
}

/* Two processes' first threads are two threads, though they have one name. */
static const struct label_set *intake_member(struct intake *intake, const struct intake_set *set, const char *label) {
    struct label labels[IDENTITY_PARTS] = {{label, label_set_value(set->foreign, label)}};
    size_t count = 1;
    size_t outer = strcmp(label, "thread") == 0 ? IDENTITY_THREAD : strcmp(label, "pid") == 0 ? IDENTITY_PID : 0;
    for (size_t part = 0; part < outer; part++)
        if (set->identity[part])
            labels[count++] = (struct label){intake_identity_labels[part], set->identity[part]};
    return profile_labels(&intake->table->names, NULL, labels, count);
}

static int intake_join_group(struct intake *intake, const struct intake_set *set) {
    struct table_group *group = table_group(intake->table, set->labels);
    const char *file = label_set_value(set->foreign, "file");
    if (!group || (file && !group->file && !(group->file = intake_text(intake, file))))
        return -ENOMEM;
    if (set->count > group->most_series) {
        intake->least_rows += set->count - group->most_series;
        group->most_series = set->count;
    }
    group->more_files |= file && strcmp(file, group->file) != 0;
    return 0;
}

static bool intake_has_wanted_series(const struct intake *intake, const struct intake_set *set) {
    for (size_t i = 0; i < set->count; i++)
        if (intake->metrics[set->series[i]->metric->index])
            return true;
    return false;
}

static int intake_map_set(struct intake *intake, struct intake_set *set, struct label *kept) {
    const struct view *view = intake->table->view;
    struct profile *names = &intake->table->names;
    set->is_wanted = intake_has_wanted_series(intake, set);
    /* A thread's zones may still add their calls to a counter. */
    bool has_calls = !view->across && set->count && label_set_value(set->foreign, "thread");
    if (!(set->is_wanted || has_calls) || !intake_meets_conditions(view, set->foreign))
        return 0;
    if (view->across && !label_set_value(set->foreign, view->across))
        return profile_note(names, NOTE_REMARK, "Series without the label %s are left out.", view->across);
    for (size_t part = 0; part < IDENTITY_PARTS; part++)
        set->identity[part] = label_set_value(set->foreign, intake_identity_labels[part]);
    set->run = profile_run_of(intake->profile, set->series[0]);
    size_t count = 0;
    for (size_t i = 0; i < set->foreign->count; i++)
        if (intake_keeps_label(view, set->foreign->items[i].key))
            kept[count++] = set->foreign->items[i];
    set->labels = profile_labels(names, NULL, kept, count);
    if (!set->labels || (view->across && !(set->member = intake_member(intake, set, view->across))))
        return -ENOMEM;
    return set->is_wanted ? intake_join_group(intake, set) : 0;
}

/* Texts are interned, so equal ones meet; their order among each other does not matter. */
static int intake_compare_sets(const void *left_address, const void *right_address) {
    const struct intake_set *left = left_address, *right = right_address;
    if (left->run_order != right->run_order)
        return left->run_order < right->run_order ? -1 : 1;
    for (size_t part = 0; part < IDENTITY_PARTS; part++)
        if (left->identity[part] != right->identity[part])
            return (uintptr_t)left->identity[part] < (uintptr_t)right->identity[part] ? -1 : 1;
    return left->foreign->index < right->foreign->index ? -1 : 1;
}

static void intake_order_sets(struct intake_set *sets, size_t count) {
    array_sort(sets, count, sizeof *sets, intake_compare_sets);
    for (size_t start = 0, end = 0; start < count; start = end) {
        size_t earliest = SIZE_MAX;
        for (; end < count && sets[end].identity[IDENTITY_RUN] == sets[start].identity[IDENTITY_RUN]; end++)
            earliest = sets[end].foreign->index < earliest ? sets[end].foreign->index : earliest;
        for (size_t i = start; i < end; i++)
            sets[i].run_order = earliest;
    }
    array_sort(sets, count, sizeof *sets, intake_compare_sets);
}

static int intake_map_sets(struct intake *intake) {
    const struct profile *profile = intake->profile;
    struct intake_set *sets = intake->sets;
    for (size_t i = 0; i < profile->series.count; i++)
        sets[profile->series.items[i]->labels->index].count++;
    struct series **next = intake->series;
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        size_t count = sets[i].count;
        sets[i] = (struct intake_set){.foreign = profile->label_sets.items[i], .series = next};
        next += count;
    }
    for (size_t i = 0; i < profile->series.count; i++) {
        struct series *series = profile->series.items[i];
        struct intake_set *set = &sets[series->labels->index];
        set->series[set->count++] = series;
        if (series->measures.distribution.flags & ESTIMATED_SUM && series->path->parent)
            intake->paths[series->path->parent->index].has_estimated_child = true;
    }
    struct label *kept = calloc(profile->label_keys.count + 1, sizeof *kept);
    int status = kept ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < profile->label_sets.count; i++)
        status = intake_map_set(intake, &sets[i], kept);
    free(kept);
    intake_order_sets(sets, profile->label_sets.count);
    return status;
}

static int intake_label_keys(struct intake *intake) {
    text_list *seen = &intake->table->state->seen_labels;
    for (size_t i = 0; i < intake->profile->label_keys.count; i++) {
        const struct label_key *key = &intake->profile->label_keys.items[i];
        const char *name = intake_text(intake, key->key);
        if (!name || profile_order_label(&intake->table->names, name, NULL) ||
            (!view_names(seen, name) && !ARRAY_PUSH(seen, name)))
            return -ENOMEM;
        for (size_t j = 0; j < key->order.count; j++)
            if (profile_order_label(&intake->table->names, name, key->order.items[j]))
                return -ENOMEM;
    }
    return 0;
}

static bool intake_wants_metric(const struct view *view, const struct metric *metric) {
    for (size_t i = 0; i < view->columns.count; i++)
        if (view->columns.items[i].metric && strcmp(view->columns.items[i].metric, metric->name) == 0)
            return true;
    if (metric->auxiliary && strcmp(metric->name, "iterations") == 0 && view_uses_format(view, FORMAT_GBENCH))
        return true;
    return view->metrics.count ? view_names(&view->metrics, metric->name) : !metric->auxiliary;
}

static int intake_map_metrics(struct intake *intake) {
    const struct view *view = intake->table->view;
    for (size_t i = 0; i < intake->profile->metrics.count; i++) {
        struct metric like = *intake->profile->metrics.items[i];
        if (view->unit == VIEW_UNIT_CYCLES && unit_is_time(like.unit)) {
            text_clear(&intake->scratch);
            text_printf(&intake->scratch, UNIT_CYCLES "%s", like.unit + strlen(UNIT_TIME));
            like.unit = text_string(&intake->scratch);
        }
        const struct metric *metric = profile_metric(&intake->table->names, &like);
        if (!metric)
            return -ENOMEM;
        intake->metrics[i] = intake_wants_metric(view, &like) ? metric : NULL;
    }
    return 0;
}

int intake_begin(struct intake *intake, struct table *table, const struct profile *profile) {
    *intake = (struct intake){.table = table,
                              .profile = profile,
                              .sets = calloc(profile->label_sets.count + 1, sizeof *intake->sets),
                              .paths = calloc(profile->paths.count + 1, sizeof *intake->paths),
                              .metrics = calloc(profile->metrics.count + 1, sizeof *intake->metrics),
                              .series = calloc(profile->series.count + 1, sizeof *intake->series)};
    int status = intake->sets && intake->paths && intake->metrics && intake->series ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < profile->notes.count; i++)
        status = profile_note(&table->names, profile->notes.items[i].kind, "%s", profile->notes.items[i].text);
    status = status ? status : intake_label_keys(intake);
    status = status ? status : intake_map_metrics(intake);
    status = status ? status : intake_map_sets(intake);
    return status ? status : intake_find_launches(intake);
}

/* What a --column may call the path; NULL if it has no name of that kind. */
static const char *intake_column_name(struct intake *intake, const struct path *path,
                                      enum intake_projection projection) {
    if (projection == PROJECT_COLUMN_NAME)
        return path->name;
    if (projection == PROJECT_COLUMN_DETAIL ? !path->detail : !path->parent)
        return NULL;
    text_clear(&intake->scratch);
    (projection == PROJECT_COLUMN_DETAIL ? path_write_element : path_write)(&intake->scratch, path);
    return text_string(&intake->scratch);
}

static int intake_map_path(struct intake *intake, const struct path *foreign, enum intake_projection projection) {
    struct table *table = intake->table;
    struct intake_path *to = &intake->paths[foreign->index];
    const struct intake_path *parent = foreign->parent ? &intake->paths[foreign->parent->index] : NULL;
    to->path = to->outer_namesake = NULL;
    to->chosen = to->covered = true;
    if (projection >= PROJECT_COLUMN_NAME) {
        const char *name = intake_column_name(intake, foreign, projection);
        for (size_t i = 0; name && i < table->view->columns.count && !to->path; i++)
            if (strcmp(table->view->columns.items[i].name, name) == 0 &&
                !(to->path = profile_path(&table->names, NULL, name, NULL)))
                return -ENOMEM;
        return 0;
    }
    to->path = projection == PROJECT_TREE && intake->borrows
                   ? foreign
                   : profile_path(&table->names, parent && projection == PROJECT_TREE ? parent->path : NULL,
                                  foreign->name, foreign->detail);
    if (!to->path || (foreign->file && profile_set_position(&table->names, to->path, foreign->file, foreign->line)))
        return -ENOMEM;
    to->chosen = table_filter_accepts(table, to->path, &intake->scratch);
    to->covered = to->chosen || (parent && parent->covered);
    return 0;
}

/* A walk of the tree, which remembers the innermost open path for each row. */
struct intake_walk {
    struct intake_path *paths;
    const struct path **first_child, **sibling; /* by the index of the profile's path */
    const struct path **innermost;              /* by the index of the table's */
};

static void intake_walk_down(struct intake_walk *walk, const struct path *path) {
    struct intake_path *to = &walk->paths[path->index];
    if (to->path) {
        to->outer_namesake = walk->innermost[to->path->index];
        walk->innermost[to->path->index] = path;
    }
    for (const struct path *child = walk->first_child[path->index]; child; child = walk->sibling[child->index])
        intake_walk_down(walk, child);
    if (to->path)
        walk->innermost[to->path->index] = to->outer_namesake;
}

static int intake_find_recursion(struct intake *intake) {
    const struct profile *profile = intake->profile;
    size_t count = profile->paths.count;
    const struct path **links = calloc(2 * count + intake->table->names.paths.count + 1, sizeof *links);
    if (!links)
        return -ENOMEM;
    struct intake_walk walk = {intake->paths, links, links + count, links + 2 * count};
    for (size_t i = count; i-- > 0;) {
        const struct path *path = profile->paths.items[i];
        if (path->parent) {
            walk.sibling[i] = walk.first_child[path->parent->index];
            walk.first_child[path->parent->index] = path;
        } else {
            intake_walk_down(&walk, path);
        }
    }
    free(links);
    return 0;
}

int intake_project(struct intake *intake, enum intake_projection projection) {
    int status = projection == PROJECT_TREE && intake->borrows
                     ? profile_borrow_paths(&intake->table->names, intake->profile)
                     : 0;
    for (size_t i = 0; !status && i < intake->profile->paths.count; i++)
        status = intake_map_path(intake, intake->profile->paths.items[i], projection);
    return status || projection == PROJECT_TREE ? status : intake_find_recursion(intake);
}

/* The outer call may have no sum on this thread: it is still open, or only a worker's copy of it is here. */
bool intake_is_recursion(const struct intake *intake, const struct series *series) {
    for (const struct path *path = series->path; (path = intake->paths[path->index].outer_namesake);) {
        const struct series *outer = profile_find_series(intake->profile, series->labels, path, series->metric);
        if (outer && measures_have_sum(&outer->measures))
            return true;
    }
    return false;
}

int intake_free(struct intake *intake) {
    free(intake->sets);
    free(intake->paths);
    free(intake->metrics);
    free(intake->series);
    return text_finish(&intake->scratch);
}
