#include "bench/statistics.h"

#include "base/doubles.h"

#include <math.h>

/* The number of values below the median is binomial. */
bool median_interval(double *values, size_t count, double *low, double *high) {
    doubles_sort(values, count);
    double log_chance = -(double)count * M_LN2, tail = exp(log_chance);
    size_t outside = 0;
    while (tail <= 0.025) {
        log_chance += log((double)(count - outside) / (double)(outside + 1));
        tail += exp(log_chance);
        outside++;
    }
    if (outside == 0)
        return false;
    *low = values[outside - 1];
    *high = values[count - outside];
    return true;
}

static void line_score(struct line_fit *fit, const struct line_point *points, size_t count) {
    double mean = 0, missed = 0, total = 0;
    for (size_t i = 0; i < count; i++)
        mean += points[i].y / (double)count;
    for (size_t i = 0; i < count; i++) {
        double miss = points[i].y - fit->intercept - fit->slope * points[i].x;
        fit->residual += fabs(miss);
        missed += miss * miss;
        total += (points[i].y - mean) * (points[i].y - mean);
    }
    fit->quality = total > 0 ? fmax(0, 1 - missed / total) : 0;
}

struct line_fit line_fit(const struct line_point *points, size_t count) {
    double slopes[LINE_POINT_LIMIT * (LINE_POINT_LIMIT - 1) / 2] = {0}, intercepts[LINE_POINT_LIMIT];
    size_t pairs = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; j < count; j++)
            slopes[pairs++] = (points[j].y - points[i].y) / (points[j].x - points[i].x);
    struct line_fit fit = {.slope = doubles_median(slopes, pairs)};
    for (size_t i = 0; i < count; i++)
        intercepts[i] = points[i].y - fit.slope * points[i].x;
    fit.intercept = doubles_median(intercepts, count);

    /* Sen's interval, from the spread of Kendall's statistic. */
    double n = (double)count, width = 1.96 * sqrt(n * (n - 1) * (2 * n + 5) / 18);
    size_t outside = (size_t)fmax(0, round(((double)pairs - width) / 2) - 1);
    fit.low = slopes[outside];
    fit.high = slopes[pairs - 1 - outside];
    line_score(&fit, points, count);
    return fit;
}

static bool line_slopes_differ(const struct line_fit *left, const struct line_fit *right) {
    const double least_change = 0.2;
    return (left->high < right->low || right->high < left->low) &&
           fabs(left->slope - right->slope) > least_change * fmin(fabs(left->slope), fabs(right->slope));
}

bool line_find_bend(const struct line_point *points, size_t count, struct line_bend *bend) {
    enum { LEAST_POINTS = 4 };
    double best = line_fit(points, count).residual / 2;
    bool found = false;
    for (size_t split = LEAST_POINTS; split + LEAST_POINTS <= count; split++) {
        struct line_fit left = line_fit(points, split), right = line_fit(points + split, count - split);
        if (left.residual + right.residual >= best)
            continue;
        best = left.residual + right.residual;
        found = line_slopes_differ(&left, &right);
        *bend = (struct line_bend){points[split].x, left.slope, right.slope};
    }
    return found;
}

/* Code that works on blocks needs whole ones, so every size shares the ends' factors of two, up to a cache line. */
size_t line_choose_sizes(size_t smallest, size_t largest, size_t *sizes) {
    size_t grain = 64;
    while (grain > 1 && ((smallest | largest) % grain || (largest - smallest) / grain < 2))
        grain /= 2;
    size_t grains = (largest - smallest) / grain;
    size_t steps = grains < LINE_POINT_LIMIT ? grains : LINE_POINT_LIMIT - 1;
    sizes[0] = smallest;
    for (size_t i = 1; i <= steps; i++)
        sizes[i] = smallest + (grains / steps * i + grains % steps * i / steps) * grain;
    return steps + 1;
}
