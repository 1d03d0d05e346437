#include "cli/commands.h"

#include "base/suggest.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern const struct command command_run, command_sweep, command_scan, command_split, command_report, command_compare,
    command_top;

static const struct command *const commands[] = {&command_run,    &command_sweep,   &command_scan, &command_split,
                                                 &command_report, &command_compare, &command_top,  &command_help};

const struct command *command_at(size_t index) {
    return index < COUNT_OF(commands) ? commands[index] : NULL;
}

const struct command *command_find(const char *name, struct error *error) {
    struct suggestion suggestion = {.typed = name};
    const struct command *command;
    for (size_t index = 0; (command = command_at(index)); index++) {
        if (strcmp(command->name, name) == 0)
            return command;
        suggestion_offer(&suggestion, command->name);
    }
    if (suggestion.best)
        error_set(error, EINVAL, "unknown command '%s'; did you mean '%s'?", name, suggestion.best);
    else
        error_set(error, EINVAL, "unknown command '%s'; `stint --help` lists the commands", name);
    return NULL;
}

const struct option_spec common_options[] = {
    {"help", 'h', NULL, option_set_flag, 0, "print this help"},
    {0},
};

/* The flag for --help lies just after the command's own settings. */
static int parse(const struct command *command, void *settings, int argc, char **argv, text_list *operands,
                 struct error *error) {
    ARRAY(struct option_group) groups = {0};
    bool has_room = true;
    for (const struct option_group *group = command->options; group && group->title; group++)
        has_room = has_room && ARRAY_PUSH(&groups, *group);
    has_room = has_room && ARRAY_PUSH(&groups, (struct option_group){"", common_options, command->settings_size}) &&
               ARRAY_PUSH(&groups, (struct option_group){0}) && ARRAY_RESERVE(operands, (size_t)argc);
    int status = has_room
                     ? options_parse(groups.items, settings, argc, argv, command->stops_at_operand, operands, error)
                     : error_no_memory(error);
    if (has_room)
        operands->items[operands->count] = NULL;
    free(groups.items);
    return status;
}

int command_execute(const struct command *command, int argc, char **argv, struct error *error) {
    char *settings = calloc(1, command->settings_size + sizeof(bool));
    if (!settings)
        return error_no_memory(error);
    text_list operands = {0};
    int status = parse(command, settings, argc, argv, &operands, error);
    if (status == 0 && command->read_line && !settings[command->settings_size])
        status = command->read_line(settings, argc, argv, error);
    if (settings[command->settings_size])
        status = help_print(command, error);
    else if (status == 0)
        status = command->run(settings, operands.items, operands.count, error);
    if (command->release)
        command->release(settings);
    free(operands.items);
    free(settings);
    return status;
}

void command_complain(const struct error *error) {
    struct text message = {.stream = stderr};
    text_add(&message, "stint: ");
    text_add_printable(&message, error->message);
    text_add_char(&message, '\n');
    text_finish(&message);
}

int command_finish_output(struct text *out, struct error *error) {
    int status = text_finish(out);
    return status < 0 ? error_system(error, -status, "cannot write to standard output") : 0;
}
