/* What stint asks of git. It only reads the user's repository, and never lets git fetch. */
#ifndef STINT_HISTORY_GIT_H
#define STINT_HISTORY_GIT_H

#include "compare/history.h"
#include "history/folder.h"

/* All paths are absolute. */
struct repository {
    struct file_path git_folder;
    struct file_path common_folder; /* has the objects, which the worktrees of one repository share */
    struct file_path work_tree;     /* empty if there is none */
    struct file_path prefix;        /* from there to the current folder; empty, or it ends with a slash */
};

/*
 * Runs git on the repository, or with NULL on the one around the current folder. What it prints replaces `output`,
 * which may be NULL. Returns -ECHILD, with git's own message, if it exits with a failure, and -EINTR after an
 * interrupt.
 */
int git_run(const struct repository *repository, const char *const *arguments, struct text *output,
            struct error *error);
#define GIT(repository, output, error, ...) git_run(repository, (const char *[]){__VA_ARGS__, NULL}, output, error)

/* The one around the current folder. From here on, interrupts are caught, and no child inherits GIT_DIR or its like. */
int repository_find(struct repository *repository, struct error *error);
/* A submodule's, or another inner one. `work_tree` need not exist. */
int repository_open(struct repository *repository, const char *git_folder, const char *work_tree, struct error *error);

/* In all of these, `owner` keeps the texts and gets the notes. */
int repository_resolve(const struct repository *repository, const char *revision, struct commit *commit,
                       struct profile *owner, struct error *error);
/*
 * The commits of OLD..NEW along first parents, after the parent of the oldest one. `depth` becomes the number of
 * commits before that parent.
 */
int repository_list(const struct repository *repository, const char *range, commit_list *commits, size_t *depth,
                    struct profile *owner, struct error *error);
/* Warns if the commit is the one that is checked out, and the working tree has changes. */
int repository_note_changes(const struct repository *repository, const struct commit *commit, struct profile *owner,
                            struct error *error);

#endif
