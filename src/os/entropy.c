#include "os/entropy.h"

#include <sys/random.h>

bool entropy_read(uint64_t *word) {
    return getrandom(word, sizeof *word, GRND_NONBLOCK) == sizeof *word;
}
