#include "base/random.h"

#include "base/hash.h"
#include "os/clock.h"
#include "os/entropy.h"

#include <unistd.h>

uint64_t random_seed(void) {
    uint64_t seed = 0;
    if (entropy_read(&seed))
        return seed;
    return hash_combine(clock_read_ns(CLOCK_REALTIME), (uint64_t)getpid());
}

uint64_t random_next(uint64_t *state) {
    uint64_t word = *state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t limit) {
    return (uint64_t)((unsigned __int128)random_next(state) * limit >> 64);
}

double random_fraction(uint64_t *state) {
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

void random_shuffle(uint64_t *state, size_t *items, size_t count) {
    for (; count > 1; count--) {
        size_t chosen = random_below(state, count), item = items[chosen];
        items[chosen] = items[count - 1];
        items[count - 1] = item;
    }
}
