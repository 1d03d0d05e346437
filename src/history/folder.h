/* Making, filling and removing folders. */
#ifndef STINT_HISTORY_FOLDER_H
#define STINT_HISTORY_FOLDER_H

#include "base/text.h"

#include <limits.h>

/* A path that was too long is empty, so that whatever uses it fails. */
struct file_path {
    char text[PATH_MAX];
};

struct file_path path_join(const char *folder, const char *name);

/* Also makes the folders above it. */
int folder_make(const char *path, struct error *error);
/* Removes all that is there, as far as it can, and follows no link. */
void folder_remove(const char *path);

/* Replaces the file in one step. */
int file_save(const char *path, const char *bytes, size_t length, struct error *error);
/* Adds all of an open file, or of the one at `path`. Each returns 0 or a negative errno. */
int file_read(int descriptor, struct text *content);
int file_load(const char *path, struct text *content);
/* Copies a file with its permissions, or a link as a link. Anything else is left out. */
int file_copy(const char *from, const char *to, struct error *error);
/* Copies a file, a link or a whole folder to a new name, with permissions and dates, by which make goes. */
int folder_copy(const char *from, const char *to, struct error *error);

/* Whether a program that failed in `folder`, and printed `output`, did so for want of space. */
bool disk_is_full(const char *folder, const char *output);

#endif
