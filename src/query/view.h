/* The view options, which are the same in the library, in benchmark programs and on every command. */
#ifndef STINT_QUERY_VIEW_H
#define STINT_QUERY_VIEW_H

#include "base/options.h"
#include "profile/profile.h"
#include "query/plot_options.h"
#include "query/statistic.h"

enum view_format {
    FORMAT_TABLE,
    FORMAT_CSV,
    FORMAT_TSV,
    FORMAT_MARKDOWN,
    FORMAT_LATEX,
    FORMAT_JSON,
    FORMAT_GBENCH,
    /* Only the command writes these. */
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_PDF,
    FORMAT_FOLDED,
    FORMAT_SPEEDSCOPE,
    FORMAT_PPROF,
    FORMAT_COMPRESSED_JSON,
    FORMAT_HYPERFINE,
};

enum { VIEW_COLUMN_LIMIT = STATISTIC_LIMIT - 8 }; /* leaves room for those that a view adds itself */

struct view_output {
    const char *path; /* with its % escapes */
    enum view_format format;
};

/* A label's value matches a glob or, with no glob, is a number from `least` to `most`. */
struct view_condition {
    const char *label, *glob;
    double least, most;
};

struct view_column {
    const char *header, *name;
    const char *metric; /* NULL for the name's main one */
    struct statistic statistic;
};

/* All zeros is the default. It points into the options' own text. A copy may be changed, and is then not freed. */
struct view {
    enum view_format format;
    ARRAY(struct view_output) outputs;
    ARRAY(struct statistic) statistics;
    enum view_unit unit;
    bool flat, total, histogram;
    text_list by, merge, metrics; /* one name in each item */
    ARRAY(struct view_condition) where;
    const char *across;
    const char *filter;
    const char *callers;   /* a name */
    struct statistic sort; /* its name is empty for the default order, and "name" for the order of names */
    uint64_t top;
    uint64_t slowest; /* how many of each row's slowest calls are listed */
    uint64_t depth;   /* 0 for no limit */
    double min_share;
    bool all; /* no table prunes itself; --min-share sets it too */
    ARRAY(struct view_column) columns;
    const char *speedup;          /* the first label of `baseline` */
    ARRAY(struct label) baseline; /* a value is NULL for the label's smallest */
    const char *reference;        /* the command that the others are set against; NULL for the fastest */
    const char *model;            /* a label */
    double predict;               /* a value of it; 0 for none */
    bool weak;
    bool keep_sizes; /* not an option: under --model, the rows of all sizes stay */
    char delimiter;
    const char *missing;
    unsigned digits;
    const char *plot;
    struct plot_options plot_options;
    const char *gbench_context; /* not an option: NULL, or KEY=VALUE,KEY=VALUE for that format's context */
    bool gbench_aggregates;     /* not an option: that format has statistics over the runs in place of them */
    bool keep_ranks;            /* not an option: as --by rank */
    bool keep_intervals;        /* not an option: as --by interval, where there are any */
    bool keep_runs;             /* not an option: fills row.runs */
    bool keep_figures;          /* not an option: for row_figures */
    struct pool pool;
};

/* For a struct option_group whose offset is that of a struct view. */
extern const struct option_spec view_options[];

/* Applies options from one string, such as STINT_VIEW. It may be NULL. */
int view_parse(struct view *view, const char *options, struct error *error);
/* Adds a file as -o does, but in the given format. Returns 0 or -ENOMEM. */
int view_add_output(struct view *view, const char *path, enum view_format format);
/* Whether the view prints, or writes a file, in this format. */
bool view_uses_format(const struct view *view, enum view_format format);
bool view_names(const text_list *names, const char *name);
/* Whether its rows keep the label apart. `run` is that of the label's series, and may be NULL. */
bool view_keeps_label(const struct view *view, const struct run *run, const char *key);
/* Whether the labels meet --where. */
bool view_accepts_labels(const struct view *view, const struct label_set *labels);
/* Whether it says itself which rows of a long table to leave out, if any. */
bool view_chooses_pruning(const struct view *view);
bool view_needs_figures(const struct view *view);
/* The name of an option that was given and that only an SVG or PDF file obeys; or NULL. */
const char *view_name_plot_option(const struct view *view);
/* Whether --speedup or --model names the label. */
bool view_relates_by(const struct view *view, const char *key);
/* Whether --stats or --column names the statistic, or neither is given. */
bool view_shows(const struct view *view, enum statistic_kind kind);
void view_free(struct view *view);

const char *view_format_name(enum view_format format);
/* From the extension; FORMAT_TABLE where that is unknown. */
enum view_format view_format_of_path(const char *path);
/* Refuses a file that would get a plain table although its extension names another format. */
int view_check_extension(const char *path, struct error *error);
bool view_format_needs_command(enum view_format format);
/* Whether it has the tables that people read, with the sentences around them. */
bool view_format_is_for_people(enum view_format format);

#endif
