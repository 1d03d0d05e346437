/* A tap's states, in all the cases that the inline code leaves. */
#include "record/probe.h"

#include "record/skipping.h"

struct node *state_open_slowly(struct thread *thread, const struct name *name) {
    struct node *node = nesting_open(thread, name, (struct call){.is_block = true});
    if (node && node != thread->sink)
        STORE(node->head.tally, -1);
    if (node != thread->sink)
        return node;
    nesting_close(thread, 0);
    return NULL;
}

static bool is_strict_state(const struct node *node) {
    return frame_is_state(node->frame) && node->frame >= frame_of_state(PROBE_STRICT);
}

/* A zone of the user's may begin in one master block and end in the next, so a state around it is only marked. */
void state_leave_slowly(struct thread *thread, unsigned state, uint64_t now) {
    struct node *ending = current_node(thread);
    while (ending && ending->frame != frame_of_state(state))
        ending = is_strict_state(ending) ? NULL : ending->parent;
    if (!ending)
        return;
    bool is_strict = is_strict_state(ending);
    while (current_node(thread)->depth > ending->depth) {
        struct node *open = current_node(thread);
        if (frame_is_state(open->frame) || open->kind == KIND_ADOPTED)
            nesting_close(thread, now);
        else if (is_strict)
            nesting_reach(thread, open->parent);
        else
            break;
    }
    if (current_node(thread) == ending) {
        nesting_close(thread, now);
        return;
    }
    for (struct node *open = current_node(thread); open != ending->parent; open = open->parent) {
        open->head.attention |= ATTEND_TAP;
        if (frame_is_state(open->frame))
            open->frame = FRAME_STATE_OVER;
    }
}

void probe_cancel_all(struct probe_thread *handle) {
    struct thread *thread = THREAD(handle);
    for (struct node *node = current_node(thread); node != thread->root; node = node->parent) {
        if (kind_is_zone(node->kind))
            zone_undo_call((struct zone *)node);
        skip_end_adoption(thread, node);
        set_current_node(thread, node->parent);
    }
}
