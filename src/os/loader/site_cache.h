/* What one thread remembers of places in the program's code, until any thread calls site_caches_forget. */
#ifndef STINT_OS_LOADER_SITE_CACHE_H
#define STINT_OS_LOADER_SITE_CACHE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* It is found by its key and its tag. */
struct site {
    uint64_t key;
    const void *tag;
    const void *name;
    void *callee;
    bool is_used, has_mark;
};

/* All zeros is empty. */
struct site_cache {
    struct site *slots;
    size_t mask, count;
    uint64_t generation; /* 0 while it has no slots */
};

extern uint64_t site_generation __attribute__((visibility("hidden")));

static inline struct site *site_cache_slot(const struct site_cache *cache, uint64_t key, const void *tag) {
    for (size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 32;; at++) {
        struct site *site = &cache->slots[at & cache->mask];
        if ((site->key == key && site->tag == tag) || !site->is_used)
            return site;
    }
}

/* NULL if none was kept. It holds until the next change of the cache. */
static inline const struct site *site_cache_recall(const struct site_cache *cache, uint64_t key, const void *tag) {
    if (cache->generation != __atomic_load_n(&site_generation, __ATOMIC_ACQUIRE))
        return NULL;
    const struct site *site = site_cache_slot(cache, key, tag);
    return site->is_used ? site : NULL;
}

/* Does nothing if memory is short. It keeps errno, and does not call malloc. */
void site_cache_keep(struct site_cache *cache, struct site site);
void site_cache_free(struct site_cache *cache);
/* For after dlclose, because addresses may be reused. */
void site_caches_forget(void);

#endif
