#include "export/subject.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool branch_matches(const void *item, const void *key) {
    const struct branch *branch = item, *wanted = key;
    return branch->labels == wanted->labels && branch->path == wanted->path;
}

static uint64_t hash_of(const struct label_set *labels, const struct path *path) {
    return hash_combine(hash_pointer(labels), (uintptr_t)path);
}

struct branch *subject_find(const struct subject *subject, const struct label_set *labels, const struct path *path) {
    return hash_set_find(&subject->index, hash_of(labels, path), branch_matches,
                         &(struct branch){.labels = labels, .path = path});
}

/* Finds or makes it, after its ancestors and its elder siblings. */
static struct branch *place(struct subject *subject, const struct label_set *labels, const struct path *path) {
    struct branch *branch = subject_find(subject, labels, path), *parent = NULL;
    if (branch || (path && !(parent = place(subject, labels, path->parent))))
        return branch;
    branch = pool_allocate(&subject->pool, sizeof *branch);
    if (!branch)
        return NULL;
    *branch = (struct branch){.labels = labels, .path = path, .parent = parent, .index = subject->branches.count};
    if (!ARRAY_PUSH(&subject->branches, branch) || hash_set_add(&subject->index, hash_of(labels, path), branch))
        return NULL;
    struct branch **last = parent ? &parent->last_child : &subject->last_root;
    *(*last ? &(*last)->sibling : parent ? &parent->children : &subject->roots) = branch;
    *last = branch;
    return branch;
}

/* A sampler's stacks have the zones in them too. */
static void consider_metric(struct subject *subject, const struct metric *metric) {
    if (!subject->metric || (metric->main && !subject->metric->main) || metric->role == ROLE_ON_CPU)
        subject->metric = metric;
}

bool row_is_command(const struct row *row) {
    return row->metric->each == SAMPLE_RUN;
}

struct row_names {
    const struct label_set *labels;
    const struct path *path;
    const struct metric *metric;
};

/* What `table` calls a row of another table. False when memory is short. */
static bool import_names(struct table *table, const struct row *row, struct row_names *names) {
    *names =
        (struct row_names){profile_labels(&table->names, NULL, row->labels->items, row->labels->count),
                           profile_import_path(&table->names, row->path), profile_metric(&table->names, row->metric)};
    return names->labels && names->path && names->metric;
}

struct row *row_twin(struct table *table, const struct row *row) {
    struct row_names names;
    return import_names(table, row, &names) ? table_find(table, names.labels, names.path, names.metric) : NULL;
}

static bool has_weight(const struct subject *subject, const struct row *row) {
    if (row && row_is_command(row))
        return !subject->has_parts && !row->failed;
    return row && row->in_total;
}

static int place_rows(struct subject *subject) {
    const struct table *table = &subject->table;
    for (size_t i = 0; i < table->rows.count; i++)
        consider_metric(subject, table->rows.items[i]->metric);
    for (size_t i = 0; i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        struct branch *branch = place(subject, row->labels, row->path);
        if (!branch)
            return -ENOMEM;
        if (!metrics_are_comparable(row->metric, subject->metric) || row->is_total)
            continue;
        branch->row = branch->row && branch->row->in_total ? branch->row : row;
        subject->has_parts |= row_adds_up(row) && !row_is_command(row);
    }
    for (size_t i = 0; i < subject->branches.count; i++) {
        struct branch *branch = subject->branches.items[i];
        if (has_weight(subject, branch->row))
            branch->self = fmax(row_adds_up(branch->row) ? row_counted(branch->row, branch->row->self.high)
                                                         : row_figures(branch->row).median,
                                0);
    }
    return 0;
}

static int place_changes(struct subject *subject) {
    const struct comparison *comparison = subject->comparison;
    for (size_t i = 0; i < comparison->rows.count; i++)
        consider_metric(subject, comparison->rows.items[i].metric);
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct comparison_row *change = &comparison->rows.items[i];
        struct branch *branch = place(subject, change->labels, change->path);
        if (!branch)
            return -ENOMEM;
        if (change->metric == subject->metric && change->kind == COMPARISON_SERIES && !change->outside_total)
            branch->change = change;
    }
    return 0;
}

static int give_to_shown_ancestor(struct subject *subject, const struct row *row) {
    struct row_names own;
    if (!import_names(&subject->table, row, &own))
        return -ENOMEM;
    for (const struct path *path = own.path; path && metrics_are_comparable(own.metric, subject->metric);
         path = path->parent) {
        struct branch *branch = subject_find(subject, own.labels, path);
        if (branch && has_weight(subject, branch->row) && row_adds_up(branch->row)) {
            branch->self += path == own.path ? 0 : fmax(row_counted(row, row->self.high), 0);
            break;
        }
    }
    return 0;
}

static bool has_nested_paths(const struct profile *profile) {
    for (size_t i = 0; i < profile->paths.count; i++)
        if (profile->paths.items[i]->parent)
            return true;
    return false;
}

/* A row keeps the time of all below it that --top or --filter hides. Its sum lacks what ran on other threads. */
static int place_hidden_rows(struct subject *subject, struct error *error) {
    struct view view = *subject->view;
    if (!subject->metric || view.flat || (!view.filter && !view.top) || !has_nested_paths(subject->profile))
        return 0;
    view.filter = NULL;
    view.top = 0;
    struct table whole;
    int status = table_build(&whole, &view, subject->profile, error);
    for (size_t i = 0; !status && i < whole.rows.count; i++) {
        const struct row *row = whole.rows.items[i];
        if (!row->is_total && has_weight(subject, row) && row_adds_up(row) && give_to_shown_ancestor(subject, row) < 0)
            status = error_no_memory(error);
    }
    table_free(&whole);
    return status;
}

int subject_weigh(struct subject *subject, struct error *error) {
    int status = subject->comparison ? 0 : place_hidden_rows(subject, error);
    for (size_t i = subject->branches.count; i-- > 0;) {
        struct branch *branch = subject->branches.items[i];
        if (branch->change)
            branch->self = fmax(branch->change->new - branch->total, 0);
        branch->total += branch->self;
        if (branch->parent)
            branch->parent->total += branch->total;
    }
    for (size_t i = 0; i < subject->branches.count; i++) {
        struct branch *branch = subject->branches.items[i];
        if (!branch->parent) {
            branch->start = subject->total;
            subject->total += branch->total;
        }
        double start = branch->start;
        for (struct branch *child = branch->children; child; start += child->total, child = child->sibling)
            child->start = start;
    }
    return status;
}

static int find_shared_labels(struct subject *subject) {
    const struct label_set *last = NULL;
    for (size_t i = 0; i < subject->branches.count; i++) {
        const struct branch *branch = subject->branches.items[i];
        if ((!branch->row && !branch->change) || branch->labels == last)
            continue;
        for (size_t k = 0; !last && k < branch->labels->count; k++)
            if (!ARRAY_PUSH(&subject->shared, branch->labels->items[k]))
                return -ENOMEM;
        last = branch->labels;
        for (size_t k = subject->shared.count; k-- > 0;)
            if (label_set_value(last, subject->shared.items[k].key) != subject->shared.items[k].value)
                subject->shared.items[k] = subject->shared.items[--subject->shared.count];
    }
    return 0;
}

int subject_build(struct subject *subject, const struct profile *profile, const struct view *view,
                  const struct comparison *comparison, struct error *error) {
    *subject = (struct subject){.view = view, .profile = comparison ? NULL : profile, .comparison = comparison};
    int status = comparison ? 0 : table_build(&subject->table, view, profile, error);
    status = status || comparison ? status : table_check_names(&subject->table, error);
    if (status)
        return status;
    if ((comparison ? place_changes(subject) : place_rows(subject)) || find_shared_labels(subject))
        return error_no_memory(error);
    return 0;
}

void subject_free(struct subject *subject) {
    table_free(&subject->table);
    free(subject->branches.items);
    free(subject->shared.items);
    hash_set_free(&subject->index);
    pool_free(&subject->pool);
}

const struct profile *subject_facts(const struct subject *subject) {
    return subject->comparison ? &subject->comparison->profile : &subject->table.names;
}

const char *subject_name(const struct subject *subject) {
    const struct profile *profile = subject->profile;
    if (!profile)
        return "comparison";
    const char *program = profile->runs.count ? profile->runs.items[0]->program : NULL;
    for (size_t i = 1; program && i < profile->runs.count; i++)
        program = profile->runs.items[i]->program == program ? program : NULL;
    bool has_one_file = subject_count_values(subject, "file") == 1;
    for (size_t i = 0; !program && has_one_file && i < profile->label_sets.count; i++)
        program = label_set_value(profile->label_sets.items[i], "file");
    return program ? program : "profile";
}

int subject_check_weights(const struct subject *subject, struct error *error) {
    if (subject->table.is_tree && subject->metric && !subject->has_parts && !subject->metric->main)
        return error_set(error, ENODATA, "the metric %s does not add up along a path; choose a time or a counter",
                         subject->metric->name);
    return 0;
}

bool subject_has_fractions(const struct subject *subject) {
    double lost = 0;
    for (size_t i = 0; i < subject->branches.count; i++)
        lost += fabs(subject->branches.items[i]->self - round(subject->branches.items[i]->self));
    return lost > subject->total * 1e-4;
}

size_t subject_count_values(const struct subject *subject, const char *key) {
    const char *first = NULL;
    for (size_t i = 0; subject->profile && i < subject->profile->label_sets.count; i++) {
        const char *value = label_set_value(subject->profile->label_sets.items[i], key);
        if (first && value && value != first)
            return 2;
        first = first ? first : value;
    }
    return first != NULL;
}

void name_write_labels(struct text *out, const struct label_set *labels) {
    for (size_t i = 0; i < labels->count; i++)
        text_printf(out, "%s%s=%s", i ? ", " : "", labels->items[i].key, labels->items[i].value);
}

static bool is_shared(const struct subject *subject, const char *key) {
    for (size_t i = 0; i < subject->shared.count; i++)
        if (strcmp(subject->shared.items[i].key, key) == 0)
            return true;
    return false;
}

void name_write_row(struct text *out, const struct subject *subject, const struct label_set *labels,
                    const struct path *path, const char *except) {
    if (path->parent) {
        path_write_element(out, path->parent);
        text_add(out, " › ");
    }
    path_write_element(out, path);
    bool any = false;
    for (const struct label *label = labels->items; label < labels->items + labels->count; label++) {
        if ((except && strcmp(label->key, except) == 0) || is_shared(subject, label->key))
            continue;
        text_printf(out, "%s%s=%s", any ? ", " : " [", label->key, label->value);
        any = true;
    }
    text_add(out, any ? "]" : "");
}

void name_write_branch(struct text *out, const struct branch *branch) {
    if (branch->path)
        path_write_element(out, branch->path);
    else if (branch->labels->count)
        name_write_labels(out, branch->labels);
    else
        text_add(out, branch->index || branch->sibling ? "(no labels)" : "all");
}
