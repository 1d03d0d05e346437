#include "openmp/states.h"

#include "record/names.h"
#include "record/nesting.h"
#include "record/skipping.h"

struct omp_names omp_names;

void states_make_names(void) {
    static const char *const states[OMP_STATE_COUNT] = {
        "omp serial",  "omp parallel", "omp overhead",      "omp loop",      "omp scheduling",
        "omp barrier", "omp critical", "omp critical wait", "omp lock wait", "omp single",
        "omp master",  "omp task",     "omp taskwait",      "omp idle"};
    static const char *const counts[COUNT_KINDS] = {
        "omp_serial_regions", "omp_parallel_regions", "omp_nested_regions", "omp_missed_regions",
        "omp_loops",          "omp_barriers",         "omp_criticals",      "omp_tasks"};
    for (size_t i = 0; i < COUNT_OF(states); i++)
        omp_names.states[i] = name_of(KIND_ZONE, states[i]);
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        omp_names.counts[i] = name_of(KIND_COUNTER, counts[i]);
    omp_names.iterations = name_of(KIND_VALUE, "iterations");
}

struct node *state_open_slowly(struct thread *thread, const struct name *name) {
    struct node *node = nesting_open(thread, name, (struct call){.is_block = true});
    if (node != thread->sink)
        return node;
    nesting_close(thread, 0);
    return NULL;
}

static bool is_boundary(const struct node *node) {
    return node->frame == state_frame(OMP_PARALLEL) || node->frame == state_frame(OMP_TASK);
}

/*
 * A zone of the user's may begin in one master block and end in the next. So a state with such a zone open inside it
 * is only marked, and ends with that zone. No zone outlasts its region or its task, though.
 */
void state_leave_slowly(struct thread *thread, enum state state, uint64_t now) {
    struct node *ending = current_node(thread);
    while (ending && ending->frame != state_frame(state))
        ending = is_boundary(ending) ? NULL : ending->parent;
    if (!ending)
        return;
    bool is_strict = is_boundary(ending);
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

void state_cancel(struct thread *thread) {
    struct node *node = current_node(thread);
    if (kind_is_zone(node->kind))
        zone_undo_call((struct zone *)node);
    skip_end_adoption(thread, node);
    set_current_node(thread, node->parent);
}
