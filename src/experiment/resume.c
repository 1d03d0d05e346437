#include "experiment/resume.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static uint64_t hash_text(uint64_t hash, const char *text) {
    return hash_combine(hash, text ? hash_bytes(text, strlen(text)) : 1);
}

static int hash_values(void *field, const char *const *values, struct error *error) {
    (void)error;
    uint64_t *hash = field;
    for (*hash = hash_text(*hash, NULL); *values; values++)
        *hash = hash_text(*hash, *values);
    return 0;
}

int resume_hash_options(const struct option_group *groups, int argc, char **argv,
                        bool (*matters)(const struct option_group *, const struct option_spec *), uint64_t *hash,
                        struct error *error) {
    /* The line is parsed again, by a table in which each option only hashes its values. */
    ARRAY(struct option_spec) table = {0};
    bool has_room = true;
    for (const struct option_group *group = groups; group->title; group++)
        for (const struct option_spec *option = group->options; option->name && has_room; option++) {
            struct option_spec copy = *option;
            copy.set = hash_values;
            copy.offset = matters(group, option) ? (table.count + 1) * sizeof *hash : 0;
            has_room = ARRAY_PUSH(&table, copy);
        }
    uint64_t *hashes =
        has_room && ARRAY_PUSH(&table, (struct option_spec){0}) ? calloc(table.count, sizeof *hashes) : NULL;
    text_list operands = {0};
    int status = hashes ? options_parse((const struct option_group[]){{"", table.items, 0}, {0}}, hashes, argc, argv,
                                        false, &operands, error)
                        : error_no_memory(error);
    *hash = 0;
    for (size_t i = 1; hashes && i < table.count; i++)
        *hash += hashes[i] ? hash_text(hashes[i], table.items[i - 1].name) : 0;
    free(operands.items);
    free(hashes);
    free(table.items);
    return status;
}

struct sweep_id resume_identify(const struct runner *runner, const char *const *commands, size_t count,
                                uint64_t options) {
    uint64_t of_parameters = 0, of_commands = hash_text(0, runner->settings->reference);
    for (size_t i = 0; i < count; i++)
        of_commands = hash_text(of_commands, commands[i]);
    options = hash_combine(options, runner->uses_shell);
    for (const struct job *job = runner->jobs; job < runner->jobs + runner->job_count; job++) {
        for (size_t i = 0; i < job->parameter_count; i++)
            of_parameters = hash_text(hash_text(of_parameters, job->labels[i].key), job->labels[i].value);
        options = hash_combine(hash_text(options, job->name), job->output);
    }
    struct sweep_id id;
    snprintf(id.text, sizeof id.text, "%08" PRIx32 "-%08" PRIx32 "-%08" PRIx32, (uint32_t)of_commands,
             (uint32_t)of_parameters, (uint32_t)options);
    return id;
}

/* NULL if the run is of the runner's sweep. */
static const char *find_difference(const struct runner *runner, const struct run *run) {
    const char *own = runner->facts.sweep.id, *other = run->sweep.id;
    size_t part = sizeof(struct sweep_id) / 3;
    return !other                               ? "runs that no sweep of this version of stint made"
           : strncmp(own, other, part) != 0     ? "another sweep, with other commands"
           : strncmp(own, other, 2 * part) != 0 ? "another sweep, with other parameters"
           : strcmp(own, other) != 0 || run->sweep.cell >= runner->job_count
               ? "another sweep, with other hooks, variables, names, labels or ways to measure"
               : NULL;
}

int resume_jobs(struct runner *runner, struct profile *profile, const char *path, struct error *error) {
    const char *other_cpu = NULL;
    for (size_t i = 0; i < profile->runs.count; i++) {
        const struct run *run = profile->runs.items[i];
        const char *difference = find_difference(runner, run);
        if (difference)
            return error_set(error, EINVAL, "%s holds %s; choose another file, or leave out --resume to replace it",
                             path, difference);
        struct job *job = &runner->jobs[run->sweep.cell];
        job->failed = run->sweep.ends_cell;
        job->runs += !job->failed;
        job->spent_ns = run->sweep.spent_ns;
        other_cpu = run->cpu && strcmp(run->cpu, runner->facts.cpu) != 0 ? run->cpu : other_cpu;
    }
    if (other_cpu && profile_note(profile, NOTE_WARNING, "the sweep was resumed on another kind of CPU: %s, after %s",
                                  runner->facts.cpu, other_cpu) < 0)
        return error_no_memory(error);
    return 0;
}
