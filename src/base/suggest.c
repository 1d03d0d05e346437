#include "base/suggest.h"

#include <stdint.h>
#include <string.h>

enum { SUGGEST_LONGEST_WORD = 48 };

static size_t suggest_least(size_t left, size_t right) {
    return left < right ? left : right;
}

/* Edits that turn one word into the other, where swapping two neighbours is one edit. */
static size_t suggest_distance(const char *left, size_t rows, const char *right, size_t columns) {
    uint8_t edits[SUGGEST_LONGEST_WORD + 1][SUGGEST_LONGEST_WORD + 1] = {{0}};
    for (size_t row = 0; row <= rows; row++)
        for (size_t column = 0; column <= columns; column++) {
            size_t least = row + column;
            if (row > 0 && column > 0) {
                least = suggest_least(edits[row - 1][column], edits[row][column - 1]) + 1;
                size_t differs = (left[row - 1] | 0x20) != (right[column - 1] | 0x20);
                least = suggest_least(least, edits[row - 1][column - 1] + differs);
            }
            if (row > 1 && column > 1 && left[row - 1] == right[column - 2] && left[row - 2] == right[column - 1])
                least = suggest_least(least, edits[row - 2][column - 2] + 1U);
            edits[row][column] = (uint8_t)least;
        }
    return edits[rows][columns];
}

void suggestion_offer(struct suggestion *suggestion, const char *known) {
    size_t typed_length = strlen(suggestion->typed), known_length = strlen(known);
    if (typed_length > SUGGEST_LONGEST_WORD || known_length > SUGGEST_LONGEST_WORD)
        return;
    size_t distance = suggest_distance(suggestion->typed, typed_length, known, known_length);
    if (typed_length >= 3 && strncmp(suggestion->typed, known, typed_length) == 0)
        distance = suggest_least(distance, 1);
    if (distance <= (typed_length + 1) / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = known;
        suggestion->distance = distance;
    }
}
