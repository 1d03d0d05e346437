/* What a row takes from other rows: shares, totals and speedups. */
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Until now a row's share holds its self time. Commands and benchmarks are alternatives, not parts of a whole. */
static void relations_set_share(struct row *row, double whole) {
    bool has_share = row->adds_up && row->has_sum && !row->outside_total && row->source != SOURCE_SWEEP && whole != 0;
    row->share = has_share ? row->share / whole : NAN;
    for (size_t i = 0; i < row->parts->runs.count; i++)
        row->parts->runs.items[i]->share = NAN;
}

typedef ARRAY(struct row *) relations_rows;

static int relations_add_total(struct table *table, struct table_sum *sum, struct row_node **node,
                               relations_rows *totals) {
    struct profile *names = &table->names;
    if (!*node && (*node = pool_allocate(&names->pool, sizeof **node)))
        **node = (struct row_node){.labels = sum->labels ? sum->labels : profile_labels(names, NULL, NULL, 0),
                                   .path = profile_path(names, NULL, "total", NULL),
                                   .chosen = true,
                                   .shown = true};
    if (!*node || !(*node)->labels || !(*node)->path)
        return -ENOMEM;
    struct row *total = sum->total;
    total->node = *node;
    total->labels = (*node)->labels, total->path = (*node)->path;
    total->is_total = total->adds_up = true;
    total->outside_total = false;
    total->self = total->sum;
    total->self_estimated = total->sum_estimated;
    total->share = total->sum.high;
    relations_set_share(total, sum->whole.high);
    /* Calls at different depths, or of a counter's zones, do not add up to anything. */
    if (table->is_tree || table->view->across || row_is_counter(total))
        total->measures->distribution.moments.count = 0;
    return ARRAY_PUSH(totals, total) ? 0 : -ENOMEM;
}

/* The sum with no labels holds that of all groups. */
static int relations_add_to_grand_total(struct table *table, const struct table_sum *sum) {
    struct table_sum *grand = table_sum(table, NULL, sum->metric, sum->of_commands);
    if (!grand)
        return -ENOMEM;
    grand->whole = wide_add(grand->whole, sum->whole);
    grand->parts += sum->total->has_sum;
    if (sum->total->has_sum) {
        grand->total->has_sum = true;
        grand->total->source = sum->total->source;
        grand->total->sum = wide_add(grand->total->sum, sum->total->sum);
        grand->total->sum_estimated |= sum->total->sum_estimated;
        grand->total->measures->distribution.moments.count += sum->total->measures->distribution.moments.count;
        grand->total->measures->distribution.flags |= sum->total->measures->distribution.flags;
    }
    return 0;
}

int table_add_totals(struct table *table) {
    struct table_state *state = table->state;
    for (size_t i = 0; i < state->rows.count; i++) {
        struct row *row = state->rows.items[i];
        struct table_sum *sum = table_sum(table, row->labels, row->metric, false);
        if (!sum)
            return -ENOMEM;
        relations_set_share(row, sum->whole.high);
    }
    if (!table->view->total)
        return 0;
    relations_rows totals = {0};
    int status = 0;
    for (size_t i = 0; !status && i < state->sums.count; i++) {
        struct table_sum *sum = state->sums.items[i];
        if (sum->labels)
            status = relations_add_to_grand_total(table, sum);
        if (!status && (sum->labels ? sum->total->has_sum : sum->parts > 1))
            status = relations_add_total(
                table, sum, sum->labels ? &table_group(table, sum->labels)->totals : &state->grand_totals, &totals);
    }
    table_link_rows(totals.items, totals.count);
    free(totals.items);
    return status;
}

/* The value that the user named, or the smallest number, or else the first in the table's order. */
static const char *relations_speedup_base(const struct table *table) {
    const struct view *view = table->view;
    const char *base = NULL;
    double least = INFINITY, number;
    for (size_t i = 0; i < table->state->groups.count; i++) {
        const char *value = label_set_value(table->state->groups.items[i]->labels, view->speedup);
        if (!value || (view->speedup_base && strcmp(value, view->speedup_base) != 0))
            continue;
        if (label_number(value, &number) && number < least) {
            least = number;
            base = value;
        }
        base = base ? base : value;
    }
    return base;
}

bool label_counts_threads(const char *label) {
    static const char *const words[] = {"thread", "worker", "job", "core", "cpu", "proc", "rank"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(label, words[i]))
            return true;
    return strlen(label) == 1 && strchr("jtp", label[0]);
}

static int relations_find_baseline(struct table *table, struct row *row, const struct label *base) {
    const char *value = label_set_value(row->labels, base->key);
    if (!value)
        return 0;
    const struct label_set *labels = profile_labels(&table->names, row->labels, base, 1);
    if (!labels)
        return -ENOMEM;
    row->baseline = table_find(table, labels, row->path, row->metric);
    double number, base_number;
    bool are_numbers = label_number(value, &number) && label_number(base->value, &base_number) && base_number > 0;
    row->scale = are_numbers ? number / base_number : NAN;
    if (!row->baseline && row->metric->main)
        return profile_note(&table->names, NOTE_REMARK, "Rows with no counterpart at %s=%s have no speedup.", base->key,
                            base->value);
    unsigned cores = row->run ? row->run->cores : 0;
    if (!are_numbers || cores == 0 || number <= cores || !label_counts_threads(base->key))
        return 0;
    return profile_note(&table->names, NOTE_REMARK,
                        "More threads than cores: the machine had %u, so %s above %u do not show how the work scales.",
                        cores, base->key, cores);
}

int table_find_baselines(struct table *table) {
    if (!table->view->speedup)
        return 0;
    struct label base = {table->view->speedup, table->state->speedup_base = relations_speedup_base(table)};
    int status = 0;
    for (size_t i = 0; base.value && !status && i < table->state->rows.count; i++)
        status = relations_find_baseline(table, table->state->rows.items[i], &base);
    return status;
}
