/*
 * Where a call would have gone if this preloaded module had not taken it. dlsym(RTLD_NEXT) does not tell: it misses a
 * library that came with RTLD_LOCAL, of which a process may have several copies. It also waits for any dlopen, whose
 * constructors may in turn be waiting for the calling thread.
 */
#ifndef STINT_OS_LOADER_BINDING_H
#define STINT_OS_LOADER_BINDING_H

#include <stdbool.h>
#include <stdint.h>

/* For the module's constructor. The libraries that are loaded by then serve every caller, and never go. */
void binding_note_first_libraries(void);
/* Whether any of those, or the program, was linked with a library whose name passes the test. */
bool binding_is_linked_with(bool (*is_wanted)(const char *library));

struct binding_request {
    const char *name, *version;
    uintptr_t caller;           /* in the calling module or in the library itself; 0 to take any library */
    const char *sibling_prefix; /* of other functions of the library, whose calls show which copy the caller uses */
    const char *mark, *mark_version; /* a function that tells one make of the library from another */
};

struct binding {
    void *function; /* NULL if there is none, or if the caller has no tie to any library that has it */
    bool is_for_all_callers, has_mark;
};

/* It keeps errno. Unless the result is for all callers, it holds until the next dlclose. */
struct binding binding_find(const struct binding_request *request);

#endif
