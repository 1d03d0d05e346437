/* Putting a table's labels and rows in order. */
#include "table/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

bool label_number(const char *text, double *number) {
    char *end;
    if (text[strspn(text, "+-.0123456789eE")] != '\0')
        return false;
    *number = number_parse(text, &end);
    return end != text && *end == '\0' && isfinite(*number);
}

/* One label of one group, ready to be compared. */
struct arrange_value {
    const char *text; /* NULL where the group lacks the label */
    size_t place;     /* in the user's order; after those come numbers, then other texts */
    double number;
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
        if (a->number != b->number)
            return a->number < b->number ? -1 : 1;
        int order = natural_compare(a->text, b->text);
        return order ? order : strcmp(a->text, b->text);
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
        double number;
        bool is_number = label_number(value->text, &number);
        value->number = is_number ? number : 0;
        value->place = entry ? 1 + (size_t)(entry - key->order.items) : SIZE_MAX - is_number;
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
        qsort(groups, count, sizeof *groups, arrange_compare_groups);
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
    bool in_order = true;
    for (size_t i = 1; in_order && i < count; i++)
        in_order = rows[i]->metric == rows[0]->metric;
    if (!in_order)
        qsort(rows, count, sizeof *rows, arrange_compare_metrics);
    for (size_t i = count; i-- > 0;) {
        rows[i]->next = rows[i]->node->rows;
        rows[i]->node->rows = rows[i];
    }
}

static int arrange_compare_names(const void *left_address, const void *right_address) {
    const struct path *left = *(struct path *const *)left_address, *right = *(struct path *const *)right_address;
    int order = natural_compare(left->name, right->name);
    order = order ? order : natural_compare(left->detail ? left->detail : "", right->detail ? right->detail : "");
    return order ? order : (left->index > right->index) - (left->index < right->index);
}

static int arrange_rank_nodes(struct table *table, bool by_name) {
    size_t count = by_name ? table->names.paths.count : 0;
    struct path **paths = calloc(count + 1, sizeof *paths);
    uint32_t *ranks = calloc(count + 1, sizeof *ranks);
    int status = paths && ranks ? 0 : -ENOMEM;
    if (!status && count) {
        memcpy(paths, table->names.paths.items, count * sizeof *paths);
        qsort(paths, count, sizeof *paths, arrange_compare_names);
        for (size_t i = 0; i < count; i++)
            ranks[paths[i]->index] = (uint32_t)i;
    }
    for (size_t i = 0; !status && i < table->state->nodes.count; i++) {
        struct row_node *node = table->state->nodes.items[i];
        node->labels_rank = table_group(table, node->labels)->rank;
        node->path_rank = by_name ? ranks[node->path->index] : (uint32_t)node->path->index;
        node->chosen = node->rows;
    }
    free(paths);
    free(ranks);
    return status;
}

/* A node is judged by its main metric. Where it has none but others do, its figure would be in another unit. */
static int arrange_find_keys(struct table *table, const struct statistic *statistic) {
    bool has_main = table->state->rows.count && table->state->rows.items[0]->metric->main;
    /* Marks cover the same time as the zones do, and would crowd them out. */
    bool ranks_marks = table->view->filter || (table->view->sort.name[0] && !table->view->top);
    for (size_t i = 0; i < table->state->nodes.count; i++) {
        struct row_node *node = table->state->nodes.items[i];
        double key = NAN;
        bool competes = node->rows && node->rows->metric->main == has_main && (ranks_marks || !node->rows->is_mark);
        int status = competes ? row_statistics(node->rows, statistic, 1, &key) : 0;
        if (status)
            return status;
        node->key = isnan(key) ? -INFINITY : key;
    }
    return 0;
}

static int arrange_compare_keys(const void *left_address, const void *right_address) {
    const struct row_node *left = *(struct row_node *const *)left_address;
    const struct row_node *right = *(struct row_node *const *)right_address;
    if (left->key != right->key)
        return left->key > right->key ? -1 : 1;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return (left->path_rank > right->path_rank) - (left->path_rank < right->path_rank);
}

static int arrange_compare_labels(const void *left_address, const void *right_address) {
    const struct row_node *left = *(struct row_node *const *)left_address;
    const struct row_node *right = *(struct row_node *const *)right_address;
    if (left->labels_rank != right->labels_rank)
        return left->labels_rank < right->labels_rank ? -1 : 1;
    return arrange_compare_keys(left_address, right_address);
}

static int arrange_compare_paths(const void *left_address, const void *right_address) {
    const struct row_node *left = *(struct row_node *const *)left_address;
    const struct row_node *right = *(struct row_node *const *)right_address;
    if (left->path_rank != right->path_rank)
        return left->path_rank < right->path_rank ? -1 : 1;
    return arrange_compare_keys(left_address, right_address);
}

static int arrange_emit(struct table *table, struct row_node *node) {
    if (!ARRAY_PUSH(&table->nodes, node))
        return -ENOMEM;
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

static int arrange_emit_all(struct table *table, bool grouped) {
    struct row_node **nodes = table->state->nodes.items;
    for (size_t i = table->state->nodes.count; i-- > 0;) {
        if (nodes[i]->parent) {
            nodes[i]->sibling = nodes[i]->parent->children;
            nodes[i]->parent->children = nodes[i];
        }
    }
    int status = 0;
    size_t next_total = 0;
    for (size_t i = 0; !status && i < table->state->nodes.count; i++) {
        if (nodes[i]->shown && !nodes[i]->parent) {
            status = grouped ? arrange_emit_totals(table, &next_total, nodes[i]->labels_rank) : 0;
            status = status ? status : arrange_emit(table, nodes[i]);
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

int table_arrange(struct table *table) {
    const struct view *view = table->view;
    struct row_node **nodes = table->state->nodes.items;
    size_t count = table->state->nodes.count;
    if (count == 0)
        return 0;
    table_link_rows(table->state->rows.items, table->state->rows.count);
    /* The order in which a log first mentions its names means little, unless they nest. */
    bool sorts_names = strcmp(view->sort.name, "name") == 0;
    int status = arrange_rank_nodes(table, sorts_names || (!table->is_tree && arrange_all_from(table, SOURCE_LOG)));
    bool ranks = !sorts_names && (view->sort.name[0] || view->top);
    struct statistic key = view->sort.name[0] ? view->sort : statistic_named(ranks ? "sum" : "self");
    if (!status && (ranks || (!sorts_names && view->flat && arrange_all_from(table, SOURCE_ZONES))))
        status = arrange_find_keys(table, &key);
    if (status)
        return status;
    bool grouped = table->is_tree || !ranks;
    if (view->top || !grouped)
        qsort(nodes, count, sizeof *nodes, arrange_compare_keys);
    uint64_t room = view->top && !view->columns.count ? view->top : UINT64_MAX;
    for (size_t i = 0; i < count; i++) {
        nodes[i]->chosen = nodes[i]->chosen && room > 0;
        room -= nodes[i]->chosen;
        for (struct row_node *node = nodes[i]->chosen ? nodes[i] : NULL; node && !node->shown; node = node->parent)
            node->shown = true;
    }
    /* A benchmark's labels are its arguments, so its rows belong together. */
    bool by_path = !table->is_tree && !view->total && arrange_all_from(table, SOURCE_BENCH);
    if (grouped)
        qsort(nodes, count, sizeof *nodes, by_path ? arrange_compare_paths : arrange_compare_labels);
    return arrange_emit_all(table, grouped);
}
