/* Running the user's build command in a copy of a commit. */
#ifndef STINT_HISTORY_BUILD_H
#define STINT_HISTORY_BUILD_H

#include "experiment/runner.h"
#include "history/git.h"

struct builder {
    struct repository repository;
    const char *command;                    /* NULL where there is nothing to build */
    const struct runner_settings *settings; /* for --show-output */
    struct text log;                        /* the last lines of the last build, unless those were shown */
};

/* Where the commands run in a copy: at the place where the user stands in the checkout. */
struct file_path builder_folder(const struct builder *builder, const char *copy);

/* `name` is for messages. Returns -ENOEXEC if the commit does not build, and another failure if that is not its fault.
 */
int builder_run(struct builder *builder, const char *copy, const char *name, struct error *error);

/* Prints a build's last lines on standard error. */
void build_log_show(const struct text *log);

#endif
