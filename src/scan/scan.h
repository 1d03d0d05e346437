/* Logs, other tools' files and saved profiles to a profile. */
#ifndef STINT_SCAN_SCAN_H
#define STINT_SCAN_SCAN_H

#include "base/options.h"
#include "profile/profile.h"
#include "scan/declarations.h"
#include "scan/span.h"

enum take { TAKE_UNSET, TAKE_ALL, TAKE_FIRST, TAKE_LAST, TAKE_SUM };

/* A --pattern or, where `regex` is NULL, a --metric-name for the patterns that follow. */
struct pattern_setting {
    const char *regex, *metric;
};

typedef ARRAY(struct pattern_setting) pattern_list;

/* The --input-unit options. */
struct input_units {
    const char *general;
    text_list of_fields; /* each is FIELD=UNIT */
};

/* All zeros recognises the format and counts every sample. */
struct scan_settings {
    const char *format;
    text_list names, values, labels;
    pattern_list patterns;
    const char *begin, *end, *section, *file_pattern, *expect;
    enum take take;
    uint64_t skip, jobs;
    struct input_units input_units;
    const char *decimal_mark, *encoding;
    bool strict;
    const bool *ignored_statuses; /* not an option: NULL, or for each of the 256 exit statuses whether its runs count */
    size_t slowest_series;        /* not an option: so many series, the first to come, keep their slowest samples */
    declaration_list declarations;
    declaration_list inherited; /* a recipe's, which the others override */
};

/* Their offsets are within struct scan_settings. */
extern const struct option_spec scan_options[];

void scan_settings_free(struct scan_settings *settings);

/* Finds a bad regex, unit or recipe before there is anything to scan. */
int scan_settings_check(const struct scan_settings *settings, struct error *error);

/*
 * Adds files, folders, templates and "-" to `profile`. Each log is a run, and its series get the labels `file` and
 * `run`. A saved profile is added as it is. `settings` may be NULL. Bad lines become the profile's notes.
 * Returns 0 or a negative errno, which is -ENODATA where there was no sample at all.
 */
int scan_paths(struct profile *profile, const struct scan_settings *settings, const char *const *operands, size_t count,
               struct error *error);

/* Takes a saved profile, and frees it also on failure. */
typedef int scan_taker(void *context, const char *name, struct profile *saved, struct error *error);

/* As scan_paths, but each saved profile goes to `take`, so that memory need not hold them all. */
int scan_paths_with(struct profile *profile, const struct scan_settings *settings, const char *const *operands,
                    size_t count, scan_taker *take, void *context, struct error *error);

/* One log that is no file of its own, such as a child's output. Its series get just these labels, and no run is added.
 */
struct scan_stream {
    const char *name;      /* for messages */
    const int *descriptor; /* read from its position to its end; NULL to read `memory` */
    struct span memory;
    const struct label *labels;
    size_t label_count;
    const char *default_name; /* of samples that get none from a pattern; may be NULL */
};

int scan_stream(struct profile *profile, const struct scan_settings *settings, const struct scan_stream *stream,
                struct error *error);

/* A line for each format. */
int scan_list_formats(struct text *out, struct error *error);

/*
 * The regex by which to split a log: that of `settings`, or else that of its format, which is recognised from `head`
 * unless the settings name it. The regex lives in `pool`. Fails where there is none.
 */
int scan_find_section(const struct scan_settings *settings, const char *file_name, struct span head, struct pool *pool,
                      const char **regex, struct error *error);

#endif
