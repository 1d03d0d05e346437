#include "history/checkout.h"

#include "process/process.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For output whose entries each end with NUL. */
#define FOR_EACH_ENTRY(entry, text)                                                             \
    for (const char *(entry) = text_string(text); (entry) < text_string(text) + (text)->length; \
         (entry) += strlen(entry) + 1)

static int save_line(const struct repository *copy, const char *name, const char *line, struct error *error) {
    struct text content = {0};
    text_printf(&content, "%s\n", line);
    int status = content.failure
                     ? error_no_memory(error)
                     : file_save(path_join(copy->git_folder.text, name).text, content.bytes, content.length, error);
    text_finish(&content);
    return status;
}

/* As gitrepository-layout(5) has it. `git clone --shared` would leave out what a shallow clone has on no branch. */
static int make_repository(struct repository *copy, const struct repository *source, const char *id, const char *folder,
                           struct error *error) {
    const size_t sha1_digits = 40;
    *copy = (struct repository){.git_folder = path_join(folder, ".git"), .work_tree = path_join(folder, "")};
    const char *own = copy->git_folder.text, *shared = source->common_folder.text;
    struct text tags = {0};
    int status = folder_make(path_join(own, "objects/info").text, error);
    status = status ? status : folder_make(path_join(own, "refs").text, error);
    status = status ? status : save_line(copy, "objects/info/alternates", path_join(shared, "objects").text, error);
    status = status ? status : save_line(copy, "HEAD", id, error);
    if (status == 0 && strlen(id) > sha1_digits)
        status = save_line(copy, "config", "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = sha256",
                           error);
    status = status ? status : file_copy(path_join(shared, "shallow").text, path_join(own, "shallow").text, error);
    status =
        status ? status : GIT(source, &tags, error, "for-each-ref", "--format=%(objectname) %(refname)", "refs/tags");
    if (status == 0 && tags.length)
        status = file_save(path_join(own, "packed-refs").text, tags.bytes, tags.length, error);
    text_finish(&tags);
    return status;
}

/* `settings` has "submodule.NAME.path", a newline and the path, for each. Without an entry the name is the path. */
static struct file_path name_submodule(const struct text *settings, const char *path) {
    FOR_EACH_ENTRY(entry, settings) {
        const char *value = strchr(entry, '\n'), *start = entry + strlen("submodule.");
        struct file_path name;
        if (value && strcmp(value + 1, path) == 0 && value - strlen(".path") > start) {
            snprintf(name.text, sizeof name.text, "modules/%.*s", (int)(value - strlen(".path") - start), start);
            return name;
        }
    }
    return path_join("modules", path);
}

static int checkout_submodule(const struct repository *outer, const char *path, const char *name, const char *id,
                              const char *folder, struct profile *notes, struct error *error) {
    struct file_path tree = path_join(outer->work_tree.text, path);
    const struct file_path places[] = {path_join(outer->git_folder.text, name),
                                       path_join(outer->common_folder.text, name), path_join(tree.text, ".git")};
    bool is_cloned = false;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        struct repository inner;
        if (access(places[i].text, F_OK) < 0)
            continue;
        is_cloned = true;
        int status = repository_open(&inner, places[i].text, tree.text, error);
        status = status ? status : GIT(&inner, NULL, error, "cat-file", "-e", id);
        if (status != -ECHILD)
            return status ? status : checkout_commit(&inner, id, path_join(folder, path).text, notes, error);
    }
    if (is_cloned)
        return error_set(
            error, ENODATA,
            "the submodule %s lacks its commit %.12s; run `git fetch` in it, with --unshallow if it is shallow", path,
            id);
    return profile_note(notes, NOTE_WARNING,
                        "the submodule %s is not cloned, so it was left empty; `git submodule update --init "
                        "--recursive` gets it",
                        path) < 0
               ? error_no_memory(error)
               : 0;
}

static int checkout_submodules(const struct repository *source, const struct repository *copy, const char *folder,
                               struct profile *notes, struct error *error) {
    static const char gitlink[] = "160000 ";
    struct text files = {0}, settings = {0};
    int status = GIT(copy, &files, error, "ls-files", "--stage", "-z");
    FOR_EACH_ENTRY(entry, &files) {
        char id[80];
        if (status < 0 || strncmp(entry, gitlink, strlen(gitlink)) != 0 ||
            sscanf(entry + strlen(gitlink), "%79s", id) != 1)
            continue;
        if (!settings.length)
            GIT(copy, &settings, error, "config", "--file", ".gitmodules", "-z", "--get-regexp",
                "^submodule\\..*\\.path$");
        const char *path = strchr(entry, '\t') + 1;
        status = checkout_submodule(source, path, name_submodule(&settings, path).text, id, folder, notes, error);
    }
    text_finish(&files);
    text_finish(&settings);
    return status;
}

int checkout_commit(const struct repository *repository, const char *id, const char *folder, struct profile *notes,
                    struct error *error) {
    struct repository copy;
    int status = make_repository(&copy, repository, id, folder, error);
    status = status ? status : GIT(&copy, NULL, error, "read-tree", "--reset", "-u", "HEAD");
    if (status == -ECHILD && disk_is_full(folder, error->message))
        return error_system(error, ENOSPC, "cannot check out %.12s in %s", id, folder);
    if (status == -ECHILD)
        return error_set(error, ECHILD,
                         "cannot check out %.12s, whose files a partial clone may lack, and stint does not fetch: %s",
                         id, error->message);
    return status ? status : checkout_submodules(repository, &copy, folder, notes, error);
}

static int copy_entry(const struct repository *repository, const char *entry, const char *folder, const char *scratch,
                      struct error *error) {
    struct file_path from = path_join(repository->work_tree.text, entry), to = path_join(folder, entry), parent = to;
    struct file_path inner_git = path_join(from.text, ".git");
    struct stat facts;
    if (process_interrupted())
        return error_set(error, EINTR, "interrupted");
    /* A file with a conflict is listed once for each of its versions. */
    if (strncmp(from.text, scratch, strlen(scratch)) == 0 || lstat(from.text, &facts) < 0 ||
        lstat(to.text, &(struct stat){0}) == 0)
        return 0;
    if (!S_ISDIR(facts.st_mode)) {
        int status = folder_make(dirname(parent.text), error);
        return status ? status : file_copy(from.text, to.text, error);
    }
    if (access(inner_git.text, F_OK) < 0)
        return folder_make(to.text, error);
    struct repository inner;
    int status = repository_open(&inner, inner_git.text, from.text, error);
    return status ? status : checkout_working_tree(&inner, to.text, scratch, error);
}

int checkout_working_tree(const struct repository *repository, const char *folder, const char *scratch,
                          struct error *error) {
    struct text output = {0};
    struct repository copy;
    int status = folder_make(folder, error);
    if (status == 0 && GIT(repository, &output, error, "rev-parse", "--verify", "HEAD") == 0) {
        output.bytes[output.length - 1] = '\0';
        status = make_repository(&copy, repository, output.bytes, folder, error);
        status = status ? status : GIT(&copy, NULL, error, "read-tree", "HEAD");
    }
    status = status ? status
                    : GIT(repository, &output, error, "ls-files", "-z", "--cached", "--others", "--exclude-standard");
    FOR_EACH_ENTRY(entry, &output) {
        status = status ? status : copy_entry(repository, entry, folder, scratch, error);
    }
    text_finish(&output);
    return status;
}
