/* A copy of a commit or of the working tree, with its submodules, in a folder of its own. */
#ifndef STINT_HISTORY_CHECKOUT_H
#define STINT_HISTORY_CHECKOUT_H

#include "history/git.h"

/*
 * Each copy is a repository that borrows the user's objects, so that a build may ask git for its version. After a
 * failure the caller removes the folder. -ENODATA says that a submodule lacks the commit that it needs.
 */
int checkout_commit(const struct repository *repository, const char *id, const char *folder, struct profile *notes,
                    struct error *error);
/* The files that git tracks or does not ignore, as they are now. What lies in `scratch` is left out. */
int checkout_working_tree(const struct repository *repository, const char *folder, const char *scratch,
                          struct error *error);

#endif
