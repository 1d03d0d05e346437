/*
 * Which series are of one thread, and which of one run.
 *
 * The intervals of a run, and the processes that save for themselves, name the whole that they are parts of. The ranks
 * of a job each save a run of their own too, but ran side by side, so a table takes them as one run: a launch. A job
 * may start the program again and again, and MPICH gives jobs no name. So each rank's first run in a job goes into the
 * job's first launch, its second into the second, and so on.
 */
#include "query/mapping.h"

#include "profile/intern.h"

#include <errno.h>
#include <string.h>

/* A number that is known by a few texts, which are the table's own. */
struct job_entry {
    enum { JOB_WHOLE, JOB_RUNS_OF_RANK, JOB_PLACE_OF_RUN, JOB_LAUNCH } kind;
    const struct label_set *labels;
    const char *job, *rank, *run;
    uint64_t place;
    uint64_t number;
};

static bool job_entry_matches(const void *item, const void *key) {
    const struct job_entry *one = item, *other = key;
    return one->kind == other->kind && one->labels == other->labels && one->job == other->job &&
           one->rank == other->rank && one->run == other->run && one->place == other->place;
}

/* It starts as 0. NULL when memory is short. */
static uint64_t *job_number(struct table *table, struct job_entry key) {
    uint64_t hash =
        hash_combine(hash_combine(intern_hash(key.labels, key.job, key.rank), (uintptr_t)key.run), key.place);
    struct job_entry *entry = hash_set_find(&table->state->jobs, hash, job_entry_matches, &key);
    entry = entry ? entry : intern_add(&table->names, &table->state->jobs, hash, &key, sizeof key);
    return entry ? &entry->number : NULL;
}

static uint64_t *job_launch(struct table *table, const struct mapped_set *set, const char *rank, const char *run) {
    const char *job = set->run && set->run->job ? set->run->job : "";
    if (!intern_string(&table->names, &job))
        return NULL;
    uint64_t *runs = job_number(table, (struct job_entry){JOB_RUNS_OF_RANK, set->labels, job, .rank = rank});
    uint64_t *place = job_number(table, (struct job_entry){JOB_PLACE_OF_RUN, set->labels, job, rank, .run = run});
    if (!runs || !place)
        return NULL;
    *place = *place ? *place : ++*runs;
    return job_number(table, (struct job_entry){JOB_LAUNCH, set->labels, job, .place = *place});
}

struct joined_thread {
    struct table_thread thread;
    const char *identity[IDENTITY_PARTS];
};

static bool joined_thread_matches(const void *item, const void *key) {
    const struct joined_thread *one = item, *other = key;
    return one->thread.run == other->thread.run && memcmp(one->identity, other->identity, sizeof one->identity) == 0;
}

/* The thread of a run that may come in several profiles. NULL when memory is short. */
static struct table_thread *job_join(struct table *table, const struct mapped_set *set, bool is_rank) {
    struct joined_thread key = {.thread.is_joined = true};
    for (size_t part = 0; part < IDENTITY_PARTS; part++) {
        key.identity[part] = set->identity[part];
        if (!intern_string(&table->names, &key.identity[part]))
            return NULL;
    }
    const char *run = key.thread.clock = key.identity[IDENTITY_RUN];
    uint64_t *number = is_rank ? job_launch(table, set, key.identity[IDENTITY_RANK], run)
                               : job_number(table, (struct job_entry){JOB_WHOLE, .run = run});
    if (!number)
        return NULL;
    key.thread.run = *number = *number ? *number : ++table->state->run_count;
    uint64_t hash = hash_combine(hash_bytes(key.identity, sizeof key.identity), key.thread.run);
    struct joined_thread *joined = hash_set_find(&table->state->joined_threads, hash, joined_thread_matches, &key);
    joined = joined ? joined : intern_add(&table->names, &table->state->joined_threads, hash, &key, sizeof key);
    return joined ? &joined->thread : NULL;
}

/* A life of no length still overlaps another at the same instant. */
static void job_set_life(struct table_thread *thread, const struct mapped_set *set) {
    thread->end_ns = thread->end_ns == UINT64_MAX ? 0 : thread->end_ns;
    life_widen(&thread->start_ns, &thread->end_ns, set->start_ns,
               set->end_ns + (set->end_ns && set->end_ns == set->start_ns));
    thread->end_ns = thread->end_ns ? thread->end_ns : UINT64_MAX;
}

/* The sets are all of one run, thread by thread. */
static int job_find_threads(struct table *table, struct mapped_set *sets, size_t count) {
    /* A run around mpirun has all its ranks already. */
    const char *rank = NULL;
    bool has_several_ranks = false, is_part = false;
    for (const struct mapped_set *set = sets; set < sets + count; set++) {
        const char *own = set->identity[IDENTITY_RANK];
        has_several_ranks |= rank && own && own != rank;
        rank = own ? own : rank;
        is_part |= set->run && set->run->whole;
    }
    uint64_t run = ++table->state->run_count;
    const struct mapped_set *before = NULL;
    for (struct mapped_set *set = sets; set < sets + count; set++) {
        if (!set->labels)
            continue;
        bool is_rank = set->identity[IDENTITY_RUN] && set->identity[IDENTITY_RANK] && !has_several_ranks;
        if (is_rank || is_part)
            set->thread = job_join(table, set, is_rank);
        else if (before && memcmp(before->identity, set->identity, sizeof set->identity) == 0)
            set->thread = before->thread;
        else if ((set->thread = pool_allocate(&table->names.pool, sizeof *set->thread)))
            set->thread->run = run;
        if (!set->thread)
            return -ENOMEM;
        set->thread->number = set->thread->number ? set->thread->number : ++table->state->thread_count;
        job_set_life(set->thread, set);
        before = set;
    }
    return 0;
}

int mapping_find_threads(struct mapping *mapping) {
    struct mapped_set *sets = mapping->sets;
    size_t count = mapping->profile->label_sets.count;
    int status = 0;
    for (size_t start = 0, end = 0; !status && start < count; start = end) {
        bool is_used = false;
        for (; end < count && sets[end].identity[IDENTITY_RUN] == sets[start].identity[IDENTITY_RUN]; end++)
            is_used |= sets[end].is_wanted;
        mapping->run_count += is_used;
        status = job_find_threads(mapping->table, sets + start, end - start);
    }
    return status;
}
