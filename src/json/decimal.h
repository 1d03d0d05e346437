/* Digits and a power of ten to the nearest double. */
#ifndef STINT_JSON_DECIMAL_H
#define STINT_JSON_DECIMAL_H

#include <stdint.h>

enum { DECIMAL_EXACT_POWER = 22, DECIMAL_POWER_LIMIT = 27 };

/* Those that a double holds exactly. */
extern const double powers_of_ten[DECIMAL_EXACT_POWER + 1] __attribute__((visibility("hidden")));

/* For a power within DECIMAL_EXACT_POWER of 0. It rounds once. */
static inline double decimal_scale(double number, int64_t power) {
    return power < 0 ? number / powers_of_ten[-power] : number * powers_of_ten[power];
}

/* The rare path of decimal_round. */
double decimal_round_in_integers(uint64_t digits, int power);

/* For a power within DECIMAL_POWER_LIMIT of 0. */
static inline double decimal_round(uint64_t digits, int power) {
    if (__builtin_expect(digits >> 53 == 0 && power >= -DECIMAL_EXACT_POWER && power <= DECIMAL_EXACT_POWER, 1))
        return decimal_scale((double)(int64_t)digits, power);
    return digits ? decimal_round_in_integers(digits, power) : 0;
}

#endif
