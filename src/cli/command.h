/* What `main` knows of a command. */
#ifndef STINT_CLI_COMMAND_H
#define STINT_CLI_COMMAND_H

#include "base/options.h"

enum { EXIT_REGRESSION = 1, EXIT_BAD_INPUT = 2, EXIT_UNCLEAR = 3, EXIT_RUN_FAILED = 125 };

struct command {
    const char *name;
    const char *summary;     /* one line */
    const char *usage;       /* what follows "stint NAME"; a line for each form */
    const char *description; /* paragraphs */
    const char *examples;    /* a line for each */
    const struct option_group *options;
    const char *const *common; /* the names of the options that the help shows first, and NULL; or NULL */
    size_t settings_size;      /* the settings start as zeros, so 0 or NULL means the default */
    bool stops_at_operand;     /* the operands are another program's command line */
    int failure_status;        /* 0 for EXIT_BAD_INPUT */
    /* Returns the exit status, or a negative errno with `error` filled. `operands` ends with NULL. */
    int (*run)(void *settings, const char *const *operands, size_t count, struct error *error);
    /* NULL, or what gets the whole command line, once that has been parsed, before `run`. */
    int (*read_line)(void *settings, int argc, char **argv, struct error *error);
    void (*release)(void *settings); /* may be NULL */
};

#endif
