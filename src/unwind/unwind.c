/*
 * Nearly every frame needs only the stack pointer or the frame pointer, and its rule is cached. The others run their
 * DWARF instructions each time. If one of those needs a register that the quick steps lost, the stack is done again
 * without them.
 */
#include "unwind/unwind.h"

#include "base/memory.h"
#include "unwind/cache.h"
#include "unwind/calls.h"

enum step { STEP_TAKEN, STEP_OUTERMOST, STEP_FAILED };

void unwinder_forget(struct unwinder *unwinder) {
    memset(unwinder->cache, 0, sizeof unwinder->cache);
}

/* Fills `frame` as far as it is known, and the unwinder's row if there is one. */
static bool find_rules(struct unwinder *unwinder, uintptr_t address, struct stack_frame *frame,
                       struct frame_description *description) {
    struct unwind_module module;
    *frame = (struct stack_frame){0};
    if (!unwinder->target.find_module(&unwinder->target, address, &module) || address - module.bias > UINT32_MAX)
        return false;
    *frame = (struct stack_frame){module.id, (uint32_t)(address - module.bias), 0};
    if (!eh_frame_find(&unwinder->target, module.table, address, description))
        return false;
    frame->function = (uint32_t)(description->start - module.bias);
    return rules_find(&unwinder->rules, description, address);
}

static bool is_saved_nearby(const struct rule *rule) {
    return rule->kind == RULE_CFA_PLUS && rule->is_address && rule->offset < 0 && rule->offset >= INT16_MIN;
}

static enum cached_kind kind_of_row(const struct rule_row *row, const struct frame_description *description) {
    const struct rule *link = &row->registers[description->return_register], *fp = &row->registers[REGISTER_FP];
    if (link->kind == RULE_UNDEFINED)
        return CACHED_OUTERMOST;
    if (description->is_signal_frame || row->cfa.kind != RULE_REGISTER_PLUS || !is_saved_nearby(link) ||
        (fp->kind != RULE_SAME && !is_saved_nearby(fp)) || row->registers[REGISTER_SP].kind != RULE_SAME)
        return CACHED_GENERAL;
    return row->cfa.base == REGISTER_SP ? CACHED_BY_SP : row->cfa.base == REGISTER_FP ? CACHED_BY_FP : CACHED_GENERAL;
}

__attribute__((noinline)) const struct cached_rule *unwinder_add_rule(struct unwinder *unwinder,
                                                                      struct cached_rule *places, uintptr_t address) {
    struct stack_frame frame;
    struct frame_description description;
    if (!find_rules(unwinder, address, &frame, &description))
        return NULL;
    const struct rule_row *row = &unwinder->rules.row;
    places[1] = places[0];
    places[0] = (struct cached_rule){address,
                                     frame,
                                     row->cfa.offset,
                                     (int16_t)row->registers[description.return_register].offset,
                                     (int16_t)row->registers[REGISTER_FP].offset,
                                     (uint8_t)kind_of_row(row, &description)};
    return places;
}

/* Goes on for as long as the rules are cached, and gives the frame after the last one that it has filled. */
static struct stack_frame *step_quickly(struct unwinder *unwinder, struct stack_frame *frame,
                                        const struct stack_frame *end, bool *is_whole) {
    struct registers *registers = &unwinder->registers;
    const struct stack_frame *first = frame;
    uintptr_t address = registers->pc - registers->is_return, sp = registers->values[REGISTER_SP],
              fp = registers->values[REGISTER_FP];
    bool has_fp = register_is_known(registers, REGISTER_FP);
    for (const struct cached_rule *rule; frame < end && address && (rule = rule_at(unwinder, address)); frame++) {
        *frame = rule->frame;
        if (__builtin_expect(rule->kind > CACHED_BY_FP || (rule->kind == CACHED_BY_FP && !has_fp), 0)) {
            *is_whole = rule->kind == CACHED_OUTERMOST;
            frame += *is_whole;
            break;
        }
        uintptr_t cfa = (rule->kind == CACHED_BY_FP ? fp : sp) + (uintptr_t)rule->cfa_offset, link = 0;
        if (cfa <= sp || !target_read_word(&unwinder->target, cfa + (uintptr_t)rule->return_offset, &link) ||
            (rule->fp_offset && !target_read_word(&unwinder->target, cfa + (uintptr_t)rule->fp_offset, &fp)))
            break;
        has_fp |= rule->fp_offset != 0;
        address = return_address_strip(link) - 1;
        sp = cfa;
    }
    if (frame != first) {
        registers->pc = address + 1;
        registers->is_return = true;
        registers->known = has_fp ? UINT64_C(1) << REGISTER_FP : 0;
        registers->values[REGISTER_FP] = fp;
        register_set(registers, REGISTER_SP, sp);
    }
    return frame;
}

#if defined(__aarch64__)
static bool is_signal_return(struct unwind_target *target, uintptr_t address) {
    uint8_t code[8];
    return target_read_bytes(target, address, code) && memcmp(code, &(uint64_t){SIGNAL_RETURN_CODE}, sizeof code) == 0;
}

static bool step_over_signal_frame(struct unwinder *unwinder) {
    struct registers *registers = &unwinder->registers;
    uintptr_t saved = registers->values[REGISTER_SP] + SIGNAL_FRAME_REGISTERS;
    /* Another signal may come between the two instructions. */
    if (!is_signal_return(&unwinder->target, registers->pc) &&
        (registers->is_return || !is_signal_return(&unwinder->target, registers->pc - 4)))
        return false;
    registers->known = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++, saved += sizeof saved)
        registers->known |= (uint64_t)target_read_word(&unwinder->target, saved, &registers->values[i]) << i;
    registers->is_return = false;
    return register_is_known(registers, REGISTER_SP) && target_read_word(&unwinder->target, saved, &registers->pc);
}
#endif

/*
 * Interrupted code with no rules is mostly a stub, or the few instructions after clone, and neither has a frame.
 * Whatever lies where the return address would be is believed only if it follows a call.
 */
static enum step step_without_rules(struct unwinder *unwinder) {
    struct registers *registers = &unwinder->registers;
    uintptr_t link = 0, callee = 0;
#if defined(__x86_64__)
    if (!target_read_word(&unwinder->target, registers->values[REGISTER_SP], &link))
        return STEP_FAILED;
    registers->values[REGISTER_SP] += sizeof link;
#else
    link = register_is_known(registers, REGISTER_RETURN) ? return_address_strip(registers->values[REGISTER_RETURN]) : 0;
    registers->known &= ~(UINT64_C(1) << REGISTER_RETURN);
#endif
    registers->pc = link;
    registers->is_return = true;
    return call_ends_at(&unwinder->target, link, &callee) ? STEP_TAKEN : STEP_FAILED;
}

static enum step step_by_rules(struct unwinder *unwinder, const struct frame_description *description) {
    const struct rule_row *row = &unwinder->rules.row;
    struct registers *registers = &unwinder->registers, *caller = &unwinder->caller;
    uintptr_t cfa = 0, value = 0;
    if (row->registers[description->return_register].kind == RULE_UNDEFINED)
        return STEP_OUTERMOST;
#if defined(__x86_64__)
    register_set(registers, REGISTER_RETURN, registers->pc); /* the rule of a PLT reads it */
#endif
    if (!rule_evaluate(&row->cfa, registers, 0, &unwinder->target, &cfa))
        return STEP_FAILED;
    *caller = *registers;
    register_set(caller, REGISTER_SP, cfa);
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (rule_evaluate(&row->registers[i], registers, cfa, &unwinder->target, &value))
            register_set(caller, i, value);
        else if (row->registers[i].kind != RULE_SAME)
            caller->known &= ~(UINT64_C(1) << i);
    }
    if (!register_is_known(caller, description->return_register) || !register_is_known(caller, REGISTER_SP))
        return STEP_FAILED;
    caller->pc = return_address_strip(caller->values[description->return_register]);
    if (caller->pc == registers->pc && caller->values[REGISTER_SP] == registers->values[REGISTER_SP])
        return STEP_FAILED;
    caller->is_return = !description->is_signal_frame;
    /* The call has overwritten the caller's own. */
    caller->known &= ~(UINT64_C(1) << description->return_register);
    *registers = *caller;
    return STEP_TAKEN;
}

static enum step step_generally(struct unwinder *unwinder, struct stack_frame *frame, bool was_interrupted) {
    struct frame_description description;
    bool has_rules = find_rules(unwinder, unwinder->registers.pc - unwinder->registers.is_return, frame, &description);
#if defined(__aarch64__)
    if (!has_rules && step_over_signal_frame(unwinder))
        return STEP_TAKEN;
#endif
    return has_rules         ? step_by_rules(unwinder, &description)
           : was_interrupted ? step_without_rules(unwinder)
                             : STEP_FAILED;
}

static struct unwound walk(struct unwinder *unwinder, const struct registers *start, struct stack_frame *frames,
                           size_t room, bool is_quick) {
    unwinder->registers = *start;
    struct stack_frame *frame = frames, *end = frames + room;
    for (enum step step = STEP_TAKEN; step == STEP_TAKEN;) {
        bool is_whole = false;
        if (is_quick)
            frame = step_quickly(unwinder, frame, end, &is_whole);
        if (is_whole || frame == end)
            return (struct unwound){(size_t)(frame - frames), is_whole};
        step = step_generally(unwinder, frame, frame == frames || !unwinder->registers.is_return);
        frame++;
        if (step == STEP_OUTERMOST)
            return (struct unwound){(size_t)(frame - frames), true};
    }
    return (struct unwound){(size_t)(frame - frames), false};
}

struct unwound unwind(struct unwinder *unwinder, const struct registers *registers, struct stack_frame *frames,
                      size_t room) {
    struct unwound result = walk(unwinder, registers, frames, room, true);
    bool may_lack_register = !result.is_whole && result.count < room && frames[result.count - 1].function;
    return may_lack_register ? walk(unwinder, registers, frames, room, false) : result;
}
