#include "scan/input/codec.h"

#include "libraries.h"

#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

static void advance(struct codec_step *step, size_t taken, size_t made) {
    step->in = span_from(step->in, taken);
    step->out += made;
    step->room -= made;
}

/* Zeros may pad a gzip or xz file after a member. */
static bool skip_padding(struct codec_step *step) {
    while (step->whole && step->in.length && !step->in.bytes[0])
        advance(step, 1, 0);
    return step->whole && !step->in.length;
}

#if HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

static void *gzip_open(const char *encoding) {
    (void)encoding;
    z_stream *stream = calloc(1, sizeof *stream);
    if (stream && inflateInit2(stream, 16 + MAX_WBITS) == Z_OK)
        return stream;
    free(stream);
    return NULL;
}

static void gzip_step(void *state, struct codec_step *step) {
    z_stream *stream = state;
    if (skip_padding(step))
        return;
    if (step->whole)
        inflateReset(stream);
    stream->next_in = (const Bytef *)step->in.bytes;
    stream->avail_in = (uInt)step->in.length;
    stream->next_out = (Bytef *)step->out;
    stream->avail_out = step->room < UINT_MAX ? (uInt)step->room : UINT_MAX;
    int result = inflate(stream, Z_NO_FLUSH);
    advance(step, step->in.length - stream->avail_in, (size_t)((char *)stream->next_out - step->out));
    step->whole = result == Z_STREAM_END;
    step->lacks_memory = result == Z_MEM_ERROR;
    if (result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR)
        step->failure = stream->msg ? stream->msg : zError(result);
}

static void gzip_close(void *state) {
    inflateEnd(state);
    free(state);
}

const struct codec gzip_codec = {"gzip", gzip_open, gzip_step, gzip_close, NULL};
#else
const struct codec gzip_codec = {"gzip", .lack = LACKS_ZLIB};
#endif

#if HAVE_ZSTD
#include <zstd.h>
#include <zstd_errors.h>

static void *zstd_open(const char *encoding) {
    (void)encoding;
    ZSTD_DCtx *context = ZSTD_createDCtx();
    if (context) /* accept what `zstd --long` writes */
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    return context;
}

static void zstd_step(void *state, struct codec_step *step) {
    if (step->whole && !step->in.length)
        return;
    ZSTD_inBuffer in = {step->in.bytes, step->in.length, 0};
    ZSTD_outBuffer out = {step->out, step->room, 0};
    size_t result = ZSTD_decompressStream(state, &out, &in);
    advance(step, in.pos, out.pos);
    step->whole = result == 0;
    step->lacks_memory = ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation;
    if (ZSTD_isError(result))
        step->failure = ZSTD_getErrorName(result);
}

static void zstd_close(void *state) {
    ZSTD_freeDCtx(state);
}

const struct codec zstd_codec = {"zstd", zstd_open, zstd_step, zstd_close, NULL};
#else
const struct codec zstd_codec = {"zstd", .lack = LACKS_ZSTD};
#endif

#if HAVE_LIBLZMA
#include <lzma.h>

static void *xz_open(const char *encoding) {
    (void)encoding;
    lzma_stream *stream = calloc(1, sizeof *stream);
    if (stream && lzma_stream_decoder(stream, UINT64_MAX, 0) == LZMA_OK)
        return stream;
    free(stream);
    return NULL;
}

static void xz_step(void *state, struct codec_step *step) {
    lzma_stream *stream = state;
    if (skip_padding(step))
        return;
    lzma_ret result = step->whole ? lzma_stream_decoder(stream, UINT64_MAX, 0) : LZMA_OK;
    stream->next_in = (const uint8_t *)step->in.bytes;
    stream->avail_in = step->in.length;
    stream->next_out = (uint8_t *)step->out;
    stream->avail_out = step->room;
    if (result == LZMA_OK)
        result = lzma_code(stream, LZMA_RUN);
    advance(step, step->in.length - stream->avail_in, step->room - stream->avail_out);
    step->whole = result == LZMA_STREAM_END;
    step->lacks_memory = result == LZMA_MEM_ERROR;
    if (result != LZMA_OK && result != LZMA_STREAM_END && result != LZMA_BUF_ERROR)
        step->failure = "corrupt data";
}

static void xz_close(void *state) {
    lzma_end(state);
    free(state);
}

const struct codec xz_codec = {"xz", xz_open, xz_step, xz_close, NULL};
#else
const struct codec xz_codec = {"xz", .lack = LACKS_LIBLZMA};
#endif

static void *text_open(const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    return (intptr_t)converter == -1 ? NULL : converter;
}

static void text_step(void *state, struct codec_step *step) {
    if (step->in.length &&
        iconv(state, (char **)&step->in.bytes, &step->in.length, &step->out, &step->room) == (size_t)-1 &&
        errno == EILSEQ)
        step->failure = "it holds bytes that are no character";
    step->whole = !step->in.length;
}

static void text_close(void *state) {
    iconv_close(state);
}

const struct codec text_codec = {"text", text_open, text_step, text_close, NULL};
