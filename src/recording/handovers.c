#include "recording/handovers.h"

#include "arena/handover_format.h"
#include "os/file_io.h"
#include "os/shared_file.h"
#include "recording/recording.h"
#include "snapshot/walk.h"
#include "json/profile_reader.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { GREETING_LENGTH = 32 };

/* A process that has sent its start. */
struct sender {
    uint64_t id;
    long pid;
    char version[32], program[132];
    struct json_text saved; /* `bytes` is NULL until its end has come whole */
};

struct senders {
    ARRAY(struct sender *) list;
    struct hash_set by_id;
    struct pool pool;
};

int handovers_create(uint64_t token) {
    char greeting[GREETING_LENGTH + 1];
    snprintf(greeting, sizeof greeting, HANDOVER_GREETING, token);
    int file = shared_file_create(HANDOVER_FILE_NAME, 0);
    if (file < 0 || descriptor_write_all(file, greeting, GREETING_LENGTH) == 0)
        return file;
    close(file);
    return -ENOMEM;
}

static size_t file_size(int file) {
    struct stat status;
    return file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
}

bool handovers_have_begun(int file) {
    return file_size(file) > GREETING_LENGTH;
}

static bool sender_has_id(const void *sender, const void *id) {
    return ((const struct sender *)sender)->id == *(const uint64_t *)id;
}

/* A message of an unknown kind, or one that was cut short, is passed over. */
static int read_message(struct senders *senders, const char *message, size_t length) {
    const char *line_end = memchr(message, '\n', length);
    char line[256], *rest = NULL;
    if (!line_end)
        return 0;
    snprintf(line, sizeof line, "%.*s", (int)(line_end - message), message);
    bool is_start = strncmp(line, "start ", 6) == 0;
    if (!is_start && strncmp(line, "end ", 4) != 0)
        return 0;
    uint64_t id = strtoull(strchr(line, ' '), &rest, 16), number = strtoull(rest, &rest, 10);
    struct sender *sender = hash_set_find(&senders->by_id, id, sender_has_id, &id);
    if (!is_start && sender && number == (size_t)(message + length - line_end - 1))
        sender->saved = (struct json_text){line_end + 1, number};
    if (!is_start || sender)
        return 0;
    if (!(sender = pool_allocate(&senders->pool, sizeof *sender)))
        return -ENOMEM;
    *sender = (struct sender){.id = id, .pid = (long)number};
    sscanf(rest, "%31s %131[^\n]", sender->version, sender->program);
    return ARRAY_PUSH(&senders->list, sender) ? hash_set_add(&senders->by_id, id, sender) : -ENOMEM;
}

static int read_messages(struct senders *senders, const char *bytes, size_t size) {
    const char *end = bytes + size, *at = memchr(bytes, *HANDOVER_SEPARATOR, size);
    int status = 0;
    while (at && status == 0) {
        const char *message = at + 1;
        at = memchr(message, *HANDOVER_SEPARATOR, (size_t)(end - message));
        status = read_message(senders, message, (size_t)((at ? at : end) - message));
    }
    return status;
}

static ssize_t give_saved(void *context, char *buffer, size_t size) {
    struct json_text *rest = context;
    size_t length = size < rest->length ? size : rest->length;
    memcpy(buffer, rest->bytes, length);
    *rest = (struct json_text){rest->bytes + length, rest->length - length};
    return (ssize_t)length;
}

/* Gives the command's run what a snapshot would have: the clock's facts and the program's own labels. */
static int take_facts(struct profile *profile, const struct snapshot_request *request, const struct run *own) {
    struct run *run = request->run;
    if (!run->clock && own->clock) {
        run->clock = profile_text(profile, own->clock, strlen(own->clock));
        run->cycle_kind = own->cycle_kind ? profile_text(profile, own->cycle_kind, strlen(own->cycle_kind)) : NULL;
        run->cycle_ns = own->cycle_ns;
        run->zone_cost_ns = own->zone_cost_ns;
    }
    int status = 0;
    for (size_t i = 0; status == 0 && i < own->label_count; i++)
        if (!label_set_value(request->labels, own->labels[i].key))
            status = profile_label_run(profile, run, &own->labels[i], 1);
    return status;
}

/* Whether the process also holds a copy that records into the arena, such as a tap. */
static bool is_in_arena(struct arena *arena, long pid) {
    struct walk walk = {.arena = arena};
    const struct process_record *process = NULL;
    do
        process = walk_next_process(&walk, process);
    while (process && !(process->pid == pid && LOAD(process->first_thread)));
    walk_free(&walk);
    return process != NULL;
}

/* Nothing says how the zones of two copies nest, so a total can have only those of one. */
static int set_beside(struct profile *given, const struct sender *sender, struct profile *profile) {
    for (size_t i = 0; i < given->series.count; i++)
        given->series.items[i]->overlaps = true;
    return profile_note(profile, NOTE_WARNING,
                        "%s holds two versions of stint, so the other one's zones lie beside the rest and count in no "
                        "total; a rebuild with this version mends that",
                        sender->program);
}

static int take_results(const struct sender *sender, const struct snapshot_request *request, struct profile *profile,
                        struct error *error) {
    if (!sender->saved.bytes)
        return handovers_note_loss(
            profile, sender->program, sender->version,
            "hands them over only as it exits, and it crashed, was killed, called _exit or exec, "
            "or still runs",
            error);
    if (sender->saved.length == 0)
        return 0;
    struct profile given = {0};
    struct json_text rest = sender->saved;
    struct error cause;
    int status = profile_read(&given, "handed over a profile that cannot be read", give_saved, &rest, &cause);
    if (status < 0 && status != -ENOMEM)
        status = handovers_note_loss(profile, sender->program, sender->version, cause.message, error);
    for (size_t i = 0; status == 0 && i < given.runs.count; i++)
        status = take_facts(profile, request, given.runs.items[i]);
    if (status == 0 && given.series.count && is_in_arena(request->arena, sender->pid))
        status = set_beside(&given, sender, profile);
    if (status == 0 && given.series.count && (request->history || request->arena->header->tracing))
        status = profile_note(
            profile, NOTE_WARNING, "%s has another version of stint, so %s; a rebuild with this version mends that",
            sender->program,
            request->history ? "this last interval has its zones of the whole run" : "the timeline lacks its zones");
    /* Its series and participants join the command's run, which its own run must not stand beside. */
    given.runs.count = 0;
    if (status == 0)
        status = profile_absorb(profile, &given, request->labels->items, request->labels->count);
    profile_free(&given);
    return status;
}

static int note_waiting(const struct sender *sender, struct profile *profile) {
    return profile_note(profile, NOTE_WARNING,
                        "%s has another version of stint, so its zones come only at the end of the run; a rebuild with "
                        "this version mends that",
                        sender->program);
}

int handovers_collect(int file, const struct snapshot_request *request, struct profile *profile, struct error *error) {
    if (!handovers_have_begun(file))
        return 0;
    bool have_ended = request->open_zones == OPEN_ZONES_NAMED;
    if (have_ended)
        shared_file_stop_growth(file);
    size_t size = file_size(file);
    char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return -ENOMEM;
    struct senders senders = {0};
    int status = read_messages(&senders, bytes, size);
    for (size_t i = 0; status != -ENOMEM && i < senders.list.count; i++) {
        const struct sender *sender = senders.list.items[i];
        int own = have_ended ? take_results(sender, request, profile, error) : note_waiting(sender, profile);
        status = own < 0 ? own : status;
    }
    free(senders.list.items);
    hash_set_free(&senders.by_id);
    pool_free(&senders.pool);
    munmap(bytes, size);
    return status;
}

int handovers_note_loss(struct profile *profile, const char *program, const char *version, const char *cause,
                        struct error *error) {
    struct error loss;
    error_set(
        &loss, RECORDING_LACKS_ZONES,
        "the zones of %s are missing: its copy of stint is of another version (%s), which %s; a rebuild with this "
        "version mends that",
        program, version, cause);
    if (profile_note(profile, NOTE_WARNING, "%s", loss.message) < 0)
        return -ENOMEM;
    return error_set(error, RECORDING_LACKS_ZONES, "%s, and STINT=off measures without zones", loss.message);
}
