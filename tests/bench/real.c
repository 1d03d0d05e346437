/* Benchmarks on the real clock. */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <stint/bench.h>
#include <unistd.h>

STINT_BENCH(sleeps, b) {
    STINT_LOOP(b) {
        usleep(10000);
    }
}

STINT_BENCH(sleeps_untimed, b) {
    STINT_LOOP(b) {
        STINT_UNTIMED(b) {
            usleep(2000);
        }
        getppid();
    }
}

static void *count_cpus(void *count) {
    cpu_set_t cpus;
    *(int *)count = sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : -1;
    return NULL;
}

STINT_BENCH(alone, b) {
    int before, inside = 0;
    count_cpus(&before);
    STINT_LOOP(b) {
        count_cpus(&inside);
    }
    printf("alone: %d then %d\n", before, inside);
}

STINT_BENCH(makes_threads, b) {
    int inside = 0;
    STINT_LOOP(b) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, count_cpus, &inside) == 0)
            pthread_join(thread, NULL);
    }
    printf("makes_threads: %d\n", inside);
}

static pthread_barrier_t loop_end;

static void *count_cpus_after_loop(void *count) {
    pthread_barrier_wait(&loop_end);
    return count_cpus(count);
}

/* One thread starts late and stays, as a pool does. Others come and go. */
STINT_BENCH_ARGS(late, b, "stays=0,1") {
    int inside = 0, calls = 0, stays = (int)stint_bench_integer(b, "stays");
    pthread_t thread = pthread_self();
    pthread_barrier_init(&loop_end, NULL, 2);
    STINT_LOOP(b) {
        getppid();
        calls++;
        if (stays && calls == 3 && pthread_create(&thread, NULL, count_cpus_after_loop, &inside) != 0)
            abort();
        if (!stays && calls % 3 == 0 && pthread_create(&thread, NULL, count_cpus, &inside) == 0)
            pthread_join(thread, NULL);
    }
    /* After a slow set-up, a paired run leaves the loop at once and starts over. */
    if (stays && calls >= 3) {
        pthread_barrier_wait(&loop_end);
        pthread_join(thread, NULL);
    }
    pthread_barrier_destroy(&loop_end);
    if (calls >= 3)
        printf("late: %d\n", inside);
}

STINT_BENCH(sleeps_rarely, b) {
    unsigned calls = 0;
    STINT_LOOP(b) {
        getppid();
        if (++calls % 2000 == 0)
            usleep(10000);
    }
}

static volatile sig_atomic_t was_continued;

static void note_continuation(int signal) {
    was_continued = signal == SIGCONT;
}

STINT_BENCH_THREADS(takes_turns, b, "1,2") {
    was_continued = 0;
    signal(SIGCONT, note_continuation);
    STINT_LOOP(b) {
        getppid();
    }
    if (stint_bench_thread(b) == 0)
        printf("%u: %s\n", stint_bench_threads(b), was_continued ? "was stopped" : "was left alone");
}

STINT_BENCH_MAIN()
