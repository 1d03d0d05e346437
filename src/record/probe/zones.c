/* A tap's zones and spans, in all the cases that the inline code leaves. */
#include "record/probe.h"

#include "record/names.h"
#include "record/skipping.h"

static struct zone *open_unstarted(struct thread *thread, const struct name *name, struct node **node) {
    *node = nesting_open(thread, name, (struct call){.is_block = true});
    if (!*node || *node == thread->sink)
        return NULL;
    (*node)->frame = FRAME_UNKNOWN;
    return (struct zone *)*node;
}

struct probe_zone *probe_open_at(struct probe_thread *thread, const struct probe_name *name, uint64_t start) {
    struct node *node = NULL;
    struct zone *zone = open_unstarted(THREAD(thread), NAME(name), &node);
    if (zone)
        zone_set_start(zone, start);
    return ZONE_HANDLE(node);
}

struct node *open_timed(struct thread *thread, const struct name *name) {
    struct node *node = NULL, *parent = current_node(thread);
    /* A new path of a name with an address is not counted as overhead further in, since it may be a state's. */
    uint64_t start = name && name->address && !node_find_child(parent, name) ? overhead_begin(thread) : 0;
    struct zone *zone = open_unstarted(thread, name, &node);
    if (start)
        overhead_add(thread, parent, overhead_begin(thread) - start);
    if (zone)
        zone_set_start(zone, thread_ticks(thread));
    return node;
}

static bool is_open(const struct thread *thread, const struct node *node) {
    const struct node *open = current_node(thread);
    while (open && open != node)
        open = open->parent;
    return open;
}

static void close_at(struct thread *thread, const struct node *node, uint64_t now) {
    if (!node || !is_open(thread, node))
        return;
    if (current_node(thread) != node)
        nesting_reach(thread, node);
    nesting_close(thread, now);
}

void probe_close(struct probe_thread *thread, struct probe_zone *zone) {
    if (zone && NODE(zone)->kind != KIND_HOT)
        probe_close_in_group(thread, NULL, zone);
    else if (zone && is_open(THREAD(thread), NODE(zone)))
        hot_close(THREAD(thread), NODE(zone));
}

/* So that a group stays the total of its members. */
static void skip_with_member(struct node *group, const struct node *member) {
    if (!recorder->skip || !group || !member || !kind_is_zone(group->kind))
        return;
    uint32_t skip = member->head.attention & ATTEND_SKIP;
    group->head.attention = (group->head.attention & ~(uint32_t)ATTEND_SKIP) | skip;
    STORE(((struct zone *)group)->skips_left, skip != 0);
}

void probe_close_in_group(struct probe_thread *thread, struct probe_zone *group, struct probe_zone *member) {
    uint64_t now = probe_now(thread);
    thread_catch_up(THREAD(thread));
    skip_with_member(NODE(group), NODE(member));
    close_at(THREAD(thread), NODE(member), now);
    close_at(THREAD(thread), NODE(group), now);
}

const char *probe_unended_zone(const struct probe_thread *thread, const struct probe_zone *zone) {
    const struct node *open = current_node(THREAD(thread));
    bool is_unended = open != NODE(zone) && kind_is_zone(open->kind) && !open->frame;
    return is_unended && is_open(THREAD(thread), NODE(zone)) ? node_name(open)->text : NULL;
}

void probe_offer_calls(bool (*disown)(const struct probe_zone *zone)) {
    STORE(recorder->disown_call, disown);
}

void probe_take_back_calls(struct probe_thread *thread, const struct probe_zone *zone) {
    bool (*disown)(const struct probe_zone *) = LOAD(recorder->disown_call);
    if (!disown || !is_open(THREAD(thread), NODE(zone)))
        return;
    for (struct node *node = current_node(THREAD(thread)); node != NODE(zone); node = node->parent) {
        if (!kind_is_zone(node->kind) || !disown(ZONE_HANDLE(node)))
            continue;
        nesting_reach(THREAD(thread), node->parent);
        STORE(node->abandoned, node->abandoned - 1);
        /* A hot zone counts a call as it begins. */
        if (node->kind == KIND_HOT)
            STORE(node->discarded, node->discarded + 1);
    }
}

struct probe_thread *probe_track(const char *name) {
    struct probe_thread *track = (struct probe_thread *)thread_create_detached(THREAD_OTHER);
    if (track)
        probe_name_thread(track, name);
    return track;
}

static void add_amounts(struct probe_thread *track, struct node *node, const struct probe_span *span) {
    for (const struct probe_amount *amount = span->amounts; amount < span->amounts + COUNT_OF(span->amounts); amount++)
        if (amount->name && NAME(amount->name)->kind == KIND_COUNTER)
            probe_count(track, ZONE_HANDLE(node), amount->name, (int64_t)amount->number);
        else if (amount->name)
            probe_value(track, ZONE_HANDLE(node), amount->name, amount->number, 1);
}

/* Spans mostly come in runs from one zone. */
static struct node *adopt_on_track(struct thread *track, const struct probe_zone *context) {
    static STINT_THREAD_LOCAL_ struct probe_adoption last;
    if (!last.adopted || last.context != context || NODE(last.adopted)->parent != track->root)
        last = (struct probe_adoption){context, ZONE_HANDLE(node_adopt(track, track->root, NODE(context)))};
    return NODE(last.adopted);
}

void probe_span(struct probe_thread *track, const struct probe_span *span) {
    struct thread *thread = THREAD(track);
    thread_catch_up(thread);
    uint64_t reset = probe_reset_time();
    if (reset && (int64_t)(reset - span->end) > 0)
        return;
    struct node *adopted = adopt_on_track(thread, span->context);
    struct node *parent = span->group ? node_child_quickly(thread, adopted, NAME(span->group)) : adopted;
    struct node *node = parent ? node_child_quickly(thread, parent, NAME(span->name)) : NULL;
    if (!node)
        return;
    skip_with_member(span->group ? parent : NULL, node);
    skip_begin_adoption(thread, adopted);
    add_amounts(track, node, span);
    skip_end_adoption(thread, adopted);
    span_add(thread, (struct zone *)node, span->start, span->end);
    if (span->group) {
        STORE(parent->inner, parent->inner + (span->end - span->start));
        span_add(thread, (struct zone *)parent, span->start, span->end);
    }
}
