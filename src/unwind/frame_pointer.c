/*
 * Linux tells where a blocked thread is, and its stack pointer, but not its frame pointer. A function that keeps one
 * has it point to a pair of words: the caller's frame pointer and the return address. Variables that were never written
 * may hold such pairs from earlier calls, so each candidate is checked against the code, and must lead to a whole
 * stack.
 */
#include "unwind/calls.h"
#include "unwind/unwind.h"

enum { FRAME_ALIGNMENT = 16, SEARCHED_BYTES = 256 << 10, CHECKED_FRAMES = 64 };

enum evidence { EVIDENCE_NONE, EVIDENCE_INDIRECT_CALL, EVIDENCE_PLACE, EVIDENCE_CONCLUSIVE };

struct search {
    struct unwinder *unwinder;
    struct registers registers; /* of the frame that lacks its pointer */
    uintptr_t function, expected;
};

/* Where the frame pointer is unless the function has called alloca. Its rules say how many registers it has pushed. */
static uintptr_t expected_place(struct search *search) {
    const struct rule_row *row = &search->unwinder->rules.row;
    int32_t lowest = row->registers[REGISTER_FP].offset;
    for (size_t i = 0; i < REGISTER_COUNT; i++)
        if (row->registers[i].kind == RULE_CFA_PLUS && row->registers[i].offset < lowest)
            lowest = row->registers[i].offset;
    size_t size = (size_t)(row->registers[REGISTER_FP].offset - lowest) +
                  prologue_size_of_variables(&search->unwinder->target, search->function, search->registers.pc);
    return (search->registers.values[REGISTER_SP] + size + FRAME_ALIGNMENT - 1) / FRAME_ALIGNMENT * FRAME_ALIGNMENT;
}

/* A call to another function proves nothing against the expected place, since that one may have jumped on. */
static enum evidence evidence_for(struct search *search, uintptr_t place, uintptr_t link) {
    struct unwind_target *target = &search->unwinder->target;
    struct unwind_module module;
    uintptr_t callee = 0;
    if (!target->find_module(target, link, &module) || !call_ends_at(target, link, &callee))
        return EVIDENCE_NONE;
    if (callee == search->function || (!callee && place == search->expected))
        return EVIDENCE_CONCLUSIVE;
    return place == search->expected ? EVIDENCE_PLACE : callee ? EVIDENCE_NONE : EVIDENCE_INDIRECT_CALL;
}

static struct unwound unwind_with(struct search *search, uintptr_t frame_pointer, struct stack_frame *frames,
                                  size_t room) {
    register_set(&search->registers, REGISTER_FP, frame_pointer);
    return unwind(search->unwinder, &search->registers, frames, room);
}

/* The start of the function that `registers` are in, whose frame is given. */
static uintptr_t start_of_function(const struct registers *registers, const struct stack_frame *frame) {
    return registers->pc - registers->is_return - (frame->address - frame->function);
}

/*
 * Counts the frames whose caller has called another function. A jump to a function explains one. But stale frames that
 * lead on into the true stack have one more, where the two meet.
 */
static unsigned count_odd_calls(const struct search *search) {
    struct unwinder *unwinder = search->unwinder;
    struct registers registers = search->registers;
    struct stack_frame frame;
    unsigned count = 0;
    for (int i = 0; i < CHECKED_FRAMES && !unwind(unwinder, &registers, &frame, 1).is_whole; i++) {
        uintptr_t function = start_of_function(&registers, &frame), callee = 0;
        registers = unwinder->registers;
        count += call_ends_at(&unwinder->target, registers.pc, &callee) && callee && callee != function;
    }
    return count;
}

/* Returns 0 if there is none. It overwrites `frames`. */
static uintptr_t find_frame_pointer(struct search *search, struct stack_frame *frames, size_t room) {
    enum evidence best = EVIDENCE_NONE;
    unsigned fewest_odd_calls = 0;
    uintptr_t found = 0, link = 0;
    for (uintptr_t place = search->expected; place < search->expected + SEARCHED_BYTES &&
                                             target_read_word(&search->unwinder->target, place + sizeof link, &link);
         place += FRAME_ALIGNMENT) {
        enum evidence evidence = evidence_for(search, place, return_address_strip(link));
        if ((evidence <= best && evidence != EVIDENCE_CONCLUSIVE) || !unwind_with(search, place, frames, room).is_whole)
            continue;
        /* Nothing stale can lie at the expected place, unless the function has called alloca. */
        unsigned odd_calls = evidence == EVIDENCE_CONCLUSIVE && place != search->expected ? count_odd_calls(search) : 0;
        if (evidence > best || odd_calls < fewest_odd_calls) {
            best = evidence;
            fewest_odd_calls = odd_calls;
            found = place;
        }
        if (best == EVIDENCE_CONCLUSIVE && !fewest_odd_calls)
            break;
    }
    return found;
}

struct unwound unwind_without_frame_pointer(struct unwinder *unwinder, const struct registers *registers,
                                            struct stack_frame *frames, size_t room) {
    struct unwound inner = unwind(unwinder, registers, frames, room);
    struct stack_frame *last = &frames[inner.count - 1];
    if (inner.is_whole || inner.count == room || !last->function ||
        register_is_known(&unwinder->registers, REGISTER_FP))
        return inner;
    struct search search = {unwinder, .registers = unwinder->registers};
    search.function = start_of_function(&search.registers, last);
    search.expected = expected_place(&search);
    size_t outer_room = room - inner.count + 1;
    uintptr_t frame_pointer = find_frame_pointer(&search, last, outer_room);
    if (!frame_pointer)
        return inner;
    struct unwound outer = unwind_with(&search, frame_pointer, last, outer_room);
    return (struct unwound){inner.count - 1 + outer.count, outer.is_whole};
}
