#include "profile/distribution.h"

#include <math.h>

void moments_add(struct moments *moments, double value, uint64_t times) {
    struct wide sum = times == 1 ? wide_of(value) : wide_multiply(wide_of(value), wide_of_integer(times));
    moments_merge(moments, &(struct moments){times, sum, wide_multiply(sum, wide_of(value))});
}

void moments_merge(struct moments *into, const struct moments *from) {
    if (from->count == 0 && from->sum.high == 0)
        return;
    into->count += from->count;
    into->sum = wide_add(into->sum, from->sum);
    into->squares = wide_add(into->squares, from->squares);
}

struct moments moments_without(const struct moments *whole, const struct moments *part) {
    if (part->count >= whole->count)
        return (struct moments){0};
    return (struct moments){whole->count - part->count, wide_subtract(whole->sum, part->sum),
                            wide_subtract(whole->squares, part->squares)};
}

/* One step of refinement makes the mean of equal samples that very sample. */
static struct wide moments_wide_mean(const struct moments *moments) {
    struct wide count = wide_of_integer(moments->count), rough = wide_of(moments->sum.high / count.high);
    if (!isfinite(rough.high))
        return rough;
    struct wide rest = wide_subtract(moments->sum, wide_multiply(rough, count));
    return wide_add(rough, wide_of(rest.high / count.high));
}

double moments_mean(const struct moments *moments) {
    return moments->count > 0 ? moments_wide_mean(moments).high : NAN;
}

double moments_sd(const struct moments *moments) {
    if (moments->count < 2 || !isfinite(moments->squares.high))
        return NAN;
    double spread = wide_subtract(moments->squares, wide_multiply(moments->sum, moments_wide_mean(moments))).high;
    /* Below this lies only the rounding of the sums, as when all samples are equal. */
    double noise = moments->squares.high * 0x1p-104 * fmin((double)moments->count, 0x1p20);
    return spread > noise ? sqrt(spread / (double)(moments->count - 1)) : 0;
}
