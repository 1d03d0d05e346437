/* The readers of other tools' formats, and the steps that several of them take. */
#ifndef STINT_SCAN_FORMATS_FORMATS_H
#define STINT_SCAN_FORMATS_FORMATS_H

#include "scan/reader.h"

#include <errno.h>

extern const struct reader reader_spec, reader_optsched, reader_libff, reader_time, reader_ninja, reader_gcc,
    reader_strace, reader_trace, reader_gbench, reader_hyperfine, reader_gobench, reader_bench_slope,
    reader_gbench_text, reader_catch2, reader_cargo_bench, reader_folded, reader_perf_script, reader_perf_stat,
    reader_ctest, reader_junit;

#define SPEC_SECTION "^  Building (?<name>\\S+) (?:(?:test|train|ref) )?(?:base|peak)\\b"

/* True for the line with which SPEC starts a build. */
bool spec_parse_building(struct span line, struct span *name, struct span *tune);

/* Whether a line that holds `literal` passes `test`. Every reader is asked about every file, so it must be quick. */
static inline bool any_line(struct span text, const char *literal, bool (*test)(struct span line)) {
    for (const char *found; (found = span_find(text, literal));) {
        const char *newline = memrchr(text.bytes, '\n', (size_t)(found - text.bytes));
        struct span line;
        text = newline ? span_between(newline + 1, span_end(text)) : text;
        if (span_take_line(&text, &line) && test(line))
            return true;
    }
    return false;
}

/* Takes a number from a tool that never groups thousands. */
static inline bool take_number(struct span *rest, struct unit unit, double *number) {
    return value_take_number(rest, (struct notation){unit, .mark = MARK_POINT}, number);
}

/* Reads a whole duration from a tool that follows the locale's decimal mark and never groups thousands. */
static inline bool parse_seconds(struct span text, double *nanoseconds) {
    struct notation notation = {SECONDS, .mark = memchr(text.bytes, ',', text.length) ? MARK_COMMA : MARK_POINT};
    struct value value;
    if (value_parse(text, notation, &value) != VALUE_OK || value.dimension != DIMENSION_TIME)
        return false;
    *nanoseconds = value.number;
    return true;
}

/* Takes a duration that is a number, blanks and a unit. False, with `rest` unchanged, if none is there. */
static inline bool take_duration(struct span *rest, double *nanoseconds) {
    struct span after = *rest, number = span_take_word(&after), unit = span_take_word(&after);
    struct notation notation = {.mark = span_find(number, ",") ? MARK_COMMA : MARK_POINT};
    struct value value;
    if (!unit.length || !is_digit(number.bytes[0]) || !unit_parse(unit, &notation.unit) ||
        notation.unit.dimension != DIMENSION_TIME || value_parse(number, notation, &value) != VALUE_OK)
        return false;
    *nanoseconds = value.number;
    *rest = after;
    return true;
}

/* Takes the last run of characters other than blanks. */
static inline struct span take_last_word(struct span *rest) {
    const char *end = span_end(*rest);
    while (end > rest->bytes && is_blank(end[-1]))
        end--;
    const char *start = end;
    while (start > rest->bytes && !is_blank(start[-1]))
        start--;
    *rest = span_between(rest->bytes, start);
    return span_between(start, end);
}

static inline struct span span_of_text(const struct text *text) {
    return (struct span){text_string(text), text->length};
}

/* Adds to a text that the reader keeps between lines. Returns 0 or fails the scan. */
static inline int append_span(struct scan_file *file, struct text *text, struct span more) {
    if (more.length)
        text_add_bytes(text, more.bytes, more.length);
    return text->failure ? scan_fail(file, ENOMEM, "out of memory") : 0;
}

static inline int keep_span(struct scan_file *file, struct text *text, struct span content) {
    text_clear(text);
    return append_span(file, text, content);
}

/* An outermost path with a name made as by printf. */
const struct path *formatted_path(struct scan_file *file, const char *format, ...) PRINTF_LIKE(2);

/* How often a report has had each name with the same labels. All zeros is empty. */
struct name_counts {
    struct hash_set known;
    struct pool pool;
};

/* An outermost path: NAME the first time, and then `NAME #2` and so on. */
const struct path *numbered_path(struct scan_file *file, struct name_counts *counts, const struct label_set *labels,
                                 struct span name);
void name_counts_clear(struct name_counts *counts);

/* The key for a label that the file names. It gets `prefix` where stint has a label or a column of that name. */
const char *foreign_label_key(struct scan_file *file, const char *prefix, struct span key);

/* A metric with the meaning of `like`, and another name and unit. */
static inline const struct metric *main_metric(struct scan_file *file, struct metric like, const char *name,
                                               const char *unit) {
    like.name = name, like.unit = unit, like.role = ROLE_NONE;
    return scan_metric(file, &like);
}

/* The same for one that is not the main one. Plain numbers among those are counts, which are exact. */
static inline const struct metric *side_metric(struct scan_file *file, struct metric like, const char *name,
                                               const char *unit, enum metric_role role) {
    like.name = name, like.unit = unit, like.role = role, like.main = false, like.rounded = unit[0];
    return scan_metric(file, &like);
}

static inline struct metric printed_batch_time(void) {
    struct metric metric = metric_batch_time;
    metric.rounded = true;
    return metric;
}

static inline const struct metric *batch_time_metric(struct scan_file *file) {
    struct metric metric = printed_batch_time();
    return scan_metric(file, &metric);
}

static inline const struct label_set *failed_labels(struct scan_file *file, const struct label_set *labels) {
    return scan_labels(file, labels, "status", span_of("failed"));
}

/* A failure with no time. Tables leave it out, but a comparison must not take it for a row that was removed. */
static inline int emit_failed_path(struct scan_file *file, const struct label_set *labels, const struct path *path) {
    if (path)
        scan_note(file, NOTE_WARNING, "%.200s failed, and is left out", path->name);
    const struct metric failures = {.name = "failures", .unit = UNIT_NONE, .auxiliary = true};
    return scan_emit(file, &(struct sample){path, scan_metric(file, &failures), failed_labels(file, labels), .value = 1,
                                            .failed = true});
}

static inline int emit_failure(struct scan_file *file, const struct label_set *labels, struct span name) {
    return emit_failed_path(file, labels, scan_path(file, NULL, name));
}

/* A line that may turn out bad only after later ones have been read. */
struct kept_line {
    uint64_t number;
    size_t length;
    char start[200];
};

static inline void keep_line(struct scan_file *file, struct kept_line *kept, struct span line) {
    kept->number = scan_line_number(file);
    kept->length = line.length < sizeof kept->start ? line.length : sizeof kept->start;
    memcpy(kept->start, line.bytes, kept->length);
}

static inline void report_kept_line(struct scan_file *file, const struct kept_line *kept, const char *why) {
    scan_bad_line(file, kept->number, (struct span){kept->start, kept->length}, why);
}

#endif
