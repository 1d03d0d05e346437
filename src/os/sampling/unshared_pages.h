/* Memory that a child of fork does not inherit. It finds zeros there, however it was made and before any of its code
 * runs. */
#ifndef STINT_OS_SAMPLING_UNSHARED_PAGES_H
#define STINT_OS_SAMPLING_UNSHARED_PAGES_H

#include "os/pages.h"

#include <sys/mman.h>

/* As pages_allocate. Before Linux 4.14, and under qemu-user, the child has a copy. */
static inline void *pages_allocate_unshared(size_t size) {
    void *pages = pages_allocate(size);
    if (pages)
        madvise(pages, size, MADV_WIPEONFORK);
    return pages;
}

#endif
