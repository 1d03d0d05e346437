/* Modules that are loaded into an unchanged program, and record zones for it. */
#ifndef STINT_TAPS_TAPS_H
#define STINT_TAPS_TAPS_H

#include "arena/arena.h"
#include "arena/places.h"
#include "base/options.h"
#include "profile/profile.h"

enum { TAP_FILTER_SIZE = 8192 };

enum function_mode { FUNCTIONS_OFF, FUNCTIONS_ALL, FUNCTIONS_HOT };

struct tap_settings {
    bool openmp, opencl;
    enum function_mode functions;
    char functions_include[TAP_FILTER_SIZE], functions_exclude[TAP_FILTER_SIZE]; /* all that were given, joined by | */
    uint64_t functions_depth;
};

/* For a struct option_group whose offset is that of a struct tap_settings. */
extern const struct option_spec tap_options[];

/* Whether any of those options was given. */
bool taps_are_wanted(const struct tap_settings *settings);

/* All zeros is none. */
struct taps {
    struct tap_use {
        bool is_wanted, is_missing, lacks_runtime;
        FILE *module; /* held open where the loader cannot be given its path */
    } uses[TAP_COUNT];
};

/* Adds the entries that load the taps, which live in `pool`. Returns 0 or -ENOMEM. */
int taps_open(struct taps *taps, const struct tap_settings *settings, text_list *environment, struct pool *pool);
/* Adds what the taps have to say, and why any saw nothing. `program` may be NULL. Returns 0 or -ENOMEM. */
int taps_add_notes(const struct taps *taps, struct arena *arena, const char *program, struct profile *profile);
void taps_close(struct taps *taps);

/* The path of a file in the folder of modules, which is found from the command's own. False if there is none. */
bool tap_write_path(struct text *path, const char *file);
/* "openmp", which is both the option and the module. */
const char *tap_name(enum tap tap);

#endif
