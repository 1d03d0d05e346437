/* What machine code says about a frame, for the few cases in which the tables do not suffice. */
#ifndef STINT_UNWIND_CALLS_H
#define STINT_UNWIND_CALLS_H

#include "unwind/target.h"

/* Without the signature that AArch64's pointer authentication adds. The instruction does nothing on older processors.
 */
static inline uintptr_t return_address_strip(uintptr_t address) {
#if defined(__aarch64__)
    register uintptr_t link __asm__("x30") = address;
    __asm__("hint 7" : "+r"(link));
    return link;
#else
    return address;
#endif
}

/* Whether a call ends at the address. `*callee` is where it leads, also through a PLT, or 0 if that is not known. */
bool call_ends_at(struct unwind_target *target, uintptr_t address, uintptr_t *callee);

/* The room that a function's first instructions make for its variables, as far as that can be seen. */
size_t prologue_size_of_variables(struct unwind_target *target, uintptr_t function, uintptr_t pc);

#endif
