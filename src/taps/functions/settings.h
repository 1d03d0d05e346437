/* What the command's options ask of this tap. */
#ifndef STINT_TAPS_FUNCTIONS_SETTINGS_H
#define STINT_TAPS_FUNCTIONS_SETTINGS_H

#include "arena/layout.h"
#include "taps/taps.h"

struct settings {
    enum name_kind kind;
    uint32_t depth;
    char include[TAP_FILTER_SIZE], exclude[TAP_FILTER_SIZE]; /* regular expressions, or empty */
};

const struct settings *settings_get(void);

/* Whether the filters let the function be timed. `name` is from tap_name_at. */
bool filter_accepts(const struct name *name);

#endif
