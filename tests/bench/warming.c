/* A benchmark that is slow for its first calls after the other side's turn. The file "turn" says whose turn it was. */
#include "fake_clock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

STINT_BENCH(learns, b) {
    int file = open("turn", O_RDWR);
    volatile pid_t *last = mmap(NULL, sizeof *last, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0), self = getpid();
    if (last == MAP_FAILED)
        abort();
    uint64_t cost = setting("COST", 100000), calls = 0;
    STINT_LOOP(b) {
        calls = *last == self ? calls + 1 : 0;
        *last = self;
        spend(cost + (calls < 12 ? 60000 : 0));
    }
    close(file);
}

STINT_BENCH_MAIN()
