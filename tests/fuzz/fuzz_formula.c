/* Arithmetic and conditions on a sweep's parameters. */
#include "fuzz.h"

#include "experiment/formula.h"

#include <math.h>
#include <stdlib.h>

static bool look_up(void *context, const char **at, double *value) {
    (void)context;
    if (**at != 'n')
        return false;
    ++*at;
    *value = 3;
    return true;
}

void fuzz_formula(struct span input) {
    char *string = string_of(input);
    const char *at = string;
    double value;
    struct text written = {0};
    if (formula_read(&at, look_up, NULL, &value) && formula_write_value(&written, value))
        REQUIRE(!strchr(text_string(&written), 'e') &&
                fabs(number_parse(text_string(&written), NULL) - value) <= 1e-9 * fabs(value));
    REQUIRE(at <= string + strlen(string));
    at = string;
    formula_read_comparison(&at, look_up, NULL, &(bool){false});
    REQUIRE(at <= string + strlen(string));
    text_finish(&written);
    free(string);
}
