/* The profile file, compressed. Each series has its whole path, so a tree of stacks shrinks many times over. */
#include "export/writers.h"

#ifdef STINT_HAS_ZSTD

#include <stdlib.h>
#include <zstd.h>

/* On stacks this gives two thirds of the default's size in twice its time, and higher levels gain little. */
enum { LEVEL = 9 };

int compressed_profile_check(struct error *error) {
    (void)error;
    return 0;
}

int compressed_profile_write(struct text *out, const struct profile *profile, struct error *error) {
    struct text plain = {0};
    int status = profile_write(&plain, profile, error);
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

int compressed_profile_check(struct error *error) {
    return error_set(error, ENOTSUP,
                     "cannot write .json.zst: this stint was built without zstd. Install libzstd-dev (on conda-forge: "
                     "zstd), and build it again; or use .json");
}

int compressed_profile_write(struct text *out, const struct profile *profile, struct error *error) {
    (void)out, (void)profile;
    return compressed_profile_check(error);
}

#endif
