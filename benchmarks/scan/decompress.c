/* scan_decompress FILE.gz|FILE.zst: what the library alone takes, with the output thrown away. */
#include <stdio.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>

static char in[128 << 10], out[256 << 10];

static int inflate_all(const char *path) {
    gzFile file = gzopen(path, "rb");
    if (!file)
        return 1;
    gzbuffer(file, sizeof in);
    int length;
    do
        length = gzread(file, out, sizeof out);
    while (length > 0);
    return gzclose(file) != Z_OK || length < 0;
}

static int unzstd_all(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return 1;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    size_t result = 0;
    for (size_t length; !ZSTD_isError(result) && (length = fread(in, 1, sizeof in, file)) > 0;)
        for (ZSTD_inBuffer input = {in, length, 0}; input.pos < length && !ZSTD_isError(result);)
            result = ZSTD_decompressStream(context, &(ZSTD_outBuffer){out, sizeof out, 0}, &input);
    ZSTD_freeDCtx(context);
    return fclose(file) != 0 || result != 0;
}

int main(int argc, char **argv) {
    if (argc != 2)
        return 2;
    return strstr(argv[1], ".zst") ? unzstd_all(argv[1]) : inflate_all(argv[1]);
}
