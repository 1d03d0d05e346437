/* The summary's figures: from series to threads, to processes, to cases. */
#include "query/summary.h"

#include "query/mapping.h"

#include "query/summary/summing.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct share {
    struct summing_key key;
    const struct label_set *labels;
    double work, calls;
};

struct team_sums {
    struct summing_key key;
    const struct label_set *busiest_labels;
    struct work_balance work;
    const struct label_set *starter_labels; /* the threads that start the region are one member */
    double starters_work;
    unsigned starters;
    bool is_unmatched;
};

/* A construct's work in one process, or in the process of a run where it is most uneven. */
struct balance {
    struct summing_key key; /* its subject is the struct summary_construct */
    const char *run, *busiest_thread;
    double busiest, mean;
};

struct process_sums {
    struct summing_key key;
    const struct label_set *labels;
    double life, in_regions, in_calls; /* the last outside regions, on the thread that has that life */
    unsigned starters;                 /* of regions */
    bool is_cut_short;
};

static struct path_facts facts_of(const struct summing *summing, const struct path *path) {
    return path ? summing->paths[path->index] : (struct path_facts){0};
}

static bool is_thread_state(const struct path *path) {
    return path->state && path->state->construct != CONSTRUCT_CALL;
}

static void classify_paths(struct summing *summing) {
    for (size_t i = 0; i < summing->profile->paths.count; i++) {
        const struct path *path = summing->profile->paths.items[i];
        struct path_facts outer = facts_of(summing, path->parent);
        enum construct own = path_construct(path);
        summing->paths[i] =
            (struct path_facts){.category = path->state ? path->state->category : outer.category,
                                .construct = own == CONSTRUCT_REGION || own == CONSTRUCT_LOOP ? path : outer.construct,
                                .in_region = own == CONSTRUCT_REGION || outer.in_region,
                                .in_call = own == CONSTRUCT_CALL || outer.in_call};
        summing->has_calls |= own == CONSTRUCT_CALL;
        summing->has_other_states |= is_thread_state(path);
        if (is_thread_state(path) && !summing->runtime)
            summing->runtime = path->state->runtime;
    }
}

static struct summary_case *case_of(struct summing *summing, const struct label_set *labels) {
    return summing_case(summing, labels, summing->runtime, false);
}

static struct summary_construct *construct_of(struct summing *summing, const struct label_set *labels,
                                              const struct path *path) {
    return summing_construct(summing, case_of(summing, labels), path);
}

static void add_shares(struct summing *summing, const struct series *series, double work) {
    const struct path *path = facts_of(summing, series->path).construct;
    for (; path; path = facts_of(summing, path->parent).construct) {
        struct share *share = summing_entry(summing, &summing->shares, &summing->pool,
                                            (struct summing_key){series->labels->index, path}, sizeof *share);
        if (!share)
            return;
        share->labels = series->labels;
        share->work += work;
        share->calls += path == series->path ? (double)series->measures.distribution.moments.count : 0;
    }
}

static void add_time(struct summing *summing, const struct series *series) {
    struct path_facts facts = facts_of(summing, series->path);
    enum construct own = path_construct(series->path);
    double sum = series->measures.distribution.moments.sum.high, self = sum - series->measures.nested.high;
    struct thread_states *thread = &summing->threads[series->labels->index];
    if (!summing->runtime) {
        thread->sums = thread->sums ? thread->sums : case_of(summing, series->labels);
        if (thread->sums)
            thread->sums->by_category[facts.category] += self;
        return;
    }
    double work = facts.category == CATEGORY_WORK ? self : 0;
    thread->life += self;
    thread->in_regions += facts.in_region ? self : 0;
    thread->work += facts.in_region ? work : 0;
    thread->in_calls += facts.in_region || !facts.in_call ? 0 : self;
    thread->has_states |= is_thread_state(series->path);
    thread->has_serial |= own == CONSTRUCT_SERIAL;
    thread->is_worker |= own == CONSTRUCT_IDLE;
    thread->is_cut_short |= series->path->state && series->measures.open;
    thread->is_cut_in_region |= facts.in_region && series->path->state && series->measures.open;
    add_shares(summing, series, work);
    struct summary_construct *lock = own == CONSTRUCT_LOCK ? construct_of(summing, series->labels, series->path) : NULL;
    if (lock)
        *(facts.category == CATEGORY_WORK ? &lock->held : &lock->waited) += sum;
}

/* A counter is summed up the tree, so only the outermost rows are taken. */
static void add_count(struct summing *summing, const struct series *series) {
    if (series->path->parent || !summing->threads[series->labels->index].has_states)
        return;
    summing->threads[series->labels->index].is_cut_short |= series->metric->role == ROLE_MISSED;
    const char *noun = summing_text(summing, series->metric->noun);
    struct summary_case *sums = noun ? case_of(summing, series->labels) : NULL;
    if (!sums)
        return;
    size_t at = 0;
    while (at < sums->counts.count && sums->counts.items[at].noun != noun)
        at++;
    if (at < sums->counts.count || ARRAY_PUSH(&sums->counts, (struct summary_count){noun, 0}))
        sums->counts.items[at].count += series->measures.distribution.moments.sum.high;
    else
        summing->failed = true;
}

static void add_members(struct summing *summing) {
    for (size_t i = 0; i < summing->shares.capacity; i++) {
        const struct share *share = summing->shares.slots[i].item;
        if (!share || share->calls == 0 || construct_is_recursion(share->key.subject))
            continue;
        struct summing_key key = {summing_process(share->labels), share->key.subject};
        struct team_sums *team = summing_entry(summing, &summing->teams, &summing->pool, key, sizeof *team);
        if (!team)
            return;
        struct crew_place place = crews_place(&summing->crews, share->labels, share->key.subject);
        team->is_unmatched |= place.is_unmatched;
        if (place.leads) {
            team->starter_labels = share->labels;
            team->starters_work += share->work;
            team->starters++;
        } else if (work_balance_add(&team->work, share->work)) {
            team->busiest_labels = share->labels;
        }
    }
}

static void add_teams(struct summing *summing) {
    for (size_t i = 0; i < summing->teams.capacity; i++) {
        struct team_sums *team = summing->teams.slots[i].item;
        bool is_starter = team && team->starters && work_balance_add(&team->work, team->starters_work);
        if (is_starter)
            team->busiest_labels = team->starter_labels;
        const struct path *path = team && team->work.members > 1 ? team->key.subject : NULL;
        struct summary_construct *construct = path ? construct_of(summing, team->busiest_labels, path) : NULL;
        if (construct && team->is_unmatched) {
            construct->unmatched_work += team->work.total;
            continue;
        }
        struct summing_key key = {team ? team->key.owner : 0, construct};
        struct balance *process =
            construct ? summing_entry(summing, &summing->process_balances, &summing->pool, key, sizeof *process) : NULL;
        if (!process)
            continue;
        const char *thread = is_starter && team->starters > 1
                                 ? NULL
                                 : summing_text(summing, label_set_value(team->busiest_labels, "thread"));
        process->run = label_set_value(team->busiest_labels, "run");
        process->busiest_thread = process->busiest == 0 || process->busiest_thread == thread ? thread : NULL;
        process->busiest += team->work.busiest;
        process->mean += work_balance_mean(&team->work);
        const struct path *around = facts_of(summing, path->parent).construct;
        struct summary_construct *outer = around ? construct_of(summing, team->busiest_labels, around) : NULL;
        double excess = team->work.busiest - work_balance_mean(&team->work);
        if (outer && excess > outer->inner_excess)
            outer->inner = construct, outer->inner_excess = excess;
    }
}

/* The threads of two processes are different threads, whatever their names, so a run's worst process stands for it. */
static void add_balances(struct summing *summing) {
    for (size_t i = 0; i < summing->process_balances.capacity; i++) {
        const struct balance *process = summing->process_balances.slots[i].item;
        if (!process)
            continue;
        struct summing_key key = {(uintptr_t)process->run, process->key.subject};
        struct balance *worst = summing_entry(summing, &summing->run_balances, &summing->pool, key, sizeof *worst);
        if (worst && process->busiest - process->mean >= worst->busiest - worst->mean)
            *worst = (struct balance){key, process->run, process->busiest_thread, process->busiest, process->mean};
    }
    for (size_t i = 0; i < summing->run_balances.capacity; i++) {
        const struct balance *worst = summing->run_balances.slots[i].item;
        if (!worst)
            continue;
        struct summary_construct *construct = (struct summary_construct *)worst->key.subject;
        bool is_same = construct->busiest == 0 || construct->busiest_thread == worst->busiest_thread;
        construct->busiest_thread = is_same ? worst->busiest_thread : NULL;
        construct->busiest += worst->busiest;
        construct->mean += worst->mean;
    }
}

/* A process lives as long as its oldest thread, and is serial while the thread that starts its regions is in none. */
static void add_threads(struct summing *summing) {
    for (size_t i = 0; i < summing->profile->label_sets.count; i++) {
        const struct label_set *labels = summing->profile->label_sets.items[i];
        const struct thread_states *thread = &summing->threads[i];
        struct summary_case *sums = thread->has_states ? case_of(summing, labels) : NULL;
        if (!sums)
            continue;
        const char *run = summing_text(summing, label_set_value(labels, "run"));
        sums->runs += sums->runs == 0 || run != sums->latest_run;
        sums->latest_run = run;
        sums->region_work += thread->work;
        struct process_sums *process =
            summing_entry(summing, &summing->processes, &summing->pool,
                          (struct summing_key){summing_process(labels), NULL}, sizeof *process);
        /* A worker's unended region may be one that was over long ago, so its work is missing. */
        if (process)
            process->is_cut_short |= thread->is_cut_in_region;
        /* Threads that were pooled as they ended may be workers and the program's own at once. */
        if (!process || (thread->is_worker && !thread->has_serial))
            continue;
        process->labels = labels;
        if (thread->life > process->life)
            process->life = thread->life, process->in_calls = thread->in_calls;
        process->in_regions += thread->in_regions;
        process->starters += thread->in_regions > 0 ? 1U + thread->is_worker : 0;
        process->is_cut_short |= thread->is_cut_short || !thread->has_serial;
    }
    for (size_t i = 0; i < summing->processes.capacity; i++) {
        const struct process_sums *process = summing->processes.slots[i].item;
        struct summary_case *sums = process && process->labels ? case_of(summing, process->labels) : NULL;
        if (!sums)
            continue;
        /* A process with no region may only be waiting for the one that has them. */
        sums->life += process->starters ? process->life : 0;
        sums->serial += process->starters ? fmax(0, process->life - process->in_regions - process->in_calls) : 0;
        sums->processes += process->starters > 0;
        sums->lacks_calls |=
            !summing->has_calls &&
            label_set_automatic(process->labels, profile_run_of(summing->profile, process->labels), "rank");
        sums->lacks_serial |= process->is_cut_short;
        sums->has_many_starters |= process->starters > 1;
    }
}

/* Adds the sums of a series to those of the whole run. */
static bool keep_part(struct profile *parts, const struct series *series, const struct run *run) {
    const struct label_set *labels = labels_of_whole(parts, series->labels, run);
    labels = labels ? profile_labels(parts, labels, &(struct label){"run", run->whole}, 1) : NULL;
    struct series *kept =
        profile_series(parts, labels, profile_import_path(parts, series->path), profile_metric(parts, series->metric));
    if (!kept ||
        !profile_import_run(parts, &(struct run){run->whole, .labels = run->labels, .label_count = run->label_count}))
        return false;
    moments_merge(&kept->measures.distribution.moments, &series->measures.distribution.moments);
    kept->measures.distribution.flags |= series->measures.distribution.flags & TOTALS_ONLY;
    kept->measures.nested = wide_add(kept->measures.nested, series->measures.nested);
    kept->measures.open += series->measures.open;
    return true;
}

static bool accepts_process(struct summing *summing, const struct label_set *labels) {
    struct view view = {0};
    for (size_t i = 0; i < summing->view->where.count; i++)
        if (strcmp(summing->view->where.items[i].label, "thread") != 0)
            summing->failed |= !ARRAY_PUSH(&view.where, summing->view->where.items[i]);
    bool accepts = view_accepts_labels(&view, labels);
    free(view.where.items);
    return accepts;
}

static void choose_threads(struct summing *summing) {
    const struct profile *profile = summing->profile;
    bool has_parts = false;
    for (size_t i = 0; i < profile->label_sets.count; i++) {
        const struct run *run = profile_run_of(profile, profile->label_sets.items[i]);
        bool is_accepted =
            profile == &summing->summary->parts || view_accepts_labels(summing->view, profile->label_sets.items[i]);
        summing->threads[i].part_of = is_accepted && run && run->whole ? run : NULL;
        summing->threads[i].is_shown = is_accepted && !summing->threads[i].part_of;
        summing->threads[i].is_left_out = !is_accepted && accepts_process(summing, profile->label_sets.items[i]);
        has_parts |= summing->threads[i].part_of != NULL;
    }
    for (size_t i = 0; has_parts && i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        const struct run *run = summing->threads[series->labels->index].part_of;
        if (run && series_is_in_total(series))
            summing->failed |= !keep_part(&summing->summary->parts, series, run);
    }
}

static void fill(struct summing *summing) {
    const struct profile *profile = summing->profile;
    choose_threads(summing);
    classify_paths(summing);
    if (summing->has_calls)
        summing_add_ranks(summing);
    if (!summing->has_other_states)
        return;
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (summing->threads[series->labels->index].is_shown && series_is_time_in_total(series))
            add_time(summing, series);
        bool is_missed = summing->threads[series->labels->index].is_left_out && summing->runtime && series->path->state;
        struct summary_case *sums = is_missed ? case_of(summing, series->labels) : NULL;
        if (sums)
            sums->lacks_threads = true;
    }
    for (size_t i = 0; i < profile->series.count; i++)
        if (profile->series.items[i]->measures.distribution.flags & TOTALS_ONLY)
            add_count(summing, profile->series.items[i]);
    add_threads(summing);
    add_members(summing);
    add_teams(summing);
    add_balances(summing);
}

int summary_add(struct summary *summary, const struct view *view, const struct profile *profile) {
    bool has_states = false;
    for (size_t i = 0; i < profile->paths.count && !has_states; i++)
        has_states = profile->paths.items[i]->state;
    if (!has_states || !profile->series.count)
        return 0;
    struct summing summing = {.summary = summary, .view = view, .profile = profile};
    summing.paths = pool_allocate(&summing.pool, profile->paths.count * sizeof *summing.paths);
    summing.threads = pool_allocate(&summing.pool, profile->label_sets.count * sizeof *summing.threads);
    summing.failed = !summing.paths || !summing.threads || crews_find(&summing.crews, profile) < 0;
    if (!summing.failed)
        fill(&summing);
    hash_set_free(&summing.shares);
    hash_set_free(&summing.teams);
    hash_set_free(&summing.processes);
    hash_set_free(&summing.process_balances);
    hash_set_free(&summing.run_balances);
    crews_free(&summing.crews);
    pool_free(&summing.pool);
    return summing.failed ? -ENOMEM : 0;
}

int summary_finish(struct summary *summary, const struct view *view, const char *title, struct profile *notes) {
    int status = summary_add(summary, view, &summary->parts);
    return status ? status : summary_write_notes(summary, view, title, notes);
}

void summary_free(struct summary *summary) {
    for (size_t i = 0; i < summary->cases.count; i++) {
        free(summary->cases.items[i]->constructs.items);
        free(summary->cases.items[i]->counts.items);
        free(summary->cases.items[i]->ranks.items);
    }
    profile_free(&summary->parts);
    free(summary->cases.items);
    hash_set_free(&summary->index);
    profile_free(&summary->names);
}
