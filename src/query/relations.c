/* What a row takes from other rows: shares, totals, speedups and the ranking of commands. */
#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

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

static int relations_find_baseline(struct table *table, struct row *row, const struct label *base) {
    const char *value = label_set_value(row->labels, base->key);
    if (!value)
        return 0;
    const struct label_set *labels = profile_labels(&table->names, row->labels, base, 1);
    if (!labels)
        return -ENOMEM;
    row->baseline = row->failed ? NULL : table_find(table, labels, row->path, row->metric);
    row->baseline = row->baseline && row->baseline->failed ? NULL : row->baseline;
    double number, base_number;
    bool are_numbers = label_number(value, &number) && label_number(base->value, &base_number) && base_number > 0;
    row->node->scale = are_numbers ? number / base_number : NAN;
    if (!row->baseline && row->metric->main && !row->failed)
        return profile_note(&table->names, NOTE_REMARK, "Rows with no counterpart at %s=%s have no speedup.", base->key,
                            base->value);
    /* A rank knows only the cores that it is bound to, and its job may span machines. */
    unsigned cores =
        row->run && !row->run->job && !view_names(&table->state->seen_labels, "rank") ? row->run->cores : 0;
    if (!are_numbers || cores == 0 || number <= cores || !profile_label_counts_threads(&table->names, base->key))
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

static bool relations_is_command(const struct row *row) {
    return row->metric->each == SAMPLE_RUN && row->metric->main && row->metric->role == ROLE_TIME && !row->is_total &&
           !row->failed;
}

/* How many labels all commands have alike, as after --set-label. Those tell nothing apart. */
static size_t relations_count_shared_labels(const struct table *table) {
    const struct row *first = NULL;
    for (size_t i = 0; i < table->rows.count && !first; i++)
        first = relations_is_command(table->rows.items[i]) ? table->rows.items[i] : NULL;
    size_t shared = 0;
    for (size_t k = 0; first && k < first->labels->count; k++) {
        struct label label = first->labels->items[k];
        bool is_shared = run_owns_label(first->run, label.key);
        for (size_t i = 0; i < table->rows.count && is_shared; i++)
            is_shared = !relations_is_command(table->rows.items[i]) ||
                        label_set_value(table->rows.items[i]->labels, label.key) == label.value;
        shared += is_shared;
    }
    return shared;
}

/* NULL where the commands are a list of jobs, and no contest. */
static struct row *relations_find_fastest(const struct table *table, size_t shared) {
    enum { MOST_RANKED = 32 };
    struct row *fastest = NULL;
    for (size_t i = 0, count = 0; i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (!relations_is_command(row) || row->labels->count > shared)
            continue;
        if (++count > MOST_RANKED)
            return NULL;
        fastest = !fastest || row_figures(row).median < row_figures(fastest).median ? row : fastest;
    }
    return fastest;
}

/* It need not be shown. Of several with its name, it is the first of those with the fewest labels. */
static struct row *relations_find_reference(const struct table *table) {
    struct row *reference = NULL;
    for (size_t i = 0; i < table->state->rows.count; i++) {
        struct row *row = table->state->rows.items[i];
        if (relations_is_command(row) && strcmp(row->path->name, table->view->reference) == 0 &&
            (!reference || row->labels->count < reference->labels->count))
            reference = row;
    }
    return reference;
}

static void relations_name_command(struct text *out, const struct row *row) {
    text_add_char(out, '\'');
    path_write_element(out, row->path);
    text_add_char(out, '\'');
    for (size_t i = 0; i < row->labels->count; i++)
        text_printf(out, "%s%s=%s", i ? ", " : " with ", row->labels->items[i].key, row->labels->items[i].value);
}

static int relations_note_ratio(struct table *table, struct row *row, struct row *reference) {
    struct text remark = {0};
    relations_name_command(&remark, row);
    text_printf(&remark, " took %.2f times as long as ", row_figures(row).median / row_figures(reference).median);
    relations_name_command(&remark, reference);
    int status = profile_note(&table->names, NOTE_REMARK, "%s.", text_string(&remark));
    return text_finish(&remark) < 0 ? -ENOMEM : status;
}

int table_rank_alternatives(struct table *table) {
    const char *named = table->view->reference;
    size_t shared = relations_count_shared_labels(table);
    struct row *reference = named ? relations_find_reference(table) : relations_find_fastest(table, shared);
    if (named && !reference)
        return profile_note(&table->names, NOTE_WARNING, "--reference: there is no time of a command named '%s'",
                            named);
    int status = 0;
    for (size_t i = 0; !status && reference && row_figures(reference).median > 0 && i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (row != reference && relations_is_command(row) && (named || row->labels->count == shared))
            status = relations_note_ratio(table, row, reference);
    }
    return status;
}
