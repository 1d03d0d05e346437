/* Each scene prints what would change if the tap disturbed the program or its runtime. */
#define _GNU_SOURCE 1
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

int hundred = 100;

static void default_schedule(void) {
    omp_sched_t kind;
    int chunk, sum = 0;
    omp_get_schedule(&kind, &chunk);
#pragma omp parallel for schedule(runtime) num_threads(2) reduction(+ : sum)
    for (int i = 0; i < 8; i++)
        sum += i;
    printf("%d %d %d\n", kind & 0xff, chunk, sum);
}

static void scan(void) {
    int sums[100], sum = 0;
#pragma omp parallel for reduction(inscan, + : sum) num_threads(2)
    for (int i = 0; i < 100; i++) {
        sum += i;
#pragma omp scan inclusive(sum)
        sums[i] = sum;
    }
    printf("%d\n", sums[99]);
}

static int last = -1;

__attribute__((noinline)) static void find_last(void) {
#pragma omp for lastprivate(conditional : last)
    for (int i = 0; i < hundred; i++)
        if (i % 7 == 0)
            last = i;
}

static void conditional_lastprivate(void) {
#pragma omp parallel num_threads(2)
    find_last();
    printf("%d\n", last);
}

static void stack_size(void) {
    size_t size = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 1) {
        pthread_attr_t attributes;
        pthread_getattr_np(pthread_self(), &attributes);
        pthread_attr_getstacksize(&attributes, &size);
    }
    printf("%zu\n", size >> 20);
}

static void allocator_and_target(void) {
    int sum = 0;
#pragma omp parallel num_threads(2)
    omp_free(omp_alloc(64, omp_default_mem_alloc), omp_default_mem_alloc);
#pragma omp target teams distribute parallel for map(tofrom : sum) reduction(+ : sum) num_teams(2) num_threads(2)
    for (int i = 0; i < 10; i++)
        sum += i;
    printf("%d\n", sum);
}

/* Prints whether the deferred and the undeferred tasks found their data whole and aligned. */
static void task_data(void) {
    _Alignas(256) char wide[300];
    long double narrow = 2.5L;
    int good = 0;
    memset(wide, 7, sizeof wide);
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int defers = 0; defers < 2; defers++) {
#pragma omp task firstprivate(wide) if (defers)
        {
            volatile uintptr_t address = (uintptr_t)wide;
            __atomic_add_fetch(&good, address % 256 == 0 && wide[0] == 7 && wide[299] == 7, __ATOMIC_RELAXED);
        }
#pragma omp task firstprivate(narrow) if (defers)
        __atomic_add_fetch(&good, narrow == 2.5L, __ATOMIC_RELAXED);
    }
    printf("%d\n", good);
}

/* Each task fulfils its own event, which libgomp has written into the task's data. */
static void detached(void) {
    int copied[3] = {1, 2, 3}, sum = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
    for (int defers = 0; defers < 2; defers++) {
        omp_event_handle_t plain = 0, with_copy = 0;
#pragma omp task detach(plain) if (defers)
        {
            __atomic_add_fetch(&sum, 10, __ATOMIC_RELAXED);
            omp_fulfill_event(plain);
        }
#pragma omp task detach(with_copy) firstprivate(copied) if (defers)
        {
            __atomic_add_fetch(&sum, copied[2], __ATOMIC_RELAXED);
            omp_fulfill_event(with_copy);
        }
    }
    printf("%d\n", sum);
}

static void task_reductions(void) {
    long sums[5] = {0}, weights[2] = {1, 2};
#pragma omp parallel num_threads(3) reduction(task, + : sums[0])
#pragma omp task in_reduction(+ : sums[0])
    sums[0]++;
#pragma omp parallel num_threads(3)
    {
#pragma omp for reduction(task, + : sums[1]) schedule(dynamic)
        for (int i = 0; i < 5; i++) {
#pragma omp task in_reduction(+ : sums[1])
            sums[1] += i;
        }
#pragma omp single
        {
#pragma omp taskloop reduction(+ : sums[2]) num_tasks(4)
            for (int i = 0; i < hundred; i++)
                sums[2] += i;
#pragma omp taskloop reduction(+ : sums[3]) firstprivate(weights) num_tasks(4) if (0)
            for (unsigned long long i = (unsigned)hundred; i > 0; i--)
                sums[3] += weights[1] * (long)i;
#pragma omp taskgroup task_reduction(+ : sums[4])
#pragma omp task in_reduction(+ : sums[4])
            sums[4] += 7;
        }
    }
    printf("%ld %ld %ld %ld %ld\n", sums[0], sums[1], sums[2], sums[3], sums[4]);
}

/* In a team of one, no task runs before the group's end, and by then all are cancelled. */
static void cancelled_tasks(void) {
    int ran = 0;
#pragma omp parallel num_threads(1)
#pragma omp taskgroup
    {
        for (int i = 0; i < 5; i++) {
#pragma omp task
            ran++;
        }
#pragma omp task if (0)
        {
#pragma omp cancel taskgroup
        }
    }
#pragma omp parallel num_threads(3)
    {
#pragma omp cancel parallel if (omp_get_thread_num() == 1)
#pragma omp barrier
        ran = 100;
    }
    printf("%d\n", ran);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a declared name
#define LOOP(i) for (int i = 0; i < 2; i++)

static void doacross(void) {
    int chain[100] = {1}, deep = 0;
#pragma omp parallel for ordered(1) schedule(dynamic) num_threads(3)
    for (int i = 1; i < hundred; i++) {
#pragma omp ordered depend(sink : i - 1)
        chain[i] = chain[i - 1] + 1;
#pragma omp ordered depend(source)
    }
#pragma omp parallel for ordered(9) schedule(static, 1) num_threads(2)
    LOOP(a) LOOP(b) LOOP(c) LOOP(d) LOOP(e) LOOP(f) LOOP(g) LOOP(h) LOOP(i) {
#pragma omp ordered depend(sink : a - 1, b, c, d, e, f, g, h, i)
        __atomic_add_fetch(&deep, 1, __ATOMIC_RELAXED);
#pragma omp ordered depend(source)
    }
    printf("%d %d\n", chain[99], deep);
}

static void copyprivate(void) {
    int sum = 0;
#pragma omp parallel num_threads(3) reduction(+ : sum)
    {
        int value = 0;
#pragma omp single copyprivate(value)
        value = 5;
        sum += value;
    }
    printf("%d\n", sum);
}

void GOMP_parallel_loop_dynamic_start(void (*)(void *), void *, unsigned, long, long, long, long);
_Bool GOMP_loop_dynamic_next(long *, long *);
void GOMP_loop_end_nowait(void);
void GOMP_parallel_end(void);

static void add_chunks(void *sum) {
    for (long first = 0, end = 0; GOMP_loop_dynamic_next(&first, &end);)
        __atomic_add_fetch((long *)sum, end - first, __ATOMIC_RELAXED);
    GOMP_loop_end_nowait();
}

/* As gcc 4.8 compiles a parallel loop. */
static void old_compiler(void) {
    long sum = 0;
    GOMP_parallel_loop_dynamic_start(add_chunks, &sum, 3, 0, 50, 1, 4);
    add_chunks(&sum);
    GOMP_parallel_end();
    printf("%ld\n", sum);
}

static int count_threads(void) {
    int count = 0;
#pragma omp parallel num_threads(3) reduction(+ : count)
    count++;
    return count;
}

static void *leave_after_region(void *threads) {
    *(int *)threads = count_threads();
    pthread_exit(NULL);
}

/* The process ends with whichever worker is last. */
static void thread_exits(void) {
    int threads = 0;
    for (int i = 0; i < 2; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, leave_after_region, &threads);
        pthread_join(thread, NULL);
        printf("%d ", threads);
    }
    leave_after_region(&threads);
}

/* libgomp's workers do not survive a fork, so a child can have a team only if its parent had none. */
static void fork_in_task(void) {
    pid_t child = 0;
#pragma omp parallel num_threads(1)
#pragma omp task shared(child)
    child = fork();
    if (child)
        wait(NULL);
    printf("%d ", count_threads());
}

static void exit_in_region(void) {
#pragma omp parallel num_threads(3)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 1) {
            puts("leaving");
            exit(0);
        }
    }
}

/* Libraries look for such functions to learn which runtime is there. */
static void look_up(void) {
    Dl_info found;
    dladdr(dlsym(RTLD_DEFAULT, "GOMP_barrier"), &found);
    printf("%d %.7s %d\n", count_threads(), basename(found.dli_fname), dlsym(RTLD_DEFAULT, "__kmpc_fork_call") != NULL);
}

int main(int argc, char **argv) {
#define SCENE(function) \
    { #function, function }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(default_schedule),
                  SCENE(scan),
                  SCENE(conditional_lastprivate),
                  SCENE(stack_size),
                  SCENE(allocator_and_target),
                  SCENE(task_data),
                  SCENE(detached),
                  SCENE(task_reductions),
                  SCENE(cancelled_tasks),
                  SCENE(doacross),
                  SCENE(copyprivate),
                  SCENE(old_compiler),
                  SCENE(thread_exits),
                  SCENE(fork_in_task),
                  SCENE(exit_in_region),
                  SCENE(look_up)};
    for (size_t i = 0; argc > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0)
            scenes[i].play();
    return 0;
}
