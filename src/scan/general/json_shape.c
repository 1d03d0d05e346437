#include "scan/general/json_shape.h"

static bool is_punctuation(char byte) {
    return byte && strchr("{}[]:, \t\r", byte);
}

/* The place of an offset, from the mark with that number. */
static struct shape_place place_of(struct marked_line line, uint32_t mark, uint32_t offset) {
    return (struct shape_place){mark, (int32_t)offset - (int32_t)line.marks[mark]};
}

/* Notes that the text from `start` to `end`, which holds that mark, is the same in each line. */
static bool add_pieces(struct json_shape *shape, struct marked_line line, uint32_t mark, uint32_t start, uint32_t end) {
    for (uint32_t at = start; at < end; at += sizeof(key_half)) {
        if (shape->piece_count == SHAPE_PIECE_LIMIT)
            return false;
        size_t length = end - at < sizeof(key_half) ? end - at : sizeof(key_half);
        key_half mask = key_half_at(key_masks + KEY_PREFIX_SIZE - length);
        shape->pieces[shape->piece_count++] =
            (struct shape_piece){key_half_at(line.text + at) & mask, mask, place_of(line, mark, at)};
    }
    return true;
}

/* What may differ between a mark and the next: a string that is a value, or all but the punctuation outside strings. */
static bool find_variable(struct marked_line line, uint32_t mark, uint32_t *start, uint32_t *end) {
    *start = line.marks[mark] + 1;
    *end = line.marks[mark + 1];
    if (mark % 2 == 0)
        return line.text[*end + 1 + strspn(line.text + *end + 1, " \t\r")] != ':';
    while (*start < *end && is_punctuation(line.text[*start]))
        ++*start;
    while (*start < *end && is_punctuation(line.text[*end - 1]))
        --*end;
    return *start < *end;
}

bool json_shape_learn(struct json_shape *shape, struct marked_line line, const struct span *cells, size_t cell_count) {
    shape->piece_count = shape->gap_count = shape->present = shape->bare = 0;
    shape->opening = line.marks[0] - line.start;
    uint32_t mark = 0, fixed_start = line.start, fixed_mark = 0;
    for (; line.text[line.marks[mark]] == '"'; mark++) {
        uint32_t start, end;
        if (!find_variable(line, mark, &start, &end))
            continue;
        if (!add_pieces(shape, line, fixed_mark, fixed_start, start))
            return false;
        fixed_start = end;
        fixed_mark = mark + 1;
        struct shape_range range = {place_of(line, mark, start), place_of(line, mark + 1, end)};
        if (mark % 2)
            shape->gaps[shape->gap_count++] = range;
        for (size_t field = 0; field < cell_count; field++)
            if (cells[field].bytes == line.text + start && cells[field].length == end - start) {
                shape->cells[field] = range;
                shape->present |= 1ULL << field;
                shape->bare |= (uint64_t)(mark % 2) << field;
            }
    }
    shape->mark_count = mark + 1;
    for (size_t field = 0; field < cell_count; field++)
        if (cells[field].bytes && !(shape->present >> field & 1))
            return false;
    return mark && line.text[line.marks[mark]] == '\n' && shape->opening < BATCH_PADDING &&
           add_pieces(shape, line, fixed_mark, fixed_start, line.marks[mark] + 1);
}

ALWAYS_INLINE const char *find_place(const struct marked_line *line, struct shape_place place) {
    return line->text + line->marks[place.mark] + place.distance;
}

/* Each mark lies in a piece, so once the pieces match, no string has a quote or an escape in it. */
bool json_shape_match(const struct json_shape *shape, const struct marked_line *line, struct span *cells,
                      size_t cell_count) {
    const char *start = line->text + line->start, *end = line->text + line->marks[shape->mark_count - 1];
    if (*end != '\n' || line->marks[0] - line->start != shape->opening)
        return false;
    key_half difference = {0};
    for (const struct shape_piece *piece = shape->pieces; piece < shape->pieces + shape->piece_count; piece++) {
        ptrdiff_t offset = (ptrdiff_t)line->marks[piece->place.mark] + piece->place.distance - line->start;
        if (!LIKELY((size_t)offset <= (size_t)(end - start)))
            return false;
        difference |= (key_half_at(start + offset) & piece->mask) ^ piece->bytes;
    }
    bool same = !(difference[0] | difference[1]);
    for (const struct shape_range *gap = shape->gaps; same && gap < shape->gaps + shape->gap_count; gap++) {
        const char *last = find_place(line, gap->end) - 1;
        same = last >= find_place(line, gap->start) && (is_digit(*last) || is_letter(*last));
    }
    for (size_t field = 0; same && field < cell_count; field++) {
        const struct shape_range *cell = &shape->cells[field];
        cells[field] = shape->present >> field & 1
                           ? span_between(find_place(line, cell->start), find_place(line, cell->end))
                           : (struct span){0};
        same = !(shape->bare >> field & 1) || is_digit(span_end(cells[field])[-1]);
    }
    return same;
}
