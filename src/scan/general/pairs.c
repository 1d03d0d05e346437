/* A name and then a value on each line: `step 1234`, `load mesh: 1.5 ms`, `fft = 22393us`. */
#include "scan/engine/rows.h"
#include "scan/engine/scanner.h"
#include "scan/general/pair_evidence.h"
#include "scan/general/pair_line.h"

/* A number with more decimals than this is taken to have been measured, and not set. */
enum { SETTING_DECIMALS = 4 };

/* The layouts are alike. They keep the quick path from taking a line for one that only has the same name. */
enum name_layout {
    USUAL_NAME,
    NUMBER_BEFORE_MARK, /* `scale 0.5: 12`, while `scale 0.5 12` is a row */
    NUMBER_BEFORE_UNIT, /* `gcc 12.2 3s` */
    NEVER_QUICK,        /* `sleep 1m: 59s`, while `sleep 1m 30s` has the name `sleep` */
    NAME_AND_UNIT,      /* of a rate, which the quick path does not read */
    NO_INPUT_UNIT,      /* `Iteration count 3381`, which --input-unit must not make a time */
    LAYOUT_COUNT
};

/* How much is taken on trust. The quick path knows only the keys that parse_slowly has accepted. */
struct pairs_state {
    bool takes_rows;    /* the user has said that the lines are pairs, whatever their names end in */
    bool needs_units;   /* they stand among other output, where a plain number may be anything */
    bool is_one_metric; /* by --metric-name */
    size_t first_series;
};

/* As in `step 2 time 0.5 x 1.5 y 3.5` or `time 50.49 steps 3382`, where nothing marks the last number as the value. */
static bool lists_numbers(const struct pair_line *pair) {
    if (pair->is_assigned || !is_digit(span_end(pair->value)[-1]))
        return false;
    int count = 0;
    for (struct span rest = pair->name, word, before = {0}; (word = span_take_word(&rest)).length; before = word) {
        if (!is_digit(word.bytes[0]) || !is_digit(span_end(word)[-1]) || span_find(word, ":"))
            continue;
        const char *point = span_find(word, ".");
        bool is_measured = point && !span_find(span_between(point + 1, span_end(word)), ".") &&
                           (span_end(word) - point > SETTING_DECIMALS + 1 ||
                            (before.length && meaning_of(before, (struct span){0}).says_time));
        if (is_measured || ++count == 3)
            return true;
    }
    return false;
}

/* A single word, such as `calls` or `size`, may well name a step that was timed, so it takes a unit or a phrase. */
static bool names_another_quantity(struct span name, struct unit unit) {
    if (unit.dimension == DIMENSION_NONE || is_digit(span_end(name)[-1]))
        return false;
    struct meaning meaning = meaning_of(name, (struct span){0});
    bool says_count = meaning.kind == FIELD_COUNT &&
                      (span_ends(name, " count") || span_ends(name, " Count") || span_ends(name, "_count") ||
                       span_starts(name, "Number of ") || span_starts(name, "number of ") || span_starts(name, "num_"));
    bool says_rate = meaning.kind == FIELD_RATE && (span_find(name, "/") || span_find(name, " per "));
    if (meaning.has_unread_unit)
        return true;
    return (meaning.unit_text[0] || says_count || says_rate) && !field_kind_takes_unit(meaning.kind, unit);
}

static const char *find_problem(const struct pairs_state *state, const struct pair_line *pair) {
    if (pair->problem)
        return pair->problem;
    if (!state->takes_rows && (pair->is_row || (pair->name.bytes && lists_numbers(pair))))
        return "has several numbers; --pattern can pick one, and --as pairs takes the last";
    struct value value = {0};
    bool is_plain =
        state->needs_units && !pair->rate_unit.bytes &&
        value_parse(pair->value, (struct notation){PLAIN_NUMBER, .mark = MARK_UNKNOWN}, &value) != VALUE_MISSING &&
        (value.dimension == DIMENSION_NONE || is_digit(span_end(pair->value)[-1]));
    return is_plain ? "has no unit, among other output; --as pairs takes such lines too" : NULL;
}

static enum name_layout choose_layout(const struct pairs_state *state, const struct pair_line *pair) {
    if (pair->may_be_cut)
        return NEVER_QUICK;
    if (!pair->ends_in_number || state->takes_rows)
        return USUAL_NAME;
    return pair->is_assigned ? NUMBER_BEFORE_MARK : NUMBER_BEFORE_UNIT;
}

static void add_pair(const struct pairs_state *state, struct batch *batch, struct span line,
                     const struct pair_line *pair) {
    struct notation notation = batch->notation;
    enum name_layout layout = choose_layout(state, pair);
    if (!state->is_one_metric && names_another_quantity(pair->name, notation.unit)) {
        layout = NO_INPUT_UNIT;
        notation.unit = PLAIN_NUMBER;
    }
    notation.is_timeless =
        is_letter(span_end(pair->value)[-1]) && meaning_of(pair->name, (struct span){0}).kind == FIELD_SIZE;
    batch_add_value(batch, line, layout, pair->name, pair->value, notation);
}

static void parse_slowly(const struct pairs_state *state, struct batch *batch, struct span line) {
    struct pair_line pair = pair_line_split(line);
    const char *problem = find_problem(state, &pair);
    if (problem)
        batch_bad_line(batch, line, problem);
    else if (pair.rate_unit.bytes)
        batch_add_rate(batch, line, NAME_AND_UNIT, pair.name, pair.value, pair.rate_unit);
    else if (pair.name.length)
        add_pair(state, batch, line, &pair);
}

/* As in rows.h, but here a name ends wherever its number proves to start. */
struct pairs {
    struct numbers numbers;
    const char *starts[NUMBER_ROWS + 1], *number_ends[NUMBER_ROWS];
    struct unit units[NUMBER_ROWS];
    char decimal_mark;
};

static void find_numbers(struct pairs *rows, struct batch *batch, const char *text, const uint32_t *newlines,
                         size_t count) {
    const struct unit plain = batch->notation.unit;
    for (size_t row = 0; row < count; row++) {
        const char *end = text + newlines[row];
        rows->starts[row + 1] = end + 1;
        rows->units[row] = plain;
        if (!LIKELY(is_digit(end[-1]))) {
            while (end[-1] == '\r' || is_blank(end[-1]))
                end--;
            const struct unit *unit = is_digit(end[-1]) ? NULL : take_unit_before(batch, &end);
            if (unit)
                rows->units[row] = *unit;
        }
        rows->number_ends[row] = end;
        numbers_set(&rows->numbers, row, end);
    }
    vector_best()->read_numbers(&rows->numbers, count, batch_decimal_mark(batch));
}

/* Absent unless the row has a simple value. */
ALWAYS_INLINE struct span find_name(const struct pairs *rows, size_t row) {
    const char *end = rows->number_ends[row] - rows->numbers.lengths[row] - 1;
    if (!LIKELY(rows->numbers.lengths[row]) ||
        (!LIKELY(*end == ' ') && (!pair_separators[(uint8_t)*end] || joins_digits(end) || *end == rows->decimal_mark)))
        return (struct span){0};
    for (; !LIKELY(!pair_separators[(uint8_t)end[-1]]); end--) /* the LF before the line stops it */
        if (!LIKELY(!bytes_equal(end - 1, "==", 2)))
            return (struct span){0};
    return span_between(rows->starts[row], end);
}

static void prefetch_keys(const struct key_table *keys, const struct pairs *rows, size_t count) {
    const uint32_t *slots[NUMBER_ROWS];
    for (size_t row = 0; row < count; row++) {
        struct span name = find_name(rows, row);
        slots[row] =
            name.bytes ? key_prefetch_slot(keys, name, key_tag(USUAL_NAME, rows->units[row].dimension)) : keys->slots;
    }
    key_prefetch(keys, slots, count);
}

static char next_visible(const char *at) {
    while (is_blank(*at))
        at++;
    return *at;
}

static __attribute__((noinline)) uint32_t find_name_with_number(const struct key_table *keys, const struct pairs *rows,
                                                                size_t row) {
    struct span name = find_name(rows, row);
    if (!name.bytes)
        return NO_KEY;
    char mark = next_visible(span_end(name)), after = next_visible(rows->number_ends[row]);
    bool is_assigned = mark == ':' || mark == '=';
    if (!is_assigned && (after == '\r' || after == '\n'))
        return NO_KEY;
    return key_find(keys, name,
                    key_tag(is_assigned ? NUMBER_BEFORE_MARK : NUMBER_BEFORE_UNIT, rows->units[row].dimension));
}

/* Stops at the first row that is not quick, and returns its number. */
static __attribute__((noinline)) size_t add_quick_rows(const struct pairs *rows, size_t row, size_t count,
                                                       struct batch *batch) {
    const struct key_table keys = batch->keys;
    const char *chunk = batch->text.bytes;
    struct parsed_sample *out = batch->samples.items + batch->samples.count;
    for (; row < count; row++) {
        struct span name = find_name(rows, row);
        uint32_t key = name.bytes ? key_find(&keys, name, key_tag(USUAL_NAME, rows->units[row].dimension)) : NO_KEY;
        if (!LIKELY(key != NO_KEY) && (key = find_name_with_number(&batch->keys, rows, row)) == NO_KEY)
            break;
        *out++ = (struct parsed_sample){scale_digits(&rows->numbers, row, &rows->units[row]), key,
                                        (uint32_t)(name.bytes - chunk)};
    }
    batch->samples.count = (size_t)(out - batch->samples.items);
    return row;
}

static void parse_lines(struct batch *batch, const void *state, struct span lines) {
    size_t total;
    const uint32_t *newlines = batch_find_newlines(batch, lines, &total);
    if (!ARRAY_RESERVE(&batch->samples, total + 1)) {
        batch_no_memory(batch);
        return;
    }
    struct pairs rows;
    memset(&rows.numbers, 0, sizeof rows.numbers);
    rows.starts[0] = lines.bytes;
    rows.decimal_mark = batch_decimal_mark(batch);
    for (size_t done = 0; done < total; done += NUMBER_ROWS) {
        size_t count = total - done < NUMBER_ROWS ? total - done : NUMBER_ROWS;
        find_numbers(&rows, batch, lines.bytes, newlines + done, count);
        if (key_table_is_large(&batch->keys))
            prefetch_keys(&batch->keys, &rows, count);
        for (size_t row = 0; (row = add_quick_rows(&rows, row, count, batch)) < count; row++) {
            const char *end = rows.starts[row + 1] - 1;
            parse_slowly(state, batch, span_between(rows.starts[row], end - (end[-1] == '\r')));
        }
        rows.starts[0] = rows.starts[count];
    }
}

static int begin(struct scan_file *file, void *state, struct span head) {
    const struct plan *plan = file->plan;
    bool has_unit = plan->notation.unit.dimension != DIMENSION_NONE;
    *(struct pairs_state *)state =
        (struct pairs_state){plan->settings.format != NULL, file->reader == &reader_timed_pairs && !has_unit,
                             plan->metric != NULL, file->scanner->series.count};
    struct span title, rest = head;
    if (!plan->settings.format && !plan->section && pair_lines_have_title(head) && span_take_line(&rest, &title)) {
        file->preamble_lines = 1;
        scan_bad_line(file, 1, title, "looks like a title; --as pairs takes it too");
    }
    struct layout layout = {.name_count = 1, .metric = plan->metric, .main = true};
    layout.has_times = !plan->metric && pair_lines_have_times(head);
    for (int count = 0; count < LAYOUT_COUNT; count++) {
        layout.keys_have_units = count == NAME_AND_UNIT;
        layout.kind = layout.keys_have_units ? FIELD_RATE : FIELD_UNKNOWN;
        layout.is_unscaled = count == NO_INPUT_UNIT;
        layout.has_times |= layout.is_unscaled;
        scan_add_layout(file, layout);
    }
    return file->status;
}

static int end(struct scan_file *file, void *state) {
    return file->plan->metric ? 0 : general_set_plain_numbers_apart(file, ((struct pairs_state *)state)->first_series);
}

const struct reader reader_pairs = {
    .name = "pairs",
    .summary = "a name and then a value on each line: `step 1234`, `load mesh: 1.5 ms`",

    .state_size = sizeof(struct pairs_state),
    .begin = begin,
    .parse_lines = parse_lines,
    .end = end,
    .skips_section_lines = true,
};

const struct reader reader_timed_pairs = {
    .name = "pairs",
    .state_size = sizeof(struct pairs_state),
    .begin = begin,
    .parse_lines = parse_lines,
    .end = end,
    .skips_section_lines = true,
};
