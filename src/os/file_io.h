/* Plain file descriptors. Nothing here allocates, so a signal handler may call it. */
#ifndef STINT_OS_FILE_IO_H
#define STINT_OS_FILE_IO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes until all is out or a write fails. Returns how many bytes are left. */
size_t descriptor_write_all(int descriptor, const char *bytes, size_t length);

/* Makes a string of what one read gives, which suits the small files of /proc. False if that is nothing. */
bool file_read_start(const char *path, char *text, size_t size);

/* The same for all descriptors of one file; 0 if the descriptor is closed. */
uint64_t descriptor_identity(int descriptor);

#endif
