#include "stacks/heap.h"

#include "arena/heap.h"

#include <math.h>
#include <stdlib.h>

#define OF_HEAP BETTER_LOWER, COMBINE_SUM, SAMPLE_WEIGHT, FIGURE_SUM

enum heap_figure { HEAP_ALLOCATIONS, HEAP_ALLOCATED, HEAP_PEAK, HEAP_LEAKED, HEAP_FIGURES };

static const struct metric metrics[HEAP_FIGURES] = {
    {"allocations", UNIT_NONE, OF_HEAP, ROLE_ALLOCATIONS, .main = true, .exact = true},
    {"allocated", UNIT_BYTES, OF_HEAP, .role = ROLE_ALLOCATED},
    {"heap_peak", UNIT_BYTES, OF_HEAP, .role = ROLE_HEAP_PEAK},
    {"leaked", UNIT_BYTES, OF_HEAP, .role = ROLE_LEAKED},
};
static const struct metric by_line = {"allocations_by_line", UNIT_NONE, OF_HEAP, ROLE_BY_LINE, .auxiliary = true};
static const struct metric unexplained = {"resident", UNIT_BYTES, OF_HEAP, .role = ROLE_UNEXPLAINED};

/* A process has a record for each program that it has run by exec. It has one peak and one end all the same. */
struct process_records {
    uint32_t pid;
    const struct process_record *last, *largest;
    uint64_t peak;
};

struct site_figures {
    const struct path *path;
    const struct site_call *call; /* NULL if it is in no module */
    double figures[HEAP_FIGURES];
};

typedef ARRAY(struct site_figures) site_list;

const struct stack_tree *walk_heap_tree(struct walk *walk, const struct thread *thread) {
    return walk_record(walk, LOAD(thread->heap), sizeof(struct stack_tree));
}

static const struct process_heap *walk_heap(struct walk *walk, const struct process_record *process) {
    return walk_record(walk, LOAD(process->heap), sizeof(struct process_heap));
}

static bool are_records_of(const void *records, const void *pid) {
    return ((const struct process_records *)records)->pid == *(const uint32_t *)pid;
}

static struct process_records *find_records(const struct heap_reading *reading, uint32_t pid) {
    return hash_set_find(&reading->processes, hash_combine(0, pid), are_records_of, &pid);
}

/* The newest come first. One that has exited made no later record, whoever has got its pid since. */
static void survey_processes(struct heap_reading *reading, struct walk *walk) {
    struct walk own = {.arena = walk->arena};
    for (const struct process_record *process = NULL; (process = walk_next_process(&own, process));) {
        struct process_records *records = find_records(reading, process->pid);
        if (!records && (records = pool_allocate(&reading->pool, sizeof *records))) {
            *records = (struct process_records){process->pid, process, process, 0};
            walk_fail(walk, hash_set_add(&reading->processes, hash_combine(0, process->pid), records));
        }
        walk_fail(walk, records ? 0 : -ENOMEM);
        const struct process_heap *heap = walk_heap(&own, process);
        if (records && heap && LOAD(heap->peak) > records->peak &&
            (process == records->last || !LOAD(process->exited))) {
            records->largest = process;
            records->peak = LOAD(heap->peak);
        }
    }
    walk_free(&own);
}

/* Which of the record's figures count. An interval has only its changes, and the last one has the rest. */
struct record_use {
    bool has_peak, has_end;
    uint64_t peak;
};

static struct record_use use_of_record(struct heap_reading *reading, struct gathering *gathering,
                                       const struct process_heap *heap) {
    const struct process_record *process = gathering->process;
    if (gathering->request->history && gathering->request->open_zones != OPEN_ZONES_NAMED)
        return (struct record_use){0};
    if (!reading->processes.count)
        survey_processes(reading, &gathering->walk);
    const struct process_records *records = find_records(reading, process->pid);
    bool is_alone = !records || (process != records->last && LOAD(process->exited));
    return (struct record_use){is_alone || process == records->largest, is_alone || process == records->last,
                               LOAD(heap->peak)};
}

static void read_site(double figures[HEAP_FIGURES], struct gathering *gathering, const struct heap_site *site,
                      struct record_use use) {
    struct walk *walk = &gathering->walk;
    struct snapshot_history *history = gathering->request->history;
    uint64_t reset = LOAD(gathering->process->reset_ticks);
    if (LOAD(site->reset_ticks) == reset) {
        figures[HEAP_ALLOCATIONS] =
            weights_change_of_total(walk, history, &site->allocations, reset, (double)LOAD(site->allocations));
        figures[HEAP_ALLOCATED] =
            weights_change_of_total(walk, history, &site->bytes, reset, (double)LOAD(site->bytes));
    }
    if (use.has_peak)
        figures[HEAP_PEAK] = heap_balance_at_peak(&site->own, use.peak) + heap_balance_at_peak(&site->others, use.peak);
    if (use.has_end)
        figures[HEAP_LEAKED] = (double)LOAD(site->own.live) + (double)LOAD(site->others.live);
}

/* The recorder in a tap's module has no unwind tables, so the stacks of what it allocates for itself end there. */
static bool is_of_recorder(struct tree_copy *copy, const struct copied_node *node) {
    while (node->parent && node->parent->parent && node->parent->parent->parent)
        node = node->parent;
    if (!node->parent || node->parent->frame.module || node->parent->frame.address != PSEUDO_INCOMPLETE)
        return false;
    const struct call_site *outermost = tree_copy_site(copy, node->frame);
    return outermost && outermost->is_own;
}

static void read_sites(site_list *sites, struct gathering *gathering, struct tree_copy *copy, struct record_use use) {
    for (size_t i = 0; i < copy->nodes.count; i++) {
        struct copied_node *node = &copy->nodes.items[i];
        const struct heap_site *site = walk_record(copy->walk, LOAD(node->original->site), sizeof *site);
        struct site_figures found = {0};
        if (site)
            read_site(found.figures, gathering, site, use);
        bool has_any = false;
        for (size_t figure = 0; figure < HEAP_FIGURES; figure++)
            has_any |= found.figures[figure] > 0;
        if (has_any && !is_of_recorder(copy, node) && (found.path = tree_copy_name_allocation(copy, node, &found.call)))
            walk_fail(copy->walk, ARRAY_PUSH(sites, found) ? 0 : -ENOMEM);
    }
}

static void add_sites(const site_list *sites, struct gathering *gathering, struct path_sums *sums) {
    struct walk *walk = &gathering->walk;
    struct series_target target = {gathering->labels, .is_pooled = gathering->role == THREAD_POOLED};
    for (size_t figure = 0; figure < HEAP_FIGURES; figure++) {
        for (size_t i = 0; i < sites->count; i++)
            if (sites->items[i].figures[figure] > 0)
                path_sums_add(sums, walk, sites->items[i].path, sites->items[i].figures[figure], 0);
        target.metric = &metrics[figure];
        path_sums_flush(sums, walk, &target);
    }
    for (size_t i = 0; i < sites->count; i++) {
        const struct site_figures *site = &sites->items[i];
        if (site->call && site->call->line && site->figures[HEAP_ALLOCATIONS] > 0)
            path_sums_add(sums, walk, site_call_line_path(site->call, walk->profile), site->figures[HEAP_ALLOCATIONS],
                          0);
    }
    target.metric = &by_line;
    path_sums_flush(sums, walk, &target);
}

/* A process that was killed, or left by _exit, has not said what it had. The run's peak is its own if it was alone.
 * Every process adds one sample, if only of 0, which tells a heap that is empty from one that was not counted. */
static void add_unexplained(struct heap_reading *reading, struct gathering *gathering,
                            const struct process_heap *heap) {
    double resident = (double)LOAD(heap->resident);
    const struct process_records *records = find_records(reading, gathering->process->pid);
    if (resident == 0 && reading->processes.count == 1 && records && records->largest == gathering->process)
        resident = reading->run_resident;
    double own = (double)LOAD(heap->overhead) + reading->tree_bytes;
    struct walk *walk = &gathering->walk;
    struct series *series = profile_series(walk->profile, reading->process_labels,
                                           profile_path(walk->profile, NULL, "(outside the heap)", NULL),
                                           profile_metric(walk->profile, &unexplained));
    double bytes = fmax(resident - own - (double)LOAD(heap->peak), 0);
    walk_fail(walk, series ? distribution_add(&series->measures.distribution, bytes, 1) : -ENOMEM);
}

void heap_add_thread(struct heap_reading *reading, struct gathering *gathering, struct tree_copy *copy,
                     struct path_sums *sums) {
    struct walk *walk = &gathering->walk;
    if (arena_offset_of(walk->arena, gathering->thread) == LOAD(gathering->process->first_thread)) {
        reading->process_labels = gathering->labels;
        reading->tree_bytes = 0;
    }
    const struct process_heap *heap = walk_heap(walk, gathering->process);
    if (!heap)
        return;
    struct record_use use = use_of_record(reading, gathering, heap);
    const struct stack_tree *tree = walk_heap_tree(walk, gathering->thread);
    site_list sites = {0};
    if (tree && tree_copy_read_all(copy, tree)) {
        read_sites(&sites, gathering, copy, use);
        reading->tree_bytes +=
            (double)(copy->nodes.count * sizeof(struct stack_node) + sites.count * sizeof(struct heap_site));
    }
    add_sites(&sites, gathering, sums);
    free(sites.items);
    if (use.has_end && !LOAD(gathering->thread->next))
        add_unexplained(reading, gathering, heap);
}

void heap_reading_free(struct heap_reading *reading) {
    hash_set_free(&reading->processes);
    pool_free(&reading->pool);
}
