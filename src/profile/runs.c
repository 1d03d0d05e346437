#include "profile/intern.h"

#include "base/random.h"
#include "base/rank.h"
#include "os/host.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

static bool run_matches(const void *item, const void *key) {
    return strcmp(((const struct run *)item)->id, key) == 0;
}

const struct run *profile_find_run(const struct profile *profile, const char *id) {
    return hash_set_find(&profile->run_index, hash_bytes(id, strlen(id)), run_matches, id);
}

const struct run *profile_run_of(const struct profile *profile, const struct label_set *labels) {
    const char *id = label_set_value(labels, "run");
    return id ? profile_find_run(profile, id) : NULL;
}

bool run_owns_label(const struct run *run, const char *key) {
    for (size_t index = 0; run && index < run->label_count; index++)
        if (strcmp(run->labels[index].key, key) == 0)
            return true;
    return false;
}

int profile_label_run(struct profile *profile, struct run *run, const struct label *labels, size_t count) {
    struct label *all = NULL;
    for (size_t index = 0; index < count; index++) {
        struct label label = labels[index];
        if (run_owns_label(run, label.key))
            continue;
        if (!all && (all = pool_allocate(&profile->pool, (run->label_count + count) * sizeof *all))) {
            for (size_t known = 0; known < run->label_count; known++)
                all[known] = run->labels[known];
            run->labels = all;
        }
        if (!all || !intern_string(profile, &label.key) || !intern_string(profile, &label.value))
            return -ENOMEM;
        all[run->label_count++] = label;
    }
    return 0;
}

int profile_add_participant(struct profile *profile, struct participant participant) {
    return participant.labels && ARRAY_PUSH(&profile->participants, participant) ? 0 : -ENOMEM;
}

struct run *profile_import_run(struct profile *profile, const struct run *facts) {
    struct run wanted = *facts;
    wanted.label_count = 0;
    const char **texts[] = {&wanted.id,   &wanted.source, &wanted.program,  &wanted.arguments, &wanted.failure,
                            &wanted.host, &wanted.cpu,    &wanted.date,     &wanted.clock,     &wanted.cycle_kind,
                            &wanted.job,  &wanted.whole,  &wanted.sweep.id, &wanted.unreached};
    for (size_t index = 0; index < COUNT_OF(texts); index++)
        if (!intern_string(profile, texts[index]))
            return NULL;
    uint64_t hash = hash_bytes(wanted.id, strlen(wanted.id));
    struct run *run = hash_set_find(&profile->run_index, hash, run_matches, wanted.id);
    if (!run && ARRAY_RESERVE(&profile->runs, profile->runs.count + 1) &&
        (run = intern_add(profile, &profile->run_index, hash, &wanted, sizeof wanted)))
        profile->runs.items[profile->runs.count++] = run;
    return run && profile_label_run(profile, run, facts->labels, facts->label_count) == 0 ? run : NULL;
}

struct run *profile_add_run(struct profile *profile, const struct run *facts) {
    struct run run = *facts;
    char id[32], date[32], job[32];
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    if (!run.id) {
        /* The time leads, in a fixed number of digits, so that the natural order of ids is that of the runs. */
        uint64_t microseconds = (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
        snprintf(id, sizeof id, "%" PRIu64 "-%08" PRIx32, microseconds, (uint32_t)random_seed());
        run.id = id;
    }
    if (!run.date && strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&now.tv_sec, &parts)) > 0)
        run.date = date;
    if (!run.job && host_job() && snprintf(job, sizeof job, "%016" PRIx64, host_job()) > 0)
        run.job = job;
    struct host host;
    if (!run.host || !run.cpu) {
        host_describe(&host);
        run.host = run.host ? run.host : host.name;
        run.cpu = run.cpu || !*host.cpu ? run.cpu : host.cpu;
        run.cores = run.cores ? run.cores : host.cores;
    }
    return profile_import_run(profile, &run);
}

const struct label_set *profile_run_labels(struct profile *profile, const struct label_set *base,
                                           const struct run *run) {
    return run ? profile_labels(profile, base, &(struct label){"run", run->id}, 1) : NULL;
}
