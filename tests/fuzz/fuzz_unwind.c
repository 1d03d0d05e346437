/*
 * The unwinder, in a process whose whole memory is the input. That starts with where the program counter, the stack
 * pointer and the frame pointer are, and the room for frames. The module's .eh_frame_hdr follows.
 */
#include "fuzz.h"

#include "unwind/unwind.h"

#include <stdlib.h>

enum { BASE = 0x10000, MOST_FRAMES = 64 };

struct start {
    uint16_t pc, sp, fp, room;
};

static struct span memory;

static bool find_module(struct unwind_target *target, uintptr_t address, struct unwind_module *module) {
    (void)target;
    *module = (struct unwind_module){1, BASE, BASE + sizeof(struct start)};
    return address - BASE < memory.length;
}

static bool move_window(struct unwind_target *target, uintptr_t address) {
    target->window = (struct memory_window){BASE, memory.length - memory.length % sizeof address, memory.bytes};
    return address - BASE < target->window.size;
}

static const uint8_t *view_table(struct unwind_target *target, uintptr_t address, size_t size) {
    (void)target;
    uintptr_t offset = address - BASE;
    return offset <= memory.length && size <= memory.length - offset ? (const uint8_t *)memory.bytes + offset : NULL;
}

void fuzz_unwind(struct span input) {
    struct start start;
    if (input.length < sizeof start)
        return;
    memcpy(&start, input.bytes, sizeof start);
    memory = input;
    static struct unwinder unwinder;
    unwinder.target = (struct unwind_target){find_module, move_window, view_table, {0}};
    unwinder_forget(&unwinder);
    struct registers registers = {.pc = BASE + start.pc};
    register_set(&registers, REGISTER_SP, BASE + start.sp);

    size_t room = 1 + start.room % MOST_FRAMES;
    struct stack_frame *first = malloc(room * sizeof *first), *again = malloc(room * sizeof *again);
    REQUIRE(first && again);
    struct unwound searched = unwind_without_frame_pointer(&unwinder, &registers, first, room);
    REQUIRE(searched.count > 0 && searched.count <= room);

    /* What the cache holds must not change a stack. */
    register_set(&registers, REGISTER_FP, BASE + start.fp);
    struct unwound warm = unwind(&unwinder, &registers, first, room);
    unwinder_forget(&unwinder);
    struct unwound cold = unwind(&unwinder, &registers, again, room);
    REQUIRE(cold.count > 0 && cold.count <= room && warm.count == cold.count && warm.is_whole == cold.is_whole);
    REQUIRE(memcmp(first, again, cold.count * sizeof *first) == 0);
    free(first);
    free(again);
}
