#include "os/loader/site_cache.h"

#include "os/pages.h"

#include <errno.h>

enum { FIRST_SITE_SLOTS = 64 };

uint64_t site_generation = 1;

void site_cache_free(struct site_cache *cache) {
    pages_free(cache->slots, (cache->mask + 1) * sizeof *cache->slots);
    *cache = (struct site_cache){0};
}

void site_caches_forget(void) {
    __atomic_fetch_add(&site_generation, 1, __ATOMIC_RELEASE);
}

static bool make_room(struct site_cache *cache) {
    uint64_t generation = __atomic_load_n(&site_generation, __ATOMIC_ACQUIRE);
    if (cache->generation != generation)
        site_cache_free(cache);
    if (cache->count < cache->mask / 2)
        return true;
    size_t size = cache->slots ? (cache->mask + 1) * 2 : FIRST_SITE_SLOTS;
    /* Not from malloc, which would reserve a heap of 64 MiB for each worker. */
    struct site_cache larger = {pages_allocate(size * sizeof *larger.slots), size - 1, cache->count, generation};
    if (!larger.slots)
        return false;
    for (size_t i = 0; cache->slots && i <= cache->mask; i++)
        if (cache->slots[i].is_used)
            *site_cache_slot(&larger, cache->slots[i].key, cache->slots[i].tag) = cache->slots[i];
    site_cache_free(cache);
    *cache = larger;
    return true;
}

void site_cache_keep(struct site_cache *cache, struct site site) {
    int saved_errno = errno;
    site.is_used = true;
    if (make_room(cache)) {
        *site_cache_slot(cache, site.key, site.tag) = site;
        cache->count++;
    }
    errno = saved_errno;
}
