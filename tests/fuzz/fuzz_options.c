/* STINT_VIEW: splitting into words, the option parser and each view option's setter. */
#include "fuzz.h"

#include "query/view.h"

#include <stdlib.h>

void fuzz_options(struct span input) {
    char *options = string_of(input);
    struct view view = {0};
    struct error error = {""};
    REQUIRE(view_parse(&view, options, &error) == 0 || error.message[0]);
    view_free(&view);
    free(options);
}
