/* Each scene has answers planted in it. A mark such as @static names a line for the tests. */
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static volatile int sink;
int hundred = 100;

static void sleep_ms(long ms) {
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL);
}

/* 150 ms serial; 4 threads work 20, 20, 20 and 200 ms; 300 ms serial. */
static void imbalance(void) {
    sleep_ms(150);
#pragma omp parallel num_threads(4) // @uneven
    sleep_ms(omp_get_thread_num() == 2 ? 200 : 20);
    sleep_ms(300);
}

static void schedules(void) {
#pragma omp parallel num_threads(4)
    {
#pragma omp for schedule(static) // @static
        for (int i = 0; i < hundred + 2; i++)
            sink = i;
#pragma omp for schedule(static, 8)
        for (int i = 0; i < hundred + 1; i++)
            sink = i;
#pragma omp for schedule(dynamic, 7) // @dynamic
        for (int i = 0; i < hundred; i++)
            sleep_ms(1);
#pragma omp for schedule(dynamic, 5) nowait
        for (long i = 3 * hundred; i > 0; i -= 10)
            sink = 1;
#pragma omp for schedule(guided)
        for (unsigned long long i = 0; i < 10ULL * (unsigned)hundred; i++)
            sink = 1;
#pragma omp for schedule(runtime)
        for (int i = 0; i < 7 * hundred; i++)
            sink = i;
#pragma omp sections
        {
            sink = 1;
#pragma omp section
            sink = 2;
#pragma omp section
            sink = 3;
        }
    }
#pragma omp parallel for schedule(dynamic, 2) num_threads(4)
    for (int i = 0; i < 66; i += 3)
        sink = i;
}

/* gcc gives both calls the line of the `if`. */
static void twins(void) {
    for (int round = 0; round < hundred / 33; round++) {
#pragma omp parallel num_threads(2)
        if (round) {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 10; i++)
                sink = i;
        } else {
#pragma omp for schedule(dynamic)
            for (int i = 0; i < 7; i++)
                sink = -i;
        }
    }
}

/* Thread 0 holds each for 100 ms from before the others ask. */
static void exclusion(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    int inside = 0, asking = 0;
#pragma omp parallel num_threads(3)
    {
        int is_first = omp_get_thread_num() == 0;
#pragma omp critical(quiet)
        sink = 1;
        if (is_first)
            omp_set_lock(&lock);
#pragma omp barrier
        if (!is_first && omp_test_lock(&lock))
            abort();
        while (!is_first && !__atomic_load_n(&inside, __ATOMIC_ACQUIRE))
            sleep_ms(1);
        __atomic_add_fetch(&asking, 1, __ATOMIC_RELEASE);
#pragma omp critical(busy) // @busy
        if (is_first) {
            __atomic_store_n(&inside, 1, __ATOMIC_RELEASE);
            while (__atomic_load_n(&asking, __ATOMIC_ACQUIRE) < 3)
                sleep_ms(1);
            sleep_ms(100);
        }
#pragma omp barrier
        if (is_first)
            sleep_ms(100);
        else
            omp_set_lock(&lock);
        omp_unset_lock(&lock);
#pragma omp single
        sleep_ms(30);
#pragma omp master
        sleep_ms(40);
    }
    omp_destroy_lock(&lock);
}

static int fibonacci(int n) {
    int first = 0, second = 0;
    if (n < 2)
        return n;
#pragma omp task shared(first)
    first = fibonacci(n - 1);
#pragma omp task shared(second)
    second = fibonacci(n - 2);
#pragma omp taskwait
    return first + second;
}

static void recursion(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
    printf("%d\n", fibonacci(18));
}

static void tasks(void) {
#pragma omp parallel num_threads(3)
#pragma omp single
    {
        for (int i = 0; i < hundred / 20; i++) {
#pragma omp task
            sleep_ms(20);
        }
#pragma omp task untied
        {
#pragma omp taskyield
            sleep_ms(10);
        }
#pragma omp task depend(out : hundred)
        sleep_ms(10);
#pragma omp taskwait depend(in : hundred)
#pragma omp taskloop num_tasks(4)
        for (int i = 0; i < 8; i++)
            sleep_ms(5);
    }
}

/* The maker of three tasks takes none until all have run. It runs a fourth itself. */
static void stolen(void) {
    int done = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
        for (int i = 0; i < 3; i++) {
#pragma omp task untied
            {
#pragma omp taskyield
                __atomic_add_fetch(&done, 1, __ATOMIC_RELEASE);
            }
        }
        while (__atomic_load_n(&done, __ATOMIC_ACQUIRE) < 3)
            sleep_ms(1);
#pragma omp task if (0)
        sink = 1;
    }
}

/* The primary thread waits for a task that the other has begun. */
static void dependence(void) {
    int has_begun = 0;
#pragma omp parallel num_threads(2)
#pragma omp master
    {
#pragma omp task depend(out : hundred)
        {
            __atomic_store_n(&has_begun, 1, __ATOMIC_RELEASE);
            sleep_ms(50);
        }
        while (!__atomic_load_n(&has_begun, __ATOMIC_ACQUIRE))
            sleep_ms(1);
#pragma omp task depend(in : hundred) if (0)
        sink = 1;
    }
}

static void reductions(void) {
    int sum = 0;
    for (int threads = 1; threads <= 6; threads++) {
#pragma omp parallel for reduction(+ : sum) num_threads(threads)
        for (int i = 0; i < hundred; i++)
            sum += i;
    }
#pragma omp taskgroup task_reduction(+ : sum)
#pragma omp task in_reduction(+ : sum)
    sum++;
    sink = sum;
}

static void in_order(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for ordered schedule(static, 1)
        for (int i = 0; i < 6; i++) {
#pragma omp ordered
            sink = i;
        }
#pragma omp for ordered(1) schedule(dynamic)
        for (int i = 0; i < 5; i++) {
#pragma omp ordered depend(sink : i - 1)
            sink = i;
#pragma omp ordered depend(source)
        }
    }
}

static void regions(void) {
    omp_set_max_active_levels(2);
    for (int i = 0; i < hundred / 20; i++) {
#pragma omp parallel num_threads(2 + i % 2)
        sink = 1;
    }
#pragma omp parallel if (hundred < 0)
    sink = 2;
#pragma omp parallel num_threads(2)
    {
        sink = 3;
#pragma omp parallel num_threads(2)
        sleep_ms(10);
    }
#pragma omp teams num_teams(2)
#pragma omp parallel num_threads(1)
    sink = 4;
}

/* libgomp's workers do not survive a fork, so they are let go first. */
static void forks(void) {
    twins();
    omp_pause_resource_all(omp_pause_soft);
    if (fork() == 0) {
        twins();
        exit(0);
    }
    wait(NULL);
}

static void crash(void) {
    twins();
#pragma omp parallel num_threads(2)
#pragma omp critical
    raise(SIGKILL);
}

static void *twins_on_thread(void *unused) {
    twins();
    return unused;
}

static void late_thread(void) {
    sleep_ms(100);
    pthread_t thread;
    pthread_create(&thread, NULL, twins_on_thread, NULL);
    pthread_join(thread, NULL);
}

static void shut_down(void) {
    twins();
    omp_pause_resource_all(omp_pause_hard);
    twins();
}

static void cancelled(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < hundred; i++) {
#pragma omp cancel for
        }
        sleep_ms(30);
    }
}

static void processors(void) {
    printf("%d\n", omp_get_num_procs());
}

static void nothing(void) {
}

int main(int argc, char **argv) {
#define SCENE(function) \
    { #function, function }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(imbalance),  SCENE(schedules),   SCENE(twins),     SCENE(exclusion), SCENE(recursion),
                  SCENE(tasks),      SCENE(regions),     SCENE(forks),     SCENE(crash),     SCENE(processors),
                  SCENE(nothing),    SCENE(late_thread), SCENE(shut_down), SCENE(cancelled), SCENE(stolen),
                  SCENE(dependence), SCENE(reductions),  SCENE(in_order)};
    for (int argument = 1; argument < argc; argument++)
        for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
            if (strcmp(argv[argument], scenes[i].name) == 0)
                scenes[i].play();
    return 0;
}
