/* The formats, and which of them a file is in. */
#ifndef STINT_SCAN_CATALOGUE_H
#define STINT_SCAN_CATALOGUE_H

#include "scan/plan.h"
#include "scan/recipe.h"

extern const struct reader reader_pairs, reader_csv, reader_aligned, reader_jsonl, reader_logfmt, reader_pattern;
/* For lines such as `name: 12.5 ms` among other output. */
extern const struct reader reader_timed_pairs;

/* A recipe, ready for use. */
struct recipe_format {
    const char *name;
    struct recipe recipe;
    struct regex *recogniser;
    struct filter filter; /* for the recogniser */
    char *literals;       /* of the filter; NULL until it is made */
    struct plan plan;     /* made at its first use */
    bool planned;
};

/* How to read one file. */
struct format {
    const struct reader *reader; /* NULL where none fits */
    const struct plan *plan;
    const char *recipe; /* the name of a built-in one, or NULL */
};

struct catalogue {
    struct recipe users_recipe;
    struct plan plan;     /* the settings, over the user's recipe */
    struct format chosen; /* with no reader unless the settings settle it */
    ARRAY(struct recipe_format) recipes;
    struct matcher *matcher;
    ARRAY(char) cleaned;
};

/* Close it whether or not this succeeds. It must stay at its address. */
int catalogue_open(struct catalogue *catalogue, const struct scan_settings *settings, struct error *error);
void catalogue_close(struct catalogue *catalogue);

/* declarations_nest_containers for the user's options and for each recipe that was used. */
int catalogue_nest_containers(const struct catalogue *catalogue, struct profile *profile);

/* Makes `text` a copy as clean_text leaves it, with padding as in a chunk, and finds its prefixes. The copy is valid
 * until the next call. */
int catalogue_clean(struct catalogue *catalogue, struct span *text, bool keeps_prefixes, unsigned *prefixes,
                    struct error *error);

/* The format that the settings name, or else the one that `text`, from the start of a file, is in. Unless it is the
 * `last_try`, the caller will come again with more of the file. */
int catalogue_recognise(struct catalogue *catalogue, const char *path, struct span text, bool last_try,
                        struct format *format, struct error *error);

#endif
