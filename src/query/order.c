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
struct arrange_value {
    const char *text; /* NULL where the group lacks the label */
    size_t place;     /* in the user's order; the other values come after those */
    unsigned __int128 key;
};

struct arrange_group {
    struct table_group *group;
    const struct arrange_value *values;
    size_t count;
};

static int arrange_compare_groups(const void *left_address, const void *right_address) {
    const struct arrange_group *left = left_address, *right = right_address;
    for (size_t i = 0; i < left->count; i++) {
        const struct arrange_value *a = &left->values[i], *b = &right->values[i];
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

static bool arrange_is_text(const void *item, const void *text) {
    return *(const char *const *)item == text;
}

/* Fills every `stride`th value with each group's value of `key`. */
static int arrange_fill_values(const struct table *table, const struct label_key *key, struct arrange_value *values,
                               size_t stride) {
    struct hash_set ordered = {0};
    int status = 0;
    for (size_t i = 0; !status && i < key->order.count; i++)
        status = hash_set_add(&ordered, hash_pointer(key->order.items[i]), &key->order.items[i]);
    for (size_t i = 0; !status && i < table->state->groups.count; i++) {
        struct arrange_value *value = &values[i * stride];
        value->text = label_set_value(table->state->groups.items[i]->labels, key->key);
        if (!value->text)
            continue;
        const char **entry = hash_set_find(&ordered, hash_pointer(value->text), arrange_is_text, value->text);
        value->key = natural_key(value->text);
        value->place = entry ? 1 + (size_t)(entry - key->order.items) : SIZE_MAX;
    }
    hash_set_free(&ordered);
    return status;
}

static bool arrange_has_label(const struct table *table, const char *key) {
    for (size_t i = 0; i < table->state->groups.count; i++)
        if (label_set_value(table->state->groups.items[i]->labels, key))
            return true;
    return false;
}

int table_order_groups(struct table *table) {
    const struct label_key *keys = table->names.label_keys.items;
    size_t count = table->state->groups.count, stride = table->names.label_keys.count;
    struct arrange_group *groups = calloc(count + 1, sizeof *groups);
    struct arrange_value *values = calloc(count + 1, (stride + 1) * sizeof *values);
    int status = groups && values ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < stride; i++)
        if (arrange_has_label(table, keys[i].key))
            status = ARRAY_PUSH(&table->label_keys, keys[i].key)
                         ? arrange_fill_values(table, &keys[i], values + i, stride)
                         : -ENOMEM;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            groups[i] = (struct arrange_group){table->state->groups.items[i], values + i * stride, stride};
        array_sort(groups, count, sizeof *groups, arrange_compare_groups);
        for (size_t i = 0; i < count; i++) {
            table->state->groups.items[i] = groups[i].group;
            groups[i].group->rank = (uint32_t)i;
        }
    }
    free(groups);
    free(values);
    return status;
}

static int arrange_compare_metrics(const void *left_address, const void *right_address) {
    const struct metric *left = (*(struct row *const *)left_address)->metric;
    const struct metric *right = (*(struct row *const *)right_address)->metric;
    if (left->main != right->main)
        return left->main ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

void table_link_rows(struct row **rows, size_t count) {
    array_sort(rows, count, sizeof *rows, arrange_compare_metrics);
    for (size_t i = count; i-- > 0;) {
        rows[i]->next = rows[i]->node->rows;
        rows[i]->node->rows = rows[i];
    }
}

struct arrange_name {
    unsigned __int128 key;
    const struct path *path;
};

static int arrange_compare_names(const void *left_address, const void *right_address) {
    const struct arrange_name *first = left_address, *second = right_address;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    const struct path *left = first->path, *right = second->path;
    int order = natural_compare(left->name, right->name);
    order = order ? order : natural_compare(left->detail ? left->detail : "", right->detail ? right->detail : "");
    return order ? order : (left->index > right->index) - (left->index < right->index);
}

/* A node with all that orders it, so that sorting does not wait for memory. */
struct arrange_place {
    struct row_node *node;
    double key; /* the largest comes first */
    uint32_t labels_rank, path_rank;
};

static int arrange_rank_nodes(struct table *table, struct arrange_place *places, bool by_name) {
    size_t count = by_name ? table->names.paths.count : 0;
    struct arrange_name *names = memory_allocate_large(count + 1, sizeof *names);
    uint32_t *ranks = calloc(count + 1, sizeof *ranks);
    int status = names && ranks ? 0 : -ENOMEM;
    if (!status) {
        for (size_t i = 0; i < count; i++)
            names[i] =
                (struct arrange_name){natural_key(table->names.paths.items[i]->name), table->names.paths.items[i]};
        array_sort(names, count, sizeof *names, arrange_compare_names);
        for (size_t i = 0; i < count; i++)
            ranks[names[i].path->index] = (uint32_t)i;
    }
    for (size_t i = 0; !status && i < table->state->nodes.count; i++) {
        struct row_node *node = table->state->nodes.items[i];
        places[i] = (struct arrange_place){node, 0, table_group(table, node->labels)->rank,
                                           by_name ? ranks[node->path->index] : (uint32_t)node->path->index};
    }
    free(names);
    free(ranks);
    return status;
}

/* A node is judged by its main metric. Where it has none but others do, its figure would be in another unit. */
static int arrange_find_keys(struct table *table, struct arrange_place *places, const struct statistic *statistic) {
    bool has_main = table->state->rows.count && table->state->rows.items[0]->metric->main;
    /* Marks cover the same time as the zones do, and would crowd them out. */
    bool ranks_marks = table->view->filter || (table->view->sort.name[0] && !table->view->top);
    for (size_t i = 0; i < table->state->nodes.count; i++) {
        struct row_node *node = places[i].node;
        double key = NAN;
        bool competes = node->rows && node->rows->metric->main == has_main && (ranks_marks || !node->rows->is_mark);
        int status = competes ? row_statistics(node->rows, statistic, 1, &key) : 0;
        if (status)
            return status;
        places[i].key = isnan(key) ? -INFINITY : key;
    }
    return 0;
}

static int arrange_compare_keys(const void *left_address, const void *right_address) {
    const struct arrange_place *left = left_address, *right = right_address;
    if (left->key != right->key)
        return left->key > right->key ? -1 : 1;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return (left->path_rank > right->path_rank) - (left->path_rank < right->path_rank);
}

static int arrange_compare_labels(const void *left_address, const void *right_address) {
    const struct arrange_place *left = left_address, *right = right_address;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return arrange_compare_keys(left_address, right_address);
}

static int arrange_compare_paths(const void *left_address, const void *right_address) {
    const struct arrange_place *left = left_address, *right = right_address;
    if (left->path_rank != right->path_rank)
        return left->path_rank < right->path_rank ? -1 : 1;
    return arrange_compare_keys(left_address, right_address);
}

static int arrange_emit(struct table *table, struct row_node *node) {
    for (struct row *row = node->chosen ? node->rows : NULL; row; row = row->next)
        if ((!row->metric->auxiliary || view_names(&table->view->metrics, row->metric->name)) &&
            !ARRAY_PUSH(&table->rows, row))
            return -ENOMEM;
    int status = 0;
    for (struct row_node *child = node->children; child && !status; child = child->sibling)
        status = child->shown ? arrange_emit(table, child) : 0;
    return status;
}

/* Emits the totals of the groups from `*next` up to `end`. */
static int arrange_emit_totals(struct table *table, size_t *next, size_t end) {
    int status = 0;
    for (; !status && *next < end; ++*next)
        if (table->state->groups.items[*next]->totals)
            status = arrange_emit(table, table->state->groups.items[*next]->totals);
    return status;
}

static int arrange_emit_all(struct table *table, const struct arrange_place *places, bool grouped) {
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
            status = grouped ? arrange_emit_totals(table, &next_total, places[i].labels_rank) : 0;
            status = status ? status : arrange_emit(table, places[i].node);
        }
    }
    status = status ? status : arrange_emit_totals(table, &next_total, table->state->groups.count);
    return status || !table->state->grand_totals ? status : arrange_emit(table, table->state->grand_totals);
}

static bool arrange_all_from(const struct table *table, enum row_source source) {
    for (size_t i = 0; i < table->state->rows.count; i++)
        if (table->state->rows.items[i]->source != source)
            return false;
    return true;
}

static int arrange_places(struct table *table, struct arrange_place *places, size_t count) {
    const struct view *view = table->view;
    table_link_rows(table->state->rows.items, table->state->rows.count);
    /* The order in which a log first mentions its names means little, unless they nest. */
    bool sorts_names = strcmp(view->sort.name, "name") == 0;
    int status =
        arrange_rank_nodes(table, places, sorts_names || (!table->is_tree && arrange_all_from(table, SOURCE_LOG)));
    bool ranks = !sorts_names && (view->sort.name[0] || view->top);
    struct statistic key = view->sort.name[0] ? view->sort : statistic_named(ranks ? "sum" : "self");
    if (!status && (ranks || (!sorts_names && view->flat && arrange_all_from(table, SOURCE_ZONES))))
        status = arrange_find_keys(table, places, &key);
    if (status)
        return status;
    bool grouped = table->is_tree || !ranks;
    if (view->top || !grouped)
        array_sort(places, count, sizeof *places, arrange_compare_keys);
    uint64_t room = view->top && !view->columns.count ? view->top : UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        struct row_node *node = places[i].node;
        node->chosen = node->rows && room > 0;
        room -= node->chosen;
        for (node = node->chosen ? node : NULL; node && !node->shown; node = node->parent)
            node->shown = true;
    }
    /* A benchmark's labels are its arguments, so its rows belong together. */
    bool by_path = !table->is_tree && !view->total && arrange_all_from(table, SOURCE_BENCH);
    if (grouped)
        array_sort(places, count, sizeof *places, by_path ? arrange_compare_paths : arrange_compare_labels);
    return arrange_emit_all(table, places, grouped);
}

int table_arrange(struct table *table) {
    size_t count = table->state->nodes.count;
    if (count == 0)
        return 0;
    struct arrange_place *places = memory_allocate_large(count, sizeof *places);
    int status = places ? arrange_places(table, places, count) : -ENOMEM;
    free(places);
    return status;
}
