#include "experiment/grid.h"

#include "bench/range.h"
#include "profile/profile.h"

#include <errno.h>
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

/* `parsed` is what reading `range` returned. */
static int add_range(struct grid *grid, struct parameter *parameter, int parsed, const struct range *range,
                     struct error *error) {
    if (parsed < 0)
        return error_set(error, -parsed, "%s: %s", parameter->name, error->message);
    int status = range_expand(range, &parameter->values, GRID_CELL_LIMIT, &grid->pool);
    return status == -E2BIG ? too_many_cells(error) : status < 0 ? error_no_memory(error) : 0;
}

static int set_parameter(void *grid, const char *const *values, struct error *error) {
    const char *equals = strchr(values[0], '=');
    if (!equals || !equals[1])
        return error_set(error, EINVAL, "'%s' is not like NAME=1..8 or NAME=a,b,c", values[0]);
    struct parameter *parameter = add_parameter(grid, values[0], (size_t)(equals - values[0]), error);
    if (!parameter)
        return -EINVAL;
    if (!range_is_intended(equals + 1))
        return add_list(grid, parameter, equals + 1, error);
    struct range range;
    int parsed = range_parse(&range, equals + 1, error);
    return add_range(grid, parameter, parsed, &range, error);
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
    struct range range;
    int parsed = range_from_parts(&range, parameter->first, parameter->last, grid->step, error);
    return add_range(grid, parameter, parsed, &range, error);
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

size_t grid_transpose(const struct grid *grid, size_t cell) {
    size_t transposed = 0;
    for (size_t i = grid->parameters.count; i-- > 0;) {
        size_t values = grid->parameters.items[i].values.count;
        transposed = transposed * values + cell % values;
        cell /= values;
    }
    return transposed;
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
