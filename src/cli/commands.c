#include "cli/commands.h"

#include "base/hash.h"
#include "base/suggest.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern const struct command command_run, command_sweep, command_scan, command_split, command_report, command_compare,
    command_history, command_top;

static const struct command *const commands[] = {&command_run,     &command_sweep,  &command_scan,
                                                 &command_split,   &command_report, &command_compare,
                                                 &command_history, &command_top,    &command_help};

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

/* The command line that is being executed. */
static struct {
    const struct command *command;
    int argc;
    char **argv;
} current;

/* In place of an option's field. */
struct hashed_option {
    const char *name;
    uint64_t *hash; /* NULL to leave it out */
};

static int hash_option(void *field, const char *const *values, struct error *error) {
    (void)error;
    const struct hashed_option *option = field;
    if (!option->hash)
        return 0;
    *option->hash = hash_combine(*option->hash, hash_bytes(option->name, strlen(option->name)));
    for (; *values; values++)
        *option->hash = hash_combine(*option->hash, hash_bytes(*values, strlen(*values)));
    return 0;
}

int command_hash_options(uint64_t *hash, bool (*counts)(const char *name), struct error *error) {
    ARRAY(struct option_spec) options = {0};
    ARRAY(struct hashed_option) fields = {0};
    text_list operands = {0};
    bool has_room = true;
    for (const struct option_group *group = current.command->options; group->title; group++)
        for (const struct option_spec *option = group->options; option->name && has_room; option++) {
            struct option_spec hashed = *option;
            hashed.set = hash_option;
            hashed.offset = fields.count * sizeof *fields.items;
            has_room = ARRAY_PUSH(&options, hashed) &&
                       ARRAY_PUSH(&fields, (struct hashed_option){option->name, counts(option->name) ? hash : NULL});
        }
    int status = has_room && ARRAY_PUSH(&options, (struct option_spec){0})
                     ? options_parse((struct option_group[]){{"", options.items, 0}, {0}}, fields.items, current.argc,
                                     current.argv, current.command->stops_at_operand, &operands, error)
                     : error_no_memory(error);
    free(options.items);
    free(fields.items);
    free(operands.items);
    return status;
}

int command_execute(const struct command *command, int argc, char **argv, struct error *error) {
    current.command = command, current.argc = argc, current.argv = argv;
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

int command_report_interrupt(int status, const struct error *error) {
    if (status >= 0 || !process_interrupted())
        return status;
    command_complain(error);
    return 128 + process_interrupted();
}

int command_finish_output(struct text *out, struct error *error) {
    int status = text_finish(out);
    return status < 0 ? error_system(error, -status, "cannot write to standard output") : 0;
}
