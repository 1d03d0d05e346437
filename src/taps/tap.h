/*
 * The half of a tap that is in the command. src/taps/NAME/tap.c defines `const struct tap tap_NAME`, and list.h names
 * it. The folder's other C files are the module NAME.so, which records through record/probe.h inside the program.
 */
#ifndef STINT_TAPS_TAP_H
#define STINT_TAPS_TAP_H

#include "base/options.h"

/* For a program that cannot be sampled from within. */
#define SAMPLE_WITH_PERF \
    "Use `perf record --call-graph dwarf -- PROGRAM` (for Go, -g), and then `perf script | stint scan -`"

/* The environment of the programs that are about to start. */
struct tap_launch;

struct tap {
    const char *name;                  /* of its folder, its module and its first option */
    const struct option_spec *options; /* their offsets are within its settings */
    size_t settings_size;              /* they start as zeros, and the tap is wanted once an option has changed them */
    /* Has the module loaded, and passes the settings on to it. It is not called if the module is missing. */
    void (*prepare)(struct tap_launch *launch, const void *settings);
    bool samples;                /* its module takes samples, so the command watches where the threads wait */
    bool needs_lock_free_lookup; /* its module cannot run unless module_lookup_is_lock_free() */
    const char *first_symbol;    /* NULL, or a function that its module must define before any other library does */
    const char *silence;         /* the likely cause, after "--NAME saw nothing in PROGRAM: " */
};

/* The module goes before the user's own LD_PRELOAD. */
void tap_preload_module(struct tap_launch *launch);
/* Puts the module first in a variable that lists a runtime's plug-ins, with colons between them. */
void tap_put_module_in_list(struct tap_launch *launch, const char *variable);
/* Closes the descriptor once the programs are over. Accepts -1. */
void tap_hold_descriptor(struct tap_launch *launch, int descriptor);
/* Takes NAME=VALUE. */
void tap_set_variable(struct tap_launch *launch, const char *format, ...) PRINTF_LIKE(2);

#endif
