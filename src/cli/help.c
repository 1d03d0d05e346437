#include "cli/commands.h"
#include "cli/manual.h"

#include <errno.h>
#include <string.h>

static void write_lines(struct text *out, const char *first_prefix, const char *prefix, const char *lines) {
    for (const char *line = lines; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        text_printf(out, "%s%.*s\n", line == lines ? first_prefix : prefix, (int)length, line);
        line += length;
    }
}

static void write_overview(struct text *out) {
    text_add(out, "stint: " STINT_SUMMARY "\n\nUsage: stint COMMAND [OPTION]... [OPERAND]...\n\nCommands:\n");
    const struct command *command;
    for (size_t index = 0; (command = command_at(index)); index++)
        text_printf(out, "  %-9s %s\n", command->name, command->summary);
    text_add(out, "\nExamples:\n");
    write_lines(out, "  ", "  ", STINT_EXAMPLES);
    text_add(out, "\n`stint COMMAND --help` gives a command's options, and `stint --version` the version.\n");
}

void help_write(struct text *out, const struct command *command) {
    if (!command) {
        write_overview(out);
        return;
    }
    char first_prefix[64], prefix[64];
    snprintf(first_prefix, sizeof first_prefix, "Usage: stint %s ", command->name);
    snprintf(prefix, sizeof prefix, "   or: stint %s ", command->name);
    write_lines(out, first_prefix, prefix, command->usage);
    text_add_char(out, '\n');
    help_wrap(out, command->description, 0, 0);
    text_add(out, "\nExamples:\n");
    write_lines(out, "  ", "  ", command->examples);
    options_describe(command->options, command->common, out);
    options_describe((const struct option_group[]){{"Other options", common_options, 0}, {0}}, NULL, out);
}

int help_print(const struct command *command, struct error *error) {
    struct text out = {.stream = stdout};
    help_write(&out, command);
    return command_finish_output(&out, error);
}

struct help_settings {
    bool man;
    const char *shell;
};

static const struct option_spec help_options[] = {
    {"man", 0, NULL, option_set_flag, offsetof(struct help_settings, man), "print the source of the man page"},
    {"completions", 0, COMPLETION_SHELLS, option_set_text, offsetof(struct help_settings, shell),
     "print the completions for a shell"},
    {0},
};

static int run_help(void *context, const char *const *operands, size_t count, struct error *error) {
    const struct help_settings *settings = context;
    const struct command *command = count > 0 ? command_find(operands[0], error) : NULL;
    int shell = settings->shell ? option_choose(settings->shell, COMPLETION_SHELLS, error) : 0;
    if ((count > 0 && !command) || shell < 0)
        return -EINVAL;
    struct text out = {.stream = stdout};
    if (settings->shell)
        completions_write(&out, shell);
    else if (settings->man)
        manual_write(&out, command);
    else
        help_write(&out, command);
    return command_finish_output(&out, error);
}

const struct command command_help = {
    .name = "help",
    .summary = "print help, a man page or a shell's completions",
    .usage = "[--man] [COMMAND]\n--completions " COMPLETION_SHELLS,
    .description = "Prints the help of a command, or the list of commands. An install has the man pages and "
                   "completions already.",
    .examples = "stint help scan\n"
                "stint help --man report | man -l -\n"
                "source <(stint help --completions bash)",
    .options = (const struct option_group[]){{"Options", help_options, 0}, {0}},
    .settings_size = sizeof(struct help_settings),
    .run = run_help,
};
