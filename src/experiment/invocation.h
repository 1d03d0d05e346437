/* A command with {NAME} in it becomes arguments and environment, in which a parameter's value is never code. */
#ifndef STINT_EXPERIMENT_INVOCATION_H
#define STINT_EXPERIMENT_INVOCATION_H

#include "experiment/grid.h"

/* Both end with NULL. `arguments` is NULL where there is nothing to run. */
struct invocation {
    const char *const *arguments, *const *environment;
    size_t given_variables; /* the entries after so many are stint's own */
};

/* One cell of a grid. What is made from it lives in `pool`. */
struct substitution {
    const struct grid *grid;
    size_t cell;
    struct pool *pool;
};

/* `template` with the values as they are; NULL when memory is short. */
const char *substitute(const struct substitution *substitution, const char *template);

/*
 * `template` with those values of -L in it that are plain words or all of it; the other placeholders stay. The
 * functions below take the result. NULL when memory is short.
 */
const char *paste_words(const struct substitution *substitution, const char *template);

/* The first word of `template` with the values in it; NULL if it has none. */
const char *invocation_program(const struct substitution *substitution, const char *template);

/* False for a program with plain words after it, which runs the same without a shell's start-up time. */
bool invocation_needs_shell(const struct substitution *substitution, const char *template);

/* `shell` is a command that takes -c, or NULL for none. `environment` has templates of NAME=VALUE. */
int invocation_make(struct invocation *invocation, const struct substitution *substitution, const char *template,
                    const char *shell, const text_list *environment, struct error *error);

/* Each adds entries that end with NULL, and returns 0 or -ENOMEM. */
int invocation_add_arguments(struct invocation *invocation, const char *const *entries, struct pool *pool);
int invocation_add_environment(struct invocation *invocation, const char *const *entries, struct pool *pool);

/* A line that a shell would run the same, without stint's own variables. */
void invocation_write(struct text *out, const struct invocation *invocation);

bool invocation_equals(const struct invocation *left, const struct invocation *right);

#endif
