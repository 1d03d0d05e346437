/*
 * The lines of a log nearly all have one of a few shapes: the same keys and brackets, round other strings and numbers.
 * A shape is learnt from a line that the JSON scanner has read. Given where a later line's quotes are, it checks all
 * that must be the same in a few comparisons, and says where the wanted cells lie.
 */
#ifndef STINT_SCAN_GENERAL_JSON_SHAPE_H
#define STINT_SCAN_GENERAL_JSON_SHAPE_H

#include "scan/engine/batch.h"

enum { SHAPE_PIECE_LIMIT = 128 };

/* A line's marks are its quotes, its backslashes and its LF, as offsets into `text`. */
struct marked_line {
    const char *text;
    const uint32_t *marks;
    uint32_t start;
};

/* So many bytes from a mark. */
struct shape_place {
    uint32_t mark;
    int32_t distance;
};

struct shape_range {
    struct shape_place start, end;
};

struct json_shape {
    size_t mark_count, piece_count, gap_count;
    uint32_t opening;       /* the length of what is before the first mark */
    uint64_t present, bare; /* a bit for each field: that the line has, and that has no quotes */
    struct shape_range cells[FIELD_LIMIT];
    struct shape_range gaps[SHAPE_PIECE_LIMIT]; /* where numbers, true, false and null stand */
    struct shape_piece {
        key_half bytes, mask;
        struct shape_place place;
    } pieces[SHAPE_PIECE_LIMIT];
};

/* From a sound line with these cells. False where it has escapes or too many members. */
bool json_shape_learn(struct json_shape *shape, struct marked_line line, const struct span *cells, size_t cell_count);

/* If the line has this shape, fills `cells`. At least `mark_count` marks must be left. */
bool json_shape_match(const struct json_shape *shape, const struct marked_line *line, struct span *cells,
                      size_t cell_count);

#endif
