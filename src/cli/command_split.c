#include "base/output_file.h"
#include "cli/command.h"
#include "os/guards.h"
#include "scan/split.h"

#include <errno.h>

struct split_settings {
    const char *folder;
    struct scan_settings scan;
};

#define FIELD(name) offsetof(struct split_settings, name)

static const struct option_spec split_options[] = {
    {"into", 0, "DIR", option_set_text, FIELD(folder), "the folder for the pieces; it is made if need be"},
    {"section", 0, "REGEX", option_set_text, FIELD(scan.section),
     "a line that matches starts a piece, which is named after its groups"},
    {"as", 0, "FORMAT|FILE", option_set_text, FIELD(scan.format), "cut at the sections of this format or recipe"},
    {"encoding", 0, "NAME", option_set_text, FIELD(scan.encoding),
     "the log's encoding, if it is not UTF-8 and has no byte-order mark"},
    {0},
};

static int run_split(void *context, const char *const *operands, size_t count, struct error *error) {
    const struct split_settings *settings = context;
    if (count != 1)
        return error_set(error, EINVAL, "give one log to split, or - for standard input");
    if (!settings->folder)
        return error_set(error, EINVAL, "name the folder for the pieces with --into DIR");
    struct text written = {0}, out = {.stream = stdout};
    sigset_t signals;
    output_signals_hold(&signals);
    int status = split_log(operands[0], &settings->scan, settings->folder, &written, error);
    output_signals_release(&signals);
    for (size_t at = 0; at < written.length; at += strlen(written.bytes + at) + 1) {
        text_add_printable(&out, written.bytes + at);
        text_add_char(&out, '\n');
    }
    text_finish(&written);
    int printed = text_finish(&out);
    return status == 0 && printed < 0 ? error_system(error, -printed, "cannot write to standard output") : status;
}

const struct command command_split = {
    .name = "split",
    .summary = "cut a log into one file for each section",
    .usage = "FILE --into DIR [--section REGEX]",
    .description = "Writes each section of the log to DIR/NUMBER-NAME.log, and what precedes the first to "
                   "DIR/000000-preamble.log, and prints their paths. Put together in that order, they are the log, "
                   "byte for byte. No file is ever overwritten.\n\n"
                   "Without --section, a SPEC or OptSched log is cut by benchmark, a PlaidML log by network and the "
                   "output of `go test -bench` by package.",
    .examples = "stint split CPU2017.001.log --into benchmarks\n"
                "stint split tests.log.gz --section '^=== RUN +(?<name>\\S+)' --into tests",
    .options = (const struct option_group[]){{"Options", split_options, 0}, {0}},
    .settings_size = sizeof(struct split_settings),
    .run = run_split,
};
