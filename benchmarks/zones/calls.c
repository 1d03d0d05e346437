/* Usage: calls CALLS ZONES. Spreads the calls over the zones, with lengths of many sizes, and prints its own memory. */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>

static void print_memory(void) {
    char line[256];
    FILE *rollup = fopen("/proc/self/smaps_rollup", "r");
    while (rollup && fgets(line, sizeof line, rollup))
        if (strncmp(line, "Anonymous:", 10) == 0)
            printf("%ld\n", strtol(line + 10, NULL, 10) * 1024);
    if (rollup)
        fclose(rollup);
}

int main(int argc, char **argv) {
    long calls = argc > 2 ? strtol(argv[1], NULL, 10) : 1, zones = argc > 2 ? strtol(argv[2], NULL, 10) : 1;
    for (long zone = 0; zone < zones; zone++) {
        char name[32];
        snprintf(name, sizeof name, "zone %ld", zone);
        for (long call = 1; call <= calls / zones; call++) {
            stint_begin(name);
            /* Twice as long for half as many calls: from nothing up to about 10 µs. */
            for (long step = call % 64 ? 0 : call & -call & 0x3fff; step > 0; step--)
                __asm__ volatile("");
            stint_end();
        }
    }
    if (argc > 2)
        print_memory();
    return 0;
}
