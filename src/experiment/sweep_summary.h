/* A line for each command in each cell that has a good run, as hyperfine's tables have it. */
#ifndef STINT_EXPERIMENT_SWEEP_SUMMARY_H
#define STINT_EXPERIMENT_SWEEP_SUMMARY_H

#include "experiment/grid.h"
#include "profile/given_labels.h"
#include "query/table.h"

struct sweep_summary {
    const struct grid *grid;
    const char *reference; /* NULL, or the name of the command that the others are set against */
    enum view_unit unit;   /* of the Markdown table; the caller may set it */
    bool fastest_first;    /* likewise */
    struct view view;
    struct table table;
    ARRAY(struct row *) rows; /* of `time` */
};

/* Call sweep_summary_free whether or not this succeeds. */
int sweep_summary_make(struct sweep_summary *summary, const struct profile *profile, const struct grid *grid,
                       const char *reference, const struct given_labels *labels, struct error *error);
void sweep_summary_free(struct sweep_summary *summary);

/* Each is an output_writer of a struct sweep_summary. */
int sweep_summary_write_csv(struct text *out, const void *summary, struct error *error);
int sweep_summary_write_markdown(struct text *out, const void *summary, struct error *error);

#endif
