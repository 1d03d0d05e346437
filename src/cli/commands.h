/* The list of commands, and what is made from it: help, man pages and completions. */
#ifndef STINT_CLI_COMMANDS_H
#define STINT_CLI_COMMANDS_H

#include "cli/command.h"

#define STINT_SUMMARY "where the time goes, how it scales, and whether a change made it slower"
#define STINT_EXAMPLES                                                              \
    "stint run -o profile.json -- ./program\n"                                      \
    "stint report profile.json --flat --sort self --top 10\n"                       \
    "stint sweep --param threads=1..8 './program -j {threads}' --speedup threads\n" \
    "stint scan build.log\n"                                                        \
    "stint compare --run ./old ./new\n"

/* In the order of the help; NULL past the last. */
const struct command *command_at(size_t index);
/* NULL, with a suggestion in `error`, if there is none. */
const struct command *command_find(const char *name, struct error *error);

/* Parses the options, which start at argv[1], and runs the command or prints its help. */
int command_execute(const struct command *command, int argc, char **argv, struct error *error);

/* Adds to `hash` the options that the running command was given, with their values, if their long name `counts`. */
int command_hash_options(uint64_t *hash, bool (*counts)(const char *name), struct error *error);

/* Prints a message for the user on standard error. */
void command_complain(const struct error *error);
/* Gives a failure that followed an interrupt its message and the signal's exit status. Any other `status` stays. */
int command_report_interrupt(int status, const struct error *error);

/* `stint help`, which also prints the man pages and completions. */
extern const struct command command_help;
/* Those that every command has. */
extern const struct option_spec common_options[];

/* For the command, or for stint itself where that is NULL. */
void help_write(struct text *out, const struct command *command);
int help_print(const struct command *command, struct error *error);

/* Finishes text that drains into standard output. */
int command_finish_output(struct text *out, struct error *error);

#endif
