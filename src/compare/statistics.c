#include "compare/statistics.h"

#include "base/doubles.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* The regularised incomplete beta function, by the continued fraction of DLMF 8.17.22. `rest` is 1 - x. */
static double incomplete_beta(double x, double rest, double a, double b) {
    if (x > (a + 1) / (a + b + 2))
        return 1 - incomplete_beta(rest, x, b, a);
    double fraction = 1, forward = 1, backward = 0;
    for (int step = 1; step < 100000; step++) {
        double m = floor(step / 2.0);
        double term = x * (step % 2 ? -(a + m) * (a + b + m) : m * (b - m)) / ((a + step - 1) * (a + step));
        backward = 1 / (1 + term * backward);
        forward = 1 + term / forward;
        fraction *= forward * backward;
        if (fabs(forward * backward - 1) < 1e-15)
            break;
    }
    return exp(a * log(x) + b * log(rest) + lgamma(a + b) - lgamma(a) - lgamma(b)) / (a * fraction);
}

double student_tail(double t, double freedom) {
    if (isnan(t) || isnan(freedom))
        return NAN;
    double square = t * t, whole = freedom + square;
    double beyond = isinf(square) ? 0 : incomplete_beta(freedom / whole, square / whole, freedom / 2, 0.5) / 2;
    return t > 0 ? beyond : 1 - beyond;
}

/* The tail is convex above 0, so Newton's steps from there rise to the answer and never pass it. */
double student_critical(double tail, double freedom) {
    double peak = exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(freedom * M_PI), t = 0, step;
    do {
        step = (student_tail(t, freedom) - tail) / (peak * pow(1 + t * t / freedom, -(freedom + 1) / 2));
        t += step;
    } while (step > 1e-10 * t);
    return t;
}

static double log_choose(size_t from, size_t taken) {
    return lgamma((double)from + 1) - lgamma((double)taken + 1) - lgamma((double)(from - taken) + 1);
}

double hypergeometric_tail(size_t hits, size_t marked, size_t drawn, size_t all) {
    double sum = 0;
    for (size_t k = hits; k <= marked && k <= drawn; k++)
        if (drawn - k <= all - marked)
            sum += exp(log_choose(marked, k) + log_choose(all - marked, drawn - k) - log_choose(all, drawn));
    return fmin(sum, 1);
}

static int by_value_pointed_at(const void *left, const void *right) {
    return doubles_compare(*(double *const *)left, *(double *const *)right);
}

int holm_adjust(double *chances, size_t count) {
    double **order = calloc(count + 1, sizeof *order);
    if (!order)
        return -ENOMEM;
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(chances[i]))
            order[tests++] = &chances[i];
    qsort(order, tests, sizeof *order, by_value_pointed_at);
    double highest = 0;
    for (size_t i = 0; i < tests; i++)
        *order[i] = highest = fmax(highest, fmin(1, *order[i] * (double)(tests - i)));
    free(order);
    return 0;
}

static size_t trimmed_from_each_end(size_t count) {
    return count / 5;
}

static double mean_without(double *values, size_t count, size_t cut) {
    if (count == 0)
        return NAN;
    doubles_sort(values, count);
    /* Summed around one of them, so that equal values give exactly that value. */
    double middle = values[count / 2], sum = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += values[i] - middle;
    return middle + sum / (double)(count - 2 * cut);
}

double trimmed_mean(double *values, size_t count) {
    return mean_without(values, count, trimmed_from_each_end(count));
}

/* The spread comes from all values, with those that were trimmed moved to the nearest one that was not. */
static struct estimate estimate_without(double *values, size_t count, size_t cut) {
    struct estimate estimate = {mean_without(values, count, cut), NAN, NAN, .bias = 0};
    if (count < 2)
        return estimate;
    double kept = (double)(count - 2 * cut), sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        double offset = fmin(fmax(values[i], values[cut]), values[count - cut - 1]) - estimate.centre;
        sum += offset;
        squares += offset * offset;
    }
    estimate.freedom = kept - 1;
    estimate.error = sqrt((squares - sum * sum / (double)count) / (kept * estimate.freedom));
    return estimate;
}

struct estimate estimate_one(double *values, size_t count) {
    return estimate_without(values, count, trimmed_from_each_end(count));
}

struct estimate estimate_mean(double *values, size_t count) {
    return estimate_without(values, count, 0);
}

struct estimate estimate_difference(struct estimate before, struct estimate after) {
    double a = before.error * before.error, b = after.error * after.error;
    double freedom = a + b == 0 ? before.freedom + after.freedom
                                : (a + b) * (a + b) / (a * a / before.freedom + b * b / after.freedom);
    return (struct estimate){after.centre - before.centre, sqrt(a + b), freedom, .bias = 0};
}

double trimmed_overlap(double *old, size_t old_count, double *new, size_t new_count) {
    if (!trimmed_from_each_end(old_count) && !trimmed_from_each_end(new_count))
        return 0;
    doubles_sort(old, old_count);
    doubles_sort(new, new_count);
    double rises = 0, pairs = (double)old_count * (double)new_count;
    for (size_t i = 0, below = 0, up_to = 0; i < new_count; i++) {
        while (below < old_count && old[below] < new[i])
            below++;
        while (up_to < old_count && old[up_to] <= new[i])
            up_to++;
        rises += (double)(below + up_to) / 2;
    }
    if (rises == 0 || rises == pairs)
        return 0;
    return erfc(fabs(rises - pairs / 2) / sqrt(pairs * (double)(old_count + new_count + 1) / 6)) / 2;
}

double estimate_margin(struct estimate estimate, double tail) {
    return estimate.bias + estimate.error * student_critical(tail, estimate.freedom);
}

double estimate_test_above(struct estimate estimate, double bound) {
    bound += estimate.bias;
    if (estimate.error == 0)
        return estimate.centre > bound ? 0 : 1;
    return student_tail((estimate.centre - bound) / estimate.error, estimate.freedom);
}

double estimate_test_below(struct estimate estimate, double bound) {
    estimate.centre = -estimate.centre;
    return estimate_test_above(estimate, -bound);
}
