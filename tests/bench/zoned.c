/* Benchmarks that contain zones, so both libraries are in one program. It also has a name that they use inside. */
#include <stdlib.h>
#include <stint/bench.h>
#include <stint/stint.h>
#include <string.h>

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

int main(int argc, char **argv) {
    if (getenv("ZONE_IN_MAIN"))
        STINT_KEEP(text_add(argc));
    return argc > 1 && strcmp(argv[1], "zones") == 0 ? 0 : stint_bench_main(argc, argv);
}
