/* Commands set against the fastest one, or against that of --reference. */
#include "query/inference/relation.h"

#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool ranking_is_command(const struct row *row) {
    return row->metric->each == SAMPLE_RUN && row->metric->main && row->metric->role == ROLE_TIME && !row->is_total &&
           !row->failed;
}

/* How many labels all commands have alike, as after --set-label. Those tell nothing apart. */
static size_t ranking_count_shared_labels(const struct table *table) {
    const struct row *first = NULL;
    for (size_t i = 0; i < table->rows.count && !first; i++)
        first = ranking_is_command(table->rows.items[i]) ? table->rows.items[i] : NULL;
    size_t shared = 0;
    for (size_t k = 0; first && k < first->labels->count; k++) {
        struct label label = first->labels->items[k];
        bool is_shared = run_owns_label(first->run, label.key);
        for (size_t i = 0; i < table->rows.count && is_shared; i++)
            is_shared = !ranking_is_command(table->rows.items[i]) ||
                        label_set_value(table->rows.items[i]->labels, label.key) == label.value;
        shared += is_shared;
    }
    return shared;
}

/* NULL where the commands are a list of jobs, and no contest. */
static struct row *ranking_find_fastest(const struct table *table, size_t shared) {
    enum { MOST_RANKED = 32 };
    struct row *fastest = NULL;
    for (size_t i = 0, count = 0; i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (!ranking_is_command(row) || row->labels->count > shared)
            continue;
        if (++count > MOST_RANKED)
            return NULL;
        fastest = !fastest || row_figures(row).median < row_figures(fastest).median ? row : fastest;
    }
    return fastest;
}

/* It need not be shown. Of several with its name, it is the first of those with the fewest labels. */
static struct row *ranking_find_reference(const struct table *table) {
    struct row *reference = NULL;
    for (size_t i = 0; i < table->state->rows.count; i++) {
        struct row *row = table->state->rows.items[i];
        if (ranking_is_command(row) && strcmp(row->path->name, table->view->reference) == 0 &&
            (!reference || row->labels->count < reference->labels->count))
            reference = row;
    }
    return reference;
}

int table_relate_to_reference(struct table *table) {
    struct row *reference = ranking_find_reference(table);
    for (size_t i = 0; reference && i < table->state->rows.count; i++) {
        struct row *row = table->state->rows.items[i];
        if (!ranking_is_command(row))
            continue;
        if (!row_relate(table, row))
            return -ENOMEM;
        row->relation->baseline = reference;
        row->node->scale = NAN;
    }
    return 0;
}

static int ranking_note(struct table *table, const struct row_relation *relation) {
    static const char *const verdicts[] = {[VERDICT_UNCLEAR] = "That may be chance",
                                           [VERDICT_SAME] = "That is the same",
                                           [VERDICT_SLOWER] = "That is slower",
                                           [VERDICT_FASTER] = "That is faster"};
    struct text remark = {0};
    row_write_name(&remark, relation->row, relation->row->labels);
    text_printf(&remark, " took %.2f times as long as ",
                row_figures(relation->row).median / row_figures(relation->baseline).median);
    row_write_name(&remark, relation->baseline, relation->baseline->labels);
    if (!isnan(relation->low))
        text_printf(&remark, ". %s (95%% interval: %.2f to %.2f)", verdicts[relation->verdict], 1 / relation->high,
                    1 / relation->low);
    int status = profile_note(&table->names, NOTE_REMARK, "%s.", text_string(&remark));
    return text_finish(&remark) < 0 ? -ENOMEM : status;
}

int table_rank_alternatives(struct table *table) {
    const char *named = table->view->reference;
    size_t shared = ranking_count_shared_labels(table);
    struct row *reference = named ? ranking_find_reference(table) : ranking_find_fastest(table, shared);
    if (named && !reference)
        return profile_note(&table->names, NOTE_WARNING, "--reference: there is no time of a command named '%s'",
                            named);
    if (!reference || !(row_figures(reference).median > 0))
        return 0;
    /* Under --speedup the rows' own relations are with other baselines. */
    bool are_judged = named && !table->view->speedup;
    ARRAY(struct row_relation *) relations = {0};
    int status = 0;
    for (size_t i = 0; !status && i < table->rows.count; i++) {
        struct row *row = table->rows.items[i];
        if (row == reference || !ranking_is_command(row) || (!named && row->labels->count > shared))
            continue;
        struct row_relation *relation =
            are_judged ? row->relation : pool_allocate(&table->names.pool, sizeof *relation);
        if (!relation || !ARRAY_PUSH(&relations, relation))
            status = -ENOMEM;
        else if (!are_judged)
            *relation = (struct row_relation){row, reference, .low = NAN, .high = NAN};
    }
    /* Any command might have been the fastest, so all pairs of them share the risk. */
    if (!status && !are_judged)
        status =
            relations_judge(table, relations.items, relations.count, named ? 1 : (double)(relations.count + 1) / 2);
    for (size_t i = 0; !status && i < relations.count; i++)
        status = ranking_note(table, relations.items[i]);
    free(relations.items);
    return status;
}
