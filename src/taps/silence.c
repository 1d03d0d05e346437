/* Telling the user why a tap saw nothing. */
#include "taps/taps.h"

#include "os/loader/program.h"
#include "snapshot/walk.h"
#include "taps/tap.h"

#include <string.h>

static void find_announcements(struct walk *walk, const struct thread *thread, const struct taps *taps,
                               bool announced[TAP_LIMIT]) {
    for (const struct node *node = NULL; (node = walk_next_node(walk, thread, node));) {
        const char *name = node->kind == KIND_TAP ? walk_text(walk, node->name) : NULL;
        for (size_t i = 0; name && i < taps->count; i++)
            announced[i] |= strcmp(name, taps->uses[i].name) == 0;
    }
}

static const char *cause_of_silence(const struct tap_use *use, const char *program) {
    switch (program ? program_classify(program) : PROGRAM_OTHER) {
    case PROGRAM_STATIC:
        return use->samples ? "it is statically linked, so no module can be loaded into it. " SAMPLE_WITH_PERF
                            : "it is statically linked, so no module can be loaded into it; link it without -static";
    case PROGRAM_PRIVILEGED:
        return "it is setuid or setgid, so the loader puts no module into it";
    default:
        return use->silence;
    }
}

static int explain_silence(const struct tap_use *use, const char *program, struct profile *profile) {
    if (!use->silence)
        return profile_note(profile, NOTE_WARNING,
                            "--%s did nothing: its module is not in " STINT_TAP_FOLDER " from the command's folder; "
                            "the build leaves a module out when its headers are missing",
                            use->name);
    return profile_note(profile, NOTE_WARNING, "--%s saw nothing in %s: %s", use->name,
                        program ? program : "the program", cause_of_silence(use, program));
}

int taps_add_notes(const struct taps *taps, struct arena *arena, const char *program, struct profile *profile) {
    if (taps->count == 0)
        return 0;
    bool announced[TAP_LIMIT] = {0};
    struct walk walk = {.arena = arena, .profile = profile};
    for (const struct process_record *process = NULL; (process = walk_next_process(&walk, process));)
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&walk, process, thread));)
            find_announcements(&walk, thread, taps, announced);
    for (size_t i = 0; i < taps->count && walk.status == 0; i++)
        if (!announced[i])
            walk_fail(&walk, explain_silence(&taps->uses[i], program, profile));
    walk_free(&walk);
    /* The snapshot has warned of any damage. */
    return walk.status == -ENOMEM ? -ENOMEM : 0;
}
