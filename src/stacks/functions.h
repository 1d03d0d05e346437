/* The functions that a sampled address lies in, and the short names that their rows get. */
#ifndef STINT_STACKS_FUNCTIONS_H
#define STINT_STACKS_FUNCTIONS_H

#include "arena/places.h"
#include "profile/profile.h"

#include <limits.h>

struct function {
    const char *name;      /* short */
    const char *signature; /* what tells it from other functions of that name; NULL in C, and if that is unknown */
    const char *origin;    /* the same for static functions: its file, or else its module */
    struct path_position position;
    struct function_family *family;
    bool allocates_for_caller; /* it is in the C++ library, or is a malloc or an operator new that passes calls on */
};

struct site_call {
    const struct function *function;
    const char *line; /* where it is running, as file.c:12; NULL if that is unknown */
};

/* What an address stands for. */
struct call_site {
    uint64_t stamp, address;
    bool is_own; /* it lies in one of stint's taps, which are all one row */
    size_t count;
    struct site_call calls[]; /* outermost first, so all but the first are inlined */
};

/* Lasts for all runs of a command, so that each address is looked up once. All zeros is empty. */
struct function_index {
    struct profile texts;
    struct hash_set sites, functions, families;
    char tap_folder[PATH_MAX];
};

/* `start` is where the place's unwind information begins, or 0. NULL when memory is short. It may add to `notes`. */
const struct call_site *function_index_find(struct function_index *index, const struct place *place, uint32_t start,
                                            struct profile *notes);
/* The name and the detail of the function's rows, as the profile's own texts. The name is NULL when memory is short. */
struct path function_element(const struct function *function, struct profile *profile);
/* The function's row within `parent`. It has a detail if the index knows another of its name. NULL when memory is
 * short. */
const struct path *function_path(const struct function *function, struct profile *profile, const struct path *parent);
/* The row of a known line, within that of its function. NULL when memory is short. */
const struct path *site_call_line_path(const struct site_call *call, struct profile *profile);
void function_index_free(struct function_index *index);

#endif
