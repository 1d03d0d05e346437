#include "os/counter.h"

void read_clocks_times(int times) {
    while (times--) {
        uint64_t start = counter_read();
        __asm__ volatile("" : : "r"(counter_read() - start));
    }
}
