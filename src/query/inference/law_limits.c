/* Curves that no law explains. Some law is always the best, so these ask whether it is any good. */
#include "query/inference/law_data.h"

#include <math.h>

/* Whether a value differs from the point by over a quarter, and by more than the point's noise allows. */
static bool law_is_far(const struct law_point *point, double value) {
    const double least_ratio = 1.25, deviations = 3.5;
    double noise = 1 / (sqrt(point->weight) * point->figure.centre);
    return !(fabs(log(value / point->figure.centre)) <= fmax(log(least_ratio), deviations * noise));
}

bool law_contradicts(const struct law_data *data, const struct law *law, size_t count) {
    for (size_t i = data->count - count; i < data->count; i++)
        if (law_is_far(&data->points[i], law_at(law, data->points[i].size)))
            return true;
    return false;
}

bool law_zigzags(const struct law_data *data) {
    const struct law_point *last = &data->points[data->count - 1], *extreme = data->points;
    int direction = 0, turns = 0;
    double peak = 0;
    for (const struct law_point *point = extreme + 1; point <= last; point++) {
        int step = point->figure.centre > extreme->figure.centre ? 1 : -1;
        if (step != direction && !law_is_far(point, extreme->figure.centre))
            continue;
        peak = fmax(peak, extreme->figure.centre);
        turns += step == -direction && 2 * peak >= last->figure.centre;
        direction = step, extreme = point;
    }
    return turns > 1;
}

/* An exponential is a power of 2^n, so the same search finds it once the sizes stand in for their logarithms. */
bool law_loses_to_exponential(const struct law_data *data, double squares) {
    const double doublings = 16, least_rate = 0.0625; /* over the range, at a rate of 1 */
    const double clear_gain = 6;                      /* a true law loses by so much less than once in 100 times */
    struct law_point *points = data->points, *end = points + data->count;
    for (struct law_point *point = points; point < end; point++)
        point->log_size = doublings * point->size / (end[-1].size - points->size);
    double rival = law_search(data, 0, least_rate, LAW_MOST_EXPONENT).squares;
    for (struct law_point *point = points; point < end; point++)
        point->log_size = log2(point->size);
    return squares - rival > clear_gain * fmax(rival / (double)(data->count - (LAW_LEAST_POINTS - 1)), 1);
}
