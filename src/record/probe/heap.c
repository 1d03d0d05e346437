/* A tap's allocations. A site's number is its offset in the arena. */
#include "record/probe.h"

#include "arena/heap.h"

static void do_nothing(void) {
}

bool probe_heap_start(void) {
    if (!probe_has_reader())
        return false;
    /* It tells stint_set_clock that the first thread may have a record without having recorded a zone. */
    if (!LOAD(recorder->thread_begins))
        STORE(recorder->thread_begins, do_nothing);
    return true;
}

/* NULL until it has been opened. */
static struct process_heap *own_heap(void) {
    return LOAD(recorder->process) ? recorder_at(LOAD(recorder->process->heap)) : NULL;
}

bool probe_heap_open(void) {
    struct process_heap *heap = own_heap() || !thread_self() ? NULL : arena_allocate(&recorder->arena, sizeof *heap);
    if (heap)
        __atomic_compare_exchange_n(&recorder->process->heap, &(arena_offset){0}, recorder_offset(heap), false,
                                    __ATOMIC_RELEASE, __ATOMIC_RELAXED);
    return own_heap();
}

SLOW_PATH struct stack_tree *add_tree(struct thread *thread) {
    struct stack_tree *tree = probe_heap_open() ? arena_allocate(&recorder->arena, sizeof *tree) : NULL;
    if (!tree)
        return NULL;
    tree->may_wait = true;
    STORE(thread->heap, recorder_offset(tree));
    return tree;
}

SLOW_PATH arena_offset add_site(const struct thread *thread, struct stack_node *node) {
    struct heap_site *site = arena_allocate(&recorder->arena, sizeof *site);
    if (site) {
        site->thread = recorder_offset(thread);
        STORE(node->site, recorder_offset(site));
    }
    return node->site;
}

uint32_t probe_heap_site(struct probe_thread *handle, const struct probe_stack *stack) {
    struct arena *arena = &recorder->arena;
    struct thread *thread = THREAD(handle);
    struct stack_tree *tree = thread->heap ? recorder_at(thread->heap) : add_tree(thread);
    arena_offset root = tree ? stack_tree_root(arena, tree, recorder->process, thread, stack->is_whole) : 0;
    size_t depth = root == stack->nodes[0] ? stack->unchanged : 0;
    stack->nodes[0] = root;
    arena_offset offset = stack->nodes[depth];
    for (; offset && depth < stack->count; depth++)
        offset = stack->nodes[depth + 1] = stack_tree_child(arena, tree, offset, stack->frames[depth]);
    struct stack_node *node = recorder_at(offset);
    if (UNLIKELY(!node))
        return stack->nodes[0] = 0;
    return node->site ? node->site : add_site(thread, node);
}

void probe_heap_allocate(uint32_t offset, uint64_t size, uint64_t peak) {
    struct heap_site *site = recorder_at(offset);
    uint64_t reset = LOAD(recorder->process->reset_ticks);
    bool goes_on = site->reset_ticks == reset;
    STORE(site->allocations, (goes_on ? site->allocations : 0) + 1);
    STORE(site->bytes, (goes_on ? site->bytes : 0) + size);
    STORE(site->reset_ticks, reset);
    heap_balance_change(&site->own, (int64_t)size, peak);
}

void probe_heap_free(uint32_t offset, uint64_t size, uint64_t peak) {
    struct heap_site *site = recorder_at(offset);
    if (recorder_at(site->thread) == thread_unchecked()) {
        heap_balance_change(&site->own, -(int64_t)size, peak);
        return;
    }
    lock_take(&site->lock);
    heap_balance_change(&site->others, -(int64_t)size, peak);
    lock_release(&site->lock);
}

void probe_heap_set_peak(uint64_t peak) {
    STORE(own_heap()->peak, peak);
}

void probe_heap_add_overhead(int64_t bytes) {
    if (own_heap())
        __atomic_fetch_add(&own_heap()->overhead, (uint64_t)bytes, __ATOMIC_RELAXED);
}

void probe_heap_set_resident(uint64_t bytes) {
    if (own_heap())
        STORE(own_heap()->resident, bytes);
}
