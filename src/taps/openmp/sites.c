#include "taps/openmp/sites.h"

#include "os/loader/site_cache.h"
#include "taps/openmp/runtime.h"

/* A name is found by its place and state, and its remark; a callee by its caller and its entry point. */
static STINT_THREAD_LOCAL_ struct site_cache sites;

void sites_release(void) {
    site_cache_free(&sites);
}

/* A wait that ends a function may be a jump, and then the return address is that of some call further out. */
static uintptr_t true_place(enum state state, uintptr_t place) {
    if (!place || place & PLACE_IS_BODY)
        return place & ~PLACE_IS_BODY;
    bool may_end_function =
        state == OMP_BARRIER || state == OMP_TASKWAIT || state == OMP_LOCK_WAIT || state == OMP_SINGLE;
    return runtime_holds(place) || (may_end_function && !runtime_is_called_before(place + 1)) ? 0 : place;
}

__attribute__((noinline)) static const struct probe_name *add_name(uint64_t key, enum state state, uintptr_t place,
                                                                   const char *remark) {
    const struct probe_name *name = state_make_name(state, true_place(state, place), remark);
    if (name)
        site_cache_keep(&sites, (struct site){key, remark, .name = name});
    return name;
}

const struct probe_name *site_name(enum state state, uintptr_t place, const char *remark) {
    uint64_t key = (uint64_t)place * OMP_STATE_COUNT + state;
    const struct site *site = site_cache_recall(&sites, key, remark);
    return UNLIKELY(!site) ? add_name(key, state, place, remark) : site->name;
}

bool site_recall_callee(const struct entry_point *entry, uintptr_t caller, struct callee *callee) {
    const struct site *site = site_cache_recall(&sites, caller, entry);
    if (site)
        *callee = (struct callee){site->callee, site->has_mark};
    return site != NULL;
}

void site_keep_callee(const struct entry_point *entry, uintptr_t caller, struct callee callee) {
    site_cache_keep(&sites,
                    (struct site){caller, entry, .callee = callee.function, .has_mark = callee.has_tool_interface});
}
