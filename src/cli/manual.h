/* Man pages and completions, made from the commands' own tables. */
#ifndef STINT_CLI_MANUAL_H
#define STINT_CLI_MANUAL_H

#include "cli/command.h"

/* The page of the command, or of stint itself where that is NULL. */
void manual_write(struct text *out, const struct command *command);

#define COMPLETION_SHELLS "bash|zsh|fish"

/* `shell` is an index in COMPLETION_SHELLS. */
void completions_write(struct text *out, int shell);

#endif
