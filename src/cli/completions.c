#include "cli/commands.h"
#include "cli/manual.h"

#include <string.h>

typedef void option_writer(struct text *out, const struct command *command, const struct option_spec *option);

static void write_options(struct text *out, const struct command *command, option_writer *write) {
    for (const struct option_group *group = command->options; group && group->title; group++)
        for (const struct option_spec *option = group->options; option->name; option++)
            if (option->help)
                write(out, command, option);
    write(out, command, common_options);
}

enum value_kind { VALUE_NONE, VALUE_CHOICE, VALUE_PATH, VALUE_OTHER };

static enum value_kind value_kind(const struct option_spec *option) {
    const char *argument = option->argument;
    if (!argument || argument[0] == '[')
        return VALUE_NONE;
    if (strchr(argument, '|') && !argument[strspn(argument, "abcdefghijklmnopqrstuvwxyz0123456789-.|")])
        return VALUE_CHOICE;
    return strstr(argument, "FILE") || strstr(argument, "DIR") || strstr(argument, "CMD") ? VALUE_PATH : VALUE_OTHER;
}

static void write_choices(struct text *out, const char *choices) {
    for (; *choices; choices++)
        text_add_char(out, (char)(*choices == '|' ? ' ' : *choices));
}

/* For inside single quotes, with a backslash before each of the `special` characters. */
static void write_quoted(struct text *out, const char *text, const char *special) {
    for (; *text; text++) {
        if (strchr(special, *text))
            text_add_char(out, '\\');
        if (*text == '\'')
            text_add(out, "'\\''");
        else
            text_add_char(out, (char)(*text == '\n' ? ' ' : *text));
    }
}

static void write_bash_name(struct text *out, const struct command *command, const struct option_spec *option) {
    (void)command;
    text_printf(out, " --%s", option->name);
}

static void write_bash_value(struct text *out, const struct command *command, const struct option_spec *option) {
    (void)command;
    if (value_kind(option) != VALUE_CHOICE)
        return;
    text_printf(out, "        [[ $previous == --%s ]] && words='", option->name);
    write_choices(out, option->argument);
    text_add(out, "'\n");
}

/* It needs no bash-completion package. Where it offers nothing, bash offers files. */
static void write_bash(struct text *out) {
    const struct command *command;
    text_add(out, "# shellcheck shell=bash\n_stint() {\n"
                  "    local current=$2 previous=$3 options='--help --version' words='' commands='");
    for (size_t index = 0; (command = command_at(index)); index++)
        text_printf(out, index > 0 ? " %s" : "%s", command->name);
    text_add(out, "'\n    COMPREPLY=()\n"
                  "    [[ \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]] && return\n"
                  "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                  "    [[ $COMP_CWORD == 1 || $previous == help ]] && words=$commands\n"
                  "    case ${COMP_WORDS[1]} in\n");
    for (size_t index = 0; (command = command_at(index)); index++) {
        text_printf(out, "    %s)\n        options='", command->name);
        write_options(out, command, write_bash_name);
        text_add(out, "'\n");
        write_options(out, command, write_bash_value);
        text_add(out, "        ;;\n");
    }
    text_add(out, "    esac\n    [[ $current == -* ]] && words=$options\n"
                  "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$current\")\n"
                  "}\ncomplete -o default -F _stint stint\n");
}

static void write_zsh_option(struct text *out, const struct command *command, const struct option_spec *option) {
    (void)command;
    enum value_kind kind = value_kind(option);
    text_add(out, " \\\n        '*'");
    if (option->letter)
        text_printf(out, "{-%c%s,", option->letter, kind == VALUE_NONE ? "" : "+");
    text_printf(out, "--%s%s%s'[", option->name, kind == VALUE_NONE ? "" : "=", option->letter ? "}" : "");
    write_quoted(out, option->help, "\\[]");
    text_add_char(out, ']');
    if (kind == VALUE_CHOICE) {
        text_add(out, ":value:(");
        write_choices(out, option->argument);
        text_add_char(out, ')');
    } else if (kind != VALUE_NONE) {
        text_add_char(out, ':');
        write_quoted(out, option->argument, "\\:");
        text_add(out, kind == VALUE_PATH ? ":_files" : ": ");
    }
    text_add_char(out, '\'');
}

static void write_zsh(struct text *out) {
    const struct command *command;
    text_add(out, "#compdef stint\nlocal -a commands=(\n");
    for (size_t index = 0; (command = command_at(index)); index++) {
        text_printf(out, "    '%s:", command->name);
        write_quoted(out, command->summary, "");
        text_add(out, "'\n");
    }
    text_add(out, ")\nif (( CURRENT == 2 )); then\n    _describe command commands\n    return\nfi\n"
                  "shift words\n(( CURRENT-- ))\ncase $words[1] in\n");
    for (size_t index = 0; (command = command_at(index)); index++) {
        text_printf(out, "%s)\n    _arguments -S", command->name);
        write_options(out, command, write_zsh_option);
        text_printf(out, " \\\n        '%s'\n    ;;\n",
                    command->stops_at_operand  ? "*::command:_normal"
                    : command == &command_help ? ":command:{_describe command commands}"
                                               : "*:file:_files");
    }
    text_add(out, "esac\n");
}

static void write_fish_option(struct text *out, const struct command *command, const struct option_spec *option) {
    static const char *const values[] = {
        [VALUE_NONE] = "", [VALUE_CHOICE] = " -x -a '", [VALUE_PATH] = " -r", [VALUE_OTHER] = " -x"};
    text_printf(out, "complete -c stint -n '__stint_using %s' -l %s", command->name, option->name);
    if (option->letter)
        text_printf(out, " -s %c", option->letter);
    text_add(out, values[value_kind(option)]);
    if (value_kind(option) == VALUE_CHOICE) {
        write_choices(out, option->argument);
        text_add_char(out, '\'');
    }
    text_add(out, " -d '");
    write_quoted(out, option->help, "\\");
    text_add(out, "'\n");
}

static void write_fish(struct text *out) {
    text_add(out,
             "function __stint_using\n    set -l words (commandline -opc)\n    test \"$words[2]\" = \"$argv[1]\"\nend\n"
             "complete -c stint -n __stint_using -l version -d 'print the version'\n");
    const struct command *command;
    for (size_t index = 0; (command = command_at(index)); index++) {
        text_printf(out, "complete -c stint -n '__stint_using; or __stint_using help' -f -a %s -d '", command->name);
        write_quoted(out, command->summary, "\\");
        text_add(out, "'\n");
        write_options(out, command, write_fish_option);
    }
}

void completions_write(struct text *out, int shell) {
    static void (*const writers[])(struct text *) = {write_bash, write_zsh, write_fish};
    writers[shell](out);
}
