#include "cli/manual.h"

#include "cli/commands.h"

#include <ctype.h>
#include <string.h>

/* Keeps roff from taking text for a request, and from turning what users will paste into typographic signs. */
static void write_roff(struct text *out, const char *text, size_t length) {
    static const char *const signs[128] = {['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq", ['"'] = "\\(dq",
                                           ['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti"};
    for (size_t offset = 0, size; offset<length; offset += size> 0 ? size : 1) {
        uint32_t code = '?';
        size = utf8_decode(text + offset, length - offset, &code);
        if (code == '.' && offset == 0)
            text_add(out, "\\&.");
        else if (code >= COUNT_OF(signs))
            text_printf(out, "\\[u%04X]", code);
        else if (signs[code])
            text_add(out, signs[code]);
        else
            text_add_char(out, (char)code);
    }
}

/* `before` goes before each line, and an empty line parts paragraphs. */
static void write_lines(struct text *out, const char *before, const char *lines) {
    for (const char *line = lines; *line; line += *line == '\n') {
        size_t length = strcspn(line, "\n");
        text_add(out, length > 0 ? before : ".PP");
        write_roff(out, line, length);
        text_add_char(out, '\n');
        line += length;
    }
}

static void write_option(struct text *out, const struct option_spec *option) {
    text_add(out, ".TP\n\\fB");
    if (option->letter)
        text_printf(out, "\\-%c, ", option->letter);
    text_add(out, "\\-\\-");
    write_roff(out, option->name, strlen(option->name));
    if (option->argument) {
        text_add(out, option->argument[0] == '[' ? "\\fI" : " \\fI");
        write_roff(out, option->argument, strlen(option->argument));
    }
    text_add(out, "\\fR\n");
    write_lines(out, "", option->help);
}

static void write_command(struct text *out, const struct command *command) {
    char synopsis[64];
    snprintf(synopsis, sizeof synopsis, ".TP\n.B stint %s\n", command->name);
    text_add(out, ".SH SYNOPSIS\n");
    write_lines(out, synopsis, command->usage);
    text_add(out, ".SH DESCRIPTION\n");
    write_lines(out, "", command->description);
    text_add(out, ".SH OPTIONS\n");
    for (const struct option_group *group = command->options; group && group->title; group++) {
        if (*group->title)
            write_lines(out, ".SS ", group->title);
        for (const struct option_spec *option = group->options; option->name; option++)
            if (option->help)
                write_option(out, option);
    }
}

static void write_overview(struct text *out) {
    text_add(
        out,
        ".SH SYNOPSIS\n.B stint\nCOMMAND [OPTION]... [OPERAND]...\n.br\n.B stint \\-\\-version\n.SH DESCRIPTION\n");
    write_lines(
        out, "",
        "Every command makes or reads a profile: a set of series, each with labels, a path, a metric and a "
        "distribution.\nResults go to standard output, and warnings and progress to standard error.\n\n"
        "To time parts of a program, include <stint/stint.h>, put STINT_ZONE(\"name\") in its blocks, and build "
        "it with `pkg-config --cflags --libs stint`.");
    text_add(out, ".SH COMMANDS\n");
    const struct command *command;
    for (size_t index = 0; (command = command_at(index)); index++) {
        text_printf(out, ".TP\n.BR stint\\-%s (1)\n", command->name);
        write_lines(out, "", command->summary);
    }
    text_add(out, ".SH EXIT STATUS\n");
    write_lines(
        out, "",
        "0 when done, 1 for a regression, 2 for bad usage or input, and 3 if a regression cannot be ruled out.\n"
        "`stint run` exits as its program did, and with 125 to 127 for failures of its own.");
}

void manual_write(struct text *out, const struct command *command) {
    char name[64], title[sizeof name];
    snprintf(name, sizeof name, command ? "stint\\-%s" : "stint", command ? command->name : "");
    for (size_t index = 0; index == 0 || name[index - 1]; index++)
        title[index] = (char)toupper((unsigned char)name[index]);
    text_printf(out, ".TH %s 1 \"\" \"stint " STINT_VERSION "\" \"User Commands\"\n.nh\n.ad l\n.SH NAME\n%s \\- ",
                title, name);
    write_lines(out, "", command ? command->summary : STINT_SUMMARY);
    if (command)
        write_command(out, command);
    else
        write_overview(out);
    text_add(out, ".SH EXAMPLES\n.nf\n");
    write_lines(out, "", command ? command->examples : STINT_EXAMPLES);
    text_add(out, command ? ".fi\n.SH SEE ALSO\n.BR stint (1)\n" : ".fi\n");
}
