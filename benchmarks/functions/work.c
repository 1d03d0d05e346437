#include "work.h"

#include <stdlib.h>

size_t work_steps(void) {
    const char *extra = getenv("EXTRA");
    return 1000 + (extra ? strtoul(extra, NULL, 10) : 0);
}

uint64_t work_compute(uint64_t state, size_t steps) {
    for (size_t step = 0; step < steps; step++)
        state = work_step(state);
    return state;
}

/* Sattolo's shuffle, which leaves a single cycle. */
struct work_link *work_make_cycle(void) {
    enum { COUNT = 1000000 };
    struct work_link *links = aligned_alloc(sizeof *links, COUNT * sizeof *links);
    if (!links)
        abort();
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT; i++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        size_t other = i ? (random >> 32) % i : 0;
        links[i].next = i ? links[other].next : NULL;
        links[other].next = &links[i];
    }
    return links;
}

const struct work_link *work_chase(const struct work_link *link, size_t steps) {
    for (size_t step = 0; step < steps; step++)
        link = link->next;
    return link;
}
