/* What the pictures and the exports are about: the rows of a view or of a comparison, as one weighted tree. */
#ifndef STINT_EXPORT_SUBJECT_H
#define STINT_EXPORT_SUBJECT_H

#include "compare/comparison.h"
#include "query/table.h"

/* A path under one set of labels. The labels themselves are a root, which has no path. */
struct branch {
    const struct label_set *labels;
    const struct path *path;
    struct branch *parent, *children, *sibling, *last_child;
    struct row *row;                     /* of the leading metric; NULL if the view shows none */
    const struct comparison_row *change; /* the same in a comparison */
    double self, total;                  /* never negative; `total` is `self` and the children's totals */
    double start;                        /* the totals of all that lies to its left in a flame graph */
    size_t index;                        /* in subject.branches; a parent's is lower */
};

struct subject {
    const struct view *view;
    const struct profile *profile;       /* NULL in a comparison */
    const struct comparison *comparison; /* NULL otherwise */
    struct table table;                  /* empty in a comparison */
    const struct metric *metric;         /* the leading one; NULL where there are no rows */
    ARRAY(struct branch *) branches;
    struct branch *roots, *last_root;
    double total;
    bool has_parts;             /* some rows are parts of a whole, as zones are and commands and benchmarks are not */
    ARRAY(struct label) shared; /* the labels that all rows have alike */
    struct hash_set index;
    struct pool pool;
};

/* Call subject_free whether or not it succeeds. */
int subject_build(struct subject *subject, const struct profile *profile, const struct view *view,
                  const struct comparison *comparison, struct error *error);
/* Completes `self` and sets `total` and `start`. Under --top or --filter that takes a second table. Call it once. */
int subject_weigh(struct subject *subject, struct error *error);
void subject_free(struct subject *subject);

/* NULL if the tree lacks it. */
struct branch *subject_find(const struct subject *subject, const struct label_set *labels, const struct path *path);
/* The notes of the view or the comparison, and the runs behind it. */
const struct profile *subject_facts(const struct subject *subject);
/* The program or the log, where it is known and only one. */
const char *subject_name(const struct subject *subject);
/* Refuses a tree of peaks, say, whose totals mean nothing. */
int subject_check_weights(const struct subject *subject, struct error *error);
/* Whether the weights, rounded to whole numbers, would lose much. */
bool subject_has_fractions(const struct subject *subject);
/* The profile's values of this label: 0, 1, or 2 for more than one. */
size_t subject_count_values(const struct subject *subject, const char *key);

/* A row of a sweep that times a whole command. It overlaps the zones of that command. */
bool row_is_command(const struct row *row);

/* The row of the same names in another table; or NULL. */
struct row *row_twin(struct table *table, const struct row *row);

/* "threads=4, node=storm". */
void name_write_labels(struct text *out, const struct label_set *labels);
/* The path's last names joined with ›, and in brackets the labels that tell it from the subject's other rows, but for
 * the key `except`, which may be NULL. */
void name_write_row(struct text *out, const struct subject *subject, const struct label_set *labels,
                    const struct path *path, const char *except);
/* Its last name, or a root's labels. */
void name_write_branch(struct text *out, const struct branch *branch);

#endif
