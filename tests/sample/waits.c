/* Waits in known places, and prints NAME MILLISECONDS for what it has measured itself. */
#include "program.h"

#include <alloca.h>
#include <sched.h>
#include <sys/prctl.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int ends[2];

static double now_ms(void) {
    return ms_on(CLOCK_MONOTONIC);
}

/* Time on a CPU, and time in the queue for one. */
static double unblocked_ms(const char *name) {
    char text[80] = "", *rest = NULL;
    FILE *file = fopen("/proc/thread-self/schedstat", "r");
    CHECK(file && fgets(text, sizeof text, file) && fclose(file) == 0);
    strtod(text, &rest);
    double ready_ms = strtod(rest, NULL) / 1e6;
    if (name)
        printf("%s %.3f\n", name, ready_ms);
    return cpu_ms() + ready_ms;
}

#define BLOCKED(call)                                                       \
    do {                                                                    \
        double start_ = now_ms() - unblocked_ms(NULL);                      \
        call();                                                             \
        printf("%s %.3f\n", #call, now_ms() - unblocked_ms(NULL) - start_); \
    } while (0)

FRAME void takes_lock(void) {
    pthread_mutex_lock(&lock);
}

FRAME void reads_pipe(void) {
    static volatile size_t size = 3000;
    CHECK(read(ends[0], alloca(size), 1) == 1);
}

FRAME void sleeps(void) {
    usleep(100000);
}

FRAME void *waiter(void *unused) {
    BLOCKED(takes_lock);
    BLOCKED(reads_pipe);
    BLOCKED(sleeps);
    return unused;
}

static void kinds(void) {
    CHECK(pipe(ends) == 0);
    pthread_mutex_lock(&lock);
    pthread_t thread = start_thread(waiter, NULL);
    usleep(150000);
    pthread_mutex_unlock(&lock);
    usleep(200000);
    CHECK(write(ends[1], "", 1) == 1);
    pthread_join(thread, NULL);
}

static void *live(void *name) {
    double start = now_ms();
    pthread_setname_np(pthread_self(), name);
    for (int i = 0; i < 10; i++) {
        burn(*(char *)name == 'b' ? 15 : 2);
        usleep(*(char *)name == 'b' ? 2000 : 20000);
    }
    printf("%s %.3f\n%s_cpu %.3f\n", (char *)name, now_ms() - start, (char *)name, cpu_ms());
    return NULL;
}

static void lives(void) {
    pthread_t busy = start_thread(live, "busy"), lazy = start_thread(live, "lazy");
    pthread_join(busy, NULL);
    pthread_join(lazy, NULL);
}

FRAME void naps(void) {
    for (int i = 0; i < 6; i++)
        usleep(20000);
}

static bool is_over;

static void *hog(void *unused) {
    while (!__atomic_load_n(&is_over, __ATOMIC_RELAXED))
        burn(0.1);
    unblocked_ms("ready");
    return unused;
}

/* A thread of this class does not get the CPU as it wakes. */
static void *nap_in_crowd(void *unused) {
    CHECK(pthread_setschedparam(pthread_self(), SCHED_IDLE, &(struct sched_param){0}) == 0);
    BLOCKED(naps);
    /* Else other programs could starve its exit, which it cannot measure. Only root may be allowed this. */
    pthread_setschedparam(pthread_self(), SCHED_OTHER, &(struct sched_param){0});
    unblocked_ms("ready");
    __atomic_store_n(&is_over, true, __ATOMIC_RELAXED);
    return unused;
}

static void crowd(void) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
    pthread_t threads[3];
    for (size_t i = 0; i < COUNT(threads); i++)
        threads[i] = start_thread(i ? hog : nap_in_crowd, NULL);
    for (size_t i = 0; i < COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    unblocked_ms("ready");
}

/* The child stays in /proc until it is reaped. */
static void zombie(void) {
    double start = now_ms();
    pid_t child = fork();
    if (child == 0) {
        usleep(10000);
        printf("life %.3f\n", now_ms() - start);
        _exit(0);
    }
    usleep(300000);
    CHECK(status_of(child) == 0);
    printf("life %.3f\n", now_ms() - start);
}

static void *nap_briefly(void *unused) {
    usleep(500);
    return unused;
}

static void brief(void) {
    for (int i = 0; i < 200; i++)
        pthread_join(start_thread(nap_briefly, NULL), NULL);
}

static void hidden(void) {
    CHECK(prctl(PR_SET_DUMPABLE, 0L, 0L, 0L, 0L) == 0);
    sleeps();
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scene scenes[] = {SCENE(kinds),  SCENE(lives), SCENE(crowd),
                                          SCENE(zombie), SCENE(brief), SCENE(hidden)};
    return play(scenes, COUNT(scenes), argv);
}
