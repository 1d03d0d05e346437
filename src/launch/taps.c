#include "launch/taps.h"

const struct option_spec tap_options[] = {{0}};
