/* An allocator with zones, which libc calls at moments when a program's own code never runs. */
#include "scenario.h"

#include <signal.h>
#include <stdbool.h>
#include <threads.h>

static volatile sig_atomic_t is_in_handler;
static _Thread_local bool is_due_a_signal;

/* It fails where a plain one would never come back. */
static pthread_mutex_t heap = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void *__libc_realloc(void *memory, size_t size);
void __libc_free(void *memory);

static void enter_heap(const char *name) {
    CHECK(!is_in_handler && pthread_mutex_lock(&heap) == 0);
    zone_of(name, 1);
    pthread_mutex_unlock(&heap);
}

__attribute__((visibility("default"))) void *malloc(size_t size) {
    STINT_ZONE("malloc");
    enter_heap("take");
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void *realloc(void *memory, size_t size) {
    enter_heap("resize");
    return __libc_realloc(memory, size);
}

__attribute__((visibility("default"))) void free(void *memory) {
    STINT_ZONE("free");
    enter_heap("give back");
    __libc_free(memory);
}

/* The library calls it as a thread first records. C11's twin reads the same keys. */
__attribute__((visibility("default"))) void *pthread_getspecific(pthread_key_t key) {
    if (is_due_a_signal) {
        is_due_a_signal = false;
        raise(SIGUSR1);
    }
    return tss_get(key);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)

static void *work(void *has_zone) {
    if (has_zone)
        zone_of("work", 1);
    return NULL;
}

static void threads(void) {
    for (int i = 0; i < 900; i++)
        run_thread(work, i % 3 ? &i : NULL);
}

static void handle(int number) {
    is_in_handler = number;
    zone_of("handler", 1);
    is_in_handler = 0;
}

static void *be_interrupted(void *stack) {
    CHECK(sigaltstack(stack, NULL) == 0);
    STINT_ZONE("interrupted");
    raise(SIGUSR1);
    return NULL;
}

/* The handler's stack lies above the thread's, as the frame of a caller that longjmp went back to would. */
static void alternate_stack(void) {
    char memory[1 << 17];
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle, .sa_flags = SA_ONSTACK}, NULL) == 0);
    run_thread(be_interrupted, &(stack_t){.ss_sp = memory, .ss_size = sizeof memory});
}

static void *start_interrupted(void *has_zone) {
    is_due_a_signal = true;
    return work(has_zone);
}

static void interrupted_start(void) {
    alarm(60);
    CHECK(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handle}, NULL) == 0);
    run_thread(start_interrupted, "");
}

int main(int argc, char **argv) {
    return play(
        (const struct scenario[]){SCENARIO(threads), SCENARIO(alternate_stack), SCENARIO(interrupted_start), {0}}, argc,
        argv);
}
