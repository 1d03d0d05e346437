/* The summary's figures: from series to threads, to processes, to cases. */
#include "render/openmp_summary.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum role {
    ROLE_NONE,
    ROLE_SERIAL,
    ROLE_REGION,
    ROLE_LOOP,
    ROLE_WORK,
    ROLE_CRITICAL,
    ROLE_CONTENTION,
    ROLE_WAIT,
    ROLE_IDLE
};

struct path_facts {
    enum role own, state;         /* `state` is the nearest role at or above it */
    const struct path *construct; /* the nearest region or loop at or above it */
    bool in_region;
};

struct thread_sums {
    double life, in_regions, work;
    bool has_states, has_serial, is_worker, is_cut_short;
};

/* Whatever is looked up by two words starts with them. */
struct entry {
    uint64_t owner;
    const void *subject;
};

struct share {
    struct entry key;
    const struct label_set *labels;
    double work, calls;
};

struct team_sums {
    struct entry key;
    const struct label_set *busiest_labels;
    double threads, calls, work_per_call, most_per_call;
};

struct process_sums {
    struct entry key;
    const struct label_set *labels;
    double life, in_regions;
    unsigned starters; /* of regions */
    bool is_cut_short;
};

struct tally_sheet {
    struct openmp_summary *summary;
    const char *title;
    const struct profile *profile;
    struct path_facts *paths;
    struct thread_sums *threads; /* by label set */
    struct hash_set shares, teams, processes;
    struct pool pool;
    bool failed;
};

static enum role role_of(const char *name) {
    static const struct {
        const char *state;
        enum role role;
    } roles[] = {{"serial", ROLE_SERIAL},     {"parallel", ROLE_REGION},
                 {"loop", ROLE_LOOP},         {"task", ROLE_WORK},
                 {"single", ROLE_WORK},       {"master", ROLE_WORK},
                 {"critical", ROLE_CRITICAL}, {"critical wait", ROLE_CONTENTION},
                 {"overhead", ROLE_WAIT},     {"scheduling", ROLE_WAIT},
                 {"barrier", ROLE_WAIT},      {"lock wait", ROLE_WAIT},
                 {"taskwait", ROLE_WAIT},     {"idle", ROLE_IDLE}};
    for (size_t i = 0; strncmp(name, "omp ", 4) == 0 && i < COUNT_OF(roles); i++)
        if (strcmp(name + 4, roles[i].state) == 0)
            return roles[i].role;
    return ROLE_NONE;
}

static struct path_facts facts_of(const struct tally_sheet *sheet, const struct path *path) {
    return path ? sheet->paths[path->index] : (struct path_facts){0};
}

static void classify_paths(struct tally_sheet *sheet) {
    for (size_t i = 0; i < sheet->profile->paths.count; i++) {
        const struct path *path = sheet->profile->paths.items[i];
        struct path_facts outer = facts_of(sheet, path->parent);
        enum role own = role_of(path->name);
        sheet->paths[i] =
            (struct path_facts){.own = own,
                                .state = own ? own : outer.state,
                                .construct = own == ROLE_REGION || own == ROLE_LOOP ? path : outer.construct,
                                .in_region = own == ROLE_REGION || outer.in_region};
    }
}

static bool has_key(const void *item, const void *key) {
    const struct entry *one = item, *other = key;
    return one->owner == other->owner && one->subject == other->subject;
}

/* Finds it, or makes one of `size` bytes. */
static void *entry_in(struct tally_sheet *sheet, struct hash_set *set, struct pool *pool, struct entry key,
                      size_t size) {
    uint64_t hash = hash_combine(key.owner, (uintptr_t)key.subject);
    struct entry *entry = hash_set_find(set, hash, has_key, &key);
    if (!entry && (entry = pool_allocate(pool, size))) {
        *entry = key;
        entry = hash_set_add(set, hash, entry) == 0 ? entry : NULL;
    }
    sheet->failed |= !entry;
    return entry;
}

static uint64_t process_of(const struct label_set *labels) {
    uint64_t hash = 0;
    for (size_t i = 0; i < labels->count; i++)
        if (strcmp(labels->items[i].key, "thread") != 0)
            hash = hash_combine(hash_combine(hash, (uintptr_t)labels->items[i].key), (uintptr_t)labels->items[i].value);
    return hash;
}

static const char *summary_text(struct tally_sheet *sheet, const char *text) {
    const char *kept = text ? profile_text(&sheet->summary->names, text, strlen(text)) : NULL;
    sheet->failed |= text && !kept;
    return kept;
}

static struct openmp_case *case_of(struct tally_sheet *sheet, const struct label_set *labels) {
    struct text words = {0};
    text_add(&words, sheet->title ? sheet->title : "");
    for (const struct label *label = labels->items; label < labels->items + labels->count; label++)
        if (!label_is_automatic(label->key) || strcmp(label->key, "rank") == 0)
            text_printf(&words, "%s%s=%s", words.length ? ", " : "", label->key, label->value);
    const char *title = summary_text(sheet, text_string(&words));
    sheet->failed |= text_finish(&words) < 0;
    struct openmp_summary *summary = sheet->summary;
    struct {
        struct entry key;
        struct openmp_case sums;
    } *entry = entry_in(sheet, &summary->index, &summary->names.pool, (struct entry){0, title}, sizeof *entry);
    if (entry && !entry->sums.title) {
        entry->sums.title = title;
        sheet->failed |= !ARRAY_PUSH(&summary->cases, &entry->sums);
    }
    return sheet->failed ? NULL : &entry->sums;
}

static struct openmp_construct *construct_of(struct tally_sheet *sheet, const struct label_set *labels,
                                             const char *name, const struct path *path) {
    struct profile *names = &sheet->summary->names;
    struct openmp_case *sums = case_of(sheet, labels);
    const struct path *element = profile_path(names, NULL, name, path->detail);
    sheet->failed |= !element || (path->file && profile_set_position(names, element, path->file, path->line) < 0);
    if (sheet->failed)
        return NULL;
    struct {
        struct entry key;
        struct openmp_construct sums;
    } *entry =
        entry_in(sheet, &sheet->summary->index, &names->pool, (struct entry){(uintptr_t)sums, element}, sizeof *entry);
    if (entry && !entry->sums.element) {
        entry->sums.element = element;
        sheet->failed |= !ARRAY_PUSH(&sums->constructs, &entry->sums);
    }
    return sheet->failed ? NULL : &entry->sums;
}

static void add_shares(struct tally_sheet *sheet, const struct series *series, double work) {
    const struct path *path = facts_of(sheet, series->path).construct;
    for (; path; path = facts_of(sheet, path->parent).construct) {
        struct share *share =
            entry_in(sheet, &sheet->shares, &sheet->pool, (struct entry){series->labels->index, path}, sizeof *share);
        if (!share)
            return;
        share->labels = series->labels;
        share->work += work;
        share->calls += path == series->path ? (double)series->measures.distribution.moments.count : 0;
    }
}

static void add_time(struct tally_sheet *sheet, const struct series *series) {
    struct path_facts facts = facts_of(sheet, series->path);
    double sum = series->measures.distribution.moments.sum.high, self = sum - series->measures.nested.high;
    double work = facts.state < ROLE_CONTENTION ? self : 0;
    struct thread_sums *thread = &sheet->threads[series->labels->index];
    thread->life += self;
    thread->in_regions += facts.in_region ? self : 0;
    thread->work += facts.in_region ? work : 0;
    thread->has_states |= facts.own != ROLE_NONE;
    thread->has_serial |= facts.own == ROLE_SERIAL;
    thread->is_worker |= facts.own == ROLE_IDLE;
    thread->is_cut_short |= facts.own != ROLE_NONE && series->measures.open;
    add_shares(sheet, series, work);
    bool is_critical = facts.own == ROLE_CRITICAL || facts.own == ROLE_CONTENTION;
    struct openmp_construct *critical =
        is_critical ? construct_of(sheet, series->labels, "omp critical", series->path) : NULL;
    if (critical)
        *(facts.own == ROLE_CRITICAL ? &critical->held : &critical->waited) += sum;
}

/* A counter is summed up the tree, so only the outermost rows are taken. */
static void add_count(struct tally_sheet *sheet, const struct series *series) {
    if (series->path->parent || !sheet->threads[series->labels->index].has_states)
        return;
    sheet->threads[series->labels->index].is_cut_short |= strcmp(series->metric->name, "omp_missed_regions") == 0;
    for (size_t i = 0; i < OPENMP_COUNTS; i++) {
        bool matches = strcmp(series->metric->name, openmp_counters[i].metric) == 0;
        struct openmp_case *sums = matches ? case_of(sheet, series->labels) : NULL;
        if (sums)
            sums->counts[i] += series->measures.distribution.moments.sum.high;
    }
}

/* Work is compared for each call, since a thread need not be in every team that a region has had. */
static void add_teams(struct tally_sheet *sheet) {
    for (size_t i = 0; i < sheet->shares.capacity; i++) {
        const struct share *share = sheet->shares.slots[i].item;
        if (!share || share->calls == 0)
            continue;
        struct entry key = {process_of(share->labels), share->key.subject};
        struct team_sums *team = entry_in(sheet, &sheet->teams, &sheet->pool, key, sizeof *team);
        if (!team)
            return;
        team->threads++;
        team->calls += share->calls;
        team->work_per_call += share->work / share->calls;
        if (share->work / share->calls >= team->most_per_call) {
            team->most_per_call = share->work / share->calls;
            team->busiest_labels = share->labels;
        }
    }
    for (size_t i = 0; i < sheet->teams.capacity; i++) {
        const struct team_sums *team = sheet->teams.slots[i].item;
        const struct path *path = team && team->threads > 1 ? team->key.subject : NULL;
        struct openmp_construct *construct = path ? construct_of(sheet, team->busiest_labels, path->name, path) : NULL;
        if (!construct)
            continue;
        const char *thread = summary_text(sheet, label_set_value(team->busiest_labels, "thread"));
        construct->busiest_thread = construct->busiest == 0 || construct->busiest_thread == thread ? thread : NULL;
        construct->busiest += team->most_per_call * team->calls / team->threads;
        construct->mean += team->work_per_call / team->threads * team->calls / team->threads;
    }
}

/* A process lives as long as its oldest thread, and is serial while the thread that starts its regions is in none. */
static void add_threads(struct tally_sheet *sheet) {
    for (size_t i = 0; i < sheet->profile->label_sets.count; i++) {
        const struct label_set *labels = sheet->profile->label_sets.items[i];
        const struct thread_sums *thread = &sheet->threads[i];
        struct openmp_case *sums = thread->has_states ? case_of(sheet, labels) : NULL;
        if (!sums)
            continue;
        const char *run = summary_text(sheet, label_set_value(labels, "run"));
        sums->runs += sums->runs == 0 || run != sums->latest_run;
        sums->latest_run = run;
        sums->region_work += thread->work;
        struct process_sums *process =
            entry_in(sheet, &sheet->processes, &sheet->pool, (struct entry){process_of(labels), NULL}, sizeof *process);
        if (!process || thread->is_worker)
            continue;
        process->labels = labels;
        process->life = fmax(process->life, thread->life);
        process->in_regions += thread->in_regions;
        process->starters += thread->in_regions > 0;
        process->is_cut_short |= thread->is_cut_short || !thread->has_serial;
    }
    for (size_t i = 0; i < sheet->processes.capacity; i++) {
        const struct process_sums *process = sheet->processes.slots[i].item;
        struct openmp_case *sums = process && process->labels ? case_of(sheet, process->labels) : NULL;
        if (!sums)
            continue;
        /* A process with no region may only be waiting for the one that has them. */
        sums->life += process->starters ? process->life : 0;
        sums->serial += process->starters ? fmax(0, process->life - process->in_regions) : 0;
        sums->lacks_serial |= process->is_cut_short;
        sums->has_many_starters |= process->starters > 1;
    }
}

static void fill(struct tally_sheet *sheet) {
    const struct profile *profile = sheet->profile;
    classify_paths(sheet);
    for (size_t i = 0; i < profile->series.count; i++) {
        const struct series *series = profile->series.items[i];
        if (!series->outside_total && series->metric->main && strcmp(series->metric->unit, UNIT_TIME) == 0)
            add_time(sheet, series);
    }
    for (size_t i = 0; i < profile->series.count; i++)
        if (profile->series.items[i]->measures.distribution.flags & TOTALS_ONLY)
            add_count(sheet, profile->series.items[i]);
    add_threads(sheet);
    add_teams(sheet);
}

int openmp_summary_add(struct openmp_summary *summary, const char *title, const struct profile *profile) {
    bool has_states = false;
    for (size_t i = 0; i < profile->paths.count && !has_states; i++)
        has_states = role_of(profile->paths.items[i]->name) != ROLE_NONE;
    if (!has_states || !profile->series.count)
        return 0;
    struct tally_sheet sheet = {.summary = summary, .title = title, .profile = profile};
    sheet.paths = pool_allocate(&sheet.pool, profile->paths.count * sizeof *sheet.paths);
    sheet.threads = pool_allocate(&sheet.pool, profile->label_sets.count * sizeof *sheet.threads);
    sheet.failed = !sheet.paths || !sheet.threads;
    if (!sheet.failed)
        fill(&sheet);
    hash_set_free(&sheet.shares);
    hash_set_free(&sheet.teams);
    hash_set_free(&sheet.processes);
    pool_free(&sheet.pool);
    return sheet.failed ? -ENOMEM : 0;
}

void openmp_summary_free(struct openmp_summary *summary) {
    for (size_t i = 0; i < summary->cases.count; i++)
        free(summary->cases.items[i]->constructs.items);
    free(summary->cases.items);
    hash_set_free(&summary->index);
    profile_free(&summary->names);
}
