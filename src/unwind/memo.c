#include "unwind/memo.h"

static size_t set_of(uintptr_t sp) {
    return (uint32_t)(sp >> 4) * 0x9e3779b1U >> (32 - MEMO_SET_BITS);
}

static const uintptr_t *words_at(uintptr_t address) {
    return (const uintptr_t *)address; // NOLINT(performance-no-int-to-ptr): registers hold addresses as numbers
}

READS_FRAMES static bool has_words(const struct memo_stack *stack, const uintptr_t *sp) {
    for (size_t i = 0; i < stack->count; i++)
        if (sp[stack->places[i]] != stack->values[i])
            return false;
    return true;
}

uint32_t memo_find(const struct memo *memo, const struct registers *registers, const void *context) {
    const uintptr_t *sp = words_at(registers->values[REGISTER_SP]);
    size_t set = set_of((uintptr_t)sp);
    for (size_t way = 0; way < MEMO_WAYS; way++) {
        const struct memo_stack *stack = &memo->stacks[set][way];
        if (memo->stack_pointers[set][way] == sp && stack->address == registers->pc - registers->is_return &&
            stack->context == context && !((stack->fp ^ registers->values[REGISTER_FP]) & stack->fp_mask) &&
            has_words(stack, sp))
            return stack->number;
    }
    return 0;
}

static bool add_word(struct memo_stack *stack, uintptr_t sp, struct trail_word word) {
    size_t place = ((uintptr_t)word.place - sp) / sizeof sp;
    if (stack->count == MEMO_WORDS || place > UINT16_MAX)
        return false;
    stack->places[stack->count] = (uint16_t)place;
    stack->values[stack->count++] = word.value;
    return true;
}

void memo_add(struct memo *memo, const struct trail *trail, const void *context, uint32_t number) {
    if (trail->count == 0 || trail->count > MEMO_WORDS)
        return;
    const struct trail_step *innermost = &trail->steps[trail->count - 1];
    size_t set = set_of(innermost->sp), way = memo->next_ways[set] % MEMO_WAYS;
    struct memo_stack *stack = &memo->stacks[set][way];
    memo->stack_pointers[set][way] = NULL;
    stack->count = 0;
    for (const struct trail_step *step = innermost; step > trail->steps; step--)
        if (!add_word(stack, innermost->sp, step->link) ||
            (step->saved_fp.place != step->link.place && !add_word(stack, innermost->sp, step->saved_fp)))
            return;
    stack->address = innermost->address;
    stack->fp = innermost->fp;
    stack->fp_mask = innermost->needs_fp ? UINTPTR_MAX : 0;
    stack->context = context;
    stack->number = number;
    memo->stack_pointers[set][way] = words_at(innermost->sp);
    memo->next_ways[set]++;
}

void memo_forget(struct memo *memo) {
    memset(memo->stack_pointers, 0, sizeof memo->stack_pointers);
}
