#include "render/present.h"

#include "base/file_pattern.h"
#include "base/output_file.h"
#include "render/latex.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PRESENT_NOTE_LIMIT = 200 };

struct presenting {
    const struct presentation *presentation;
    struct table *table; /* made when a format first needs it, so that a bad view cannot cost a saved profile */
    struct table own_table;
    int table_status;
    struct error table_error;
    /* Of what is being written. */
    enum view_format format;
    struct terminal terminal;
    bool includes_warnings;
};

static int present_refuse_format(enum view_format format, struct error *error) {
    return error_set(error, EINVAL,
                     "only the stint command writes %s: save a .json profile, then run `stint report FILE --format %s`",
                     view_format_name(format), view_format_name(format));
}

static int present_make_table(struct presenting *presenting, struct error *error) {
    const struct presentation *presentation = presenting->presentation;
    if (!presenting->table) {
        presenting->table = presentation->table ? presentation->table : &presenting->own_table;
        int status = presentation->table ? 0
                                         : table_build(presenting->table, presentation->view, presentation->profile,
                                                       &presenting->table_error);
        presenting->table_status = status ? status : table_check_names(presenting->table, &presenting->table_error);
    }
    if (presenting->table_status)
        *error = presenting->table_error;
    return presenting->table_status;
}

/* NULL where a command has results of its own and no profile. */
static const struct profile *present_facts(const struct presenting *presenting) {
    const struct presentation *presentation = presenting->presentation;
    if (presenting->table && !presenting->table_status)
        return &presenting->table->names;
    return presentation->table ? &presentation->table->names : presentation->profile;
}

static void present_write_notes(struct text *out, const struct presenting *presenting, enum note_kind kind,
                                const char *prefix, enum view_format format, const struct terminal *terminal) {
    const struct profile *facts = present_facts(presenting);
    enum cell_tone tone = kind == NOTE_WARNING ? TONE_WARNING : TONE_PLAIN;
    struct text line = {0};
    size_t count = 0;
    for (size_t i = 0; facts && i < facts->notes.count; i++) {
        if (facts->notes.items[i].kind != kind || ++count > PRESENT_NOTE_LIMIT)
            continue;
        text_clear(&line);
        text_printf(&line, "%s%s", prefix, facts->notes.items[i].text);
        sheet_write_line(out, text_string(&line), tone, format, terminal);
    }
    if (count > PRESENT_NOTE_LIMIT) {
        text_clear(&line);
        text_printf(&line, "%sand %zu more", prefix, count - PRESENT_NOTE_LIMIT);
        sheet_write_line(out, text_string(&line), tone, format, terminal);
    }
    out->failure = text_finish(&line) ? -ENOMEM : out->failure;
}

/* `context` is the address of a pointer to the state, which making the table changes. */
static int present_write(struct text *out, const void *context, struct error *error) {
    struct presenting *presenting = *(struct presenting *const *)context;
    const struct presentation *presentation = presenting->presentation;
    enum view_format format = presenting->format;
    if (format == FORMAT_PDF && presenting->terminal.interactive)
        return error_set(error, EINVAL, "pdf is a binary format: redirect it, or use -o FILE.pdf");
    bool is_other = presentation->writes_all || view_format_needs_command(format);
    int status = is_other || format == FORMAT_JSON ? 0 : present_make_table(presenting, error);
    if (status)
        return status;
    if (format == FORMAT_LATEX) {
        latex_write_start(out);
        presenting->terminal = (struct terminal){.utf8 = true, .width = presenting->terminal.width};
    }
    if (is_other)
        status = presentation->write_other
                     ? presentation->write_other(out, format, &presenting->terminal, presentation->context, error)
                     : present_refuse_format(format, error);
    else if (format == FORMAT_JSON)
        status = profile_write(out, presentation->profile, error);
    else
        status = table_write(out, presenting->table, format, &presenting->terminal, error);
    if (!status && view_format_is_for_people(format)) {
        present_write_notes(out, presenting, NOTE_REMARK, "", format, &presenting->terminal);
        if (presenting->includes_warnings)
            present_write_notes(out, presenting, NOTE_WARNING, "Warning: ", format, &presenting->terminal);
    }
    return status;
}

static int present_to_file(struct presenting *presenting, const char *path, enum view_format format,
                           struct error *error) {
    presenting->format = format;
    presenting->terminal = terminal_of(NULL, presenting->presentation->width);
    presenting->includes_warnings = true;
    return output_file_write(path, present_write, &presenting, error);
}

static int present_to_output(struct presenting *presenting, const struct view_output *output, struct error *error) {
    const struct presentation *presentation = presenting->presentation;
    const struct profile *facts = presentation->profile ? presentation->profile : present_facts(presenting);
    const char *program = presentation->program;
    if (!program && facts && facts->runs.count)
        program = facts->runs.items[0]->program;
    struct text pattern = {0}, path = {0};
    file_pattern_set_apart(&pattern, output->path, "");
    int status = output_path_expand(&path, text_string(&pattern), program && program[0] ? program : "stint",
                                    presentation->pid ? presentation->pid : getpid(), error);
    if (!status)
        status = path.failure || pattern.failure
                     ? error_no_memory(error)
                     : present_to_file(presenting, text_string(&path), output->format, error);
    text_finish(&pattern);
    text_finish(&path);
    return status;
}

static int present_to_stream(struct presenting *presenting, FILE *stream, struct error *error) {
    presenting->format = presenting->presentation->view->format;
    presenting->terminal = terminal_of(stream, presenting->presentation->width);
    /* Markdown and LaTeX go on to readers who never see standard error. */
    presenting->includes_warnings = presenting->format != FORMAT_TABLE && stream != stderr;
    struct text out = {.stream = stream};
    int status = present_write(&out, &presenting, error);
    int failure = text_finish(&out);
    if (!failure && fflush(stream) != 0)
        failure = -errno;
    return status || !failure ? status : error_system(error, -failure, "cannot write the results");
}

static void present_tell(const struct presenting *presenting, bool remarks) {
    struct terminal terminal = terminal_of(stderr, presenting->presentation->width);
    struct text out = {.stream = stderr};
    if (remarks)
        present_write_notes(&out, presenting, NOTE_REMARK, "stint: note: ", FORMAT_TABLE, &terminal);
    present_write_notes(&out, presenting, NOTE_WARNING, "stint: warning: ", FORMAT_TABLE, &terminal);
    text_finish(&out);
}

int present(FILE *stream, const struct presentation *presentation, struct error *error) {
    const struct view *view = presentation->view;
    struct presenting presenting = {.presentation = presentation};
    struct error later;
    int status = 0;
    for (size_t i = 0; i < view->outputs.count; i++) {
        int failure = present_to_output(&presenting, &view->outputs.items[i], status ? &later : error);
        status = status ? status : failure;
    }
    if (stream) {
        int failure = present_to_stream(&presenting, stream, status ? &later : error);
        status = status ? status : failure;
    }
    if (!presentation->lacks_stderr)
        present_tell(&presenting, stream && !view_format_is_for_people(view->format));
    table_free(&presenting.own_table);
    return status;
}

int present_profile(FILE *stream, const struct view *view, const struct profile *profile, struct error *error) {
    return present(stream, &(struct presentation){.view = view, .profile = profile}, error);
}

int present_file(const char *path, enum view_format format, const struct view *view, const struct profile *profile,
                 struct error *error) {
    struct view one = *view;
    one.format = format;
    struct presenting presenting = {.presentation = &(struct presentation){.view = &one, .profile = profile}};
    int status = format == FORMAT_TABLE ? view_check_extension(path, error) : 0;
    status = status ? status : present_to_file(&presenting, path, format, error);
    table_free(&presenting.own_table);
    return status;
}

/* An errno value, or 0. A regular file is replaced from beside it, so its folder must be writable too. */
static int present_probe(char *path, bool folder_is_known) {
    struct stat facts;
    bool exists = stat(path, &facts) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    if (exists ? S_ISDIR(facts.st_mode) : path[strlen(path) - 1] == '/')
        return EISDIR;
    if (exists && access(path, W_OK) != 0)
        return errno;
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return 0;
    return !folder_is_known || access(dirname(path), W_OK | X_OK) == 0 ? 0 : errno;
}

/* Frees `path`. `name` is for the message. */
static int present_check_path(struct text *path, const char *name, bool folder_is_known, struct error *error) {
    int code = path->length && !path->failure ? present_probe(path->bytes, folder_is_known) : 0;
    return text_finish(path) < 0 ? error_no_memory(error)
           : code                ? error_system(error, code, "cannot write %s", name)
                                 : 0;
}

int present_check_file(const char *path, struct error *error) {
    struct text copy = {0};
    text_add(&copy, path);
    return present_check_path(&copy, path, true, error);
}

int present_check_outputs(const struct view *view, struct error *error) {
    struct table table;
    int status = table_begin(&table, view, error);
    table_free(&table);
    for (size_t i = 0; !status && i < view->outputs.count; i++) {
        const char *pattern = view->outputs.items[i].path, *escape = strchr(pattern, '%');
        struct text path = {0};
        status = output_path_expand(&path, pattern, "stint", getpid(), error);
        status = status ? status : present_check_path(&path, pattern, !escape || !strchr(escape, '/'), error);
        text_finish(&path);
    }
    return status;
}

int present_check(const struct view *view, struct error *error) {
    for (enum view_format format = FORMAT_HTML; format <= FORMAT_HYPERFINE; format++)
        if (view_uses_format(view, format))
            return present_refuse_format(format, error);
    if (view_name_plot_option(view))
        return error_set(error, EINVAL,
                         "only the stint command draws: save a .json profile, then give %s to `stint report`",
                         view_name_plot_option(view));
    return present_check_outputs(view, error);
}
