/* calls SCENE: functions with planted counts. Where times matter, they are planted on a clock that main installs. */
#include <alloca.h>
#include <dlfcn.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <stint/stint.h>

#define CALLED static __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))
#define UNSEEN static __attribute__((no_instrument_function))

static uint64_t now_ns = 1;
static volatile int sink;
static char **arguments;

UNSEEN uint64_t read_clock(void) {
    return now_ns;
}

CALLED void leaf(void) {
    sink = 1;
}

CALLED void slow_leaf(void) {
    now_ns += 2000000;
}

INLINED void inlined(void) {
    now_ns += 1000000;
    slow_leaf();
}

CALLED void branch(void) {
    STINT_ZONE("own zone");
    for (int i = 0; i < 3; i++)
        inlined();
}

static void tree(void) {
    for (int i = 0; i < 4; i++)
        branch();
    slow_leaf();
    now_ns += 5000000;
}

static void busy(void) {
    for (int i = 0; i < 300000; i++)
        leaf();
}

CALLED void descend(int levels) {
    if (levels > 1)
        descend(levels - 1);
    sink = levels;
}

/* Calls of all lengths on many paths, whose estimates disagree. */
CALLED void branch_out(int levels) {
    leaf();
    for (int i = 0; i < 2 && levels > 0; i++)
        if (lrand48() % 8)
            (i ? branch_out : descend)(levels - 1);
    if (levels > 0 && lrand48() % 2)
        branch_out(levels - 1);
}

static void branching(void) {
    for (int i = 0; i < 100000; i++)
        branch_out(i % 5000 ? 2 : 14);
}

static void recursion(void) {
    descend((int)strtol(arguments[2], NULL, 10));
    leaf();
}

static jmp_buf landing;

CALLED void jumper(int levels) {
    if (levels > 1)
        jumper(levels - 1);
    else if (levels == 1)
        longjmp(landing, 1);
    sink = levels;
}

CALLED void large_frame(void) {
    volatile char bytes[4000];
    bytes[0] = 1;
    sink = bytes[0] != 0;
}

CALLED void returns_after_jump(void) {
    if (setjmp(landing) == 0)
        jumper(2);
}

static void jumps(void) {
    for (volatile int i = 0; i < 5; i++) {
        if (setjmp(landing) == 0)
            jumper(2);
        large_frame();
        returns_after_jump();
        leaf();
    }
}

CALLED int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

CALLED void grows_its_frame(size_t size) {
    volatile char *bytes = alloca(size);
    bytes[0] = 1;
    leaf();
}

static void odd_frames(void) {
    for (size_t i = 1; i <= 3; i++) {
        static void *(*volatile search)(const void *, const void *, size_t, size_t, __typeof__(compare) *) = bsearch;
        sink = !search(&(int){1}, &(int){2}, 1, sizeof(int), compare);
        grows_its_frame(i * 2000);
    }
}

CALLED void *worker(void *leaves_early) {
    for (int i = 0; i < 1000; i++)
        leaf();
    if (leaves_early)
        pthread_exit(NULL);
    return NULL;
}

static void threads(void) {
    pthread_t workers[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&workers[i], NULL, worker, i % 2 ? workers : NULL);
    for (size_t i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

static void forks(void) {
    pid_t child = fork();
    leaf();
    if (child > 0)
        waitpid(child, NULL, 0);
}

static volatile sig_atomic_t signals;

CALLED void on_signal(int number) {
    (void)number;
    signals++;
}

static void interrupted(void) {
    static char other_stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = other_stack, .ss_size = sizeof other_stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    unsigned long calls = 0;
    for (; signals < 200; calls++)
        leaf();
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%lu\n", calls);
}

static void plugins(void) {
    for (char **path = arguments + 2; *path; path++) {
        void *plugin = dlopen(*path, RTLD_NOW);
        void (*start)(void) = NULL;
        *(void **)&start = dlsym(plugin, "start");
        start();
        dlclose(plugin);
    }
}

static void exits(void) {
    exit(7);
}

static void crashes(void) {
    leaf();
    kill(getpid(), SIGKILL);
}

CALLED void begin_zone(void) {
    stint_begin("wrapped");
}

CALLED void end_zone(void) {
    stint_end();
}

static void wrapped(void) {
    begin_zone();
    leaf();
    end_zone();
}

__attribute__((no_instrument_function)) int main(int count, char **given) {
#define SCENE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(tree),       SCENE(busy),    SCENE(branching), SCENE(recursion),   SCENE(jumps),
                  SCENE(odd_frames), SCENE(threads), SCENE(forks),     SCENE(interrupted), SCENE(plugins),
                  SCENE(exits),      SCENE(crashes), SCENE(wrapped)};
    arguments = given;
    if (count > 1 && strcmp(given[1], "tree") == 0)
        stint_set_clock(read_clock);
    for (size_t i = 0; count > 1 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, given[1]) == 0)
            scenes[i].play();
    return 0;
}
