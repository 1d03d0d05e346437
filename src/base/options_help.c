#include "base/options.h"

#include <string.h>

enum { HELP_INDENT = 30, HELP_WIDTH = 100 };

/* Returns the column that it reached. */
static size_t option_describe_name(const struct option_spec *option, struct text *help) {
    if (option->letter)
        text_printf(help, "  -%c, --%s", option->letter, option->name);
    else
        text_printf(help, "      --%s", option->name);
    const char *argument = option->argument ? option->argument : "";
    const char *gap = *argument && *argument != '[' ? " " : "";
    text_printf(help, "%s%s", gap, argument);
    return strlen("  -x, --") + strlen(option->name) + strlen(gap) + strlen(argument);
}

void help_wrap(struct text *help, const char *words, size_t column, size_t indent) {
    for (const char *word = words; *word; word += strspn(word, " \n")) {
        size_t length = strcspn(word, " \n");
        if (column > indent && column + 1 + length > HELP_WIDTH) {
            text_add_char(help, '\n');
            column = 0;
        }
        size_t gap = column <= indent ? indent - column : 1;
        text_repeat(help, " ", gap);
        text_add_bytes(help, word, length);
        column += gap + length;
        word += length;
        if (strncmp(word, "\n\n", 2) == 0) {
            text_add(help, "\n\n");
            column = 0;
        }
    }
    text_add_char(help, '\n');
}

static void option_describe(const struct option_spec *option, struct text *help) {
    size_t column = option_describe_name(option, help);
    help_wrap(help, option->help, column + 2 > HELP_INDENT ? HELP_WIDTH : column, HELP_INDENT);
}

static bool is_listed(const char *const *names, const char *name) {
    while (names && *names && strcmp(*names, name) != 0)
        names++;
    return names && *names;
}

void options_describe(const struct option_group *groups, const char *const *common, struct text *help) {
    text_add(help, common ? "\nCommon options:\n" : "");
    for (const char *const *name = common; name && *name; name++)
        for (const struct option_group *group = groups; group->title; group++)
            for (const struct option_spec *option = group->options; option->name; option++)
                if (option->help && strcmp(option->name, *name) == 0)
                    option_describe(option, help);
    for (const struct option_group *group = groups; group && group->title; group++) {
        if (*group->title)
            text_printf(help, "\n%s:\n", group->title);
        for (const struct option_spec *option = group->options; option->name; option++)
            if (option->help && !is_listed(common, option->name))
                option_describe(option, help);
    }
}
