#include "history/span_file.h"

#include <string.h>

/* Raise it whenever the fields change. */
enum { FORMAT = 1 };

static uint64_t seal(const char *bytes, size_t length) {
    return hash_combine(hash_bytes(bytes, length), FORMAT);
}

static void put_text(struct text *out, const char *text) {
    text_add_bytes(out, text, strlen(text) + 1);
}

static void put_number(struct text *out, double number) {
    text_printf(out, "%.17g", number);
    text_add_char(out, '\0');
}

static void put_path(struct text *out, const struct path *path) {
    if (path->parent)
        put_path(out, path->parent);
    put_text(out, path->name);
    put_number(out, path->detail != NULL);
    put_text(out, path->detail ? path->detail : "");
}

static void put_row(struct text *out, const struct comparison_row *row) {
    put_number(out, (double)row->labels->count);
    for (size_t i = 0; i < row->labels->count; i++) {
        put_text(out, row->labels->items[i].key);
        put_text(out, row->labels->items[i].value);
    }
    put_number(out, row->path->depth);
    put_path(out, row->path);
    put_text(out, row->metric->name);
    put_text(out, row->metric->unit);
    const double numbers[] = {row->metric->better,
                              row->metric->main,
                              row->metric->exact,
                              row->kind,
                              row->verdict,
                              row->is_command,
                              (double)row->only_in,
                              (double)row->runs[SIDE_OLD],
                              (double)row->runs[SIDE_NEW],
                              row->old,
                              row->new,
                              row->change,
                              row->low,
                              row->high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        put_number(out, numbers[i]);
}

void span_file_write(struct text *out, const struct history_span *span) {
    put_number(out, (double)span->warnings.count);
    for (size_t i = 0; i < span->warnings.count; i++)
        put_text(out, span->warnings.items[i]);
    for (size_t i = 0; i < span->rows.count; i++)
        put_row(out, &span->rows.items[i]);
    uint64_t hash = seal(text_string(out), out->length);
    text_add_bytes(out, (const char *)&hash, sizeof hash);
}

struct fields {
    const char *at, *end;
};

static const char *take_text(struct fields *fields) {
    const char *text = fields->at < fields->end ? fields->at : "";
    fields->at += fields->at < fields->end ? strlen(text) + 1 : 0;
    return text;
}

static double take_number(struct fields *fields) {
    return number_parse(take_text(fields), NULL);
}

static size_t take_count(struct fields *fields) {
    return (size_t)take_number(fields);
}

static bool take_names(struct fields *fields, struct comparison_row *row, struct profile *owner) {
    row->labels = profile_labels(owner, NULL, NULL, 0);
    for (size_t left = take_count(fields); left > 0 && row->labels; left--) {
        const char *key = take_text(fields);
        row->labels = profile_labels(owner, row->labels, &(struct label){key, take_text(fields)}, 1);
    }
    for (size_t left = take_count(fields); left > 0; left--) {
        const char *name = take_text(fields);
        bool has_detail = take_count(fields);
        const char *detail = take_text(fields);
        if (!(row->path = profile_path(owner, row->path, name, has_detail ? detail : NULL)))
            return false;
    }
    struct metric metric = {.name = take_text(fields)};
    metric.unit = take_text(fields);
    metric.better = (enum better)take_count(fields);
    metric.main = take_count(fields);
    metric.exact = take_count(fields);
    return row->labels && row->path && (row->metric = profile_metric(owner, &metric));
}

static bool take_row(struct fields *fields, struct history_span *span, struct profile *owner) {
    struct comparison_row row = {.gates = true};
    if (!take_names(fields, &row, owner))
        return false;
    row.kind = (enum comparison_row_kind)take_count(fields);
    row.verdict = (enum verdict)take_count(fields);
    row.is_command = take_count(fields);
    row.only_in = take_count(fields);
    row.runs[SIDE_OLD] = take_count(fields);
    row.runs[SIDE_NEW] = take_count(fields);
    double *const numbers[] = {&row.old, &row.new, &row.change, &row.low, &row.high};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        *numbers[i] = take_number(fields);
    return ARRAY_PUSH(&span->rows, row);
}

bool span_file_read(struct history_span *span, const struct text *content, struct profile *owner) {
    uint64_t hash;
    if (content->length <= sizeof hash)
        return false;
    struct fields fields = {content->bytes, content->bytes + content->length - sizeof hash};
    memcpy(&hash, fields.end, sizeof hash);
    bool is_whole = hash == seal(fields.at, content->length - sizeof hash);
    for (size_t left = is_whole ? take_count(&fields) : 0; left > 0 && is_whole; left--) {
        const char *text = take_text(&fields), *warning = profile_text(owner, text, strlen(text));
        is_whole = warning && ARRAY_PUSH(&span->warnings, warning);
    }
    while (is_whole && fields.at < fields.end)
        is_whole = take_row(&fields, span, owner);
    if (!is_whole)
        span->rows.count = span->warnings.count = 0;
    return is_whole;
}
