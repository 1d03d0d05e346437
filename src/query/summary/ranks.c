/* The figures of ranks' calls: from series to threads, to processes, to ranks. */
#include "query/summary/summing.h"

#include <math.h>

struct calling_thread {
    struct summary_case *sums; /* NULL if it made no call */
    double life, communication;
};

struct calling_process {
    struct summing_key key;
    double life, communication, threads; /* the last are those that communicate */
    bool is_counted;
};

static void add_series(struct summing *summing, const struct series *series, struct calling_thread *thread) {
    double sum = series->measures.distribution.moments.sum.high;
    bool is_time = series_is_time_in_total(series);
    if (!is_time && !(series->metric->role == ROLE_BETWEEN && series_is_in_total(series)))
        return;
    if (!thread->sums && !(thread->sums = summing_case(summing, series->labels, series->path->state->runtime, true)))
        return;
    if (is_time)
        thread->sums->has_open_calls |= series->measures.open > 0;
    if (is_time && series->path->state->category == CATEGORY_OVERHEAD)
        return;
    thread->life += sum;
    struct summary_construct *call = is_time ? summing_construct(summing, thread->sums, series->path) : NULL;
    if (!call)
        return;
    call->waited += sum;
    thread->communication += series->path->state->category == CATEGORY_COMMUNICATION ? sum : 0;
}

static struct summary_rank *rank_of(struct summing *summing, struct summary_case *sums,
                                    const struct label_set *labels) {
    struct summary *summary = summing->summary;
    const char *name =
        summing_text(summing, label_set_automatic(labels, profile_run_of(summing->profile, labels), "rank"));
    struct {
        struct summing_key key;
        struct summary_rank rank;
    } *entry = summing_entry(summing, &summary->index, &summary->names.pool,
                             (struct summing_key){(uintptr_t)sums, name}, sizeof *entry);
    if (entry && entry->rank.processes == 0) {
        entry->rank.name = name;
        summing->failed |= !ARRAY_PUSH(&sums->ranks, &entry->rank);
    }
    return summing->failed ? NULL : &entry->rank;
}

static struct calling_process *process_of(struct summing *summing, struct hash_set *processes, size_t index) {
    struct summing_key key = {summing_process(summing->profile->label_sets.items[index]), NULL};
    return summing_entry(summing, processes, &summing->pool, key, sizeof(struct calling_process));
}

/* A process lives as long as its oldest thread. */
static void add_processes(struct summing *summing, const struct calling_thread *threads) {
    const struct profile *profile = summing->profile;
    struct hash_set processes = {0};
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        struct calling_process *process = threads[i].sums ? process_of(summing, &processes, i) : NULL;
        if (!process)
            continue;
        process->life = fmax(process->life, threads[i].life);
        process->communication += threads[i].communication;
        process->threads += threads[i].communication > 0;
    }
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        struct calling_process *process = threads[i].sums ? process_of(summing, &processes, i) : NULL;
        if (!process || process->is_counted || !(process->life > 0))
            continue;
        struct summary_rank *rank = rank_of(summing, threads[i].sums, profile->label_sets.items[i]);
        if (!rank)
            break;
        process->is_counted = true;
        rank->processes++;
        rank->life += process->life;
        rank->communication += process->communication;
        threads[i].sums->processes++;
        threads[i].sums->life += process->life;
        threads[i].sums->has_many_callers |= process->threads > 1;
    }
    hash_set_free(&processes);
}

void summing_add_ranks(struct summing *summing) {
    const struct profile *profile = summing->profile;
    struct calling_thread *threads = pool_allocate(&summing->pool, profile->label_sets.count * sizeof *threads);
    summing->failed |= !threads;
    for (size_t i = 0; threads && i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (path_construct(series->path) == CONSTRUCT_CALL && summing->threads[series->labels->index].is_shown)
            add_series(summing, series, &threads[series->labels->index]);
    }
    if (threads)
        add_processes(summing, threads);
}
