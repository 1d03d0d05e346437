#include "bench/range.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Enough for every 64-bit integer. So many digits, shifted by so many places, still fit in 128 bits. */
enum { DIGIT_LIMIT = 19 };

struct decimal {
    __int128 digits;
    int places;
};

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* Returns where the number ends, or NULL. */
static const char *decimal_parse(const char *text, struct decimal *number) {
    bool negative = *text == '-', fraction = false;
    int count = 0;
    *number = (struct decimal){0};
    for (text += negative; count <= DIGIT_LIMIT; text++) {
        if (is_digit(*text)) {
            number->digits = number->digits * 10 + (negative ? '0' - *text : *text - '0');
            number->places += fraction;
            count++;
        } else if (*text == '.' && !fraction && is_digit(text[1])) {
            fraction = true;
        } else {
            return count ? text : NULL;
        }
    }
    return NULL;
}

static bool decimal_parse_whole(const char *text, struct decimal *number) {
    const char *end = decimal_parse(text, number);
    return end && !*end;
}

static __int128 decimal_in_places(struct decimal number, int places) {
    for (; number.places < places; number.places++)
        number.digits *= 10;
    return number.digits;
}

static const char *decimal_format(struct decimal number, int least_places, struct pool *pool) {
    for (; number.places > least_places && number.digits % 10 == 0; number.places--)
        number.digits /= 10;
    __int128 one = decimal_in_places((struct decimal){1, 0}, number.places);
    __int128 size = number.digits < 0 ? -number.digits : number.digits;
    char text[2 * DIGIT_LIMIT + 4];
    /* With a precision of 0, a zero prints nothing. */
    snprintf(text, sizeof text, "%s%llu%s%.*llu", number.digits < 0 ? "-" : "", (unsigned long long)(size / one),
             number.places ? "." : "", number.places, (unsigned long long)(size % one));
    return pool_copy_text(pool, text, strlen(text));
}

/* The caller has set `multiplies` and `includes_last`. `step_text` is a bare number, or NULL for 1. */
static int range_complete(struct range *range, struct decimal first, struct decimal last, const char *step_text,
                          struct error *error) {
    struct decimal step = {1, 0};
    if (step_text && (!decimal_parse_whole(step_text, &step) || step.digits <= 0))
        return error_set(error, EINVAL, "'%s' is no step for a range: give a number above 0", step_text);
    if (range->multiplies && (step.places || step.digits < 2 || first.digits <= 0))
        return error_set(error, EINVAL, "a factor must be a whole number from 2, and its range must start above 0");
    if (!step_text && (first.places || last.places))
        return error_set(error, EINVAL, "a range with fractions needs a step");
    range->places = (int)fmax(step.places, fmax(first.places, last.places));
    range->first_places = first.places;
    range->step_places = step.places;
    range->first = decimal_in_places(first, range->places);
    range->last = decimal_in_places(last, range->places);
    range->step = range->multiplies ? step.digits : decimal_in_places(step, range->places);
    return range->first > range->last ? error_set(error, EINVAL, "the range is empty: put the lower end first") : 0;
}

bool range_is_intended(const char *text) {
    const char *end = text + (*text == '-'), *start = end;
    while (is_digit(*end) || (*end == '.' && is_digit(end[1]) && !memchr(start, '.', (size_t)(end - start))))
        end++;
    return end > start && strncmp(end, "..", 2) == 0;
}

int range_parse(struct range *range, const char *text, struct error *error) {
    struct decimal first, last;
    const char *rest = decimal_parse(text, &first);
    rest = rest && strncmp(rest, "..", 2) == 0 ? decimal_parse(rest + 2, &last) : NULL;
    if (!rest || !strchr(":+*", *rest))
        return error_set(error, EINVAL, "'%s' is not a range like 1..8, 0..100:25, 1..64:x2, 0..100+25 or 1..64*2",
                         text);
    bool has_x = strncmp(rest, ":x", 2) == 0;
    *range = (struct range){.multiplies = has_x || *rest == '*', .includes_last = *rest != ':'};
    return range_complete(range, first, last, *rest ? rest + 1 + has_x : NULL, error);
}

int range_from_parts(struct range *range, const char *first, const char *last, const char *step, struct error *error) {
    struct decimal low, high;
    if (!decimal_parse_whole(first, &low) || !decimal_parse_whole(last, &high))
        return error_set(error, EINVAL, "a range needs two numbers, not '%s' and '%s'", first, last);
    *range = (struct range){.multiplies = step && *step == 'x'};
    range->keeps_zeros = !range->multiplies;
    return range_complete(range, low, high, step ? step + range->multiplies : NULL, error);
}

int range_expand(const struct range *range, text_list *values, size_t limit, struct pool *pool) {
    int places = range->first_places;
    for (__int128 value = range->first;;) {
        if (values->count >= limit)
            return -E2BIG;
        const char *text =
            decimal_format((struct decimal){value, range->places}, range->keeps_zeros ? places : 0, pool);
        if (!text || !ARRAY_PUSH(values, text))
            return -ENOMEM;
        /* In hyperfine a sum has the places of its longer term, but 0 plus the step is just the step. */
        if (value == 0 || places < range->step_places)
            places = range->step_places;
        if (range->multiplies ? value <= range->last / range->step : range->step <= range->last - value)
            value = range->multiplies ? value * range->step : value + range->step;
        else if (range->includes_last && value < range->last)
            value = range->last;
        else
            return 0;
    }
}
