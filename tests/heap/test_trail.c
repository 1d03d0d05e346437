/* Stacks that follow each other at random must come out of the trail and the memo as they do out of the plain unwinder.
 */
#include "unit.h"

#include "base/hash.h"
#include "base/random.h"
#include "os/sampling/own_process.h"
#include "unwind/memo.h"
#include "unwind/own_stack.h"

#include <alloca.h>

enum { ROUNDS = 30000, DEEPEST = 12 };

static struct own_stack by_trail, plainly;
static struct trail trail;
static struct memo memo;
static struct stack_frame previous[FRAME_LIMIT];
static uint64_t state = 1, choices[DEEPEST];
static size_t reused, followed, remembered;
static volatile unsigned sink;

static uint32_t number_module(const char *path) {
    (void)path;
    static uint32_t count;
    return ++count;
}

static __attribute__((noinline)) void compare_unwinders(void) {
    struct registers registers;
    registers_capture(&registers);
    size_t unchanged = 0;
    struct unwound found = own_stack_retrace(&by_trail, &trail, &registers, (struct own_conditions){0}, &unchanged),
                   expected = own_stack_unwind(&plainly, &registers, (struct own_conditions){0});
    assert_true(found.is_whole && expected.is_whole);
    assert_int_equal(found.count, expected.count);
    for (size_t i = 0; i < found.count; i++)
        assert_memory_equal(&by_trail.frames[i], &plainly.frames[found.count - 1 - i], sizeof *previous);
    assert_int_equal(memcmp(by_trail.frames, previous, unchanged * sizeof *previous), 0);
    memcpy(previous, by_trail.frames, found.count * sizeof *previous);
    uint32_t number = (uint32_t)hash_bytes(previous, found.count * sizeof *previous) | 1,
             known = memo_find(&memo, &registers, NULL);
    assert_true(known == 0 || known == number);
    assert_int_equal(memo_find(&memo, &registers, &memo), 0);
    if (!known)
        memo_add(&memo, &trail, NULL, number);
    remembered += known != 0;
    reused += unchanged;
    followed += found.count;
}

static inline void descend(size_t depth);

/* Twins have frames of one size, so that different stacks have the same inner end at the same place. */
#define TWIN(name, amount)                                     \
    static __attribute__((noinline)) void name(size_t depth) { \
        descend(depth + 1);                                    \
        sink += (amount);                                      \
    }
TWIN(left, 1)
TWIN(right, 2)

/* It is found by the frame pointer, and leaves stale words of earlier stacks in place. */
static __attribute__((noinline)) void variable(size_t depth) {
    volatile char *room = alloca(16 + choices[depth] / 4 % 4 * 16);
    room[0] = 1;
    descend(depth + 1);
    sink += (unsigned)room[0];
}

static inline __attribute__((always_inline)) void descend(size_t depth) {
    static void (*const volatile shapes[])(size_t) = {left, right, variable, variable};
    if (depth == DEEPEST || choices[depth] % 23 == 0)
        compare_unwinders();
    else
        shapes[choices[depth] % 4](depth);
}

static void random_stacks(void **unused) {
    (void)unused;
    own_module_names_prepare();
    own_stack_prepare(&by_trail, own_stack_top(), number_module);
    own_stack_prepare(&plainly, own_stack_top(), number_module);
    for (size_t round = 0; round < ROUNDS; round++) {
        for (uint64_t changes = random_below(&state, 3); changes--;)
            choices[random_below(&state, DEEPEST)] = random_below(&state, 1000);
        descend(0);
    }
    assert_true(reused > followed / 2 && reused < followed);
    assert_true(remembered > ROUNDS / 4 && remembered < ROUNDS);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_stacks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
