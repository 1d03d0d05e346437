/* The same function allocates in several zones. With an argument, it also resets and pauses. */
#include "program.h"

#include <stint/stint.h>

FUNCTION void temporary(long count, size_t size) {
    while (count--)
        free(malloc(size));
}

static uint64_t fake_clock(void) {
    static uint64_t now;
    return now += 1000;
}

int main(int argc, char **argv) {
    (void)argv;
    temporary(1, 1000);
    REQUIRE(stint_set_clock(fake_clock) == 0);
    if (argc > 1) {
        stint_reset();
        stint_enable(0);
        temporary(50, 5000);
        stint_enable(1);
    }
    for (int i = 0; i < 3; i++) {
        STINT_ZONE("outer");
        temporary(2, 10);
        STINT_ZONE("inner");
        temporary(5, 100);
    }
    return 0;
}
