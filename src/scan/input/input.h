/* The bytes of a file, a pipe or memory, decompressed and turned into UTF-8. One thread at a time may use an input. */
#ifndef STINT_SCAN_INPUT_INPUT_H
#define STINT_SCAN_INPUT_INPUT_H

#include "base/error.h"
#include "scan/span.h"

#include <sys/types.h>

enum {
    LINE_LENGTH_LIMIT = 16 << 20,
    HEAD_SIZE = 64 << 10, /* so much is looked at to recognise a format */
};

struct input;

struct input_source {
    const char *name;      /* for messages; the path to open, or "-", unless one of the next two is given */
    const int *descriptor; /* read from its position, and left open */
    struct span memory;
    const char *encoding; /* iconv's name; NULL for UTF-8 or what a byte-order mark says */
    bool verbatim;        /* only decompress: keep the encoding and the byte-order mark */
};

int input_open(struct input **input, const struct input_source *source, struct error *error);
void input_close(struct input *input);

/* Fills `buffer` unless the input ends first. Returns the length, which is 0 at the end, or a negative errno. */
ssize_t input_read(struct input *input, char *buffer, size_t size, struct error *error);

/* The first HEAD_SIZE bytes or all if fewer, which input_read still gives. Valid until the input is closed. */
struct span input_head(const struct input *input);

/* Before any input_read: as input_head but for `size` bytes. It replaces the span that either gave before. */
int input_look_ahead(struct input *input, size_t size, struct span *ahead, struct error *error);

/* The encoding that the bytes are in, if a byte-order mark or the caller named one other than UTF-8; else NULL. */
const char *input_encoding(const struct input *input);

/* Where the input is a part of a regular file as it stands, any thread may pread it. */
struct input_extent {
    int descriptor;
    uint64_t start, end; /* the end is the size at opening, so that a growing file has one */
};

bool input_extent(const struct input *input, struct input_extent *extent);

/* Zeros for what is no regular file. */
struct input_identity {
    uint64_t device, inode;
};

struct input_identity input_identity(const struct input *input);

/* For a progress bar: the bytes taken from the source, before decoding, and its size, which is 0 if unknown. */
uint64_t input_position(const struct input *input);
uint64_t input_size(const struct input *input);

#endif
