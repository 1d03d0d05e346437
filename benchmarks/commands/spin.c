/* spin STEPS: a chain of dependent multiplications, so that its time is in proportion to STEPS. */
#include <stdint.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    uint64_t value = 1;
    for (uint64_t steps = argc > 1 ? strtoull(argv[1], NULL, 10) : 0; steps > 0; steps--) {
        value = value * 6364136223846793005U + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return 0;
}
