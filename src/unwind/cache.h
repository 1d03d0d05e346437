/* The unwinder's cache of rules, for the files that step by it. */
#ifndef STINT_UNWIND_CACHE_H
#define STINT_UNWIND_CACHE_H

#include "unwind/unwind.h"

enum cached_kind { CACHED_BY_SP, CACHED_BY_FP, CACHED_OUTERMOST, CACHED_GENERAL };

/* An address has two places, and the newer rule takes the first. NULL if it has no rules, which may yet change. */
const struct cached_rule *unwinder_add_rule(struct unwinder *unwinder, struct cached_rule *places, uintptr_t address);

/* `address` is not 0. */
static inline const struct cached_rule *rule_at(struct unwinder *unwinder, uintptr_t address) {
    struct cached_rule *places = &unwinder->cache[((uint32_t)address * 0x9e3779b1U >> (32 - UNWIND_CACHE_BITS)) & ~1U];
    return __builtin_expect(places[0].address == address, 1) ? &places[0]
           : places[1].address == address                    ? &places[1]
                                                             : unwinder_add_rule(unwinder, places, address);
}

#endif
