/* planted SCENARIO [NUMBER]... makes allocations whose figures the tests know. */
#include "program.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

// NOLINTBEGIN(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI, bugprone-*): it is planted

static char **arguments;

static long number(int index) {
    return strtol(arguments[index], NULL, 10);
}

FUNCTION void temporary(long count, size_t size) {
    while (count--)
        free(malloc(size));
}

FUNCTION void leak(size_t size) {
    kept = malloc(size);
}

FUNCTION void every_kind(void) {
    void *aligned = NULL, *blocks[] = {malloc(1),     calloc(2, 5),       realloc(NULL, 100),
                                       malloc(0),     memalign(64, 1000), aligned_alloc(16, 10000),
                                       valloc(100000)};
    REQUIRE(posix_memalign(&aligned, 256, 1000000) == 0 && (uintptr_t)aligned % 256 == 0);
    free(aligned);
    for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++)
        free(blocks[i]);
    free(NULL);
}

FUNCTION void resize(void) {
    char *block = realloc(realloc(malloc(10), 5000), 20);
    REQUIRE(!realloc(malloc(7), 0));
    volatile size_t too_much = PTRDIFF_MAX;
    errno = 0;
    REQUIRE(!malloc(too_much) && errno == ENOMEM && !realloc(block, too_much) && !calloc(too_much, 4));
}

static void kinds(void) {
    errno = EDOM;
    every_kind();
    REQUIRE(errno == EDOM);
    resize();
}

FUNCTION void *early(void) {
    return malloc(3000000);
}

FUNCTION void *held(void) {
    return malloc(2000000);
}

FUNCTION void *spike(void) {
    return malloc(4000000);
}

static void peak(void) {
    free(early());
    void *long_lived = held();
    free(spike());
    leak(1000);
    temporary(100, 3000000);
    free(long_lived);
}

/* Random work by several threads, one at a time, beside a model of it. They free each other's blocks. */
enum { SITES = 4, SLOTS = 3000, THREADS = 3, STEPS = 20000 };

#define SITE(index)                            \
    FUNCTION void *site_##index(size_t size) { \
        return malloc(size);                   \
    }
SITE(0)
SITE(1)
SITE(2)
SITE(3)

static struct {
    pthread_mutex_t lock;
    pthread_barrier_t barrier;
    unsigned seed;
    struct slot {
        void *block;
        size_t size, site;
    } slots[SLOTS];
    size_t allocations[SITES], allocated[SITES], live[SITES], at_peak[SITES], total, peak;
} model = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void take_step(void) {
    static void *(*const sites[SITES])(size_t) = {site_0, site_1, site_2, site_3};
    struct slot *slot = &model.slots[rand_r(&model.seed) % SLOTS];
    if (slot->block) {
        free(slot->block);
        model.live[slot->site] -= slot->size;
        model.total -= slot->size;
        slot->block = NULL;
        return;
    }
    slot->site = (size_t)rand_r(&model.seed) % SITES;
    slot->size = (size_t)rand_r(&model.seed) % (16U << 3 * slot->site);
    slot->block = sites[slot->site](slot->size);
    model.allocations[slot->site]++;
    model.allocated[slot->site] += slot->size;
    model.live[slot->site] += slot->size;
    if ((model.total += slot->size) > model.peak) {
        model.peak = model.total;
        memcpy(model.at_peak, model.live, sizeof model.live);
    }
}

/* The barriers keep the C library's own blocks for threads out of the way of the peak. */
static void *take_steps(void *unused) {
    pthread_barrier_wait(&model.barrier);
    for (int step = 0; step < STEPS; step++) {
        pthread_mutex_lock(&model.lock);
        take_step();
        pthread_mutex_unlock(&model.lock);
        if (step % 500 == 0)
            pthread_barrier_wait(&model.barrier);
    }
    pthread_barrier_wait(&model.barrier);
    return unused;
}

static void run_threads(void *(*run)(void *)) {
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, run, NULL) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void modelled(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    model.seed = (unsigned)number(0);
    pthread_barrier_init(&model.barrier, NULL, THREADS);
    run_threads(take_steps);
    for (size_t i = 0; i < SITES; i++)
        printf("site_%zu %zu %zu %zu %zu\n", i, model.allocations[i], model.allocated[i], model.at_peak[i],
               model.live[i]);
}

/* With no lock, each thread swaps its new blocks for those that others have left in a few places. */
static void *trade(void *unused) {
    static void *places[8];
    for (long i = 0; i < number(0); i++)
        free(__atomic_exchange_n(&places[i % 8], site_0(1000), __ATOMIC_ACQ_REL));
    return unused;
}

static void racing(void) {
    run_threads(trade);
}

static pthread_key_t late_key;

FUNCTION void in_destructor(void *block) {
    free(block);
    REQUIRE(pthread_setspecific(late_key, malloc(8)) == 0);
}

static void *live_briefly(void *unused) {
    temporary(3, 10);
    in_destructor(NULL);
    return unused;
}

static void churn(void) {
    pthread_key_create(&late_key, in_destructor);
    for (long i = 0; i < number(0); i++)
        run_threads(live_briefly);
}

static void wait_for_child(void) {
    int status = 0;
    REQUIRE(wait(&status) > 0 && status == 0);
}

static void forking(void) {
    void *block = held();
    if (fork() == 0) {
        free(block);
        temporary(5, 10);
        exit(0);
    }
    wait_for_child();
    /* This child runs no handler of fork's. */
    if (syscall(SYS_clone, SIGCHLD, 0L, 0L, 0L, 0L) == 0) {
        free(block);
        free(early());
        _exit(0);
    }
    wait_for_child();
}

static void replaced(void) {
    kept = early();
    execl("/proc/self/exe", "planted", "peak", NULL);
}

static void mapped(void) {
    size_t size = 64 << 20;
    memset(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1, size);
    memset(spike(), 1, 4000000);
    if (number(0))
        raise((int)number(0));
}

static void huge(void) {
    void *block = malloc((size_t)5 << 30);
    puts(block ? "yes" : "no");
    free(block);
}

FUNCTION void descend(long depth) {
    if (depth)
        descend(depth - 1);
    else
        temporary(2, 10);
}

FUNCTION void in_fiber(void) {
    temporary(3, 10);
}

FUNCTION void in_handler(int signal) {
    (void)signal;
    temporary(4, 10);
}

FUNCTION void shapes(void) {
    descend(10);
    descend(5000);
    static char stack[1 << 16];
    ucontext_t fiber, own;
    getcontext(&fiber);
    fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    fiber.uc_link = &own;
    makecontext(&fiber, in_fiber, 0);
    swapcontext(&own, &fiber);
    signal(SIGUSR1, in_handler);
    raise(SIGUSR1);
}

static void plugins(void) {
    for (char **file = arguments; *file; file++) {
        void *library = dlopen(*file, RTLD_NOW);
        REQUIRE(library && ((int (*)(void))dlsym(library, "run"))() == 2 && dlclose(library) == 0);
    }
}

FUNCTION void other(long count) {
    while (count--)
        free(malloc(8));
}

FUNCTION void by_chance(long most) {
    for (long count = most ? getpid() * 7919L % most : 0; count; count--)
        free(malloc(8));
}

static void counted(void) {
    temporary(number(0), 8);
    other(number(1));
    by_chance(number(2));
}

static void slow(void) {
    kept = held();
    for (int round = 0; round < 20; round++, usleep(30000))
        temporary(10, 8);
}

// NOLINTEND(clang-analyzer-unix.Malloc, clang-analyzer-optin.portability.UnixAPI, bugprone-*)

int main(int argc, char **argv) {
#define SCENARIO(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(kinds),   SCENARIO(peak),     SCENARIO(modelled), SCENARIO(racing), SCENARIO(churn),
                     SCENARIO(forking), SCENARIO(replaced), SCENARIO(mapped),   SCENARIO(huge),   SCENARIO(shapes),
                     SCENARIO(plugins), SCENARIO(counted),  SCENARIO(slow)};
    arguments = argv + 2;
    for (size_t i = 0; argc > 1 && i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    }
    return 2;
}
