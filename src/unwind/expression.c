/* Evaluates rules. It knows the operations of DWARF's expressions that PLTs, signal frames and realigned stacks use. */
#include "unwind/rules.h"

#include "unwind/dwarf.h"

enum { OPERAND_LIMIT = 8 };

struct evaluation {
    struct cursor code;
    uintptr_t operands[OPERAND_LIMIT];
    size_t count;
};

static void push(struct evaluation *evaluation, uintptr_t value) {
    if (evaluation->count < OPERAND_LIMIT)
        evaluation->operands[evaluation->count++] = value;
    else
        cursor_fail(&evaluation->code);
}

static uintptr_t pop(struct evaluation *evaluation) {
    return evaluation->count ? evaluation->operands[--evaluation->count] : cursor_fail(&evaluation->code);
}

static uintptr_t combine(struct evaluation *evaluation, unsigned operation) {
    uintptr_t right = pop(evaluation), left = pop(evaluation);
    switch (operation) {
    case DW_OP_plus:
        return left + right;
    case DW_OP_minus:
        return left - right;
    case DW_OP_mul:
        return left * right;
    case DW_OP_and:
        return left & right;
    case DW_OP_shl:
        return right < 64 ? left << right : 0;
    case DW_OP_ge:
        return (intptr_t)left >= (intptr_t)right;
    default:
        return cursor_fail(&evaluation->code);
    }
}

static uintptr_t operate(struct evaluation *evaluation, unsigned operation, const struct registers *registers,
                         struct unwind_target *target) {
    struct cursor *code = &evaluation->code;
    if (operation >= DW_OP_lit0 && operation <= DW_OP_lit31)
        return operation - DW_OP_lit0;
    if (operation >= DW_OP_const1u && operation <= DW_OP_const8s) {
        unsigned size = 1U << (operation - DW_OP_const1u) / 2;
        return (operation - DW_OP_const1u) % 2 ? (uintptr_t)cursor_signed(code, size) : cursor_unsigned(code, size);
    }
    if (operation == DW_OP_constu || operation == DW_OP_consts)
        return cursor_leb128(code, operation == DW_OP_consts);
    if (operation >= DW_OP_breg0 && operation <= DW_OP_breg31)
        return register_is_known(registers, operation - DW_OP_breg0)
                   ? registers->values[operation - DW_OP_breg0] + (uintptr_t)cursor_sleb(code)
                   : cursor_fail(code);
    if (operation == DW_OP_plus_uconst)
        return pop(evaluation) + cursor_uleb(code);
    if (operation != DW_OP_deref)
        return combine(evaluation, operation);
    uintptr_t word = 0;
    return target_read_word(target, pop(evaluation), &word) ? word : cursor_fail(code);
}

static bool evaluate_expression(const struct rule *rule, const struct registers *registers, uintptr_t cfa,
                                struct unwind_target *target, uintptr_t *value) {
    struct evaluation evaluation = {{rule->expression, rule->expression + rule->length, 0, false}, {cfa}, 1};
    while (evaluation.code.at < evaluation.code.end) {
        unsigned operation = (unsigned)cursor_unsigned(&evaluation.code, 1);
        if (operation == DW_OP_drop)
            pop(&evaluation);
        else
            push(&evaluation, operate(&evaluation, operation, registers, target));
    }
    *value = pop(&evaluation);
    return !evaluation.code.failed;
}

bool rule_evaluate(const struct rule *rule, const struct registers *registers, uintptr_t cfa,
                   struct unwind_target *target, uintptr_t *value) {
    if (rule->kind == RULE_CFA_PLUS)
        *value = cfa + (uintptr_t)rule->offset;
    else if (rule->kind == RULE_REGISTER_PLUS && register_is_known(registers, rule->base))
        *value = registers->values[rule->base] + (uintptr_t)rule->offset;
    else if (rule->kind != RULE_EXPRESSION || !evaluate_expression(rule, registers, cfa, target, value))
        return false;
    return !rule->is_address || target_read_word(target, *value, value);
}
