/* --calls, in the command. */
#include "taps/tap.h"

static const struct option_spec options[] = {{0}};

const struct tap tap_calls = {.name = "calls", .options = options, .settings_size = sizeof(bool)};
