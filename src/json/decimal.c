#include "json/decimal.h"

#include "base/text.h"

#include <string.h>

const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* 10^n is 5^n * 2^n, and 5^27 fits a word, so one wide product or quotient holds all that the rounding needs. */
double decimal_round_in_integers(uint64_t digits, int power) {
    uint64_t fives = power_of_five(power < 0 ? -power : power);
    if (power >= 0)
        return (double)((unsigned __int128)digits * fives) * (double)(1U << power);
    int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    unsigned __int128 dividend = (unsigned __int128)(digits << digits_shift) << 62;
    uint64_t divisor = fives << fives_shift, quotient = (uint64_t)(dividend / divisor);
    quotient |= (unsigned __int128)quotient * divisor != dividend;
    uint64_t scale_bits = (uint64_t)(1023 + fives_shift - digits_shift - 62 + power) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)quotient * scale;
}
