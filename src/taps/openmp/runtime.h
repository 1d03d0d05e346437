/* Which OpenMP runtimes the process has, and what follows from putting LLVM's in front of another. */
#ifndef STINT_OPENMP_RUNTIME_H
#define STINT_OPENMP_RUNTIME_H

#include <stdbool.h>
#include <stdint.h>

/* The one that the command preloads. */
#define OPENMP_RUNTIME "libomp.so.5"

/* Whether the program or one of its libraries was linked with a runtime; a preloaded one does not count. */
bool runtime_is_needed(void);

/* Before the program starts. Where LLVM's runtime cannot stand in for gcc's, it starts again without this module. */
void runtime_check_swap(char **arguments);

/* `address` lies in the runtime that has started the tool. */
void runtime_identify(uintptr_t address);
/* Whether an address lies in that runtime or in this module, and so says nothing about the program. */
bool runtime_holds(uintptr_t address);

/* Tells the user, once, what gcc's code hides. */
void runtime_note_gnu_code(void);

#endif
