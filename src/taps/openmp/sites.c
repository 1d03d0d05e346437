#include "taps/openmp/sites.h"

#include "os/pages.h"
#include "taps/openmp/runtime.h"

enum { FIRST_SITE_SLOTS = 64 };

struct site {
    uint64_t key;    /* the place and the state; or the caller */
    const void *tag; /* the remark; or the entry point */
    union {
        const struct probe_name *name;
        void *callee;
    };
    bool is_used, has_tool_interface;
};

struct site_table {
    struct site *slots;
    size_t mask, count;
    uint64_t generation; /* 0 while it has no slots */
};

static STINT_THREAD_LOCAL_ struct site_table sites;
static uint64_t current_generation = 1;

static inline struct site *slot_for(const struct site_table *table, uint64_t key, const void *tag) {
    for (size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        struct site *site = &table->slots[at & table->mask];
        if ((site->key == key && site->tag == tag) || !site->is_used)
            return site;
    }
}

void sites_release(void) {
    pages_free(sites.slots, (sites.mask + 1) * sizeof *sites.slots);
    sites = (struct site_table){0};
}

void sites_forget(void) {
    __atomic_fetch_add(&current_generation, 1, __ATOMIC_RELEASE);
}

static bool make_room(void) {
    uint64_t generation = LOAD(current_generation);
    if (sites.generation != generation)
        sites_release();
    if (sites.count < sites.mask / 2)
        return true;
    size_t size = sites.slots ? (sites.mask + 1) * 2 : FIRST_SITE_SLOTS;
    /* Not from malloc, which would reserve a heap of 64 MiB for each worker. */
    struct site_table larger = {pages_allocate(size * sizeof *larger.slots), size - 1, sites.count, generation};
    if (!larger.slots)
        return false;
    for (size_t i = 0; sites.slots && i <= sites.mask; i++)
        if (sites.slots[i].is_used)
            *slot_for(&larger, sites.slots[i].key, sites.slots[i].tag) = sites.slots[i];
    sites_release();
    sites = larger;
    return true;
}

static void keep(struct site site) {
    int saved_errno = errno;
    site.is_used = true;
    if (make_room()) {
        *slot_for(&sites, site.key, site.tag) = site;
        sites.count++;
    }
    errno = saved_errno;
}

static inline const struct site *recall(uint64_t key, const void *tag) {
    const struct site *site = sites.generation == LOAD(current_generation) ? slot_for(&sites, key, tag) : NULL;
    return site && site->is_used ? site : NULL;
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
        keep((struct site){key, remark, .name = name});
    return name;
}

const struct probe_name *site_name(enum state state, uintptr_t place, const char *remark) {
    uint64_t key = (uint64_t)place * OMP_STATE_COUNT + state;
    const struct site *site = recall(key, remark);
    return UNLIKELY(!site) ? add_name(key, state, place, remark) : site->name;
}

bool site_recall_callee(const struct entry_point *entry, uintptr_t caller, struct callee *callee) {
    const struct site *site = recall(caller, entry);
    if (site)
        *callee = (struct callee){site->callee, site->has_tool_interface};
    return site != NULL;
}

void site_keep_callee(const struct entry_point *entry, uintptr_t caller, struct callee callee) {
    keep((struct site){caller, entry, .callee = callee.function, .has_tool_interface = callee.has_tool_interface});
}
