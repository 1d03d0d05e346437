/* --functions, in the command. */
#include "taps/tap.h"

#include "base/name_filter.h"
#include "taps/functions/variables.h"

#include <errno.h>
#include <inttypes.h>

enum function_mode { FUNCTIONS_OFF, FUNCTIONS_ALL, FUNCTIONS_HOT };

struct settings {
    enum function_mode mode;
    char include[NAME_FILTER_LIST_SIZE], exclude[NAME_FILTER_LIST_SIZE]; /* all that were given, joined by | */
    uint64_t depth;
};

static int set_function_mode(void *field, const char *const *values, struct error *error) {
    int status = values[0] ? option_choose(values[0], "hot", error) : 0;
    *(enum function_mode *)field = values[0] ? FUNCTIONS_HOT : FUNCTIONS_ALL;
    return status;
}

static int set_depth(void *field, const char *const *values, struct error *error) {
    int status = option_set_count(field, values, error);
    return status == 0 && *(uint64_t *)field == 0 ? error_set(error, EINVAL, "the depth is at least 1") : status;
}

#define AT(field) offsetof(struct settings, field)

static const struct option_spec options[] = {
    {"functions", 0, "[=hot]", set_function_mode, AT(mode),
     "time the functions of a program built with -finstrument-functions; hot times a share of the shortest calls"},
    {"functions-include", 0, "REGEX", name_filter_add, AT(include),
     "time only the functions whose names match; may be repeated"},
    {"functions-exclude", 0, "REGEX", name_filter_add, AT(exclude),
     "leave out the functions whose names match; may be repeated"},
    {"functions-depth", 0, "N", set_depth, AT(depth), "leave out calls that lie deeper than N functions"},
    {0},
};

static void prepare(struct tap_launch *launch, const void *given) {
    const struct settings *settings = given;
    tap_preload_module(launch);
    tap_set_variable(launch, MODE_VARIABLE "=%s", settings->mode == FUNCTIONS_HOT ? "hot" : "all");
    tap_set_variable(launch, INCLUDE_VARIABLE "=%s", settings->include);
    tap_set_variable(launch, EXCLUDE_VARIABLE "=%s", settings->exclude);
    tap_set_variable(launch, DEPTH_VARIABLE "=%" PRIu64, settings->depth);
}

const struct tap tap_functions = {
    .name = "functions",
    .options = options,
    .settings_size = sizeof(struct settings),
    .prepare = prepare,
    .silence = "it called no instrumented function; build it with -finstrument-functions",
};
