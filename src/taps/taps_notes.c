/* What the taps have to tell the user, and why one saw nothing. */
#include "taps/taps.h"

#include "snapshot/walk.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NO_RUNTIME                   \
    "LLVM's runtime " OPENMP_RUNTIME \
    " is not installed, and gcc's has no tool interface; install libomp, or name it in LD_PRELOAD"

static const char *const likely_causes[TAP_COUNT] = {
    [TAP_OPENMP] = "it started no OpenMP runtime; was it built with -fopenmp?",
    [TAP_OPENCL] = "it used no OpenCL device (does clinfo list one?), or its libOpenCL.so.1 loads no layers, as "
                   "ocl-icd does from 2.3 on",
    [TAP_FUNCTIONS] = "it called no instrumented function; build it with -finstrument-functions",
};

static void read_signs(struct walk *walk, const struct thread *thread, bool reported[TAP_COUNT]) {
    for (const struct node *node = NULL; (node = walk_next_node(walk, thread, node));) {
        const char *remark = node->kind == KIND_TEXT ? walk_text(walk, node->name) : NULL;
        const struct name *name = remark ? arena_view(walk->arena, node->name, sizeof *name) : NULL;
        uint64_t tap = name ? LOAD(name->address) : TAP_COUNT;
        if (tap >= TAP_COUNT)
            continue;
        reported[tap] = true;
        if (*remark)
            walk_fail(walk, profile_note(walk->profile, NOTE_REMARK, "%s", remark));
    }
}

static int open_program(const char *program, size_t length) {
    const char *folders = memchr(program, '/', length) ? "" : getenv("PATH");
    for (const char *end = NULL; folders; folders = *end ? end + 1 : NULL) {
        end = strchrnul(folders, ':');
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s%.*s", (int)(end - folders), folders, end > folders ? "/" : "", (int)length,
                 program);
        if (access(path, X_OK) == 0)
            return open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    return -1;
}

static bool is_statically_linked(int program) {
    ElfW(Ehdr) header;
    if (pread(program, &header, sizeof header, 0) != sizeof header || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_phentsize != sizeof(ElfW(Phdr)))
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        if (pread(program, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    }
    return true;
}

static const char *cause_of_silence(const char *cause, const char *program) {
    int file = program ? open_program(program, strlen(program)) : -1;
    /* In a sweep it is a whole command line. */
    if (program && file < 0)
        file = open_program(program, strcspn(program, " "));
    struct stat status;
    if (file < 0)
        return cause;
    if (is_statically_linked(file))
        cause = "it is statically linked, so no module can be loaded into it; link it without -static";
    else if (fstat(file, &status) == 0 && status.st_mode & (S_ISUID | S_ISGID))
        cause = "it is setuid or setgid, so the loader puts no module into it";
    close(file);
    return cause;
}

static int explain_silence(enum tap tap, const struct tap_use *use, const char *program, struct profile *profile) {
    if (use->is_missing)
        return profile_note(profile, NOTE_WARNING,
                            "--%s did nothing: its module is not in " STINT_TAP_FOLDER " from the command's folder; "
                            "the build leaves a module out when its headers are missing",
                            tap_name(tap));
    return profile_note(profile, NOTE_WARNING, "--%s saw nothing in %s: %s", tap_name(tap),
                        program ? program : "the program",
                        cause_of_silence(use->lacks_runtime ? NO_RUNTIME : likely_causes[tap], program));
}

int taps_add_notes(const struct taps *taps, struct arena *arena, const char *program, struct profile *profile) {
    bool is_any_wanted = false, reported[TAP_COUNT] = {0};
    for (enum tap tap = TAP_OPENMP; tap < TAP_COUNT; tap++)
        is_any_wanted |= taps->uses[tap].is_wanted;
    if (!is_any_wanted)
        return 0;
    struct walk walk = {.arena = arena, .profile = profile};
    for (const struct process_record *process = NULL; (process = walk_next_process(&walk, process));)
        for (const struct thread *thread = NULL; (thread = walk_next_thread(&walk, process, thread));)
            read_signs(&walk, thread, reported);
    for (enum tap tap = TAP_OPENMP; tap < TAP_COUNT && walk.status == 0; tap++)
        if (taps->uses[tap].is_wanted && !reported[tap])
            walk_fail(&walk, explain_silence(tap, &taps->uses[tap], program, profile));
    walk_free(&walk);
    /* The snapshot has warned of any damage. */
    return walk.status == -ENOMEM ? -ENOMEM : 0;
}
