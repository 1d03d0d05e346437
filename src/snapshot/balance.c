#include "snapshot/balance.h"

#include <errno.h>
#include <math.h>

/* All estimates within one zone. */
struct inner_estimates {
    const struct measures *zone;
    double sum, variance;
};

static bool are_estimates_in(const void *inner, const void *zone) {
    return ((const struct inner_estimates *)inner)->zone == zone;
}

static struct inner_estimates *estimates_in(const struct hash_set *zones, const struct measures *zone) {
    return hash_set_find(zones, hash_pointer(zone), are_estimates_in, zone);
}

static int estimate_add_to_outer(struct hash_set *zones, struct pool *pool, const struct hot_estimate *estimate) {
    struct inner_estimates *inner = estimates_in(zones, estimate->outer);
    if (!inner) {
        inner = pool_allocate(pool, sizeof *inner);
        if (!inner || hash_set_add(zones, hash_pointer(estimate->outer), inner) < 0)
            return -ENOMEM;
    }
    *inner =
        (struct inner_estimates){estimate->outer, inner->sum + estimate->sum, inner->variance + estimate->variance};
    return 0;
}

/* How much of the excess falls to a figure with this part of the variance. */
static double estimates_excess(const struct inner_estimates *inner, double part, double whole) {
    double excess = inner->zone->nested.high + inner->sum - inner->zone->distribution.moments.sum.high;
    return fmax(excess, 0) * (whole > 0 ? part / whole : 1);
}

static void estimate_change(struct hot_estimate *estimate, double change) {
    struct moments *moments = &estimate->own->distribution.moments;
    change = fmax(change, -estimate->sum);
    if (change == 0 || moments->count == 0)
        return;
    double before = moments->sum.high, sum = fmax(before + change, 0), scale = sum < before ? sum / before : 1;
    estimate->sum += change;
    moments->sum = wide_of(sum);
    moments->squares = wide_of(fmax(moments->squares.high * scale * scale, sum * sum / (double)moments->count));
    if (estimate->own->first.sum.high > sum)
        estimate->own->first = (struct moments){0};
}

/* No error is larger than all that the outer zone may have lasted. */
static void estimate_narrow(const struct hot_estimate *estimate) {
    const struct distribution *outer = &estimate->outer->distribution;
    double widest = outer->moments.sum.high / 2 + sqrt(outer->sum_variance);
    double *variance = &estimate->own->distribution.sum_variance;
    if (estimate->variance > widest * widest)
        *variance = fmax(*variance - estimate->variance, 0) + widest * widest;
}

int estimates_balance(struct hot_estimate *estimates, size_t count) {
    struct hash_set zones = {0};
    struct pool pool = {0};
    int status = 0;
    /* Inside out, since a hot zone's sample may have missed the calls in which its children ran. */
    for (size_t i = count; status == 0 && i-- > 0;) {
        struct hot_estimate *estimate = &estimates[i];
        const struct inner_estimates *inside = estimates_in(&zones, estimate->own);
        struct inner_estimates exact = {.zone = estimate->own};
        inside = inside ? inside : &exact;
        if (estimate->holds_its_children)
            estimate_change(estimate,
                            estimates_excess(inside, estimate->variance, estimate->variance + inside->variance));
        if (estimate->is_bounded)
            status = estimate_add_to_outer(&zones, &pool, estimate);
    }
    for (size_t i = 0; status == 0 && i < count; i++) {
        struct hot_estimate *estimate = &estimates[i];
        if (estimate->is_bounded) {
            const struct inner_estimates *around = estimates_in(&zones, estimate->outer);
            estimate_change(estimate, -estimates_excess(around, estimate->variance, around->variance));
            estimate_narrow(estimate);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (estimates[i].outer)
            estimates[i].outer->nested =
                wide_add(estimates[i].outer->nested, wide_of(estimates[i].sum * estimates[i].share));
    hash_set_free(&zones);
    pool_free(&pool);
    return status;
}
