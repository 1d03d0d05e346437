/* What the user, or a recipe, says that a log's numbers mean. */
#ifndef STINT_SCAN_DECLARATIONS_H
#define STINT_SCAN_DECLARATIONS_H

#include "base/options.h"
#include "profile/profile.h"

#include <regex.h>

enum declared_fact {
    FACT_BETTER,
    FACT_COMBINE,
    FACT_EACH,
    FACT_FIGURE,
    FACT_CATEGORY,
    FACT_OVERLAPS,
    FACT_FAILED,
    FACT_CONTAINS
};

enum { CONTAINER_DEPTH_LIMIT = 32 };

/* One option. It points into the option's text. */
struct declaration {
    enum declared_fact fact;
    const char *subject; /* a metric's name, a regex of names, a label's key or a name; NULL for the main metric */
    size_t length;       /* of the subject */
    const char *glob;    /* of the label's value; or the regex of what a name contains, or NULL for all */
    int choice;
};

typedef ARRAY(struct declaration) declaration_list;

/* The setters of the options, whose field is a declaration_list. */
option_setter declare_better, declare_combine, declare_each, declare_figure, declare_category, declare_overlaps,
    declare_failed, declare_contains;

/* Declarations made ready for use. All zeros is none. */
struct declarations {
    ARRAY(struct prepared_declaration {
        struct declaration given; /* with a subject that ends in NUL */
        regex_t *names;
    }) items;
    struct pool pool;
};

/* Later ones win over earlier ones. */
int declarations_add(struct declarations *declarations, const declaration_list *list, struct error *error);
void declarations_free(struct declarations *declarations);

struct metric declarations_apply_to_metric(const struct declarations *declarations, struct metric metric);
/* Returns 0 or -ENOMEM. */
int declarations_apply_to_series(const struct declarations *declarations, struct profile *profile,
                                 struct series *series);

/* The names that contain `name`, innermost first. Returns how many, up to CONTAINER_DEPTH_LIMIT. */
size_t declarations_find_containers(const struct declarations *declarations, const char *name, const char **containers);
/* Once all sums are known, gives each containing series its children's as `nested`. Returns 0 or -ENOMEM. */
int declarations_nest_containers(const struct declarations *declarations, struct profile *profile);

/* Refuses a declaration, from the index `first` on, that applies to nothing in the profile. */
int declarations_check_use(const struct declarations *declarations, size_t first, const struct profile *profile,
                           struct error *error);

#endif
