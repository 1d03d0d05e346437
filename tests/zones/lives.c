/* How programs, children and threads begin and end. */
#include "scenario.h"

#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

static void ready(void) {
    printf("%ld\n", (long)getpid());
    fflush(stdout);
}

static void dies(void) {
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    for (uint64_t i = 1; i <= 100; i++)
        zone_of("finished", i * 100);
    STINT_ZONE("outer");
    STINT_ZONE("fatal");
    if (strcmp(argument, "exit") == 0)
        exit(3);
    if (strcmp(argument, "_exit") == 0)
        _exit(3);
    if (strcmp(argument, "exec") == 0)
        execl("/proc/self/exe", "lives", "child", NULL);
    if (strcmp(argument, "abort") == 0)
        abort();
    if (strcmp(argument, "segfault") == 0 && signal(SIGSEGV, SIG_DFL) != SIG_ERR)
        raise(SIGSEGV);
    ready();
    for (;;)
        pause();
}

static void child(void) {
    zone_of("child", 50);
}

static void forks(void) {
    STINT_ZONE("parent");
    STINT_BEGIN("by hand");
    zone_of("before", 10);
    pid_t pid = fork();
    if (pid == 0 && argument)
        execl("/proc/self/exe", "lives", "child", NULL);
    if (pid == 0)
        child();
    else
        CHECK(waitpid(pid, NULL, 0) == pid);
    STINT_END();
}

static _Noreturn void *spin(void *unused) {
    (void)unused;
    for (uint64_t i = 0;; i++) {
        STINT_ZONE("spin");
        STINT_ITEMS(1);
        STINT_COUNT("ops", 1);
        STINT_VALUE("level", i % 7);
        pass(100);
    }
}

static void await_calls(void) {
    struct stint_stats stats = {0};
    while (stint_read("spin", &stats, sizeof stats) < 0 || stats.count < 1000)
        usleep(1000);
}

static void exits_while_threads_record(void) {
    for (int i = 0; i < 3; i++)
        pthread_detach(start_thread(spin, NULL));
    await_calls();
    stint_reset();
    await_calls();
}

static void *adopt_and_idle(void *context) {
    stint_adopt(context);
    zone_of("job", 1);
    pause();
    return NULL;
}

static void exits_with_an_idle_worker(void) {
    STINT_ZONE("all");
    pthread_detach(start_thread(adopt_and_idle, stint_context()));
    for (struct stint_stats stats; stint_read("job", &stats, sizeof stats) < 0 || stats.count == 0;)
        usleep(1000);
}

static void forks_while_threads_record(void) {
    pthread_detach(start_thread(spin, NULL));
    for (int i = 0; i < 20; i++) {
        pid_t pid = fork();
        if (pid == 0) {
            child();
            _exit(0);
        }
        CHECK(waitpid(pid, NULL, 0) == pid);
    }
}

static void *brief(void *unused) {
    zone_of("brief", 100);
    zone_of("brief", 10);
    return unused;
}

/* Prints how far apart the first and the last thread's records lie. */
static void short_threads(void) {
    char *first = stint_context();
    for (int i = 0; i < 10000; i++)
        run_thread(brief, NULL);
    STINT_ZONE("last");
    printf("%td\n", (char *)stint_context() - first);
}

static void in_thread_destructor(void *unused) {
    (void)unused;
    zone_of("thread destructor", 1);
}

static void *leave_by_pthread_exit(void *key) {
    pthread_setspecific(*(pthread_key_t *)key, key);
    STINT_ZONE("left");
    pass(5);
    pthread_exit(NULL);
}

static void thread_exits(void) {
    pthread_key_t key;
    CHECK(pthread_key_create(&key, in_thread_destructor) == 0);
    run_thread(leave_by_pthread_exit, &key);
}

/* Runs until its input ends, and prints how many calls it made. */
static void serves(void) {
    uint64_t calls = 0;
    ready();
    for (; getchar() != EOF; calls++)
        for (uint64_t i = 1; i <= 100; i++) {
            STINT_ZONE("request");
            STINT_COUNT("ops", 1);
            STINT_HOT("hot");
            pass((calls + 1) * 1000 + i);
        }
}

/* Its data file gets descriptor 2, and for a "daemon" descriptor 1 too. */
static void reuses_standard_error(void) {
    close(STDERR_FILENO);
    CHECK(open("data", O_WRONLY | O_CREAT | O_TRUNC, 0600) == STDERR_FILENO && write(STDERR_FILENO, "data", 4) == 4);
    if (strcmp(argument, "daemon") == 0)
        CHECK(dup2(STDERR_FILENO, STDOUT_FILENO) == STDOUT_FILENO);
    if (strcmp(argument, "append") == 0)
        CHECK(fcntl(STDERR_FILENO, F_SETFL, O_APPEND) == 0);
    if (strcmp(argument, "freopen") == 0)
        CHECK(freopen("data", "w", stderr));
    if (strcmp(argument, "log") == 0)
        stint_log(stderr);
    { STINT_PHASE("phase"); }
    STINT_END();
    stint_report(stdout, NULL);
    stint_report(stdout, "--no-such-option");
}

/* Whatever it prints, on streams that may be closed, its zones stay. */
static void babbles(void) {
    zone_of("before", 1);
    for (int i = 0; i < 1000; i++)
        fputs("babble\n", stderr);
}

static void descend(int levels) {
    stint_begin("level");
    if (levels > 1)
        descend(levels - 1);
    stint_end();
}

static void report_and_exit(int unused) {
    (void)unused;
    struct stint_stats stats;
    CHECK(stint_read("level", &stats, sizeof stats) == 0 && stint_save("saved.json") == 0);
    CHECK(stint_report(stdout, "--filter '(le|vel)+' --histogram") == 0);
    exit(3);
}

static void *exit_here(void *alternate) {
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = report_and_exit, .sa_flags = SA_ONSTACK}, NULL) == 0);
    if (alternate && sigaltstack(alternate, NULL) == 0)
        raise(SIGUSR1);
    report_and_exit(0);
    return NULL;
}

/* From the smallest thread there can be, or from a handler whose stack has nothing mapped below it. */
static void exits_on_small_stack(void) {
    descend(1000);
    size_t size = (size_t)PTHREAD_STACK_MIN + (argument ? (size_t)SIGSTKSZ : 0), guard = 1 << 20;
    char *memory = mmap(NULL, guard + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, guard, PROT_NONE) == 0);
    if (argument)
        exit_here(&(stack_t){.ss_sp = memory + guard, .ss_size = size});
    pthread_attr_t small;
    pthread_t thread;
    CHECK(pthread_attr_init(&small) == 0 && pthread_attr_setstack(&small, memory + guard, size) == 0);
    CHECK(pthread_create(&thread, &small, exit_here, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void at_exit(void) {
    zone_of("atexit", 1);
}

__attribute__((constructor)) static void constructor(void) {
    if (getenv("EARLY_AND_LATE")) {
        zone_of("constructor", 1);
        atexit(at_exit);
    }
}

__attribute__((destructor)) static void destructor(void) {
    if (getenv("EARLY_AND_LATE"))
        zone_of("destructor", 1);
}

static void nothing(void) {
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(dies),
                                                SCENARIO(child),
                                                SCENARIO(forks),
                                                SCENARIO(exits_while_threads_record),
                                                SCENARIO(exits_with_an_idle_worker),
                                                SCENARIO(forks_while_threads_record),
                                                SCENARIO(short_threads),
                                                SCENARIO(thread_exits),
                                                SCENARIO(serves),
                                                SCENARIO(reuses_standard_error),
                                                SCENARIO(babbles),
                                                SCENARIO(exits_on_small_stack),
                                                SCENARIO(nothing),
                                                {0}};
    return play(scenarios, argc, argv);
}
