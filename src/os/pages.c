#include "os/pages.h"

#include <errno.h>
#include <sys/mman.h>

void *pages_allocate(size_t size) {
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (size >= 1 << 21)
        madvise(pages, size, MADV_HUGEPAGE);
    return pages;
}

void pages_free(void *pages, size_t size) {
    if (pages)
        munmap(pages, size);
}

/* A new page that is locked cannot be discarded, or is refused at once. */
void pages_stop_locking(void) {
    int saved_errno = errno;
    void *page = pages_allocate(1);
    if (page ? madvise(page, 1, MADV_DONTNEED) != 0 : errno == EAGAIN)
        munlockall();
    pages_free(page, 1);
    errno = saved_errno;
}
