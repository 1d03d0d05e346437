/* --speedup: finding each row's baseline, and explaining the figures that follow. */
#include "query/inference/relation.h"

#include "query/table_state.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A row's baseline has these labels in place of the row's values of `keys`. */
struct baseline {
    ARRAY(struct label) labels;
    text_list keys, followers;
    const char *axis; /* the label whose ratio is the ideal speedup */
    double number;    /* the baseline's value of it, or NaN */
    struct text name;
    ARRAY(const struct label_set *) found; /* the baselines' labels, by the index of what `keys` leave of them */
};

static bool baseline_matches(const struct baseline *base, const struct label_set *labels) {
    for (size_t i = 0; i < base->labels.count; i++) {
        const char *value = label_set_value(labels, base->labels.items[i].key);
        if (!value || strcmp(value, base->labels.items[i].value) != 0)
            return false;
    }
    return true;
}

/* Among the rows that have the labels so far, the smallest number, or else the first in the table's order. */
static int baseline_add_smallest(struct baseline *base, const struct table *table, const char *key) {
    const char *chosen = NULL;
    double least = INFINITY, number;
    for (size_t i = 0; i < table->state->groups.count; i++) {
        const struct label_set *labels = table->state->groups.items[i]->labels;
        const char *value = label_set_value(labels, key);
        if (!value || !baseline_matches(base, labels))
            continue;
        if (label_number(value, &number) && number < least) {
            least = number;
            chosen = value;
        }
        chosen = chosen ? chosen : value;
    }
    return !chosen || ARRAY_PUSH(&base->labels, (struct label){key, chosen}) ? 0 : -ENOMEM;
}

bool table_label_has_numbers(const struct table *table, const char *key) {
    double number;
    for (size_t i = 0; i < table->state->groups.count; i++) {
        const char *value = label_set_value(table->state->groups.items[i]->labels, key);
        if (value && label_number(value, &number))
            return true;
    }
    return false;
}

const char *table_speedup_label(const struct table *table) {
    const char *chosen = NULL;
    for (size_t i = 0; i < table->view->baseline.count; i++) {
        const char *key = table->view->baseline.items[i].key;
        if (profile_label_counts_threads(&table->names, key))
            return key;
        chosen = !chosen && table_label_has_numbers(table, key) ? key : chosen;
    }
    return chosen ? chosen : table->view->speedup;
}

static int baseline_choose(struct baseline *base, const struct table *table) {
    const struct view *view = table->view;
    base->axis = table_speedup_label(table);
    for (const struct label *named = view->baseline.items; named < view->baseline.items + view->baseline.count; named++)
        if (!ARRAY_PUSH(&base->keys, named->key) || (named->value && !ARRAY_PUSH(&base->labels, *named)))
            return -ENOMEM;
    int status = table_find_followers(table, base->axis, &base->followers);
    for (size_t i = 0; !status && view->weak && i < base->followers.count; i++)
        status = ARRAY_PUSH(&base->keys, base->followers.items[i]) ? 0 : -ENOMEM;
    for (size_t i = 0; !status && i < view->baseline.count; i++)
        if (!view->baseline.items[i].value)
            status = baseline_add_smallest(base, table, base->keys.items[i]);
    /* A sequential build may have no label for its threads. */
    base->number = 1;
    for (size_t i = 0; i < base->labels.count; i++) {
        const struct label *label = &base->labels.items[i];
        text_printf(&base->name, "%s%s=%s", i ? ", " : "", label->key, label->value);
        if (strcmp(label->key, base->axis) == 0 && !(label_number(label->value, &base->number) && base->number > 0))
            base->number = NAN;
    }
    return status ? status : base->name.failure;
}

static int baseline_note_absence(const struct baseline *base, struct table *table) {
    if (base->followers.count && !table->view->weak)
        return profile_note(&table->names, NOTE_REMARK,
                            "%s changes with %s, so rows have no counterpart at %s. Give --weak if the work grows with "
                            "%s, and else --merge %s.",
                            base->followers.items[0], base->axis, text_string(&base->name), base->axis,
                            base->followers.items[0]);
    return profile_note(&table->names, NOTE_REMARK, "Rows with no counterpart at %s have no speedup.",
                        text_string(&base->name));
}

/* A follower's value at the baseline may depend on the other labels. */
static int baseline_index(struct baseline *base, struct table *table, const struct row *row) {
    if (row->failed || !baseline_matches(base, row->labels))
        return 0;
    const struct label_set *others = row_labels_without(table, row, &base->keys);
    if (!others || !ARRAY_EXTEND(&base->found, others->index + 1))
        return -ENOMEM;
    base->found.items[others->index] = row->labels;
    return 0;
}

/* A rate for each rank, as in MiB/s/rank, stays flat like a time. */
static bool speedups_is_whole_rate(const struct metric *metric) {
    return metric->better == BETTER_HIGHER && !strstr(metric->unit, "/s/") && !strstr(metric->unit, "/sec/");
}

static int baseline_relate(const struct baseline *base, struct table *table, struct row *row) {
    const struct label_set *others = row_labels_without(table, row, &base->keys);
    const struct label_set *labels =
        others ? profile_labels(&table->names, others, base->labels.items, base->labels.count) : NULL;
    if (!labels || others == row->labels)
        return labels ? 0 : -ENOMEM;
    if (others->index < base->found.count && base->found.items[others->index])
        labels = base->found.items[others->index];
    const char *value = label_set_value(row->labels, base->axis);
    double number = labels == row->labels && !value ? 1 : NAN;
    row->node->scale = (!value || label_number(value, &number) ? number : NAN) / base->number;
    if (!row->metric->main && view_names(&table->view->metrics, row->metric->name))
        return profile_note(&table->names, NOTE_REMARK, "%s has no speedup, since it is not a main metric.",
                            row->metric->name);
    if (row->failed || !row->metric->main)
        return 0;
    struct row *baseline = table_find(table, labels, row->path, row->metric);
    if (!baseline || baseline->failed)
        return baseline_note_absence(base, table);
    if (!row_relate(table, row))
        return -ENOMEM;
    row->relation->baseline = baseline;
    row->relation->is_weak = table->view->weak && !speedups_is_whole_rate(row->metric);
    if (table->view->weak && !row->relation->is_weak &&
        profile_note(&table->names, NOTE_REMARK,
                     "A rate or score is taken to count all the work, so it is 100%% efficient if it grows as %s does.",
                     base->axis) < 0)
        return -ENOMEM;
    return row_note_cores(table, row, base->axis, number);
}

static int baseline_relate_all(struct table *table) {
    struct table_state *state = table->state;
    struct baseline base = {0};
    int status = baseline_choose(&base, table);
    for (size_t i = 0; !status && base.labels.count && i < state->groups.count && !state->speedup_base; i++)
        if (baseline_matches(&base, state->groups.items[i]->labels) &&
            !(state->speedup_base = profile_text(&table->names, text_string(&base.name), base.name.length)))
            status = -ENOMEM;
    for (size_t i = 0; !status && table->view->weak && base.followers.count && i < state->rows.count; i++)
        status = baseline_index(&base, table, state->rows.items[i]);
    for (size_t i = 0; !status && state->speedup_base && i < state->rows.count; i++)
        status = baseline_relate(&base, table, state->rows.items[i]);
    free(base.labels.items);
    free(base.keys.items);
    free(base.found.items);
    free(base.followers.items);
    text_finish(&base.name);
    return status;
}

int table_find_baselines(struct table *table) {
    if (!table->view->speedup && !table->view->reference)
        return 0;
    int status = table->view->speedup ? baseline_relate_all(table) : table_relate_to_reference(table);
    ARRAY(struct row_relation *) relations = {0};
    for (size_t i = 0; !status && i < table->state->rows.count; i++) {
        struct row_relation *relation = table->state->rows.items[i]->relation;
        if (relation && relation->baseline && !ARRAY_PUSH(&relations, relation))
            status = -ENOMEM;
    }
    status = status ? status : relations_judge(table, relations.items, relations.count, 1);
    free(relations.items);
    return status;
}

static int speedups_explain_fraction(struct table *table, const struct row *row) {
    const char *label = table_speedup_label(table);
    if (!relation_oddity(row))
        return 0;
    if (relation_value(row, STATISTIC_SERIAL_FRACTION) < 0)
        return profile_note(
            &table->names, NOTE_REMARK,
            "A serial fraction below 0 means a superlinear speedup, which no serial share explains. The "
            "usual causes are noise, a slow baseline, and data that fit the caches once divided.");
    return profile_note(
        &table->names, NOTE_REMARK,
        "A serial fraction above 1 means that raising %s lost more than it gained, which no serial share "
        "explains. The usual causes are contention, communication and too few cores.%s",
        label, table->view->weak ? "" : " If the work grows with it, give --weak.");
}

int table_explain_speedups(struct table *table) {
    bool has_verdicts = false, has_unproved = false;
    bool shows_fractions = table->view->speedup && view_shows(table->view, STATISTIC_SERIAL_FRACTION);
    int status = 0;
    for (size_t i = 0; !status && table->view->speedup && i < table->rows.count; i++) {
        const struct row_relation *relation = table->rows.items[i]->relation;
        double beyond = 1 + table_threshold(table);
        has_verdicts |= relation && !isnan(relation->low);
        has_unproved |=
            relation && relation->verdict == VERDICT_UNCLEAR && (relation->low > beyond || relation->high * beyond < 1);
        status = shows_fractions ? speedups_explain_fraction(table, table->rows.items[i]) : 0;
    }
    if (!status && table->view->weak)
        status = profile_note(&table->names, NOTE_REMARK,
                              "Weak scaling: a flat figure is 100%% efficient, and a speedup counts the added work%s.",
                              has_verdicts ? ", which a verdict does not" : "");
    if (status || !has_verdicts || !view_shows(table->view, STATISTIC_VERDICT))
        return status;
    return profile_note(&table->names, NOTE_REMARK,
                        "Verdicts are against %s, with a threshold of %g%%, and are corrected for their number. Each "
                        "95%% interval is for its row alone%s.",
                        table->state->speedup_base, table_threshold(table) * 100,
                        has_unproved ? ", so a row may be unclear beside one that looks clear" : "");
}
