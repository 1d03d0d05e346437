/* Looking at another process's thread without stopping it. That takes the right to trace it, which an ancestor has. */
#ifndef STINT_OS_SAMPLING_BLOCKED_THREAD_H
#define STINT_OS_SAMPLING_BLOCKED_THREAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

enum thread_activity { THREAD_IS_RUNNABLE, THREAD_IS_BLOCKED, THREAD_IS_GONE, THREAD_IS_HIDDEN };

struct blocked_thread {
    long call; /* the number of the system call; negative outside one */
    uintptr_t stack_pointer, pc;
};

/* Fills `place` for one that is blocked. */
enum thread_activity blocked_thread_read(pid_t thread, struct blocked_thread *place);

/* What a system call waits for, such as "sleep"; NULL for one that is not known to wait. */
const char *blocked_call_name(long call);

/* A descriptor for the memory of the thread's process, at offsets that are its addresses, until exec; or -1. */
int other_memory_open(pid_t thread);

struct other_module {
    uintptr_t bias, unwind_table;
};

/* Reads the headers of the ELF file whose first byte is mapped at `start`. False if it is none. */
bool other_module_read(int memory, uintptr_t start, struct other_module *module);

#endif
