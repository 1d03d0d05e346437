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
    size_t index;
    if (grid_find_parameter(grid, name, length, &index)) {
        error_set(error, EINVAL, "the parameter %s is given twice", name);
        return NULL;
    }
    bool taken = label_is_automatic(name) || strcmp(name, "status") == 0 || strcmp(name, "command") == 0;
    struct parameter parameter = {.name = name, .label = taken ? label : name, .leader = grid->parameters.count};
    if (!ARRAY_PUSH(&grid->parameters, parameter)) {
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
    {"param", 0, "NAME=VALUES", set_parameter, 0,
     "the values of {NAME}: a,b,c or 1..8 or 0..100:25 or 1..64:x2, or a formula such as 120*{np}"},
    {"zip", 0, "NAME,...", option_add_text, offsetof(struct grid, zips), "these parameters go in step"},
    {"exclude", 0, "CONDITION,...", option_add_text, offsetof(struct grid, exclusions),
     "leave out the cells that meet all these, such as mode=exact,n>1000; may be repeated"},
    {"parameter-list", 'L', "NAME VALUES", set_list, 0, "the same for a list, whose values may be several words"},
    {"parameter-scan", 'P', "NAME MIN MAX", set_scan, 0, "the same for a range"},
    {"parameter-step-size", 'D', "STEP", option_set_text, offsetof(struct grid, step), "the step of -P (1)"},
    {0},
};

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* The values that the parameter and those in step with it have at `index`. NULL when memory is short. */
static const char *join_values(struct grid *grid, size_t leader, size_t index) {
    struct text joined = {0};
    for (size_t i = leader; i < grid->parameters.count; i++)
        if (grid->parameters.items[i].leader == leader)
            text_printf(&joined, "%s%s", i > leader ? "', '" : "", grid->parameters.items[i].values.items[index]);
    const char *copy = pool_copy_text(&grid->pool, text_string(&joined), joined.length);
    return text_finish(&joined) < 0 ? NULL : copy;
}

/* Equal values would be one row with twice the runs. */
static int check_distinct(struct grid *grid, size_t leader, struct error *error) {
    const struct parameter *parameter = &grid->parameters.items[leader];
    size_t count = parameter->values.count;
    const char **sorted = pool_allocate(&grid->pool, count * sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        if (!sorted || !(sorted[i] = join_values(grid, leader, i)))
            return error_no_memory(error);
    array_sort(sorted, count, sizeof *sorted, by_text);
    for (size_t i = 1; i < count; i++)
        if (strcmp(sorted[i - 1], sorted[i]) == 0)
            return error_set(error, EINVAL, "the parameter %s has the value '%s' twice", parameter->name, sorted[i]);
    return 0;
}

static int put_in_step(struct grid *grid, size_t one, size_t other, struct error *error) {
    struct parameter *all = grid->parameters.items;
    if (all[one].values.count != all[other].values.count)
        return error_set(error, EINVAL, "--zip: %s has %zu values, but %s has %zu", all[one].name,
                         all[one].values.count, all[other].name, all[other].values.count);
    size_t left = all[one].leader, right = all[other].leader;
    for (size_t i = 0; i < grid->parameters.count; i++)
        if (all[i].leader == left || all[i].leader == right)
            all[i].leader = left < right ? left : right;
    return 0;
}

static int zip(struct grid *grid, const char *names, struct error *error) {
    if (!strchr(names, ','))
        return error_set(error, EINVAL, "--zip: name two parameters or more, as in np,size");
    size_t first = 0, parameter;
    int status = 0;
    for (const char *name = names, *end; status == 0 && name; name = *end ? end + 1 : NULL) {
        end = name + strcspn(name, ",");
        if (!grid_find_parameter(grid, name, (size_t)(end - name), &parameter))
            return error_set(error, EINVAL, "--zip: there is no parameter '%.*s'", (int)(end - name), name);
        first = name == names ? parameter : first;
        status = put_in_step(grid, first, parameter, error);
    }
    return status;
}

static int expand_scan(struct grid *grid, struct parameter *parameter, struct error *error) {
    struct range range;
    int parsed = range_from_parts(&range, parameter->first, parameter->last, grid->step, error);
    return add_range(grid, parameter, parsed, &range, error);
}

int grid_finish(struct grid *grid, size_t commands, struct error *error) {
    bool scans = false;
    int status = 0;
    for (size_t i = 0; i < grid->parameters.count && status == 0; i++) {
        struct parameter *parameter = &grid->parameters.items[i];
        status = parameter->first ? expand_scan(grid, parameter, error) : 0;
        scans = scans || parameter->first;
    }
    if (status == 0 && grid->step && !scans)
        return error_set(error, EINVAL, "-D is the step of -P; with --param, write 0..100:25");
    for (size_t i = 0; i < grid->zips.count && status == 0; i++)
        status = zip(grid, grid->zips.items[i], error);
    size_t cells = commands;
    for (size_t i = 0; i < grid->parameters.count && status == 0; i++) {
        if (grid->parameters.items[i].leader != i)
            continue;
        cells *= grid->parameters.items[i].values.count;
        status = cells > GRID_CELL_LIMIT ? too_many_cells(error) : check_distinct(grid, i, error);
    }
    return status < 0 ? status : grid_make_cells(grid, error);
}

void grid_free(struct grid *grid) {
    for (size_t i = 0; i < grid->parameters.count; i++)
        free(grid->parameters.items[i].values.items);
    free(grid->parameters.items);
    free(grid->zips.items);
    free(grid->exclusions.items);
    free(grid->cells.items);
    free(grid->warnings.items);
    pool_free(&grid->pool);
}

bool grid_find_parameter(const struct grid *grid, const char *name, size_t length, size_t *parameter) {
    for (*parameter = 0; *parameter < grid->parameters.count; ++*parameter) {
        const char *known = grid->parameters.items[*parameter].name;
        if (strncmp(known, name, length) == 0 && !known[length])
            return true;
    }
    return false;
}

bool grid_find_placeholder(const struct grid *grid, const char *text, size_t *parameter) {
    size_t length = *text == '{' ? strspn(text + 1, name_characters) : 0;
    return length && text[length + 1] == '}' && grid_find_parameter(grid, text + 1, length, parameter);
}
