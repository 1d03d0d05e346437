#include "stacks/short_threads.h"

#include <math.h>
#include <stdlib.h>

/* A thread is short if it was blocked for less than so many looks stand for. */
#define FEW_LOOKS 3.0

struct cut_wait {
    const struct path *path;
    double ns;       /* negative where the fit has added */
    double variance; /* of the looks that saw it */
    double step_ns;  /* the most that one of those stood for */
};

struct missed_thread {
    struct series_target target;
    double ns;
};

bool short_threads_add(struct short_threads *threads, const struct tree_copy *copy,
                       const struct series_target *target) {
    double blocked_ns = target->fit->unsampled_ns, step_ns = 0;
    for (size_t i = 0; i < copy->nodes.count; i++) {
        blocked_ns += copy->nodes.items[i].step_ns > 0 ? copy->nodes.items[i].ns : 0;
        step_ns = fmax(step_ns, copy->nodes.items[i].step_ns);
    }
    bool has_room = true, is_missed = step_ns == 0 && blocked_ns >= 1;
    for (size_t i = 0; i < copy->nodes.count && blocked_ns < FEW_LOOKS * step_ns; i++) {
        const struct copied_node *node = &copy->nodes.items[i];
        if (node->step_ns > 0 && node->path && !node->is_paused)
            has_room &= ARRAY_PUSH(&threads->cuts,
                                   (struct cut_wait){node->path, -node->correction_ns, node->variance, node->step_ns});
    }
    struct missed_thread missed = {{target->labels, target->metric, &weights_unfitted, target->is_pooled}, blocked_ns};
    if (is_missed)
        has_room &= ARRAY_PUSH(&threads->missed, missed);
    walk_fail(copy->walk, has_room ? 0 : -ENOMEM);
    return is_missed;
}

static int compare_cuts(const void *left, const void *right) {
    return order_of(((const struct cut_wait *)left)->path->index, ((const struct cut_wait *)right)->path->index);
}

/* Leaves one cut for each path that has lost time, and returns their sum. */
static struct cut_wait merge_cuts(struct short_threads *threads) {
    struct cut_wait *cuts = threads->cuts.items, all = {0};
    size_t kept = 0;
    array_sort(cuts, threads->cuts.count, sizeof *cuts, compare_cuts);
    for (size_t i = 0; i < threads->cuts.count;) {
        struct cut_wait sum = {.path = cuts[i].path};
        for (; i < threads->cuts.count && cuts[i].path == sum.path; i++) {
            sum.ns += cuts[i].ns;
            sum.step_ns += cuts[i].step_ns * cuts[i].variance;
            sum.variance += cuts[i].variance;
        }
        all.variance += sum.variance;
        if (sum.ns <= 0)
            continue;
        sum.step_ns /= sum.variance;
        all.ns += sum.ns;
        all.step_ns = fmax(all.step_ns, sum.step_ns);
        cuts[kept++] = sum;
    }
    threads->cuts.count = kept;
    return all;
}

void short_threads_settle(struct short_threads *threads, struct walk *walk, struct path_sums *sums) {
    struct cut_wait all = merge_cuts(threads);
    double missed_ns = 0, longest_ns = FEW_LOOKS * all.step_ns;
    for (size_t i = 0; i < threads->missed.count; i++)
        missed_ns += threads->missed.items[i].ns < longest_ns ? threads->missed.items[i].ns : 0;
    /* As in one thread's fit, what is missing beyond chance has escaped the sampler. */
    double known = missed_ns <= all.ns + MOST_BY_CHANCE * sqrt(all.variance) ? 1 : all.ns / missed_ns;
    for (size_t i = 0; i < threads->missed.count && walk->status == 0; i++) {
        struct missed_thread *thread = &threads->missed.items[i];
        double known_ns = thread->ns < longest_ns ? known * thread->ns : 0;
        for (size_t k = 0; k < threads->cuts.count && known_ns > 0; k++) {
            const struct cut_wait *cut = &threads->cuts.items[k];
            double ns = known_ns * cut->ns / all.ns;
            path_sums_add(sums, walk, cut->path, ns, ns * cut->step_ns);
        }
        if (thread->ns - known_ns >= 1)
            path_sums_add(sums, walk,
                          pseudo_frame_path(walk->profile, NULL, (struct stack_frame){.address = PSEUDO_UNSAMPLED}),
                          thread->ns - known_ns, 0);
        path_sums_flush(sums, walk, &thread->target);
    }
    threads->cuts.count = threads->missed.count = 0;
}

void short_threads_free(struct short_threads *threads) {
    free(threads->cuts.items);
    free(threads->missed.items);
}
