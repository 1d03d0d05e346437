#include "stacks/weights.h"

#include <math.h>

#define FEW_SAMPLES 32.0
/* About how many periods of the sampler lie between two looks at a thread. */
#define READY_PERIODS 2.0

const struct weight_fit weights_unfitted = {0, INFINITY};

struct past_weight {
    const void *key;
    uint64_t epoch;
    double ns, variance;
};

static bool is_past_of(const void *past, const void *key) {
    return ((const struct past_weight *)past)->key == key;
}

/* NULL after a failure. */
static struct past_weight *find_past(struct walk *walk, struct snapshot_history *history, const void *key,
                                     uint64_t epoch) {
    struct past_weight *past = hash_set_find(&history->weights, hash_pointer(key), is_past_of, key);
    if (!past && (past = pool_allocate(&history->pool, sizeof *past)) &&
        hash_set_add(&history->weights, hash_pointer(key), past) < 0)
        past = NULL;
    if (past && (past->key != key || past->epoch != epoch))
        *past = (struct past_weight){key, epoch, 0, 0};
    walk_fail(walk, past ? 0 : -ENOMEM);
    return past;
}

/* A total that is a difference of two clocks can fall a little, which the next interval then makes up for. */
static double take_change(double *past, double now) {
    double change = fmax(now - *past, 0);
    *past += change;
    return change;
}

void weights_keep_only_change(struct tree_copy *copy, struct snapshot_history *history, uint64_t epoch) {
    for (size_t i = 0; i < copy->nodes.count; i++) {
        struct copied_node *node = &copy->nodes.items[i];
        struct past_weight *past = node->ns > 0 ? find_past(copy->walk, history, node->original, epoch) : NULL;
        if (past) {
            node->ns = take_change(&past->ns, node->ns);
            node->variance = take_change(&past->variance, node->variance);
        }
    }
}

double weights_change_of_total(struct walk *walk, struct snapshot_history *history, const void *key, uint64_t epoch,
                               double total) {
    struct past_weight *past = history ? find_past(walk, history, key, epoch) : NULL;
    return past ? take_change(&past->ns, total) : total;
}

static double samples_in(const struct copied_node *node) {
    return node->variance > 0 ? node->ns * node->ns / node->variance : 0;
}

static struct weight_fit fit_to_total(struct tree_copy *copy, double total_ns, bool is_on_cpu) {
    struct copied_node *nodes = copy->nodes.items;
    double sum = 0, variance = 0, widest_step = 0, finest_step = INFINITY, samples = 0;
    for (size_t i = 0; i < copy->nodes.count; i++) {
        nodes[i].variance = nodes[i].ns > 0 ? nodes[i].variance : 0;
        sum += nodes[i].ns;
        variance += nodes[i].variance;
        nodes[i].step_ns = nodes[i].ns > 0 ? nodes[i].variance / nodes[i].ns : 0;
        widest_step = fmax(widest_step, nodes[i].step_ns);
        finest_step = nodes[i].ns > 0 ? fmin(finest_step, nodes[i].step_ns) : finest_step;
        samples += samples_in(&nodes[i]);
    }
    /* An unlucky thread has few samples, and so too small a variance of its own. */
    double missing = total_ns - sum;
    if (missing >= 0 && missing >= MOST_BY_CHANCE * sqrt(variance + missing * widest_step))
        return (struct weight_fit){missing, INFINITY};
    /* Among very few samples, a correction by variance could take more from a node than it has. */
    bool by_variance = missing * widest_step > -variance / 2;
    /* One tick in the kernel would then also bring most of the correction on itself, and on average be too light. */
    bool by_samples = is_on_cpu && variance < FEW_SAMPLES * widest_step * widest_step && finest_step > 0 &&
                      missing > -samples * finest_step / 2;
    /* One more sample might have fallen where none did, so not even a thread's only node is exact. */
    double fitted = widest_step * widest_step;
    for (size_t i = 0; i < copy->nodes.count; i++) {
        double change = missing * (by_samples    ? samples_in(&nodes[i]) / samples
                                   : by_variance ? nodes[i].variance / variance
                                                 : nodes[i].ns / sum);
        fitted += nodes[i].variance += change > 0 ? change * widest_step : 0;
        nodes[i].ns += nodes[i].correction_ns = change;
    }
    return (struct weight_fit){0, fitted};
}

/* The time that a thread stood ready is exact, so it takes no correction. Only the zone that it lay in is sampled. */
struct weight_fit weights_fit(struct tree_copy *copy, double total_ns, double period_ns, bool is_on_cpu) {
    struct weight_fit fit = fit_to_total(copy, total_ns, is_on_cpu);
    for (size_t i = 0; i < copy->nodes.count; i++) {
        struct copied_node *node = &copy->nodes.items[i];
        if (!node->frame.module && node->frame.address == PSEUDO_READY)
            fit.variance += node->variance = node->ns * fmin(node->ns, READY_PERIODS * period_ns);
    }
    return fit;
}
