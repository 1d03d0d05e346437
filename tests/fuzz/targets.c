/* FUZZ_TARGET chooses a target, which is named like its folder in cases/. */
#include "fuzz.h"

#include <stdlib.h>

static const struct {
    const char *name;
    fuzz_target *run;
} targets[] = {
    {"arena", fuzz_arena},     {"formula", fuzz_formula},   {"json", fuzz_json},         {"names", fuzz_names},
    {"options", fuzz_options}, {"profile", fuzz_profile},   {"protocol", fuzz_protocol}, {"recipe", fuzz_recipe},
    {"regex", fuzz_regex},     {"template", fuzz_template}, {"unwind", fuzz_unwind},     {"value", fuzz_value},
};

static fuzz_target *chosen;
static const char *format;

static void scan_format(struct span input) {
    fuzz_scan(input, format);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    (void)argc, (void)argv;
    const char *name = getenv("FUZZ_TARGET");
    struct span rest = span_of(name ? name : "");
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (span_is(rest, targets[i].name))
            chosen = targets[i].run;
    if (span_skip(&rest, "scan-"))
        format = rest.bytes;
    if (format || span_is(rest, "scan"))
        chosen = scan_format;
    if (!chosen)
        fuzz_fail(__FILE__, __LINE__, "FUZZ_TARGET names a folder in tests/fuzz/cases");
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    chosen((struct span){(const char *)data, size});
    return 0;
}

void fuzz_fail(const char *file, int line, const char *what) {
    printf("%s:%d: not so: %s\n", file, line, what);
    fflush(stdout);
    abort();
}

char *string_of(struct span span) {
    char *string = strndup(span.bytes, span.length);
    REQUIRE(string);
    return string;
}

struct span take_part(struct span *rest, char separator) {
    const char *end = memchr(rest->bytes, separator, rest->length);
    struct span part = end ? span_between(rest->bytes, end) : *rest;
    *rest = span_from(*rest, part.length + (end != NULL));
    return part;
}
