#include "export/gzip.h"

#include "libraries.h"

#include <errno.h>
#include <limits.h>

#if HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

enum { GZIP_WINDOW = 15 + 16, MEMORY_LEVEL = 8 };

int gzip_move(struct text *out, struct text *content) {
    if (content->failure || content->length > UINT_MAX)
        return content->failure ? content->failure : -EFBIG;
    z_stream stream = {.next_in = (const Bytef *)content->bytes, .avail_in = (uInt)content->length};
    int code = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    while (code == Z_OK) {
        char block[1 << 14];
        stream.next_out = (Bytef *)block;
        stream.avail_out = sizeof block;
        code = deflate(&stream, Z_FINISH);
        text_add_bytes(out, block, sizeof block - stream.avail_out);
    }
    deflateEnd(&stream);
    text_clear(content);
    return code == Z_STREAM_END ? 0 : -ENOMEM;
}
#else
int gzip_move(struct text *out, struct text *content) {
    (void)out, (void)content;
    return -ENOTSUP;
}
#endif
