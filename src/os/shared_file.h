/* Files in memory that have no name in any folder, and that other processes of the same user open by a path. */
#ifndef STINT_OS_SHARED_FILE_H
#define STINT_OS_SHARED_FILE_H

#include <stddef.h>
#include <sys/types.h>

enum { SHARED_FILE_PATH_SIZE = 48 };

/* Each returns a descriptor or a negative errno. */

/* It starts as `size` zeros and cannot shrink, so no access to a mapping of it can raise SIGBUS. */
int shared_file_create(const char *name, size_t size);
/* `flags` are those of open. Gives -EPROTO for any other kind of file. */
int shared_file_open(const char *path, int flags);

/* From now on no process can append to it. */
void shared_file_stop_growth(int file);

/* The path of one of this process's files. It holds for as long as the descriptor does. */
void shared_file_path(char path[SHARED_FILE_PATH_SIZE], int file);
/* The process that such a path leads to, or 0. */
pid_t shared_file_holder(const char *path);
/* The path of a file of that name which `holder` has open. Returns 0, -ENODATA if it has none, or a negative errno. */
int shared_file_find(char path[SHARED_FILE_PATH_SIZE], pid_t holder, const char *name);

/*
 * Maps the file, or private memory where `file` is -1, with no access yet, no commitment of memory, and no place in a
 * core dump. NULL on failure, with errno.
 */
void *shared_file_reserve(int file, size_t size);

#endif
