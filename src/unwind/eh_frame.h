/* Finding a function's entry in .eh_frame, as the Linux Standard Base describes that section. */
#ifndef STINT_UNWIND_EH_FRAME_H
#define STINT_UNWIND_EH_FRAME_H

#include "unwind/cursor.h"
#include "unwind/target.h"

/* An FDE, with what it takes from its CIE. */
struct frame_description {
    uintptr_t start, size; /* of the code */
    uint64_t code_factor;
    int64_t data_factor;
    uint64_t return_register;
    bool is_signal_frame;
    struct cursor common_program, program;
};

/* `table` is the module's .eh_frame_hdr. False if nothing describes the address. */
bool eh_frame_find(struct unwind_target *target, uintptr_t table, uintptr_t address, struct frame_description *found);

#endif
