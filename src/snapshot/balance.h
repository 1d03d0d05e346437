/*
 * Makes one thread's estimates agree: hot zones cannot together outlast the zone around them. Where they do, as after a
 * sample that was preempted, each side gives way in proportion to its variance.
 */
#ifndef STINT_SNAPSHOT_BALANCE_H
#define STINT_SNAPSHOT_BALANCE_H

#include "profile/profile.h"

/* A hot zone's estimate, which is in `own` already. */
struct hot_estimate {
    struct measures *own;
    struct measures *outer;  /* NULL if no zone around it has a series */
    double share;            /* of its calls that lie in the finished calls of `outer` */
    bool is_bounded;         /* all of them do, for certain */
    bool holds_its_children; /* the same, of the zones inside it */
    double sum, variance;
    double least;              /* what the calls that were timed, and those inside them, are known to have lasted */
    double upward_variance;    /* the part of `variance` that is of unexplained gaps, which can only add to the sum */
    struct hot_estimate *next; /* within the same zone, for estimates_balance */
};

/* Takes outer zones' estimates first, and adds each to the `nested` of its outer zone. Returns 0 or -ENOMEM. */
int estimates_balance(struct hot_estimate *estimates, size_t count);

#endif
