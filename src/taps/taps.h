/* Taps are modules that are loaded into an unchanged program, and record zones for it. tap.h says how to add one. */
#ifndef STINT_TAPS_TAPS_H
#define STINT_TAPS_TAPS_H

#include "arena/arena.h"
#include "base/options.h"
#include "profile/profile.h"

/* For all taps together. */
enum { TAP_LIMIT = 16, TAP_OPTION_LIMIT = 64, TAP_SETTINGS_SIZE = 32768 };

/* Each tap's settings, one after another. All zeros is no tap. */
struct tap_settings {
    _Alignas(max_align_t) char bytes[TAP_SETTINGS_SIZE];
};

/* For a struct option_group whose offset is that of a struct tap_settings. It is filled before main. */
extern struct option_spec tap_options[TAP_OPTION_LIMIT + 1];

/* Whether any of those options was given. */
bool taps_are_wanted(const struct tap_settings *settings);
/* Whether one of them asks for a tap that takes samples. */
bool taps_take_samples(const struct tap_settings *settings);
/* Refuses a tap that this build left out, or that cannot run on this system. */
int taps_check(const struct tap_settings *settings, struct error *error);

/* All zeros is none. */
struct taps {
    size_t count;
    struct tap_use {
        const char *name;
        const char *silence; /* NULL if its module is missing */
        bool samples;
        int held;     /* a descriptor of the tap's, or -1 */
        FILE *module; /* held open where the loader cannot be given its path */
        bool counts;  /* its module is preloaded, and nothing shows a program that lacks it */
    } uses[TAP_LIMIT];
    const char *modules;   /* the start of LD_PRELOAD, with a colon after each; NULL for none */
    struct starts *starts; /* NULL unless one of them counts */
    int starts_file;
    FILE *starts_module;
};

/* Adds the entries that load the taps, which live in `pool`. Returns 0 or -ENOMEM. */
int taps_open(struct taps *taps, const struct tap_settings *settings, text_list *environment, struct pool *pool);
/*
 * Warns of each tap that saw nothing and of each program that they did not reach, and says why. The run then has the
 * first of those programs, and they are forgotten. Returns 0 or -ENOMEM.
 */
int taps_add_notes(const struct taps *taps, struct arena *arena, struct run *run, struct profile *profile);
void taps_close(struct taps *taps);

#endif
