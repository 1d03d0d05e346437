#include "scan/general/candidates.h"

#include "scan/advice.h"
#include "scan/engine/cell.h"

#include <math.h>
#include <strings.h>

enum { KEY_CANDIDATE_LIMIT = 512, LABELS_SUGGESTED = 12 };

/* Thirty years. Nothing that is timed takes as long, but all dates since 2000 lie that far from 1970. */
#define LONGEST_DURATION_NS 9.4e17

/* Not `time`, which is as likely to be when as how long. */
static const char *const usual_values[] = {"value", "duration", "elapsed", "latency", NULL};
static const char *const usual_results[] = {"score", "result", NULL};
static const char *const usual_units[] = {"unit", "units", "time_unit", NULL};
static const char *const usual_totals[] = {"total", "totals", "aggregated", "overall", NULL};

static bool is_called(struct span name, struct span wanted) {
    return name.length == wanted.length && !strncasecmp(name.bytes, wanted.bytes, name.length);
}

static size_t find_numbered(const candidate_list *candidates, struct span name) {
    if (name.length < 3 || span_end(name)[-2] != '#' || !is_digit(span_end(name)[-1]))
        return SIZE_MAX;
    int left = span_end(name)[-1] - '0';
    for (size_t index = 0; index < candidates->count; index++)
        if (is_called(candidates->items[index].name, (struct span){name.bytes, name.length - 2}) && --left == 0)
            return index;
    return SIZE_MAX;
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
    /* The mark before a header's first name is taken for a comment's, but the user sees `#bytes`. */
    if (found == SIZE_MAX && candidates->count && span_starts(name, "#") &&
        is_called(candidates->items[0].name, span_trim(span_from(name, 1))))
        return 0;
    return found == SIZE_MAX ? find_numbered(candidates, name) : found;
}

size_t candidates_count(const candidate_list *candidates, struct span name) {
    size_t found = candidates_find(candidates, name), count = 0;
    for (size_t index = found; index < candidates->count; index++)
        count += is_called(candidates->items[index].name, name) &&
                 span_equal(candidates->items[index].name, candidates->items[found].name);
    return count;
}

/* How many of the options name this candidate or, given SIZE_MAX, name none. */
static size_t count_given(const candidate_list *candidates, const struct scan_settings *settings, size_t candidate) {
    const text_list *lists[] = {&settings->names, &settings->labels, &settings->values};
    size_t count = 0;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t index = 0; index < lists[list]->count; index++)
            count += candidates_find(candidates, span_trim(span_of(lists[list]->items[index]))) == candidate;
    return count;
}

bool candidates_have_all(const candidate_list *candidates, const struct scan_settings *settings) {
    return count_given(candidates, settings, SIZE_MAX) == 0;
}

static bool is_called_ending(struct span name, const char *ending) {
    return name.length >= strlen(ending) && is_called(span_from(name, name.length - strlen(ending)), span_of(ending));
}

static bool is_among(struct span name, const char *const *usual) {
    while (*usual && !is_called(name, span_of(*usual)))
        usual++;
    return *usual;
}

/* Such as ms, ms/op, ops/s or GFLOPS. */
static bool holds_unit(struct span cell) {
    const char *slash = memchr(cell.bytes, '/', cell.length);
    struct unit unit;
    return unit_parse(slash ? span_between(cell.bytes, slash) : cell, &unit) ||
           (slash && unit_parse(span_between(slash + 1, span_end(cell)), &unit)) ||
           meaning_of_unit(cell).kind != FIELD_UNKNOWN;
}

/* The length of `unit` or `units` at the end of a name, or 0. */
static size_t unit_ending(struct span name) {
    return is_called_ending(name, "unit") ? strlen("unit") : is_called_ending(name, "units") ? strlen("units") : 0;
}

/* Dates, times of day, versions and addresses start with digits too, but have a colon or one mark twice. */
static bool is_unread_number(struct span cell) {
    while (cell.length && strchr(" *_`~<>", cell.bytes[0]))
        cell = span_from(cell, 1);
    if (!cell.length || !is_digit(cell.bytes[0]))
        return false;
    struct span word = span_take_word(&cell);
    for (const char *mark = "-/."; *mark; mark++)
        if (memchr(word.bytes, *mark, word.length) != memrchr(word.bytes, *mark, word.length))
            return false;
    return !span_find(word, ":") && !span_find(cell, ":");
}

static bool is_time_of_day(struct span cell, struct value value) {
    bool has_seconds = cell.length >= strlen("09:26:53") && cell.bytes[2] == ':' && cell.bytes[5] == ':';
    return value.may_be_hours || (has_seconds && value.number < unit_scale(SECONDS, 24 * 3600));
}

bool candidate_note_cell(struct candidate *candidate, struct span cell) {
    struct value value;
    struct cell parts = cell_split(cell, PLAIN_NUMBER);
    enum value_status status = value_parse(parts.value, (struct notation){parts.unit, .mark = MARK_UNKNOWN}, &value);
    bool is_value = status == VALUE_OK || status == VALUE_AMBIGUOUS;
    if (is_value) {
        bool is_time = value.dimension == DIMENSION_TIME && !memchr(cell.bytes, ':', cell.length);
        bool is_rate = parts.rate_unit.bytes;
        candidate->unlike_clock |= status == VALUE_AMBIGUOUS || !is_time_of_day(span_trim(cell), value);
        candidate->timed |= is_time;
        candidate->rated |= is_rate;
        struct span number = {cell.bytes, cell.length - 1};
        bool may_be_other = is_count(number) || (span_ends(cell, "m") && consists_of(number, "0123456789."));
        candidate->measured |= is_rate || (is_time && !may_be_other);
    }
    if (status == VALUE_OK) {
        candidate->fractional |= value.number != floor(value.number);
        double plain = value.dimension == DIMENSION_NONE ? value.number : 0;
        candidate->smallest = candidate->numeric ? fmin(candidate->smallest, plain) : plain;
    }
    candidate->filled |= cell.length > 0;
    candidate->numeric |= is_value;
    if (status == VALUE_BAD && cell.length) {
        candidate->numbered |= is_unread_number(cell);
        candidate->has_percent |= span_ends(cell, "%");
        candidate->total = is_among(cell, usual_totals) ? cell : candidate->total;
    }
    candidate->textual |= status == VALUE_BAD;
    candidate->unit |= status == VALUE_BAD && unit_ending(candidate->name) && holds_unit(cell);
    return is_value;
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

static bool holds_dates(const struct candidate *candidate, const struct meaning *meaning) {
    double smallest = candidate->smallest;
    if (candidate->timed)
        return false;
    if (meaning->unit.dimension == DIMENSION_TIME)
        return unit_scale(meaning->unit, smallest) > LONGEST_DURATION_NS;
    bool in_seconds = smallest > 1.2e9 && smallest < 2.2e9;
    if (is_called(candidate->name, span_of("time")))
        return in_seconds || smallest > 1.2e12 || (candidate->numeric && !candidate->unlike_clock);
    /* A date in ms, us or ns since 1970. One in seconds looks like a second or two in ns. */
    double leading = smallest > 1e18 ? smallest / 1e9 : smallest > 1e15 ? smallest / 1e6 : smallest / 1e3;
    return is_called_ending(candidate->name, "time") && leading > 1.2e9 && leading < 2.2e9;
}

struct meaning candidate_meaning(const struct candidate *candidate) {
    struct meaning meaning = meaning_of(candidate->name, candidate->stated_unit);
    if (candidate->only_seems_time)
        return (struct meaning){.unit = PLAIN_NUMBER, .kind = FIELD_RATIO};
    if (candidate->measured && meaning.kind != FIELD_INSTANT)
        meaning.kind = candidate->rated ? FIELD_RATE : FIELD_TIME;
    if (holds_dates(candidate, &meaning))
        meaning.kind = FIELD_INSTANT;
    return meaning;
}

bool candidate_is_usual_value(const struct candidate *candidate) {
    return is_among(candidate->name, usual_values);
}

bool name_is_qualified_value(struct span name) {
    return name.length > strlen("value") && is_called_ending(name, "value");
}

/* As `Metric Unit` is named after `Metric Value`, and `size_unit` after `size`. */
static bool is_named_after(struct span unit, struct span name) {
    size_t ending = unit_ending(unit);
    unit.length -= ending;
    name.length -= name_is_qualified_value(name) ? strlen("value") : 0;
    unit.length -= unit.length && strchr(" _-.", span_end(unit)[-1]);
    name.length -= name.length && strchr(" _-.", span_end(name)[-1]);
    return ending && unit.length && is_called(unit, name);
}

bool candidate_is_unit_of(const struct candidate *unit, struct span name) {
    return is_named_after(unit->name, name) ||
           (is_among(unit->name, usual_units) &&
            (is_among(name, usual_values) || is_called_ending(name, "value") || is_called_ending(name, "time") ||
             is_among(name, usual_results) || name_is_statistic(name, true)));
}

/* What a field that no option names could be taken for. */
enum use {
    USE_UNIT = 1 << 0,
    USE_TEXT = 1 << 1,
    USE_NUMBER = 1 << 2, /* an amount of any kind */
    USE_USUAL_VALUE = 1 << 3,
    USE_DURATION = 1 << 4, /* with a unit */
    USE_RATE = 1 << 5,
    USE_PARAMETER = 1 << 6, /* whole numbers that may tell experiments apart, such as a size or a thread count */
    USE_UNKNOWN = 1 << 7,   /* its name does not say what it is */
    USE_NO_AMOUNT = 1 << 8, /* numbers such as ids and timestamps */
    USE_TIME = 1 << 9,      /* with or without a unit */
    USE_MEASURE = 1 << 10,  /* its name or its cells say time or rate, whether or not they can be read */
    USE_UNREAD = 1 << 11,   /* numbers that cannot be read */
};

struct choice {
    const candidate_list *candidates;
    const struct scan_settings *settings;
};

/* Protocol buffers and Rust split a time, or money, into a whole part and its `nanos`. Neither is the value. */
static bool is_part_of_value(const candidate_list *candidates, struct span name) {
    if (!span_ends(name, ".seconds") && !span_ends(name, ".secs") && !span_ends(name, ".units"))
        return span_ends(name, ".nanos");
    char nanos[256];
    const char *dot = memrchr(name.bytes, '.', name.length);
    snprintf(nanos, sizeof nanos, "%.*s.nanos", SPAN_SHOWN(span_between(name.bytes, dot)));
    return candidates_find(candidates, span_of(nanos)) != SIZE_MAX;
}

static unsigned find_uses(const struct choice *choice, size_t index) {
    const struct candidate *candidate = &choice->candidates->items[index];
    if (count_given(choice->candidates, choice->settings, index))
        return 0;
    if (candidate->unit)
        return USE_UNIT;
    if (!candidate->numeric && !candidate->numbered)
        return candidate->filled ? USE_TEXT : 0;
    struct meaning meaning = candidate_meaning(candidate);
    bool measures =
        meaning.kind == FIELD_TIME || meaning.kind == FIELD_RATE || meaning.kind == FIELD_COST || meaning.is_ambiguous;
    if (!candidate->numeric) {
        bool is_amount =
            meaning.kind < FIELD_INSTANT && meaning.kind != FIELD_RATIO && !meaning.is_limit && !candidate->has_percent;
        return USE_TEXT | (is_amount ? USE_UNREAD : 0U) | (is_amount && measures ? USE_MEASURE : 0U);
    }
    if (meaning.kind >= FIELD_INSTANT || meaning.is_limit || !candidate->name.length ||
        is_part_of_value(choice->candidates, candidate->name))
        return USE_NO_AMOUNT;
    bool has_unit = (candidate->timed && measures) || meaning.unit.dimension == DIMENSION_TIME;
    bool is_usual = candidate_is_usual_value(candidate);
    bool may_be_setting = meaning.kind == FIELD_UNKNOWN || meaning.kind == FIELD_SIZE || meaning.counts_setting;
    return USE_NUMBER | (measures ? USE_MEASURE : 0U) | (is_usual ? USE_USUAL_VALUE : 0U) |
           (has_unit ? USE_DURATION : 0U) | (meaning.kind == FIELD_TIME || meaning.is_ambiguous ? USE_TIME : 0U) |
           (meaning.kind == FIELD_RATE ? USE_RATE : 0U) | (meaning.kind == FIELD_UNKNOWN ? USE_UNKNOWN : 0U) |
           (may_be_setting && !is_usual && !candidate->fractional ? USE_PARAMETER : 0U);
}

static bool only_seems_time(const candidate_list *candidates, struct span name) {
    static const char *const pairs[][2] = {{"us", "sy"}, {"lat", "lon"}, {"lat", "long"}, {"lat", "lng"}};
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        if (!is_called_ending(name, pairs[index][0]))
            continue;
        char partner[256];
        struct span prefix = {name.bytes, name.length - strlen(pairs[index][0])};
        snprintf(partner, sizeof partner, "%.*s%s", SPAN_SHOWN(prefix), pairs[index][1]);
        if (candidates_find(candidates, span_of(partner)) != SIZE_MAX)
            return true;
    }
    return false;
}

static struct choice start_choice(const candidate_list *candidates, const struct scan_settings *settings) {
    struct choice choice = {candidates, settings};
    for (size_t index = 0; index < candidates->count; index++) {
        candidates->items[index].only_seems_time = only_seems_time(candidates, candidates->items[index].name);
        candidates->items[index].uses = find_uses(&choice, index);
    }
    return choice;
}

static unsigned uses_of(const struct choice *choice, size_t index) {
    return choice->candidates->items[index].uses;
}

/* How many fields have a use, and the first of them. */
struct users {
    size_t count, first;
};

static struct users find_users(const struct choice *choice, unsigned wanted) {
    struct users users = {0, SIZE_MAX};
    for (size_t index = 0; index < choice->candidates->count && users.count < 2; index++)
        if (uses_of(choice, index) & wanted && !users.count++)
            users.first = index;
    return users;
}

static size_t find_only(const struct choice *choice, unsigned wanted) {
    struct users users = find_users(choice, wanted);
    return users.count == 1 ? users.first : SIZE_MAX;
}

static size_t pick_name(const struct choice *choice) {
    size_t called = candidates_find(choice->candidates, span_of("name"));
    bool is_free = called != SIZE_MAX && !count_given(choice->candidates, choice->settings, called);
    return is_free ? called : find_only(choice, USE_TEXT);
}

/* Whether a field other than the name and the value has one of these uses. */
static bool has_other(const struct choice *choice, struct evident_fields picked, unsigned uses) {
    for (size_t index = 0; index < choice->candidates->count; index++)
        if (index != picked.name && index != picked.value && uses_of(choice, index) & uses)
            return true;
    return false;
}

/* `value` says less than `duration` does, so it gives way to any measurement. */
static size_t pick_usual_value(const struct choice *choice) {
    size_t usual = find_only(choice, USE_USUAL_VALUE);
    return usual == SIZE_MAX || uses_of(choice, usual) & USE_MEASURE || !find_users(choice, USE_MEASURE).count
               ? usual
               : SIZE_MAX;
}

/* Any number will do where there is only a name beside it. */
static size_t pick_lone_number(const struct choice *choice, size_t name) {
    struct evident_fields picked = {name, SIZE_MAX, find_only(choice, USE_NUMBER)};
    bool is_name_in_doubt = name != SIZE_MAX && uses_of(choice, name) & USE_UNREAD &&
                            !is_called(choice->candidates->items[name].name, span_of("name"));
    return is_name_in_doubt || has_other(choice, picked, ~(unsigned)USE_UNIT) ? SIZE_MAX : picked.value;
}

/* The only time or rate. Beside other numbers, a time needs a unit. */
static void pick_measurement(const struct choice *choice, struct evident_fields *picked, bool is_table) {
    size_t value = picked->value = find_only(choice, USE_MEASURE), first = find_users(choice, USE_NUMBER).first,
           filled = 0;
    if (value == SIZE_MAX)
        return;
    for (size_t index = 0; index < choice->candidates->count; index++)
        filled += choice->candidates->items[index].filled;
    bool is_plain = !(uses_of(choice, value) & (USE_DURATION | USE_RATE));
    if (is_table && filled == 2 && first < value && !is_plain)
        picked->name = first; /* such as a size and its latency */
    unsigned rivals = is_plain ? USE_NUMBER | USE_NO_AMOUNT : 0U;
    const struct candidate *candidate = &choice->candidates->items[value];
    if (!is_table && !candidate->measured && !candidate_meaning(candidate).says_time)
        rivals |= USE_NUMBER; /* settings have units too, as `keep_days` has */
    /* In a table, a column that is left over may be a measurement too, or tell experiments apart. */
    if (is_table)
        rivals |= USE_PARAMETER | USE_UNKNOWN | USE_UNREAD |
                  (picked->name == SIZE_MAX && !choice->settings->names.count ? USE_TEXT : 0U);
    if (!(uses_of(choice, value) & USE_NUMBER) || has_other(choice, *picked, rivals))
        picked->value = SIZE_MAX;
}

/* One that is named after the value goes first, and then one that is called just `unit` or the like. */
static size_t pick_unit(const struct choice *choice, struct span value) {
    size_t found = SIZE_MAX;
    for (size_t index = 0; index < choice->candidates->count; index++) {
        const struct candidate *candidate = &choice->candidates->items[index];
        if (candidate->uses & (USE_UNIT | USE_TEXT) && is_named_after(candidate->name, value))
            return index;
        if (candidate->uses & USE_UNIT &&
            (found == SIZE_MAX ||
             (is_among(candidate->name, usual_units) && !is_among(choice->candidates->items[found].name, usual_units))))
            found = index;
    }
    return found;
}

struct evident_fields candidates_pick(const candidate_list *candidates, const struct scan_settings *settings,
                                      bool is_table) {
    struct choice choice = start_choice(candidates, settings);
    struct evident_fields picked = {settings->names.count ? SIZE_MAX : pick_name(&choice), SIZE_MAX, SIZE_MAX};
    if (!settings->values.count && (picked.value = pick_usual_value(&choice)) == SIZE_MAX) {
        if (find_users(&choice, USE_MEASURE).count)
            pick_measurement(&choice, &picked, is_table);
        else
            picked.value = pick_lone_number(&choice, picked.name);
    }
    if (settings->values.count || picked.value != SIZE_MAX)
        picked.unit = pick_unit(&choice, settings->values.count ? span_of(settings->values.items[0])
                                                                : candidates->items[picked.value].name);
    picked.unit = picked.unit == picked.name ? SIZE_MAX : picked.unit;
    return picked;
}

/* 0 unless its name, its cells or a field of units says time or rate. */
static int rank_as_value(const struct choice *choice, size_t index) {
    unsigned uses = uses_of(choice, index);
    const struct candidate *candidate = &choice->candidates->items[index];
    if (!(uses & USE_NUMBER))
        return 0;
    if (is_called_ending(candidate->name, "value") && find_users(choice, USE_UNIT).count)
        return 16;
    struct meaning meaning = candidate_meaning(candidate);
    if (meaning.kind == FIELD_TIME)
        return 8 + (uses & USE_DURATION ? 4 : 0) + 2 * meaning.says_time + meaning.is_average;
    return uses & USE_MEASURE ? 4 + 2 * meaning.is_average : 0;
}

/* Text that may tell rows apart. A date or a percentage does too, but is not meant to. */
static bool is_key(const struct choice *choice, size_t index) {
    const struct candidate *candidate = &choice->candidates->items[index];
    return (uses_of(choice, index) & (USE_TEXT | USE_MEASURE)) == USE_TEXT && !candidate->has_percent &&
           candidate_meaning(candidate).kind != FIELD_INSTANT;
}

/* Its heading names an amount, but its cells have more in them: the columns were not told apart rightly. */
static bool is_misread(const struct candidate *candidate) {
    struct meaning meaning = candidate_meaning(candidate);
    return candidate->numbered && !candidate->numeric && !candidate->has_percent &&
           (meaning.unit_text[0] || meaning.is_average || meaning.kind == FIELD_COUNT);
}

static size_t likeliest_name(const struct choice *choice, size_t value, bool is_table) {
    static const char *const endings[] = {"name", "route",     "endpoint", "path", "uri",
                                          "url",  "operation", "event",    "msg"};
    for (size_t ending = 0; ending < COUNT_OF(endings); ending++)
        for (size_t index = 0; index < choice->candidates->count; index++) {
            struct span name = choice->candidates->items[index].name;
            if (is_called_ending(name, endings[ending]) && !is_called(name, span_of("hostname")) &&
                uses_of(choice, index) & USE_TEXT)
                return index;
        }
    for (size_t index = 0; is_table && index < choice->candidates->count; index++)
        if (is_key(choice, index))
            return index;
    size_t parameter = find_users(choice, USE_PARAMETER).first;
    return is_table && parameter < value ? parameter : SIZE_MAX;
}

static void suggest_given(struct text *out, const char *option, const text_list *given) {
    for (size_t index = 0; index < given->count; index++)
        advice_add_option(out, option, span_of(given->items[index]));
}

static size_t likeliest_value(const struct choice *choice) {
    size_t value = SIZE_MAX;
    for (size_t index = 0, best = 0; index < choice->candidates->count; index++) {
        size_t rank = (size_t)rank_as_value(choice, index);
        if (rank > best) {
            best = rank;
            value = index;
        }
    }
    return value;
}

void candidates_name_other_values(struct text *out, const candidate_list *candidates,
                                  const struct scan_settings *settings) {
    struct choice choice = start_choice(candidates, settings);
    size_t value = likeliest_value(&choice);
    if (value == SIZE_MAX)
        return;
    unsigned alike = uses_of(&choice, value) & USE_MEASURE ? USE_MEASURE : USE_NUMBER;
    struct other_choices others = {0};
    for (size_t index = 0; index < candidates->count; index++)
        if (index != value && uses_of(&choice, index) & alike)
            other_choices_add(&others, candidates->items[index].name);
    advice_name_choices(out, candidates->items[value].name, &others);
}

bool candidates_suggest(struct text *out, const candidate_list *candidates, const struct scan_settings *settings,
                        bool is_table) {
    struct choice choice = start_choice(candidates, settings);
    for (size_t index = 0; is_table && index < candidates->count; index++)
        if (is_misread(&candidates->items[index]))
            return false;
    size_t value = likeliest_value(&choice);
    if (value == SIZE_MAX || candidates_count(candidates, candidates->items[value].name) > 1)
        return false;
    size_t name = settings->names.count ? SIZE_MAX : likeliest_name(&choice, value, is_table);
    if (name != SIZE_MAX && !candidates->items[name].name.length)
        return false;
    suggest_given(out, "--name", &settings->names);
    if (name != SIZE_MAX)
        advice_add_option(out, "--name", candidates->items[name].name);
    suggest_given(out, "--label", &settings->labels);
    size_t labels = 0;
    for (size_t index = 0; is_table && index < candidates->count; index++)
        if (index != name && (is_key(&choice, index) || (index < value && uses_of(&choice, index) & USE_PARAMETER))) {
            struct span key = candidates->items[index].name;
            if (!key.length || ++labels > LABELS_SUGGESTED)
                return false;
            if (candidates_find(candidates, key) == index)
                advice_add_option(out, "--label", key);
        }
    advice_add_option(out, "--value", candidates->items[value].name);
    if (is_table && name != SIZE_MAX && candidates->items[name].total.length) {
        char regex[32];
        snprintf(regex, sizeof regex, "^%.*s$", SPAN_SHOWN(candidates->items[name].total));
        advice_add_option(out, "--overlaps", span_of(regex));
    }
    return true;
}
