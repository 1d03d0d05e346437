/* The memory that this process has in RAM. */
#ifndef STINT_OS_RESIDENT_H
#define STINT_OS_RESIDENT_H

#include <stdint.h>

/* Each is 0 if unknown. */
struct resident {
    int64_t bytes, peak_bytes;
};

/* Keeps errno. */
struct resident resident_read(void);

#endif
