/*
 * The ranks of a job each save a run of their own, but ran side by side, so a table takes them as one run: a launch.
 * A job may start the program again and again, and MPICH gives jobs no name. So each rank's first run in a job goes
 * into the job's first launch, its second into the second, and so on.
 */
#include "query/mapping.h"

#include "profile/intern.h"

#include <errno.h>
#include <string.h>

/* With a rank, it counts that rank's runs in a job. Without, it is one of the job's launches. */
struct launch_entry {
    const struct label_set *labels;
    const char *job, *rank;
    uint64_t number;
    uint64_t runs, stamp;
};

static bool launch_entry_matches(const void *item, const void *key) {
    const struct launch_entry *one = item, *other = key;
    return one->labels == other->labels && one->job == other->job && one->rank == other->rank &&
           one->number == other->number;
}

static struct launch_entry *launch_entry(struct table *table, struct launch_entry key) {
    struct hash_set *index = &table->state->launch_index;
    uint64_t hash = hash_combine(intern_hash(key.labels, key.job, key.rank), key.number);
    struct launch_entry *entry = hash_set_find(index, hash, launch_entry_matches, &key);
    return entry ? entry : intern_add(&table->names, index, hash, &key, sizeof key);
}

/* `run_stamp` tells the run from the rank's others. */
static int launch_join(struct table *table, struct intake_set *set, uint64_t run_stamp) {
    const char *job = set->run && set->run->job ? set->run->job : "", *rank = set->identity[IDENTITY_RANK];
    job = profile_text(&table->names, job, strlen(job));
    rank = profile_text(&table->names, rank, strlen(rank));
    struct launch_entry *member =
        job && rank ? launch_entry(table, (struct launch_entry){set->labels, job, .rank = rank}) : NULL;
    if (!member)
        return -ENOMEM;
    member->runs += member->stamp != run_stamp;
    member->stamp = run_stamp;
    struct launch_entry *launch = launch_entry(table, (struct launch_entry){set->labels, job, .number = member->runs});
    if (!launch)
        return -ENOMEM;
    set->launch_stamp = launch->stamp = launch->stamp ? launch->stamp : ++table->state->stamp;
    return 0;
}

int intake_find_launches(struct intake *intake) {
    struct intake_set *sets = intake->sets;
    size_t count = intake->profile->label_sets.count;
    int status = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        const char *run = sets[start].identity[IDENTITY_RUN], *rank = NULL;
        /* A run around mpirun has all its ranks already. */
        bool has_several = false;
        for (; end < count && sets[end].identity[IDENTITY_RUN] == run; end++) {
            const char *own = sets[end].identity[IDENTITY_RANK];
            has_several |= rank && own && own != rank;
            rank = own ? own : rank;
        }
        uint64_t run_stamp = ++intake->table->state->stamp;
        for (size_t i = start; !status && run && !has_several && i < end; i++)
            if (sets[i].identity[IDENTITY_RANK])
                status = launch_join(intake->table, &sets[i], run_stamp);
    }
    return status;
}
