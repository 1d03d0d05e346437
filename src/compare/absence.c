/* A zone that a run never entered took no time in it. Leaving that run out would hide a rare zone's becoming common. */
#include "compare/judge.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

static int order_of(size_t left, size_t right) {
    return (left > right) - (left < right);
}

/* Rows of one whole are expected in the same runs. */
static int by_whole(const void *left_address, const void *right_address) {
    const struct evidence_row *left = *(struct evidence_row *const *)left_address;
    const struct evidence_row *right = *(struct evidence_row *const *)right_address;
    if (left->labels != right->labels)
        return order_of(left->labels->index, right->labels->index);
    return order_of(left->whole ? left->whole->index + 1 : 0, right->whole ? right->whole->index + 1 : 0);
}

static int by_run(const void *left, const void *right) {
    return order_of(((const struct observation *)left)->run, ((const struct observation *)right)->run);
}

struct roll {
    ARRAY(size_t) runs; /* in which any of the rows occurs */
    size_t *marks;      /* by run */
    size_t mark;
};

static bool roll_mark(struct roll *roll, const struct evidence_row *row, enum side side, bool enrols) {
    for (size_t i = 0; i < row->sides[side].count; i++) {
        size_t run = row->sides[side].items[i].run;
        if (enrols && roll->marks[run] != roll->mark && !ARRAY_PUSH(&roll->runs, run))
            return false;
        roll->marks[run] = roll->mark;
    }
    return true;
}

static bool fill_row(struct roll *roll, struct evidence_row *row, enum side side) {
    roll->mark++;
    bool fine = roll_mark(roll, row, side, false);
    for (size_t i = 0; fine && i < roll->runs.count; i++)
        if (roll->marks[roll->runs.items[i]] != roll->mark)
            fine = ARRAY_PUSH(&row->sides[side], (struct observation){roll->runs.items[i], 0, NAN});
    qsort(row->sides[side].items, row->sides[side].count, sizeof(struct observation), by_run);
    return fine;
}

static bool fill_whole(struct roll *roll, struct evidence_row **rows, size_t count, enum side side) {
    roll->runs.count = 0;
    roll->mark++;
    bool fine = true;
    for (size_t i = 0; fine && i < count; i++)
        fine = roll_mark(roll, rows[i], side, true);
    for (size_t i = 0; fine && i < count; i++)
        if (rows[i]->absence_is_zero && rows[i]->sides[side].count && rows[i]->sides[side].count < roll->runs.count)
            fine = fill_row(roll, rows[i], side);
    return fine;
}

static size_t highest_run(const struct evidence *evidence) {
    size_t highest = 0;
    for (size_t i = 0; i < evidence->rows.count; i++)
        for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++)
            for (size_t k = 0; k < evidence->rows.items[i]->sides[side].count; k++)
                highest = MAX(highest, evidence->rows.items[i]->sides[side].items[k].run);
    return highest;
}

int absences_fill(struct evidence *evidence) {
    if (evidence->settings.independent || evidence->mixes_programs)
        return 0;
    ARRAY(struct evidence_row *) rows = {0};
    struct roll roll = {.marks = calloc(highest_run(evidence) + 1, sizeof *roll.marks)};
    bool fine = roll.marks;
    for (size_t i = 0; fine && i < evidence->rows.count; i++)
        fine = ARRAY_PUSH(&rows, evidence->rows.items[i]);
    array_sort(rows.items, rows.count, sizeof *rows.items, by_whole);
    for (size_t first = 0, end = 0; fine && first < rows.count; first = end) {
        while (end < rows.count && by_whole(&rows.items[first], &rows.items[end]) == 0)
            end++;
        fine = fill_whole(&roll, rows.items + first, end - first, SIDE_OLD) &&
               fill_whole(&roll, rows.items + first, end - first, SIDE_NEW);
    }
    free(roll.runs.items);
    free(roll.marks);
    free(rows.items);
    return fine ? 0 : -ENOMEM;
}
