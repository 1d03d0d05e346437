#include "history/git.h"

#include "base/options.h"
#include "os/descriptors.h"
#include "process/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEEPEN "`git fetch --unshallow` gets the rest, and in CI so does a fetch depth of 0"

/* A partial clone and Git LFS would fetch what they lack, and `git status` would refresh the index. */
static const char *const environment[] = {
    "GIT_ALLOW_PROTOCOL=", "GIT_NO_LAZY_FETCH=1", "GIT_LFS_SKIP_SMUDGE=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C", NULL};
static const char *const start[] = {
    "git", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false", "-c", "submodule.recurse=false", NULL};

static bool add_words(text_list *list, const char *const *words) {
    while (*words && ARRAY_PUSH(list, *words))
        words++;
    return !*words;
}

static bool make_arguments(text_list *list, const struct repository *repository, const char *const *arguments) {
    bool has_room = add_words(list, start);
    if (repository) {
        /* A submodule's own setting may name a working tree that is gone. */
        const char *tree = access(repository->work_tree.text, X_OK) == 0 ? repository->work_tree.text : "/";
        has_room &= add_words(
            list, (const char *[]){"-C", tree, "--git-dir", repository->git_folder.text, "--work-tree", tree, NULL});
    }
    return has_room && add_words(list, arguments) && ARRAY_PUSH(list, NULL);
}

static int report_failure(const char *command, int messages, const struct process_result *result, struct error *error) {
    struct text said = {0};
    file_read(messages, &said);
    if (said.length == 0)
        process_describe_end(&said, result);
    const char *line = text_string(&said);
    int status = error_set(error, ECHILD, "git %s: %.*s", command, (int)strcspn(line, "\n"), line);
    text_finish(&said);
    return status;
}

int git_run(const struct repository *repository, const char *const *arguments, struct text *output,
            struct error *error) {
    int printed = memory_file_open("git"), messages = memory_file_open("git");
    int status = printed < 0 || messages < 0 ? error_system(error, errno, "cannot keep the output of git") : 0;
    text_list words = {0};
    if (status == 0 && !make_arguments(&words, repository, arguments))
        status = error_no_memory(error);
    struct process_spec spec = {PROCESS_APART,
                                words.items,
                                environment,
                                {{printed, STDOUT_FILENO}, {messages, STDERR_FILENO}},
                                .descriptor_count = 2};
    struct process_result result = {0};
    if (status == 0 && !process_interrupted())
        status = process_run(&spec, 0, NULL, &result, error);
    if (process_interrupted())
        status = error_set(error, EINTR, "interrupted");
    if (status == 0 && !process_succeeded(&result))
        status = report_failure(arguments[0], messages, &result, error);
    if (status == 0 && output && (text_clear(output), file_read(printed, output) < 0))
        status = error_no_memory(error);
    free(words.items);
    for (size_t i = 0; i < spec.descriptor_count; i++)
        if (spec.descriptors[i].ours >= 0)
            close(spec.descriptors[i].ours);
    return status;
}

/* The answer is one line, or a path, which may have several. */
static int ask(const struct repository *repository, const char *const *arguments, struct file_path *answer,
               struct error *error) {
    struct text output = {0};
    int status = git_run(repository, arguments, &output, error);
    snprintf(answer->text, sizeof answer->text, "%.*s", output.length ? (int)output.length - 1 : 0,
             text_string(&output));
    text_finish(&output);
    return status;
}

#define ASK(repository, answer, error, ...) ask(repository, (const char *[]){__VA_ARGS__, NULL}, answer, error)

int repository_open(struct repository *repository, const char *git_folder, const char *work_tree, struct error *error) {
    *repository = (struct repository){0};
    snprintf(repository->git_folder.text, PATH_MAX, "%s", git_folder);
    snprintf(repository->work_tree.text, PATH_MAX, "%s", work_tree);
    /* A submodule's .git is a file that names the folder. */
    struct file_path folder;
    int status = ASK(repository, &folder, error, "rev-parse", "--absolute-git-dir");
    repository->git_folder = folder;
    return status < 0 ? status : ASK(repository, &repository->common_folder, error, "rev-parse", "--git-common-dir");
}

/* Git sets these for its hooks. They would lead a build, and git in a copy, back to the user's repository. */
static void forget_repository(void) {
    static const char *const names[] = {"GIT_DIR",        "GIT_WORK_TREE",        "GIT_INDEX_FILE",
                                        "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        unsetenv(names[i]);
}

int repository_find(struct repository *repository, struct error *error) {
    struct file_path folder, inside, tree = {""}, prefix = {""};
    int status = process_prepare(error);
    process_catch_interrupts();
    status = status ? status : ASK(NULL, &folder, error, "rev-parse", "--absolute-git-dir");
    status = status ? status : ASK(NULL, &inside, error, "rev-parse", "--is-inside-work-tree");
    if (status == 0 && strcmp(inside.text, "true") == 0 &&
        (status = ASK(NULL, &tree, error, "rev-parse", "--show-toplevel")) == 0)
        status = ASK(NULL, &prefix, error, "rev-parse", "--show-prefix");
    forget_repository();
    status = status ? status : repository_open(repository, folder.text, tree.text, error);
    repository->prefix = prefix;
    return status;
}

static bool is_shallow(const struct repository *repository) {
    return access(path_join(repository->common_folder.text, "shallow").text, F_OK) == 0;
}

static const char *take_line(const char **at, struct profile *owner) {
    size_t length = strcspn(*at, "\n");
    const char *line = profile_text(owner, *at, length);
    *at += length + ((*at)[length] == '\n');
    return line;
}

/* Adds them with the oldest first. `selection` is an option or a revision that limits those that lead up to `tip`. */
static int read_log(const struct repository *repository, const char *selection, const char *tip, commit_list *commits,
                    struct profile *owner, struct error *error) {
    struct text output = {0};
    int status = GIT(repository, &output, error, "log", "-z", "--first-parent", "--reverse", "--no-show-signature",
                     "--encoding=UTF-8", "--format=%H%n%h%n%s", selection, tip, "--");
    for (const char *at = output.bytes; status == 0 && at && at < output.bytes + output.length; at += strlen(at) + 1) {
        struct commit commit = {0};
        if (!(commit.id = take_line(&at, owner)) || !(commit.short_id = take_line(&at, owner)) ||
            !(commit.subject = take_line(&at, owner)) || !ARRAY_PUSH(commits, commit))
            status = error_no_memory(error);
    }
    text_finish(&output);
    return status;
}

int repository_resolve(const struct repository *repository, const char *revision, struct commit *commit,
                       struct profile *owner, struct error *error) {
    struct file_path id;
    commit_list found = {0};
    int status =
        revision[0] == '-' ? -ECHILD : ASK(repository, &id, error, "rev-parse", "--verify", "--quiet", revision);
    status = status ? status : read_log(repository, "-1", id.text, &found, owner, error);
    if (found.count)
        *commit = found.items[0];
    free(found.items);
    if (status == 0 ? found.count > 0 : status != -ECHILD)
        return status;
    return error_set(error, ENOENT, "unknown revision '%s'%s", revision,
                     is_shallow(repository) ? ". This is a shallow clone, which may lack it; " DEEPEN
                                            : ": the repository has no such commit, branch or tag");
}

static int resolve_range(const struct repository *repository, const char *range, struct commit ends[SIDE_COUNT],
                         struct profile *owner, struct error *error) {
    const char *dots = strstr(range, "..");
    if (!dots || dots == range || dots[2] == '.')
        return error_set(error, EINVAL, "'%s' is not a range of commits, such as v1.0..HEAD", range);
    const char *old = pool_copy_text(&owner->pool, range, (size_t)(dots - range));
    int status = old ? repository_resolve(repository, old, &ends[SIDE_OLD], owner, error) : error_no_memory(error);
    return status ? status : repository_resolve(repository, dots[2] ? dots + 2 : "HEAD", &ends[SIDE_NEW], owner, error);
}

int repository_list(const struct repository *repository, const char *range, commit_list *commits, size_t *depth,
                    struct profile *owner, struct error *error) {
    struct commit ends[SIDE_COUNT] = {0};
    struct file_path word;
    int status = resolve_range(repository, range, ends, owner, error);
    if (status < 0 || !ARRAY_PUSH(commits, ends[SIDE_OLD]))
        return status < 0 ? status : error_no_memory(error);
    snprintf(word.text, sizeof word.text, "^%s", ends[SIDE_OLD].id);
    if ((status = read_log(repository, word.text, ends[SIDE_NEW].id, commits, owner, error)) < 0)
        return status;
    if (commits->count < 2)
        return error_set(error, EINVAL, "%s has no commits; give the older revision first", range);
    snprintf(word.text, sizeof word.text, "%s^", commits->items[1].id);
    if ((status = repository_resolve(repository, word.text, commits->items, owner, error)) == -ENOENT)
        return error_set(error, ENOENT, "the history of %s ends at %s before it meets that of %s%s",
                         ends[SIDE_NEW].short_id, commits->items[1].short_id, ends[SIDE_OLD].short_id,
                         is_shallow(repository) ? ", since this is a shallow clone; " DEEPEN : "");
    status = status ? status
                    : ASK(repository, &word, error, "rev-list", "--count", "--first-parent", commits->items->id, "--");
    *depth = strtoull(word.text, NULL, 10) - 1;
    if (status == 0 && commits->items->id != ends[SIDE_OLD].id &&
        profile_note(owner, NOTE_REMARK, "The first parents of %s do not lead through %s, so the history starts at %s.",
                     ends[SIDE_NEW].short_id, ends[SIDE_OLD].short_id, commits->items->short_id) < 0)
        return error_no_memory(error);
    return status;
}

int repository_note_changes(const struct repository *repository, const struct commit *commit, struct profile *owner,
                            struct error *error) {
    struct file_path head, changes;
    if (!repository->work_tree.text[0] || ASK(repository, &head, error, "rev-parse", "HEAD") < 0 ||
        strcmp(head.text, commit->id) != 0 ||
        ASK(repository, &changes, error, "status", "--porcelain", "--untracked-files=no", "--no-renames") < 0 ||
        !changes.text[0])
        return 0;
    return profile_note(
               owner, NOTE_WARNING,
               "the working tree has uncommitted changes, which were not measured; `stint compare --git HEAD .` "
               "measures them") < 0
               ? error_no_memory(error)
               : 0;
}
