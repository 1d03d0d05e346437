#include "scan/input/input.h"

#include "base/memory.h"
#include "os/pipe.h"
#include "scan/input/codec.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SIGNATURE_SIZE = 6, CHARACTER_SIZE = 16, REFILL_SIZE = 128 << 10 };

#define BYTES(literal) \
    { literal, sizeof(literal) - 1 }

static const struct signature {
    struct span bytes;
    const struct codec *codec;
    const char *encoding;
} signatures[] = {
    {BYTES("\x1f\x8b"), &gzip_codec, NULL},
    {BYTES("\x28\xb5\x2f\xfd"), &zstd_codec, NULL},
    {BYTES("\x50\x2a\x4d\x18"), &zstd_codec, NULL}, /* pzstd starts with a skippable frame */
    {BYTES("\xfd\x37\x7a\x58\x5a\0"), &xz_codec, NULL},
    {BYTES("\xef\xbb\xbf"), &text_codec, "UTF-8"},
    {BYTES("\xff\xfe\0\0"), &text_codec, "UTF-32LE"},
    {BYTES("\0\0\xfe\xff"), &text_codec, "UTF-32BE"},
    {BYTES("\xff\xfe"), &text_codec, "UTF-16LE"},
    {BYTES("\xfe\xff"), &text_codec, "UTF-16BE"},
};

/* The source, or a codec that reads the stage before it. */
struct stage {
    const struct codec *codec;
    void *state;
    bool whole, ended;
    ARRAY(char) ahead; /* made, and from `taken` on not yet passed along */
    size_t taken;
};

struct input {
    const char *name, *encoding;
    int descriptor; /* -1 for memory */
    bool owns_descriptor, regular;
    struct input_identity identity;
    struct span memory;
    uint64_t start, size, position;
    struct stage stages[3], *last;
    struct span head;
};

static struct span stage_ahead(const struct stage *stage) {
    return stage->ahead.items ? (struct span){stage->ahead.items + stage->taken, stage->ahead.count - stage->taken}
                              : span_of("");
}

static ssize_t read_source(struct input *input, char *buffer, size_t size, struct error *error) {
    ssize_t length;
    if (input->descriptor < 0) {
        length = (ssize_t)(size < input->memory.length ? size : input->memory.length);
        memcpy(buffer, input->memory.bytes, (size_t)length);
        input->memory = span_from(input->memory, (size_t)length);
    } else if ((length = TEMP_FAILURE_RETRY(read(input->descriptor, buffer, size))) < 0) {
        return error_system(error, errno, "cannot read %s", input->name);
    }
    input->position += (uint64_t)length;
    return length;
}

static int stage_fill(struct input *input, struct stage *stage, size_t wanted, struct error *error);

static int refuse(const struct input *input, const struct stage *stage, const char *failure, struct error *error) {
    if (stage->codec == &text_codec)
        return error_at(error, EILSEQ, input->name, 0, "this is not %s: %s; name its encoding with --encoding",
                        input->encoding, failure ? failure : "it ends inside a character");
    if (failure)
        return error_at(error, EBADMSG, input->name, 0, "the %s data is damaged (%s); copy or compress it again",
                        stage->codec->name, failure);
    return error_at(error, EBADMSG, input->name, 0,
                    "the %s data is cut short; copy it again, or wait until its writer has finished",
                    stage->codec->name);
}

/* Makes some more bytes, or none at the end. `size` is at least CHARACTER_SIZE. */
static ssize_t stage_make(struct input *input, struct stage *stage, char *buffer, size_t size, struct error *error) {
    if (!stage->codec)
        return read_source(input, buffer, size, error);
    struct stage *source = stage - 1;
    for (;;) {
        struct span in = stage_ahead(source);
        struct codec_step step = {.in = in, .out = buffer, .room = size, .whole = stage->whole};
        stage->codec->step(stage->state, &step);
        source->taken += in.length - step.in.length;
        stage->whole = step.whole;
        if (step.lacks_memory)
            return error_at(error, ENOMEM, input->name, 0, "out of memory for the window that this %s data needs",
                            stage->codec->name);
        if (step.failure)
            return refuse(input, stage, step.failure, error);
        if (step.room < size)
            return (ssize_t)(size - step.room);
        if (step.in.length < in.length)
            continue;
        if (source->ended)
            return step.whole ? 0 : refuse(input, stage, NULL, error);
        int status = stage_fill(input, source, step.in.length + REFILL_SIZE, error);
        if (status < 0)
            return status;
    }
}

/* Makes `wanted` bytes lie ahead, unless the input ends first. */
static int stage_fill(struct input *input, struct stage *stage, size_t wanted, struct error *error) {
    struct span kept = stage_ahead(stage);
    if (kept.length >= wanted || stage->ended)
        return 0;
    if (stage->taken)
        memmove(stage->ahead.items, kept.bytes, kept.length);
    stage->taken = 0;
    stage->ahead.count = kept.length;
    size_t room = wanted + CHARACTER_SIZE;
    if (!ARRAY_RESERVE(&stage->ahead, room))
        return error_no_memory(error);
    while (stage->ahead.count < wanted && !stage->ended) {
        ssize_t length =
            stage_make(input, stage, stage->ahead.items + stage->ahead.count, room - stage->ahead.count, error);
        if (length < 0)
            return (int)length;
        stage->ahead.count += (size_t)length;
        stage->ended = !length;
    }
    return 0;
}

static int open_source(struct input *input, const struct input_source *source, struct error *error) {
    if (source->descriptor) {
        input->descriptor = *source->descriptor;
    } else if (source->memory.bytes) {
        input->memory = source->memory;
        input->size = source->memory.length;
        return 0;
    } else if (strcmp(source->name, "-") == 0) {
        input->name = "standard input";
        input->descriptor = STDIN_FILENO;
    } else {
        input->descriptor = open(source->name, O_RDONLY | O_CLOEXEC);
        input->owns_descriptor = input->descriptor >= 0;
    }
    struct stat facts;
    if (input->descriptor < 0 || fstat(input->descriptor, &facts) < 0)
        return error_system(error, errno, "cannot open %s", input->name);
    if (S_ISFIFO(facts.st_mode))
        pipe_enlarge(input->descriptor);
    off_t start = input->owns_descriptor ? 0 : lseek(input->descriptor, 0, SEEK_CUR);
    input->regular = S_ISREG(facts.st_mode) && start >= 0 && facts.st_size > start;
    if (input->regular) {
        input->identity = (struct input_identity){facts.st_dev, facts.st_ino};
        input->start = (uint64_t)start;
        input->size = (uint64_t)(facts.st_size - start);
    }
    return 0;
}

/* Reads the head on the way, so that a small file takes one read. */
static int find_signature(struct input *input, const struct signature **found, struct error *error) {
    int status = stage_fill(input, input->last, HEAD_SIZE + SIGNATURE_SIZE, error);
    struct span head = stage_ahead(input->last);
    *found = NULL;
    for (const struct signature *known = signatures; known < signatures + COUNT_OF(signatures) && !*found; known++)
        if (head.length >= known->bytes.length && memcmp(head.bytes, known->bytes.bytes, known->bytes.length) == 0)
            *found = known;
    return status;
}

static int add_stage(struct input *input, const struct codec *codec, struct error *error) {
    if (codec->lack)
        return error_at(error, ENOTSUP, input->name, 0, "it is compressed with %s, and %s", codec->name, codec->lack);
    void *state = codec->open(input->encoding);
    if (!state && codec == &text_codec && errno == EINVAL)
        return error_set(error, EINVAL, "--encoding: '%s' is unknown; `iconv --list` shows the names", input->encoding);
    if (!state)
        return error_no_memory(error);
    *++input->last = (struct stage){.codec = codec, .state = state};
    return 0;
}

static int add_stages(struct input *input, const struct input_source *source, struct error *error) {
    const struct signature *signature;
    int status = find_signature(input, &signature, error);
    if (status == 0 && signature && !signature->encoding) {
        status = add_stage(input, signature->codec, error);
        if (status == 0)
            status = find_signature(input, &signature, error);
    }
    if (status < 0)
        return status;
    bool marked = signature && signature->encoding;
    const char *encoding = marked ? signature->encoding : source->encoding;
    if (encoding && strcasecmp(encoding, "UTF-8") != 0 && strcasecmp(encoding, "UTF8") != 0)
        input->encoding = encoding;
    if (source->verbatim)
        return 0;
    input->last->taken = marked ? signature->bytes.length : 0;
    return input->encoding ? add_stage(input, &text_codec, error) : 0;
}

int input_open(struct input **opened, const struct input_source *source, struct error *error) {
    struct input *input = calloc(1, sizeof *input);
    *opened = NULL;
    if (!input)
        return error_no_memory(error);
    *input = (struct input){.name = source->name, .descriptor = -1, .last = input->stages};
    int status = open_source(input, source, error);
    if (status == 0)
        status = add_stages(input, source, error);
    struct span head;
    if (status == 0)
        status = input_look_ahead(input, HEAD_SIZE, &head, error);
    if (status < 0)
        input_close(input);
    else
        *opened = input;
    return status;
}

void input_close(struct input *input) {
    if (!input)
        return;
    for (struct stage *stage = input->stages; stage <= input->last; stage++) {
        if (stage->codec)
            stage->codec->close(stage->state);
        free(stage->ahead.items);
    }
    if (input->owns_descriptor)
        close(input->descriptor);
    free(input);
}

int input_look_ahead(struct input *input, size_t size, struct span *ahead, struct error *error) {
    int status = stage_fill(input, input->last, size, error);
    *ahead = stage_ahead(input->last);
    input->head = (struct span){ahead->bytes, ahead->length < HEAD_SIZE ? ahead->length : HEAD_SIZE};
    if (ahead->length > size)
        ahead->length = size;
    return status;
}

static size_t take_ahead(struct stage *stage, char *buffer, size_t size) {
    struct span ahead = stage_ahead(stage);
    size_t length = ahead.length < size ? ahead.length : size;
    memcpy(buffer, ahead.bytes, length);
    stage->taken += length;
    return length;
}

ssize_t input_read(struct input *input, char *buffer, size_t size, struct error *error) {
    struct stage *stage = input->last;
    size_t filled = take_ahead(stage, buffer, size);
    while (filled < size && !stage->ended) {
        /* A codec cannot write part of a character, so the last few bytes wait behind the head. */
        bool cramped = size - filled < CHARACTER_SIZE;
        if (cramped)
            stage->taken = stage->ahead.count = stage->ahead.capacity - CHARACTER_SIZE;
        char *place = cramped ? stage->ahead.items + stage->taken : buffer + filled;
        ssize_t length = stage_make(input, stage, place, cramped ? CHARACTER_SIZE : size - filled, error);
        if (length < 0)
            return length;
        stage->ended = !length;
        if (cramped)
            stage->ahead.count += (size_t)length;
        filled += cramped ? take_ahead(stage, buffer + filled, size - filled) : (size_t)length;
    }
    return (ssize_t)filled;
}

struct span input_head(const struct input *input) {
    return input->head;
}

const char *input_encoding(const struct input *input) {
    return input->encoding;
}

bool input_extent(const struct input *input, struct input_extent *extent) {
    *extent = (struct input_extent){
        .descriptor = input->descriptor,
        .start = input->start + input->position - stage_ahead(input->last).length,
        .end = input->start + input->size,
    };
    return input->regular && input->last == input->stages && !input->last->ended && extent->start < extent->end;
}

struct input_identity input_identity(const struct input *input) {
    return input->identity;
}

uint64_t input_position(const struct input *input) {
    return input->position;
}

uint64_t input_size(const struct input *input) {
    return input->size;
}
