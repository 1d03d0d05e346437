#include "scan/general/aligned_row.h"

#include "scan/value.h"

static bool starts_as_number(struct span text) {
    size_t at = text.bytes[0] == '-' || text.bytes[0] == '+';
    at += at < text.length && text.bytes[at] == '.';
    return at < text.length && is_digit(text.bytes[at]);
}

static bool is_unit_of(const struct aligned_word *number, const struct aligned_word *word) {
    struct unit unit;
    return number->is_number && is_digit(span_end(number->text)[-1]) && !word->is_number && !word->stands_apart &&
           (span_is(word->text, "%") || unit_parse(word->text, &unit));
}

void aligned_split(struct aligned_words *words, struct span line) {
    words->count = words->number_count = 0;
    const char *previous_end = NULL;
    for (struct span text; (text = span_take_word(&line)).length;) {
        text.length -= span_end(text)[-1] == ':';
        if (!text.length)
            continue;
        struct aligned_word word = {text, starts_as_number(text),
                                    !previous_end || text.bytes > previous_end + 1 || *previous_end != ' '};
        previous_end = span_end(text);
        if (words->count && is_unit_of(&words->items[words->count - 1], &word)) {
            struct span *number = &words->items[words->count - 1].text;
            *number = span_between(number->bytes, previous_end);
        } else if (words->count < ALIGNED_WORD_LIMIT) {
            words->items[words->count++] = word;
            words->number_count += word.is_number;
        } else {
            words->count = words->number_count = 0;
            return;
        }
    }
}

bool aligned_is_value(const struct aligned_word *word) {
    struct value value;
    return word->is_number ||
           value_parse(word->text, (struct notation){PLAIN_NUMBER, .mark = MARK_POINT}, &value) == VALUE_MISSING;
}

/* A number can be part of a name, as in `phase 2`, only where a gap or the line's end shows where the name stops. */
static bool make_one_cell(const struct aligned_words *words, size_t first, size_t last) {
    bool is_closed = last + 1 == words->count || words->items[last + 1].stands_apart;
    for (size_t index = first + 1; index <= last; index++)
        if (words->items[index].stands_apart || (words->items[index].is_number && !is_closed))
            return false;
    return true;
}

/* The column `wide` takes the words that are left over. */
static bool take_cells(const struct aligned_shape *shape, const struct aligned_words *words, size_t wide,
                       struct span *cells) {
    size_t surplus = words->count - shape->column_count;
    for (size_t column = 0; column < shape->column_count; column++) {
        size_t first = column + (column > wide ? surplus : 0), last = column + (column >= wide ? surplus : 0);
        if (shape->numeric[column] ? !aligned_is_value(&words->items[first]) : !make_one_cell(words, first, last))
            return false;
        cells[column] = span_between(words->items[first].text.bytes, span_end(words->items[last].text));
    }
    return true;
}

/* Each run of words that single spaces join is a cell. */
static bool take_runs(const struct aligned_shape *shape, const struct aligned_words *words, struct span *cells) {
    size_t column = 0;
    for (size_t first = 0, last; first < words->count; first = last + 1) {
        for (last = first; last + 1 < words->count && !words->items[last + 1].stands_apart;)
            last++;
        if (column == shape->column_count ||
            (shape->numeric[column] && (last > first || !aligned_is_value(&words->items[first]))))
            return false;
        cells[column++] = span_between(words->items[first].text.bytes, span_end(words->items[last].text));
    }
    return column == shape->column_count;
}

bool aligned_take_cells(const struct aligned_shape *shape, const struct aligned_words *words, struct span *cells) {
    if (words->count < shape->column_count || !words->number_count)
        return false;
    if (words->count == shape->column_count)
        return take_cells(shape, words, SIZE_MAX, cells);
    for (size_t wide = 0; wide < shape->column_count; wide++)
        if (!shape->numeric[wide] && take_cells(shape, words, wide, cells))
            return true;
    return take_runs(shape, words, cells);
}

bool aligned_is_rule(struct span line) {
    for (size_t at = 0; at < line.length; at++)
        if (is_letter(line.bytes[at]) || is_digit(line.bytes[at]))
            return false;
    return true;
}
