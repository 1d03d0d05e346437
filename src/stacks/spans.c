/* A thread's samples over time. A function's span lasts for as long as one sample after another has it. */
#include "stacks/stacks.h"

#include "stacks/tree_copy.h"

#include <stdlib.h>

struct timed_sample {
    uint64_t start_ns, end_ns;
    const struct path *path;
};

typedef ARRAY(struct timed_sample) timed_samples;

struct open_spans {
    struct walk *walk;
    timed_samples ended;
    const struct path *innermost;
    uint64_t end_ns;
    uint64_t bridged_ns; /* a gap as short as this is one between samples, and no pause of the thread's */
    uint64_t starts[PATH_DEPTH_LIMIT + 1]; /* by depth */
};

static void read_log(struct tree_copy *copy, const struct stack_tree *tree, timed_samples *samples) {
    if (!tree_copy_read(copy, tree))
        return;
    for (const struct stack_log *log = NULL;
         (log = walk_onward(copy->walk, log, log ? LOAD(log->next) : LOAD(tree->first_log), sizeof *log));) {
        for (uint32_t i = 0; i < LOAD(log->count) && i < STACK_LOG_ENTRIES; i++) {
            struct stack_log_entry entry = log->entries[i];
            struct copied_node *node = tree_copy_find(copy, entry.node);
            if (node && tree_copy_name(copy, node) &&
                !ARRAY_PUSH(samples,
                            (struct timed_sample){entry.end_ns - UINT64_C(1000) * entry.us, entry.end_ns, node->path}))
                walk_fail(copy->walk, -ENOMEM);
        }
    }
}

static int compare_starts(const void *left_address, const void *right_address) {
    const struct timed_sample *left = left_address, *right = right_address;
    int order = order_of(left->start_ns, right->start_ns);
    return order ? order : order_of(left->path->depth, right->path->depth);
}

static uint32_t depth_of(const struct path *path) {
    return path ? path->depth : 0;
}

/* Ends the spans that `next` is not in, and begins those that are new. */
static void move_to(struct open_spans *open, const struct path *next, uint64_t start_ns) {
    for (const struct path *old = open->innermost, *new = next; old != new;) {
        if (old && depth_of(old) >= depth_of(new)) {
            if (!ARRAY_PUSH(&open->ended, (struct timed_sample){open->starts[old->depth], open->end_ns, old}))
                walk_fail(open->walk, -ENOMEM);
            old = old->parent;
        } else if (new) {
            open->starts[new->depth] = start_ns;
            new = new->parent;
        }
    }
    open->innermost = next;
}

static void add_sample(struct open_spans *open, struct timed_sample sample) {
    if (sample.end_ns <= open->end_ns)
        return;
    if (sample.start_ns > open->end_ns + open->bridged_ns)
        move_to(open, NULL, 0);
    else
        sample.start_ns = open->end_ns;
    move_to(open, sample.path, sample.start_ns);
    open->end_ns = sample.end_ns;
}

/* A log joins like samples into one, so an entry may have one of the other log inside it, and goes on after that. */
static void add_in_order(struct open_spans *open, timed_samples logs[static 2]) {
    size_t next[2] = {0, 0};
    while (next[0] < logs[0].count || next[1] < logs[1].count) {
        bool has_both = next[0] < logs[0].count && next[1] < logs[1].count;
        size_t first =
            has_both ? logs[1].items[next[1]].start_ns < logs[0].items[next[0]].start_ns : next[1] < logs[1].count;
        struct timed_sample *sample = &logs[first].items[next[first]],
                            *other = has_both ? &logs[!first].items[next[!first]] : NULL;
        if (other && other->end_ns < sample->end_ns) {
            add_sample(open, (struct timed_sample){sample->start_ns, other->start_ns, sample->path});
            add_sample(open, *other);
            sample->start_ns = other->end_ns;
            next[!first]++;
        } else {
            add_sample(open, *sample);
            next[first]++;
        }
    }
}

uint64_t stacks_visit_spans(struct function_index *index, struct walk *walk, const struct process_record *process,
                            const struct thread *thread, stack_span_visitor *visit, void *context) {
    const struct thread_samples *trees = walk_samples(walk, thread);
    if (!trees)
        return 0;
    struct tree_copy copy = {walk, index, .process = process};
    timed_samples logs[2] = {0};
    read_log(&copy, &trees->on_cpu, &logs[0]);
    read_log(&copy, &trees->off_cpu, &logs[1]);
    struct open_spans open = {.walk = walk, .bridged_ns = 4 * LOAD(trees->period_ns)};
    add_in_order(&open, logs);
    move_to(&open, NULL, 0);
    array_sort(open.ended.items, open.ended.count, sizeof *open.ended.items, compare_starts);
    for (size_t i = 0; i < open.ended.count; i++)
        visit(context, open.ended.items[i].path, open.ended.items[i].start_ns, open.ended.items[i].end_ns);
    free(open.ended.items);
    free(logs[0].items);
    free(logs[1].items);
    free(copy.nodes.items);
    return (uint64_t)LOAD(trees->on_cpu.unlogged) + LOAD(trees->off_cpu.unlogged);
}
