#include "scan/recipe.h"

#include "scan/input/input.h"

#include <errno.h>

static const struct option_spec recipe_options[] = {
    {"summary", 0, "TEXT", option_set_text, offsetof(struct recipe, summary), NULL},
    {"recognise", 0, "REGEX", option_set_text, offsetof(struct recipe, recognise), NULL},
    {"recognise-name", 0, "PATTERN", option_set_text, offsetof(struct recipe, recognise_name), NULL},
    {0},
};

_Static_assert(offsetof(struct recipe, settings) == 0, "the scan options' offsets hold for a recipe too");

static const struct option_spec *find_option(const struct option_spec *option, struct span name) {
    while (option->name && !span_is(name, option->name))
        option++;
    return option->name ? option : NULL;
}

/* Takes "--name", "name:" or "name =", and leaves the value. */
static struct span take_name(struct span *line) {
    span_skip(line, "--");
    size_t length = 0;
    while (length < line->length && !strchr(" \t=:", line->bytes[length]))
        length++;
    struct span name = {line->bytes, length};
    *line = span_from(*line, length);
    if (!span_skip(line, ":") && !span_skip(line, "="))
        span_skip(line, " = ");
    *line = span_trim(*line);
    return name;
}

static struct span unquote(struct span value) {
    bool quoted = value.length >= 2 && strchr("'\"", value.bytes[0]) && span_end(value)[-1] == value.bytes[0];
    return quoted ? (struct span){value.bytes + 1, value.length - 2} : value;
}

static int apply_line(struct recipe *recipe, struct span line, struct error *error) {
    if (span_ends(line, " \\")) /* pasted from a shell script */
        line = span_trim((struct span){line.bytes, line.length - 1});
    struct span name = take_name(&line);
    const struct option_spec *option = find_option(scan_options, name);
    if (!option && !(option = find_option(recipe_options, name)))
        return error_set(error, EINVAL,
                         "'%.*s' is not a scan option; a recipe has one on each line, such as "
                         "--pattern REGEX",
                         SPAN_SHOWN(name));
    if (!option->argument != !line.length)
        return error_set(error, EINVAL, "--%s %s", option->name, line.length ? "takes no value" : "needs a value");
    line = unquote(line);
    const char *value = pool_copy_text(&recipe->pool, line.bytes, line.length);
    return value ? option->set((char *)recipe + option->offset, (const char *[]){value, NULL}, error)
                 : error_no_memory(error);
}

int recipe_parse(struct recipe *recipe, const char *name, struct span text, struct error *error) {
    uint64_t number = 1;
    for (struct span line; span_take_line(&text, &line); number++) {
        line = span_trim(line);
        struct error cause;
        int status = line.length && line.bytes[0] != '#' ? apply_line(recipe, line, &cause) : 0;
        if (status < 0)
            return error_at(error, -status, name, number, "%s", cause.message);
    }
    return 0;
}

int recipe_load(struct recipe *recipe, const char *path, struct error *error) {
    struct input *input;
    int status = input_open(&input, &(struct input_source){.name = path}, error);
    if (status < 0)
        return status;
    if (input_head(input).length < HEAD_SIZE)
        status = recipe_parse(recipe, path, input_head(input), error);
    else
        status = error_at(error, E2BIG, path, 0, "too long for a recipe; --as takes a format or a recipe, not a log");
    input_close(input);
    return status;
}

void recipe_free(struct recipe *recipe) {
    scan_settings_free(&recipe->settings);
    pool_free(&recipe->pool);
}

struct scan_settings recipe_under(const struct recipe *recipe, const struct scan_settings *given) {
    const struct scan_settings *own = &recipe->settings;
#define EITHER(field) .field = given->field ? given->field : own->field
#define EITHER_LIST(field) .field = given->field.count ? given->field : own->field
    return (struct scan_settings){
        .format = own->format,
        EITHER_LIST(names),
        EITHER_LIST(values),
        EITHER_LIST(labels),
        EITHER_LIST(patterns),
        EITHER(begin),
        EITHER(end),
        EITHER(section),
        EITHER(file_pattern),
        EITHER(expect),
        EITHER(take),
        EITHER(skip),
        EITHER(jobs),
        EITHER(input_units.general),
        EITHER_LIST(input_units.of_fields),
        EITHER(decimal_mark),
        EITHER(encoding),
        EITHER(strict),
        EITHER(ignored_statuses),
        .declarations = given->declarations,
        .inherited = own->declarations.count ? own->declarations : given->inherited,
    };
}
