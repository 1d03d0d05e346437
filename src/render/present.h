/* Showing a profile through a view, for the library and for benchmark programs. */
#ifndef STINT_RENDER_PRESENT_H
#define STINT_RENDER_PRESENT_H

#include "render/layout.h"

/*
 * Writes each -o file, then prints to `stream` unless that is NULL. A file that fails does not stop the rest; the first
 * failure is returned. Warnings go to standard error, as do remarks that the printed format has no place for.
 */
int present_profile(FILE *stream, const struct view *view, const struct profile *profile, struct error *error);
/* Replaces one file, named exactly `path`. */
int present_file(const char *path, enum view_format format, const struct view *view, const struct profile *profile,
                 struct error *error);
/* Refuses, before long work, what present_profile would: a format of the command's, a file that cannot be made. */
int present_check(const struct view *view, struct error *error);
/* The same for one file, named exactly `path`. */
int present_check_file(const char *path, struct error *error);

/* What the command adds to the above. */
struct presentation {
    const struct view *view;
    const struct profile *profile; /* may be NULL unless a format is JSON or goes to `write_other` */
    struct table *table;           /* finished; NULL to have it made from the profile */
    character_width *width;
    const char *program; /* for %e; NULL for the first run's */
    long pid;            /* for %p; 0 for this process */
    /* Writes the formats that need the command, or with `writes_all` every format. */
    int (*write_other)(struct text *out, enum view_format format, const struct terminal *terminal, const void *context,
                       struct error *error);
    bool writes_all;
    bool lacks_stderr; /* descriptor 2 is a file of the program's own, so no warning goes there */
    const void *context;
};

int present(FILE *stream, const struct presentation *presentation, struct error *error);
int present_check_outputs(const struct view *view, struct error *error);

#endif
