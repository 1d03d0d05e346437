/*
 * What a source declares of a zone, a counter or a value. The `address` of the node's name is 0 where it declares
 * nothing, as for all of the user's. Otherwise it is the offset of one more name, whose `address` is the bits below,
 * whose text is a zone's runtime or a number's unit, and whose detail is a number's noun.
 */
#ifndef STINT_ARENA_MEANING_H
#define STINT_ARENA_MEANING_H

#include <stdint.h>

/* The fields of struct path_state and struct metric that have these names. */
union meaning {
    uint64_t bits;
    struct {
        uint8_t category, construct;
        uint8_t better, combine, each, figure, role;
        uint8_t main : 1, auxiliary : 1, rounded : 1, derived : 1;
    };
};

#endif
