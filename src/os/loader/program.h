/* Whether the dynamic loader will put a module into a program. Nothing here allocates, so a child of vfork may ask. */
#ifndef STINT_OS_LOADER_PROGRAM_H
#define STINT_OS_LOADER_PROGRAM_H

#include "os/loader/starts.h"

#include <stdbool.h>
#include <stddef.h>

/* The executable file that the first `length` bytes of `name` stand for, as execvp searches. */
bool program_find(const char *name, size_t length, char path[static PATH_MAX]);

/* Each gives MISS_STATIC, MISS_PRIVILEGED, MISS_FOREIGN or MISS_NONE. A script is judged by its interpreter. */
enum miss_cause program_file_obstacle(const char *path);
/* `command` is a path, a name in PATH, or a command line that starts with one. */
enum miss_cause program_obstacle(const char *command);

/* A path to what execveat would run. It is `name` itself or `room`. */
const char *program_path_at(int folder, const char *name, char room[static PATH_MAX]);

#endif
