/* The setters for common kinds of value. */
#include "base/options.h"

#include <errno.h>
#include <math.h>
#include <string.h>

int option_set_flag(void *field, const char *const *values, struct error *error) {
    (void)values, (void)error;
    *(bool *)field = true;
    return 0;
}

/* The parser has put the number of operands there. */
int option_set_position(void *field, const char *const *values, struct error *error) {
    (void)values, (void)error;
    ++*(size_t *)field;
    return 0;
}

int option_set_text(void *field, const char *const *values, struct error *error) {
    (void)error;
    *(const char **)field = values[0];
    return 0;
}

int option_add_text(void *field, const char *const *values, struct error *error) {
    text_list *list = field;
    for (; *values; values++)
        if (!ARRAY_PUSH(list, *values))
            return error_no_memory(error);
    return 0;
}

int option_set_count(void *field, const char *const *values, struct error *error) {
    const char *digit = values[0];
    uint64_t count = 0;
    for (; *digit >= '0' && *digit <= '9'; digit++)
        if (__builtin_mul_overflow(count, 10, &count) || __builtin_add_overflow(count, *digit - '0', &count))
            return error_set(error, ERANGE, "%s is too large", values[0]);
    if (*digit || digit == values[0])
        return error_set(error, EINVAL, "'%s' is not a whole number of 0 or more", values[0]);
    *(uint64_t *)field = count;
    return 0;
}

/* What follows the finite number that `value` starts with, or NULL. */
static const char *option_read_number(const char *value, double *number) {
    char *end;
    *number = number_parse(value, &end);
    return end != value && isfinite(*number) ? end + strspn(end, " ") : NULL;
}

int option_set_number(void *field, const char *const *values, struct error *error) {
    const char *rest = option_read_number(values[0], field);
    return rest && !*rest ? 0 : error_set(error, EINVAL, "'%s' is not a number", values[0]);
}

int option_set_fraction(void *field, const char *const *values, struct error *error) {
    double number;
    const char *rest = option_read_number(values[0], &number);
    if (!rest || number < 0 || (*rest && strcmp(rest, "%") != 0))
        return error_set(error, EINVAL, "'%s' is not a fraction such as 2%% or 0.02", values[0]);
    if (!*rest && number > 1)
        return error_set(error, EINVAL, "'%s' is ambiguous; for a percentage write %s%%", values[0], values[0]);
    *(double *)field = *rest ? number / 100 : number;
    return 0;
}

int option_set_duration(void *field, const char *const *values, struct error *error) {
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3},   {"µs", 1e3},  {"ms", 1e6},
                 {"s", 1e9}, {"m", 6e10}, {"min", 6e10}, {"h", 36e11}, {"d", 864e11}};
    double number;
    const char *rest = option_read_number(values[0], &number);
    for (size_t index = 0; rest && number >= 0 && index < COUNT_OF(units); index++)
        if (strcmp(rest, units[index].name) == 0 && number * units[index].ns < 0x1p63) {
            *(double *)field = number * units[index].ns;
            return 0;
        }
    return error_set(error, EINVAL, "'%s' is not a duration such as 500ms, 60s or 5m", values[0]);
}

int option_choose(const char *value, const char *choices, struct error *error) {
    int index = 0;
    for (const char *choice = choices; *choice; index++) {
        size_t length = strcspn(choice, "|");
        if (strncmp(choice, value, length) == 0 && value[length] == '\0')
            return index;
        choice += length + (choice[length] == '|');
    }
    return error_set(error, EINVAL, "'%s' is not one of %s", value, choices);
}
