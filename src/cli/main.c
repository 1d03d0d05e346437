#include "cli/commands.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static int dispatch(int argc, char **argv, const struct command **command, struct error *error) {
    if (argc < 2) {
        struct text help = {.stream = stderr};
        help_write(&help, NULL);
        text_finish(&help);
        return EXIT_BAD_INPUT;
    }
    if (strcmp(argv[1], "--version") == 0 || strcmp(argv[1], "-V") == 0) {
        puts("stint " STINT_VERSION);
        return 0;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0)
        return help_print(NULL, error);
    if (argv[1][0] == '-')
        return error_set(error, EINVAL, "a command comes first, or --help or --version; not %s", argv[1]);
    *command = command_find(argv[1], error);
    return *command ? command_execute(*command, argc - 1, argv + 1, error) : -EINVAL;
}

int main(int argc, char **argv) {
    /* Only for the character set: numbers and order are the same in every locale. */
    setlocale(LC_CTYPE, "");
    const struct command *command = NULL;
    struct error error = {""};
    int status = dispatch(argc, argv, &command, &error);
    if (status >= 0 && (fflush(stdout) != 0 || ferror(stdout)))
        status = error_system(&error, errno ? errno : EIO, "cannot write to standard output");
    if (status >= 0)
        return status;
    if (!error.message[0])
        error_set(&error, -status, "%s", strerror(-status));
    /* Where SIGPIPE is ignored, a reader that has seen enough, such as `head`, still needs no message. */
    if (status != -EPIPE)
        command_complain(&error);
    return command && command->failure_status ? command->failure_status : EXIT_BAD_INPUT;
}
