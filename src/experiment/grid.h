/* Parameters, and the cells of their product. */
#ifndef STINT_EXPERIMENT_GRID_H
#define STINT_EXPERIMENT_GRID_H

#include "base/options.h"

enum { GRID_CELL_LIMIT = 100000, GRID_PARAMETER_LIMIT = 100 };

struct parameter {
    const char *name;
    const char *label; /* the name, or "param.NAME" where that is one of stint's own labels */
    text_list values;
    bool pasted;              /* it came from -L, so plain words are pasted in as hyperfine does */
    const char *first, *last; /* of a -P range, until grid_finish */
};

/* All zeros is a grid of one cell. */
struct grid {
    ARRAY(struct parameter) parameters;
    const char *step; /* of -P ranges */
    struct pool pool;
};

/* Their offsets are within struct grid. */
extern const struct option_spec grid_options[];

/* Call once all options are in. Refuses a grid with too many cells for so many commands. */
int grid_finish(struct grid *grid, size_t commands, struct error *error);
void grid_free(struct grid *grid);

size_t grid_cell_count(const struct grid *grid);
/* The last parameter changes fastest. */
const char *grid_value(const struct grid *grid, size_t cell, size_t parameter);
/* The cell's number if the first parameter changed fastest, as it does in hyperfine. */
size_t grid_transpose(const struct grid *grid, size_t cell);
/* Whether `text` starts with a parameter's {NAME}, and which. */
bool grid_find_placeholder(const struct grid *grid, const char *text, size_t *parameter);

#endif
