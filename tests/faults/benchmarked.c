#include "../bench/fake_clock.h"

STINT_BENCH(steady, b) {
    STINT_LOOP(b) {
        spend(100000);
    }
}

STINT_BENCH_MAIN()
