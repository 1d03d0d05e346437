/* Each sampled thread's trees as series. */
#include "stacks/stacks.h"

#include "snapshot/gather.h"
#include "stacks/heap.h"
#include "stacks/short_threads.h"

#include <math.h>
#include <stdlib.h>

#define OF_SAMPLES UNIT_TIME, BETTER_LOWER, COMBINE_SUM, SAMPLE_WEIGHT, FIGURE_SUM
static const struct metric on_cpu = {"on_cpu", OF_SAMPLES, ROLE_ON_CPU, .main = true};
static const struct metric off_cpu = {"off_cpu", OF_SAMPLES, .role = ROLE_OFF_CPU};
static const struct metric by_line = {"on_cpu_by_line", OF_SAMPLES, ROLE_BY_LINE, .auxiliary = true};

/* The start and the end of a process take this part of a run's CPU time anyway, which is not worth a row. */
#define NEGLIGIBLE_SHARE 0.01
/* In a very short run they can take most of it. */
#define LEAST_UNREACHED_NS 2e7

/* An earlier record of the same process, before exec. */
struct process_cpu {
    uint32_t pid;
    double ns; /* the process's clock at the end */
};

struct reading {
    struct gathering *gathering;
    struct tree_copy copy;
    struct path_sums sums;
    struct heap_reading heap;
    struct short_threads short_threads;
    struct hash_set processes;
    struct pool pool;
    double period_ns;
    double accounted_ns; /* CPU time */
    bool has_samples, has_reset;
};

static void add_to_path(struct reading *reading, const struct path *path, double ns, double variance) {
    path_sums_add(&reading->sums, reading->copy.walk, path, ns, variance);
}

static void flush(struct reading *reading, const struct label_set *labels, const struct metric *like,
                  const struct weight_fit *fit) {
    path_sums_flush(
        &reading->sums, reading->copy.walk,
        &(struct series_target){labels, like, fit, reading->gathering && reading->gathering->role == THREAD_POOLED});
}

static void add_outside_stacks(struct reading *reading, enum pseudo_frame frame, double ns) {
    if (ns >= 1)
        add_to_path(reading,
                    pseudo_frame_path(reading->copy.walk->profile, NULL, (struct stack_frame){.address = frame}), ns,
                    0);
}

/* `total_ns` is all that the tree stands for, and `known_ns` a part of that which is known to be in no node. */
static struct weight_fit add_tree(struct reading *reading, const struct stack_tree *tree, bool is_on_cpu,
                                  double total_ns, double known_ns) {
    struct tree_copy *copy = &reading->copy;
    struct snapshot_history *history = reading->gathering->request->history;
    if (!tree_copy_read(copy, tree))
        return weights_unfitted;
    uint64_t epoch = LOAD(tree->reset_ticks);
    total_ns = weights_change_of_total(copy->walk, history, tree, epoch, total_ns - (double)LOAD(tree->reset_ns));
    if (history)
        weights_keep_only_change(copy, history, epoch);
    struct weight_fit fit = weights_fit(copy, fmax(total_ns - known_ns, 0), reading->period_ns, is_on_cpu);
    for (size_t i = 0; i < copy->nodes.count; i++)
        if (copy->nodes.items[i].ns >= 1 && tree_copy_name(copy, &copy->nodes.items[i]))
            add_to_path(reading, copy->nodes.items[i].path, copy->nodes.items[i].ns, copy->nodes.items[i].variance);
    return fit;
}

/* Each line lies within its function, whatever has called that. */
static void add_lines(struct reading *reading) {
    struct profile *profile = reading->copy.walk->profile;
    for (size_t i = 0; i < reading->copy.nodes.count; i++) {
        const struct copied_node *node = &reading->copy.nodes.items[i];
        const struct site_call *call = node->ns >= 1 && node->site ? &node->site->calls[node->site->count - 1] : NULL;
        if (call && call->line)
            add_to_path(reading, site_call_line_path(call, profile), node->ns, node->variance);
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

static void add_samples(struct reading *reading, struct gathering *gathering) {
    struct walk *walk = &gathering->walk;
    const struct thread_samples *samples = walk_samples(walk, gathering->thread);
    if (!samples)
        return;
    struct snapshot_history *history = gathering->request->history;
    bool was_reset = LOAD(gathering->process->reset_ticks);
    double before_ns = time_before_sampler(reading, samples), cpu_ns = (double)LOAD(samples->totals.cpu_ns);
    reading->accounted_ns += before_ns + cpu_ns;
    reading->has_samples = true;
    reading->period_ns = (double)LOAD(samples->period_ns);
    reading->has_reset |= was_reset;

    struct weight_fit fit = add_tree(reading, &samples->on_cpu, true, cpu_ns, 0);
    add_outside_stacks(reading, PSEUDO_UNSAMPLED, fit.unsampled_ns);
    add_outside_stacks(reading, PSEUDO_UNSAMPLED,
                       was_reset ? 0 : weights_change_of_total(walk, history, &samples->unsampled_ns, 0, before_ns));
    flush(reading, gathering->labels, &on_cpu, &fit);
    add_lines(reading);
    flush(reading, gathering->labels, &by_line, &fit);

    /* The last of it came after the watcher's last look. */
    double ready_ns = (double)LOAD(samples->totals.ready_ns) - (double)LOAD(samples->watched_ready_ns);
    ready_ns = history || was_reset ? 0 : fmax(ready_ns, 0);
    fit = add_tree(reading, &samples->off_cpu, false, (double)thread_samples_off_cpu(samples), ready_ns);
    add_outside_stacks(reading, PSEUDO_READY, ready_ns);
    struct series_target target = {gathering->labels, &off_cpu, &fit, gathering->role == THREAD_POOLED};
    if (!short_threads_add(&reading->short_threads, &reading->copy, &target))
        add_outside_stacks(reading, PSEUDO_UNSAMPLED, fit.unsampled_ns);
    flush(reading, gathering->labels, &off_cpu, &fit);
}

static void add_thread(struct gathering *gathering) {
    struct reading *reading = gathering->request->context;
    if (reading->copy.process != gathering->process)
        short_threads_settle(&reading->short_threads, &gathering->walk, &reading->sums);
    reading->gathering = gathering;
    reading->copy.walk = &gathering->walk;
    reading->copy.process = gathering->process;
    add_samples(reading, gathering);
    heap_add_thread(&reading->heap, gathering, &reading->copy, &reading->sums);
}

/* `tree` may be NULL. */
static void survey_tree(struct tree_copy *copy, const struct stack_tree *tree) {
    if (!tree)
        return;
    tree_copy_read_all(copy, tree);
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
            survey_tree(&copy, walk_heap_tree(walk, thread));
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
    flush(reading, request->labels, &on_cpu, &weights_unfitted);
    if (escaped_ns > fmax(request->busy_ns / 2, LEAST_UNREACHED_NS))
        walk_fail(
            reading->copy.walk,
            profile_note(
                reading->copy.walk->profile, NOTE_WARNING,
                "most of the CPU time is (not sampled), since --sample did not reach the programs that used it. "
                "They may run in another namespace or container or as another user, in which case run stint in there; "
                "or they are static, or were started without stint's LD_PRELOAD"));
}

int stacks_take_snapshot(struct function_index *index, const struct snapshot_request *request, double resident_bytes,
                         struct profile *profile) {
    struct walk walk = {.arena = request->arena, .profile = profile};
    stacks_survey(index, &walk);
    struct reading reading = {.copy.index = index, .heap.run_resident = resident_bytes};
    struct snapshot_request with_samples = *request;
    with_samples.add_to_thread = add_thread;
    with_samples.context = &reading;
    int status = walk.status == -ENOMEM ? -ENOMEM
                 : request->history     ? snapshot_take_interval(&with_samples, profile)
                                        : snapshot_take(&with_samples, profile);
    walk.status = status;
    reading.gathering = NULL;
    reading.copy.walk = &walk;
    short_threads_settle(&reading.short_threads, &walk, &reading.sums);
    add_escaped_time(&reading, request);
    walk_free(&walk);
    free(reading.copy.nodes.items);
    path_sums_free(&reading.sums);
    heap_reading_free(&reading.heap);
    short_threads_free(&reading.short_threads);
    hash_set_free(&reading.processes);
    pool_free(&reading.pool);
    return walk.status;
}
