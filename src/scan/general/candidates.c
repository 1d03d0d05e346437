#include "scan/general/candidates.h"

#include "scan/advice.h"

#include <math.h>
#include <strings.h>

enum { KEY_CANDIDATE_LIMIT = 512, LABELS_SUGGESTED = 12 };

/* Thirty years. Nothing that is timed takes as long, but all dates since 2000 lie that far from 1970. */
#define LONGEST_DURATION_NS 9.4e17

/* Not `time`, which is as likely to be when as how long. */
static const char *const usual_values[] = {"value", "duration", "elapsed", "latency", NULL};
static const char *const usual_units[] = {"unit", "units", "time_unit", NULL};
static const char *const usual_totals[] = {"total", "totals", "aggregated", "overall", NULL};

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
    return slash ? unit_parse(span_between(cell.bytes, slash), &unit) ||
                       unit_parse(span_between(slash + 1, span_end(cell)), &unit)
                 : unit_parse(cell, &unit) || meaning_of(span_of(""), cell).kind != FIELD_UNKNOWN;
}

bool candidate_note_cell(struct candidate *candidate, struct span cell) {
    struct value value;
    enum value_status status = value_parse(cell, (struct notation){PLAIN_NUMBER, MARK_UNKNOWN}, &value);
    if (status == VALUE_OK) {
        candidate->timed |= value.dimension == DIMENSION_TIME && !memchr(cell.bytes, ':', cell.length);
        candidate->fractional |= value.number != floor(value.number);
        candidate->smallest = candidate->numeric ? fmin(candidate->smallest, value.number) : value.number;
    }
    bool is_value = status == VALUE_OK || status == VALUE_AMBIGUOUS;
    candidate->filled |= cell.length > 0;
    candidate->numeric |= is_value;
    if (status == VALUE_BAD && cell.length) {
        candidate->numbered |= is_digit(cell.bytes[0]) && memchr(cell.bytes, ' ', cell.length);
        candidate->has_percent |= span_ends(cell, "%");
        candidate->total = is_among(cell, usual_totals) ? cell : candidate->total;
    }
    candidate->textual |= status == VALUE_BAD;
    candidate->unit |= status == VALUE_BAD && is_among(candidate->name, usual_units) && holds_unit(cell);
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
    return is_called(candidate->name, span_of("time")) && (in_seconds || smallest > 1.2e12);
}

struct meaning candidate_meaning(const struct candidate *candidate) {
    struct meaning meaning = meaning_of(candidate->name, candidate->stated_unit);
    if (candidate->is_cpu_share)
        return (struct meaning){.unit = PLAIN_NUMBER, .kind = FIELD_RATIO};
    if (candidate->timed && meaning.kind != FIELD_INSTANT)
        meaning.kind = FIELD_TIME;
    if (holds_dates(candidate, &meaning))
        meaning.kind = FIELD_INSTANT;
    return meaning;
}

bool candidate_is_usual_value(const struct candidate *candidate) {
    return is_among(candidate->name, usual_values);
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
    if (!candidate->numeric)
        return candidate->filled ? USE_TEXT : 0;
    struct meaning meaning = candidate_meaning(candidate);
    if (meaning.kind >= FIELD_INSTANT || meaning.is_limit || !candidate->name.length ||
        is_part_of_value(choice->candidates, candidate->name))
        return USE_NO_AMOUNT;
    bool has_unit = candidate->timed || meaning.unit.dimension == DIMENSION_TIME;
    bool is_usual = candidate_is_usual_value(candidate);
    bool may_be_setting = meaning.kind == FIELD_UNKNOWN || meaning.kind == FIELD_SIZE || meaning.counts_setting;
    return USE_NUMBER | (is_usual ? USE_USUAL_VALUE : 0U) | (has_unit ? USE_DURATION : 0U) |
           (meaning.kind == FIELD_TIME || meaning.is_ambiguous ? USE_TIME : 0U) |
           (meaning.kind == FIELD_RATE ? USE_RATE : 0U) | (meaning.kind == FIELD_UNKNOWN ? USE_UNKNOWN : 0U) |
           (may_be_setting && !is_usual && !candidate->fractional ? USE_PARAMETER : 0U);
}

static struct choice start_choice(const candidate_list *candidates, const struct scan_settings *settings) {
    struct choice choice = {candidates, settings};
    size_t user = candidates_find(candidates, span_of("us"));
    if (user != SIZE_MAX)
        candidates->items[user].is_cpu_share = candidates_find(candidates, span_of("sy")) != SIZE_MAX;
    for (size_t index = 0; index < candidates->count; index++)
        candidates->items[index].uses = find_uses(&choice, index);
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

/* The only time, if it has a unit. Where none has, the only rate, unless a time comes before it. */
static size_t pick_measurement(const struct choice *choice) {
    if (find_users(choice, USE_DURATION).count)
        return find_only(choice, USE_DURATION | USE_TIME);
    size_t rate = find_only(choice, USE_RATE);
    return rate < find_users(choice, USE_TIME).first ? rate : SIZE_MAX;
}

struct evident_fields candidates_pick(const candidate_list *candidates, const struct scan_settings *settings,
                                      bool is_table) {
    struct choice choice = start_choice(candidates, settings);
    struct evident_fields picked = {settings->names.count ? SIZE_MAX : pick_name(&choice),
                                    find_users(&choice, USE_UNIT).first, SIZE_MAX};
    if (settings->values.count || (picked.value = find_only(&choice, USE_USUAL_VALUE)) != SIZE_MAX)
        return picked;
    if (find_users(&choice, USE_NUMBER | USE_NO_AMOUNT).count == 1) {
        picked.value = find_only(&choice, USE_NUMBER);
        return picked;
    }
    size_t measurement = pick_measurement(&choice);
    size_t first = find_users(&choice, USE_NUMBER).first, filled = 0;
    for (size_t index = 0; index < candidates->count; index++)
        filled += candidates->items[index].filled;
    if (is_table && filled == 2 && measurement != SIZE_MAX && first < measurement)
        return (struct evident_fields){first, SIZE_MAX, measurement}; /* such as a size and its latency */
    /* In a table, a column that is left over may be a measurement too, or tell experiments apart. */
    bool has_more = find_users(&choice, USE_PARAMETER | USE_UNKNOWN).count ||
                    (!settings->names.count && picked.name == SIZE_MAX && find_users(&choice, USE_TEXT).count);
    picked.value = is_table && has_more ? SIZE_MAX : measurement;
    return picked;
}

/* 0 unless something speaks for it. */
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
    bool measures = uses & (USE_RATE | USE_TIME) || meaning.kind == FIELD_COST;
    return 4 * measures + 2 * meaning.is_average + (candidate->fractional && meaning.kind != FIELD_RATIO);
}

/* Text that may tell rows apart. A date or a percentage does too, but is not meant to. */
static bool is_key(const struct choice *choice, size_t index) {
    const struct candidate *candidate = &choice->candidates->items[index];
    return uses_of(choice, index) & USE_TEXT && !candidate->has_percent &&
           candidate_meaning(candidate).kind != FIELD_INSTANT;
}

/* Its heading names an amount, but its cells have more in them: the columns were not told apart rightly. */
static bool is_misread(const struct candidate *candidate) {
    struct meaning meaning = candidate_meaning(candidate);
    return candidate->numbered && !candidate->numeric &&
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
    unsigned alike = uses_of(&choice, value) & (USE_TIME | USE_RATE) ? USE_TIME | USE_RATE : USE_NUMBER;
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
    if (value == SIZE_MAX)
        return false;
    size_t name = settings->names.count ? SIZE_MAX : likeliest_name(&choice, value, is_table);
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
