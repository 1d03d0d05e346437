#include "cli/show.h"

#include "base/file_pattern.h"
#include "export/export.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utf8proc.h>

struct showing {
    const struct view *view;
    const struct profile *profile;
    const struct show_extras *extras;
};

static int show_write(struct text *out, enum view_format format, const struct terminal *terminal, const void *context,
                      struct error *error) {
    const struct showing *showing = context;
    if ((format == FORMAT_PPROF || format == FORMAT_COMPRESSED_JSON) && terminal->interactive)
        return error_set(error, EINVAL, "%s is a binary format: redirect it, or use -o FILE.%s",
                         view_format_name(format), view_format_name(format));
    if (view_format_needs_command(format))
        return export_write(out, format, showing->profile, showing->view, showing->extras->comparison, error);
    return showing->extras->write(out, format, terminal, showing->extras->context, error);
}

/* The ranks of a job run one command line, and must not replace each other's files. */
static bool show_set_files_apart(struct view *view, const char *suffix, struct pool *pool) {
    const struct view given = *view;
    memset(&view->outputs, 0, sizeof view->outputs);
    for (size_t i = 0; i < given.outputs.count; i++) {
        struct text pattern = {0};
        file_pattern_set_apart(&pattern, given.outputs.items[i].path, suffix ? suffix : "");
        const char *copy = pool_copy_text(pool, text_string(&pattern), pattern.length);
        if (text_finish(&pattern) < 0 || !copy || view_add_output(view, copy, given.outputs.items[i].format) < 0)
            return false;
    }
    return true;
}

static int show_present(FILE *stream, const struct showing *showing, struct table *table, struct error *error) {
    struct view view = *showing->view;
    struct pool pool = {0};
    struct presentation presentation = {.view = &view,
                                        .profile = showing->profile,
                                        .table = table,
                                        .width = utf8proc_charwidth,
                                        .program = showing->extras->program,
                                        .pid = showing->extras->pid,
                                        .write_other = show_write,
                                        .writes_all = showing->extras->write != NULL,
                                        .context = showing};
    int status = show_set_files_apart(&view, showing->extras->suffix, &pool) ? present(stream, &presentation, error)
                                                                             : error_no_memory(error);
    free(view.outputs.items);
    pool_free(&pool);
    return status;
}

int show_check(const struct view *view, struct error *error) {
    int status = export_check(view, error);
    return status ? status : present_check_outputs(view, error);
}

int show_check_inputs(const struct view *view, const char *const *inputs, size_t count, struct error *error) {
    for (size_t i = 0; i < view->outputs.count; i++) {
        struct stat output, input;
        if (stat(view->outputs.items[i].path, &output) < 0 || !S_ISREG(output.st_mode))
            continue;
        for (size_t k = 0; k < count; k++)
            if (inputs[k] && stat(inputs[k], &input) == 0 && input.st_dev == output.st_dev &&
                input.st_ino == output.st_ino)
                return error_set(error, EEXIST, "-o would replace the input %s", inputs[k]);
    }
    return 0;
}

/* A saved profile may be asked for them later, but the lists of a million series would make it many times larger. */
size_t show_slowest_series(const struct view *view) {
    enum { SAVED_SERIES = 10000 };
    bool is_saved = view_uses_format(view, FORMAT_JSON) || view_uses_format(view, FORMAT_COMPRESSED_JSON);
    return view->slowest ? SIZE_MAX : is_saved ? SAVED_SERIES : 0;
}

int show_with(FILE *stream, const struct view *view, const struct profile *profile, const struct show_extras *extras,
              struct error *error) {
    return show_present(stream, &(struct showing){view, profile, extras}, NULL, error);
}

int show_profile(FILE *stream, const struct view *view, const struct profile *profile, struct error *error) {
    return show_with(stream, view, profile, &(struct show_extras){0}, error);
}

int show_begin(struct show *show, const struct view *view, struct error *error) {
    *show = (struct show){.view = view, .merges = view_uses_format(view, FORMAT_JSON)};
    for (enum view_format format = FORMAT_HTML; format <= FORMAT_HYPERFINE; format++)
        show->merges |= view_uses_format(view, format);
    int status = show_check(view, error);
    return status || show->merges ? status : table_begin(&show->table, view, error);
}

int show_take(struct show *show, struct profile *profile, struct error *error) {
    if (!show->merges)
        return table_take(&show->table, profile, error);
    int status = profile_absorb(&show->merged, profile, NULL, 0);
    return status ? error_system(error, -status, "cannot merge the profiles") : 0;
}

int show_finish(struct show *show, FILE *stream, struct error *error) {
    if (show->merges)
        return show_profile(stream, show->view, &show->merged, error);
    int status = table_finish(&show->table, error);
    struct showing showing = {show->view, NULL, &(struct show_extras){0}};
    return status ? status : show_present(stream, &showing, &show->table, error);
}

void show_free(struct show *show) {
    table_free(&show->table);
    profile_free(&show->merged);
}
