#include "runtime/zone_index.h"

#include "record/nodes.h"
#include "record/recorder.h"

#include <stdlib.h>
#include <string.h>

struct index_entry {
    struct index_entry *next;
    const struct thread *thread;
    const struct node *node;
};

/* Each key is a hash: of a last name, of a path's last two names, of a parent's address, or of a thread's. */
struct index_list {
    uint64_t key;
    struct index_entry *first;
    const struct node *newest_node; /* of a thread: how far it has been indexed */
};

static struct {
    const struct process_record *process;
    struct hash_set lists;
    struct pool pool;
} zone_index;

static bool list_has_key(const void *list, const void *key) {
    return ((const struct index_list *)list)->key == *(const uint64_t *)key;
}

static struct index_list *index_find(uint64_t key) {
    return hash_set_find(&zone_index.lists, key, list_has_key, &key);
}

static struct index_list *index_make_list(uint64_t key) {
    struct index_list *list = index_find(key);
    if (list || !(list = pool_allocate(&zone_index.pool, sizeof *list)))
        return list;
    list->key = key;
    return hash_set_add(&zone_index.lists, key, list) < 0 ? NULL : list;
}

static bool index_add(uint64_t key, const struct thread *thread, const struct node *node) {
    struct index_list *list = index_make_list(key);
    if (list && list->first && list->first->node == node)
        return true;
    struct index_entry *entry = list ? pool_allocate(&zone_index.pool, sizeof *entry) : NULL;
    if (entry) {
        *entry = (struct index_entry){list->first, thread, node};
        list->first = entry;
    }
    return entry;
}

/* Backslashes are left out, so that a path's escapes make no difference. */
static uint64_t hash_of_name(const char *text, size_t length) {
    uint64_t hash = 1;
    for (size_t i = 0; i < length; i++)
        hash = text[i] == '\\' ? hash : hash_combine(hash, (unsigned char)text[i]);
    return hash;
}

static uint64_t hash_without_scopes(const char *text, size_t length) {
    size_t start = length;
    while (start >= 2 && memcmp(text + start - 2, "::", 2) != 0)
        start--;
    return start < 2 ? hash_of_name(text, length) : hash_of_name(text + start, length - start);
}

static uint64_t hash_of_node(const struct node *node, bool is_plain) {
    const struct name *name = node_name(node), *family = recorder_at(name->family);
    name = is_plain && family ? recorder_at(family->detail) : name;
    return (family ? hash_without_scopes : hash_of_name)(name->text, name->length);
}

/* The zone that the node stands for, or else the nearest above it. */
static const struct node *shown_zone(const struct node *node) {
    while (node && !kind_is_zone(node->kind))
        node = node->kind == KIND_ADOPTED ? recorder_at(LOAD(node->original)) : node->parent;
    return node;
}

/* A zone that began again for want of its end is shown in the place of the earlier one. */
static bool index_add_node(const struct thread *thread, const struct node *node) {
    const struct node *zone = shown_zone(node);
    bool is_added = index_add(hash_pointer(node->parent), thread, node);
    for (int is_plain = 0; zone && is_plain < 2; is_plain++) {
        uint64_t own = hash_of_node(zone, is_plain);
        is_added &= index_add(own, thread, node);
        for (const struct node *place = zone; place; place = recorder_at(LOAD(place->repeats))) {
            const struct node *outer = shown_zone(place->parent);
            if (outer || place->kind == KIND_MARK)
                is_added &= index_add(
                    hash_combine(outer ? hash_of_node(outer, is_plain) : hash_of_name(MARKS_PATH, strlen(MARKS_PATH)),
                                 own),
                    thread, node);
        }
    }
    return is_added;
}

static int index_catch_up(const struct process_record *process) {
    /* After fork, what the parent had may be half made. */
    if (zone_index.process != process)
        memset(&zone_index, 0, sizeof zone_index);
    zone_index.process = process;
    for (const struct thread *thread = recorder_at(LOAD(process->first_thread)); thread;
         thread = recorder_at(LOAD(thread->next))) {
        struct index_list *progress = index_make_list(hash_pointer(thread));
        if (!progress)
            return -ENOMEM;
        for (const struct node *node = progress->newest_node ? progress->newest_node : thread->root;
             (node = recorder_at(LOAD(node->next)));) {
            /* Its thread has yet to say what it stands for. */
            if (node->kind == KIND_ADOPTED && !LOAD(node->original))
                break;
            bool is_wanted = node->kind == KIND_ADOPTED || (kind_is_zone(node->kind) && node->kind != KIND_HOT_SAMPLE);
            if (is_wanted && !index_add_node(thread, node))
                return -ENOMEM;
            progress->newest_node = node;
        }
    }
    return 0;
}

/* Self time depends on a zone's children, and the estimate of a hot one on its own children in turn. */
static bool select_with_children(struct node_selection *selection, const struct thread *thread, const struct node *node,
                                 bool has_children) {
    bool is_added = ARRAY_PUSH(&selection->keys, (uint64_t)recorder_offset(thread) << 32 | recorder_offset(node));
    const struct index_list *children = has_children ? index_find(hash_pointer(node)) : NULL;
    for (const struct index_entry *child = children ? children->first : NULL; is_added && child; child = child->next) {
        uint32_t kind = child->node->kind;
        if (child->node->parent == node)
            is_added = select_with_children(selection, thread, child->node,
                                            kind == KIND_HOT || kind == KIND_ADOPTED || LOAD(child->node->has_crossed));
    }
    return is_added;
}

/* A hot zone's estimate is fitted to the zone around it. */
static bool select_list(struct node_selection *selection, const struct index_list *list) {
    bool is_added = true;
    for (const struct index_entry *entry = list ? list->first : NULL; is_added && entry; entry = entry->next) {
        const struct node *top = entry->node;
        for (const struct node *outer = top; top->kind == KIND_HOT && (outer = outer->parent);)
            top = kind_is_zone(outer->kind) ? outer : top;
        is_added = select_with_children(selection, entry->thread, top, true);
    }
    return is_added;
}

/* The index has no details, which any " (" may begin, and no scopes of functions. Gives the number of hashes. */
static size_t hashes_of_element(uint64_t *hashes, size_t room, const char *text, size_t length) {
    size_t count = 0;
    for (size_t end = 0; end <= length; end++) {
        if (end < length && (text[end] != ' ' || text[end + 1] != '(' || count + 4 > room))
            continue;
        hashes[count++] = hash_of_name(text, end);
        hashes[count] = hash_without_scopes(text, end);
        count += hashes[count] != hashes[count - 1];
    }
    return count;
}

static int select_named(struct node_selection *selection, const char *zone, bool is_path) {
    const char *last = zone, *before = NULL;
    for (const char *at = zone; is_path && *at; at += 1 + (at[0] == '\\' && at[1]))
        if (*at == ';')
            before = last, last = at + 1;
    uint64_t own[16], outer[16];
    size_t own_count = hashes_of_element(own, COUNT_OF(own), last, strlen(last));
    size_t outer_count = before ? hashes_of_element(outer, COUNT_OF(outer), before, (size_t)(last - 1 - before)) : 1;
    for (size_t i = 0; i < own_count; i++)
        for (size_t j = 0; j < outer_count; j++)
            if (!select_list(selection, index_find(before ? hash_combine(outer[j], own[i]) : own[i])))
                return -ENOMEM;
    return selection->keys.count ? 0 : -ENOENT;
}

static int compare_keys(const void *one, const void *other) {
    return (*(const uint64_t *)one > *(const uint64_t *)other) - (*(const uint64_t *)one < *(const uint64_t *)other);
}

int zone_index_select(struct node_selection *selection, const char *zone, bool is_path) {
    const struct process_record *process = recorder_start() ? LOAD(recorder->process) : NULL;
    if (!process)
        return -ENOENT;
    if (!lock_take(&recorder->index_lock))
        return -EDEADLK;
    int status = index_catch_up(process);
    if (status == 0)
        status = select_named(selection, zone, is_path);
    lock_release(&recorder->index_lock);
    if (status == 0)
        qsort(selection->keys.items, selection->keys.count, sizeof *selection->keys.items, compare_keys);
    return status;
}
