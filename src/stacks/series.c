/* Each sampled thread's trees as series. */
#include "stacks/stacks.h"

#include "snapshot/gather.h"
#include "stacks/weights.h"

#include <math.h>
#include <stdlib.h>

#define OF_SAMPLES UNIT_TIME, BETTER_LOWER, COMBINE_SUM, SAMPLE_WEIGHT, FIGURE_SUM
static const struct metric on_cpu = {"on_cpu", OF_SAMPLES, ROLE_ON_CPU, .main = true};
static const struct metric off_cpu = {"off_cpu", OF_SAMPLES, .role = ROLE_OFF_CPU};
static const struct metric by_line = {"on_cpu_by_line", OF_SAMPLES, ROLE_BY_LINE, .auxiliary = true};

/* The start and the end of a process take this part of a run's CPU time anyway, which is not worth a row. */
#define NEGLIGIBLE_SHARE 0.01

struct path_sums {
    bool is_used;
    double self, self_variance, nested, nested_variance;
};

/* An earlier record of the same process, before exec. */
struct process_cpu {
    uint32_t pid;
    double ns; /* the process's clock at the end */
};

struct reading {
    struct gathering *gathering;
    struct tree_copy copy;
    ARRAY(struct path_sums) sums; /* by path index */
    ARRAY(const struct path *) used;
    struct hash_set processes;
    struct pool pool;
    double period_ns;
    double accounted_ns; /* CPU time */
    bool has_samples, has_reset;
};

static void add_to_path(struct reading *reading, const struct path *path, double ns, double variance) {
    struct walk *walk = reading->copy.walk;
    if (!path || !ARRAY_EXTEND(&reading->sums, walk->profile->paths.count)) {
        walk_fail(walk, -ENOMEM);
        return;
    }
    reading->sums.items[path->index].self += ns;
    reading->sums.items[path->index].self_variance += variance;
    for (; path && !reading->sums.items[path->index].is_used; path = path->parent) {
        reading->sums.items[path->index].is_used = true;
        walk_fail(walk, ARRAY_PUSH(&reading->used, path) ? 0 : -ENOMEM);
    }
}

static void add_outside_stacks(struct reading *reading, enum pseudo_frame frame, double ns) {
    if (ns >= 1)
        add_to_path(reading,
                    pseudo_frame_path(reading->copy.walk->profile, NULL, (struct stack_frame){.address = frame}), ns,
                    0);
}

static int compare_paths(const void *left, const void *right) {
    return order_of((*(const struct path *const *)left)->index, (*(const struct path *const *)right)->index);
}

static int add_to_series(struct series *series, const struct path_sums *sums, const struct weight_fit *fit) {
    struct self_times self = {.variance = weights_fitted_variance(fit, sums->self_variance)};
    struct measures measures = {
        .distribution = {.moments.sum = wide_of(sums->self + sums->nested),
                         .sum_variance = weights_fitted_variance(fit, sums->self_variance + sums->nested_variance),
                         .flags = ESTIMATED_SUM,
                         .self = &self},
        .nested = wide_of(sums->nested)};
    return series ? measures_merge(&series->measures, &measures) : -ENOMEM;
}

/* Makes series of what has been added to paths, and starts afresh. */
static void flush(struct reading *reading, const struct label_set *labels, const struct metric *like,
                  const struct weight_fit *fit) {
    struct walk *walk = reading->copy.walk;
    const struct metric *metric = profile_metric(walk->profile, like);
    array_sort(reading->used.items, reading->used.count, sizeof *reading->used.items, compare_paths);
    for (size_t i = reading->used.count; i-- > 0;) {
        const struct path *path = reading->used.items[i];
        struct path_sums *sums = &reading->sums.items[path->index];
        sums->self = round(sums->self);
        if (path->parent) {
            reading->sums.items[path->parent->index].nested += sums->self + sums->nested;
            reading->sums.items[path->parent->index].nested_variance += sums->self_variance + sums->nested_variance;
        }
    }
    for (size_t i = 0; i < reading->used.count; i++) {
        struct path_sums *sums = &reading->sums.items[reading->used.items[i]->index];
        struct series *series = profile_series(walk->profile, labels, reading->used.items[i], metric);
        walk_fail(walk, add_to_series(series, sums, fit));
        if (series && reading->gathering && reading->gathering->role == THREAD_POOLED) {
            series->pooled = true;
            series->chain = fmax(series->chain, sums->self + sums->nested);
        }
        *sums = (struct path_sums){0};
    }
    reading->used.count = 0;
}

/* `total_ns` is all that the tree stands for, and `known_ns` a part of that which is known to be in no node. */
static struct weight_fit add_tree(struct reading *reading, const struct stack_tree *tree, double total_ns,
                                  double known_ns) {
    struct tree_copy *copy = &reading->copy;
    struct snapshot_history *history = reading->gathering->request->history;
    if (!tree_copy_read(copy, tree))
        return (struct weight_fit){0, INFINITY};
    uint64_t epoch = LOAD(tree->reset_ticks);
    total_ns = weights_change_of_total(copy->walk, history, tree, epoch, total_ns - (double)LOAD(tree->reset_ns));
    if (history)
        weights_keep_only_change(copy, history, epoch);
    struct weight_fit fit = weights_fit(copy, fmax(total_ns - known_ns, 0), reading->period_ns);
    for (size_t i = 0; i < copy->nodes.count; i++)
        if (copy->nodes.items[i].ns >= 1 && tree_copy_name(copy, &copy->nodes.items[i]))
            add_to_path(reading, copy->nodes.items[i].path, copy->nodes.items[i].ns, copy->nodes.items[i].variance);
    add_outside_stacks(reading, PSEUDO_UNSAMPLED, fit.unsampled_ns);
    return fit;
}

/* Each line lies within its function, whatever has called that. */
static void add_lines(struct reading *reading) {
    struct profile *profile = reading->copy.walk->profile;
    for (size_t i = 0; i < reading->copy.nodes.count; i++) {
        const struct copied_node *node = &reading->copy.nodes.items[i];
        if (node->ns < 1 || !node->site || !node->site->line)
            continue;
        const struct path *function = function_path(node->site->functions[node->site->count - 1], profile, NULL);
        add_to_path(reading, function ? profile_path(profile, function, node->site->line, NULL) : NULL, node->ns,
                    node->variance);
    }
}

static bool is_cpu_of(const void *process, const void *pid) {
    return ((const struct process_cpu *)process)->pid == *(const uint32_t *)pid;
}

/* A process's clock goes on through exec, so what came before the sampler may be in an earlier record. */
static double time_before_sampler(struct reading *reading, const struct thread_samples *samples) {
    const struct gathering *gathering = reading->gathering;
    double before_ns = (double)LOAD(samples->unsampled_ns);
    uint32_t pid = gathering->process->pid;
    struct process_cpu *earlier = hash_set_find(&reading->processes, hash_combine(0, pid), is_cpu_of, &pid);
    if (!earlier && (!(earlier = pool_allocate(&reading->pool, sizeof *earlier)) ||
                     hash_set_add(&reading->processes, hash_combine(0, pid), earlier) < 0)) {
        walk_fail(reading->copy.walk, -ENOMEM);
        return 0;
    }
    double recorded_ns = earlier->ns;
    if (gathering->role != THREAD_MAIN) {
        *earlier = (struct process_cpu){pid, recorded_ns + before_ns + (double)LOAD(samples->totals.cpu_ns)};
        return before_ns;
    }
    *earlier = (struct process_cpu){pid, before_ns + (double)LOAD(samples->totals.cpu_ns)};
    return fmax(before_ns - recorded_ns, 0);
}

static void add_thread(struct gathering *gathering) {
    struct reading *reading = gathering->request->context;
    struct walk *walk = &gathering->walk;
    const struct thread_samples *samples = walk_samples(walk, gathering->thread);
    if (!samples)
        return;
    reading->gathering = gathering;
    reading->copy.walk = walk;
    reading->copy.process = gathering->process;
    struct snapshot_history *history = gathering->request->history;
    bool was_reset = LOAD(gathering->process->reset_ticks);
    double before_ns = time_before_sampler(reading, samples), cpu_ns = (double)LOAD(samples->totals.cpu_ns);
    reading->accounted_ns += before_ns + cpu_ns;
    reading->has_samples = true;
    reading->period_ns = (double)LOAD(samples->period_ns);
    reading->has_reset |= was_reset;

    struct weight_fit fit = add_tree(reading, &samples->on_cpu, cpu_ns, 0);
    add_outside_stacks(reading, PSEUDO_UNSAMPLED,
                       was_reset ? 0 : weights_change_of_total(walk, history, &samples->unsampled_ns, 0, before_ns));
    flush(reading, gathering->labels, &on_cpu, &fit);
    add_lines(reading);
    flush(reading, gathering->labels, &by_line, &fit);

    /* The last of it came after the watcher's last look. */
    double ready_ns = (double)LOAD(samples->totals.ready_ns) - (double)LOAD(samples->watched_ready_ns);
    ready_ns = history || was_reset ? 0 : fmax(ready_ns, 0);
    fit = add_tree(reading, &samples->off_cpu, (double)thread_samples_off_cpu(samples), ready_ns);
    add_outside_stacks(reading, PSEUDO_READY, ready_ns);
    flush(reading, gathering->labels, &off_cpu, &fit);
}

static void survey_tree(struct tree_copy *copy, const struct stack_tree *tree) {
    tree_copy_read(copy, tree);
    for (size_t i = 0; i < copy->nodes.count; i++)
        tree_copy_site(copy, copy->nodes.items[i].frame);
    /* Whoever reads the tree next reports any damage. */
    copy->walk->status = copy->walk->status == -EBADMSG ? 0 : copy->walk->status;
}

void stacks_survey(struct function_index *index, struct walk *walk) {
    struct tree_copy copy = {walk, .index = index};
    while ((copy.process = walk_next_process(walk, copy.process))) {
        for (const struct thread *thread = NULL; (thread = walk_next_thread(walk, copy.process, thread));) {
            const struct thread_samples *samples = walk_samples(walk, thread);
            if (samples) {
                survey_tree(&copy, &samples->on_cpu);
                survey_tree(&copy, &samples->off_cpu);
            }
        }
    }
    free(copy.nodes.items);
}

/* That of static programs, of the threads that libc starts by itself, and of taking processes down. */
static void add_escaped_time(struct reading *reading, const struct snapshot_request *request) {
    double escaped_ns = request->busy_ns - reading->accounted_ns;
    if (!reading->has_samples || reading->has_reset || escaped_ns < NEGLIGIBLE_SHARE * request->busy_ns)
        return;
    add_outside_stacks(reading, PSEUDO_UNSAMPLED, escaped_ns);
    flush(reading, request->labels, &on_cpu, &(struct weight_fit){0, INFINITY});
}

int stacks_take_snapshot(struct function_index *index, const struct snapshot_request *request,
                         struct profile *profile) {
    struct walk walk = {.arena = request->arena, .profile = profile};
    stacks_survey(index, &walk);
    struct reading reading = {.copy.index = index};
    struct snapshot_request with_samples = *request;
    with_samples.add_to_thread = add_thread;
    with_samples.context = &reading;
    int status = walk.status == -ENOMEM ? -ENOMEM
                 : request->history     ? snapshot_take_interval(&with_samples, profile)
                                        : snapshot_take(&with_samples, profile);
    walk.status = status;
    reading.gathering = NULL;
    reading.copy.walk = &walk;
    add_escaped_time(&reading, request);
    walk_free(&walk);
    free(reading.copy.nodes.items);
    free(reading.sums.items);
    free(reading.used.items);
    hash_set_free(&reading.processes);
    pool_free(&reading.pool);
    return walk.status;
}
