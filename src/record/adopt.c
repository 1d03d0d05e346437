/* Putting a worker's zones under the zone that gave it the work. */
#include "record/names.h"
#include "record/nesting.h"
#include "record/nodes.h"
#include "record/skipping.h"
#include "record/threads.h"

void *stint_context(void) {
    struct thread *thread = thread_self();
    struct node *node = thread ? current_node(thread) : NULL;
    node = node && node->kind == KIND_SINK ? node->parent : node;
    for (struct node *outer = node; outer && !outer->is_given; outer = outer->parent)
        outer->is_given = true;
    return node;
}

/* The adopted node hangs under `parent`, so the tree stays a tree; only its path is the original's. */
struct node *node_adopt(struct thread *thread, struct node *parent, const struct node *original) {
    if (!original || original->path_hash == parent->path_hash || parent->depth >= ZONE_DEPTH_LIMIT)
        return parent;
    const struct name *name =
        name_intern(&(struct name_key){.kind = KIND_ADOPTED, .text = "", .address = original->path_hash});
    struct node *node = node_child(thread, parent, name);
    if (node && !node->original) {
        node->path_hash = original->path_hash;
        node->depth = original->depth > node->depth ? original->depth : node->depth;
        STORE(node->original, original->kind == KIND_ADOPTED ? original->original : recorder_offset(original));
    }
    return node ? node : parent;
}

void stint_adopt(const void *context) {
    struct thread *thread = thread_self();
    if (!thread)
        return;
    if (current_node(thread)->kind == KIND_ADOPTED)
        nesting_reach(thread, current_node(thread)->parent);
    set_current_node(thread, node_adopt(thread, current_node(thread), context));
    skip_begin_adoption(thread, current_node(thread));
}
