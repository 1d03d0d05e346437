/* Modules that are loaded into an unchanged program, and record zones for it. */
#ifndef STINT_LAUNCH_TAPS_H
#define STINT_LAUNCH_TAPS_H

#include "base/options.h"

struct tap_settings {
    bool openmp, opencl;
};

/* For a struct option_group whose offset is that of a struct tap_settings. */
extern const struct option_spec tap_options[];

#endif
