/* A thread's tree of nodes. Only that thread calls these. */
#ifndef STINT_RECORD_NODES_H
#define STINT_RECORD_NODES_H

#include "arena/calls.h"

#include <stdarg.h>

static inline struct node *node_in_slot(struct node *parent, const struct stint_slot *slot) {
    return (struct node *)((char *)parent + slot->distance);
}

/* In a slot's id, it keeps inline code and node_find_child from finding the child. */
#define SLOT_HIDDEN UINT32_C(0x80000000)

/* The slot that holds `id`, or the free one where it belongs. Each id has its own stride, so runs do not pile up. */
static inline struct stint_slot *node_slot(struct stint_slot *slots, uint32_t mask, uint32_t id) {
    uint32_t at = id;
    while (slots[at & mask].id != id && slots[at & mask].id)
        at += ((id & ~SLOT_HIDDEN) * 0x9e3779b1U >> 11) | 1;
    return &slots[at & mask];
}

static inline struct node *node_find_child(struct node *parent, const struct name *name) {
    const struct stint_slot *slot = node_slot(parent->head.slots, parent->head.mask, name->id);
    return slot->id ? node_in_slot(parent, slot) : NULL;
}

static inline struct stint_slot *node_hidden_slot(struct node *parent, const struct name *name) {
    return node_slot(parent->head.slots, parent->head.mask, name->id | SLOT_HIDDEN);
}

/* For a counter that goes to sleep. node_child wakes it. */
void node_hide(struct node *node);

/* Visits the children in no particular order; `*cursor` starts at 0. NULL after the last. */
struct node *node_next_child(struct node *parent, uint32_t *cursor);
struct window *node_next_window(struct node *parent, uint32_t *cursor);

/* Finds or makes the child. NULL, counted as a drop, if either argument is NULL or there is no room. */
struct node *node_child(struct thread *thread, struct node *parent, const struct name *name);

/* A node under `parent` that is shown in the place of `original`, another thread's; else `parent` itself. */
struct node *node_adopt(struct thread *thread, struct node *parent, const struct node *original);

/* A root or a sink. The caller holds the recorder's lock. */
struct node *node_create_locked(struct thread *thread, enum name_kind kind);

/* The node that this one is shown under, which after stint_adopt is on another thread. */
const struct node *node_shown_parent(const struct node *node);
const struct name *node_name(const struct node *node);

/* Makes its next call a first pass, and STINT_SKIP apply anew. */
void node_arm(struct node *node);
/* Forgets its samples. */
void node_clear(struct node *node);

/* Leaves a warning for the table. Equal ones are shown once. */
void thread_warn(struct thread *thread, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* The same for any kind of message. */
void thread_leave_message(struct thread *thread, enum name_kind kind, const char *format, va_list arguments);

#endif
