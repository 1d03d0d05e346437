/* Does what programs do with their descriptors, stacks and limits, and checks that the sampler is not in the way. */
#include "filter.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>

FRAME void afterwards(void) {
    burn(60);
}

static void *work(void *unused) {
    afterwards();
    return unused;
}

static void work_in_both(void) {
    pthread_t thread = start_thread(work, NULL);
    afterwards();
    pthread_join(thread, NULL);
}

static void descriptors(void) {
    burn(10);
    DIR *folder = opendir("/proc/self/fd");
    int count = 0;
    while (readdir(folder))
        count++;
    printf("%d\n", count);
    closefrom(3);
    afterwards();
    CHECK(open("/dev/null", O_RDONLY) == 3);
}

FRAME void *work_near_the_end(void *unused) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    CHECK(pthread_getattr_np(pthread_self(), &attributes) == 0);
    CHECK(pthread_attr_getstack(&attributes, &lowest, &size) == 0);
    burn(1); /* binds what it calls */
    volatile char filler[(char *)__builtin_frame_address(0) - (char *)lowest - 1024];
    filler[0] = 0;
    afterwards();
    return filler[0] ? NULL : unused;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    CHECK(pthread_attr_setstacksize(&attributes, (size_t)PTHREAD_STACK_MIN) == 0);
    CHECK(pthread_create(&thread, &attributes, work_near_the_end, NULL) == 0);
    pthread_join(thread, NULL);
}

static void run_fiber(void) {
    afterwards();
}

static void fibers(void) {
    size_t page = (size_t)getpagesize();
    burn(1);
    for (int i = 0; i < 2; i++) {
        static ucontext_t fiber, scheduler;
        char *memory = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        CHECK(mprotect(memory + page, page, PROT_READ | PROT_WRITE) == 0 && getcontext(&fiber) == 0);
        fiber.uc_stack = (stack_t){.ss_sp = memory + page, .ss_size = 1024};
        fiber.uc_link = &scheduler;
        makecontext(&fiber, run_fiber, 0);
        CHECK(swapcontext(&scheduler, &fiber) == 0 && munmap(memory, 3 * page) == 0);
    }
}

static void note_cleanup(void *count) {
    ++*(int *)count;
}

static void *spin_until_cancelled(void *count) {
    pthread_cleanup_push(note_cleanup, count);
    if (*(int *)count % 2)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    for (;;) {
        for (volatile int i = 0; i < 30000; i++)
            continue;
        pthread_testcancel();
    }
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void) {
    for (int i = 0, cleanups = 0; i < 40; i++) {
        pthread_t thread = start_thread(spin_until_cancelled, &cleanups);
        void *result = NULL;
        usleep(1000);
        CHECK(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0);
        CHECK(result == PTHREAD_CANCELED && cleanups == i + 1); // NOLINT(performance-no-int-to-ptr)
    }
    afterwards();
}

static void main_thread_leaves(void) {
    start_thread(work, NULL);
    pthread_exit(NULL);
}

static void limit(__rlimit_resource_t resource, rlim_t most) {
    CHECK(setrlimit(resource, &(struct rlimit){most, most}) == 0);
}

static void no_descriptors(void) {
    limit(RLIMIT_NOFILE, 0);
    work_in_both();
}

static void *work_once_told(void *barrier) {
    pthread_barrier_wait(barrier);
    pthread_barrier_wait(barrier);
    return work(NULL);
}

/* A thread that was started before goes on after. */
static void work_across(void (*change)(void)) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_t thread = start_thread(work_once_told, &barrier);
    pthread_barrier_wait(&barrier);
    change();
    pthread_barrier_wait(&barrier);
    pthread_join(thread, NULL);
    work_in_both();
}

static void no_queued_signals(void) {
    limit(RLIMIT_SIGPENDING, 0);
    work_in_both();
    exec_scene("work_in_both");
}

static void no_memory(void) {
    limit(RLIMIT_AS, 0);
    afterwards();
}

static void little_memory(void) {
    limit(RLIMIT_AS, 64 << 20);
    exec_scene("work_in_both");
}

static void locked_memory(void) {
    /* It may be refused. */
    mlockall(MCL_CURRENT | MCL_FUTURE | MCL_ONFAULT);
    afterwards();
}

static void confine(void) {
    static const unsigned allowed[] = {/* What the manual asks for. */
                                       SYS_clock_gettime, SYS_clock_getres, SYS_futex, SYS_getpid, SYS_gettid, SYS_mmap,
                                       SYS_mremap, SYS_munmap, SYS_munlock, SYS_newfstatat, SYS_prctl, SYS_timer_create,
                                       SYS_timer_settime, SYS_timer_delete, SYS_rt_sigaction, SYS_rt_sigprocmask,
                                       SYS_rt_sigreturn, SYS_rt_sigpending, SYS_rt_sigtimedwait, SYS_sigaltstack,
                                       /* What threads need anyway. */
                                       SYS_clone, SYS_clone3, SYS_mprotect, SYS_madvise, SYS_rseq, SYS_set_robust_list,
                                       SYS_exit, SYS_exit_group, SYS_write};
    filter_calls(allowed, COUNT(allowed), SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
}

static void sandbox(void) {
    work_across(confine);
}

static void strict_sandbox(void) {
    afterwards();
    /* It is refused under a filter. */
    prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_STRICT, 0L, 0L, 0L);
    for (volatile int i = 0; i < 20000000; i++)
        continue;
    syscall(SYS_exit, 0);
}

static void crash(void) {
    afterwards();
    limit(RLIMIT_CORE, 0);
    raise((int)strtol(arguments[2], NULL, 10));
}

/* It goes on once the test opens the pipe, which is after the command has ended. */
static void outlive(void) {
    afterwards();
    if (fork() != 0)
        return;
    setsid();
    closefrom(0);
    alarm(60);
    int file = open(arguments[2], O_WRONLY);
    work_in_both();
    CHECK(dup2(file, 1) == 1);
    execlp("echo", "echo", "alive", NULL);
}

/* A sample of this takes longer than the shortest period. */
FRAME int descend(int depth) {
    volatile int kept __attribute__((aligned(64))) = depth;
    volatile char varying[1 + depth % 2];
    varying[0] = 0;
    for (volatile int i = 0; depth == 0 && i < 30000000; i++)
        continue;
    return (depth ? descend(depth - 1) : 0) + kept + varying[0];
}

static void deep_stack(void) {
    limit(RLIMIT_CPU, 10);
    descend(20000);
    afterwards();
}

int main(int argc, char **argv) {
    (void)argc;
    static const struct scene scenes[] = {
        SCENE(work_in_both),   SCENE(descriptors),
        SCENE(small_stack),    SCENE(fibers),
        SCENE(cancel),         SCENE(main_thread_leaves),
        SCENE(no_descriptors), SCENE(no_queued_signals),
        SCENE(no_memory),      SCENE(little_memory),
        SCENE(locked_memory),  SCENE(sandbox),
        SCENE(strict_sandbox), SCENE(crash),
        SCENE(outlive),        SCENE(deep_stack),
    };
    return play(scenes, COUNT(scenes), argv);
}
