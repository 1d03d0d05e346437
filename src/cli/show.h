/* How every command shows its results: the printed view, the -o files, and the notes. */
#ifndef STINT_CLI_SHOW_H
#define STINT_CLI_SHOW_H

#include "render/present.h"

struct comparison;

/* Call before long work: refuses options that contradict each other, and -o files that cannot be made. */
int show_check(const struct view *view, struct error *error);
/* Refuses an -o file that is one of the inputs. A NULL among those is passed over. */
int show_check_inputs(const struct view *view, const char *const *inputs, size_t count, struct error *error);

/* For struct scan_settings: how many of a log's series have to keep their slowest samples. */
size_t show_slowest_series(const struct view *view);

/* Writes each -o file, then prints to `stream` unless that is NULL. Warnings go to standard error. */
int show_profile(FILE *stream, const struct view *view, const struct profile *profile, struct error *error);

/* Writes table, Markdown, CSV, TSV and JSON for a command whose results are not a profile's rows. */
typedef int show_writer(struct text *out, enum view_format format, const struct terminal *terminal, const void *context,
                        struct error *error);

/* All zeros is what show_profile does. */
struct show_extras {
    const char *program;                 /* for %e; NULL for the first run's */
    long pid;                            /* for %p; 0 for this process */
    const char *suffix;                  /* NULL, or what goes before each -o file's extension */
    const struct comparison *comparison; /* handed to the exports */
    show_writer *write;
    const void *context;
};

int show_with(FILE *stream, const struct view *view, const struct profile *profile, const struct show_extras *extras,
              struct error *error);

/* Many profiles, one at a time. Only their table is kept, unless a format needs the whole merged profile. */
struct show {
    const struct view *view;
    bool merges;
    struct profile merged;
    struct table table;
};

/* Call show_free whether or not these succeed. */
int show_begin(struct show *show, const struct view *view, struct error *error);
/* Takes the profile, and frees it also on failure. */
int show_take(struct show *show, struct profile *profile, struct error *error);
int show_finish(struct show *show, FILE *stream, struct error *error);
void show_free(struct show *show);

#endif
