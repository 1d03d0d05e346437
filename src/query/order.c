/* Putting a table's labels and rows in order. */
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool label_number(const char *text, double *number) {
    *number = number_parse_whole(text);
    return isfinite(*number);
}

/* One label of one group, ready to be compared. */
struct order_value {
    const char *text; /* NULL where the group lacks the label */
    size_t place;     /* in the user's order; the other values come after those */
    unsigned __int128 key;
};

struct order_group {
    struct table_group *group;
    const struct order_value *values;
    size_t count;
};

static int order_compare_groups(const void *left_address, const void *right_address) {
    const struct order_group *left = left_address, *right = right_address;
    for (size_t i = 0; i < left->count; i++) {
        const struct order_value *a = &left->values[i], *b = &right->values[i];
        if (a->text == b->text)
            continue;
        if (a->place != b->place)
            return a->place < b->place ? -1 : 1;
        if (a->key != b->key)
            return a->key < b->key ? -1 : 1;
        return natural_compare(a->text, b->text);
    }
    return 0;
}

static bool order_is_text(const void *item, const void *text) {
    return *(const char *const *)item == text;
}

/* Fills every `stride`th value with each group's value of `key`. */
static int order_fill_values(const struct table *table, const struct label_key *key, struct order_value *values,
                             size_t stride) {
    struct hash_set ordered = {0};
    int status = 0;
    for (size_t i = 0; !status && i < key->order.count; i++)
        status = hash_set_add(&ordered, hash_pointer(key->order.items[i]), &key->order.items[i]);
    for (size_t i = 0; !status && i < table->state->groups.count; i++) {
        struct order_value *value = &values[i * stride];
        value->text = label_set_value(table->state->groups.items[i]->labels, key->key);
        if (!value->text)
            continue;
        const char **entry = hash_set_find(&ordered, hash_pointer(value->text), order_is_text, value->text);
        value->key = natural_key(value->text);
        value->place = entry ? 1 + (size_t)(entry - key->order.items) : SIZE_MAX;
    }
    hash_set_free(&ordered);
    return status;
}

static bool order_has_label(const struct table *table, const char *key) {
    for (size_t i = 0; i < table->state->groups.count; i++)
        if (label_set_value(table->state->groups.items[i]->labels, key))
            return true;
    return false;
}

int table_order_groups(struct table *table) {
    const struct label_key *keys = table->names.label_keys.items;
    size_t count = table->state->groups.count, stride = table->names.label_keys.count;
    struct order_group *groups = calloc(count + 1, sizeof *groups);
    struct order_value *values = calloc(count + 1, (stride + 1) * sizeof *values);
    int status = groups && values ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < stride; i++)
        if (order_has_label(table, keys[i].key))
            status = ARRAY_PUSH(&table->label_keys, keys[i].key)
                         ? order_fill_values(table, &keys[i], values + i, stride)
                         : -ENOMEM;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            groups[i] = (struct order_group){table->state->groups.items[i], values + i * stride, stride};
        array_sort(groups, count, sizeof *groups, order_compare_groups);
        for (size_t i = 0; i < count; i++) {
            table->state->groups.items[i] = groups[i].group;
            groups[i].group->rank = (uint32_t)i;
        }
    }
    free(groups);
    free(values);
    return status;
}

static int order_compare_metrics(const void *left_address, const void *right_address) {
    const struct metric *left = (*(struct row *const *)left_address)->metric;
    const struct metric *right = (*(struct row *const *)right_address)->metric;
    if (left->main != right->main)
        return left->main ? -1 : 1;
    if (metric_has_stacks(left) != metric_has_stacks(right))
        return metric_has_stacks(right) ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

void table_link_rows(struct row **rows, size_t count) {
    array_sort(rows, count, sizeof *rows, order_compare_metrics);
    for (size_t i = count; i-- > 0;) {
        rows[i]->next = rows[i]->node->rows;
        rows[i]->node->rows = rows[i];
    }
}

struct order_name {
    unsigned __int128 key;
    const struct path *path;
};

static int order_compare_names(const void *left_address, const void *right_address) {
    const struct order_name *first = left_address, *second = right_address;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    const struct path *left = first->path, *right = second->path;
    int order = natural_compare(left->name, right->name);
    order = order ? order : natural_compare(left->detail ? left->detail : "", right->detail ? right->detail : "");
    return order ? order : (left->index > right->index) - (left->index < right->index);
}

/* A node with all that orders it, so that sorting does not wait for memory. */
struct order_place {
    struct row_node *node;
    double key; /* the largest comes first */
    uint32_t labels_rank, path_rank;
};

static int order_rank_nodes(struct table *table, struct order_place *places, bool by_name) {
    size_t count = by_name ? table->names.paths.count : 0;
    struct order_name *names = memory_allocate_large(count + 1, sizeof *names);
    uint32_t *ranks = calloc(count + 1, sizeof *ranks);
    int status = names && ranks ? 0 : -ENOMEM;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            names[i] = (struct order_name){natural_key(table->names.paths.items[i]->name), table->names.paths.items[i]};
        array_sort(names, count, sizeof *names, order_compare_names);
        for (size_t i = 0; i < count; i++)
            ranks[names[i].path->index] = (uint32_t)i;
    }
    for (size_t i = 0; !status && i < table->state->nodes.count; i++) {
        struct row_node *node = table->state->nodes.items[i];
        places[i] = (struct order_place){node, 0, table_group(table, node->labels)->rank,
                                         by_name ? ranks[node->path->index] : (uint32_t)node->path->index};
    }
    free(names);
    free(ranks);
    return status;
}

/* The sum of a command's runs or of a benchmark's samples only says how long it was left to run. */
static struct statistic order_statistic(const struct view *view, const struct row *row) {
    static const struct statistic sum = {"sum", STATISTIC_SUM, 0}, self = {"self", STATISTIC_SELF, 0};
    if (view->sort.name[0])
        return view->sort;
    return !row_adds_up(row) || metric_has_alternatives(row->metric) ? metric_figure(row->metric)
           : view->flat                                              ? self
                                                                     : sum;
}

/* A node is judged by its main metric. Where it has none but others do, its figure would be in another unit. */
static int order_find_keys(struct table *table, struct order_place *places) {
    bool has_main = table->state->rows.count && table->state->rows.items[0]->metric->main;
    /* Marks cover the same time as the zones do, and would crowd them out. */
    bool ranks_marks = table->view->filter || (table->view->sort.name[0] && !table->view->top);
    for (size_t i = 0; i < table->state->nodes.count; i++) {
        struct row_node *node = places[i].node;
        double key = NAN;
        bool competes = node->rows && node->rows->metric->main == has_main &&
                        (ranks_marks || node->rows->metric->each != SAMPLE_INTERVAL);
        const struct statistic statistic = competes ? order_statistic(table->view, node->rows) : table->view->sort;
        int status = competes ? row_statistics(node->rows, &statistic, 1, &key) : 0;
        if (status)
            return status;
        places[i].key = isnan(key) ? -INFINITY : key;
    }
    return 0;
}

static int order_compare_keys(const void *left_address, const void *right_address) {
    const struct order_place *left = left_address, *right = right_address;
    if (left->key != right->key)
        return left->key > right->key ? -1 : 1;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return (left->path_rank > right->path_rank) - (left->path_rank < right->path_rank);
}

static int order_compare_labels(const void *left_address, const void *right_address) {
    const struct order_place *left = left_address, *right = right_address;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return order_compare_keys(left_address, right_address);
}

static int order_compare_paths(const void *left_address, const void *right_address) {
    const struct order_place *left = left_address, *right = right_address;
    if (left->path_rank != right->path_rank)
        return left->path_rank < right->path_rank ? -1 : 1;
    return order_compare_keys(left_address, right_address);
}

static int order_emit(struct table *table, struct row_node *node) {
    for (struct row *row = node->chosen ? node->rows : NULL; row; row = row->next)
        if ((!row->metric->auxiliary || view_names(&table->view->metrics, row->metric->name)) &&
            !ARRAY_PUSH(&table->rows, row))
            return -ENOMEM;
    int status = 0;
    for (struct row_node *child = node->children; child && !status; child = child->sibling)
        status = child->shown ? order_emit(table, child) : 0;
    return status;
}

/* Emits the totals of the groups from `*next` up to `end`. */
static int order_emit_totals(struct table *table, size_t *next, size_t end) {
    int status = 0;
    for (; !status && *next < end; ++*next)
        if (table->state->groups.items[*next]->totals)
            status = order_emit(table, table->state->groups.items[*next]->totals);
    return status;
}

static int order_emit_all(struct table *table, const struct order_place *places, bool grouped) {
    for (size_t i = table->state->nodes.count; table->is_tree && i-- > 0;) {
        struct row_node *node = places[i].node;
        if (node->parent) {
            node->sibling = node->parent->children;
            node->parent->children = node;
        }
    }
    int status = 0;
    size_t next_total = 0;
    for (size_t i = 0; !status && i < table->state->nodes.count; i++) {
        if (places[i].node->shown && !places[i].node->parent) {
            status = grouped ? order_emit_totals(table, &next_total, places[i].labels_rank) : 0;
            status = status ? status : order_emit(table, places[i].node);
        }
    }
    status = status ? status : order_emit_totals(table, &next_total, table->state->groups.count);
    return status || !table->state->grand_totals ? status : order_emit(table, table->state->grand_totals);
}

/* Of the rows of main metrics, which come first, if there are any. */
static bool order_all_are(const struct table *table, enum sample_kind each) {
    struct row *const *rows = table->state->rows.items;
    for (size_t i = 0; i < table->state->rows.count && rows[i]->metric->main == rows[0]->metric->main; i++)
        if (rows[i]->metric->each != each &&
            !(each == SAMPLE_CALL && (rows[i]->metric->each == SAMPLE_INTERVAL || metric_has_stacks(rows[i]->metric))))
            return false;
    return true;
}

/* --top counts names, each with all its sets of labels, so that no line of a sweep loses some of its points. */
static int order_choose_top(struct table *table, const struct order_place *places, size_t count) {
    struct order_place *names = calloc(table->names.paths.count + 1, sizeof *names);
    bool *is_chosen = calloc(table->names.paths.count + 1, sizeof *is_chosen);
    int status = names && is_chosen ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < count; i++) {
        if (!places[i].node->rows)
            continue;
        struct order_place *name = &names[places[i].node->path->index];
        enum statistic_kind kind = order_statistic(table->view, places[i].node->rows).kind;
        bool adds = (kind == STATISTIC_SUM || kind == STATISTIC_SELF || kind == STATISTIC_COUNT) &&
                    isfinite(name->key + places[i].key);
        double key = !name->node ? places[i].key : adds ? name->key + places[i].key : fmax(name->key, places[i].key);
        *name = (struct order_place){places[i].node, key, 0, places[i].path_rank};
    }
    size_t name_count = 0;
    for (size_t i = 0; !status && i < table->names.paths.count; i++)
        if (names[i].node)
            names[name_count++] = names[i];
    array_sort(names, name_count, sizeof *names, order_compare_keys);
    for (size_t i = 0; i < name_count && i < table->view->top; i++)
        is_chosen[names[i].node->path->index] = true;
    for (size_t i = 0; !status && i < count; i++)
        places[i].node->chosen &= is_chosen[places[i].node->path->index];
    free(names);
    free(is_chosen);
    return status;
}

/* Moves the chosen nodes to the front, and counts them. */
static size_t order_gather_chosen(struct order_place *places, size_t count) {
    size_t chosen = 0;
    for (size_t i = 0; i < count; i++) {
        const struct order_place place = places[i];
        if (place.node->chosen) {
            places[i] = places[chosen];
            places[chosen++] = place;
        }
    }
    return chosen;
}

static int order_places(struct table *table, struct order_place *places, size_t count) {
    const struct view *view = table->view;
    table_link_rows(table->state->rows.items, table->state->rows.count);
    /* The order in which a log first mentions its names means little, unless they nest. */
    bool sorts_names = strcmp(view->sort.name, "name") == 0;
    int status =
        order_rank_nodes(table, places, sorts_names || (!table->is_tree && order_all_are(table, SAMPLE_VALUE)));
    bool ranks = !sorts_names && (view->sort.name[0] || view->top);

    if (!status && (ranks || (!sorts_names && view->flat &&
                              (order_all_are(table, SAMPLE_CALL) || order_all_are(table, SAMPLE_WEIGHT)))))
        status = order_find_keys(table, places);
    for (size_t i = 0; !status && i < count; i++)
        places[i].node->chosen = places[i].node->rows;
    if (!status && view->top && !view->columns.count)
        status = order_choose_top(table, places, count);
    if (status)
        return status;
    bool grouped = table->is_tree || !ranks;
    if (!grouped)
        array_sort(places, order_gather_chosen(places, count), sizeof *places, order_compare_keys);
    for (size_t i = 0; i < count; i++)
        for (struct row_node *node = places[i].node->chosen ? places[i].node : NULL; node && !node->shown;
             node = node->parent)
            node->shown = true;
    /* A benchmark's labels are its arguments, so its rows belong together. */
    bool by_path = !table->is_tree && !view->total && order_all_are(table, SAMPLE_BATCH);
    if (grouped)
        array_sort(places, count, sizeof *places, by_path ? order_compare_paths : order_compare_labels);
    return order_emit_all(table, places, grouped);
}

int table_order_rows(struct table *table) {
    size_t count = table->state->nodes.count;
    if (count == 0)
        return 0;
    struct order_place *places = memory_allocate_large(count, sizeof *places);
    int status = places ? order_places(table, places, count) : -ENOMEM;
    free(places);
    return status;
}
