#include "query/timeline/timeline.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A merged span is at most so many grains long, so that busy and quiet stretches still look different. */
enum { MERGED_GRAINS = 32 };

static void timeline_release(void *resource) {
    struct timeline *timeline = resource;
    for (size_t i = 0; i < timeline->lanes.count; i++)
        free(timeline->lanes.items[i]->spans.items);
    free(timeline->lanes.items);
    free(timeline->threads.items);
    hash_set_free(&timeline->lane_index);
    profile_free(&timeline->names);
    free(timeline);
}

int timeline_attach(struct profile *profile) {
    struct timeline *timeline = calloc(1, sizeof *timeline);
    if (timeline && profile_attach(profile, (struct attachment){timeline_release, timeline}) == 0)
        return 0;
    free(timeline);
    return -ENOMEM;
}

struct timeline *timeline_of(const struct profile *profile) {
    for (size_t i = 0; i < profile->attachments.count; i++)
        if (profile->attachments.items[i].release == timeline_release)
            return profile->attachments.items[i].resource;
    return NULL;
}

static bool timeline_lane_matches(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct timeline_lane, spans)) == 0;
}

static struct timeline_lane *timeline_lane_of(struct timeline *timeline, struct track_id track, uint32_t depth) {
    const struct timeline_lane wanted = {track, .depth = depth};
    uint64_t hash = hash_bytes(&wanted, offsetof(struct timeline_lane, spans));
    struct timeline_lane *lane = hash_set_find(&timeline->lane_index, hash, timeline_lane_matches, &wanted);
    if (lane || timeline->lanes.count == TIMELINE_LANE_LIMIT)
        return lane;
    lane = pool_allocate(&timeline->names.pool, sizeof *lane);
    if (lane)
        *lane = wanted;
    if (lane && ARRAY_PUSH(&timeline->lanes, lane) && hash_set_add(&timeline->lane_index, hash, lane) == 0)
        return lane;
    timeline->failure = -ENOMEM;
    return NULL;
}

static bool timeline_merge(struct timeline_span *into, const struct timeline_span *next, uint64_t grain_ns) {
    uint64_t start_ns = into->start_ns < next->start_ns ? into->start_ns : next->start_ns;
    uint64_t end_ns = into->end_ns > next->end_ns ? into->end_ns : next->end_ns;
    if (into->longest_ns >= grain_ns || next->longest_ns >= grain_ns || (end_ns - start_ns) / MERGED_GRAINS >= grain_ns)
        return false;
    const struct timeline_span *longer = next->longest_ns > into->longest_ns ? next : into;
    *into = (struct timeline_span){start_ns,
                                   end_ns,
                                   into->count + next->count,
                                   into->busy_ns + next->busy_ns,
                                   longer->longest_ns,
                                   longer->path,
                                   into->is_mixed || next->is_mixed || into->path != next->path};
    return true;
}

static void timeline_coarsen(struct timeline *timeline) {
    timeline->grain_ns = timeline->grain_ns ? 2 * timeline->grain_ns : 1;
    timeline->span_count = 0;
    for (size_t i = 0; i < timeline->lanes.count; i++) {
        struct timeline_lane *lane = timeline->lanes.items[i];
        struct timeline_span *spans = lane->spans.items;
        size_t kept = 0;
        for (size_t k = 0; k < lane->spans.count; k++)
            if (!kept || !timeline_merge(&spans[kept - 1], &spans[k], timeline->grain_ns))
                spans[kept++] = spans[k];
        timeline->span_count += lane->spans.count = kept;
        /* Otherwise each of many threads in turn would keep room for all spans. */
        struct timeline_span *smaller = kept ? realloc(spans, kept * sizeof *spans) : NULL;
        if (smaller)
            lane->spans.items = smaller, lane->spans.capacity = kept;
    }
}

void timeline_add(struct timeline *timeline, struct track_id track, const struct path *path, uint64_t start_ns,
                  uint64_t end_ns) {
    end_ns = end_ns > start_ns ? end_ns : start_ns;
    const struct timeline_span span = {start_ns, end_ns, 1, end_ns - start_ns, end_ns - start_ns, path, false};
    struct timeline_lane *lane = timeline_lane_of(timeline, track, path->depth);
    if (lane && lane->spans.count &&
        timeline_merge(&lane->spans.items[lane->spans.count - 1], &span, timeline->grain_ns))
        return;
    /* Only calls that last for centuries can outlast the largest grain. */
    while (timeline->span_count == TIMELINE_SPAN_LIMIT && timeline->grain_ns < UINT64_C(1) << 63)
        timeline_coarsen(timeline);
    if (!lane || timeline->span_count == TIMELINE_SPAN_LIMIT)
        timeline->left_out++;
    else if (ARRAY_PUSH(&lane->spans, span))
        timeline->span_count++;
    else
        timeline->failure = -ENOMEM;
}

void timeline_name_thread(struct timeline *timeline, struct timeline_thread thread) {
    thread.program = profile_text(&timeline->names, thread.program, strlen(thread.program));
    thread.name = profile_text(&timeline->names, thread.name, strlen(thread.name));
    if (!thread.program || !thread.name || !ARRAY_PUSH(&timeline->threads, thread))
        timeline->failure = -ENOMEM;
}
