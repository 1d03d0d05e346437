/* Temporary files with no name, for what does not fit in bounded memory. */
#ifndef STINT_OS_SCRATCH_H
#define STINT_OS_SCRATCH_H

#include <stddef.h>
#include <stdint.h>

/* TMPDIR or /tmp. */
const char *scratch_folder(void);

/* Returns a descriptor or a negative errno. */
int scratch_open(const char *folder);

/* Each moves all the bytes and returns 0, or returns a negative errno. Any number of threads may call them. */
int scratch_write(int descriptor, const void *bytes, size_t size, uint64_t offset);
int scratch_read(int descriptor, void *bytes, size_t size, uint64_t offset);

#endif
