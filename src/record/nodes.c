#include "record/nodes.h"

#include "base/hash.h"
#include "record/checks.h"
#include "record/names.h"
#include "record/recorder.h"
#include "record/samples.h"

/* A table grows until each child lies in the slot that inline code tries, but not past so many slots a child. */
enum { MOST_SLOTS_PER_CHILD = 16 };

const struct name *node_name(const struct node *node) {
    return recorder_at(node->name);
}

const struct node *node_shown_parent(const struct node *node) {
    return node->kind == KIND_ADOPTED ? recorder_at(node->original) : node->parent;
}

struct node *node_next_child(struct node *parent, uint32_t *cursor) {
    while (*cursor <= parent->head.mask) {
        const struct stint_slot *slot = &parent->head.slots[(*cursor)++];
        if (slot->id)
            return node_in_slot(parent, slot);
    }
    return NULL;
}

struct window *node_next_window(struct node *parent, uint32_t *cursor) {
    struct node *child = NULL;
    while ((child = node_next_child(parent, cursor)) && child->kind != KIND_WINDOW)
        continue;
    return (struct window *)child;
}

static bool grow_slots(struct node *parent) {
    uint32_t mask = parent->head.mask < 7 ? 7 : parent->head.mask * 2 + 1;
    struct stint_slot *slots = arena_allocate(&recorder->arena, ((size_t)mask + 1) * sizeof *slots);
    if (!slots)
        return false;
    for (uint32_t i = 0; i <= parent->head.mask; i++)
        if (parent->head.slots[i].id)
            *node_slot(slots, mask, parent->head.slots[i].id) = parent->head.slots[i];
    /* In this order, a signal handler in between can only miss. */
    STORE(parent->head.slots, slots);
    STORE(parent->head.mask, mask);
    return true;
}

static bool make_slot(struct node *parent, uint32_t id) {
    uint32_t children = parent->child_count + 1;
    if (children * 2 > parent->head.mask + 1 && !grow_slots(parent))
        return false;
    while (parent->head.slots[id & parent->head.mask].id && parent->head.mask < children * MOST_SLOTS_PER_CHILD / 2)
        if (!grow_slots(parent))
            break;
    return true;
}

static struct node *node_allocate(enum name_kind kind) {
    struct node *node = arena_allocate(&recorder->arena, node_size(kind));
    if (node) {
        node->head.slots = node->first_slots;
        node->head.mask = COUNT_OF(node->first_slots) - 1;
        node->kind = kind;
        node->head.attention = ATTEND_EMPTY | (kind == KIND_ZONE ? 0 : ATTEND_KIND);
        node_arm(node);
    }
    return node;
}

static void node_publish(struct thread *thread, struct node *node) {
    if (thread->newest_node)
        STORE(thread->newest_node->next, recorder_offset(node));
    thread->newest_node = node;
}

struct node *node_create_locked(struct thread *thread, enum name_kind kind) {
    struct node *node = node_allocate(kind);
    if (node)
        node_publish(thread, node);
    return node;
}

static void enlist_counter(struct thread *thread, struct counter *counter, const struct name *name) {
    counter->window_name =
        name_add_locked(&(struct name_key){.kind = KIND_WINDOW, .text = name->text, .address = name->address});
    counter->thread = thread;
    STORE(recorder->has_counters, true);
    counter_wake_locked(counter);
}

void node_hide(struct node *node) {
    uint32_t id = node_name(node)->id;
    STORE(node_slot(node->parent->head.slots, node->parent->head.mask, id)->id, id | SLOT_HIDDEN);
}

static struct node *wake_child_locked(struct node *parent, const struct name *name) {
    struct stint_slot *slot = node_hidden_slot(parent, name);
    if (slot->id) {
        counter_wake_locked((struct counter *)node_in_slot(parent, slot));
        STORE(slot->id, name->id);
    }
    return node_find_child(parent, name);
}

static struct node *add_child_locked(struct thread *thread, struct node *parent, const struct name *name) {
    struct node *node = make_slot(parent, name->id) ? node_allocate(name->kind) : NULL;
    if (!node)
        return NULL;
    node->parent = parent;
    node->parent_offset = recorder_offset(parent);
    node->name = recorder_offset(name);
    node->depth = parent->depth + 1;
    node->path_hash = hash_combine(parent->path_hash, name->id);
    if (name->kind == KIND_HOT)
        node->frame = FRAME_UNKNOWN;
    if (name->kind == KIND_COUNTER)
        enlist_counter(thread, (struct counter *)node, name);
    node_publish(thread, node);

    struct stint_slot *slot = node_slot(parent->head.slots, parent->head.mask, name->id);
    slot->distance = (int32_t)((char *)node - (char *)parent);
    STORE(slot->id, name->id);
    parent->child_count++;
    CHECK_INVARIANTS(node_fault(&recorder->arena, node));
    return node;
}

struct node *node_child(struct thread *thread, struct node *parent, const struct name *name) {
    struct node *child = parent && name ? node_find_child(parent, name) : NULL;
    if (child)
        return child;
    if (parent && parent == thread->sink && parent->depth) {
        STORE(thread->too_deep, thread->too_deep + 1);
        return NULL;
    }
    if (parent && parent != thread->sink && name && lock_take(&recorder->lock)) {
        child = wake_child_locked(parent, name);
        child = child ? child : add_child_locked(thread, parent, name);
        lock_release(&recorder->lock);
    }
    if (!child)
        recorder_count_drop();
    return child;
}

void node_arm(struct node *node) {
    if (node->kind == KIND_COUNTER)
        STORE(((struct counter *)node)->kept, node->head.tally - node->discarded);
    if (!kind_is_zone(node->kind) || node->kind == KIND_HOT_SAMPLE)
        return;
    struct zone *zone = (struct zone *)node;
    STORE(zone->skips_left, node->kind == KIND_MARK ? 0 : recorder->skip);
    node->head.attention |= ATTEND_FIRST | (zone->skips_left ? ATTEND_SKIP : 0);
    node->head.due = 0;
    zone_keep_call(zone);
}

void node_clear(struct node *node) {
    if (kind_is_message(node->kind))
        return;
    STORE(node->discarded, node->head.tally);
    STORE(node->abandoned, 0);
    STORE(node->inner, 0);
    STORE(node->head.items, 0);
    if (node->kind == KIND_COUNTER)
        STORE(((struct counter *)node)->kept, 0);
    if (node->kind == KIND_ADOPTED)
        ((struct adoption *)node)->kept_items = 0;
    if (node->kind == KIND_WINDOW)
        ((struct window *)node)->below = 0;
    if (kind_is_zone(node->kind))
        zone_clear((struct zone *)node);
    if (node->kind == KIND_VALUE)
        value_clear((struct value *)node);
}

void thread_leave_message(struct thread *thread, enum name_kind kind, const char *format, va_list arguments) {
    int saved_errno = errno;
    char text[1024];
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): each caller has started it
    vsnprintf(text, sizeof text, format, arguments);
    errno = saved_errno;
    const struct name *name = name_of(kind, text);
    if (name)
        node_child(thread, thread->root, name);
}

void thread_warn(struct thread *thread, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    thread_leave_message(thread, KIND_WARNING, format, arguments);
    va_end(arguments);
}
