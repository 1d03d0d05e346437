#include "os/scratch.h"
#include "scan/engine/scanner.h"
#include "scan/printed_step.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    EMITTED_LIMIT = 16 << 10,
    TALLIES_IN_MEMORY = 384 << 10,
    TALLIES_FOR_EACH_SERIES = 16,
    NAMES_SHOWN = 8,
    OWN_RUN_LIMIT = 1000,
    STEP_LIMIT = 10000 /* series of a file; so many show their step in their values */
};

/* How many samples of a name --skip has met in the file. */
struct skipped_name {
    const struct path *path;
    const struct metric *metric;
    uint64_t seen; /* it stops just past the number to skip */
};

struct target_key {
    const struct label_set *scope_labels, *labels;
    const struct path *scope_path, *path;
    const void *metric;
};

/* A series, as one file's scan sees it. */
struct target {
    struct target_key key;
    struct series *series;
    struct skipped_name *name; /* NULL without --skip */
    uint32_t owner;
    uint32_t run_count;
    bool started, own_run;
    struct held *held; /* under --take */
};

/* What --take has made of a target's samples in this section. */
struct held {
    bool present;
    struct wide value, nested, items;
    uint64_t line; /* of the first that is in it, if the slowest samples are kept */
};

static uint64_t hash_pointers(const void *first, const void *second) {
    return word_mix((uintptr_t)first ^ 0x9e3779b97f4a7c15, (uintptr_t)second ^ 0xd6e8feb86659fd93);
}

static bool name_matches(const void *item, const void *key) {
    const struct skipped_name *name = item, *wanted = key;
    return name->path == wanted->path && name->metric == wanted->metric;
}

static struct skipped_name *find_name(struct scan_file *file, const struct path *path, const struct metric *metric) {
    struct skipped_name wanted = {path, metric, 0};
    uint64_t hash = hash_pointers(path, metric);
    struct skipped_name *name = hash_set_find(&file->names, hash, name_matches, &wanted);
    if (name)
        return name;
    name = pool_allocate(&file->pool, sizeof *name);
    if (!name || hash_set_add(&file->names, hash, name) < 0 || !ARRAY_PUSH(&file->name_list, name))
        return NULL;
    *name = wanted;
    return name;
}

static const struct path *path_under(struct scan_file *file, const struct path *parent, const struct path *path) {
    if (!parent || !path)
        return parent ? parent : path;
    return scan_path(file, path_under(file, parent, path->parent), span_of(path->name));
}

/* The path that --contains puts above the outermost name of `path`, below the section's. */
static const struct path *add_containers(struct scan_file *file, const struct path *path) {
    while (path && path->parent)
        path = path->parent;
    const char *names[CONTAINER_DEPTH_LIMIT];
    size_t count = path ? declarations_find_containers(&file->plan->declarations, path->name, names) : 0;
    const struct path *parent = file->scope.path;
    while (count)
        parent = scan_path(file, parent, span_of(names[--count]));
    return parent;
}

static struct series *make_series(struct scan_file *file, const struct sample *like) {
    struct profile *profile = file->scanner->profile;
    if (file->scanner->series.count >= SERIES_LIMIT) {
        scan_fail(file, E2BIG,
                  "more than %d series, which is the limit; leave ids and timestamps out of names and labels "
                  "(a group whose name starts with _ is no label)",
                  SERIES_LIMIT);
        return NULL;
    }
    const struct path *path = path_under(file, add_containers(file, like->path), like->path);
    if (!path)
        path = scan_path(file, NULL, span_of(file->default_name ? file->default_name : "value"));
    const struct label_set *labels = file->scope.labels;
    if (like->labels)
        labels = profile_labels(profile, labels, like->labels->items, like->labels->count);
    struct series *series = profile_series(profile, labels, path, like->metric);
    return series && declarations_apply_to_series(&file->plan->declarations, profile, series) == 0 ? series : NULL;
}

static struct target *make_target(struct scan_file *file, const struct sample *like, struct target_key key,
                                  uint64_t hash) {
    const struct scan_settings *settings = &file->plan->settings;
    struct series *series = make_series(file, like);
    struct target *target = series ? pool_allocate(&file->pool, sizeof *target) : NULL;
    if (!target || !ARRAY_PUSH(&file->scanner->series, series))
        return NULL;
    *target = (struct target){key, series, .owner = (uint32_t)file->scanner->series.count - 1};
    if (settings->skip && !(target->name = find_name(file, like->path ? like->path : series->path, like->metric)))
        return NULL;
    if (settings->take > TAKE_ALL && !(target->held = pool_allocate(&file->pool, sizeof *target->held)))
        return NULL;
    return hash_set_add(&file->targets, hash, target) < 0 ? NULL : target;
}

static bool target_matches(const void *item, const void *key) {
    return memcmp(item, key, sizeof(struct target_key)) == 0;
}

static const char *describe_unit(const char *unit) {
    return !*unit                         ? "plain numbers"
           : strcmp(unit, UNIT_TIME) == 0 ? "times"
           : strcmp(unit, UNIT_BYTES)     ? unit
                                          : "sizes";
}

/* `identity` is what names the metric, whatever its unit. */
static struct target *find_target(struct scan_file *file, const struct sample *like, const void *identity) {
    if (file->status < 0)
        return NULL;
    struct target_key key = {file->scope.labels, like->labels, file->scope.path, like->path, identity};
    uint64_t hash = word_mix(hash_pointers(key.scope_labels, key.labels) ^ (uintptr_t)key.metric,
                             hash_pointers(key.scope_path, key.path));
    struct target *target = hash_set_find(&file->targets, hash, target_matches, &key);
    if (!target && !(target = make_target(file, like, key, hash)))
        scan_no_memory(file);
    if (!target || target->series->metric == like->metric)
        return target;
    const char *before = target->series->metric->unit, *now = like->metric->unit;
    scan_fail(file, EINVAL, "'%.200s' has clashing units, %s and then %s; %s", target->series->path->name,
              describe_unit(before), describe_unit(now),
              *before && *now ? "give them different names or labels" : "say what plain numbers are with --input-unit");
    return NULL;
}

struct target *collect_general_target(struct scan_file *file, const struct route *route) {
    struct metric like = general_metric(file, route);
    struct sample sample = {.path = route->path, .labels = route->labels, .metric = scan_metric(file, &like)};
    return find_target(file, &sample, route->unit ? (const void *)sample.metric : route->layout->metric);
}

void collect_count(struct worker *worker, const struct parsed_sample *samples, size_t count) {
    struct tally_table *table = &worker->tallies;
    if (worker->tally_status == 0)
        worker->tally_status =
            tally_table_add(table, worker->emitted.items, worker->emitted.count, worker->owner_count);
    if (worker->tally_status == 0)
        worker->tally_status = tally_table_add(table, samples, count, worker->owner_count);
    worker->emitted.count = 0;
}

void collect_begin_file(struct scan_file *file) {
    struct scanner *scanner = file->scanner;
    for (struct worker *worker = scanner->workers; worker < scanner->workers + scanner->worker_count; worker++)
        if (worker->tally_status == 0)
            worker->tally_status = tally_table_retire(&worker->tallies, scanner->series.count);
}

/* The first whole process of a series is the file's run, and each later one is another. Returns its series' number. */
static uint32_t find_own_run(struct scan_file *file, struct target *target) {
    if (!file->run || target->run_count == OWN_RUN_LIMIT || !target->run_count++)
        return target->owner;
    struct scanner *scanner = file->scanner;
    char id[64];
    snprintf(id, sizeof id, "%s.%" PRIu32, file->run->id, target->run_count);
    struct run run = *file->run;
    run.id = id;
    const struct series *like = target->series;
    const struct label_set *labels = profile_labels(scanner->profile, like->labels, &(struct label){"run", id}, 1);
    struct series *series = profile_series(scanner->profile, labels, like->path, like->metric);
    if (!series || !profile_import_run(scanner->profile, &run) || !ARRAY_PUSH(&scanner->series, series)) {
        scan_no_memory(file);
        return target->owner;
    }
    series->failed = like->failed;
    series->overlaps = like->overlaps;
    return (uint32_t)scanner->series.count - 1;
}

static void count_sample(struct scan_file *file, struct target *target, const struct sample *sample) {
    uint32_t owner = target->own_run ? find_own_run(file, target) : target->owner;
    struct measures *measures = &file->scanner->series.items[owner]->measures;
    struct worker *worker = file->worker;
    /* Under --skip, the first pass is among those dropped. */
    if (!target->started && !target->name && !measures->first.count)
        moments_add(&measures->first, sample->value, 1);
    target->started = true;
    if (sample->nested > 0)
        measures->nested = wide_add(measures->nested, wide_of(fmin(sample->nested, sample->value)));
    if (sample->items > 0)
        measures->items = wide_add(measures->items, wide_of(sample->items));
    file->sample_count++;
    if (owner < file->scanner->slowest_series)
        slowest_offer(file, owner, sample);
    if (!ARRAY_PUSH(&worker->emitted, (struct parsed_sample){sample->value + 0.0, owner, 0}))
        scan_no_memory(file);
    worker->owner_count = file->scanner->series.count;
    if (worker->emitted.count >= EMITTED_LIMIT)
        collect_count(worker, NULL, 0);
}

static void hold_sample(struct scan_file *file, struct target *target, const struct sample *sample) {
    struct held *held = target->held;
    enum take take = file->plan->settings.take;
    if (!held->present && !ARRAY_PUSH(&file->held, target))
        scan_no_memory(file);
    if (!held->present || take == TAKE_LAST) {
        *held = (struct held){true, {sample->value, 0}, {sample->nested, 0}, {sample->items, 0}, sample->line};
        if (!held->line && file->scanner->slowest_series)
            held->line = scan_line_number(file);
    } else if (take == TAKE_SUM) {
        held->value = wide_add(held->value, wide_of(sample->value));
        if (sample->nested > 0)
            held->nested = wide_add(held->nested, wide_of(sample->nested));
        if (sample->items > 0)
            held->items = wide_add(held->items, wide_of(sample->items));
    }
}

static void note_step(const struct scan_file *file, struct series *series, const struct sample *sample) {
    series->measures.step = sample->step > 0 || !file->line
                                ? sample->step
                                : printed_step(span_between(file->line, span_end(file->worker->batch.text)),
                                               sample->value, file->notation.mark);
}

void collect_sample(struct scan_file *file, struct target *target, const struct sample *sample) {
    if (!target->started && file->targets.count <= STEP_LIMIT && target->series->metric->rounded &&
        target->series->measures.step == 0)
        note_step(file, target->series, sample);
    uint64_t skip = file->plan->settings.skip;
    if (sample->open)
        target->series->measures.open++;
    else if (!target->name || target->name->seen > skip || target->name->seen++ == skip)
        (target->held ? hold_sample : count_sample)(file, target, sample);
}

uint32_t collect_owner(const struct target *target) {
    return target->started && !target->held ? target->owner : NO_KEY;
}

int scan_emit(struct scan_file *file, const struct sample *sample) {
    struct sample like = *sample;
    if (!like.metric && !file->time_metric &&
        !(file->time_metric = scan_metric(file, file->reader->metric ? file->reader->metric : &metric_logged_time)))
        return file->status;
    like.metric = like.metric ? like.metric : file->time_metric;
    if (!(fabs(sample->value) <= VALUE_LIMIT)) {
        scan_bad_line(file, 0, span_of(like.path ? like.path->name : ""), "has a value out of range");
        return file->status;
    }
    struct target *target = find_target(file, &like, like.metric);
    if (!target)
        return file->status;
    target->series->failed |= sample->failed;
    target->series->overlaps |= sample->overlaps;
    target->own_run = sample->own_run;
    collect_sample(file, target, sample);
    return file->status;
}

void scan_add_life(struct scan_file *file, const struct sample *like, uint64_t start_ns, uint64_t end_ns) {
    struct sample timed = {like->path, file->time_metric, .labels = like->labels};
    const struct target *target = timed.metric ? find_target(file, &timed, timed.metric) : NULL;
    if (target && profile_add_participant(file->scanner->profile,
                                          (struct participant){target->series->labels, start_ns, end_ns}) < 0)
        scan_no_memory(file);
}

void collect_end_section(struct scan_file *file) {
    for (size_t index = 0; index < file->held.count; index++) {
        struct held *held = file->held.items[index]->held;
        struct sample sample = {
            .value = held->value.high, .nested = held->nested.high, .items = held->items.high, .line = held->line};
        count_sample(file, file->held.items[index], &sample);
        held->present = false;
    }
    file->held.count = 0;
    file->section_number++;
}

void collect_end_file(struct scan_file *file) {
    collect_end_section(file);
    collect_count(file->worker, NULL, 0);
    uint64_t skip = file->plan->settings.skip;
    struct text names = {0};
    size_t count = 0;
    for (size_t index = 0; index < file->name_list.count; index++) {
        const struct skipped_name *name = file->name_list.items[index];
        if (name->seen <= skip && count++ < NAMES_SHOWN)
            text_printf(&names, "%s%.100s (%" PRIu64 ")", count > 1 ? ", " : "", name->path->name, name->seen);
    }
    if (count > NAMES_SHOWN)
        text_printf(&names, " and %zu more", count - NAMES_SHOWN);
    if (count)
        scan_note(file, NOTE_WARNING, "too few samples for --skip %" PRIu64 ": %s", skip, text_string(&names));
    text_finish(&names);
}

void collect_free_file(struct scan_file *file) {
    hash_set_free(&file->targets);
    hash_set_free(&file->names);
    free(file->name_list.items);
    free(file->held.items);
    pool_free(&file->pool);
}

int collect_tally_failure(int status, struct error *error) {
    if (status == -ENOMEM)
        return error_no_memory(error);
    return error_system(error, -status,
                        "so many distinct values need a temporary file; set TMPDIR to a folder with room: %s",
                        scratch_folder());
}

static void spill_tallies(void *argument) {
    struct worker *worker = argument;
    if (worker->tally_status == 0)
        worker->tally_status = tally_table_spill(&worker->tallies);
    tally_table_free(&worker->tallies);
}

int collect_finish(struct scanner *scanner, struct error *error) {
    size_t count = 0;
    for (size_t index = 0; index < scanner->worker_count; index++)
        count += tally_table_count(&scanner->workers[index].tallies);
    bool spills =
        spill_is_used(scanner->spill) || count > TALLIES_IN_MEMORY + TALLIES_FOR_EACH_SERIES * scanner->series.count;
    if (spills)
        threads_run(spill_tallies, scanner->workers, scanner->worker_count, sizeof *scanner->workers);
    int status = 0;
    for (struct worker *worker = scanner->workers; worker < scanner->workers + scanner->worker_count; worker++) {
        status = status < 0 ? status : worker->tally_status;
        if (status == 0 && worker > scanner->workers)
            status = tally_table_merge(&scanner->workers->tallies, &worker->tallies);
    }
    if (status == 0)
        status = tally_table_hand_over(&scanner->workers->tallies, scanner->series.items);
    spills = spill_is_used(scanner->spill);
    if (status == 0 && spills)
        status = profile_attach(scanner->profile, (struct attachment){spill_free, scanner->spill});
    if (status == 0 && spills) {
        status = spill_hand_over(scanner->spill, scanner->series.items, scanner->worker_count);
        scanner->spill = NULL;
    }
    return status < 0 ? collect_tally_failure(status, error) : 0;
}
