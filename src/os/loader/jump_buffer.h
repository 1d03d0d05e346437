/* Where a longjmp will land. */
#ifndef STINT_OS_LOADER_JUMP_BUFFER_H
#define STINT_OS_LOADER_JUMP_BUFFER_H

#include <stdint.h>

/* The stack pointer of the function that filled a jmp_buf or sigjmp_buf. 0 if this C library keeps it otherwise. */
uintptr_t jump_buffer_stack_pointer(const void *buffer);

#endif
