#include "scan/store/dense_counts.h"

#include "scan/value.h"

#include <math.h>
#include <stdlib.h>

enum { COARSEST_POWER = 12, FINEST_POWER = -9, LEAST_SIZE = 64 };

static struct dense_counts dense_of_power(int power) {
    double times = power > 0 ? powers_of_ten[power] : 1, per = power < 0 ? powers_of_ten[-power] : 1;
    return (struct dense_counts){.steps_in_one = per / times, .times = times, .per = per};
}

static bool copy_counts(const struct dense_counts *from, struct dense_counts *to) {
    for (uint32_t index = 0; index < from->size; index++) {
        if (!from->counts[index])
            continue;
        uint16_t *count = dense_find(to, dense_value(from, index));
        if (!count)
            return false;
        *count = from->counts[index];
    }
    return true;
}

void dense_refit(struct dense_counts *dense, double value, size_t size_limit) {
    double top = fmax(value * 1.5, dense->size ? dense_value(dense, dense->size) : 0);
    for (int power = COARSEST_POWER; power >= FINEST_POWER && value > 0; power--) {
        struct dense_counts refitted = dense_of_power(power);
        if (top * refitted.steps_in_one + LEAST_SIZE > (double)size_limit)
            return;
        if (refitted.steps_in_one < dense->steps_in_one ||
            dense_value(&refitted, dense_index(&refitted, value)) != value)
            continue;
        refitted.size = (uint32_t)(top * refitted.steps_in_one) + LEAST_SIZE;
        refitted.misses = dense->misses;
        refitted.counts = malloc(refitted.size * sizeof *refitted.counts);
        if (refitted.counts) /* not calloc, for the reason given in tally_set.c */
            explicit_bzero(refitted.counts, refitted.size * sizeof *refitted.counts);
        bool copied = refitted.counts && copy_counts(dense, &refitted);
        free(copied ? dense->counts : refitted.counts);
        if (copied)
            *dense = refitted;
        return;
    }
}
