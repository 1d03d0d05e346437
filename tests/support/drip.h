#ifndef STINT_TESTS_DRIP_H
#define STINT_TESTS_DRIP_H

#include <string.h>
#include <sys/types.h>

/* A json_source that gives at most `step` bytes at a time. */
struct drip {
    const void *bytes;
    size_t length, step;
};

static inline ssize_t drip_give(void *context, char *buffer, size_t size) {
    struct drip *drip = context;
    size_t length = drip->length < drip->step ? drip->length : drip->step;
    length = length < size ? length : size;
    memcpy(buffer, drip->bytes, length);
    drip->bytes = (const char *)drip->bytes + length;
    drip->length -= length;
    return (ssize_t)length;
}

#endif
