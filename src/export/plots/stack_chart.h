/* Bars that are divided into named parts. */
#ifndef STINT_EXPORT_PLOTS_STACK_CHART_H
#define STINT_EXPORT_PLOTS_STACK_CHART_H

#include "export/chart.h"

enum { STACK_PART_LIMIT = 16, STACK_LIMIT = 512 };

struct stack {
    const char *name;
    double parts[STACK_PART_LIMIT];
};

/* All zeros, with the first three members set, is an empty one. */
struct stack_chart {
    const char *heading, *quantity, *unit;
    struct stack_part {
        const char *name;
        const struct colour *colour;
    } parts[STACK_PART_LIMIT];
    size_t part_count;
    ARRAY(struct stack) stacks;
    const char *remarks[5], *omissions[3]; /* each may be NULL */
    struct pool pool;
};

/* Adds an empty bar, which is valid until the next call. NULL when memory is short. */
struct stack *stack_chart_add(struct stack_chart *chart, const struct text *name);
/* Parts that no bar has stay out of the legend. */
void stack_chart_draw(struct canvas *canvas, const struct stack_chart *chart);
void stack_chart_free(struct stack_chart *chart);

#endif
