/* The libraries that decode an input, behind one interface. */
#ifndef STINT_SCAN_INPUT_CODEC_H
#define STINT_SCAN_INPUT_CODEC_H

#include "scan/span.h"

struct codec_step {
    struct span in; /* the codec takes from the front of both */
    char *out;
    size_t room;
    bool whole;          /* set by the codec: the input may end here */
    bool lacks_memory;   /* set by the codec, for what the input asks of it */
    const char *failure; /* set by the codec: what is wrong with the input */
};

struct codec {
    const char *name;
    /* NULL, with errno set, on failure. Only the text codec uses `encoding`. */
    void *(*open)(const char *encoding);
    void (*step)(void *state, struct codec_step *step);
    void (*close)(void *state);
    const char *lack; /* NULL, or why this build has none of those */
};

extern const struct codec gzip_codec, zstd_codec, xz_codec, text_codec;

#endif
