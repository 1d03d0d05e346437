/* The literals that are taken from a regex must let through every line that it matches. */
#include "fuzz.h"

#include "scan/engine/regex.h"

#include <stdlib.h>

enum { PADDING = 128 }; /* as after a chunk, for the vector code */

static void require_passed(const struct regex *regex, struct span line) {
    char *padded = calloc(1, line.length + 1 + PADDING);
    REQUIRE(padded);
    memcpy(padded, line.bytes, line.length);
    padded[line.length] = '\n';
    struct filter filter = {0};
    regex_add_to_filter(regex, &filter);
    struct span rest = {padded, line.length + 1}, passed;
    REQUIRE(filter_take_line(&filter, &rest, &passed));
    free(padded);
}

/* The regex is on the first line. */
void fuzz_regex(struct span input) {
    char *pattern = string_of(take_part(&input, '\n'));
    struct regex *regex = NULL;
    struct error error;
    if (regex_compile(&regex, pattern, "--pattern", &error) == 0) {
        struct matcher *matcher = matcher_new();
        for (struct span line; span_take_line(&input, &line);)
            if (regex_match(regex, matcher, line, &error) > 0)
                require_passed(regex, line);
        matcher_free(matcher);
        regex_free(regex);
    }
    free(pattern);
}
