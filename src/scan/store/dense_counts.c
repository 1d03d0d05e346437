#include "scan/store/dense_counts.h"

#include "scan/value.h"

#include <math.h>
#include <stdlib.h>

enum { COARSEST_POWER = 12, FINEST_POWER = -9, LEAST_SIZE = 64 };

static struct ruler ruler_of_power(int power) {
    double times = power > 0 ? powers_of_ten[power] : 1, per = power < 0 ? powers_of_ten[-power] : 1;
    return (struct ruler){.marks_in_one = per / times, .times = times, .per = per};
}

static bool copy_counts(const struct ruler *from, struct ruler *to) {
    for (uint32_t mark = 0; mark < from->size; mark++) {
        if (!from->counts[mark])
            continue;
        uint16_t *count = ruler_count(to, ruler_value(from, mark));
        if (!count)
            return false;
        *count = from->counts[mark];
    }
    return true;
}

void ruler_refit(struct ruler *ruler, double value, size_t size_limit) {
    double top = fmax(value * 1.5, ruler->size ? ruler_value(ruler, ruler->size) : 0);
    for (int power = COARSEST_POWER; power >= FINEST_POWER && value > 0; power--) {
        struct ruler refitted = ruler_of_power(power);
        if (top * refitted.marks_in_one + LEAST_SIZE > (double)size_limit)
            return;
        if (refitted.marks_in_one < ruler->marks_in_one ||
            ruler_value(&refitted, ruler_mark(&refitted, value)) != value)
            continue;
        refitted.size = (uint32_t)(top * refitted.marks_in_one) + LEAST_SIZE;
        refitted.misses = ruler->misses;
        refitted.counts = malloc(refitted.size * sizeof *refitted.counts);
        if (refitted.counts) /* not calloc, for the reason given in tally_set.c */
            explicit_bzero(refitted.counts, refitted.size * sizeof *refitted.counts);
        bool copied = refitted.counts && copy_counts(ruler, &refitted);
        free(copied ? ruler->counts : refitted.counts);
        if (copied)
            *ruler = refitted;
        return;
    }
}
