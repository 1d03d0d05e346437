/* crowd ZONES THREADS: each thread goes through all the zones twice a second, until the program is killed. */
#include <stint/stint.h>

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { GROUP = 10, WARM_ROUNDS = 30 };

static int zones;
static pthread_barrier_t warm;

static void visit_zones(unsigned *seed) {
    for (int zone = 0; zone < zones; zone++) {
        char name[32];
        snprintf(name, sizeof name, "zone %d", zone);
        stint_begin(name);
        for (volatile int turns = rand_r(seed) % 200; turns > 0; turns--)
            continue;
        if (zone % GROUP != 0)
            stint_end();
        if (zone % GROUP == GROUP - 1)
            stint_end();
    }
}

static void *work(void *unused) {
    unsigned seed = 1;
    for (int round = 0; round < WARM_ROUNDS; round++)
        visit_zones(&seed);
    pthread_barrier_wait(&warm);
    while (usleep(500000) == 0)
        visit_zones(&seed);
    return unused;
}

int main(int argc, char **argv) {
    if (argc != 3)
        return 2;
    zones = atoi(argv[1]) / GROUP * GROUP;
    unsigned threads = (unsigned)atoi(argv[2]);
    pthread_barrier_init(&warm, NULL, threads + 1);
    for (pthread_t thread; threads-- > 0;)
        if (pthread_create(&thread, NULL, work, NULL) != 0)
            return 1;
    pthread_barrier_wait(&warm);
    puts("ready");
    fflush(stdout);
    return pause();
}
