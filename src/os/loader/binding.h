/* Which CPUs a thread may run on, for a module that has to undo what a library did as it was loaded. */
#ifndef STINT_OS_LOADER_BINDING_H
#define STINT_OS_LOADER_BINDING_H

#include <stddef.h>

/* For the calling thread, and those that it starts from now on. */
void thread_bind_to_cpus(const int *cpus, size_t count);

#endif
