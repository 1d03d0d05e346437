#include "scan/general/fields.h"

#include "scan/advice.h"
#include "json/json.h"

#include <errno.h>
#include <strings.h>

enum { LIST_LENGTH_SHOWN = 500 };

struct span fields_unescape(struct span raw, char **scratch) {
    struct span plain = {*scratch, json_decode((struct json_text){raw.bytes, raw.length}, *scratch)};
    *scratch += plain.length;
    *(*scratch)++ = '\n'; /* so that no value is read backwards into the text before it */
    return plain;
}

/* Fills `error` with `problem`, the fields that the file has, and `advice`. */
static int describe_candidates(const struct scan_file *file, const candidate_list *candidates, const char *problem,
                               const char *advice, struct error *error) {
    struct text list = {0};
    size_t shown = 0;
    for (; shown < candidates->count && list.length < LIST_LENGTH_SHOWN; shown++)
        if (candidates->items[shown].name.length)
            text_printf(&list, "%s%.*s", list.length ? ", " : "", SPAN_SHOWN(candidates->items[shown].name));
    int status = error_at(error, EINVAL, file->name, 0, "%s; the file has: %s%s%s", problem,
                          list.length ? text_string(&list) : "none", shown < candidates->count ? ", ..." : "", advice);
    text_finish(&list);
    return status;
}

static void ask_for_fields(struct scan_file *file, const candidate_list *candidates, bool is_table) {
    struct text advice = {0};
    candidates_name_other_values(&advice, candidates, &file->plan->settings);
    advice_start(&advice, file->name);
    if (file->plan->settings.format)
        advice_add_option(&advice, "--as", span_of(file->plan->settings.format));
    if (!candidates_suggest(&advice, candidates, &file->plan->settings, is_table))
        text_clear(&advice);
    file->needs_fields = true;
    scan_check(file, describe_candidates(file, candidates, "say which fields to read with --name and --value",
                                         text_string(&advice), file->error));
    text_finish(&advice);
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
            scan_check(file, describe_candidates(file, candidates, problem, "", file->error));
        struct error absence;
        if (candidate == SIZE_MAX && !complete) {
            char format[100];
            snprintf(format, sizeof format, "; it was read as %s", file->format_name);
            describe_candidates(file, candidates, problem, format, &absence);
            if (!(file->absences[fields->count] =
                      pool_copy_text(&file->pool, absence.message, strlen(absence.message))))
                scan_no_memory(file);
        }
        add_field(fields, file, candidates, candidate, name);
    }
}

static void refuse_repeated_names(struct scan_file *file, const candidate_list *candidates, const text_list *given) {
    for (size_t index = 0; index < given->count; index++) {
        const char *name = given->items[index];
        size_t count = candidates_count(candidates, span_trim(span_of(name)));
        if (count > 1)
            scan_fail(file, EINVAL, "--value: %zu columns are called '%.200s'; say which, as in '%.200s#1'", count,
                      name, name);
    }
}

/* A field that the start of the file lacks has only its name to go by. */
static struct candidate field_candidate(const struct fields *fields, const candidate_list *candidates, size_t field) {
    size_t index = fields->candidates[field];
    return index == SIZE_MAX ? (struct candidate){.name = fields->wanted[field]} : candidates->items[index];
}

/* A table's unit is not meant for all of its numbers: not for the `iterations` beside a `real_time`. */
static bool takes_unit(const candidate_list *candidates, size_t unit, struct span name) {
    size_t numeric = 0;
    for (size_t candidate = 0; candidate < candidates->count; candidate++)
        numeric += candidates->items[candidate].numeric;
    return numeric <= 1 || candidate_is_unit_of(&candidates->items[unit], name);
}

static bool values_take_unit(const struct fields *fields, const candidate_list *candidates, size_t unit) {
    for (size_t field = fields->key_count; field < fields->count; field++)
        if (!takes_unit(candidates, unit, fields->wanted[field]))
            return false;
    return true;
}

/* The key of the label that holds the unit of a value's plain numbers, or NULL. */
static const char *find_unit_key(const struct fields *fields, const candidate_list *candidates, size_t value) {
    for (size_t field = fields->key_count; field-- > fields->name_count;) {
        size_t unit = fields->candidates[field];
        bool is_scaling = fields->scales && field + 1 == fields->key_count;
        if (is_scaling ||
            (unit != SIZE_MAX && candidates->items[unit].unit && takes_unit(candidates, unit, fields->wanted[value])))
            return fields->label_keys[field - fields->name_count];
    }
    return NULL;
}

/* The user's unit for this field comes first, then that in its name, and then the user's for all plain numbers. */
static struct unit choose_unit(struct scan_file *file, struct span name, const struct meaning *meaning) {
    const struct unit *own = plan_unit_of(file->plan, name);
    if (own || meaning->unit.dimension != DIMENSION_NONE)
        return own ? *own : meaning->unit;
    struct unit general = file->notation.unit;
    if (meaning->is_ambiguous && general.dimension == DIMENSION_NONE)
        scan_note(file, NOTE_REMARK,
                  "'%.*s' may name a time or a rate, so its numbers have no unit; --input-unit makes them times, "
                  "and --better higher a rate.",
                  SPAN_SHOWN(name));
    if (meaning->has_unread_unit) {
        scan_note(file, NOTE_REMARK,
                  "the unit in '%.*s' is not understood, so its numbers are shown as they are written.%s",
                  SPAN_SHOWN(name), general.dimension ? " Only --input-unit FIELD=UNIT applies to it." : "");
        return PLAIN_NUMBER;
    }
    if (general.dimension == DIMENSION_NONE || field_kind_takes_unit(meaning->kind, general))
        return general;
    scan_note(file, NOTE_REMARK,
              "'%.*s' is not named like a %s, so --input-unit %s does not apply to it; "
              "--input-unit FIELD=UNIT would.",
              SPAN_SHOWN(name), general.dimension == DIMENSION_TIME ? "time" : "size",
              file->plan->settings.input_units.general);
    return PLAIN_NUMBER;
}

/* The name without its unit, unless two fields would then have one name. */
static const char *metric_name(const struct fields *fields, const struct meaning *meanings, size_t field) {
    const char *stem = meanings[field].stem;
    bool clashes = false;
    for (size_t other = fields->key_count; other < fields->count; other++)
        clashes |= other != field && (!strcmp(stem, meanings[other].stem) || span_is(fields->wanted[other], stem));
    return *stem && !clashes ? stem : fields->wanted[field].bytes;
}

static void add_layouts(struct fields *fields, struct scan_file *file, const candidate_list *candidates) {
    const text_list *given = &file->plan->settings.values;
    struct meaning meanings[FIELD_LIMIT];
    bool has_time = false;
    for (size_t field = fields->key_count; field < fields->count; field++) {
        struct candidate candidate = field_candidate(fields, candidates, field);
        meanings[field] = candidate_meaning(&candidate);
        has_time |= meanings[field].kind == FIELD_TIME;
    }
    for (size_t field = fields->key_count; field < fields->count; field++) {
        struct meaning *meaning = &meanings[field];
        if (has_time && meaning->kind == FIELD_UNKNOWN && meaning->is_plural)
            meaning->kind = FIELD_COUNT;
        fields->units[field] = choose_unit(file, fields->wanted[field], meaning);
        if (fields->scales && name_is_qualified_value(fields->wanted[field]) &&
            !plan_unit_of(file->plan, fields->wanted[field]))
            fields->units[field] =
                PLAIN_NUMBER; /* such a field holds all kinds of things, and those with no unit are counts */
        enum dimension dimension = fields->units[field].dimension;
        if (dimension ? dimension == DIMENSION_BYTES : meaning->kind == FIELD_SIZE || meaning->kind == FIELD_COUNT)
            fields->timeless |= 1ULL << (field - fields->key_count);
        bool is_open =
            meaning_of(fields->wanted[field], (struct span){0}).kind == FIELD_UNKNOWN && !meaning->unit_text[0];
        const char *name = metric_name(fields, meanings, field);
        bool is_repeated = candidates_count(candidates, fields->wanted[field]) > 1;
        const char *spelled =
            given->count > 1 && (!*meaning->stem || is_repeated) ? given->items[field - fields->key_count] : name;
        scan_add_layout(
            file, (struct layout){
                      fields->name_count,
                      fields->key_count - fields->name_count,
                      fields->label_keys,
                      given->count > 1 ? spelled : file->plan->metric,
                      .main = field == fields->key_count,
                      .field = strcasecmp(name, "value") ? name : NULL,
                      .unit = meaning->unit.dimension ? NULL : meaning->unit_text,
                      .kind = meaning->has_unread_unit && meaning->kind <= FIELD_SIZE ? FIELD_COST : meaning->kind,
                      .keeps_name = meaning->may_have_unit,
                      .unit_key = find_unit_key(fields, candidates, field),
                      .is_statistic = name_is_statistic(fields->wanted[field], true),
                      .is_open = is_open,
                      .assumes_time = is_open && dimension == DIMENSION_TIME && !fields->scales &&
                                      !plan_unit_of(file->plan, fields->wanted[field]),
                  });
    }
    scan_add_rate_layouts(file, fields->count - fields->key_count);
    file->notation.unit = fields->units[fields->key_count];
    if (!file->default_name && !fields->name_count && given->count <= 1)
        file->default_name = given->count ? given->items[0] : fields->wanted[fields->key_count].bytes;
}

/* It names no file, so that many files give one remark. */
static void report_choice(struct scan_file *file, struct span name, bool is_table) {
    if (!span_is(name, "value") &&
        profile_note(file->scanner->profile, NOTE_REMARK, "The values are from the %s '%.*s'.",
                     is_table ? "column" : "field", SPAN_SHOWN(name)) < 0)
        scan_no_memory(file);
}

int fields_choose(struct fields *fields, struct scan_file *file, const candidate_list *candidates, bool complete) {
    const struct scan_settings *settings = &file->plan->settings;
    struct evident_fields evident = candidates_pick(candidates, settings, complete);
    add_given(fields, file, candidates, &settings->names, "--name", complete);
    if (evident.name != SIZE_MAX)
        add_field(fields, file, candidates, evident.name, NULL);
    fields->name_count = fields->count;

    add_given(fields, file, candidates, &settings->labels, "--label", complete);
    for (size_t label = 0; label < settings->labels.count; label++)
        fields->label_keys[label] = settings->labels.items[label];
    /* Where the unit does not scale the values, it keeps those in different units apart as a label. */
    bool has_unit = evident.unit != SIZE_MAX && fields->count + settings->values.count < FIELD_LIMIT - 1;
    if (has_unit) {
        add_field(fields, file, candidates, evident.unit, NULL);
        fields->label_keys[settings->labels.count] = fields->wanted[fields->count - 1].bytes;
    }
    fields->key_count = fields->count;

    refuse_repeated_names(file, candidates, &settings->values);
    add_given(fields, file, candidates, &settings->values, "--value", complete);
    if (evident.value != SIZE_MAX) {
        add_field(fields, file, candidates, evident.value, NULL);
        report_choice(file, candidates->items[evident.value].name, complete);
    }
    fields->scales = has_unit && values_take_unit(fields, candidates, evident.unit);
    fields->is_pair = fields->name_count == 1 && fields->key_count == 1 && fields->count == 2;
    if (file->status == 0 && fields->count == fields->key_count)
        ask_for_fields(file, candidates, complete);
    if (file->status == 0)
        add_layouts(fields, file, candidates);
    return file->status;
}

void fields_report_pooled_tables(struct scan_file *file, size_t count) {
    scan_note(file, NOTE_WARNING,
              "%zu tables have these columns, and the rows that could be read from them are pooled; a --section that "
              "matches their titles keeps them apart",
              count);
}

void fields_report_nameless(struct batch *batch, struct span line, struct span value) {
    if (batch_parse_value(batch, line, value, batch->notation, &(struct value){0}))
        batch_bad_line(batch, line, "has a value but no name; --name says which field names a row");
}

void fields_add_scaled_record(const struct fields *fields, struct rows *rows, struct span line,
                              const struct span *cells, uint64_t numbers) {
    struct span word = span_trim(cells[fields->key_count - 1]);
    /* In a column of units, m is as likely to be metres. */
    const struct unit *named = word.length && !span_is(word, "m") ? batch_unit(rows->batch, word) : NULL;
    bool is_time = named && named->dimension == DIMENSION_TIME;
    struct unit unit = is_time ? *named : PLAIN_NUMBER;
    fields_add_values(fields, rows, line, cells, numbers, fields->key_count - is_time, word.length ? &unit : NULL);
}
