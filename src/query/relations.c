/* What a row takes from other rows: shares and totals. */
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Until now a row's share holds its self time. Commands and benchmarks are alternatives, not parts of a whole. */
static void relations_set_share(struct row *row, double whole) {
    bool has_share =
        row_adds_up(row) && row->has_sum && row->in_total && !metric_has_alternatives(row->metric) && whole != 0;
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
    total->is_total = total->in_total = true;
    total->failed = false;
    total->later = table->view->across || sum->lacks_passes ? NULL : &sum->later;
    total->self_overhead = total->overhead;
    total->self_estimated = total->sum_estimated;
    relations_set_share(total, sum->whole.high);
    /* Calls at different depths, or of a counter's zones, do not add up to anything. */
    if (table->is_tree || table->view->across || row_is_counter(total))
        total->measures->distribution.moments.count = 0;
    return ARRAY_PUSH(totals, total) ? 0 : -ENOMEM;
}

/* The sum with no labels holds that of all groups. */
static int relations_add_to_grand_total(struct table *table, const struct table_sum *sum) {
    struct table_sum *grand = table_sum(table, NULL, sum->metric);
    if (!grand)
        return -ENOMEM;
    grand->whole = wide_add(grand->whole, sum->whole);
    grand->parts += sum->total->has_sum;
    if (sum->total->has_sum) {
        grand->total->has_sum = true;
        grand->total->share += sum->total->share;
        grand->total->sum = wide_add(grand->total->sum, sum->total->sum);
        grand->total->self = wide_add(grand->total->self, sum->total->self);
        grand->total->overhead += sum->total->overhead;
        moments_merge(&grand->total->measures->first, &sum->total->measures->first);
        moments_merge(&grand->later, &sum->later);
        grand->lacks_passes |= sum->lacks_passes;
        grand->total->sum_estimated |= sum->total->sum_estimated;
        grand->total->measures->distribution.moments.count += sum->total->measures->distribution.moments.count;
        grand->total->measures->distribution.flags |= sum->total->measures->distribution.flags;
    }
    return 0;
}

static void relations_scale_total(struct row *total, double part, double whole) {
    total->sum = wide_of(total->sum.high * part / whole);
    total->self = wide_of(total->self.high * part / whole);
    total->overhead *= part / whole;
}

int table_add_totals(struct table *table) {
    struct table_state *state = table->state;
    for (size_t i = 0; i < state->rows.count; i++) {
        struct row *row = state->rows.items[i];
        struct table_sum *sum = table_sum(table, row->labels, row->metric);
        if (!sum)
            return -ENOMEM;
        if (table->view->across && row->in_total && row_adds_up(row)) {
            sum->all_runs = wide_add(sum->all_runs, wide_of(row->share));
            sum->one_run = wide_add(sum->one_run, wide_of(row_counted(row, row->self.high)));
        }
        relations_set_share(row, sum->whole.high);
    }
    for (size_t i = 0; i < state->sums.count; i++) {
        struct table_sum *sum = state->sums.items[i];
        if ((sum->threads && thread_sums_close(sum->threads) < 0) || (sum->total && row_close(table, sum->total) < 0))
            return -ENOMEM;
        if (sum->total)
            sum->total->share = sum->total->self.high;
        /* Like the rows above it, it is for one run. */
        if (sum->total && table->view->across && sum->all_runs.high != 0 &&
            fabs(sum->one_run.high / sum->all_runs.high - 1) > 1e-12)
            relations_scale_total(sum->total, sum->one_run.high, sum->all_runs.high);
    }
    if (!table->view->total)
        return 0;
    relations_rows totals = {0};
    int status = 0;
    for (size_t i = 0; !status && i < state->sums.count; i++) {
        struct table_sum *sum = state->sums.items[i];
        if (!sum->total)
            continue;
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
