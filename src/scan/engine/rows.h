/*
 * How the general readers add samples. They queue a line's texts as a row, and the rows go through one short step at a
 * time: their numbers are read in vector lanes, and then their keys are found. A CPU overlaps short steps far better
 * than it does whole lines. What is not a simple value with a known key takes value_parse's way, in its place.
 */
#ifndef STINT_SCAN_ENGINE_ROWS_H
#define STINT_SCAN_ENGINE_ROWS_H

#include "scan/engine/batch.h"
#include "scan/engine/vector.h"

/* Its texts lie in the chunk or the batch's scratch space. */
struct row {
    struct span line, key, value;
    struct unit unit; /* that the value ends with, or else that of a plain number */
    uint32_t number_length;
    uint16_t layout;
    bool json_number; /* whose decimal mark is a point, whatever the file's is */
};

struct rows {
    struct numbers numbers;
    struct row items[NUMBER_ROWS];
    size_t count;
    struct batch *batch;
    size_t rate_layouts; /* 0, or how far each layout is from its twin for rates; then cell.h applies */
    uint64_t timeless;   /* a bit for each layout whose notation is_timeless */
};

void rows_start(struct rows *rows, struct batch *batch);
/* Turns the queued rows into samples. */
void rows_flush(struct rows *rows);
/* The key of several fields, which lasts until the next flush. An absent one is as an empty one. */
struct span rows_join(struct rows *rows, const struct span *fields, size_t count);

/* Up to 15 digits and a power of ten are both exact, so this rounds once, as value_parse does. */
ALWAYS_INLINE double scale_digits(const struct numbers *numbers, size_t row, const struct unit *unit) {
    return decimal_scale(numbers->digits[row], unit->power - (int64_t)numbers->decimals[row]) * unit->factor;
}

/* Moves `end` back over a short unit and a space before it. NULL, with `end` unchanged, if there is none. */
ALWAYS_INLINE const struct unit *take_unit_before(struct batch *batch, const char **end) {
    const char *word = *end;
    while (word > *end - 7 && (is_letter(word[-1]) || (word[-1] & 0x80)))
        word--;
    bool may_be_metres = word + 1 == *end && word[0] == 'm' && word[-1] == ' ';
    const struct unit *unit = word < *end && !may_be_metres ? batch_unit(batch, span_between(word, *end)) : NULL;
    if (unit)
        *end = word - (word[-1] == ' ');
    return unit;
}

/* `key` is the layout's only field, or comes from rows_join. `value` is not empty. */
ALWAYS_INLINE void rows_add(struct rows *rows, struct span line, size_t layout, struct span key, struct span value,
                            const struct unit *unit, bool json_number) {
    const char *end = span_end(value);
    const struct unit *own = LIKELY(is_digit(end[-1])) ? NULL : take_unit_before(rows->batch, &end);
    numbers_set(&rows->numbers, rows->count, end);
    rows->items[rows->count++] = (struct row){
        line, key, value, *(own ? own : unit), (uint32_t)(end - value.bytes), (uint16_t)layout, json_number};
    if (rows->count == NUMBER_ROWS)
        rows_flush(rows);
}

#endif
