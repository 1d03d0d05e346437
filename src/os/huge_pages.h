/* Huge pages for memory that came from malloc. */
#ifndef STINT_OS_HUGE_PAGES_H
#define STINT_OS_HUGE_PAGES_H

#include <stddef.h>

/* Asks for them within a large block. It is only for speed, so a refusal does no harm. */
void huge_pages_request(void *block, size_t size);

#endif
