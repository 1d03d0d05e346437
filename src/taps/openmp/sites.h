/* What each thread remembers of places in the program: the name of a state there, and where a call from there goes. */
#ifndef STINT_OPENMP_SITES_H
#define STINT_OPENMP_SITES_H

#include "taps/openmp/states.h"

/* A place is an address within a statement; 0 if unknown. A return address may already lie in the next line. */
static inline uintptr_t place_of_call(const void *return_address) {
    return return_address ? (uintptr_t)return_address - 1 : 0;
}

/* A wait's place is that of a call, unless it has this mark. */
#define PLACE_IS_BODY ((uintptr_t)1 << 63)

/* `remark` is NULL or a literal. A place in the runtime counts as unknown. NULL when the arena is full. */
const struct probe_name *site_name(enum state state, uintptr_t place, const char *remark);

struct entry_point;

/* The runtime's own function behind an entry point. */
struct callee {
    void *function;
    bool has_tool_interface; /* the runtime reports the states itself */
};

/* False if none was kept. */
bool site_recall_callee(const struct entry_point *entry, uintptr_t caller, struct callee *callee);
void site_keep_callee(const struct entry_point *entry, uintptr_t caller, struct callee callee);

/* For a thread that ends. */
void sites_release(void);

#endif
