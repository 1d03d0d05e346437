#include "history/build.h"

#include "base/progress.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SHOWN_LINES = 20 };

struct file_path builder_folder(const struct builder *builder, const char *copy) {
    struct file_path folder = path_join(copy, builder->repository.prefix.text);
    if (folder.text[0])
        folder.text[strlen(folder.text) - 1] = '\0';
    return folder;
}

static const char *last_lines(const struct text *output) {
    const char *start = text_string(output), *at = start + output->length;
    for (size_t lines = 0; at > start && (at[-1] != '\n' || lines++ < SHOWN_LINES);)
        at--;
    return at;
}

/* Standard output may be a report that goes on to a file, so a build that is shown prints on standard error. */
static int execute(const struct builder *builder, const char *folder, const char *name, struct text *output,
                   struct process_result *result, struct error *error) {
    struct progress progress = {0};
    struct process_spec spec = {PROCESS_APART, .arguments = (const char *[]){"/bin/sh", "-c", builder->command, NULL}};
    if (builder->settings->show_output) {
        for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
            spec.descriptors[spec.descriptor_count++] = (struct process_descriptor){STDERR_FILENO, stream};
        output = NULL;
    } else {
        char title[160];
        snprintf(title, sizeof title, "building %s", name);
        progress_start(&progress);
        progress.next_draw = 0;
        progress_update(&progress, title, 0, 0);
    }
    process_set_folder(folder);
    int status = process_run(&spec, 0, output, result, error);
    process_set_folder(NULL);
    progress_clear(&progress);
    return status;
}

int builder_run(struct builder *builder, const char *copy, const char *name, struct error *error) {
    struct file_path folder = builder_folder(builder, copy);
    text_clear(&builder->log);
    if (access(folder.text, X_OK) < 0)
        return error_set(error, ENOEXEC, "%s has no folder %s", name, builder->repository.prefix.text);
    if (!builder->command)
        return 0;
    struct text output = {0}, end = {0};
    struct process_result result = {0};
    int status = process_interrupted() ? 0 : execute(builder, folder.text, name, &output, &result, error);
    if (process_interrupted()) {
        status = error_set(error, EINTR, "interrupted while building %s", name);
    } else if (status == 0 && !process_succeeded(&result)) {
        process_describe_end(&end, &result);
        text_add(&builder->log, last_lines(&output));
        status =
            disk_is_full(copy, text_string(&output))
                ? error_set(error, ENOSPC, "the disk is full: %s could not be built in %s", name, copy)
                : error_set(error, ENOEXEC, "%s does not build: '%s' %s", name, builder->command, text_string(&end));
    }
    text_finish(&output);
    text_finish(&end);
    return status;
}

void build_log_show(const struct text *log) {
    struct text out = {.stream = stderr}, line = {0};
    for (const char *at = text_string(log); *at; at += *at == '\n') {
        size_t length = strcspn(at, "\n");
        text_clear(&line);
        text_add_bytes(&line, at, length);
        text_add_printable(&out, text_string(&line));
        text_add_char(&out, '\n');
        at += length;
    }
    text_finish(&line);
    text_finish(&out);
}
