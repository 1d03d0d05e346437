/* Telling the user why a tap saw nothing, or missed a program. */
#include "taps/taps.h"

#include "os/loader/program.h"
#include "snapshot/walk.h"
#include "taps/tap.h"

#include <string.h>

enum { NAMED_MISS_LIMIT = 8 };

static void find_announcements(struct walk *walk, const struct thread *thread, const struct taps *taps,
                               bool announced[TAP_LIMIT]) {
    for (const struct node *node = NULL; (node = walk_next_node(walk, thread, node));) {
        const char *name = node->kind == KIND_TAP ? walk_text(walk, node->name) : NULL;
        for (size_t i = 0; name && i < taps->count; i++)
            announced[i] |= strcmp(name, taps->uses[i].name) == 0;
    }
}

#define STATIC_CAUSE "it is statically linked, so no module can be loaded into it"

static const char *const causes[MISS_CAUSES] = {
    [MISS_STATIC] = STATIC_CAUSE "; link it without -static",
    [MISS_PRIVILEGED] = "it is setuid or setgid, so the loader puts no module into it; run a copy that is not",
    [MISS_FOREIGN] = "it is built for another architecture than stint's modules; build it for this one",
    [MISS_CLEARED] =
        "it was started without stint's variables, as by `env -i`; pass on LD_PRELOAD and STINT_*, or clear "
        "the environment around stint",
    [MISS_REPLACED] = "it was started with an LD_PRELOAD that lacks stint's modules; set LD_PRELOAD around stint or "
                      "with --env, or add to it as in LD_PRELOAD=$LD_PRELOAD:LIBRARY",
    [MISS_OFF] = "it was started with STINT=off; leave that out",
    [MISS_CONFINED] = "it was started as another user, or in another root or namespace, where it cannot open stint's "
                      "files; run stint in there",
    [MISS_SHADOWED] = "a library comes before stint's modules in its LD_PRELOAD; put it after them, as in "
                      "LD_PRELOAD=$LD_PRELOAD:LIBRARY",
};

static const char *cause_of_silence(const struct tap_use *use, enum miss_cause obstacle) {
    if (obstacle == MISS_STATIC && use->samples)
        return STATIC_CAUSE ". " SAMPLE_WITH_PERF;
    return obstacle == MISS_NONE ? use->silence : causes[obstacle];
}

static int explain_silence(const struct tap_use *use, const char *program, enum miss_cause obstacle,
                           struct profile *profile) {
    if (!use->silence)
        return profile_note(profile, NOTE_WARNING,
                            "--%s did nothing: its module is not in " STINT_TAP_FOLDER " from the command's folder",
                            use->name);
    return profile_note(profile, NOTE_WARNING, "--%s saw nothing in %s: %s", use->name,
                        program ? program : "the program", cause_of_silence(use, obstacle));
}

static int mark_run(struct run *run, const char *program, struct profile *profile) {
    if (!run->unreached)
        run->unreached = profile_text(profile, program, strlen(program));
    return run->unreached ? 0 : -ENOMEM;
}

static int explain_miss(const char *options, const char *program, enum miss_cause cause, struct run *run,
                        struct profile *profile) {
    int status = profile_note(profile, NOTE_WARNING, "%s did not reach %s, so the figures leave it out: %s", options,
                              program, causes[cause]);
    return status < 0 ? status : mark_run(run, program, profile);
}

/* The page is the programs' to write, so nothing in it is trusted. */
static int take_misses(struct starts *starts, const char *options, struct run *run, struct profile *profile) {
    int status = 0;
    size_t first_note = profile->notes.count;
    for (struct miss *miss = starts->misses; miss < starts->misses + MISS_LIMIT; miss++) {
        uint32_t cause = LOAD(miss->cause);
        if (cause <= MISS_CLAIMED || cause >= MISS_CAUSES)
            continue;
        char program[sizeof miss->program] = "";
        memcpy(program, miss->program, sizeof program - 1);
        STORE(miss->cause, MISS_NONE);
        if (status == 0 && profile->notes.count < first_note + NAMED_MISS_LIMIT)
            status = explain_miss(options, program, cause, run, profile);
        else if (status == 0)
            status = profile_note(profile, NOTE_WARNING, "%s may have missed other programs too", options);
    }
    return status;
}

/* `obstacle` is that of the run's own program, whose children may have had the modules all the same. */
static int explain_misses(const struct taps *taps, const bool announced[TAP_LIMIT], enum miss_cause obstacle,
                          struct run *run, struct profile *profile) {
    struct text options = {0};
    bool has_counts = false;
    for (size_t i = 0; i < taps->count; i++) {
        if (taps->uses[i].counts) {
            text_printf(&options, "%s--%s", options.length ? " and " : "", taps->uses[i].name);
            has_counts |= announced[i];
        }
    }
    const char *names = text_string(&options);
    int status = 0;
    if (*names && !taps->starts)
        status = profile_note(profile, NOTE_WARNING,
                              "%s may have missed programs: starts.so or shared memory is missing, so nothing follows "
                              "which are started",
                              names);
    else if (*names)
        status = take_misses(taps->starts, names, run, profile);
    if (status == 0 && *names && obstacle != MISS_NONE && !run->unreached)
        status = has_counts ? explain_miss(names, run->program, obstacle, run, profile)
                            : mark_run(run, run->program, profile);
    return text_finish(&options) < 0 ? -ENOMEM : status;
}

int taps_add_notes(const struct taps *taps, struct arena *arena, struct run *run, struct profile *profile) {
    if (taps->count == 0)
        return 0;
    bool announced[TAP_LIMIT] = {0};
    struct walk walk = {.arena = arena, .profile = profile};
    for (const struct process_record *process = NULL; (process = walk_next_process(&walk, process));)
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&walk, process, thread));)
            find_announcements(&walk, thread, taps, announced);
    enum miss_cause obstacle = run->program ? program_obstacle(run->program) : MISS_NONE;
    walk_fail(&walk, explain_misses(taps, announced, obstacle, run, profile));
    /* A guess at the cause would mislead where the real one has been given. */
    bool is_explained = run->unreached && obstacle == MISS_NONE;
    for (size_t i = 0; i < taps->count && walk.status == 0; i++)
        if (!announced[i] && !(is_explained && taps->uses[i].counts))
            walk_fail(&walk, explain_silence(&taps->uses[i], run->program, obstacle, profile));
    walk_free(&walk);
    /* The snapshot has warned of any damage. */
    return walk.status == -ENOMEM ? -ENOMEM : 0;
}
