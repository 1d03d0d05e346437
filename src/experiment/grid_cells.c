/* From parameters to cells: their product, the values that are computed, and the cells that are left out. */
#include "experiment/formula.h"
#include "experiment/grid.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What the names in a formula stand for. */
struct scope {
    const struct grid *grid;
    const char *const *values; /* NULL to check only the syntax */
    bool has_bare_names;       /* np as well as {np} */
    bool has_names;            /* some parameter was named */
    size_t last_computed;      /* 1 + the last computed parameter that was named */
    size_t not_a_number;       /* 1 + a parameter that was named, and whose value is none */
};

/* Moves past a parameter's name if it starts at `*at`. */
static bool take_name(const struct scope *scope, const char **at, size_t *parameter) {
    size_t length = strcspn(*at, " +-*/%^()<>=!,");
    if (grid_find_placeholder(scope->grid, *at, parameter))
        *at = strchr(*at, '}') + 1;
    else if (scope->has_bare_names && grid_find_parameter(scope->grid, *at, length, parameter))
        *at += length;
    else
        return false;
    return true;
}

static bool look_up(void *context, const char **at, double *value) {
    struct scope *scope = context;
    size_t parameter;
    if (!take_name(scope, at, &parameter))
        return false;
    if (scope->grid->parameters.items[parameter].formula && parameter >= scope->last_computed)
        scope->last_computed = parameter + 1;
    scope->has_names = true;
    *value = scope->values ? number_parse_whole(scope->values[parameter]) : 1;
    scope->not_a_number = isnan(*value) ? parameter + 1 : scope->not_a_number;
    return true;
}

static bool evaluate(struct scope *scope, const char *formula, double *value) {
    return formula_read(&formula, look_up, scope, value) && !*formula;
}

static int warn(struct grid *grid, struct text *warning, struct error *error) {
    const char *copy = pool_copy_text(&grid->pool, text_string(warning), warning->length);
    return text_finish(warning) == 0 && copy && ARRAY_PUSH(&grid->warnings, copy) ? 0 : error_no_memory(error);
}

static bool names_another(const struct grid *grid, size_t own, const char *value) {
    size_t parameter;
    for (const char *at = value; (at = strchr(at, '{')); at++)
        if (grid_find_placeholder(grid, at, &parameter) && parameter != own)
            return true;
    return false;
}

/* A value is a formula only if it names another parameter and is all arithmetic. Any other stays text. */
static int find_formula(struct grid *grid, size_t index, struct error *error) {
    struct parameter *parameter = &grid->parameters.items[index];
    for (size_t i = 0; i < parameter->values.count && !parameter->pasted; i++) {
        const char *value = parameter->values.items[i];
        if (!names_another(grid, index, value))
            continue;
        if (parameter->values.count == 1 && evaluate(&(struct scope){.grid = grid}, value, &(double){0})) {
            parameter->formula = value;
            return 0;
        }
        struct text warning = {0};
        text_printf(&warning, "the value '%s' of %s is taken as it is; only a lone formula such as 2*{np} is computed",
                    value, parameter->name);
        return warn(grid, &warning, error);
    }
    return 0;
}

static int find_formulas(struct grid *grid, struct error *error) {
    int status = 0;
    for (size_t i = 0; i < grid->parameters.count && status == 0; i++)
        status = find_formula(grid, i, error);
    for (size_t i = 0; i < grid->parameters.count && status == 0; i++) {
        const struct parameter *parameter = &grid->parameters.items[i];
        struct scope scope = {.grid = grid};
        if (parameter->formula && evaluate(&scope, parameter->formula, &(double){0}) && scope.last_computed > i)
            status = error_set(error, EINVAL, "the formula of %s uses %s, which must be computed before it",
                               parameter->name, grid->parameters.items[scope.last_computed - 1].name);
    }
    return status;
}

static int refuse_value(const struct scope *scope, const struct parameter *parameter, struct error *error) {
    const struct parameter *all = scope->grid->parameters.items;
    if (scope->not_a_number)
        return error_set(error, EINVAL, "%s=%s: the value '%s' of %s is no number; -L takes a formula as text",
                         parameter->name, parameter->formula, scope->values[scope->not_a_number - 1],
                         all[scope->not_a_number - 1].name);
    struct text place = {0};
    for (size_t i = 0; i < scope->grid->parameters.count; i++)
        if (!all[i].formula)
            text_printf(&place, " %s=%s", all[i].name, scope->values[i]);
    int status = error_set(error, EINVAL, "%s=%s is undefined, or 2^53 or more, for%s", parameter->name,
                           parameter->formula, text_string(&place));
    text_finish(&place);
    return status;
}

/* A value that cannot be computed stays its formula, since the cell may yet be left out. The first says why. */
static int compute(struct grid *grid, const char **values, struct error *error) {
    int status = 0;
    for (size_t i = 0; i < grid->parameters.count; i++) {
        const struct parameter *parameter = &grid->parameters.items[i];
        struct scope scope = {grid, .values = values};
        struct text text = {0};
        double value;
        if (!parameter->formula || !evaluate(&scope, parameter->formula, &value))
            continue;
        if (!formula_write_value(&text, value)) {
            status = status < 0 ? status : refuse_value(&scope, parameter, error);
            continue;
        }
        values[i] = text.failure ? NULL : pool_copy_text(&grid->pool, text.bytes, text.length);
        if (text_finish(&text) < 0 || !values[i])
            return error_no_memory(error);
    }
    return status;
}

/* In a=b, b is a value unless it names a parameter. */
static bool is_formula_of_parameters(const struct scope *scope, const char *text) {
    struct scope syntax = {scope->grid, .has_bare_names = true};
    return evaluate(&syntax, text, &(double){0}) && syntax.has_names;
}

/* NAME=GLOB, NAME!=GLOB or a comparison of numbers. Returns 1 if it holds, else 0 or a negative errno. */
static int test_condition(struct scope *scope, const char *condition, struct error *error) {
    const char *at = condition;
    size_t parameter;
    bool holds;
    if (take_name(scope, &at, &parameter)) {
        bool differs = *at == '!';
        at += differs;
        if (at[0] == '=' && at[1] != '=' && !is_formula_of_parameters(scope, at + 1))
            return (fnmatch(at + 1, scope->values[parameter], 0) == 0) != differs;
    }
    at = condition;
    if (formula_read_comparison(&at, look_up, scope, &holds) && !*at)
        return holds;
    return error_set(error, EINVAL, "--exclude: '%s' is not a condition on parameters, like mode=fast or np*threads>8",
                     condition);
}

/* The same for all its conditions, which lie between commas; \, is a comma. */
static int test_exclusion(struct scope *scope, const char *at, struct error *error) {
    struct text condition = {0};
    int holds = 1;
    do {
        text_clear(&condition);
        for (at += strspn(at, " "); *at && *at != ','; at++)
            text_add_char(&condition, *(at += at[0] == '\\' && at[1] == ','));
        int one = condition.failure ? error_no_memory(error) : test_condition(scope, text_string(&condition), error);
        holds = one < 0 ? one : holds && one;
    } while (holds >= 0 && *at++);
    text_finish(&condition);
    return holds;
}

/* How many values it multiplies the product by. */
static size_t axis_length(const struct grid *grid, size_t parameter) {
    return grid->parameters.items[parameter].leader == parameter ? grid->parameters.items[parameter].values.count : 1;
}

/* From an index of the product to the one with the parameter's next value. */
static size_t axis_stride(const struct grid *grid, size_t parameter) {
    size_t stride = 1;
    for (size_t i = parameter + 1; i < grid->parameters.count; i++)
        stride *= axis_length(grid, i);
    return stride;
}

/* `matches` counts the cells that each exclusion leaves out. */
static int add_cell(struct grid *grid, size_t index, size_t *matches, struct error *error) {
    size_t count = grid->parameters.count, places[GRID_PARAMETER_LIMIT];
    struct grid_cell cell = {pool_allocate(&grid->pool, (count + 1) * sizeof *cell.values), .index = index};
    if (!cell.values)
        return error_no_memory(error);
    for (size_t i = count; i-- > 0; index /= axis_length(grid, i)) {
        places[i] = index % axis_length(grid, i);
        cell.transposed = cell.transposed * axis_length(grid, i) + places[i];
    }
    for (size_t i = 0; i < count; i++)
        cell.values[i] = grid->parameters.items[i].values.items[places[grid->parameters.items[i].leader]];
    int status = compute(grid, cell.values, error);
    bool is_left_out = false;
    for (size_t i = 0; i < grid->exclusions.count && status != -ENOMEM; i++) {
        int holds = test_exclusion(&(struct scope){grid, cell.values, .has_bare_names = true},
                                   grid->exclusions.items[i], error);
        if (holds < 0)
            return holds;
        matches[i] += (size_t)holds;
        is_left_out |= holds;
    }
    if (status < 0 || is_left_out)
        return is_left_out ? 0 : status;
    return ARRAY_PUSH(&grid->cells, cell) ? 0 : error_no_memory(error);
}

/* Closes the gaps that the cells which are left out leave in the transposed order. */
static int renumber(struct grid *grid, size_t product, struct error *error) {
    size_t *before = calloc(product + 1, sizeof *before);
    if (!before)
        return error_no_memory(error);
    for (size_t i = 0; i < grid->cells.count; i++)
        before[grid->cells.items[i].transposed + 1] = 1;
    for (size_t i = 1; i <= product; i++)
        before[i] += before[i - 1];
    for (size_t i = 0; i < grid->cells.count; i++)
        grid->cells.items[i].transposed = before[grid->cells.items[i].transposed];
    free(before);
    return 0;
}

int grid_make_cells(struct grid *grid, struct error *error) {
    size_t product = grid->parameters.count ? axis_length(grid, 0) * axis_stride(grid, 0) : 1;
    size_t *matches = pool_allocate(&grid->pool, (grid->exclusions.count + 1) * sizeof *matches);
    if (!matches)
        return error_no_memory(error);
    int status = find_formulas(grid, error);
    for (size_t index = 0; index < product && status == 0; index++)
        status = add_cell(grid, index, matches, error);
    if (status == 0 && grid->cells.count == 0)
        return error_set(error, EINVAL, "--exclude leaves out every cell");
    for (size_t i = 0; i < grid->exclusions.count && status == 0; i++) {
        if (matches[i])
            continue;
        struct text warning = {0};
        text_printf(&warning, "--exclude '%s' leaves out no cell", grid->exclusions.items[i]);
        status = warn(grid, &warning, error);
    }
    return status < 0 ? status : renumber(grid, product, error);
}

size_t grid_cell_count(const struct grid *grid) {
    return grid->parameters.count ? grid->cells.count : 1;
}

const char *grid_value(const struct grid *grid, size_t cell, size_t parameter) {
    return grid->cells.items[cell].values[parameter];
}

size_t grid_transpose(const struct grid *grid, size_t cell) {
    return grid->parameters.count ? grid->cells.items[cell].transposed : 0;
}

static int by_index(const void *left, const void *right) {
    return order_of(((const struct grid_cell *)left)->index, ((const struct grid_cell *)right)->index);
}

bool grid_find_neighbour(const struct grid *grid, size_t cell, size_t parameter, size_t *neighbour) {
    size_t stride = axis_stride(grid, parameter);
    struct grid_cell wanted = grid->cells.items[cell];
    while (wanted.index / stride % axis_length(grid, parameter) > 0) {
        wanted.index -= stride;
        const struct grid_cell *found = bsearch(&wanted, grid->cells.items, cell, sizeof wanted, by_index);
        if (found) {
            *neighbour = (size_t)(found - grid->cells.items);
            return true;
        }
    }
    return false;
}
