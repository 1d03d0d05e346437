/* Runs the call frame instructions of DWARF 5, section 6.4.2. */
#include "unwind/rules.h"

#include "unwind/dwarf.h"

struct machine {
    struct rule_table *table;
    const struct frame_description *description;
    struct cursor program;
    uintptr_t location;
    size_t remembered;
};

static int32_t narrow(struct machine *machine, int64_t offset) {
    return offset == (int32_t)offset ? (int32_t)offset : (int32_t)cursor_fail(&machine->program);
}

static int32_t read_factored(struct machine *machine, bool is_signed) {
    uint64_t count = cursor_leb128(&machine->program, is_signed);
    return narrow(machine, (int64_t)(count * (uint64_t)machine->description->data_factor));
}

/* A register that is not tracked, such as a vector, gets a number that is never known. */
static uint8_t read_register(struct machine *machine) {
    uint64_t number = cursor_uleb(&machine->program);
    return number < REGISTER_COUNT ? (uint8_t)number : REGISTER_COUNT;
}

static struct rule read_expression(struct machine *machine, bool is_address) {
    struct cursor block = cursor_take(&machine->program, cursor_uleb(&machine->program));
    uint64_t length =
        block.end - block.at <= UINT16_MAX ? (uint64_t)(block.end - block.at) : cursor_fail(&machine->program);
    return (struct rule){RULE_EXPRESSION, is_address, .length = (uint16_t)length, .expression = block.at};
}

static struct rule read_rule(struct machine *machine, unsigned operation, unsigned number) {
    switch (operation) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        return (struct rule){RULE_CFA_PLUS, true,
                             .offset = read_factored(machine, operation != DW_CFA_offset_extended)};
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        return (struct rule){RULE_CFA_PLUS, .offset = read_factored(machine, operation != DW_CFA_val_offset)};
    case DW_CFA_restore_extended:
        return number < REGISTER_COUNT ? machine->table->initial.registers[number] : (struct rule){0};
    case DW_CFA_undefined:
        return (struct rule){.kind = RULE_UNDEFINED};
    case DW_CFA_same_value:
        return (struct rule){.kind = RULE_SAME};
    case DW_CFA_register:
        return (struct rule){RULE_REGISTER_PLUS, .base = read_register(machine)};
    case DW_CFA_expression:
    case DW_CFA_val_expression:
        return read_expression(machine, operation == DW_CFA_expression);
    default:
        cursor_fail(&machine->program);
        return (struct rule){0};
    }
}

static void set_register(struct machine *machine, unsigned operation, unsigned number) {
    struct rule rule = read_rule(machine, operation, number);
    if (number < REGISTER_COUNT)
        machine->table->row.registers[number] = rule;
}

/* False if the operation is about something else. */
static bool set_cfa(struct machine *machine, unsigned operation) {
    struct rule *cfa = &machine->table->row.cfa;
    if (operation == DW_CFA_def_cfa_expression) {
        /* Hand-written code goes back to a register, and counts on the offset that it had. */
        int32_t offset = cfa->offset;
        *cfa = read_expression(machine, false);
        cfa->offset = offset;
        return true;
    }
    bool sets_base =
        operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_register;
    if (sets_base) {
        cfa->kind = RULE_REGISTER_PLUS;
        cfa->base = read_register(machine);
    }
    if (operation == DW_CFA_def_cfa || operation == DW_CFA_def_cfa_offset)
        cfa->offset = narrow(machine, (int64_t)cursor_uleb(&machine->program));
    else if (operation == DW_CFA_def_cfa_sf || operation == DW_CFA_def_cfa_offset_sf)
        cfa->offset = read_factored(machine, true);
    else
        return sets_base;
    return true;
}

static void run_instruction(struct machine *machine) {
    struct cursor *program = &machine->program;
    struct rule_table *table = machine->table;
    unsigned operation = (unsigned)cursor_unsigned(program, 1), operand = operation & 0x3f;
    switch (operation & 0xc0 ? operation & 0xc0 : operation) {
    case DW_CFA_advance_loc:
        machine->location += operand * machine->description->code_factor;
        break;
    case DW_CFA_advance_loc1:
    case DW_CFA_advance_loc2:
    case DW_CFA_advance_loc4:
        machine->location +=
            cursor_unsigned(program, 1U << (operation - DW_CFA_advance_loc1)) * machine->description->code_factor;
        break;
    case DW_CFA_offset:
        set_register(machine, DW_CFA_offset_extended, operand);
        break;
    case DW_CFA_restore:
        set_register(machine, DW_CFA_restore_extended, operand);
        break;
    case DW_CFA_remember_state:
        if (machine->remembered == REMEMBERED_ROW_LIMIT)
            cursor_fail(program);
        else
            table->remembered[machine->remembered++] = table->row;
        break;
    case DW_CFA_restore_state:
        if (machine->remembered == 0)
            cursor_fail(program);
        else
            table->row = table->remembered[--machine->remembered];
        break;
    case DW_CFA_GNU_args_size:
        cursor_uleb(program);
        break;
    case DW_CFA_nop:
    case DW_CFA_AARCH64_negate_ra_state: /* every return address is stripped of its signature anyway */
        break;
    default:
        if (!set_cfa(machine, operation))
            set_register(machine, operation, read_register(machine));
    }
}

static bool run_until(struct machine *machine, struct cursor program, uintptr_t address) {
    for (machine->program = program; machine->program.at < machine->program.end && machine->location <= address;)
        run_instruction(machine);
    return !machine->program.failed;
}

bool rules_find(struct rule_table *table, const struct frame_description *description, uintptr_t address) {
    struct machine machine = {table, description, .location = description->start};
    memset(&table->row, 0, sizeof table->row);
    table->row.cfa.kind = RULE_UNDEFINED;
    table->initial = table->row;
    if (!run_until(&machine, description->common_program, address))
        return false;
    table->initial = table->row;
    return description->return_register < REGISTER_COUNT && run_until(&machine, description->program, address);
}
