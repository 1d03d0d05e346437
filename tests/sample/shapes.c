#include "shapes.h"

#include "program.h"

#include <alloca.h>
#include <signal.h>

static volatile size_t sink, varying = 1000;

FRAME void leaf(void) {
    sink++;
}

FRAME void use(volatile void *memory) {
    (void)memory;
    leaf();
    sink++;
}

FRAME void with_alloca(void) {
    use(alloca(varying));
    sink++;
}

FRAME void realigned(void) {
    _Alignas(128) char block[128];
    use(block);
    sink++;
}

/* gcc finds the caller's frame through another register here. */
FRAME void realigned_with_alloca(void) {
    _Alignas(128) char block[128];
    use(block);
    use(alloca(varying));
    realigned();
    sink++;
}

FRAME void large_frame(void) {
    char block[70000];
    use(block);
    sink++;
}

FRAME void recurse(int depth) {
    if (depth)
        recurse(depth - 1);
    else
        with_alloca();
    sink++;
}

static int compare(const void *left, const void *right) {
    realigned_with_alloca();
    return memcmp(left, right, 1);
}

static void exercise(void) {
    char letters[] = "unwinding";
    qsort(letters, sizeof letters, 1, compare);
    large_frame();
    recurse(sink % 16 ? 5 : 300);
    for (int i = 0; i < 10; i++)
        sink += (size_t)ms_on(CLOCK_MONOTONIC) + strlen(letters);
    if (sink % 8 == 0)
        raise(SIGUSR1);
}

FRAME void fixed_variables(void (*visit)(void)) {
    char unwritten[2000];
    use(unwritten);
    visit();
    sink++;
}

FRAME void allocated_variables(void (*visit)(void)) {
    use(alloca(visit ? 4 * varying : 16));
    if (visit)
        visit();
    sink++;
}

/* Leaves frames of the very function that is called next, as well as others. */
FRAME void leave_frames(int depth) {
    if (depth)
        leave_frames(depth - 1);
    else
        allocated_variables(NULL);
    sink++;
}

static void over_others(void (*visit)(void)) {
    recurse(30);
    fixed_variables(visit);
    sink++;
}

static void allocated_over_others(void (*visit)(void)) {
    recurse(30);
    allocated_variables(visit);
    sink++;
}

static void allocated_over_own(void (*visit)(void)) {
    leave_frames(10);
    allocated_variables(visit);
    sink++;
}

const struct shapes SHAPES = {exercise, {over_others, allocated_over_others, allocated_over_own}};
