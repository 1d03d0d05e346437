/* Parameters, and the cells of their product that a sweep runs. */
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
    const char *formula;      /* NULL, or what computes it in each cell */
    size_t leader;            /* the first parameter that it goes in step with, or itself */
};

struct grid_cell {
    const char **values; /* one for each parameter */
    size_t index;        /* in the whole product, where the last parameter changes fastest */
    size_t transposed;   /* among the cells, if the first parameter changed fastest, as it does in hyperfine */
};

/* All zeros is a grid of one cell. */
struct grid {
    ARRAY(struct parameter) parameters;
    const char *step; /* of -P ranges */
    text_list zips, exclusions;
    ARRAY(struct grid_cell) cells; /* after grid_finish, those that are not left out */
    text_list warnings;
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
size_t grid_transpose(const struct grid *grid, size_t cell);
/* Finds the nearest earlier cell that differs only in this parameter and in those that follow from it. */
bool grid_find_neighbour(const struct grid *grid, size_t cell, size_t parameter, size_t *neighbour);
/* By its name, of `length` bytes. */
bool grid_find_parameter(const struct grid *grid, const char *name, size_t length, size_t *parameter);
/* Whether `text` starts with a parameter's {NAME}, and which. */
bool grid_find_placeholder(const struct grid *grid, const char *text, size_t *parameter);

/* For grid_finish: computes the formulas and applies --exclude. Its result is `cells`. */
int grid_make_cells(struct grid *grid, struct error *error);

#endif
