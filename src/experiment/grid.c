#include "experiment/grid.h"

#include "profile/profile.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char name_characters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.";

static int too_many_cells(struct error *error) {
    return error_set(error, E2BIG, "a sweep can have at most %d cells", GRID_CELL_LIMIT);
}

static struct parameter *add_parameter(struct grid *grid, const char *name, size_t length, struct error *error) {
    static const char prefix[] = "param.";
    if (length == 0 || strspn(name, name_characters) < length) {
        error_set(error, EINVAL, "'%.*s' is no name for a parameter: use letters, digits and _", (int)length, name);
        return NULL;
    }
    if (grid->parameters.count == GRID_PARAMETER_LIMIT) {
        error_set(error, E2BIG, "a sweep can have at most %d parameters", GRID_PARAMETER_LIMIT);
        return NULL;
    }
    char *label = pool_allocate(&grid->pool, sizeof prefix + length);
    if (!label) {
        error_no_memory(error);
        return NULL;
    }
    name = memcpy(stpcpy(label, prefix), name, length);
    for (size_t i = 0; i < grid->parameters.count; i++)
        if (strcmp(grid->parameters.items[i].name, name) == 0) {
            error_set(error, EINVAL, "the parameter %s is given twice", name);
            return NULL;
        }
    bool taken = label_is_automatic(name) || strcmp(name, "status") == 0 || strcmp(name, "command") == 0;
    if (!ARRAY_PUSH(&grid->parameters, (struct parameter){.name = name, .label = taken ? label : name})) {
        error_no_memory(error);
        return NULL;
    }
    return &grid->parameters.items[grid->parameters.count - 1];
}

static int add_value(struct grid *grid, struct parameter *parameter, struct text *value, struct error *error) {
    if (parameter->values.count == GRID_CELL_LIMIT)
        return too_many_cells(error);
    const char *copy = value->failure ? NULL : pool_copy_text(&grid->pool, text_string(value), value->length);
    text_clear(value);
    return copy && ARRAY_PUSH(&parameter->values, copy) ? 0 : error_no_memory(error);
}

/* Values between commas; \, and \\ stand for a comma and a backslash. */
static int add_list(struct grid *grid, struct parameter *parameter, const char *list, struct error *error) {
    struct text value = {0};
    int status = 0;
    for (const char *at = list; status == 0; at++) {
        if (*at == '\\' && (at[1] == ',' || at[1] == '\\'))
            text_add_char(&value, *++at);
        else if (*at && *at != ',')
            text_add_char(&value, *at);
        else
            status = add_value(grid, parameter, &value, error);
        if (!*at)
            break;
    }
    text_finish(&value);
    return status;
}

/* A decimal number as a whole number of its last place, so that steps add up exactly. */
struct decimal {
    __int128 digits;
    int places;
};

/* Returns where it ends, or NULL. */
static const char *parse_decimal(const char *text, struct decimal *number) {
    bool negative = *text == '-', fraction = false;
    int count = 0;
    *number = (struct decimal){0};
    for (text += negative; count <= 18; text++) {
        if (*text >= '0' && *text <= '9') {
            number->digits = number->digits * 10 + (negative ? '0' - *text : *text - '0');
            number->places += fraction;
            count++;
        } else if (*text == '.' && !fraction && text[1] >= '0' && text[1] <= '9') {
            fraction = true;
        } else {
            return count ? text : NULL;
        }
    }
    return NULL;
}

static __int128 in_places(struct decimal number, int places) {
    for (; number.places < places; number.places++)
        number.digits *= 10;
    return number.digits;
}

static void write_decimal(struct text *out, struct decimal number) {
    for (; number.places > 0 && number.digits % 10 == 0; number.places--)
        number.digits /= 10;
    __int128 one = in_places((struct decimal){1, 0}, number.places), size = number.digits;
    if (size < 0) {
        text_add_char(out, '-');
        size = -size;
    }
    text_printf(out, "%lld", (long long)(size / one));
    if (number.places)
        text_printf(out, ".%0*lld", number.places, (long long)(size % one));
}

static bool parse_whole_decimal(const char *text, struct decimal *number) {
    const char *end = parse_decimal(text, number);
    return end && !*end;
}

/* `step_text` is NULL for 1, a number to add, or xN for a factor. */
static int add_range(struct grid *grid, struct parameter *parameter, struct decimal first, struct decimal last,
                     const char *step_text, struct error *error) {
    struct decimal step = {1, 0};
    bool multiplies = step_text && *step_text == 'x';
    if (step_text && (!parse_whole_decimal(step_text + multiplies, &step) || step.digits <= 0))
        return error_set(error, EINVAL, "'%s' is no step: give a number above 0, or a factor such as x2", step_text);
    if (multiplies && (step.places || step.digits < 2 || first.digits <= 0))
        return error_set(error, EINVAL, "a factor must be a whole number from 2, and its range must start above 0");
    if (!step_text && (first.places || last.places))
        return error_set(error, EINVAL, "the range of %s has fractions, so it needs a step", parameter->name);
    int places = (int)fmax(step.places, fmax(first.places, last.places)), status = 0;
    __int128 at = in_places(first, places), end = in_places(last, places);
    if (at > end)
        return error_set(error, EINVAL, "the range of %s is empty: put the lower end first", parameter->name);
    struct text value = {0};
    while (status == 0 && at <= end) {
        write_decimal(&value, (struct decimal){at, places});
        status = add_value(grid, parameter, &value, error);
        if (multiplies && at > end / step.digits)
            break;
        at = multiplies ? at * step.digits : at + in_places(step, places);
    }
    text_finish(&value);
    return status;
}

static int set_parameter(void *grid, const char *const *values, struct error *error) {
    const char *equals = strchr(values[0], '=');
    if (!equals || !equals[1])
        return error_set(error, EINVAL, "'%s' is not like NAME=1..8 or NAME=a,b,c", values[0]);
    struct parameter *parameter = add_parameter(grid, values[0], (size_t)(equals - values[0]), error);
    if (!parameter)
        return -EINVAL;
    struct decimal first, last;
    const char *end = parse_decimal(equals + 1, &first);
    if (!end || strncmp(end, "..", 2) != 0)
        return add_list(grid, parameter, equals + 1, error);
    end = parse_decimal(end + 2, &last);
    if (!end || (*end && *end != ':'))
        return error_set(error, EINVAL, "'%s' is not a range like 1..8, 0..100:25 or 1..64:x2", equals + 1);
    return add_range(grid, parameter, first, last, *end ? end + 1 : NULL, error);
}

static int set_list(void *grid, const char *const *values, struct error *error) {
    struct parameter *parameter = add_parameter(grid, values[0], strlen(values[0]), error);
    if (!parameter)
        return -EINVAL;
    parameter->pasted = true;
    return add_list(grid, parameter, values[1], error);
}

static int set_scan(void *grid, const char *const *values, struct error *error) {
    struct parameter *parameter = add_parameter(grid, values[0], strlen(values[0]), error);
    if (!parameter)
        return -EINVAL;
    parameter->first = values[1];
    parameter->last = values[2];
    return 0;
}

const struct option_spec grid_options[] = {
    {"param", 0, "NAME=VALUES", set_parameter, 0, "the values of {NAME}: a,b,c or 1..8 or 0..100:25 or 1..64:x2"},
    {"parameter-list", 'L', "NAME VALUES", set_list, 0, "the same for a list, whose values may be several words"},
    {"parameter-scan", 'P', "NAME MIN MAX", set_scan, 0, "the same for a range"},
    {"parameter-step-size", 'D', "STEP", option_set_text, offsetof(struct grid, step), "the step of -P (1)"},
    {0},
};

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Equal values would be one row with twice the runs. */
static int check_distinct(const struct parameter *parameter, struct error *error) {
    size_t count = parameter->values.count;
    const char **sorted = calloc(count, sizeof *sorted);
    if (!sorted)
        return error_no_memory(error);
    memcpy(sorted, parameter->values.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, by_text);
    int status = 0;
    for (size_t i = 1; i < count && status == 0; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            status = error_set(error, EINVAL, "the parameter %s has the value '%s' twice", parameter->name, sorted[i]);
    free(sorted);
    return status;
}

static int expand_scan(struct grid *grid, struct parameter *parameter, struct error *error) {
    struct decimal first, last;
    if (!parse_whole_decimal(parameter->first, &first) || !parse_whole_decimal(parameter->last, &last))
        return error_set(error, EINVAL, "-P %s needs two numbers, not '%s' and '%s'", parameter->name, parameter->first,
                         parameter->last);
    return add_range(grid, parameter, first, last, grid->step, error);
}

int grid_finish(struct grid *grid, size_t commands, struct error *error) {
    size_t cells = commands;
    bool scans = false;
    for (size_t i = 0; i < grid->parameters.count; i++) {
        struct parameter *parameter = &grid->parameters.items[i];
        int status = parameter->first ? expand_scan(grid, parameter, error) : check_distinct(parameter, error);
        if (status < 0)
            return status;
        scans = scans || parameter->first;
        cells *= parameter->values.count;
        if (cells > GRID_CELL_LIMIT)
            return too_many_cells(error);
    }
    return grid->step && !scans ? error_set(error, EINVAL, "-D is the step of -P; with --param, write 0..100:25") : 0;
}

void grid_free(struct grid *grid) {
    for (size_t i = 0; i < grid->parameters.count; i++)
        free(grid->parameters.items[i].values.items);
    free(grid->parameters.items);
    pool_free(&grid->pool);
}

size_t grid_cell_count(const struct grid *grid) {
    size_t cells = 1;
    for (size_t i = 0; i < grid->parameters.count; i++)
        cells *= grid->parameters.items[i].values.count;
    return cells;
}

const char *grid_value(const struct grid *grid, size_t cell, size_t parameter) {
    for (size_t i = parameter + 1; i < grid->parameters.count; i++)
        cell /= grid->parameters.items[i].values.count;
    const text_list *values = &grid->parameters.items[parameter].values;
    return values->items[cell % values->count];
}

bool grid_find_placeholder(const struct grid *grid, const char *text, size_t *parameter) {
    for (*parameter = 0; *text == '{' && *parameter < grid->parameters.count; ++*parameter) {
        const char *name = grid->parameters.items[*parameter].name;
        size_t length = strlen(name);
        if (strncmp(text + 1, name, length) == 0 && text[length + 1] == '}')
            return true;
    }
    return false;
}
