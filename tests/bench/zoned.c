/* Benchmarks that contain zones, so both libraries are in one program. It also has a name that they use inside. */
#include <stint/bench.h>
#include <stint/stint.h>

int text_add(int count);

int text_add(int count) {
    STINT_ZONE("adding");
    return count + 1;
}

STINT_BENCH(with_zone, b) {
    STINT_LOOP(b) {
        STINT_KEEP(text_add(1));
    }
}

STINT_BENCH_MAIN()
