/* Each name is copied into the arena once. Finding one takes no lock. The recorder must have started. */
#ifndef STINT_RECORD_NAMES_H
#define STINT_RECORD_NAMES_H

#include "arena/layout.h"
#include "profile/metric.h"

struct name_key {
    enum name_kind kind;
    const char *text; /* cut at NAME_LENGTH_LIMIT bytes */
    const struct name *detail, *family;
    uint64_t address;
    const char *file; /* the position is that of the first use */
    uint32_t line;
};

/* Each gives NULL when the arena is full, or when the thread is inside the recorder already. */
const struct name *name_intern(const struct name_key *key);
const struct name *name_of(enum name_kind kind, const char *text);
const struct name *name_of_site(enum name_kind kind, struct stint_site *site);
/* A counter's or a value's name, which means all that `metric` declares. */
const struct name *name_of_metric(enum name_kind kind, const struct metric *metric);
/* Makes `key`, which is a zone's, declare the state. False in the cases above. */
bool name_declare_state(struct name_key *key, const struct path_state *state);

/* For a caller that holds the recorder's lock. */
const struct name *name_add_locked(const struct name_key *key);
void label_set_locked(const char *key, const char *value);

#endif
