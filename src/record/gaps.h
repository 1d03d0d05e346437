/*
 * A hot zone's rare long calls, which a chance sample misses. Each makes a gap between two timed calls, but so does a
 * pause outside the zone. To tell which it was, a gap starts a spell in which every call is screened: the clock is read
 * around it, and only a long one is recorded. The spell shows where later gaps of that size lie.
 */
#ifndef STINT_RECORD_GAPS_H
#define STINT_RECORD_GAPS_H

#include "arena/layout.h"

/* Takes a screened call that has just ended, and says whether it is so long that it has to be recorded. */
bool gaps_take_screened_call(struct thread *thread, struct hot_zone *hot, uint64_t ticks);
/* Takes any other timed call, and says whether gaps stand for its like, so that it must stay out of the sample. */
bool gaps_take_timed_call(struct thread *thread, struct hot_zone *hot, uint64_t ticks);
/* Decides whether the calls up to `next_sample` are screened. */
bool gaps_begin_stretch(struct thread *thread, struct hot_zone *hot, uint64_t now);

#endif
