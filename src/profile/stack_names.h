/* The names in stacks that are not those of functions. They are a part of what the roles of stacks declare. */
#ifndef STINT_PROFILE_STACK_NAMES_H
#define STINT_PROFILE_STACK_NAMES_H

#include "profile/profile.h"

#include <string.h>

#define UNSAMPLED_NAME "(not sampled)"
#define READY_NAME "(waiting for a CPU)"

/*
 * A function without a symbol is named after its module and its address. Its `full_name`, if it has one, is the same in
 * all files whose functions begin at the same addresses.
 */
static inline bool path_is_unnamed(const struct path *path) {
    const char *module = path->position && path->position->file ? basename(path->position->file) : NULL;
    size_t length = module ? strlen(module) : 0;
    return module && !path->position->line && strncmp(path->name, module, length) == 0 &&
           (!path->name[length] || path->name[length] == '+');
}

#endif
