/* Files that appear whole or not at all. */
#ifndef STINT_BASE_OUTPUT_FILE_H
#define STINT_BASE_OUTPUT_FILE_H

#include "base/error.h"
#include "base/text.h"

/* Adds the content to `out`, and returns 0 or fills `error`. */
typedef int output_writer(struct text *out, const void *context, struct error *error);

/* Replaces `path` atomically, so a failure keeps the old file. A device or a pipe is written in place. */
int output_file_write(const char *path, output_writer *writer, const void *context, struct error *error);

/*
 * For results that have nowhere else to go: writes a new file, stint-PROGRAM-RUN.json, in `folder`, or else in the one
 * for temporary files or the current one, for which NULL stands too. The file's name goes to the empty `path`.
 */
int output_file_rescue(struct text *path, const char *folder, const char *program, const char *run,
                       output_writer *writer, const void *context, struct error *error);

/* Adds `pattern` to `path` with %p, %e, %t, %h, %r and %% replaced; `program` and `pid` stand for %e and %p. */
int output_path_expand(struct text *path, const char *pattern, const char *program, long pid, struct error *error);

#endif
