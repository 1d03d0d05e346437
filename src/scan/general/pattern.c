/* The user's own regexes: --pattern, and --begin with --end. */
#include "scan/engine/rows.h"
#include "scan/general/intervals.h"

enum { VALUES_REMEMBERED = 64 };

struct patterns {
    const struct plan *plan;
    struct filter filter;
    struct intervals intervals;
    size_t rate_layouts; /* as in struct rows */
    bool dense;
};

const struct unit *pattern_unit(const struct pattern *pattern, struct batch *batch, struct span line) {
    struct span word =
        pattern->unit < 0 ? (struct span){0} : pattern_text(pattern, batch->matcher, (size_t)pattern->unit);
    if (!word.length || !(word = span_trim(word)).length)
        return pattern->plain_unit ? pattern->plain_unit : &batch->notation.unit;
    const struct unit *unit = batch_unit(batch, word);
    if (!unit)
        batch_bad_line(batch, line, "has an unknown unit");
    return unit;
}

static struct span join_fields(const struct pattern *pattern, struct rows *rows) {
    struct span fields[FIELD_LIMIT];
    size_t count = pattern->name_count + pattern->label_count;
    for (size_t field = 0; field < count; field++)
        fields[field] = pattern_text(pattern, rows->batch->matcher, pattern->fields[field]);
    return rows_join(rows, fields, count);
}

ALWAYS_INLINE void add_match(const struct pattern *pattern, size_t layout, struct rows *rows, struct span line,
                             struct span text) {
    struct batch *batch = rows->batch;
    const struct unit *unit =
        pattern->unit < 0 && !pattern->plain_unit ? &batch->notation.unit : pattern_unit(pattern, batch, line);
    if (!unit)
        return;
    bool single = pattern->name_count + pattern->label_count == 1;
    struct span key = single ? pattern_text(pattern, batch->matcher, pattern->fields[0]) : (struct span){0};
    rows_add(rows, line, layout, LIKELY(key.bytes) ? key : join_fields(pattern, rows), text, unit, false);
}

/* Each pattern may take a value from the line, but no value counts twice. Returns whether any matched. */
static bool parse_line(const struct plan *plan, struct rows *rows, struct span line) {
    struct batch *batch = rows->batch;
    struct span taken[VALUES_REMEMBERED];
    size_t taken_count = 0;
    bool matched = false;
    for (size_t index = 0; index < plan->pattern_count; index++) {
        const struct pattern *pattern = &plan->patterns[index];
        if (!batch_match(batch, pattern->regex, line))
            continue;
        matched = true;
        struct span text = pattern_text(pattern, batch->matcher, (size_t)pattern->value);
        bool fresh = text.length;
        for (size_t earlier = 0; fresh && earlier < taken_count; earlier++)
            fresh = text.bytes >= span_end(taken[earlier]) || taken[earlier].bytes >= span_end(text);
        if (!fresh)
            continue;
        if (taken_count < VALUES_REMEMBERED)
            taken[taken_count++] = text;
        add_match(pattern, index, rows, line, text);
    }
    return matched;
}

/* The LFs of the lines that may pass the filter. */
static const uint32_t *list_line_ends(struct batch *batch, const struct filter *filter, struct span lines,
                                      size_t *count) {
    if (filter->passes_all)
        return batch_find_newlines(batch, lines, count);
    uint64_t *bitmap = batch_bitmaps(batch, lines, 1);
    *count = 0;
    if (!bitmap)
        return NULL;
    vector_best()->mark_lines(lines, filter, bitmap);
    return batch_list(batch, lines, bitmap, count);
}

/* One pattern that many lines match, as in an access log. */
static void parse_dense_lines(const struct patterns *patterns, struct rows *rows, struct span lines) {
    const struct pattern *pattern = patterns->plan->patterns;
    struct batch *batch = rows->batch;
    size_t count;
    const uint32_t *ends = list_line_ends(batch, &patterns->filter, lines, &count);
    const char *start = lines.bytes;
    for (size_t index = 0; index < count; index++) {
        const char *end = lines.bytes + ends[index];
        const char *newline = patterns->filter.passes_all ? NULL : memrchr(start, '\n', (size_t)(end - start));
        struct span line = span_between(newline ? newline + 1 : start, end - (end[-1] == '\r'));
        start = end + 1;
        int matched = batch->prefixes ? batch_match(batch, pattern->regex, line)
                                      : regex_match(pattern->regex, batch->matcher, line, &batch->error);
        if (matched < 0) {
            batch_fail(batch, line, matched);
            return;
        }
        struct span text = matched ? pattern_text(pattern, batch->matcher, (size_t)pattern->value) : (struct span){0};
        if (text.length)
            add_match(pattern, 0, rows, line, text);
    }
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    const struct patterns *patterns = state;
    const struct plan *plan = patterns->plan;
    struct rows rows;
    rows_start(&rows, batch);
    rows.rate_layouts = patterns->rate_layouts;
    if (patterns->dense && batch->matcher) {
        parse_dense_lines(patterns, &rows, lines);
        lines.length = 0;
    }
    for (struct span line; batch->status == 0 && filter_take_line(&patterns->filter, &lines, &line);) {
        bool matched = parse_line(plan, &rows, line);
        if (plan->begin.regex && !batch->probing)
            matched |= intervals_parse(&patterns->intervals, plan, batch, line);
        if (!matched && plan->settings.expect && span_find(line, plan->settings.expect))
            batch_bad_line(batch, line, "does not have the expected form");
    }
    rows_flush(&rows);
}

static int begin(struct scan_file *file, void *state, struct span head) {
    struct patterns *patterns = state;
    const struct plan *plan = patterns->plan = file->plan;
    for (size_t index = 0; index < plan->pattern_count; index++) {
        const struct pattern *pattern = &plan->patterns[index];
        regex_add_to_filter(pattern->regex, &patterns->filter);
        scan_add_layout(file,
                        (struct layout){pattern->name_count, pattern->label_count, pattern->keys + pattern->name_count,
                                        pattern->metric, .main = pattern->main});
    }
    if (plan->begin.regex) {
        regex_add_to_filter(plan->begin.regex, &patterns->filter);
        regex_add_to_filter(plan->end.regex, &patterns->filter);
        intervals_begin(&patterns->intervals, file);
    }
    patterns->rate_layouts = file->layouts.count;
    scan_add_rate_layouts(file, plan->pattern_count);
    if (plan->settings.expect)
        filter_add(&patterns->filter, span_of(plan->settings.expect));
    filter_tune(&patterns->filter, head);
    patterns->dense = (patterns->filter.passes_all || patterns->filter.passes_many) && plan->pattern_count == 1 &&
                      !plan->begin.regex && !plan->settings.expect;
    return file->status;
}

static int apply(struct scan_file *file, void *state, struct span line, const void *event) {
    return intervals_apply(&((struct patterns *)state)->intervals, file, line, event);
}

static int end(struct scan_file *file, void *state) {
    return intervals_end(&((struct patterns *)state)->intervals, file);
}

static void release(void *state) {
    intervals_free(&((struct patterns *)state)->intervals);
}

const struct reader reader_pattern = {
    .name = "pattern",
    .state_size = sizeof(struct patterns),
    .begin = begin,
    .parse_lines = parse_lines,
    .apply = apply,
    .end = end,
    .release = release,
    .keeps_stamps = true,
};
