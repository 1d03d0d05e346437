#include "compare/evidence.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool is_same_row(const void *item, const void *key) {
    const struct evidence_row *a = item, *b = key;
    return a->labels == b->labels && a->path == b->path && a->metric == b->metric;
}

static uint64_t hash_row(const struct evidence_row *row) {
    return hash_combine(hash_combine(hash_pointer(row->path), row->labels->index), row->metric->index);
}

/* A total has no path. Without `rows` it makes none. */
static struct evidence_row *find_row(struct evidence *evidence, evidence_rows *rows, const struct label_set *labels,
                                     const struct path *path, const struct metric *metric) {
    struct profile *names = &evidence->comparison.profile;
    struct evidence_row key = {.labels = profile_labels(names, NULL, labels->items, labels->count),
                               .path = path ? profile_import_path(names, path) : NULL,
                               .metric = profile_metric(names, metric),
                               .index = rows ? rows->count : 0};
    if (!key.labels || (path && !key.path) || !key.metric)
        return NULL;
    uint64_t hash = hash_row(&key);
    struct evidence_row *row = hash_set_find(&evidence->index, hash, is_same_row, &key);
    if (row || !rows || !(row = pool_allocate(&names->pool, sizeof *row)))
        return row;
    *row = key;
    row->gates = metric->main;
    return ARRAY_PUSH(rows, row) && hash_set_add(&evidence->index, hash, row) == 0 ? row : NULL;
}

struct evidence_row *evidence_row(struct evidence *evidence, const struct label_set *labels, const struct path *path,
                                  const struct metric *metric) {
    return find_row(evidence, &evidence->rows, labels, path, metric);
}

struct evidence_row *evidence_known_row(struct evidence *evidence, const struct label_set *labels,
                                        const struct path *path, const struct metric *metric) {
    return find_row(evidence, NULL, labels, path, metric);
}

struct evidence_row *evidence_total(struct evidence *evidence, const struct label_set *labels,
                                    const struct metric *metric) {
    return find_row(evidence, &evidence->totals, labels, NULL, metric);
}

static const struct comparison_row *find_sibling(const struct evidence *evidence, const struct evidence_row *row,
                                                 bool wants_main) {
    const struct profile *names = &evidence->comparison.profile;
    struct evidence_row key = {.labels = row->labels, .path = row->path};
    for (size_t i = 0; row->path && i < names->metrics.count; i++) {
        key.metric = names->metrics.items[i];
        const struct evidence_row *other = hash_set_find(&evidence->index, hash_row(&key), is_same_row, &key);
        if (other && other != row &&
            (wants_main ? other->metric->main : other->role == ROLE_CPU || other->role == ROLE_USER_CPU))
            return &evidence->comparison.rows.items[other->index];
    }
    return NULL;
}

const struct comparison_row *evidence_main(const struct evidence *evidence, const struct evidence_row *row) {
    return find_sibling(evidence, row, true);
}

const struct comparison_row *evidence_cpu_time(const struct evidence *evidence, const struct evidence_row *row) {
    return find_sibling(evidence, row, false);
}

static bool is_same_path(const struct path *a, const struct path *b) {
    for (; a && b && strcmp(a->name, b->name) == 0; a = a->parent)
        b = b->parent;
    return !a && !b;
}

static bool has_labels(const struct label_set *labels, const struct label_set *wanted) {
    for (size_t i = 0; i < wanted->count; i++) {
        const char *value = label_set_value(labels, wanted->items[i].key);
        if (value && strcmp(value, wanted->items[i].value) != 0)
            return false;
    }
    return true;
}

bool evidence_wants(const struct evidence *evidence, const struct path *path, const struct label_set *labels) {
    for (size_t i = 0; i < evidence->rows.count; i++) {
        const struct evidence_row *row = evidence->rows.items[i];
        if (!row->settled && is_same_path(row->path, path) && has_labels(labels, row->labels))
            return true;
    }
    return evidence->rows.count == 0;
}

/* Interning gives each run a small number. */
size_t evidence_run_number(struct evidence *evidence, const struct run *run, size_t pair) {
    if (evidence->comparison.paired)
        return pair;
    const char *name = !run ? "" : run->whole ? run->whole : run->id;
    const struct label_set *id = profile_labels(&evidence->comparison.profile, NULL, &(struct label){"run", name}, 1);
    return id ? id->index : SIZE_MAX;
}

size_t evidence_run_bound(const struct evidence *evidence) {
    size_t bound = 0;
    for (size_t i = 0; i < evidence->rows.count && !evidence->settings.independent; i++)
        for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
            for (size_t k = 0; k < evidence->rows.items[i]->sides[side].count; k++)
                if (evidence->rows.items[i]->sides[side].items[k].run >= bound)
                    bound = evidence->rows.items[i]->sides[side].items[k].run + 1;
    return bound;
}

int evidence_check_options(const struct evidence *evidence, struct error *error) {
    const text_list *names = &evidence->settings.higher_is_better;
    const struct view *view = evidence->settings.view;
    for (size_t i = 0; i < names->count; i++)
        if (!view_names(&evidence->matched, names->items[i]))
            return error_set(error, EINVAL, "--higher-is-better: no row or metric that is compared is named '%s'",
                             names->items[i]);
    for (size_t i = 0; i < view->metrics.count; i++) {
        if (!view_names(&evidence->matched, view->metrics.items[i]))
            return error_set(error, EINVAL, "--metric: no row on either side has the metric '%s'",
                             view->metrics.items[i]);
    }
    if (evidence->rows.count == 0 && (view->filter || view->where.count))
        return error_set(error, EINVAL, "%s leaves no row on either side", view->filter ? "--filter" : "--where");
    return 0;
}

static void free_row(struct evidence_row *row) {
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        free(row->sides[side].items);
        free(row->waits[side].each.items);
    }
    free(row->rounding.samples.items);
}

void evidence_free(struct evidence *evidence) {
    for (size_t i = 0; i < evidence->rows.count; i++)
        free_row(evidence->rows.items[i]);
    for (size_t i = 0; i < evidence->totals.count; i++)
        free_row(evidence->totals.items[i]);
    free_row(&evidence->spans);
    free_row(&evidence->lengths);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        profile_free(&evidence->failures[side]);
        summary_free(&evidence->summaries[side]);
    }
    free(evidence->rows.items);
    free(evidence->matched.items);
    free(evidence->table_metrics.items);
    free(evidence->totals.items);
    hash_set_free(&evidence->index);
    call_trees_free(&evidence->stacks);
    free(evidence->comparison.rows.items);
    profile_free(&evidence->comparison.profile);
}

/* Without the escapes that only a program needs. */
static void describe_path(struct text *out, const struct path *path) {
    if (path->parent) {
        describe_path(out, path->parent);
        text_add_char(out, ';');
    }
    path_write_element(out, path);
}

void describe_row(struct text *out, const struct label_set *labels, const struct path *path) {
    describe_path(out, path);
    for (size_t i = 0; i < labels->count; i++)
        text_printf(out, "%s%s=%s", i ? ", " : " with ", labels->items[i].key, labels->items[i].value);
}
