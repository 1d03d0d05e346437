/* program CASE makes a known number of calls, and fails if it can tell that they are timed. */
#include "library.h"

#include <complex.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

/* A program at a fixed address has addresses of its own for the library's functions, which not all modules see. */
#ifdef __PIC__
#define IS_MOVABLE true
#else
#define IS_MOVABLE false
#endif

int first_version(void);
__asm__(".symver first_version, lib_version@LIB_1");

static void plain(void) {
    for (int i = 0; i < 5; i++)
        CHECK(lib_add(i) == i + 1);
    for (int i = 0; i < 3; i++)
        CHECK(lib_outer(i) == 2 * i + 2 && lib_chosen(i) == i + 7);
    CHECK(lib_version() == 2 && first_version() == 1);
    for (int i = 1; i <= 4; i++) {
        errno = i;
        CHECK(lib_swap_errno(10 + i) == i && errno == 10 + i);
    }
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
}

static void sleeping(void) {
    lib_sleep(100);
    lib_sleep(100);
}

static void many(void) {
    for (int i = 0; i < 300000; i++)
        lib_add(i);
}

/* ---- Arguments and results ---- */

static uint64_t draw(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return state >> 44;
}

#ifdef __x86_64__
#define DEFINE_VECTOR_CHECK(name, function, type)              \
    static void name(void) {                                   \
        type a = {0}, b = {0};                                 \
        for (size_t i = 0; i < sizeof a / sizeof(double); i++) \
            a[i] = (double)draw(), b[i] = (double)draw();      \
        type sum = function(a, b, a, a, a, a, a, a, b);        \
        for (size_t i = 0; i < sizeof a / sizeof(double); i++) \
            CHECK(sum[i] == 7 * a[i] + 2 * b[i]);              \
    }
__attribute__((target("avx"))) DEFINE_VECTOR_CHECK(check_256, lib_vector_256, vector_256)
    __attribute__((target("avx512f"))) DEFINE_VECTOR_CHECK(check_512, lib_vector_512, vector_512)
#endif

        __attribute__((noinline)) static void check_values(void) {
    struct full given;
    for (size_t i = 0; i < 32; i++)
        given.words[i] = draw();
    struct full reversed = lib_reverse(given);
    for (size_t i = 0; i < 32; i++)
        CHECK(reversed.words[i] == given.words[31 - i]);
    uint64_t whole = draw();
    double x = (double)draw(), y = (double)draw();
    struct mixed mixed = lib_mixed((int64_t)whole, x);
    CHECK(mixed.real == 2 * x && mixed.whole == 3 * (int64_t)whole);
    struct four four = lib_four((struct four){{x, y, 1, 2}});
    CHECK(four.parts[0] == 2 && four.parts[1] == 1 && four.parts[2] == y && four.parts[3] == x);
    CHECK(lib_wide((__int128_t)whole << 60) == -((__int128_t)whole << 60));
    CHECK(lib_long(x, y) == x - y && lib_complex(x + y * I) == -x - y * I);
    vector difference = lib_vector((vector){x, y}, (vector){1, 2});
    CHECK(difference[0] == x - 1 && difference[1] == y - 2);
#define TEN_PAIRS whole, x, whole, x, whole, x, whole, x, whole, x, whole, x, whole, x, whole, x, whole, x, whole, x
    CHECK(lib_weigh(22, TEN_PAIRS, TEN_PAIRS, whole, x, whole, y) == ((double)whole - x) * 253 + (x - y) * 22);
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx"))
        check_256();
    if (__builtin_cpu_supports("avx512f"))
        check_512();
#endif
}

static void dawdle(void) {
    usleep((useconds_t)(draw() % 200));
}

/* At every place in a page, and with calls both short and long. */
static void values(void) {
    for (size_t round = 0; round < 600; round++) {
        volatile char *shift = __builtin_alloca(16);
        *shift = 0;
        lib_meanwhile = round % 30 ? NULL : dawdle;
        check_values();
    }
}

static void unsafe(void) {
    uint64_t any = draw();
    CHECK(lib_last(TEN(any), TEN(any), TEN(any), TEN(any), 0, 1, 2, 3, 4, 5, 6, 7, 8, any + 1) == any + 1);
    Dl_info caller, self;
    CHECK(dladdr(lib_caller(), &caller) && dladdr((void *)unsafe, &self) && caller.dli_fbase == self.dli_fbase);
    lib_add(0);
}

/* ---- Pointers and the loader ---- */

static void pointers(void) {
    static unary *volatile kept = lib_add;
    unary *volatile pinned = lib_pinned;
    unary *found = (unary *)dlsym(RTLD_DEFAULT, "lib_add"), *found_pinned = (unary *)dlsym(RTLD_DEFAULT, "lib_pinned");
    CHECK(kept == lib_add && found == lib_add && lib_table[0] == lib_add && lib_is_add(kept));
    CHECK(found_pinned == pinned && lib_is_pinned(pinned) == IS_MOVABLE);
    CHECK(kept(1) == 2 && found(2) == 3 && lib_table[0](3) == 4 && lib_table[1](0) == 7);
    Dl_info place;
    CHECK(dladdr(dlsym(RTLD_DEFAULT, "lib_sleep"), &place) && strstr(place.dli_fname, "liblibrary.so") &&
          strcmp(place.dli_sname, "lib_sleep") == 0);
    CHECK(((int (*)(void))dlvsym(RTLD_NEXT, "lib_version", "LIB_1"))() == 1);
    CHECK(dlsym(RTLD_DEFAULT, "lib_table") == lib_table);
    CHECK(!dlerror() && !dlsym(RTLD_DEFAULT, "lib_absent") && strstr(dlerror(), "lib_absent"));
}

/* Only the program's own run path leads to the plugin. */
static void plugins(void) {
    for (int i = 0; i < 3; i++) {
        void *plugin = dlopen("plugin.so", RTLD_LAZY | (i == 2 && IS_MOVABLE ? RTLD_DEEPBIND : 0));
        CHECK(plugin && !dlsym(RTLD_DEFAULT, "plugin_work"));
        CHECK(((unary *)dlsym(plugin, "plugin_work"))(1) == 8 && ((unary *)dlsym(plugin, "plugin_find_self"))(2) == 9);
        CHECK(dlclose(plugin) == 0 && !dlopen("plugin.so", RTLD_LAZY | RTLD_NOLOAD));
    }
    CHECK(lib_open("plugin.so"));
}

/* ---- Calls that do not return as usual ---- */

static sigjmp_buf landing;

static void jump(void) {
    siglongjmp(landing, 1);
}

static void jump_from_deeper(void) {
    lib_call(jump);
}

static void jump_within(void) {
    if (!sigsetjmp(landing, 0))
        lib_call(jump_from_deeper);
    lib_add(0);
}

static void jumps(void) {
    for (volatile int i = 0; i < 3; i++)
        lib_call(jump_within);
    if (!sigsetjmp(landing, 0))
        lib_call(jump);
    usleep(400000);
}

static void on_cancel(void *cleaned) {
    *(int *)cleaned = lib_add(0);
}

static void *wait_for_cancel(void *cleaned) {
    pthread_cleanup_push(on_cancel, cleaned);
    lib_sleep(100000);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void) {
    pthread_t thread;
    int cleaned = 0;
    void *result = NULL;
    CHECK(pthread_create(&thread, NULL, wait_for_cancel, &cleaned) == 0 && pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED && cleaned);
}

static pid_t child;

static void fork_here(void) {
    child = fork();
}

static void wait_for_child(void) {
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void forks(void) {
    lib_call(fork_here);
    lib_add(0);
    if (!child)
        exit(0);
    wait_for_child();
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    pid_t borrower = vfork();
    if (!borrower)
        _exit(lib_chosen(-7));
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork)
    child = borrower;
    wait_for_child();
    lib_add(0);
}

static int levels_left;

static void descend(void) {
    if (--levels_left)
        lib_call(descend);
}

static void *work_on_thread(void *unused) {
    for (int i = 0; i < 1000; i++)
        lib_outer(i);
    return unused;
}

static void threads(void) {
    pthread_t workers[4];
    pthread_attr_t smallest;
    CHECK(pthread_attr_init(&smallest) == 0 && pthread_attr_setstacksize(&smallest, (size_t)PTHREAD_STACK_MIN) == 0);
    for (size_t i = 0; i < 4; i++)
        CHECK(pthread_create(&workers[i], &smallest, work_on_thread, NULL) == 0);
    levels_left = 40;
    lib_call(descend);
    for (size_t i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

/* ---- Other stacks ---- */

static ucontext_t scheduler, fiber;

static void yield(void) {
    swapcontext(&fiber, &scheduler);
}

static void run_fiber(void) {
    lib_add(0);
    lib_call(yield);
    lib_add(0);
}

/* The second stack ends lower, at a page that the first could read. */
static void fibers(void) {
    enum { PAGE = 65536 };
    char *memory = mmap(NULL, 4L * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (volatile size_t round = 0; round < 3; round++) {
        CHECK(mprotect(memory + (round ? 2L : 3L) * PAGE, PAGE, PROT_NONE) == 0 && getcontext(&fiber) == 0);
        fiber.uc_stack = (stack_t){.ss_sp = memory, .ss_size = 2L * PAGE};
        fiber.uc_link = &scheduler;
        makecontext(&fiber, run_fiber, 0);
        swapcontext(&scheduler, &fiber);
        lib_chosen(0);
        swapcontext(&scheduler, &fiber);
    }
}

static volatile sig_atomic_t handled;

static void on_signal(int number) {
    handled += lib_chosen(number) == number + 7;
}

static void signals(void) {
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    int calls = 0;
    while (handled < 200)
        calls = lib_add(calls);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%d %d\n", calls, handled);
}

static void jump_on_signal(int number) {
    (void)number;
    jump();
}

/* The handler mostly interrupts the tap, whose slow paths the first loop has been through. */
static void timeouts(void) {
    many();
    CHECK(sigaction(SIGALRM, &(struct sigaction){.sa_handler = jump_on_signal}, NULL) == 0);
    for (volatile int i = 0; i < 20; i++) {
        if (!sigsetjmp(landing, 1)) {
            setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 300}}, NULL);
            for (;;)
                lib_add(0);
        }
        lib_outer(0);
    }
}

int main(int count, char **arguments) {
#define CASE(name) \
    { #name, name }
    static const struct {
        const char *name;
        callback *run;
    } cases[] = {CASE(plain), CASE(sleeping), CASE(many),  CASE(values),  CASE(unsafe), CASE(pointers), CASE(plugins),
                 CASE(jumps), CASE(cancel),   CASE(forks), CASE(threads), CASE(fibers), CASE(signals),  CASE(timeouts)};
    for (int given = 1; given < count; given++)
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
            if (strcmp(arguments[given], cases[i].name) == 0)
                cases[i].run();
    return 0;
}
