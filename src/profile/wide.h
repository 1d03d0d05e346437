/* Sums with 106 bits, so that their nearest double does not depend on the order of the terms. */
#ifndef STINT_PROFILE_WIDE_H
#define STINT_PROFILE_WIDE_H

struct wide {
    double high, low; /* `high` is the nearest double */
};

struct wide wide_of(double value);
struct wide wide_of_integer(unsigned __int128 value);
struct wide wide_add(struct wide left, struct wide right);
struct wide wide_subtract(struct wide left, struct wide right);
struct wide wide_multiply(struct wide left, struct wide right);

#endif
