/* STINT_VIEW: splitting into words, the option parser and each view option's setter. */
#include "fuzz.h"

#include "table/view.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *options = strndup((const char *)data, size);
    struct view view = {0};
    struct error error = {""};
    REQUIRE(view_parse(&view, options, &error) == 0 || error.message[0]);
    view_free(&view);
    free(options);
    return 0;
}
