/* A row that only the old side has gets no verdict. These are the signs that it may have hidden a loss. */
#include "compare/doubts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Another format changes every such name, so the first few rows tell. */
enum { RESPELLED_LIMIT = 16 };

/* A row that only one side has, and whose work no total holds. */
struct lone_row {
    const struct evidence_row *known;
    const struct comparison_row *row;
};

struct lone_rows {
    ARRAY(struct lone_row) rows;
    size_t removed;
};

/* `outcome` follows the row's name and its verb. */
static int warn(struct evidence *evidence, const struct comparison_row *row, const char *outcome) {
    struct text name = {0};
    describe_row(&name, row->labels, row->path);
    int status = profile_note(&evidence->comparison.profile, NOTE_WARNING, "%s %s", text_string(&name), outcome);
    return text_finish(&name) < 0 ? -ENOMEM : status;
}

/* Many logs have other output and rows that come only now and then, so missing from some runs takes more such lines. */
static bool may_be_unread(const struct evidence *evidence, const struct comparison_row *row) {
    uint64_t old = evidence->logs[SIDE_OLD].unread_lines, new = evidence->logs[SIDE_NEW].unread_lines;
    if (row->verdict == VERDICT_REMOVED)
        return new > 0;
    uint64_t old_runs = evidence->logs[SIDE_OLD].runs, new_runs = evidence->logs[SIDE_NEW].runs;
    return new *old_runs > old *new_runs && row->runs[SIDE_OLD] == old_runs && row->runs[SIDE_NEW] < new_runs;
}

/* The row may be in one of those lines, however much slower it got. */
static int note_unread_rows(struct evidence *evidence, size_t *doubts) {
    for (size_t i = 0; i < evidence->comparison.rows.count; i++) {
        const struct comparison_row *row = &evidence->comparison.rows.items[i];
        if (!row->gates || !may_be_unread(evidence, row))
            continue;
        ++*doubts;
        return warn(evidence, row,
                    "is missing from new runs that have lines which could not be read; mend those, or leave the row "
                    "out with --filter");
    }
    return 0;
}

/* Whether one row has labels, and the other has the same name with more after a slash. */
static bool spells_labels_out(const struct comparison_row *labelled, const struct comparison_row *named) {
    size_t length = strlen(labelled->path->name);
    return labelled->labels->count > named->labels->count &&
           strncmp(labelled->path->name, named->path->name, length) == 0 && named->path->name[length] == '/';
}

static bool has_respelling(const struct lone_rows *lone) {
    const struct lone_row *rows = lone->rows.items;
    for (size_t i = 0, tried = 0; i < lone->rows.count && tried < RESPELLED_LIMIT; i++) {
        if (rows[i].row->verdict != VERDICT_REMOVED)
            continue;
        tried++;
        for (size_t k = 0; k < lone->rows.count; k++)
            if (rows[k].row->verdict == VERDICT_ADDED &&
                (spells_labels_out(rows[k].row, rows[i].row) || spells_labels_out(rows[i].row, rows[k].row)))
                return true;
    }
    return false;
}

/* Rows that could be each other under another name. */
static int order_kinds(const struct comparison_row *left, const struct comparison_row *right) {
    return left->labels != right->labels   ? order_of(left->labels->index, right->labels->index)
           : left->metric != right->metric ? order_of(left->metric->index, right->metric->index)
                                           : order_of(left->is_command, right->is_command);
}

/* Within a kind, the added rows and then the removed ones, each from the best figure to the worst. */
static int order_lone_rows(const void *left_address, const void *right_address) {
    const struct comparison_row *left = ((const struct lone_row *)left_address)->row,
                                *right = ((const struct lone_row *)right_address)->row;
    int order = order_kinds(left, right);
    if (order || left->verdict != right->verdict)
        return order ? order : order_of(left->verdict, right->verdict);
    double one = fmax(left->old, left->new), other = fmax(right->old, right->new);
    return ((one > other) - (one < other)) * (left->metric->better == BETTER_HIGHER ? -1 : 1);
}

/* Returns 1 if the one would look slower as the other's new side, 0 if not, or -ENOMEM. */
static int looks_slower(const struct comparison *comparison, const struct evidence_row *added,
                        const struct evidence_row *removed) {
    struct evidence_row both = *removed;
    both.sides[SIDE_NEW] = added->sides[SIDE_NEW];
    struct change change;
    struct comparison_row judged;
    if (change_estimate(&change, &both, comparison->paired, OBSERVED_FIGURE) < 0 ||
        judge_rows(&judged, &(struct evidence_row *){&both}, &change, 1, comparison->threshold, RISKS_FIXED) < 0)
        return -ENOMEM;
    return isnan(judged.low) ? comparison_row_worsening(&judged) > fmax(LARGE_LOSS, comparison->threshold)
                             : comparison_row_least_worsening(&judged) > comparison->threshold;
}

/*
 * Nothing says which row took the place of which. So the worst added ones are held against the best removed ones, in
 * order, which lets a renaming of many rows pass. Returns as looks_slower does, and then `pair` has the two.
 */
static int find_slower_successor(const struct comparison *comparison, struct lone_rows *lone,
                                 const struct comparison_row *pair[SIDE_COUNT]) {
    array_sort(lone->rows.items, lone->rows.count, sizeof *lone->rows.items, order_lone_rows);
    const struct lone_row *rows = lone->rows.items;
    int found = 0;
    for (size_t first = 0, end = 0; !found && first < lone->rows.count; first = end) {
        size_t added = 0;
        for (; end < lone->rows.count && order_kinds(rows[first].row, rows[end].row) == 0; end++)
            added += rows[end].row->verdict == VERDICT_ADDED;
        size_t removed = end - first - added, pairs = added < removed ? added : removed;
        for (size_t i = first + added; !found && i < first + added + pairs; i++) {
            found = looks_slower(comparison, rows[i - pairs].known, rows[i].known);
            pair[SIDE_OLD] = rows[i].row;
            pair[SIDE_NEW] = rows[i - pairs].row;
        }
    }
    return found;
}

/* Adds the reason, if there is one, and may choose another row to name. Returns as looks_slower does. */
static int find_doubt(struct text *words, const struct evidence *evidence, struct lone_rows *lone,
                      const struct comparison_row **named) {
    /* Warnings such as that of an interrupted sweep, or of an empty log. */
    if (evidence->logs[SIDE_NEW].warnings > evidence->logs[SIDE_OLD].warnings) {
        text_add(words, "; the new side has warnings, so it may have lost results");
        return 1;
    }
    if (has_respelling(lone)) {
        text_add(words,
                 "; one side has the arguments in the names and the other in labels, so save both in one format");
        return 1;
    }
    const struct comparison_row *pair[SIDE_COUNT] = {NULL, NULL};
    int found = find_slower_successor(&evidence->comparison, lone, pair);
    if (found <= 0)
        return found;
    *named = pair[SIDE_OLD];
    text_add(words, "; ");
    describe_row(words, pair[SIDE_NEW]->labels, pair[SIDE_NEW]->path);
    text_add(words, " is new and worse, so it may hide a loss. If it is the same, give both sides one name");
    text_add(words, (*named)->is_command ? " with sweep's -n" : "");
    /* An added benchmark or test never gates, since it may well replace another. */
    return (*named)->is_command;
}

/* CSV has no first sentence to name a removed row, so it gets a warning also where there is no doubt. */
int doubts_note_removals(struct evidence *evidence, size_t *doubts) {
    struct lone_rows lone = {0};
    const struct comparison_row *named = NULL;
    int status = note_unread_rows(evidence, doubts);
    for (size_t i = 0; status == 0 && i < evidence->rows.count; i++) {
        const struct comparison_row *row = &evidence->comparison.rows.items[i];
        bool is_removed = row->verdict == VERDICT_REMOVED;
        if (!row->gates || !row->metric->main || !(is_removed || row->verdict == VERDICT_ADDED) ||
            (evidence->rows.items[i]->are_parts && !row->is_command))
            continue;
        named = is_removed && lone.removed++ == 0 ? row : named;
        status = ARRAY_PUSH(&lone.rows, (struct lone_row){evidence->rows.items[i], row}) ? 0 : -ENOMEM;
    }
    struct text words = {0};
    if (status == 0 && named) {
        text_printf(&words, "%s only on the old side, and not judged", lone.removed > 1 ? "and other rows are" : "is");
        status = find_doubt(&words, evidence, &lone, &named);
        *doubts += status > 0;
        status = status < 0 ? status : warn(evidence, named, text_string(&words));
    }
    free(lone.rows.items);
    return text_finish(&words) < 0 ? -ENOMEM : status;
}
