#include "scan/printed_step.h"

#include "base/memory.h"

#include <math.h>

enum { SEARCHED_BYTES = 1024 };

/* The digits before any exponent, as a whole number. */
static double digits_of(struct span number) {
    double digits = 0;
    for (size_t at = 0; at < number.length && !is_letter(number.bytes[at]); at++)
        digits = is_digit(number.bytes[at]) ? 10 * digits + (number.bytes[at] - '0') : digits;
    return digits;
}

static bool is_power_of_a_thousand(double ratio) {
    const double tolerance = 1e-9;
    static const double powers[] = {1e-3, 1, 1e3, 1e6, 1e9, 1e12};
    for (size_t i = 0; i < COUNT_OF(powers); i++)
        if (fabs(ratio - powers[i]) < tolerance * powers[i])
            return true;
    return false;
}

double printed_step(struct span text, double value, enum decimal_mark mark) {
    double step = 0;
    text.length = text.length < SEARCHED_BYTES ? text.length : SEARCHED_BYTES;
    for (bool in_word = false; text.length && text.bytes[0] != '\n';) {
        const char *start = text.bytes;
        double number;
        if (!is_digit(*start) || !value_take_number(&text, (struct notation){PLAIN_NUMBER, .mark = mark}, &number))
            text = span_from(text, 1);
        else if (!in_word && number > 0 && is_power_of_a_thousand(fabs(value) / number))
            step = fmax(step, fabs(value) / digits_of(span_between(start, text.bytes)));
        in_word = is_letter(*start);
    }
    return step;
}
