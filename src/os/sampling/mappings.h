/* The memory map of a process. Nothing here allocates or can be cancelled, so a signal handler may call it. */
#ifndef STINT_OS_SAMPLING_MAPPINGS_H
#define STINT_OS_SAMPLING_MAPPINGS_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct mapping {
    uintptr_t start, end;
    uint64_t offset; /* in the file */
    bool is_executable;
    const char *name; /* a path, a word such as [vdso], or empty. It holds until the next mapping */
};

struct mapping_reader {
    int file;
    size_t start, end; /* of the text that is yet to be read */
    char text[PATH_MAX + 256];
};

/* Of the process that a thread belongs to; 0 is the calling one. False if they cannot be read. */
bool mappings_open(struct mapping_reader *reader, pid_t thread);
/* In the order of their addresses. False after the last. */
bool mappings_next(struct mapping_reader *reader, struct mapping *mapping);
void mappings_close(struct mapping_reader *reader);

#endif
