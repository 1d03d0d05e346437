#include "arena/stacks.h"

#include "arena/places.h"

#include <fcntl.h>
#include <string.h>

/* Others hold the arena's lock for a moment, except during fork, which may be waiting for the interrupted thread. */
enum { LOCK_ATTEMPTS = 200 };

static void *allocate(struct arena *arena, size_t size, bool may_wait) {
    if (may_wait)
        return arena_allocate(arena, size);
    for (int attempt = 0; attempt < LOCK_ATTEMPTS; attempt++) {
        if (lock_try(&arena->growth.lock)) {
            void *record = arena_allocate(arena, size);
            lock_release(&arena->growth.lock);
            return record;
        }
    }
    return NULL;
}

/* The command writes trees too, and must outlive a program that has overwritten them. NULL for offset 0. */
static void *record_at(struct arena *arena, arena_offset offset, size_t size) {
    return offset % sizeof(uint64_t) == 0 && offset + size <= LOAD(arena->growth.reached) ? arena_at(arena, offset)
                                                                                          : NULL;
}

static struct stack_node *node_at(struct arena *arena, arena_offset offset) {
    return record_at(arena, offset, sizeof(struct stack_node));
}

void thread_samples_raise(uint64_t *total, uint64_t clock, uint64_t origin) {
    for (uint64_t seen = LOAD(*total); (int64_t)(clock - origin - seen) > 0;)
        if (__atomic_compare_exchange_n(total, &seen, clock - origin, true, __ATOMIC_RELEASE, __ATOMIC_RELAXED))
            return;
}

void thread_samples_settle(struct thread_samples *samples, uint32_t id, struct thread_clocks clocks) {
    struct thread_clocks origin;
    copy_words(&origin, &samples->origin, sizeof origin);
    if (LOAD(samples->id) != id)
        return;
    thread_samples_raise(&samples->totals.cpu_ns, clocks.cpu_ns, origin.cpu_ns);
    thread_samples_raise(&samples->totals.life_ns, clocks.life_ns, origin.life_ns);
    thread_samples_raise(&samples->totals.ready_ns, clocks.ready_ns, origin.ready_ns);
}

arena_offset stack_module_add(struct arena *arena, const char *path, bool may_wait) {
    size_t length = strnlen(path, NAME_LENGTH_LIMIT);
    struct stack_module *module = allocate(arena, sizeof *module + length + 1, may_wait);
    struct stat file;
    if (module) {
        /* A seccomp filter is asked to allow only this call. Built with glibc before 2.33, `stat` makes another. */
        module->stamp = *path == '/' && fstatat(AT_FDCWD, path, &file, 0) == 0 ? module_stamp(&file) : 0;
        module->length = (uint32_t)length;
        memcpy(module->path, path, length);
    }
    return arena_offset_of(arena, module);
}

static bool frames_are_equal(struct stack_frame one, struct stack_frame other) {
    return one.address == other.address && one.module == other.module && one.function == other.function;
}

/* A parent is older than its child, so this ends. */
static struct stack_node *parent_of(struct arena *arena, const struct stack_node *node) {
    return node->parent < arena_offset_of(arena, node) ? node_at(arena, node->parent) : NULL;
}

/* The nearest one with that frame, from `node` outwards. */
static struct stack_node *find_outwards(struct arena *arena, struct stack_node *node, struct stack_frame frame) {
    while (node && !frames_are_equal(node->frame, frame))
        node = parent_of(arena, node);
    return node;
}

/*
 * Recursion would give nearly every sample a path of its own. So a cycle is cut out if all its frames also lie further
 * out, which leaves every function's total as it was.
 */
static struct stack_node *find_fold(struct arena *arena, struct stack_node *parent, struct stack_frame frame) {
    struct stack_node *earlier = find_outwards(arena, parent, frame);
    for (struct stack_node *inner = parent; earlier && inner != earlier; inner = parent_of(arena, inner))
        if (!find_outwards(arena, earlier, inner->frame))
            return NULL;
    return earlier;
}

static struct stack_node *add_node(struct arena *arena, struct stack_tree *tree, arena_offset parent,
                                   struct stack_frame frame) {
    struct stack_block *block = record_at(arena, tree->last_block, sizeof *block);
    if (!block || block->count >= STACK_BLOCK_NODES) {
        arena_offset *link = block ? &block->next : &tree->first_block;
        if (!(block = allocate(arena, sizeof *block, tree->may_wait)))
            return NULL;
        STORE(*link, tree->last_block = arena_offset_of(arena, block));
    }
    struct stack_node *node = &block->nodes[block->count];
    node->frame = frame;
    node->parent = parent;
    node->folds_to = arena_offset_of(arena, find_fold(arena, node_at(arena, parent), frame));
    STORE(block->count, block->count + 1);
    return node;
}

arena_offset stack_tree_child(struct arena *arena, struct stack_tree *tree, arena_offset parent,
                              struct stack_frame frame) {
    struct stack_node *node = node_at(arena, parent);
    arena_offset *link = node ? &node->children : &tree->roots, before = parent;
    uint32_t bits = (frame.address ^ frame.module ^ frame.function << 7) * 0x9e3779b1U;
    for (; *link > before && (node = node_at(arena, *link)); link = &node->siblings[bits >> 31], bits <<= 1) {
        if (frames_are_equal(node->frame, frame))
            return node->folds_to ? node->folds_to : *link;
        before = *link;
    }
    if (!(node = add_node(arena, tree, parent, frame)))
        return 0;
    *link = arena_offset_of(arena, node);
    return node->folds_to ? node->folds_to : *link;
}

arena_offset stack_tree_root(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             const struct thread *thread, bool is_whole) {
    struct stack_frame zone = {0, PSEUDO_ZONE, (uint32_t)((uintptr_t)LOAD(thread->head.current) - process->base)};
    if (LOAD(thread->head.state) & STATE_PAUSED)
        zone = (struct stack_frame){.address = PSEUDO_PAUSED};
    arena_offset node = stack_tree_child(arena, tree, 0, zone);
    return node && !is_whole ? stack_tree_child(arena, tree, node, (struct stack_frame){.address = PSEUDO_INCOMPLETE})
                             : node;
}

arena_offset stack_tree_find(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             const struct thread *thread, const struct stack_frame *frames, size_t count,
                             bool is_whole) {
    arena_offset node = stack_tree_root(arena, tree, process, thread, is_whole);
    for (size_t i = count; node && i-- > 0;)
        if (i + 1 == count || !frames_are_equal(frames[i], frames[i + 1]))
            node = stack_tree_child(arena, tree, node, frames[i]);
    return node;
}

void stack_tree_add(struct arena *arena, arena_offset offset, uint64_t ns, uint64_t step_ns) {
    struct stack_node *node = node_at(arena, offset);
    if (node) {
        STORE(node->variance, node->variance + ns * (step_ns / 1000));
        STORE(node->ns, node->ns + ns);
    }
}

/* Logs take at most half of the arena, so that a timeline never costs the profile its stacks. */
void stack_tree_log(struct arena *arena, struct stack_tree *tree, arena_offset node, uint64_t ns, uint64_t now_ns) {
    struct stack_log *log = record_at(arena, tree->last_log, sizeof *log);
    struct stack_log_entry *last = log && log->count - 1 < STACK_LOG_ENTRIES ? &log->entries[log->count - 1] : NULL;
    if (last && last->node == node && now_ns - last->end_ns < 2 * ns && last->us < INT32_MAX) {
        STORE(last->us, last->us + (uint32_t)((now_ns - last->end_ns) / 1000));
        STORE(last->end_ns, now_ns);
        return;
    }
    if (!log || log->count >= STACK_LOG_ENTRIES) {
        arena_offset *link = log ? &log->next : &tree->first_log;
        if (LOAD(arena->header->used) > arena->size / 2 || !(log = allocate(arena, sizeof *log, tree->may_wait))) {
            STORE(tree->unlogged, tree->unlogged + 1);
            return;
        }
        STORE(*link, tree->last_log = arena_offset_of(arena, log));
    }
    log->entries[log->count] = (struct stack_log_entry){now_ns, (uint32_t)(ns / 1000), node};
    STORE(log->count, log->count + 1);
}

void stack_tree_follow_reset(struct arena *arena, struct stack_tree *tree, const struct process_record *process,
                             uint64_t total_ns) {
    uint64_t reset = LOAD(process->reset_ticks);
    if (tree->reset_ticks == reset)
        return;
    arena_offset before = 0, offset = tree->first_block;
    for (struct stack_block *block; offset > before && (block = record_at(arena, offset, sizeof *block));
         before = offset, offset = block->next) {
        for (size_t i = 0; i < STACK_BLOCK_NODES; i++) {
            STORE(block->nodes[i].ns, 0);
            STORE(block->nodes[i].variance, 0);
        }
    }
    STORE(tree->first_log, tree->last_log = 0);
    STORE(tree->reset_ns, total_ns);
    STORE(tree->reset_ticks, reset);
}
