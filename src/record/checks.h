/* The invariants of a thread's tree. Under STINT_CHECKS they are asserted as a node is made and as a thread ends. */
#ifndef STINT_RECORD_CHECKS_H
#define STINT_RECORD_CHECKS_H

#include "arena/arena.h"
#include "record/nodes.h"

#include <stdlib.h>

#ifdef STINT_CHECKS
#define CHECK_INVARIANTS(fault) abort_on_fault(fault)
#else
#define CHECK_INVARIANTS(fault) ((void)0)
#endif

static inline void abort_on_fault(const char *fault) {
    if (fault) {
        fprintf(stderr, "stint: an invariant of the recorder is broken: %s\n", fault);
        abort();
    }
}

/* Each gives the first invariant that is broken, or NULL. `node` is neither a root nor a sink. */
static inline const char *node_fault(const struct arena *arena, const struct node *node) {
    struct node *parent = node->parent;
    const struct name *name = arena_at(arena, node->name);
    if (!parent || parent >= node || node->parent_offset != arena_offset_of(arena, parent))
        return "a node's parent is an earlier record, by pointer and by offset";
    /* An adopted node is as deep as the zone that it stands for. */
    if (node->kind == KIND_ADOPTED ? node->depth <= parent->depth : node->depth != parent->depth + 1)
        return "a node is one deeper than its parent";
    if (!name || name->kind != node->kind)
        return "a node has the kind of its name";
    if (parent->head.mask & (parent->head.mask + 1) || parent->child_count * 2 > parent->head.mask + 1)
        return "a node's slots are a power of two, and at most half full";
    const struct stint_slot *hidden = node_hidden_slot(parent, name);
    bool is_hidden = hidden->id && node_in_slot(parent, hidden) == node;
    return is_hidden || node_find_child(parent, name) == node ? NULL : "a node is in its parent's slots";
}

static inline const char *tree_fault(const struct arena *arena, const struct thread *thread) {
    const struct node *open = current_node(thread) == thread->sink ? thread->sink->parent : current_node(thread);
    const struct node *last = thread->sink;
    uint64_t children = thread->root->child_count;
    bool has_open = open == thread->root;
    if (!last || arena_at(arena, thread->root->next) != last)
        return "a thread's list begins with its root and its sink";
    for (const struct node *node = NULL; (node = arena_at(arena, last->next)); last = node) {
        const char *fault = node > last ? node_fault(arena, node) : "a thread's list runs towards later records";
        if (fault)
            return fault;
        children += node->child_count - UINT64_C(1);
        has_open |= node == open;
    }
    if (last != thread->newest_node || children != 0)
        return "a thread's list has each child of its nodes once";
    for (; has_open && open != thread->root; open = open->parent)
        has_open = kind_is_zone(open->kind) || open->kind == KIND_ADOPTED;
    return has_open ? NULL : "the current node leads to its thread's root through zones and adoptions";
}

#endif
