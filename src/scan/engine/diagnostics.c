/* What a scan says about lines and files that gave no sample. */
#include "scan/advice.h"
#include "scan/engine/scanner.h"

#include <errno.h>
#include <inttypes.h>
#include <strings.h>

enum { WARNING_LIMIT = 20 };

void scan_bad_line(struct scan_file *file, uint64_t number, struct span text, const char *why) {
    number = number ? number : scan_line_number(file);
    if (file->bad_count++ && (!number || number >= file->first_bad_number))
        return;
    file->first_bad_number = number;
    snprintf(file->first_bad, sizeof file->first_bad, "%s: %.*s", why, SPAN_SHOWN(text));
}

void scan_keep_lost_line(struct scan_file *file, struct span line, const char *why) {
    if (file->first_lost_number)
        return;
    file->first_lost_number = scan_line_number(file);
    snprintf(file->first_lost, sizeof file->first_lost, "%s: %.*s", why, SPAN_SHOWN(line));
}

int scan_stop_if_strict(struct scan_file *file) {
    if (file->status == 0 && file->bad_count && file->plan->settings.strict)
        scan_check(file, error_at(file->error, EINVAL, file->name, file->first_bad_number,
                                  "--strict: a line gave no sample; it %s", file->first_bad));
    return file->status;
}

/* A warning, or under --strict a failure. If no file has a sample, the first warning becomes the failure. */
static void report(struct scan_file *file, const struct error *warning, bool matters) {
    struct scanner *scanner = file->scanner;
    if (matters && file->plan->settings.strict) {
        scan_check(file, error_set(file->error, EINVAL, "--strict: %s", warning->message));
        return;
    }
    if (!scanner->no_samples.message[0])
        scanner->no_samples = *warning;
    if (scanner->warning_count++ >= WARNING_LIMIT)
        scanner->unlisted_bad_lines += file->bad_count;
    else if (profile_note(scanner->profile, NOTE_WARNING, "%s", warning->message) < 0)
        scan_no_memory(file);
}

void scan_report_no_samples(struct scan_file *file, const char *why) {
    struct error warning;
    error_at(&warning, ENODATA, file->name, 0, "no samples: %s", why);
    file->is_known_empty = true;
    report(file, &warning, true);
}

static const char *encoding_hint(const struct scan_file *file) {
    struct span head = input_head(file->input);
    return memchr(head.bytes, 0, head.length) ? "; it holds NUL bytes, so if it is text, give --encoding UTF-16LE or "
                                                "whatever it is in"
                                              : "";
}

void scan_report_short_clock(struct scan_file *file, struct span line) {
    if (!file->has_short_clock)
        scan_note(file, NOTE_WARNING,
                  "values with one colon are read as minutes and seconds; say so with --input-unit s, "
                  "or give --input-unit min for hours and minutes: %.*s",
                  SPAN_SHOWN(line));
    file->has_short_clock = true;
}

void scan_report_unrecognised(struct scan_file *file, struct span head, bool optional) {
    const char *hint = encoding_hint(file);
    struct text advice = {0};
    uint64_t line = *hint || optional ? 0 : advice_for_text(&advice, file->name, head);
    struct error warning;
    error_at(&warning, ENODATA, file->name, line, "%s format is not recognised%s%s%s",
             optional ? "left out, as its" : "the",
             *hint ? hint : "; name one with --as (`stint scan --list` shows them), or give a --pattern",
             line ? ". Here " : "", text_string(&advice));
    text_finish(&advice);
    if (optional) {
        report(file, &warning, false);
    } else {
        *file->error = warning;
        scan_check(file, -ENODATA);
    }
}

void scan_report_left_out(struct scan_file *file) {
    struct error warning;
    error_set(&warning, ENODATA, "left out %s", file->error->message);
    file->status = 0;
    report(file, &warning, true);
}

/* A field that no record has is a mistake in a scan of one file. Among many, one may well lack it. */
static bool report_absent_field(struct scan_file *file) {
    for (size_t field = 0; field < FIELD_LIMIT; field++) {
        if (!file->absences[field] || file->fields_seen >> field & 1)
            continue;
        struct error warning;
        error_set(&warning, EINVAL, "%s", file->absences[field]);
        if (!file->sample_count || file->scanner->file_count > 1) {
            report(file, &warning, true);
        } else {
            *file->error = warning;
            scan_check(file, -EINVAL);
        }
        return true;
    }
    return false;
}

void scan_report_file(struct scan_file *file) {
    if (scan_stop_if_strict(file) < 0)
        return;
    file->scanner->has_samples |= file->sample_count > 0;
    struct run *run = (struct run *)profile_run_of(file->scanner->profile, file->file_scope.labels);
    if (run)
        run->unread_lines += file->bad_count;
    bool explained = report_absent_field(file), one = file->bad_count == 1;
    struct error warning;
    if (file->bad_count && file->status == 0) {
        /* A lost measurement matters more than a banner above it. */
        bool shows_lost = file->first_lost_number > file->first_bad_number;
        const char *which = shows_lost ? "the first with a time or a rate" : "the first";
        error_at(&warning, EINVAL, file->name, shows_lost ? file->first_lost_number : file->first_bad_number,
                 "%s%" PRIu64 " line%s gave no sample; %s %s",
                 file->sample_count ? "" : "no samples: ", file->bad_count, one ? "" : "s", one ? "it" : which,
                 shows_lost ? file->first_lost : file->first_bad);
        report(file, &warning, true);
    }
    if (file->sample_count || file->bad_count || explained || file->is_known_empty)
        return;
    if (file->name_list.count) { /* collect_end_file has named them */
        if (!file->scanner->no_samples.message[0])
            error_at(&file->scanner->no_samples, ENODATA, file->name, 0,
                     "no samples: --skip %" PRIu64 " drops them all; skip fewer", file->plan->settings.skip);
        return;
    }
    if (file->reader == &reader_pattern && file->plan == &file->scanner->catalogue.plan)
        error_set(&warning, ENODATA, "no line with a value matches the regex; check it against a line of the file%s",
                  encoding_hint(file));
    else
        error_set(&warning, ENODATA,
                  "no line has a value in the format %s; name another with --as, or give a "
                  "--pattern%s",
                  file->format_name, encoding_hint(file));
    scan_report_no_samples(file, warning.message);
}

static bool is_plain_row(const struct series *series) {
    return !series->path->parent && series_is_in_total(series) && series->metric->combine == COMBINE_SUM &&
           series->measures.nested.high == 0;
}

int scan_report_total(struct scanner *scanner, struct error *error) {
    const struct series *total = NULL;
    for (size_t index = 0; !total && index < scanner->series.count; index++)
        if (strcasecmp(scanner->series.items[index]->path->name, "total") == 0)
            total = scanner->series.items[index];
    if (!total || !is_plain_row(total))
        return 0;
    size_t count = 0;
    double parts = 0, whole = total->measures.distribution.moments.sum.high;
    for (size_t index = 0; index < scanner->series.count; index++) {
        const struct series *series = scanner->series.items[index];
        if (series != total && series->labels == total->labels && series->metric == total->metric &&
            is_plain_row(series)) {
            parts += series->measures.distribution.moments.sum.high;
            count++;
        }
    }
    if (count < 2 || parts > 1.05 * whole || parts < whole / 2 ||
        profile_note(scanner->profile, NOTE_REMARK,
                     "If %s holds the other rows, give --contains %s, so that shares count time once.",
                     total->path->name, total->path->name) == 0)
        return 0;
    return error_no_memory(error);
}

int scan_report_unlisted(struct scanner *scanner, struct error *error) {
    if (scanner->warning_count <= WARNING_LIMIT ||
        profile_note(scanner->profile, NOTE_WARNING,
                     "%zu more warnings about files, with %" PRIu64 " more lines that gave no sample",
                     scanner->warning_count - WARNING_LIMIT, scanner->unlisted_bad_lines) == 0)
        return 0;
    return error_no_memory(error);
}
