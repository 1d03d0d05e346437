/* Each name is copied into the arena once. Finding one takes no lock. The recorder must have started. */
#ifndef STINT_RECORD_NAMES_H
#define STINT_RECORD_NAMES_H

#include "arena/layout.h"

struct name_key {
    enum name_kind kind;
    const char *text; /* cut at NAME_LENGTH_LIMIT bytes */
    const struct name *detail;
    uint64_t address;
    const char *file; /* the position is that of the first use */
    uint32_t line;
};

/* Each gives NULL when the arena is full, or when the thread is inside the recorder already. */
const struct name *name_intern(const struct name_key *key);
const struct name *name_of(enum name_kind kind, const char *text);
const struct name *name_of_site(enum name_kind kind, struct stint_site *site);

/* For a caller that holds the recorder's lock. */
const struct name *name_add_locked(const struct name_key *key);
void label_set_locked(const char *key, const char *value);

#endif
