/* The interval of a median, and straight lines that a few wild points do not move. */
#ifndef STINT_BENCH_STATISTICS_H
#define STINT_BENCH_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

enum { LINE_POINT_LIMIT = 32 };

/*
 * Sorts the values, and gives the two between which the true median lies in at least 95% of trials, whatever their
 * distribution. False for fewer than six.
 */
bool median_interval(double *values, size_t count, double *low, double *high);

struct line_point {
    double x, y;
};

struct line_fit {
    double slope, intercept;
    double low, high; /* the slope's 95% interval */
    double quality;   /* R squared */
    double residual;  /* the points' summed distance from the line */
};

/* Theil and Sen's line, through 2 to LINE_POINT_LIMIT points of rising x. */
struct line_fit line_fit(const struct line_point *points, size_t count);

struct line_bend {
    double x, before, after; /* the first x past it, and the two slopes */
};

/* Whether two lines of clearly different slopes describe the points much better than one. */
bool line_find_bend(const struct line_point *points, size_t count, struct line_bend *bend);

/* Evenly spread sizes, from `smallest` to `largest`. Returns how many, at most LINE_POINT_LIMIT. */
size_t line_choose_sizes(size_t smallest, size_t largest, size_t *sizes);

#endif
