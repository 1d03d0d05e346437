#include "scan/general/fields.h"

#include "json/json.h"

#include <errno.h>
#include <strings.h>

enum { CANDIDATES_SHOWN = 40, KEY_CANDIDATE_LIMIT = 512 };

/* Not `time`, which is as likely to be when as how long. */
static const char *const usual_values[] = {"value", "duration", "elapsed", "latency", NULL};
static const char *const usual_names[] = {"name", NULL};
static const char *const usual_units[] = {"unit", "units", "time_unit", NULL};

static bool is_called(struct span name, struct span wanted) {
    return name.length == wanted.length && !strncasecmp(name.bytes, wanted.bytes, name.length);
}

size_t candidates_find(const candidate_list *candidates, struct span name) {
    size_t found = SIZE_MAX;
    for (size_t index = 0; index < candidates->count; index++) {
        struct span known = candidates->items[index].name;
        if (span_equal(known, name))
            return index;
        if (found == SIZE_MAX && is_called(known, name))
            found = index;
    }
    return found;
}

static bool is_among(struct span name, const char *const *usual) {
    while (*usual && !is_called(name, span_of(*usual)))
        usual++;
    return *usual;
}

/* Such as ms, ms/op or ops/s. */
static bool holds_unit(struct span cell) {
    const char *slash = memchr(cell.bytes, '/', cell.length);
    struct unit unit;
    return slash ? unit_parse(span_between(cell.bytes, slash), &unit) ||
                       unit_parse(span_between(slash + 1, span_end(cell)), &unit)
                 : unit_parse(cell, &unit);
}

void candidate_note_cell(struct candidate *candidate, struct span cell) {
    struct value value;
    enum value_status status = value_parse(cell, (struct notation){PLAIN_NUMBER, MARK_UNKNOWN}, &value);
    candidate->numeric |= status == VALUE_OK || status == VALUE_AMBIGUOUS;
    candidate->textual |= status == VALUE_BAD;
    candidate->unit |= is_among(candidate->name, usual_units) && holds_unit(cell);
}

bool candidates_add(candidate_list *candidates, struct pool *pool, struct span name, struct span cell) {
    size_t index = candidates_find(candidates, name);
    if (index == SIZE_MAX || !span_equal(candidates->items[index].name, name)) {
        if (candidates->count == KEY_CANDIDATE_LIMIT)
            return true;
        index = candidates->count;
        name.bytes = pool_copy_text(pool, name.bytes, name.length);
        if (!name.bytes || !ARRAY_PUSH(candidates, (struct candidate){.name = name}))
            return false;
    }
    candidate_note_cell(&candidates->items[index], cell);
    return true;
}

struct span fields_unescape(struct span raw, char **scratch) {
    struct span plain = {*scratch, json_decode((struct json_text){raw.bytes, raw.length}, *scratch)};
    *scratch += plain.length;
    *(*scratch)++ = '\n'; /* so that no value is read backwards into the text before it */
    return plain;
}

/* Fills `error` with `problem` and the fields that the file has. */
static int describe_candidates(const struct scan_file *file, const candidate_list *candidates, const char *problem,
                               struct error *error) {
    struct text list = {0};
    for (size_t index = 0; index < candidates->count && index < CANDIDATES_SHOWN; index++)
        text_printf(&list, "%s%.*s", index ? ", " : "", SPAN_SHOWN(candidates->items[index].name));
    int status =
        error_at(error, EINVAL, file->name, 0, "%s; the file has: %s%s", problem,
                 candidates->count ? text_string(&list) : "none", candidates->count > CANDIDATES_SHOWN ? ", ..." : "");
    text_finish(&list);
    return status;
}

static void add_field(struct fields *fields, struct scan_file *file, const candidate_list *candidates, size_t candidate,
                      const char *spelling) {
    const char *text = scan_text(file, candidate == SIZE_MAX ? span_of(spelling) : candidates->items[candidate].name);
    fields->candidates[fields->count] = candidate;
    fields->wanted[fields->count++] = span_of(text ? text : "");
}

static void add_given(struct fields *fields, struct scan_file *file, const candidate_list *candidates,
                      const text_list *given, const char *option, bool complete) {
    for (size_t index = 0; index < given->count && file->status == 0; index++) {
        const char *name = given->items[index];
        size_t candidate = candidates_find(candidates, span_trim(span_of(name)));
        char problem[300];
        snprintf(problem, sizeof problem, "%s: no %s '%.200s'", option, complete ? "column is called" : "record has",
                 name);
        if (candidate == SIZE_MAX && complete)
            scan_check(file, describe_candidates(file, candidates, problem, file->error));
        struct error absence;
        if (candidate == SIZE_MAX && !complete) {
            describe_candidates(file, candidates, problem, &absence);
            if (!(file->absences[fields->count] =
                      pool_copy_text(&file->pool, absence.message, strlen(absence.message))))
                scan_no_memory(file);
        }
        add_field(fields, file, candidates, candidate, name);
    }
}

static bool is_given(const struct scan_settings *settings, const candidate_list *candidates, size_t candidate) {
    const text_list *lists[] = {&settings->names, &settings->labels, &settings->values};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t index = 0; index < lists[list]->count; index++)
            if (candidates_find(candidates, span_of(lists[list]->items[index])) == candidate)
                return true;
    return false;
}

/* SIZE_MAX where no free field holds the rows' units. */
static size_t find_unit_field(const struct scan_file *file, const candidate_list *candidates) {
    for (size_t candidate = 0; candidate < candidates->count; candidate++)
        if (candidates->items[candidate].unit && !is_given(&file->plan->settings, candidates, candidate))
            return candidate;
    return SIZE_MAX;
}

/* The only free field with a usual name, or else the only free one of the right kind. */
static size_t pick_field(const struct scan_file *file, const candidate_list *candidates, const char *const *usual,
                         bool numeric) {
    size_t by_name = SIZE_MAX, by_kind = SIZE_MAX, named = 0, count = 0, unit = find_unit_field(file, candidates);
    for (size_t index = 0; index < candidates->count; index++) {
        const struct candidate *candidate = &candidates->items[index];
        if (is_given(&file->plan->settings, candidates, index) || index == unit || (numeric && !candidate->numeric))
            continue;
        if (numeric || !candidate->numeric) {
            by_kind = index;
            count++;
        }
        for (const char *const *name = usual; *name; name++)
            if (candidates_find(candidates, span_of(*name)) == index) {
                by_name = index;
                named++;
            }
    }
    return named == 1 ? by_name : count == 1 ? by_kind : SIZE_MAX;
}

/* A table's unit is not meant for all of its numbers: not for the `iterations` beside a `real_time`. */
static bool values_take_unit(const struct fields *fields, const candidate_list *candidates) {
    size_t numeric = 0;
    for (size_t candidate = 0; candidate < candidates->count; candidate++)
        numeric += candidates->items[candidate].numeric;
    for (size_t field = fields->key_count; numeric > 1 && field < fields->count; field++) {
        struct span name = fields->wanted[field], time = span_of("time");
        if (!is_among(name, usual_values) &&
            !(name.length >= time.length && is_called(span_from(name, name.length - time.length), time)))
            return false;
    }
    return true;
}

static void add_layouts(const struct fields *fields, struct scan_file *file) {
    const text_list *given = &file->plan->settings.values;
    for (size_t value = 0; value < fields->count - fields->key_count; value++) {
        struct layout layout = {fields->name_count, fields->key_count - fields->name_count, fields->label_keys,
                                given->count > 1 ? given->items[value] : file->plan->metric, value == 0};
        scan_add_layout(file, layout);
    }
    if (!file->default_name && !fields->name_count && given->count <= 1)
        file->default_name = given->count ? given->items[0] : fields->wanted[fields->key_count].bytes;
}

int fields_choose(struct fields *fields, struct scan_file *file, const candidate_list *candidates, bool complete) {
    const struct scan_settings *settings = &file->plan->settings;
    add_given(fields, file, candidates, &settings->names, "--name", complete);
    size_t name = settings->names.count ? SIZE_MAX : pick_field(file, candidates, usual_names, false);
    if (name != SIZE_MAX)
        add_field(fields, file, candidates, name, NULL);
    fields->name_count = fields->count;

    add_given(fields, file, candidates, &settings->labels, "--label", complete);
    for (size_t label = 0; label < settings->labels.count; label++)
        fields->label_keys[label] = settings->labels.items[label];
    /* Where the unit does not scale the values, it keeps those in different units apart as a label. */
    size_t unit = find_unit_field(file, candidates);
    bool has_unit = unit != SIZE_MAX && fields->count + settings->values.count < FIELD_LIMIT - 1;
    if (has_unit) {
        add_field(fields, file, candidates, unit, NULL);
        fields->label_keys[settings->labels.count] = fields->wanted[fields->count - 1].bytes;
    }
    fields->key_count = fields->count;

    add_given(fields, file, candidates, &settings->values, "--value", complete);
    size_t value = settings->values.count ? SIZE_MAX : pick_field(file, candidates, usual_values, true);
    if (value != SIZE_MAX)
        add_field(fields, file, candidates, value, NULL);
    fields->scales = has_unit && values_take_unit(fields, candidates);
    fields->is_pair = fields->name_count == 1 && fields->key_count == 1 && fields->count == 2;
    file->needs_fields = file->status == 0 && fields->count == fields->key_count;
    if (file->needs_fields)
        scan_check(file, describe_candidates(file, candidates, "say which fields to read with --name and --value",
                                             file->error));
    if (file->status == 0)
        add_layouts(fields, file);
    return file->status;
}

void fields_report_nameless(struct batch *batch, struct span line, struct span value) {
    if (batch_parse_value(batch, line, value, batch->notation, &(struct value){0}))
        batch_bad_line(batch, line, "has a value but no name");
}

void fields_add_scaled_record(const struct fields *fields, struct rows *rows, struct span line,
                              const struct span *cells, uint64_t numbers) {
    struct span word = span_trim(cells[fields->key_count - 1]);
    /* In a column of units, m is as likely to be metres. */
    const struct unit *named = word.length && !span_is(word, "m") ? batch_unit(rows->batch, word) : NULL;
    bool is_time = named && named->dimension == DIMENSION_TIME;
    struct unit unit = is_time ? *named : word.length ? PLAIN_NUMBER : rows->batch->notation.unit;
    fields_add_values(fields, rows, line, cells, numbers, fields->key_count - is_time, &unit);
}
