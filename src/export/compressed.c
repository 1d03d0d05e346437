/* The profile file, compressed. */
#include "export/writers.h"

#include "libraries.h"

#if HAVE_ZSTD

#include <stdlib.h>
#include <zstd.h>

/* On stacks this gives about 70% of the default's size, and higher levels gain little. */
enum { LEVEL = 9 };

int compressed_profile_write(struct text *out, const struct profile *profile, struct error *error) {
    struct text plain = {0};
    int status = profile_write_compactly(&plain, profile, error);
    size_t room = ZSTD_compressBound(plain.length);
    char *packed = status == 0 && !plain.failure ? malloc(room) : NULL;
    size_t length = packed ? ZSTD_compress(packed, room, plain.bytes, plain.length, LEVEL) : 0;
    if (packed && !ZSTD_isError(length))
        text_add_bytes(out, packed, length);
    else if (status == 0)
        status = error_no_memory(error);
    free(packed);
    text_finish(&plain);
    return status;
}

#else

#include <errno.h>

int compressed_profile_write(struct text *out, const struct profile *profile, struct error *error) {
    (void)out, (void)profile;
    return error_set(error, ENOTSUP, LACKS_ZSTD);
}

#endif
