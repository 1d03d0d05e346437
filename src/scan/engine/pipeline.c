/*
 * Each worker takes a chunk and parses it, waits for the chunk's turn to do the little that depends on order, and
 * then counts the values in its own table. Only the turns are serial.
 */
#include "scan/engine/scanner.h"
#include "scan/engine/vector.h"
#include "scan/input/clean.h"

#include <errno.h>
#include <stdlib.h>

enum { PROBE_SIZE = 32 << 10, SKIPPED_LIMIT = 64 };

struct pipeline {
    struct scan_file *file;
    struct chunk_source source;
    struct event_count turn;
    pthread_mutex_t lock; /* of the next two */
    uint64_t next_turn;
    size_t skipped[SKIPPED_LIMIT]; /* by a chunk's number, round and round: its lines if it needs no turn, else 0 */
    ARRAY(char) unfinished;        /* a record that the chunk before left open */
};

static void find_sections(const struct scan_file *file, struct batch *batch, struct span rest) {
    const struct regex *regex = file->plan->section;
    size_t count;
    regex_groups(regex, &count);
    for (struct span line; filter_take_line(&file->section_filter, &rest, &line);) {
        if (!batch_match(batch, regex, line))
            continue;
        struct span *texts = batch_add_event(batch, &batch->sections, line, count * sizeof *texts);
        for (size_t group = 0; texts && group < count; group++)
            texts[group] = regex_group_text(regex, batch->matcher, group);
    }
}

static void parse_each_line(const struct scan_file *file, struct batch *batch, struct span rest) {
    const struct reader *reader = file->reader;
    for (struct span line; filter_take_line(&file->filter, &rest, &line);) {
        void *event = batch_add_event(batch, &batch->events, line, reader->event_size);
        if (!event)
            return;
        if (reader->parse && !reader->parse(batch, file->state, line, event))
            batch->payloads.count = batch->events.items[--batch->events.count].payload;
    }
}

static void parse(const struct scan_file *file, struct worker *worker, uint64_t preamble_lines, bool ascii) {
    struct batch *batch = &worker->batch;
    struct span text = {worker->chunk.text, worker->chunk.length};
    const struct reader *reader = file->reader;
    batch_start(batch, text, ascii);
    batch->notation = file->notation;
    batch->prefixes = reader->keeps_stamps ? file->prefixes : 0;
    if (file->plan->section && !batch->probing)
        find_sections(file, batch, text);
    for (struct span line; preamble_lines && span_take_line(&text, &line);)
        preamble_lines--;
    if (reader->parse_lines)
        reader->parse_lines(batch, file->state, text);
    else
        parse_each_line(file, batch, text);
}

static void forget_keys(struct worker *worker) {
    worker->routes.count = 0;
    if (!key_table_clear(&worker->batch.keys))
        worker->tally_status = -ENOMEM;
}

/* Returns the number of lines. */
static size_t clean_and_parse(const struct scan_file *file, struct worker *worker) {
    struct chunk *chunk = &worker->chunk;
    struct survey survey = vector_best()->survey((struct span){chunk->text, chunk->length});
    unsigned prefixes = file->reader->keeps_stamps ? 0 : file->prefixes;
    if (survey.dirty || prefixes) {
        chunk->length = clean_text(chunk->text, chunk->length, prefixes);
        survey = vector_best()->survey((struct span){chunk->text, chunk->length});
    }
    parse(file, worker, chunk->number ? 0 : file->preamble_lines, survey.ascii);
    return survey.newlines;
}

/* The chunk was parsed as if it began a record. It does not, so it is parsed again behind that record's start. */
static size_t parse_again(struct pipeline *pipeline, struct worker *worker, size_t lines) {
    struct span start = {pipeline->unfinished.items, pipeline->unfinished.count};
    pipeline->unfinished.count = 0;
    forget_keys(worker);
    if (worker->tally_status < 0 || !chunk_prepend(&worker->chunk, start)) {
        scan_no_memory(pipeline->file);
        return 0;
    }
    parse(pipeline->file, worker, 0, false);
    return lines + vector_best()->survey(start).newlines;
}

static void refuse_open_quote(struct scan_file *file) {
    scan_check(file, error_at(file->error, EINVAL, file->name, file->lines_before + 1,
                              "a quote in this row is never closed; close it, or double it if it is text"));
}

/* Returns the number of lines kept. */
static size_t keep_unfinished(struct pipeline *pipeline, const struct batch *batch) {
    if (!batch->unfinished)
        return 0;
    struct span record = span_between(batch->unfinished, span_end(batch->text));
    if (!ARRAY_RESERVE(&pipeline->unfinished, record.length)) {
        scan_no_memory(pipeline->file);
        return 0;
    }
    memcpy(pipeline->unfinished.items, record.bytes, record.length);
    pipeline->unfinished.count = record.length;
    return vector_best()->survey(record).newlines;
}

static void take_turn(struct pipeline *pipeline, struct worker *worker, size_t lines) {
    struct scan_file *file = pipeline->file;
    const struct chunk *chunk = &worker->chunk;
    if (worker->tally_status < 0) {
        scan_check(file, collect_tally_failure(worker->tally_status, file->error));
    } else if (chunk->status < 0) {
        *file->error = chunk->error;
        scan_check(file, chunk->status);
    } else if (pipeline->unfinished.count) {
        lines = parse_again(pipeline, worker, lines);
    }
    if (file->status < 0)
        return;
    uint64_t lines_before = file->lines_before;
    route_batch(file, worker);
    file->lines_before = lines_before + lines - keep_unfinished(pipeline, &worker->batch);
    if (scan_stop_if_strict(file) == 0 && pipeline->unfinished.count > LINE_LENGTH_LIMIT)
        refuse_open_quote(file);
    if (file->status == 0 && chunk->too_long)
        scan_check(file, error_at(file->error, E2BIG, file->name, file->lines_before + 1,
                                  "the line is longer than the limit of %d MiB; is this a text file?",
                                  LINE_LENGTH_LIMIT >> 20));
    scan_show_progress(file, chunk->position);
}

/* In a sparse log most chunks give nothing, and then a worker need not wait for a slower one. */
static bool skip_turn(struct pipeline *pipeline, const struct worker *worker, size_t lines) {
    const struct batch *batch = &worker->batch;
    if (!lines || pipeline->file->reader->has_long_records || worker->chunk.too_long || batch->samples.count ||
        batch->events.count || batch->sections.count || batch->bad_count || batch->fields_seen || batch->status < 0)
        return false;
    pthread_mutex_lock(&pipeline->lock);
    uint64_t number = worker->chunk.number;
    bool skipped = number > pipeline->next_turn && number < pipeline->next_turn + SKIPPED_LIMIT;
    if (skipped)
        pipeline->skipped[number % SKIPPED_LIMIT] = lines;
    pthread_mutex_unlock(&pipeline->lock);
    return skipped;
}

static void pass_turn(struct pipeline *pipeline) {
    pthread_mutex_lock(&pipeline->lock);
    for (size_t *lines; *(lines = &pipeline->skipped[++pipeline->next_turn % SKIPPED_LIMIT]); *lines = 0)
        pipeline->file->lines_before += *lines;
    uint64_t next = pipeline->next_turn;
    pthread_mutex_unlock(&pipeline->lock);
    event_count_raise(&pipeline->turn, next);
}

static void work(void *argument) {
    struct worker *worker = argument;
    struct pipeline *pipeline = worker->pipeline;
    forget_keys(worker);
    while (chunk_next(&pipeline->source, &worker->chunk, worker == pipeline->file->scanner->workers)) {
        bool sound = worker->chunk.status == 0 && worker->tally_status == 0;
        size_t lines = sound ? clean_and_parse(pipeline->file, worker) : 0;
        if (skip_turn(pipeline, worker, lines))
            continue;
        event_count_await(&pipeline->turn, worker->chunk.number);
        if (pipeline->file->status == 0)
            take_turn(pipeline, worker, lines);
        bool failed = pipeline->file->status < 0;
        pass_turn(pipeline);
        if (failed) {
            chunk_source_stop(&pipeline->source);
            break;
        }
        collect_count(worker, worker->batch.samples.items, worker->batch.samples.count);
    }
}

/* 1,5 near the start of a file shows what 1,234 means in the rest of it. */
static void probe_decimal_mark(struct scan_file *file, struct span head) {
    struct worker *worker = &file->scanner->workers[0];
    const char *last = memrchr(head.bytes, '\n', head.length < PROBE_SIZE ? head.length : PROBE_SIZE);
    worker->chunk.length = 0;
    forget_keys(worker);
    if (worker->tally_status < 0 ||
        !chunk_prepend(&worker->chunk, last && head.length > PROBE_SIZE ? span_between(head.bytes, last) : head)) {
        scan_no_memory(file);
        return;
    }
    worker->batch.probing = true;
    parse(file, worker, file->preamble_lines, false);
    worker->batch.probing = false;
    bool point = worker->batch.marks_seen & 1U << MARK_POINT, comma = worker->batch.marks_seen & 1U << MARK_COMMA;
    bool grouped = worker->batch.marks_seen & HAS_COMMA;
    if (point != comma && grouped)
        file->notation.mark = point ? MARK_POINT : MARK_COMMA;
    else if (!point && grouped)
        file->notation.mark = file->likely_mark;
    else if (!point && file->likely_mark == MARK_COMMA && !(~worker->batch.marks_seen & (HAS_POINT | HAS_NO_MARK)))
        scan_fail(file, EINVAL,
                  "in values such as 987 and 12.000 beside semicolons, the point could be a decimal mark or a "
                  "thousands mark; give --decimal-mark point or --decimal-mark comma");
}

void pipeline_run(struct scan_file *file, struct span head) {
    struct scanner *scanner = file->scanner;
    const struct reader *reader = file->reader;
    for (const char *const *literal = reader->literals; literal && *literal; literal++)
        filter_add(&file->filter, span_of(*literal));
    file->filter.passes_all |= !file->filter.count;
    filter_tune(&file->filter, head);
    if (file->plan->section) {
        regex_add_to_filter(file->plan->section, &file->section_filter);
        filter_tune(&file->section_filter, head);
    }
    if (reader->parse_lines && file->notation.mark == MARK_UNKNOWN &&
        (file->likely_mark == MARK_COMMA || memchr(head.bytes, ',', head.length)))
        probe_decimal_mark(file, head);
    if (file->status < 0)
        return;

    struct pipeline pipeline = {.file = file, .turn = EVENT_COUNT_ZERO, .lock = PTHREAD_MUTEX_INITIALIZER};
    chunk_source_open(&pipeline.source, file->input, file->name, reader->has_long_records);
    size_t count = chunk_source_estimate(&pipeline.source);
    count = count < scanner->worker_count ? count : scanner->worker_count;
    for (size_t index = 0; index < count; index++)
        scanner->workers[index].pipeline = &pipeline;
    threads_run(work, scanner->workers, count, sizeof *scanner->workers);
    if (file->status == 0 && pipeline.unfinished.count)
        refuse_open_quote(file);
    file->worker = &scanner->workers[0];
    chunk_source_close(&pipeline.source);
    free(pipeline.unfinished.items);
}
