/* What the states of paths say of work, and how evenly threads share it. */
#ifndef STINT_QUERY_WORK_H
#define STINT_QUERY_WORK_H

#include "profile/profile.h"

/* Those who took part in something in one run. Its imbalance is the busiest one's work over the mean. All zeros is
 * none. */
struct work_balance {
    double busiest, total;
    uint64_t members;
};

/* Takes a member's work over all its calls. True if it is the busiest so far. */
static inline bool work_balance_add(struct work_balance *balance, double work) {
    bool is_busiest = balance->members++ == 0 || work > balance->busiest;
    balance->busiest = is_busiest ? work : balance->busiest;
    balance->total += work;
    return is_busiest;
}

static inline double work_balance_mean(const struct work_balance *balance) {
    return balance->total / (double)balance->members;
}

static inline enum construct path_construct(const struct path *path) {
    return path->state ? path->state->construct : CONSTRUCT_NONE;
}

static inline bool path_is_region(const struct path *path) {
    return path_construct(path) == CONSTRUCT_REGION;
}

/* The nearest region at or above the path, which may be NULL. NULL if there is none. */
const struct path *path_region(const struct path *path);
/* Whether a construct lies inside itself, so that the outer one has its work too. */
bool construct_is_recursion(const struct path *construct);

/*
 * Who ran each region of a profile, in each process. Where several threads started one, it had several teams, and a
 * thread's sum can be compared with another's only if both stand for the same place in all of them. All zeros is empty.
 */
struct crews {
    struct hash_set regions, parts;
    uint64_t *processes; /* by label set; never 0, and the same in each interval of a run */
    struct pool pool;
};

struct crew_place {
    uint64_t leads;    /* 0, or the same for all threads of a process that start the region, which are one member */
    bool is_unmatched; /* the teams' threads cannot be matched, so there is no imbalance */
};

/* Returns 0 or -ENOMEM. Free them either way. */
int crews_find(struct crews *crews, const struct profile *profile);
/* A thread's place in the regions at and above a path. */
struct crew_place crews_place(const struct crews *crews, const struct label_set *labels, const struct path *path);
void crews_free(struct crews *crews);

#endif
