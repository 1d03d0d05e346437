/* Numbers, units and times, as logs have them. */
#include "fuzz.h"

#include "scan/value.h"

#include <math.h>
#include <stdlib.h>

/* Whatever is a plain decimal to libc has to be the very same double here; past 19 digits, or its neighbour. */
static void compare_with_libc(struct span text, double number) {
    char *string = string_of(text), *end = NULL;
    double expected = number_parse(string, &end);
    if (strspn(string, "0123456789.eE+-") == text.length && end == string + text.length)
        REQUIRE(number == expected || (text.length > 19 && nextafter(number, expected) == expected));
    free(string);
}

void fuzz_value(struct span input) {
    const struct notation notations[] = {
        {PLAIN_NUMBER, MARK_POINT, false}, {MILLISECONDS, MARK_UNKNOWN, false}, {KIBIBYTES, MARK_COMMA, true}};
    for (size_t i = 0; i < COUNT_OF(notations); i++) {
        struct value value;
        if (value_parse(input, notations[i], &value) == VALUE_OK) {
            REQUIRE(fabs(value.number) <= VALUE_LIMIT);
            if (i == 0)
                compare_with_libc(input, value.number);
        }
        struct span rest = input;
        if (value_take_number(&rest, notations[i], &value.number))
            REQUIRE(fabs(value.number) <= VALUE_LIMIT && span_end(rest) == span_end(input));
        instant_parse(input, notations[i], &(struct instant){0});
    }
    unit_parse(input, &(struct unit){0});
    value_evident_mark(input);
    value_take_count(&input, &(uint64_t){0});
}
