/* Programs that limit or lock their memory, name their threads, and have many names. */
#include "scenario.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <wchar.h>

static pthread_barrier_t barrier;

static void many_zones(const char *prefix, int count) {
    char name[32];
    for (int i = 0; i < count; i++) {
        snprintf(name, sizeof name, "%s %d", prefix, i);
        zone_of(name, 1);
    }
}

static void *grow_arena(void *unused) {
    many_zones("name", 1000);
    return unused;
}

/* Together, and with stacks that fit a small limit. */
static void grow_on_threads(void) {
    pthread_attr_t small;
    pthread_t threads[4];
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 1 << 18) == 0);
    for (int i = 0; i < 4; i++)
        CHECK(pthread_create(&threads[i], &small, grow_arena, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void map_and_free(size_t size) {
    void *block = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(block != MAP_FAILED && munmap(block, size) == 0);
}

static void limits_address_space(void) {
    zone_of("before", 1);
    CHECK(setrlimit(RLIMIT_AS, &(struct rlimit){100 << 20, 100 << 20}) == 0);
    grow_on_threads();
    map_and_free(80 << 20);
}

static void locks_memory(void) {
    zone_of("before", 1);
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    grow_on_threads();
    map_and_free(2 << 20);
    CHECK(munlockall() == 0);
}

static void exits_with_locked_memory(void) {
    CHECK(mlockall(MCL_CURRENT | MCL_FUTURE) == 0);
    many_zones("name", 4000);
    while (mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        continue;
}

/* With an argument it says when it is ready, and stays until its input ends. */
static void *outlive_main(void *unused) {
    while (access("/proc/self/exe", F_OK) == 0)
        usleep(1000);
    stint_phase_begin("serve");
    stint_phase_end("serve");
    if (argument && printf("%d\n", getpid()) && fflush(stdout) == 0)
        getchar();
    return unused;
}

static void ends_main_thread(void) {
    start_thread(outlive_main, NULL);
    pthread_exit(NULL);
}

static void prints_wide_characters(void) {
    CHECK(fputws(L"hello\n", stderr) >= 0);
    zone_of("serve", 1);
}

/* It hides its environment, as daemons do that set their title, and records once its input has ended. */
static void becomes_jailed_daemon(void) {
    for (char **entry = environ; *entry; entry++)
        memset(*entry, 0, strlen(*entry));
    CHECK(chroot("jail") == 0 && chdir("/") == 0 && close(STDERR_FILENO) == 0 && daemon(1, 1) == 0);
    getchar();
    zone_of("serve", 1);
}

static void *count_for(void *context) {
    stint_adopt(context);
    STINT_ZONE("job");
    STINT_COUNT("ops", 5);
    return NULL;
}

static void hands_out_a_phase(void) {
    STINT_PHASE("batch");
    run_thread(count_for, stint_context());
    run_thread(count_for, stint_context());
}

static void *only_work_for(void *context) {
    stint_adopt(context);
    STINT_ZONE("job");
    return NULL;
}

static void hands_out_an_inner_zone(void) {
    STINT_ZONE("outer");
    STINT_ZONE("inner");
    run_thread(count_for, stint_context());
    run_thread(only_work_for, stint_context());
}

/* What the program maps must not get in the arena's way. */
static void maps_much(void) {
    zone_of("before", 1);
    for (int i = 0; i < 2000; i++)
        CHECK(mmap(NULL, 16 << 20, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
    grow_on_threads();
}

static void *named_thread(void *name) {
    zone_of("work", 100);
    if (name)
        CHECK(pthread_setname_np(pthread_self(), name) == 0);
    zone_of("work", 100);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void *lasting_thread(void *unused) {
    named_thread(unused);
    pause();
    return NULL;
}

static void names_threads(void) {
    char *names[] = {"io", "pool", "pool", NULL, NULL};
    pthread_t threads[5], lasting;
    pthread_barrier_init(&barrier, NULL, 7);
    for (int i = 0; i < 5; i++)
        threads[i] = start_thread(named_thread, names[i]);
    lasting = start_thread(lasting_thread, NULL);
    named_thread(NULL);
    CHECK(pthread_setname_np(lasting, "still running") == 0);
    for (int i = 0; i < 5; i++)
        pthread_join(threads[i], NULL);
}

static void *work_under_name(void *name) {
    static uint64_t threads;
    stint_thread_name(name);
    zone_of("work", ++threads);
    return NULL;
}

static void takes_labels_as_names(void) {
    char *names[] = {"main", "pool", "pool#4", "pool", "pool#4#4"};
    for (int i = 0; i < 5; i++)
        run_thread(work_under_name, names[i]);
    zone_of("work", 6);
}

static void *print_own_id(void *unused) {
    printf("%ld\n", syscall(SYS_gettid));
    zone_of("work", 1);
    return unused;
}

/* More than are kept apart, so that some share a record. */
static void prints_thread_ids(void) {
    print_own_id(NULL);
    for (int i = 0; i < 300; i++)
        run_thread(print_own_id, NULL);
    STINT_MARK("done");
}

static void redirects(void) {
    CHECK(dup2(open(argument, O_WRONLY | O_CREAT, 0600), STDERR_FILENO) == STDERR_FILENO);
    if (strcmp(argument, "/dev/null") == 0)
        CHECK(dup2(STDERR_FILENO, STDOUT_FILENO) == STDOUT_FILENO);
    zone_of("serve", 1);
}

static void uses_ids_as_names(void) {
    for (int i = 0; i < 50000; i++) {
        char name[32];
        snprintf(name, sizeof name, "request %d", i);
        for (int call = 0; call < (argument ? 2 : 1); call++)
            zone_of(name, 1);
    }
    _exit(0);
}

static void empty_phases(void) {
    for (int i = 0; i < 100; i++) {
        STINT_PHASE("nothing");
    }
}

static void count_in(const char *zone, const char *counter, int64_t amount) {
    STINT_ZONE_NAMED(zone);
    STINT_COUNT("bytes", amount);
    stint_count(counter, amount);
}

/* Each wait at the barrier lets it count once. */
static void *counting_thread(void *unused) {
    for (int64_t amount = 1; amount <= 100; amount *= 10) {
        pthread_barrier_wait(&barrier);
        count_in("worker", "rows", amount);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

static void let_worker_count(void) {
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
}

static void counts_after_long_rests(void) {
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t worker = start_thread(counting_thread, NULL);
    let_worker_count();
    STINT_MARK("first");
    {
        STINT_PHASE("outer");
        for (int round = 0; round < 2; round++) {
            empty_phases();
            STINT_PHASE("inner");
            let_worker_count();
            count_in("own", "cells", 1000);
        }
    }
    empty_phases();
    STINT_MARK("second");
    pthread_join(worker, NULL);
}

/* Makes the records of the first names inaccessible, so that any look at them is a crash. */
static void ignores_other_names(void) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char name[32], *first = NULL, *last = NULL;
    struct stint_stats stats;
    for (int i = 0; i < 3000; i++) {
        snprintf(name, sizeof name, "file %d", i);
        stint_phase_begin(name);
        STINT_COUNT("bytes", 1);
        zone_of("parse", 5);
        first = i == 1000 ? stint_context() : first;
        last = i == 2000 ? stint_context() : last;
        stint_phase_end(name);
    }
    CHECK(stint_read("file 0", &stats, sizeof stats) == 0 && stats.count == 1);
    first -= (uintptr_t)first % page;
    CHECK(mprotect(first, (size_t)(last - first), PROT_NONE) == 0);
    stint_phase_begin("file 0");
    STINT_COUNT("bytes", 1);
    zone_of("parse", 6);
    pass(2);
    stint_phase_end("file 0");
    CHECK(stint_read("file 0", &stats, sizeof stats) == 0);
    printf("%.0f %.0f ", stats.sum * 1e9, stats.self * 1e9);
    CHECK(stint_read("file 0;parse", &stats, sizeof stats) == 0);
    printf("%.0f\n", stats.sum * 1e9);
    CHECK(stint_read("absent", &stats, sizeof stats) == -ENOENT);
    CHECK(mprotect(first, (size_t)(last - first), PROT_READ | PROT_WRITE) == 0);
}

static void reads_in_a_child(void) {
    struct stint_stats stats;
    zone_of("work", 5);
    CHECK(stint_read("work", &stats, sizeof stats) == 0);
    int status = 0;
    if (fork() == 0) {
        zone_of("work", 1);
        zone_of("work", 1);
        _exit(stint_read("work", &stats, sizeof stats) != 0 || stats.count != 2);
    }
    CHECK(wait(&status) > 0 && status == 0);
    CHECK(stint_read("work", &stats, sizeof stats) == 0 && stats.count == 1);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(exits_with_locked_memory),
                                                SCENARIO(ends_main_thread),
                                                SCENARIO(prints_wide_characters),
                                                SCENARIO(becomes_jailed_daemon),
                                                SCENARIO(hands_out_a_phase),
                                                SCENARIO(hands_out_an_inner_zone),
                                                SCENARIO(limits_address_space),
                                                SCENARIO(locks_memory),
                                                SCENARIO(maps_much),
                                                SCENARIO(names_threads),
                                                SCENARIO(takes_labels_as_names),
                                                SCENARIO(prints_thread_ids),
                                                SCENARIO(redirects),
                                                SCENARIO(uses_ids_as_names),
                                                SCENARIO(empty_phases),
                                                SCENARIO(counts_after_long_rests),
                                                SCENARIO(ignores_other_names),
                                                SCENARIO(reads_in_a_child),
                                                {0}};
    return play(scenarios, argc, argv);
}
