/* What the files of this folder share for interning. */
#ifndef STINT_PROFILE_INTERN_H
#define STINT_PROFILE_INTERN_H

#include "profile/profile.h"

/* Replaces a string with the profile's copy. NULL stays NULL. False when memory is short. */
bool intern_string(struct profile *profile, const char **string);

/* Copies `item` into the profile and lists the copy in `index`. */
void *intern_add(struct profile *profile, struct hash_set *index, uint64_t hash, const void *item, size_t size);

/* Whether two metrics with interned texts declare the same. */
bool metrics_are_equal(const struct metric *one, const struct metric *other);

static inline uint64_t intern_hash(const void *first, const void *second, const void *third) {
    return hash_combine(hash_combine((uintptr_t)first, (uintptr_t)second), (uintptr_t)third);
}

#endif
