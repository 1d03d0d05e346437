#include "compare/call_trees.h"

#include "compare/evidence.h"
#include "profile/stack_names.h"

#include <errno.h>
#include <stdlib.h>

/* A new path is its own function until it is given another. NULL when memory is short. */
static const struct path *intern(struct call_trees *trees, const struct path *parent, const char *name,
                                 const char *detail) {
    const struct path *path = profile_path(&trees->stacks, parent, name, detail);
    if (path && path->index == trees->names.count && !ARRAY_PUSH(&trees->names, (struct stack_name){.function = path}))
        return NULL;
    return path;
}

/*
 * An address means the same function only in files of one layout, whatever they are called. The row gets the first name
 * that comes, with a detail if another layout has that already.
 */
static const struct path *find_unnamed(struct call_trees *trees, const struct path *foreign) {
    const char *full_name = foreign->position->full_name;
    const struct path *key = intern(trees, NULL, full_name, "layout");
    if (!key || trees->names.items[key->index].function != key)
        return key ? trees->names.items[key->index].function : NULL;
    char detail[16];
    snprintf(detail, sizeof detail, "build %.6s", full_name);
    const struct path *function = intern(trees, NULL, foreign->name, NULL);
    if (function && trees->names.items[function->index].is_unnamed)
        function = intern(trees, NULL, foreign->name, detail);
    if (function) {
        trees->names.items[function->index].is_unnamed = true;
        trees->names.items[key->index].function = function;
    }
    return function;
}

/* The detail is left out, because a function has one only in runs where a sample fell in another of its name. */
const struct path *call_trees_function(struct call_trees *trees, const struct path *foreign) {
    return path_is_unnamed(foreign) && foreign->position->full_name ? find_unnamed(trees, foreign)
                                                                    : intern(trees, NULL, foreign->name, NULL);
}

/* `known` is by the index of the foreign path. NULL when memory is short. */
static const struct path *import_stack(struct call_trees *trees, const struct path **known,
                                       const struct path *foreign) {
    if (known[foreign->index])
        return known[foreign->index];
    const struct path *parent = foreign->parent ? import_stack(trees, known, foreign->parent) : NULL;
    const struct path *function = parent || !foreign->parent ? call_trees_function(trees, foreign) : NULL;
    const struct path *stack = function ? intern(trees, parent, function->name, function->detail) : NULL;
    if (stack)
        trees->names.items[stack->index].function = function;
    return known[foreign->index] = stack;
}

size_t call_tree_place(const struct call_tree *tree, enum side side, size_t run) {
    size_t low = 0;
    for (size_t high = tree->runs[side].count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (tree->runs[side].items[middle] < run)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool add_run(struct call_tree *tree, enum side side, size_t run) {
    size_t place = call_tree_place(tree, side, run), later = tree->runs[side].count - place;
    if (later && tree->runs[side].items[place] == run)
        return true;
    if (!ARRAY_PUSH(&tree->runs[side], run))
        return false;
    size_t *runs = tree->runs[side].items;
    memmove(runs + place + 1, runs + place, later * sizeof *runs);
    runs[place] = run;
    return true;
}

/* The tree of the rows that series with these labels go to. NULL when memory is short. */
static struct call_tree *tree_for(struct evidence *evidence, const struct run *run, const struct label_set *foreign) {
    struct profile *names = &evidence->comparison.profile;
    const struct label_set *labels = profile_labels(names, NULL, NULL, 0);
    for (size_t i = 0; labels && i < foreign->count; i++)
        if (view_keeps_label(evidence->settings.view, run, foreign->items[i].key))
            labels = profile_labels(names, labels, &foreign->items[i], 1);
    if (!labels || !ARRAY_EXTEND(&evidence->stacks.trees, labels->index + 1))
        return NULL;
    evidence->stacks.trees.items[labels->index].labels = labels;
    return &evidence->stacks.trees.items[labels->index];
}

int call_trees_add(struct evidence *evidence, enum side side, size_t pair, const struct profile *profile) {
    const struct path **known = calloc(profile->paths.count + 1, sizeof *known);
    const struct label_set *labels = NULL;
    struct call_tree *tree = NULL;
    size_t number = 0;
    bool fine = known;
    for (size_t i = 0; fine && i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (series->metric->role != ROLE_ON_CPU || series->failed || stack_self(series) <= 0 ||
            !view_accepts_labels(evidence->settings.view, series->labels))
            continue;
        if (series->labels != labels) {
            const struct run *run = profile_run_of(profile, labels = series->labels);
            tree = tree_for(evidence, run, labels);
            number = evidence_run_number(evidence, run, pair);
        }
        const struct path *stack = import_stack(&evidence->stacks, known, series->path);
        fine = tree && stack && number != SIZE_MAX && add_run(tree, side, number) &&
               ARRAY_PUSH(&tree->times[side],
                          (struct stack_time){stack->index, number, stack_self(series), stack_self_variance(series)});
    }
    free(known);
    return fine ? 0 : -ENOMEM;
}

const struct call_tree *call_trees_find(const struct call_trees *trees, const struct label_set *labels) {
    bool is_known = labels->index < trees->trees.count && trees->trees.items[labels->index].labels;
    return is_known ? &trees->trees.items[labels->index] : NULL;
}

void call_trees_free(struct call_trees *trees) {
    for (size_t i = 0; i < trees->trees.count; i++)
        for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
            free(trees->trees.items[i].runs[side].items);
            free(trees->trees.items[i].times[side].items);
        }
    free(trees->trees.items);
    free(trees->names.items);
    profile_free(&trees->stacks);
}
