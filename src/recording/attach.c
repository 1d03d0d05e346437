/* Finding the recording of a process that runs already. */
#include "arena/handover_format.h"
#include "os/control/other_process.h"
#include "os/shared_file.h"
#include "recording/state.h"
#include "snapshot/walk.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static int find_own_file(char path[SHARED_FILE_PATH_SIZE], pid_t holder, const char *name) {
    int status = shared_file_find(path, other_process_living_thread(holder), name);
    struct stat file;
    if (status < 0 || stat(path, &file) != 0)
        return status < 0 ? status : -errno;
    return file.st_uid == geteuid() ? 0 : -EPERM;
}

/* Those of a process under STINT=live, or of `stint run` itself. */
static int open_held_files(struct recording *recording, pid_t holder) {
    char path[SHARED_FILE_PATH_SIZE];
    int status = find_own_file(path, holder, ARENA_FILE_NAME);
    if (status < 0 || (status = arena_open(&recording->arena, path, false)) < 0)
        return status;
    if (find_own_file(path, holder, HANDOVER_FILE_NAME) == 0)
        recording->files[FILE_HANDOVER] = shared_file_open(path, O_RDONLY);
    if (find_own_file(path, holder, FIRST_RELEASE_FILE_NAME) == 0)
        recording->files[FILE_FIRST_RELEASE] = shared_file_open(path, O_RDONLY);
    return 0;
}

/* Under `stint run`. A process with no zones of its own, such as a shell, stands for the whole run. */
static int open_inherited_files(struct recording *recording, pid_t pid) {
    char *setting = other_process_variable(pid, ARENA_VARIABLE "=");
    if (!setting)
        return -errno;
    uint64_t token;
    const char *path = arena_parse_variable(setting, &token);
    int status = path ? open_held_files(recording, shared_file_holder(path)) : -ENOENT;
    free(setting);
    if (status == -ENODATA || (status == 0 && recording->arena.header->token != token))
        return -ENOENT;
    if (status < 0)
        return status;
    struct walk walk = {.arena = &recording->arena};
    do
        recording->process = walk_next_process(&walk, recording->process);
    while (recording->process && recording->process->pid != (uint32_t)pid);
    walk_free(&walk);
    return 0;
}

static int attach(struct recording *recording, pid_t pid, struct error *error) {
    int status = other_process_check_user(pid);
    if (status == -ESRCH)
        return error_set(error, ESRCH, "there is no process %d", pid);
    if (status == -EPERM)
        return error_set(error, EPERM, "process %d belongs to another user; run `stint top` as that user", pid);
    if (status < 0)
        return error_system(error, -status, "cannot look at process %d", pid);
    recording->program = other_process_program(pid);
    status = open_held_files(recording, pid);
    if (status == -ENODATA)
        status = open_inherited_files(recording, pid);
    if (status == -ENODATA || status == -ESRCH)
        return error_set(error, ENODATA,
                         "process %d does not share its zones: link it with stint and start it with STINT=live, or use "
                         "`stint top -- PROGRAM`",
                         pid);
    if (status == -ENOENT)
        return error_set(error, ENOENT, "the `stint run` that started process %d has ended; use STINT=live", pid);
    if (status == -EPROTO)
        return error_set(error, EPROTO, "process %d has another version of stint; a rebuild with this one mends that",
                         pid);
    return status < 0 ? error_system(error, -status, "cannot read the zones of process %d", pid) : 0;
}

int recording_attach(struct recording **recording, pid_t pid, struct error *error) {
    *recording = recording_create();
    int status = *recording ? attach(*recording, pid, error) : error_no_memory(error);
    if (status < 0) {
        recording_close(*recording);
        *recording = NULL;
    }
    return status;
}

const char *recording_program(const struct recording *recording) {
    return recording->program ? recording->program : "";
}
