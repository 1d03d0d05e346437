/* One node's figures, copied out of an arena that may be changing, or damaged. */
#ifndef STINT_SNAPSHOT_NODE_FIGURES_H
#define STINT_SNAPSHOT_NODE_FIGURES_H

#include "arena/arena.h"
#include "profile/profile.h"

/* Durations are in ticks, and tallies at the middles of the recorder's buckets, so that two copies subtract. */
struct node_figures {
    struct measures measures;
    int64_t tally;
    uint64_t calls_before, calls_so_far;  /* the figures are of the zone's calls with the numbers between these */
    double clock_ticks;                   /* what the clock itself added to a hot zone's timed calls */
    double slow_ticks;                    /* what the recorder's rare work took inside the zone */
    double screened_calls, untimed_ticks; /* see struct hot_zone */
    struct gap_estimate {
        double sum, squares, sd; /* of a hot zone's long calls that were not timed */
        double upward_sd;        /* of the gaps that may be such calls, and are not in `sum` */
    } gaps;
};

/* What one call costs, in ticks; all zeros if that is unknown. See struct call_cost. */
struct cost_figures {
    double timed, inside, screened, untimed;
};

struct cost_figures cost_figures_copy(struct arena *arena, const struct zone *zone);

/* Returns 0, -ENOMEM, or -EBADMSG where the arena makes no sense. The caller frees the distribution. */
int node_figures_copy(struct node_figures *figures, struct arena *arena, arena_offset node, uint32_t kind);

/* Fills empty `measures`, multiplying by `scale`. */
int node_figures_convert(struct measures *measures, const struct node_figures *figures, double scale);

/* Gives an estimate another sum, which is not negative, and squares that fit it. */
void moments_scale_to(struct moments *moments, double sum);

struct hot_figures {
    const struct node_figures *certain, *by_chance;
    uint64_t calls;
    double inside_ticks; /* what each timed call holds beyond `clock_ticks` and the program's work */
    double early_ticks;  /* what recording added to all the certain calls, beyond what it adds to later ones */
    double tick_ns;
    double clock_error_ns; /* a standard deviation, for what the clock does to each call */
    double elapsed_ns;     /* in which the untimed calls ran */
};

struct hot_counts {
    double calls, certain;
};

/*
 * How many more of the calls of `inner` were timed within the certain calls of `outer`, a hot zone around it, than
 * within as many of its later calls.
 */
double hot_early_timings(struct hot_counts outer, struct hot_counts inner);

int hot_figures_estimate(struct measures *measures, const struct hot_figures *hot);
/* The sum of the calls that were timed. */
double hot_figures_timed_ns(const struct hot_figures *hot);

#endif
