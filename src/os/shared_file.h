/* Files in memory that have no name in any folder, and that other processes of the same user open by a path. */
#ifndef STINT_OS_SHARED_FILE_H
#define STINT_OS_SHARED_FILE_H

#include "os/guards.h"

#include <stddef.h>
#include <sys/types.h>

enum { SHARED_FILE_PATH_SIZE = 48 };

/* Each returns a descriptor or a negative errno. */

/* It starts as `size` zeros and cannot shrink, so no access to a mapping of it can raise SIGBUS. */
int shared_file_create(const char *name, size_t size);
/* `flags` are those of open. Gives -EPROTO for any other kind of file. */
int shared_file_open(const char *path, int flags);

/* For its creator: whether a process that opened it with O_RDWR, or a fork of one, has it open or mapped. */
bool shared_file_has_other_writer(int file);
/* From now on no process can append to it. */
void shared_file_stop_growth(int file);

/* The path of one of this process's files. It holds for as long as the descriptor does. */
void shared_file_path(char path[SHARED_FILE_PATH_SIZE], int file);
/* The process that such a path leads to, or 0. */
pid_t shared_file_holder(const char *path);
/* The path of a file of that name which `holder` has open. Returns 0, -ENODATA if it has none, or a negative errno. */
int shared_file_find(char path[SHARED_FILE_PATH_SIZE], pid_t holder, const char *name);

/* A multiple of every page size. */
enum { MAPPING_STEP = 1 << 16 };

/* Of a mapping that grows where it is, and so takes only the address space that it has reached. */
struct mapping_growth {
    size_t reached;
    int protection;
    bool is_reserved; /* there was no place to grow in, so all is mapped, and what is not reached is inaccessible */
    struct lock lock;
};

/*
 * Maps the first step of the file, or of private memory where `file` is -1, with no commitment of memory and no place
 * in a core dump. It can grow to `largest`, which is under 2 GiB. NULL on failure.
 */
void *shared_file_map(struct mapping_growth *growth, int file, size_t largest, int protection);
/* Any thread may call it. `size` is a multiple of the step. Keeps errno. */
bool shared_file_grow_mapping(void *start, struct mapping_growth *growth, size_t size);

#endif
