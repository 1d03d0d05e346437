#include "history/revisions.h"

#include "history/build.h"
#include "history/checkout.h"
#include "os/scratch.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct revision {
    struct commit commit; /* no id for the working tree */
    const char *name;
    struct file_path folder; /* where its commands run */
};

static int resolve(const struct repository *repository, const char *given, struct revision *revision,
                   struct profile *owner, struct error *error) {
    if (strcmp(given, ".") == 0) {
        revision->name = "the working tree";
        return repository->work_tree.text[0] ? 0
                                             : error_set(error, EINVAL, "there is no working tree here for . to name");
    }
    int status = repository_resolve(repository, given, &revision->commit, owner, error);
    if (status < 0)
        return status;
    struct text name = {0};
    text_printf(&name, "%s (%s)", revision->commit.short_id, revision->commit.subject);
    revision->name = profile_text(owner, text_string(&name), name.length);
    return text_finish(&name) < 0 || !revision->name ? error_no_memory(error) : 0;
}

/* The copies have names of one length, since the length of a path moves a program's code and its stack. */
static int build_both(struct builder *builder, struct revision revisions[SIDE_COUNT], const char *scratch,
                      struct profile *notes, struct error *error) {
    const struct file_path copies[] = {path_join(scratch, "old"), path_join(scratch, "new")};
    int status = 0;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++) {
        const char *id = revisions[side].commit.id;
        status = id ? checkout_commit(&builder->repository, id, copies[side].text, notes, error)
                    : checkout_working_tree(&builder->repository, copies[side].text, scratch, error);
        revisions[side].folder = builder_folder(builder, copies[side].text);
    }
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
        status = builder_run(builder, copies[side].text, revisions[side].name, error);
    build_log_show(&builder->log);
    /* A submodule that was left empty may be the cause, and no report will follow to say so. */
    if (status == -ENOEXEC && notes->notes.count)
        error_set(error, ENOEXEC, "%s. Also, %s", error->message, notes->notes.items[0].text);
    return status;
}

static int run_both(const struct revision revisions[SIDE_COUNT], struct paired_comparison *paired,
                    struct evidence *evidence, struct error *error) {
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
        paired->folders[side] = revisions[side].folder.text;
    int status = paired_comparison_run(paired, evidence, error);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        paired->folders[side] = NULL;
        if (side >= paired->settings->names.count)
            evidence->comparison.names[side] = revisions[side].name;
        if (status < 0 && paired->failed[side])
            error_set(error, -status, "%s: %s", revisions[side].name, error->message);
    }
    return status;
}

int revisions_compare(const char *const given[SIDE_COUNT], const char *build, struct paired_comparison *paired,
                      struct evidence *evidence, struct error *error) {
    struct builder builder = {.command = build, .settings = paired->settings};
    struct revision revisions[SIDE_COUNT] = {0};
    struct profile *notes = &evidence->comparison.profile;
    int status = paired_comparison_check(paired->settings, paired->commands[SIDE_NEW], error);
    status = status ? status : repository_find(&builder.repository, error);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
        status = resolve(&builder.repository, given[side], &revisions[side], notes, error);
    if (status < 0)
        return status;
    struct file_path parent, scratch;
    if (!realpath(scratch_folder(), parent.text) ||
        (scratch = path_join(parent.text, "stint-git-XXXXXX"), !mkdtemp(scratch.text)))
        return error_system(error, errno, "cannot make a folder in %s", scratch_folder());
    status = build_both(&builder, revisions, scratch.text, notes, error);
    for (enum side side = SIDE_OLD; side < SIDE_COUNT && status == 0; side++)
        if (revisions[SIDE_OLD].commit.id && revisions[SIDE_NEW].commit.id)
            status = repository_note_changes(&builder.repository, &revisions[side].commit, notes, error);
    status = status ? status : run_both(revisions, paired, evidence, error);
    if (status == -ENOSPC)
        error_set(error, ENOSPC, "%s; TMPDIR chooses another place", error->message);
    folder_remove(scratch.text);
    text_finish(&builder.log);
    return status;
}
