/* An allocator with zones, which libc calls at moments when a program's own code never runs. */
#include "scenario.h"

#include <signal.h>

static volatile sig_atomic_t is_in_handler;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-inconsistent-declaration-parameter-name)
void *__libc_malloc(size_t size);
void __libc_free(void *memory);

__attribute__((visibility("default"))) void *malloc(size_t size) {
    CHECK(!is_in_handler);
    STINT_ZONE("malloc");
    return __libc_malloc(size);
}

__attribute__((visibility("default"))) void free(void *memory) {
    CHECK(!is_in_handler);
    STINT_ZONE("free");
    __libc_free(memory);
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

int main(int argc, char **argv) {
    return play((const struct scenario[]){SCENARIO(threads), SCENARIO(alternate_stack), {0}}, argc, argv);
}
