/* A table's life, and the indexes of its parts. */
#include "query/table_state.h"

#include "base/doubles.h"
#include "base/name_filter.h"
#include "profile/intern.h"
#include "profile/run_names.h"
#include "query/inference/options.h"
#include "query/inference/relation.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int view_check_statistic(const struct view *view, const struct statistic *statistic, struct error *error) {
    if (statistic->kind == STATISTIC_SLOWEST && !view->across)
        return error_set(error, EINVAL, "the statistic slowest needs --across LABEL");
    return view_check_relative(view, statistic, error);
}

static int view_check_consistency(const struct view *view, struct error *error) {
    if (view->columns.count && (view->statistics.count || view->filter || view->histogram))
        return error_set(error, EINVAL, "--column chooses names and statistics itself, so it does not go with %s",
                         view->filter      ? "--filter"
                         : view->histogram ? "--histogram"
                                           : "--stats");
    if (view->columns.count && (view->depth || view->min_share > 0))
        return error_set(error, EINVAL, "--column chooses names itself, so it does not go with %s",
                         view->depth ? "--depth" : "--min-share");
    if (view->slowest && (view->columns.count || view->callers))
        return error_set(error, EINVAL, "--slowest lists the calls of rows, so it does not go with %s",
                         view->callers ? "--callers" : "--column");
    if (view->unit == VIEW_UNIT_CYCLES && view_uses_format(view, FORMAT_GBENCH))
        return error_set(error, EINVAL, "gbench holds only times, so it does not go with --unit cycles");
    for (size_t i = 0; i < view->by.count; i++)
        if (view_names(&view->merge, view->by.items[i]))
            return error_set(error, EINVAL, "--by and --merge both name the label %s", view->by.items[i]);
    int status = view_check_relations(view, error);
    status = status ? status : view_check_statistic(view, &view->sort, error);
    for (size_t i = 0; !status && i < view->statistics.count; i++)
        status = view_check_statistic(view, &view->statistics.items[i], error);
    for (size_t i = 0; !status && i < view->columns.count; i++)
        status = view_check_statistic(view, &view->columns.items[i].statistic, error);
    return status;
}

static int table_compile_filter(struct table_state *state, const char *filter, struct error *error) {
    locale_t before = locale_use_utf8();
    int status = name_filter_compile(&state->filter, filter, error);
    uselocale(before);
    state->has_filter = status == 0;
    return status ? error_set(error, -status, "--filter: %s", error->message) : 0;
}

int table_begin(struct table *table, const struct view *view, struct error *error) {
    *table = (struct table){.view = view, .state = calloc(1, sizeof *table->state)};
    if (!table->state)
        return error_no_memory(error);
    int status = view->filter ? table_compile_filter(table->state, view->filter, error) : 0;
    return status ? status : view_check_consistency(view, error);
}

bool table_filter_accepts(struct table *table, const struct path *path, struct text *scratch) {
    struct table_state *state = table->state;
    if (!state->has_filter)
        return true;
    if (!ARRAY_EXTEND(&state->filter_answers, path->index + 1)) {
        scratch->failure = -ENOMEM;
        return false;
    }
    uint8_t *answer = &state->filter_answers.items[path->index];
    if (*answer == 0) {
        text_clear(scratch);
        path_write(scratch, path);
        bool matches = (regexec(&state->filter, path->name, 0, NULL, 0) == 0 ||
                        regexec(&state->filter, text_string(scratch), 0, NULL, 0) == 0);
        *answer = matches ? 2 : 1;
    }
    return *answer == 2;
}

/* Labels, paths and metrics are interned, so their addresses are keys. */

static bool table_row_matches(const void *item, const void *key) {
    const struct row *row = item, *wanted = key;
    return row->node == wanted->node && row->metric == wanted->metric;
}

static bool table_node_matches(const void *item, const void *key) {
    const struct row_node *node = item, *wanted = key;
    return node->labels == wanted->labels && node->path == wanted->path;
}

static bool table_sum_matches(const void *item, const void *key) {
    const struct table_sum *sum = item, *wanted = key;
    return sum->labels == wanted->labels && sum->metric == wanted->metric;
}

static struct row *table_find_in_node(const struct table *table, const struct row_node *node,
                                      const struct metric *metric) {
    if (!node->first_row || node->first_row->metric == metric)
        return node->first_row;
    struct row key;
    key.node = (struct row_node *)node, key.metric = metric;
    return hash_set_find(&table->state->row_index, intern_hash(node, metric, NULL), table_row_matches, &key);
}

struct row *table_find(const struct table *table, const struct label_set *labels, const struct path *path,
                       const struct metric *metric) {
    const struct row_node *node = table_find_node(table, labels, path);
    return node ? table_find_in_node(table, node, metric) : NULL;
}

struct row_node *table_find_node(const struct table *table, const struct label_set *labels, const struct path *path) {
    const struct table_state *state = table->state;
    struct row_node *first =
        path && path->index < state->first_nodes.count ? state->first_nodes.items[path->index] : NULL;
    if (!first || (first->labels == labels && first->path == path))
        return first;
    struct row_node key = {.labels = labels, .path = path};
    return hash_set_find(&table->state->node_index, intern_hash(labels, path, NULL), table_node_matches, &key);
}

/* Most paths have one node and most nodes one row. Keeping those out of the indexes saves a cache miss for each. */
static bool table_index_node(struct table_state *state, struct row_node *node) {
    if (!ARRAY_EXTEND(&state->first_nodes, node->path->index + 1))
        return false;
    struct row_node **first = &state->first_nodes.items[node->path->index];
    if (*first)
        return hash_set_add(&state->node_index, intern_hash(node->labels, node->path, NULL), node) == 0;
    *first = node;
    return true;
}

static struct row_node *table_node(struct table *table, const struct label_set *labels, const struct path *path) {
    struct row_node *node = table_find_node(table, labels, path), *parent = NULL;
    if (node)
        return node;
    if (path->parent && !(parent = table_node(table, labels, path->parent)))
        return NULL;
    node = pool_allocate(&table->names.pool, sizeof *node);
    if (!node)
        return NULL;
    *node = (struct row_node){.labels = labels, .path = path, .parent = parent};
    table->is_tree |= parent != NULL;
    return ARRAY_PUSH(&table->state->nodes, node) && table_index_node(table->state, node) ? node : NULL;
}

struct row *table_row(struct table *table, const struct label_set *labels, const struct path *path,
                      const struct metric *metric) {
    struct row_node *node = table_node(table, labels, path);
    struct row *row = node ? table_find_in_node(table, node, metric) : NULL;
    if (row || !node || !(row = row_make(&table->names.pool, labels, path, metric)))
        return row;
    row->node = node;
    if (!node->first_row)
        node->first_row = row;
    else if (hash_set_add(&table->state->row_index, intern_hash(node, metric, NULL), row) < 0)
        return NULL;
    return ARRAY_PUSH(&table->state->rows, row) ? row : NULL;
}

struct table_group *table_group(struct table *table, const struct label_set *labels) {
    struct table_state *state = table->state;
    if (!labels || !ARRAY_EXTEND(&state->groups_by_labels, labels->index + 1))
        return NULL;
    struct table_group *group = state->groups_by_labels.items[labels->index];
    if (group || !(group = pool_allocate(&table->names.pool, sizeof *group)))
        return group;
    group->labels = labels;
    return ARRAY_PUSH(&state->groups, group) ? state->groups_by_labels.items[labels->index] = group : NULL;
}

struct table_sum *table_sum(struct table *table, const struct label_set *labels, const struct metric *metric) {
    struct table_sum key;
    key.labels = labels, key.metric = metric;
    struct table_group *group = table_group(table, labels);
    if (group && group->first_sum && table_sum_matches(group->first_sum, &key))
        return group->first_sum;
    uint64_t hash = intern_hash(labels, metric, NULL);
    bool is_first = group && !group->first_sum;
    struct table_sum *sum = is_first ? NULL : hash_set_find(&table->state->sum_index, hash, table_sum_matches, &key);
    if (sum || !(sum = pool_allocate(&table->names.pool, sizeof *sum)))
        return sum;
    sum->labels = labels, sum->metric = metric;
    if (table->view->total && (!(sum->total = row_make(&table->names.pool, labels, NULL, metric)) ||
                               row_own_measures(sum->total, &table->names.pool) < 0))
        return NULL;
    if (table->view->keep_figures && !(sum->threads = pool_allocate(&table->names.pool, sizeof *sum->threads)))
        return NULL;
    if (is_first)
        group->first_sum = sum;
    bool added =
        ARRAY_PUSH(&table->state->sums, sum) && (is_first || hash_set_add(&table->state->sum_index, hash, sum) == 0);
    return added ? sum : NULL;
}

int table_add(struct table *table, const struct profile *profile, struct error *error) {
    return table_add_on_loan(table, profile, LOAN_NONE, &(bool){false}, error);
}

int table_take(struct table *table, struct profile *profile, struct error *error) {
    if (table->names.paths.count > 0 || table->state->first.series.count > 0)
        return table_release(table, profile, table_add(table, profile, error), error);
    struct profile *first = &table->state->first;
    bool borrowed = false;
    *first = *profile;
    *profile = (struct profile){0};
    int status = table_add_on_loan(table, first, LOAN_IF_WORTH_KEEPING, &borrowed, error);
    return borrowed ? status : table_release(table, first, status, error);
}

int table_release(struct table *table, struct profile *profile, int status, struct error *error) {
    if (!status && profile->attachments.count > 0) {
        if (ARRAY_PUSH(&table->state->kept, *profile))
            *profile = (struct profile){0};
        else
            status = error_no_memory(error);
    }
    profile_free(profile);
    return status;
}

int table_finish(struct table *table, struct error *error) {
    int status = table->state->wholes.runs.count ? table_add(table, &table->state->wholes, error) : 0;
    if (status)
        return status;
    teams_settle(table);
    idle_settle(table);
    status = table_order_members(table);
    for (size_t i = 0; !status && i < table->state->rows.count; i++) {
        struct row *row = table->state->rows.items[i];
        status = row_close(table, row);
        status = status || !row_is_counter(row) ? status : table_complete_counter(table, row);
    }
    status = status ? status : table_order_groups(table);
    status = status ? status : table_add_totals(table);
    status = status ? status : table_fit_laws(table);
    status = status ? status : table_find_baselines(table);
    status = status ? status : table_order_rows(table);
    status = status ? status : table_explain_speedups(table);
    status = status ? status : table_rank_alternatives(table);
    status = status ? status : disturbance_note(&table->state->disturbance, "the runs", &table->names);
    status = status ? status : summary_finish(&table->state->summary, table->view, "", &table->names);
    bool prints_ids = !view_format_is_for_people(table->view->format);
    status = status ? status : profile_name_runs(&table->names, !prints_ids);
#ifdef STINT_CHECKS
    if (!status)
        table_assert_invariants(table);
#endif
    return status ? error_system(error, -status, "cannot make the table") : 0;
}

int table_build(struct table *table, const struct view *view, const struct profile *profile, struct error *error) {
    int status = table_begin(table, view, error);
    status = status ? status : table_add_on_loan(table, profile, LOAN_FREE, &(bool){false}, error);
    return status ? status : table_finish(table, error);
}

enum { LISTED_LENGTH = 500 };

static int table_refuse_name(const char *option, const char *kind, const char *name, const text_list *known,
                             struct error *error) {
    struct text list = {0};
    for (size_t i = 0; i < known->count && list.length < LISTED_LENGTH; i++)
        text_printf(&list, "%s%s", i ? ", " : "", known->items[i]);
    int status = error_set(error, EINVAL, "%s: there is no %s '%s'; there %s%s", option, kind, name,
                           known->count == 0   ? "are none"
                           : known->count == 1 ? "is only "
                                               : "are ",
                           text_string(&list));
    text_finish(&list);
    return status;
}

static int table_check_label(const struct table *table, const char *option, const char *label, struct error *error) {
    const text_list *known = &table->state->seen_labels;
    return !label || view_names(known, label) ? 0 : table_refuse_name(option, "label", label, known, error);
}

static int table_check_metric(const struct table *table, const char *name, struct error *error) {
    text_list known = {0};
    int status = 0;
    for (size_t i = 0; i < table->names.metrics.count; i++)
        if (strcmp(table->names.metrics.items[i]->name, name) == 0)
            return 0;
    for (size_t i = 0; !status && i < table->names.metrics.count && known.count < LISTED_LENGTH; i++)
        if (!view_names(&known, table->names.metrics.items[i]->name) &&
            !ARRAY_PUSH(&known, table->names.metrics.items[i]->name))
            status = error_no_memory(error);
    status = status ? status : table_refuse_name("--metric", "metric", name, &known, error);
    free(known.items);
    return status;
}

int table_check_names(const struct table *table, struct error *error) {
    const struct view *view = table->view;
    if (table->names.metrics.count == 0)
        return 0;
    if (view->callers && !table->state->has_callee)
        return error_set(error, EINVAL, "--callers: nothing is named '%s'; --flat lists the names", view->callers);
    int status = table_check_label(table, "--across", view->across, error);
    status = status ? status : table_check_label(table, "--model", view->model, error);
    for (size_t i = 0; !status && i < view->baseline.count; i++)
        status = table_check_label(table, "--speedup", view->baseline.items[i].key, error);
    for (size_t i = 0; !status && i < view->where.count; i++)
        status = table_check_label(table, "--where", view->where.items[i].label, error);
    /* The same --by thread serves programs and logs alike, but any other unknown name is a slip of the hand. */
    for (size_t i = 0; !status && i < view->by.count; i++)
        if (strcmp(view->by.items[i], "none") != 0 && !label_is_automatic(view->by.items[i]))
            status = table_check_label(table, "--by", view->by.items[i], error);
    for (size_t i = 0; !status && i < view->merge.count; i++)
        if (!label_is_automatic(view->merge.items[i]))
            status = table_check_label(table, "--merge", view->merge.items[i], error);
    status = status ? status : table_check_relations(table, error);
    for (size_t i = 0; !status && i < view->metrics.count; i++)
        status = table_check_metric(table, view->metrics.items[i], error);
    return status;
}

void table_free(struct table *table) {
    struct table_state *state = table->state;
    if (state) {
        for (size_t i = 0; i < state->rows.count; i++)
            row_free(state->rows.items[i]);
        for (size_t i = 0; i < state->other_sizes.count; i++)
            row_free(state->other_sizes.items[i]);
        for (size_t i = 0; i < state->kept.count; i++)
            profile_free(&state->kept.items[i]);
        for (size_t i = 0; i < state->sums.count; i++) {
            if (state->sums.items[i]->threads)
                thread_sums_free(state->sums.items[i]->threads);
            if (state->sums.items[i]->total)
                row_free(state->sums.items[i]->total);
        }
        teams_free(state);
        summary_free(&state->summary);
        profile_free(&state->first);
        profile_free(&state->wholes);
        profile_free(&state->lines);
        if (state->has_filter)
            regfree(&state->filter);
        void *arrays[] = {state->filter_answers.items, state->rows.items,        state->nodes.items,
                          state->groups.items,         state->sums.items,        state->seen_labels.items,
                          state->kept.items,           state->first_nodes.items, state->groups_by_labels.items,
                          state->members.items,        state->other_sizes.items};
        for (size_t i = 0; i < COUNT_OF(arrays); i++)
            free(arrays[i]);
        struct hash_set *sets[] = {&state->row_index,      &state->node_index,  &state->sum_index, &state->jobs,
                                   &state->joined_threads, &state->stray_calls, &state->idle};
        for (size_t i = 0; i < COUNT_OF(sets); i++)
            hash_set_free(sets[i]);
        free(state);
    }
    free(table->rows.items);
    free(table->label_keys.items);
    profile_free(&table->names);
    *table = (struct table){0};
}
