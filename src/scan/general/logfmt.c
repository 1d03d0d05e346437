/* A record of key=value pairs on each line, with quotes round values that hold spaces. */
#include "scan/general/aligned_header.h"
#include "scan/general/fields.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { LINES_SAMPLED = 200 };

struct pair {
    struct span key, value; /* the value is absent for a bare word */
    bool escaped, cut;
};

/* False at the end of the line. */
ALWAYS_INLINE bool take_pair(struct span *rest, struct pair *pair) {
    const char *at = rest->bytes, *end = span_end(*rest);
    while (at < end && is_blank(*at))
        at++;
    const char *start = at;
    while (at < end && *at != '=' && !is_blank(*at))
        at++;
    *pair = (struct pair){.key = span_between(start, at)};
    if (start == end)
        return false;
    if (at < end && *at == '=') {
        bool quoted = ++at < end && *at == '"';
        start = at += quoted;
        if (quoted) {
            for (; at < end && *at != '"'; at += 1 + (*at == '\\' && at + 1 < end))
                pair->escaped |= *at == '\\';
            pair->cut = at == end;
        } else {
            while (at < end && !is_blank(*at))
                at++;
        }
        pair->value = span_between(start, at);
        at += quoted && at < end;
    }
    *rest = span_between(at, end);
    return true;
}

static void parse_line(const struct fields *fields, struct rows *rows, struct span line, char **scratch) {
    struct batch *batch = rows->batch;
    struct span cells[FIELD_LIMIT], rest = line;
    memset(cells, 0, fields->count * sizeof *cells);
    for (struct pair pair; take_pair(&rest, &pair);) {
        if (pair.cut) {
            batch_bad_line(batch, line, "has a quote that is never closed");
            return;
        }
        if (!pair.value.bytes)
            continue;
        for (size_t field = 0; field < fields->count; field++) {
            if (!span_equal(pair.key, fields->wanted[field]))
                continue;
            if (pair.escaped)
                pair.value = fields_unescape(pair.value, scratch);
            pair.escaped = false;
            cells[field] = pair.value;
            batch->fields_seen |= 1ULL << field;
        }
    }
    fields_add_record(fields, rows, line, cells, 0);
}

struct logfmt {
    struct fields fields;
    struct filter filter;
};

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct logfmt *logfmt = state;
    char *scratch = batch_scratch(batch);
    struct rows rows;
    fields_start_rows(&logfmt->fields, &rows, batch);
    for (struct span line; scratch && filter_take_line(&logfmt->filter, &lines, &line);)
        parse_line(&logfmt->fields, &rows, line, &scratch);
    rows_flush(&rows);
}

/* Reports of progress may outnumber the results, as in HPL's log. */
static int refuse_if_table(struct scan_file *file, struct span head) {
    struct aligned_header header;
    if (!aligned_header_find(&header, head, NULL) || !header.measurements)
        return 0;
    file->needs_fields = true;
    return scan_fail(file, EINVAL,
                     "it has both a table, at line %" PRIu64
                     ", and lines of key=value; say which to read with --as aligned or --as logfmt",
                     header.lines_above + 1);
}

static int begin(struct scan_file *file, void *state, struct span head) {
    if (!file->plan->settings.format && !plan_has_fields(file->plan) && refuse_if_table(file, head) < 0)
        return file->status;
    struct logfmt *logfmt = state;
    candidate_list candidates = {0};
    struct span rest = head, line;
    for (int count = 0; count < LINES_SAMPLED && span_take_line(&rest, &line); count++)
        for (struct pair pair; take_pair(&line, &pair);)
            if (pair.key.length && pair.value.bytes && !candidates_add(&candidates, &file->pool, pair.key, pair.value))
                scan_no_memory(file);
    fields_choose(&logfmt->fields, file, &candidates, false);
    free(candidates.items);

    for (size_t field = logfmt->fields.key_count; field < logfmt->fields.count; field++)
        filter_add(&logfmt->filter, logfmt->fields.wanted[field]);
    filter_tune(&logfmt->filter, head);
    return file->status;
}

static enum confidence recognise(struct span head) {
    size_t records = 0, lines = 0;
    for (struct span line; lines < LINES_SAMPLED && records < 8 + lines / 2 && span_take_line(&head, &line);) {
        size_t pairs = 0, words = 0;
        bool may_be_record = memchr(line.bytes, '=', line.length), ends_in_pair = false;
        lines += line.length > 0;
        for (struct pair pair; may_be_record && take_pair(&line, &pair); words++)
            pairs += ends_in_pair = pair.key.length && pair.value.bytes && pair.key.bytes[0] != '-'; /* not -DX=1 */
        records += pairs >= 2 && pairs * 2 >= words && (ends_in_pair || pairs > 3);
    }
    return records && records * 2 >= lines ? CONFIDENCE_GENERAL : CONFIDENCE_NONE;
}

const struct reader reader_logfmt = {
    .name = "logfmt",
    .summary = "key=value pairs on each line; takes --name, --value and --label",
    .recognise = recognise,
    .state_size = sizeof(struct logfmt),
    .takes_fields = true,
    .begin = begin,
    .parse_lines = parse_lines,
};
