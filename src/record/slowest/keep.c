#include "record/slowest/keep.h"

#include "record/threads.h"

#include <string.h>

/* A slot that is empty, or whose call the reader has taken, is free. */
static uint64_t slot_ticks(const struct kept_calls *list, const struct kept_call *slot) {
    return slot->number > list->seen_taken ? slot->ticks : 0;
}

/* Of equal calls, the latest goes first. */
static struct kept_call *shortest_slot(struct kept_calls *list) {
    struct kept_call *shortest = list->slots;
    for (struct kept_call *slot = list->slots; slot < list->slots + KEPT_CALL_SLOTS; slot++)
        if (slot_ticks(list, slot) < slot_ticks(list, shortest) + (slot->number > shortest->number))
            shortest = slot;
    return shortest;
}

/* Gives the ticks that a later call has to exceed. */
static uint64_t keep_in_list(arena_offset *place, const struct kept_call *call) {
    struct kept_calls *list = *place ? recorder_at(*place) : arena_allocate(&recorder->arena, sizeof *list);
    if (!list)
        return 0;
    STORE(*place, recorder_offset(list));
    if (call->ticks <= list->floor && LOAD(list->taken) == list->seen_taken)
        return list->floor;
    list->seen_taken = LOAD(list->taken);
    struct kept_call *slot = shortest_slot(list);
    if (call->ticks > slot_ticks(list, slot)) {
        STORE(slot->number, 0);
        copy_words(slot, call, sizeof *call);
    }
    return list->floor = slot_ticks(list, shortest_slot(list));
}

struct tag node_tag(const struct node *node) {
    struct tag tag = {node->tag_number, .kind = node->head.attention & ATTEND_TAG};
    if (node->kind == KIND_HOT && ((const struct hot_zone *)node)->tagged_call != node->head.tally)
        tag.kind = 0;
    if (tag.kind == ATTEND_TAG_TEXT)
        memcpy(tag.text, ((const struct zone *)node)->tag_text, TAG_TEXT_LIMIT);
    return tag;
}

void zone_keep_if_slow(const struct thread *thread, struct zone *zone, uint64_t ticks) {
    const struct node *node = &zone->node;
    /* The reader knows the length of a tick better, and draws the exact line. */
    zone->slow_floor = SLOW_CALL_US * (thread_microsecond(thread) - 1);
    if (ticks <= zone->slow_floor || node->kind == KIND_MARK)
        return;
    struct kept_call call = {ticks,
                             zone->first_start   ? zone->first_start
                             : zone->shown_start ? zone->shown_start
                                                 : zone->start,
                             thread->id, zone->shown_start != 0, .number = zone->count + 1};
    if (node->kind == KIND_HOT)
        call.number = (uint64_t)(node->head.tally - node->discarded) - node->abandoned;
    for (; node && !call.tag.kind; node = node->parent)
        call.tag = node_tag(node);
    uint64_t floor = keep_in_list(&zone->slowest[KEPT_OF_RUN], &call);
    if (recorder->arena.header->has_intervals)
        keep_in_list(&zone->slowest[KEPT_OF_INTERVAL], &call);
    else if (floor > zone->slow_floor)
        zone->slow_floor = floor;
}

/* Gives the open call's zone, or NULL if there is none. Like items, a tag passes over a tap's states. */
static struct zone *mark_as_tagged(uint32_t kind) {
    struct thread *thread = thread_recording();
    struct node *node = thread ? current_node(thread) : NULL;
    while (node && node_is_state(node))
        node = node->parent;
    if (!node || !kind_is_zone(node->kind) || node->ignored)
        return NULL;
    node->head.attention = (node->head.attention & ~(uint32_t)ATTEND_TAG) | kind;
    if (node->kind == KIND_HOT)
        ((struct hot_zone *)node)->tagged_call = node->head.tally;
    return (struct zone *)node;
}

void stint_tag_v1(uint64_t n) {
    struct zone *zone = mark_as_tagged(ATTEND_TAG_NUMBER);
    if (zone)
        zone->node.tag_number = n;
}

void stint_tag(const char *text) {
    struct zone *zone = mark_as_tagged(ATTEND_TAG_TEXT);
    if (!zone)
        return;
    text = text ? text : "(null)";
    size_t length = strnlen(text, TAG_TEXT_LIMIT);
    /* A cut does not divide a character of UTF-8. */
    while (length > TAG_TEXT_LIMIT - 3 && (text[length] & 0xc0) == 0x80)
        length--;
    memcpy(zone->tag_text, text, length);
    if (length < TAG_TEXT_LIMIT)
        zone->tag_text[length] = '\0';
}
