/* Double-word arithmetic, after Dekker and Knuth. */
#include "profile/wide.h"

#include <math.h>
#include <stdint.h>

/* The sum, and exactly what its rounding lost. */
static struct wide wide_exact_sum(double left, double right) {
    double sum = left + right, right_part = sum - left;
    return (struct wide){sum, (left - (sum - right_part)) + (right - right_part)};
}

/* Needs |high| >= |low|. */
static struct wide wide_normalize(double high, double low) {
    double sum = high + low;
    return (struct wide){sum, low - (sum - high)};
}

struct wide wide_of(double value) {
    return (struct wide){value, 0};
}

struct wide wide_of_integer(unsigned __int128 value) {
    if (value >> 53 == 0)
        return wide_of((double)(int64_t)value);
    uint64_t mask = (1ULL << 48) - 1;
    struct wide upper =
        wide_exact_sum((double)(uint64_t)(value >> 96) * 0x1p96, (double)((uint64_t)(value >> 48) & mask) * 0x1p48);
    return wide_add(upper, wide_of((double)((uint64_t)value & mask)));
}

struct wide wide_add(struct wide left, struct wide right) {
    struct wide highs = wide_exact_sum(left.high, right.high), lows = wide_exact_sum(left.low, right.low);
    if (!isfinite(highs.high))
        return wide_of(highs.high);
    struct wide sum = wide_normalize(highs.high, highs.low + lows.high);
    return wide_normalize(sum.high, sum.low + lows.low);
}

struct wide wide_subtract(struct wide left, struct wide right) {
    return wide_add(left, (struct wide){-right.high, -right.low});
}

struct wide wide_multiply(struct wide left, struct wide right) {
    double product = left.high * right.high;
    __asm__("" : "+g"(product)); /* so that no compiler fuses it into a later addition */
    if (!isfinite(product))
        return wide_of(product);
    double lost = fma(left.high, right.high, -product);
    return wide_normalize(product, lost + (left.high * right.low + left.low * right.high));
}
