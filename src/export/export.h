/* Pictures of a profile or a comparison, and the formats of other tools. */
#ifndef STINT_EXPORT_EXPORT_H
#define STINT_EXPORT_EXPORT_H

#include "compare/comparison.h"
#include "query/view.h"

/* Refuses, before long work, options of a figure that no output would show, and formats that this stint lacks. */
int export_check(const struct view *view, struct error *error);

/*
 * Adds a whole file to `out` in a format for which view_format_needs_command holds; pprof's is binary. With a
 * `comparison` it shows that alone, and `profile` may be NULL.
 */
int export_write(struct text *out, enum view_format format, const struct profile *profile, const struct view *view,
                 const struct comparison *comparison, struct error *error);

#endif
