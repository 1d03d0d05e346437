#include "os/huge_pages.h"

#include <stdint.h>
#include <sys/mman.h>

enum { HUGE_PAGE = 2 << 20 };

void huge_pages_request(void *block, size_t size) {
    size_t unaligned = -(uintptr_t)block % HUGE_PAGE;
    if (size >= 2 * (size_t)HUGE_PAGE)
        madvise((char *)block + unaligned, (size - unaligned) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}
