/* One node's figures, copied out of an arena that may be changing, or damaged. */
#ifndef STINT_SNAPSHOT_NODE_SAMPLE_H
#define STINT_SNAPSHOT_NODE_SAMPLE_H

#include "arena/arena.h"
#include "profile/profile.h"

/* Durations are in ticks, and tallies at the middles of the recorder's buckets, so that two readings subtract. */
struct reading {
    struct measures measures;
    int64_t tally;
    double overhead; /* the ticks that the clock itself added to a hot zone's timed calls */
};

/* Each returns 0, -ENOMEM, or -EBADMSG where the arena makes no sense. The caller frees the distribution. */
int reading_take(struct reading *reading, struct arena *arena, arena_offset node, uint32_t kind);
/* What has been added since `before`. */
int reading_since(struct reading *change, const struct reading *now, const struct reading *before);

/* Fills empty `measures`, multiplying by `scale`. */
int reading_convert(struct measures *measures, const struct reading *reading, double scale);

struct hot_reading {
    const struct reading *certain, *by_chance;
    uint64_t calls;
    double tick_ns;
    double doubt_ns;   /* a standard deviation, for what the clock does to each call */
    double elapsed_ns; /* in which the untimed calls ran */
};

int reading_estimate(struct measures *measures, const struct hot_reading *hot);

#endif
