/* How to find a caller's registers at one instruction: a row of DWARF's call frame table. */
#ifndef STINT_UNWIND_RULES_H
#define STINT_UNWIND_RULES_H

#include "os/sampling/registers.h"
#include "unwind/eh_frame.h"

/* The canonical frame address, or CFA, is the stack pointer before the call. */
enum rule_kind {
    RULE_SAME,
    RULE_UNDEFINED,
    RULE_CFA_PLUS,      /* `offset` */
    RULE_REGISTER_PLUS, /* register `base`, and `offset` */
    RULE_EXPRESSION,    /* of `length` bytes */
};

struct rule {
    uint8_t kind : 7;
    bool is_address : 1; /* the register is saved at the result, and is not the result itself */
    uint8_t base;
    uint16_t length;
    int32_t offset;
    const uint8_t *expression;
};

struct rule_row {
    struct rule cfa, registers[REGISTER_COUNT];
};

enum { REMEMBERED_ROW_LIMIT = 4 };

/* The row, and the room that finding it takes, which is too much for a small stack. */
struct rule_table {
    struct rule_row row, initial, remembered[REMEMBERED_ROW_LIMIT];
};

/* Fills `table->row`. False if the description is damaged, or has an instruction that is not known. */
bool rules_find(struct rule_table *table, const struct frame_description *description, uintptr_t address);

/* The value that a rule gives. False if it needs a register that is not known, or memory that cannot be read. */
bool rule_evaluate(const struct rule *rule, const struct registers *registers, uintptr_t cfa,
                   struct unwind_target *target, uintptr_t *value);

#endif
