/* --heap, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {{0}};

const struct tap tap_heap = {.name = "heap", .options = options, .settings_size = sizeof(bool)};
