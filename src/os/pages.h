/* Large blocks of memory, straight from the system. */
#ifndef STINT_OS_PAGES_H
#define STINT_OS_PAGES_H

#include <stddef.h>

/*
 * Zeros, in huge pages where `size` allows, which suits use at random and saves page faults. Freed pages leave the
 * process at once, as those of malloc may not. NULL when memory is short.
 */
void *pages_allocate(size_t size);
/* Accepts NULL. */
void pages_free(void *pages, size_t size);

/* Undoes mlockall, if that has new memory locked too. Keeps errno. */
void pages_stop_locking(void);

#endif
