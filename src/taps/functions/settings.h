/* What the command's options ask of this tap. */
#ifndef STINT_TAPS_FUNCTIONS_SETTINGS_H
#define STINT_TAPS_FUNCTIONS_SETTINGS_H

#include "base/name_filter.h"
#include "record/probe.h"
#include "taps/functions/variables.h"

struct settings {
    enum probe_kind kind;
    uint32_t depth;
    char include[NAME_FILTER_LIST_SIZE], exclude[NAME_FILTER_LIST_SIZE]; /* regular expressions, or empty */
};

const struct settings *settings_get(void);

/* Whether the filters let the function be timed. */
bool filter_accepts(const struct probe_name *name);

#endif
