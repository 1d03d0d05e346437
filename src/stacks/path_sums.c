#include "stacks/path_sums.h"

#include <math.h>
#include <stdlib.h>

struct path_sum {
    bool is_used;
    double self, self_variance, nested, nested_variance;
};

void path_sums_add(struct path_sums *sums, struct walk *walk, const struct path *path, double amount, double variance) {
    if (!path || !ARRAY_EXTEND(&sums->sums, walk->profile->paths.count)) {
        walk_fail(walk, -ENOMEM);
        return;
    }
    sums->sums.items[path->index].self += amount;
    sums->sums.items[path->index].self_variance += variance;
    for (; path && !sums->sums.items[path->index].is_used; path = path->parent) {
        sums->sums.items[path->index].is_used = true;
        walk_fail(walk, ARRAY_PUSH(&sums->used, path) ? 0 : -ENOMEM);
    }
}

static int compare_paths(const void *left, const void *right) {
    return order_of((*(const struct path *const *)left)->index, (*(const struct path *const *)right)->index);
}

/* The digits that sampling cannot know would be a large part of a saved profile. */
static double round_to_digits(double value, int digits) {
    double unit = value > 0 ? pow(10, fmax(floor(log10(value)) + 1 - digits, 0)) : 1;
    return round(value / unit) * unit;
}

static int add_to_series(struct series *series, const struct path_sum *sum, const struct weight_fit *fit) {
    struct self_times self = {0};
    struct measures measures = {.distribution.moments.sum = wide_of(sum->self + sum->nested),
                                .nested = wide_of(sum->nested)};
    if (fit) {
        self.variance = round_to_digits(weights_fitted_variance(fit, sum->self_variance), 3);
        measures.distribution.sum_variance =
            round_to_digits(weights_fitted_variance(fit, sum->self_variance + sum->nested_variance), 3);
        measures.distribution.flags = ESTIMATED_SUM;
        measures.distribution.self = &self;
    }
    return series ? measures_merge(&series->measures, &measures) : -ENOMEM;
}

void path_sums_flush(struct path_sums *sums, struct walk *walk, const struct series_target *target) {
    const struct metric *metric = profile_metric(walk->profile, target->metric);
    array_sort(sums->used.items, sums->used.count, sizeof *sums->used.items, compare_paths);
    for (size_t i = sums->used.count; i-- > 0;) {
        const struct path *path = sums->used.items[i];
        struct path_sum *sum = &sums->sums.items[path->index];
        sum->self = round(sum->self);
        if (path->parent) {
            sums->sums.items[path->parent->index].nested += sum->self + sum->nested;
            sums->sums.items[path->parent->index].nested_variance += sum->self_variance + sum->nested_variance;
        }
    }
    for (size_t i = 0; i < sums->used.count; i++) {
        struct path_sum *sum = &sums->sums.items[sums->used.items[i]->index];
        struct series *series = profile_series(walk->profile, target->labels, sums->used.items[i], metric);
        walk_fail(walk, add_to_series(series, sum, target->fit));
        if (series && target->is_pooled) {
            series->pooled = true;
            series->chain = fmax(series->chain, sum->self + sum->nested);
        }
        *sum = (struct path_sum){0};
    }
    sums->used.count = 0;
}

void path_sums_free(struct path_sums *sums) {
    free(sums->sums.items);
    free(sums->used.items);
}
