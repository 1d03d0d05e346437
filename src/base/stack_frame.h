/* One call on a stack, in terms that hold outside its process. */
#ifndef STINT_BASE_STACK_FRAME_H
#define STINT_BASE_STACK_FRAME_H

#include <stdint.h>

/* Addresses are those of the module's file. All zeros is code that lies in no file, as a JIT compiler's does. */
struct stack_frame {
    uint32_t module;
    uint32_t address;  /* within the instruction that is running, or that made the call */
    uint32_t function; /* where its unwind information begins; 0 if it has none */
};

#endif
