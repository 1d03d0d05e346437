#include "base/rank.h"
#include "os/host.h"
#include "scan/engine/scanner.h"
#include "scan/input/template.h"
#include "json/profile_reader.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

enum { DEFAULT_JOB_LIMIT = 16, TALLY_MEMORY = 32 << 20, LOOK_AHEAD_SIZE = 8 << 20 };

/* One input, and what its samples are to be labelled. */
struct job {
    struct input_source source;
    const struct label *labels;
    size_t label_count;
    const char *default_name;
    bool is_run;   /* a file of its own, and no stream */
    bool optional; /* from a folder, so it may be no log at all */
};

static size_t count_workers(uint64_t jobs) {
    size_t count = jobs ? jobs : host_cores(), limit = jobs ? THREAD_LIMIT : DEFAULT_JOB_LIMIT;
    return count < limit ? count : limit;
}

static int scanner_open(struct scanner *scanner, struct profile *profile, const struct scan_settings *settings,
                        struct error *error) {
    *scanner = (struct scanner){.profile = profile, .slowest_series = settings->slowest_series};
    int status = catalogue_open(&scanner->catalogue, settings, error);
    if (status < 0)
        return status;
    size_t count = count_workers(scanner->catalogue.plan.settings.jobs);
    scanner->spill = spill_new();
    scanner->workers = aligned_alloc(_Alignof(struct worker), count * sizeof *scanner->workers);
    if (!scanner->spill || !scanner->workers)
        return error_no_memory(error);
    while (scanner->worker_count < count)
        scanner->workers[scanner->worker_count++] =
            (struct worker){.tallies = {.set = {.spill = scanner->spill, .byte_limit = TALLY_MEMORY / 2 / count}}};
    return 0;
}

static int refuse_no_samples(const struct scanner *scanner, struct error *error) {
    if (scanner->file_count > 1)
        return error_set(error, ENODATA, "none of the %zu files has a sample; %s", scanner->file_count,
                         scanner->no_samples.message);
    *error = scanner->no_samples;
    return -ENODATA;
}

static int scanner_close(struct scanner *scanner, int status, struct error *error) {
    progress_clear(&scanner->progress);
    profile_name_thread_counts(scanner->profile);
    if (status == 0 && !scanner->has_samples)
        status = refuse_no_samples(scanner, error);
    if (status == 0)
        status = plan_check_use(&scanner->catalogue.plan, scanner->profile, error);
    if (status == 0)
        status = scan_report_unlisted(scanner, error);
    if (status == 0)
        status = collect_finish(scanner, error);
    if (status == 0 && scanner->file_count) /* a stream is one of many, whose metrics must stay alike */
        status = general_stop_signed_sums(scanner, error);
    if (status == 0 && scanner->file_count)
        status = general_stop_unfounded_sums(scanner, error);
    if (status == 0 && catalogue_nest_containers(&scanner->catalogue, scanner->profile) < 0)
        status = error_no_memory(error);
    if (status == 0)
        status = scan_report_total(scanner, error);
    for (size_t index = 0; index < scanner->worker_count; index++) {
        struct worker *worker = &scanner->workers[index];
        free(worker->chunk.buffer.items);
        batch_free(&worker->batch);
        free(worker->routes.items);
        free(worker->cached_routes.items);
        free(worker->emitted.items);
        tally_table_free(&worker->tallies);
    }
    free(scanner->workers);
    free(scanner->series.items);
    free(scanner->floors.items);
    hash_set_free(&scanner->paths);
    hash_set_free(&scanner->logs);
    pool_free(&scanner->pool);
    spill_free(scanner->spill);
    catalogue_close(&scanner->catalogue);
    return status;
}

static ssize_t read_for_json(void *file, char *buffer, size_t size) {
    return scan_read(file, buffer, size);
}

static void load_profile(struct scan_file *file, const struct job *job) {
    struct scanner *scanner = file->scanner;
    struct profile loaded = {0}, labelled = {0}, *into = scanner->take ? &labelled : scanner->profile;
    scan_check(file, profile_read(job->label_count ? &loaded : into, file->name, read_for_json, file, file->error));
    if (file->status == 0 && job->label_count && profile_absorb(into, &loaded, job->labels, job->label_count) < 0)
        scan_no_memory(file);
    if (file->status == 0 && scanner->take)
        scan_check(file, scanner->take(scanner->take_context, file->name, &labelled, file->error));
    else
        profile_free(&labelled);
    profile_free(&loaded);
    scanner->has_samples = true;
}

struct known_log {
    struct input_identity identity;
    const struct label_set *labels;
    const char *name;
};

static bool is_same_log(const void *item, const void *key) {
    return memcmp(item, key, offsetof(struct known_log, name)) == 0;
}

/* Overlapping operands, or a link such as `latest.log`, would double a log's counts. */
static bool was_read_before(struct scan_file *file, const struct label_set *labels) {
    struct scanner *scanner = file->scanner;
    struct known_log wanted = {input_identity(file->input), labels, file->name};
    if (scanner->file_count < 2 || !wanted.identity.inode)
        return false;
    uint64_t hash = hash_bytes(&wanted, offsetof(struct known_log, name));
    struct known_log *known = hash_set_find(&scanner->logs, hash, is_same_log, &wanted);
    if (known) {
        scan_note(file, NOTE_WARNING, "left out, as it has been read already, as %s", known->name);
        return true;
    }
    known = pool_allocate(&scanner->pool, sizeof *known);
    if (!known || hash_set_add(&scanner->logs, hash, memcpy(known, &wanted, sizeof wanted)) < 0)
        scan_no_memory(file);
    return false;
}

static void find_format(struct scan_file *file) {
    struct catalogue *catalogue = &file->scanner->catalogue;
    struct span text = input_head(file->input);
    struct format format;
    bool more = text.length == HEAD_SIZE && !memchr(text.bytes, 0, text.length);
    scan_check(file, catalogue_recognise(catalogue, file->name, text, !more, &format, file->error));
    if (file->status == 0 && !format.reader && more &&
        scan_check(file, input_look_ahead(file->input, LOOK_AHEAD_SIZE, &text, file->error)) == 0)
        scan_check(file, catalogue_recognise(catalogue, file->name, text, true, &format, file->error));
    file->reader = format.reader;
    file->plan = format.plan;
    file->format_name = format.recipe || !format.reader ? format.recipe : format.reader->name;
}

static void apply_file_pattern(struct scan_file *file) {
    const struct regex *regex = file->plan->file_pattern;
    struct matcher *matcher = matcher_new();
    int matched = matcher ? regex_match(regex, matcher, span_of(file->name), file->error) : scan_no_memory(file);
    if (scan_check(file, matched) == 0 && matched) {
        struct span texts[REGEX_GROUP_LIMIT];
        size_t count;
        regex_groups(regex, &count);
        for (size_t group = 0; group < count; group++)
            texts[group] = regex_group_text(regex, matcher, group);
        file->file_scope = scope_from_groups(file, file->file_scope, regex, texts);
    }
    matcher_free(matcher);
}

static bool names_unit(const struct regex *regex) {
    return regex && regex_find_group(regex, "unit") >= 0;
}

/* Under mpirun or srun, each rank scans its own machine's logs. A label from the path or the log goes first. */
static const struct label_set *with_rank(struct profile *profile, const struct label_set *labels) {
    if (host_rank() < 0 || label_set_value(labels, "rank"))
        return labels;
    char rank[24];
    snprintf(rank, sizeof rank, "%ld", host_rank());
    return profile_labels(profile, labels, &(struct label){"rank", rank}, 1);
}

static void make_file_scope(struct scan_file *file, const struct job *job, const struct label_set *labels) {
    struct profile *profile = file->scanner->profile;
    if (labels && job->is_run) {
        /* The log says nothing of the machine or the day that it came from. */
        struct run *run = profile_add_run(profile, &(struct run){.source = "scan", .host = "", .cpu = "", .date = ""});
        file->run = run;
        const char *named = label_set_value(labels, "file");
        const struct label own[] = {{"file", named ? named : file->name}, {"run", file->run ? file->run->id : NULL}};
        for (size_t index = 0; file->run && index < job->label_count; index++)
            if ((!label_is_automatic(job->labels[index].key) || strcmp(job->labels[index].key, "file") == 0) &&
                profile_label_run(profile, run, &job->labels[index], 1) < 0)
                scan_no_memory(file);
        labels = file->run ? profile_labels(profile, labels, own, COUNT_OF(own)) : NULL;
        labels = labels ? with_rank(profile, labels) : NULL;
    }
    if (!labels)
        scan_no_memory(file);
    file->file_scope = (struct scope){.labels = labels, .unit = PLAIN_NUMBER};
    file->notation = file->plan->notation;
    if (names_unit(file->plan->section) || names_unit(file->plan->file_pattern)) {
        file->file_scope.unit = file->notation.unit;
        file->notation.unit = PLAIN_NUMBER;
    }
    if (file->status == 0 && file->plan->file_pattern)
        apply_file_pattern(file);
    file->scope = file->file_scope;
    file->default_name = job->default_name ? job->default_name : labels ? label_set_value(labels, "name") : NULL;
}

/* As the reader's lines will be. */
static struct span clean_head(struct scan_file *file) {
    struct span head = input_head(file->input);
    const struct reader *reader = file->reader;
    scan_check(file, catalogue_clean(&file->scanner->catalogue, &head, reader && reader->keeps_stamps, &file->prefixes,
                                     file->error));
    return reader && reader->read ? input_head(file->input) : head;
}

static void run_reader(struct scan_file *file) {
    const struct reader *reader = file->reader;
    struct span head = clean_head(file);
    if (!(file->state = calloc(1, reader->state_size + 1))) {
        scan_no_memory(file);
        return;
    }
    collect_begin_file(file);
    if (file->status == 0 && reader->begin)
        scan_check(file, reader->begin(file, file->state, head));
    if (file->status == 0 && reader->read)
        scan_check(file, reader->read(file, file->state));
    else if (file->status == 0)
        pipeline_run(file, head);
    if (file->status == 0 && reader->end)
        scan_check(file, reader->end(file, file->state));
    if (file->status == 0)
        collect_end_file(file);
    if (reader->release)
        reader->release(file->state);
    free(file->state);
}

static void read_log(struct scan_file *file, const struct job *job) {
    struct span head = input_head(file->input);
    size_t blanks = 0;
    while (blanks < head.length && isspace((unsigned char)head.bytes[blanks]))
        blanks++;
    if (blanks == head.length && head.length < HEAD_SIZE) {
        scan_report_no_samples(file, "it is empty");
        return;
    }
    const struct label_set *labels = profile_labels(file->scanner->profile, NULL, job->labels, job->label_count);
    if (was_read_before(file, labels))
        return;
    find_format(file);
    if (file->status == 0 && !file->reader)
        scan_report_unrecognised(file, clean_head(file), job->optional);
    if (file->status < 0 || !file->reader)
        return;
    make_file_scope(file, job, labels);
    run_reader(file);
    if (file->needs_fields && job->optional)
        scan_report_left_out(file);
    else
        scan_report_file(file);
}

static int scan_job(struct scanner *scanner, struct job *job, struct error *error) {
    struct scan_file file = {
        .scanner = scanner,
        .plan = scanner->catalogue.chosen.plan,
        .name = job->is_run && strcmp(job->source.name, "-") == 0 ? "standard input" : job->source.name,
        .error = error,
        .worker = &scanner->workers[0],
        .section_number = 1,
    };
    job->source.encoding = file.plan->settings.encoding;
    int status = input_open(&file.input, &job->source, error);
    if (status < 0)
        return status;
    struct span head = input_head(file.input);
    if (profile_recognise(head.bytes, head.length))
        load_profile(&file, job);
    else
        read_log(&file, job);
    input_close(file.input);
    collect_free_file(&file);
    free(file.layouts.items);
    return file.status;
}

int scan_paths(struct profile *profile, const struct scan_settings *settings, const char *const *operands, size_t count,
               struct error *error) {
    return scan_paths_with(profile, settings, operands, count, NULL, NULL, error);
}

int scan_paths_with(struct profile *profile, const struct scan_settings *settings, const char *const *operands,
                    size_t count, scan_taker *take, void *context, struct error *error) {
    struct scanner scanner;
    struct file_list list = {0};
    int status = scanner_open(&scanner, profile, settings, error);
    scanner.take = take;
    scanner.take_context = context;
    for (size_t index = 0; index < count && status == 0; index++)
        status = file_list_add(&list, operands[index], error);
    if (status == 0 && file_list_order_labels(&list, profile) < 0)
        status = error_no_memory(error);
    progress_start(&scanner.progress);
    for (scanner.file_count = list.files.count; scanner.file_index < list.files.count && status == 0;
         scanner.file_index++) {
        const struct listed_file *file = &list.files.items[scanner.file_index];
        struct job job = {
            {.name = file->path}, file->labels, file->label_count, .is_run = true, .optional = file->from_folder};
        status = scan_job(&scanner, &job, error);
    }
    status = scanner_close(&scanner, status, error);
    file_list_free(&list);
    return status;
}

int scan_stream(struct profile *profile, const struct scan_settings *settings, const struct scan_stream *stream,
                struct error *error) {
    struct scanner scanner;
    struct job job = {{stream->name, stream->descriptor, .memory = stream->memory.bytes ? stream->memory : span_of("")},
                      stream->labels,
                      stream->label_count,
                      .default_name = stream->default_name};
    int status = scanner_open(&scanner, profile, settings, error);
    if (status == 0)
        status = scan_job(&scanner, &job, error);
    return scanner_close(&scanner, status, error);
}
