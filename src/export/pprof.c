/* pprof's profile.proto, gzipped: a sample for each path, with its calls, its self time and its labels as tags. */
#include "export/frames.h"
#include "export/gzip.h"
#include "export/writers.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The field numbers of each message. */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_MAPPING, PROFILE_LOCATION, PROFILE_FUNCTION, PROFILE_STRING };
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4, FUNCTION_LINE };

struct encoder {
    struct text profile, message, inner, printable;
    uint64_t string_count;
    struct profile strings;  /* its paths are those that may recur */
    ARRAY(uint64_t) numbers; /* of each of these */
    int failure;
};

static void add_varint(struct text *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        text_add_char(out, (char)(value | 0x80));
    text_add_char(out, (char)value);
}

static void add_integer(struct text *out, unsigned field, uint64_t value) {
    add_varint(out, field << 3);
    add_varint(out, value);
}

/* Moves `content` into a field of `out`. */
static void add_content(struct text *out, unsigned field, struct text *content) {
    add_varint(out, field << 3 | 2);
    add_varint(out, content->length);
    text_add_bytes(out, content->bytes, content->length);
    text_clear(content);
}

/* Returns its number. pprof prints its strings to a terminal as they are. */
static uint64_t add_string(struct encoder *encoder, const char *string) {
    text_add_printable(&encoder->printable, string);
    add_content(&encoder->profile, PROFILE_STRING, &encoder->printable);
    return encoder->string_count++;
}

/* The same, but only once for each string. */
static uint64_t string_number(struct encoder *encoder, const char *string) {
    const struct path *entry = profile_path(&encoder->strings, NULL, string, NULL);
    if (entry && entry->index == encoder->numbers.count && !ARRAY_PUSH(&encoder->numbers, add_string(encoder, string)))
        entry = NULL;
    if (!entry || encoder->failure)
        encoder->failure = -ENOMEM;
    return encoder->failure ? 0 : encoder->numbers.items[entry->index];
}

static void add_type(struct encoder *encoder, const char *name, const char *unit) {
    add_integer(&encoder->message, TYPE_NAME, string_number(encoder, name));
    add_integer(&encoder->message, TYPE_UNIT, string_number(encoder, unit));
    add_content(&encoder->profile, PROFILE_SAMPLE_TYPE, &encoder->message);
}

/* Values are integers, so small numbers are counted in millionths. Returns what to multiply them by. */
static double add_types(struct encoder *encoder, const struct subject *subject) {
    const char *name = subject->metric ? subject->metric->name : "time";
    const char *unit = subject->metric ? subject->metric->unit : UNIT_TIME;
    bool fine = subject_has_fractions(subject);
    struct text fine_unit = {0};
    text_printf(&fine_unit, *unit ? "millionths of %s" : "millionths", unit);
    add_type(encoder, "calls", "count");
    add_type(encoder, name,
             fine                            ? text_string(&fine_unit)
             : strcmp(unit, UNIT_TIME) == 0  ? "nanoseconds"
             : strcmp(unit, UNIT_BYTES) == 0 ? "bytes"
             : *unit                         ? unit
                                             : "count");
    encoder->failure |= text_finish(&fine_unit);
    return fine ? 1e6 : 1;
}

/* The mapping says that the names are all there, or pprof would look for a binary to find them in. */
static void add_frames(struct encoder *encoder, const struct subject *subject, const struct frames *frames) {
    struct text *message = &encoder->message;
    add_integer(message, MAPPING_ID, 1);
    add_integer(message, MAPPING_FILE, string_number(encoder, subject_name(subject)));
    add_integer(message, MAPPING_HAS_FUNCTIONS, true);
    add_content(&encoder->profile, PROFILE_MAPPING, message);
    for (size_t i = 0; i < frames->names.paths.count; i++) {
        const struct path *frame = frames->names.paths.items[i];
        const struct path_position position = frame->position ? *frame->position : (struct path_position){.file = ""};
        add_integer(message, FUNCTION_ID, i + 1);
        add_integer(message, FUNCTION_NAME, add_string(encoder, frame->name));
        add_integer(message, FUNCTION_FILE, string_number(encoder, position.file));
        add_integer(message, FUNCTION_LINE, position.line);
        add_content(&encoder->profile, PROFILE_FUNCTION, message);
        add_integer(&encoder->inner, LINE_FUNCTION, i + 1);
        add_integer(&encoder->inner, LINE_NUMBER, position.line);
        add_integer(message, LOCATION_ID, i + 1);
        add_integer(message, LOCATION_MAPPING, 1);
        add_content(message, LOCATION_LINE, &encoder->inner);
        add_content(&encoder->profile, PROFILE_LOCATION, message);
    }
}

static void add_sample(struct encoder *encoder, const struct frames *frames, const struct branch *branch,
                       double scale) {
    struct text *message = &encoder->message, *inner = &encoder->inner;
    for (const struct branch *frame = branch; frame->path; frame = frame->parent)
        add_varint(inner, frames->of_branch[frame->index] + 1);
    add_content(message, SAMPLE_LOCATION, inner);
    add_varint(inner, branch->row->measures->distribution.moments.count);
    add_varint(inner, (uint64_t)round(branch->self * scale));
    add_content(message, SAMPLE_VALUES, inner);
    for (size_t i = 0; i < branch->labels->count; i++) {
        add_integer(inner, LABEL_KEY, string_number(encoder, branch->labels->items[i].key));
        add_integer(inner, LABEL_TEXT, string_number(encoder, branch->labels->items[i].value));
        add_content(message, SAMPLE_LABEL, inner);
    }
    add_content(&encoder->profile, PROFILE_SAMPLE, message);
}

int pprof_write(struct text *out, const struct subject *subject, struct error *error) {
    struct encoder encoder = {0};
    struct frames frames;
    encoder.failure = frames_build(&frames, subject);
    string_number(&encoder, "");
    double scale = add_types(&encoder, subject);
    add_frames(&encoder, subject, &frames);
    bool fits = subject->total * scale < 0x1p63;
    for (size_t i = 0; fits && !encoder.failure && i < subject->branches.count; i++) {
        const struct branch *branch = subject->branches.items[i];
        if (branch->row && (branch->total > 0 || branch->row->in_total))
            add_sample(&encoder, &frames, branch, scale);
    }
    fits = fits && encoder.profile.length <= INT32_MAX;
    int failure = encoder.failure | (fits ? gzip_move(out, &encoder.profile) : 0);
    failure |= text_finish(&encoder.profile) | text_finish(&encoder.message) | text_finish(&encoder.inner) |
               text_finish(&encoder.printable);
    profile_free(&encoder.strings);
    free(encoder.numbers.items);
    frames_free(&frames);
    if (!fits)
        return error_set(error, ERANGE, "pprof holds neither a total of 2^63 nor a profile of 2 GiB; use speedscope");
    return failure ? error_no_memory(error) : 0;
}
