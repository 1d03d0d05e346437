#include "stacks/tree_copy.h"

#include "os/sampling/blocked_thread.h"
#include "profile/stack_names.h"

#include <stdlib.h>
#include <string.h>

const struct thread_samples *walk_samples(struct walk *walk, const struct thread *thread) {
    return walk_record(walk, LOAD(thread->samples), sizeof(struct thread_samples));
}

static int compare_to_node(const void *original, const void *node) {
    return order_of((uintptr_t)original, (uintptr_t)((const struct copied_node *)node)->original);
}

struct copied_node *tree_copy_find(const struct tree_copy *copy, arena_offset offset) {
    return offset && copy->nodes.count ? bsearch(arena_at(copy->walk->arena, offset), copy->nodes.items,
                                                 copy->nodes.count, sizeof *copy->nodes.items, compare_to_node)
                                       : NULL;
}

static void read_block(struct tree_copy *copy, const struct stack_block *block) {
    uint32_t count = LOAD(block->count);
    if (count > STACK_BLOCK_NODES)
        walk_fail(copy->walk, -EBADMSG);
    for (uint32_t i = 0; i < count && copy->walk->status == 0; i++) {
        const struct stack_node *node = &block->nodes[i];
        double ns = (double)LOAD(node->ns);
        if (!ARRAY_PUSH(&copy->nodes, (struct copied_node){node, node->frame, NULL, ns,
                                                           .variance = 1000 * (double)LOAD(node->variance)}))
            walk_fail(copy->walk, -ENOMEM);
    }
}

bool tree_copy_read(struct tree_copy *copy, const struct stack_tree *tree) {
    copy->nodes.count = 0;
    return LOAD(tree->reset_ticks) == LOAD(copy->process->reset_ticks) && tree_copy_read_all(copy, tree);
}

bool tree_copy_read_all(struct tree_copy *copy, const struct stack_tree *tree) {
    copy->nodes.count = 0;
    for (const struct stack_block *block = NULL;
         (block =
              walk_onward(copy->walk, block, block ? LOAD(block->next) : LOAD(tree->first_block), sizeof *block));) {
        /* A block gets no more nodes once it has a successor, but may have got some since they were counted. */
        bool is_last = !LOAD(block->next);
        read_block(copy, block);
        if (is_last)
            break;
    }
    for (size_t i = 0; i < copy->nodes.count; i++) {
        struct copied_node *node = &copy->nodes.items[i];
        arena_offset parent = node->original->parent;
        if (parent && (!(node->parent = tree_copy_find(copy, parent)) || node->parent >= node))
            walk_fail(copy->walk, -EBADMSG);
    }
    return copy->walk->status == 0;
}

const struct call_site *tree_copy_site(struct tree_copy *copy, struct stack_frame frame) {
    struct walk *walk = copy->walk;
    const struct stack_module *module = walk_record(walk, frame.module, sizeof *module);
    uint32_t length = module ? module->length : 0;
    if (length > NAME_LENGTH_LIMIT)
        walk_fail(walk, -EBADMSG);
    if (!module || !walk_record(walk, frame.module, sizeof *module + length))
        return NULL;
    char path[NAME_LENGTH_LIMIT + 1];
    memcpy(path, module->path, length);
    path[length] = '\0';
    struct place place = {path, module->stamp, frame.address, true};
    const struct call_site *site = function_index_find(copy->index, &place, frame.function, walk->profile);
    walk_fail(walk, site ? 0 : -ENOMEM);
    return site;
}

const struct path *pseudo_frame_path(struct profile *profile, const struct path *parent, struct stack_frame frame) {
    if (frame.address == PSEUDO_READY || frame.address == PSEUDO_UNSAMPLED)
        return profile_path(profile, parent, frame.address == PSEUDO_READY ? READY_NAME : UNSAMPLED_NAME, NULL);
    const char *wait = blocked_call_name((int32_t)frame.function);
    char name[48];
    if (frame.address == PSEUDO_WAIT && !wait)
        snprintf(name, sizeof name, "(system call %u)", frame.function);
    else
        snprintf(name, sizeof name, "(%s)",
                 frame.address == PSEUDO_WAIT         ? wait
                 : frame.address == PSEUDO_INCOMPLETE ? "incomplete stack"
                                                      : "unknown code");
    return profile_path(profile, parent, name, NULL);
}

static const struct path *find_namesake(const struct path *path, const struct path *like, uint32_t zone_depth) {
    while (path && path->depth > zone_depth && (path->name != like->name || path->detail != like->detail))
        path = path->parent;
    return path && path->depth > zone_depth ? path : NULL;
}

/* The recorder folds recursion by the addresses of calls. This does the same by their functions. */
static const struct path *fold(const struct path *parent, const struct path *like, uint32_t zone_depth) {
    const struct path *earlier = find_namesake(parent, like, zone_depth);
    for (const struct path *inner = parent; earlier && inner != earlier; inner = inner->parent)
        if (!find_namesake(earlier, inner, zone_depth))
            return NULL;
    return earlier;
}

/* At the limit of depth, each frame takes the place of the one before, so the innermost keeps its time. */
static const struct path *within_limit(const struct path *parent) {
    return parent && parent->depth >= PATH_DEPTH_LIMIT ? parent->parent : parent;
}

static void enter_function(struct tree_copy *copy, struct copied_node *node, const struct function *function) {
    struct path like = function_element(function, copy->walk->profile);
    const struct path *folded = like.name ? fold(node->path, &like, node->zone_depth) : NULL;
    node->path = folded ? folded : function_path(function, copy->walk->profile, within_limit(node->path));
    walk_fail(copy->walk, node->path ? 0 : -ENOMEM);
}

static void name_root(struct tree_copy *copy, struct copied_node *node) {
    const struct node *zone = node->frame.address == PSEUDO_ZONE ? walk_node(copy->walk, node->frame.function) : NULL;
    node->is_paused = !zone;
    node->path = zone ? walk_path(copy->walk, zone) : NULL;
    node->zone_depth = node->path ? node->path->depth : 0;
}

/* It leaves out so many of the innermost functions at the node's address. */
static void name_within_parent(struct tree_copy *copy, struct copied_node *node, size_t left_out) {
    node->is_paused = node->parent->is_paused;
    node->path = node->parent->path;
    node->zone_depth = node->parent->zone_depth;
    if (node->is_paused)
        return;
    /*
     * A tap has a row for its own time, but does not stand between the program's functions. Its start and its end have
     * no unwind tables, so a stack that breaks off in a tap is that tap's own work.
     */
    const struct copied_node *outer = node->parent;
    while (outer && outer->site && outer->site->is_own)
        outer = outer->parent;
    bool breaks_off = outer && !outer->frame.module && outer->frame.address == PSEUDO_INCOMPLETE;
    if (node->parent->site && node->parent->site->is_own && node->path && !breaks_off)
        node->path = node->path->parent;
    node->site = tree_copy_site(copy, node->frame);
    for (size_t i = 0; node->site && i + left_out < node->site->count; i++)
        enter_function(copy, node, node->site->calls[i].function);
    if (!node->site && !(node->path = pseudo_frame_path(copy->walk->profile, within_limit(node->path), node->frame)))
        walk_fail(copy->walk, -ENOMEM);
}

/* A stack may be too deep for recursion, so the nodes that lack a name are listed first. */
bool tree_copy_name(struct tree_copy *copy, struct copied_node *node) {
    ARRAY(struct copied_node *) unnamed = {0};
    for (struct copied_node *outer = node; outer && !outer->is_named; outer = outer->parent)
        walk_fail(copy->walk, ARRAY_PUSH(&unnamed, outer) ? 0 : -ENOMEM);
    while (unnamed.count && copy->walk->status == 0) {
        struct copied_node *next = unnamed.items[--unnamed.count];
        if (next->parent)
            name_within_parent(copy, next, 0);
        else
            name_root(copy, next);
        next->is_named = true;
    }
    free(unnamed.items);
    return node && copy->walk->status == 0 && !node->is_paused && node->path;
}

/* How many of the innermost functions at an address only allocate for their callers. */
static size_t count_allocating(const struct call_site *site, bool is_innermost) {
    size_t count = 0;
    while (site && count < site->count &&
           (site->calls[site->count - 1 - count].function->allocates_for_caller || (site->is_own && !is_innermost)))
        count++;
    return count;
}

const struct path *tree_copy_name_allocation(struct tree_copy *copy, struct copied_node *node,
                                             const struct site_call **call) {
    const struct call_site *site = tree_copy_site(copy, node->frame);
    size_t left_out = count_allocating(site, true);
    while (site && left_out == site->count && node->parent && node->parent->frame.module) {
        node = node->parent;
        site = tree_copy_site(copy, node->frame);
        left_out = count_allocating(site, false);
    }
    left_out = site && left_out < site->count ? left_out : 0;
    *call = site ? &site->calls[site->count - 1 - left_out] : NULL;
    if (!left_out || !node->parent)
        return tree_copy_name(copy, node) ? node->path : NULL;
    struct copied_node caller = *node;
    tree_copy_name(copy, node->parent);
    name_within_parent(copy, &caller, left_out);
    return copy->walk->status == 0 && !caller.is_paused ? caller.path : NULL;
}
