/* What a scan says about lines and files that gave no sample. */
#include "scan/engine/scanner.h"

#include <errno.h>
#include <inttypes.h>

enum { COMPLAINT_LIMIT = 20 };

void scan_bad_line(struct scan_file *file, uint64_t number, struct span text, const char *why) {
    number = number ? number : scan_line_number(file);
    if (file->bad_count++ && (!number || number >= file->first_bad_number))
        return;
    file->first_bad_number = number;
    snprintf(file->first_bad, sizeof file->first_bad, "%s: %.*s", why, SPAN_SHOWN(text));
}

int scan_stop_if_strict(struct scan_file *file) {
    if (file->status == 0 && file->bad_count && file->plan->settings.strict)
        scan_check(file, error_at(file->error, EINVAL, file->name, file->first_bad_number,
                                  "--strict: a line gave no sample; it %s", file->first_bad));
    return file->status;
}

/* A warning, or under --strict a failure. If no file has a sample, the first complaint becomes the failure. */
static void complain(struct scan_file *file, const struct error *complaint, bool matters) {
    struct scanner *scanner = file->scanner;
    if (matters && file->plan->settings.strict) {
        scan_check(file, error_set(file->error, EINVAL, "--strict: %s", complaint->message));
        return;
    }
    if (!scanner->silence.message[0])
        scanner->silence = *complaint;
    if (scanner->complaint_count++ >= COMPLAINT_LIMIT)
        scanner->unlisted_bad_lines += file->bad_count;
    else if (profile_note(scanner->profile, NOTE_WARNING, "%s", complaint->message) < 0)
        scan_no_memory(file);
}

void scan_report_silence(struct scan_file *file, const char *why) {
    struct error complaint;
    error_at(&complaint, ENODATA, file->name, 0, "no samples: %s", why);
    complain(file, &complaint, true);
}

static const char *encoding_hint(const struct scan_file *file) {
    struct span head = input_head(file->input);
    return memchr(head.bytes, 0, head.length) ? "; it holds NUL bytes, so if it is text, give --encoding UTF-16LE or "
                                                "whatever it is in"
                                              : "";
}

void scan_report_unrecognised(struct scan_file *file, bool optional) {
    struct error complaint;
    const char *hint = encoding_hint(file);
    error_at(&complaint, ENODATA, file->name, 0, "%s format is not recognised%s", optional ? "left out, as its" : "the",
             *hint ? hint : "; name one with --as (`stint scan --list` shows them), or give a --pattern");
    if (optional) {
        complain(file, &complaint, false);
    } else {
        *file->error = complaint;
        scan_check(file, -ENODATA);
    }
}

void scan_report_left_out(struct scan_file *file) {
    struct error complaint;
    error_set(&complaint, ENODATA, "left out %s", file->error->message);
    file->status = 0;
    complain(file, &complaint, true);
}

/* A field that no record has is a mistake in a scan of one file. Among many, one may well lack it. */
static bool report_absent_field(struct scan_file *file) {
    for (size_t field = 0; field < FIELD_LIMIT; field++) {
        if (!file->absences[field] || file->fields_seen >> field & 1)
            continue;
        struct error complaint;
        error_set(&complaint, EINVAL, "%s", file->absences[field]);
        if (!file->sample_count || file->scanner->file_count > 1) {
            complain(file, &complaint, true);
        } else {
            *file->error = complaint;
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
    bool explained = report_absent_field(file), one = file->bad_count == 1;
    struct error complaint;
    if (file->bad_count && file->status == 0) {
        error_at(&complaint, EINVAL, file->name, file->first_bad_number, "%s%" PRIu64 " line%s gave no sample; %s %s",
                 file->sample_count ? "" : "no samples: ", file->bad_count, one ? "" : "s", one ? "it" : "the first",
                 file->first_bad);
        complain(file, &complaint, true);
    }
    if (file->sample_count || file->bad_count || explained)
        return;
    if (file->name_list.count) { /* collect_end_file has named them */
        if (!file->scanner->silence.message[0])
            error_at(&file->scanner->silence, ENODATA, file->name, 0,
                     "no samples: --skip %" PRIu64 " drops them all; skip fewer", file->plan->settings.skip);
        return;
    }
    if (file->reader == &reader_pattern && file->plan == &file->scanner->catalogue.plan)
        error_set(&complaint, ENODATA, "no line with a value matches the regex; check it against a line of the file%s",
                  encoding_hint(file));
    else
        error_set(&complaint, ENODATA,
                  "no line has a value in the format %s; name another with --as, or give a "
                  "--pattern%s",
                  file->format_name, encoding_hint(file));
    scan_report_silence(file, complaint.message);
}

int scan_report_unlisted(struct scanner *scanner, struct error *error) {
    if (scanner->complaint_count <= COMPLAINT_LIMIT ||
        profile_note(scanner->profile, NOTE_WARNING,
                     "%zu more warnings about files, with %" PRIu64 " more lines that gave no sample",
                     scanner->complaint_count - COMPLAINT_LIMIT, scanner->unlisted_bad_lines) == 0)
        return 0;
    return error_no_memory(error);
}
