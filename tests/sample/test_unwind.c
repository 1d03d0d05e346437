/* The unwinder against libgcc's, and with garbage. */
#include "base/random.h"
#include "os/loader/modules.h"
#include "shapes.h"
#include "unit.h"
#include "unwind/unwind.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

int throw_and_catch(void);

enum { ROOM = 1024, SIGNALS = 3000 };

static const struct shapes *const builds[] = {&shapes_plain, &shapes_optimised, &shapes_framed};
static struct unwinder unwinder;
static struct stack_frame frames[ROOM];
static uint64_t seed;

static uint64_t below(uint64_t limit) {
    return (uint64_t)(random_fraction(&seed) * (double)limit);
}

static const char *bytes_at(uintptr_t address) {
    return (const char *)address; // NOLINT(performance-no-int-to-ptr): stacks hold addresses as numbers
}

/* ---- This process as the target. A module's id is the number of its first page. ---- */

static bool find_own_module(struct unwind_target *target, uintptr_t address, struct unwind_module *found) {
    (void)target;
    struct loaded_module module;
    if (!module_at(address, &module))
        return false;
    *found = (struct unwind_module){(uint32_t)(module.bias >> 12) | 1U << 31, module.bias, module.unwind_table};
    return true;
}

static bool move_own_window(struct unwind_target *target, uintptr_t address) {
    uintptr_t page = address - address % SMALLEST_PAGE_BYTES;
    if (!page || !stack_word_is_readable((const uintptr_t *)bytes_at(page)))
        return false;
    target->window = (struct memory_window){page, SMALLEST_PAGE_BYTES, bytes_at(page)};
    return true;
}

static const uint8_t *view_own_table(struct unwind_target *target, uintptr_t address, size_t size) {
    (void)target, (void)size;
    return (const uint8_t *)bytes_at(address);
}

static void target_self(void) {
    unwinder = (struct unwinder){.target = {find_own_module, move_own_window, view_own_table, {0}}};
}

/* ---- libgcc's answer ---- */

static struct {
    uintptr_t addresses[ROOM], stack_pointers[ROOM];
    size_t count;
} expected;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *context, void *unused) {
    (void)unused;
    int is_exact = 0;
    uintptr_t pc = _Unwind_GetIPInfo(context, &is_exact);
    if (pc && expected.count < ROOM) {
        expected.stack_pointers[expected.count] = _Unwind_GetCFA(context);
        expected.addresses[expected.count++] = pc - !is_exact;
    }
    return _URC_NO_REASON;
}

/* The index of the frame at that address. */
static size_t ask_libgcc(uintptr_t address) {
    expected.count = 0;
    _Unwind_Backtrace(note_frame, NULL);
    size_t first = 0;
    while (first < expected.count && expected.addresses[first] != address)
        first++;
    return first;
}

static bool agrees_from(size_t first, struct unwound stack) {
    for (size_t i = 0; i < stack.count && first + i < expected.count; i++) {
        struct unwind_module module = {0};
        uintptr_t address = expected.addresses[first + i];
        if (find_own_module(NULL, address, &module) &&
            (frames[i].module != module.id || frames[i].address != address - module.bias))
            return false;
    }
    return stack.is_whole && first + stack.count == expected.count;
}

static volatile sig_atomic_t signals, disagreements, incomplete;
static volatile uintptr_t disagreed_at;

static void compare_with_libgcc(int number, siginfo_t *signal, void *context) {
    (void)number, (void)signal;
    struct registers registers;
    registers_from_context(&registers, context);
    struct unwound stack = unwind(&unwinder, &registers, frames, ROOM);
    /* In code without rules, such as AArch64's stubs and its return from a handler, libgcc gives up or crashes. */
    if (frames[0].function ? !agrees_from(ask_libgcc(registers.pc), stack) : !stack.is_whole) {
        disagreements++;
        disagreed_at = registers.pc;
    }
    signals++;
}

static void note_completeness(int number, siginfo_t *signal, void *context) {
    (void)number, (void)signal;
    struct registers registers;
    registers_from_context(&registers, context);
    incomplete += !unwind(&unwinder, &registers, frames, ROOM).is_whole;
    signals++;
}

/* The timer is set anew each time, so that the work goes on however slow the handler is. */
static void interrupt_often(void (*work)(void), void (*handler)(int, siginfo_t *, void *)) {
    target_self();
    ask_libgcc(0);
    /* Lazy binding has a test of its own. */
    for (int i = 0; i < 100; i++)
        work();
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    for (signals = disagreements = incomplete = 0; signals < SIGNALS;) {
        int before = signals;
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 10 + (long)below(40)}, NULL);
        while (signals == before)
            work();
    }
    Dl_info place = {0};
    if (disagreements && dladdr(bytes_at(disagreed_at), &place))
        fail_msg("%d stacks differ, the last at %s+%#tx", disagreements, place.dli_fname,
                 bytes_at(disagreed_at) - (char *)place.dli_fbase);
    assert_int_equal(disagreements, 0);
}

static void (*volatile nested_work)(void);

static void work_in_handler(int number) {
    (void)number;
    nested_work();
}

TEST(every_stack_is_libgccs) {
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = work_in_handler}, NULL);
    for (size_t i = 0; i < 3; i++) {
        nested_work = builds[(i + 1) % 3]->exercise;
        interrupt_often(builds[i]->exercise, compare_with_libgcc);
    }
}

static void call_library(void) {
    char text[32];
    snprintf(text, sizeof text, "%g", random_fraction(&seed));
    assert_true(strtod(text, NULL) <= 1);
}

/* With LD_BIND_NOT, the loader binds a function again at every call. */
static int compare_while_binding(void) {
    interrupt_often(call_library, compare_with_libgcc);
    return 0;
}

static char *own_path;

TEST(lazy_binding_is_followed) {
#if defined(__aarch64__)
    skip(); /* glibc 2.36's rules for its resolver miss what the PLT has pushed, and mislead libgcc too */
#endif
    char command[4200];
    snprintf(command, sizeof command, "LD_BIND_NOT=1 '%s' binding", own_path);
    assert_int_equal(system(command), 0);
}

static void throw_once(void) {
    assert_true(throw_and_catch());
}

/* libgcc cannot be asked while it throws. For a few instructions before a catch, no rules are true. */
TEST(stacks_are_whole_while_exceptions_fly) {
    interrupt_often(throw_once, note_completeness);
    assert_in_range(incomplete, 0, SIGNALS / 50);
}

static bool has_agreed;

static __attribute__((noinline)) void look_as_if_blocked(void) {
    uintptr_t pc = (uintptr_t)__builtin_return_address(0);
    size_t first = ask_libgcc(pc - 1);
    struct registers registers = {.pc = pc, .is_return = true};
    register_set(&registers, REGISTER_SP, expected.stack_pointers[first]);
    has_agreed = agrees_from(first, unwind_without_frame_pointer(&unwinder, &registers, frames, ROOM));
}

TEST(the_frame_pointer_is_found_among_stale_frames) {
    target_self();
    for (size_t build = 0; build < 3; build++) {
        for (size_t shape = 0; shape < 3; shape++) {
            builds[build]->over_stale_frames[shape](look_as_if_blocked);
            if (!has_agreed)
                fail_msg("build %zu, shape %zu", build, shape);
        }
    }
}

/* ---- A made-up target, with one function. Each view is a block of its own, so that a sanitizer sees its bounds. ----
 */

enum { CODE = 0x10000, CODE_SIZE = 64, TABLE = 0x20000, STACK = 0x30000, STACK_WORDS = 64, VIEW_LIMIT = 1 << 16 };
enum { COMMON_AT = 20, ENTRY_AT = 44, PROGRAM_AT = 61, PROGRAM_SIZE = 24 };

static uint8_t table[PROGRAM_AT + PROGRAM_SIZE];
static uintptr_t stack_words[STACK_WORDS];
static uint8_t *views[VIEW_LIMIT];
static size_t view_count;

static bool find_made_up_module(struct unwind_target *target, uintptr_t address, struct unwind_module *found) {
    (void)target;
    *found = (struct unwind_module){1, 0, TABLE};
    return address - CODE < CODE_SIZE;
}

static bool move_made_up_window(struct unwind_target *target, uintptr_t address) {
    target->window = (struct memory_window){STACK, sizeof stack_words, (const char *)stack_words};
    return address - STACK < sizeof stack_words;
}

static const uint8_t *view_made_up_table(struct unwind_target *target, uintptr_t address, size_t size) {
    (void)target;
    if (!size || address - TABLE > sizeof table || size > sizeof table - (address - TABLE))
        return NULL;
    assert_in_range(view_count, 0, VIEW_LIMIT - 1);
    return views[view_count++] = memcpy(malloc(size), table + (address - TABLE), size);
}

static void put_number(size_t at, int32_t number) {
    memcpy(table + at, &number, sizeof number);
}

/* Until `program` says otherwise, a frame is 16 bytes with the return address at the top. */
static void make_table(const uint8_t program[static PROGRAM_SIZE]) {
    static const uint8_t header[] = {1, DW_EH_PE_udata4, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4};
    static const uint8_t common[] = {1,
                                     'z',
                                     'R',
                                     0,
                                     1,
                                     0x78,
                                     REGISTER_RETURN,
                                     1,
                                     DW_EH_PE_udata4,
                                     DW_CFA_def_cfa,
                                     REGISTER_SP,
                                     16,
                                     DW_CFA_offset | REGISTER_RETURN,
                                     1};
    memset(table, 0, sizeof table);
    memcpy(table, header, sizeof header);
    put_number(8, 1);
    put_number(12, CODE - TABLE);
    put_number(16, ENTRY_AT);
    put_number(COMMON_AT, ENTRY_AT - COMMON_AT - 4);
    memcpy(table + COMMON_AT + 8, common, sizeof common);
    put_number(ENTRY_AT, sizeof table - ENTRY_AT - 4);
    put_number(ENTRY_AT + 4, ENTRY_AT + 4 - COMMON_AT);
    put_number(ENTRY_AT + 8, CODE);
    put_number(ENTRY_AT + 12, CODE_SIZE);
    memcpy(table + PROGRAM_AT, program, PROGRAM_SIZE);
}

static struct unwound unwind_made_up(const struct registers *registers, size_t room) {
    unwinder.target = (struct unwind_target){find_made_up_module, move_made_up_window, view_made_up_table, {0}};
    unwinder_forget(&unwinder);
    frames[room].module = 77;
    struct unwound stack = unwind_without_frame_pointer(&unwinder, registers, frames, room);
    assert_in_range(stack.count, 1, room);
    assert_int_equal(frames[room].module, 77);
    while (view_count)
        free(views[--view_count]);
    return stack;
}

/* How many frames the made-up function gives, on a stack that has three. */
static size_t count_frames(const uint8_t program[static PROGRAM_SIZE]) {
    make_table(program);
    memset(stack_words, 0, sizeof stack_words);
    stack_words[1] = stack_words[3] = CODE + 8;
    struct registers registers = {.pc = CODE + 4};
    register_set(&registers, REGISTER_SP, STACK);
    return unwind_made_up(&registers, 100).count - 1;
}

#define PROGRAM(...) ((const uint8_t[PROGRAM_SIZE]){__VA_ARGS__})

TEST(an_expression_and_an_offset_do_not_disturb_each_other) {
    assert_int_equal(count_frames(PROGRAM(DW_CFA_nop)), 3);
    assert_int_equal(
        count_frames(PROGRAM(DW_CFA_def_cfa_expression, 2, DW_OP_breg0 + REGISTER_SP, 16, DW_CFA_def_cfa_offset, 127)),
        3);
    assert_int_equal(
        count_frames(PROGRAM(DW_CFA_def_cfa_expression, 1, DW_OP_lit0, DW_CFA_def_cfa_register, REGISTER_SP)), 3);
}

TEST(a_frame_that_is_its_own_caller_ends_the_stack) {
    assert_in_range(count_frames(PROGRAM(DW_CFA_def_cfa_offset, 0, DW_CFA_offset_extended_sf, REGISTER_RETURN, 0x7f)),
                    0, 2);
}

static uintptr_t plausible_word(void) {
    uint64_t kind = below(8);
    return kind < 3   ? CODE + below(CODE_SIZE)
           : kind < 6 ? STACK + 8 * below(STACK_WORDS + 2)
           : kind < 7 ? below(32) - 16
                      : below(1UL << 32) << below(33);
}

TEST(damaged_tables_and_stacks_stay_within_bounds) {
    seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint8_t program[PROGRAM_SIZE] = {0};
        for (size_t i = below(PROGRAM_SIZE); i-- > 0;)
            program[i] = (uint8_t)below(below(3) ? 0x17 : 256);
        make_table(program);
        for (size_t i = below(3); i > 0; i--)
            table[below(sizeof table)] = (uint8_t)below(256);
        for (size_t i = 0; i < STACK_WORDS; i++)
            stack_words[i] = plausible_word();
        struct registers registers = {.pc = CODE + below(CODE_SIZE), .is_return = below(2)};
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            if (i == REGISTER_SP || below(2))
                register_set(&registers, i, plausible_word());
        unwind_made_up(&registers, 1 + below(40));
    }
}

/* The C library has hand-written rules of every kind. */
TEST(garbage_registers_in_real_code_are_harmless) {
    static uintptr_t words[512];
    uintptr_t code = (uintptr_t)dlsym(RTLD_NEXT, "getpid") - (600 << 10), span = 1200 << 10;
    target_self();
    seed = 2;
    for (int round = 0; round < 20000; round++) {
        for (size_t i = 0; round % 100 == 0 && i < 512; i++)
            words[i] = below(2) ? code + below(span) : below(2) ? (uintptr_t)&words[below(512)] : plausible_word();
        struct registers registers = {.pc = code + below(span)};
        for (unsigned i = 0; i < REGISTER_COUNT; i++)
            register_set(&registers, i,
                         i == REGISTER_SP && below(8) ? (uintptr_t)&words[below(512)] : words[below(512)]);
        assert_in_range(unwind(&unwinder, &registers, frames, ROOM).count, 1, ROOM);
    }
}

int main(int argc, char **argv) {
    own_path = argv[0];
    if (argc > 1)
        return compare_while_binding();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_stack_is_libgccs),
        cmocka_unit_test(lazy_binding_is_followed),
        cmocka_unit_test(stacks_are_whole_while_exceptions_fly),
        cmocka_unit_test(the_frame_pointer_is_found_among_stale_frames),
        cmocka_unit_test(an_expression_and_an_offset_do_not_disturb_each_other),
        cmocka_unit_test(a_frame_that_is_its_own_caller_ends_the_stack),
        cmocka_unit_test(damaged_tables_and_stacks_stay_within_bounds),
        cmocka_unit_test(garbage_registers_in_real_code_are_harmless),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
