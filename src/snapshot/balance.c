#include "snapshot/balance.h"

#include "snapshot/node_figures.h"

#include <errno.h>
#include <math.h>

/* All estimates within one zone. */
struct inner_estimates {
    const struct measures *zone;
    double sum, least, variance;
    struct hot_estimate *first;
};

static bool are_estimates_in(const void *inner, const void *zone) {
    return ((const struct inner_estimates *)inner)->zone == zone;
}

static struct inner_estimates *estimates_in(const struct hash_set *zones, const struct measures *zone) {
    return hash_set_find(zones, hash_pointer(zone), are_estimates_in, zone);
}

static double downward_variance(const struct hot_estimate *estimate) {
    return fmax(estimate->variance - estimate->upward_variance, 0);
}

static int estimate_add_to_outer(struct hash_set *zones, struct pool *pool, struct hot_estimate *estimate) {
    struct inner_estimates *inner = estimates_in(zones, estimate->outer);
    if (!inner) {
        inner = pool_allocate(pool, sizeof *inner);
        if (!inner || hash_set_add(zones, hash_pointer(estimate->outer), inner) < 0)
            return -ENOMEM;
    }
    estimate->next = inner->first;
    *inner = (struct inner_estimates){estimate->outer, inner->sum + estimate->sum, inner->least + estimate->least,
                                      inner->variance + downward_variance(estimate), estimate};
    return 0;
}

static double estimates_excess(const struct inner_estimates *inner) {
    return fmax(inner->zone->nested.high + inner->sum - inner->zone->distribution.moments.sum.high, 0);
}

static double part_of(double part, double whole) {
    return whole > 0 ? part / whole : 1;
}

static void estimate_change(struct hot_estimate *estimate, double change) {
    struct measures *own = estimate->own;
    double sum = fmax(estimate->sum + change, fmin(estimate->least, estimate->sum));
    /* What rounding leaves of an estimate that gives up everything. */
    if (sum < estimate->sum * 1e-12)
        sum = 0;
    change = sum - estimate->sum;
    if (change == 0 || own->distribution.moments.count == 0)
        return;
    estimate->sum = sum;
    moments_scale_to(&own->distribution.moments, fmax(own->distribution.moments.sum.high + change, 0));
    moments_scale_to(&own->first, fmin(own->first.sum.high, own->distribution.moments.sum.high));
}

/* What an estimate cannot give, because it is down to its least, falls to the others. */
static void estimates_shrink(struct inner_estimates *inner) {
    for (bool has_emptied = true; has_emptied;) {
        double excess = estimates_excess(inner), variance = 0, spare = inner->sum - inner->least;
        for (const struct hot_estimate *estimate = inner->first; estimate; estimate = estimate->next)
            variance += estimate->sum > estimate->least ? downward_variance(estimate) : 0;
        has_emptied = false;
        for (struct hot_estimate *estimate = inner->first; excess > 0 && estimate; estimate = estimate->next) {
            double before = estimate->sum;
            estimate_change(estimate, -excess * (variance > 0 ? downward_variance(estimate) / variance
                                                              : part_of(before - estimate->least, spare)));
            inner->sum += estimate->sum - before;
            has_emptied |= before > estimate->least && estimate->sum == estimate->least;
        }
    }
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
        double excess = estimates_excess(inside);
        if (estimate->holds_its_children) {
            estimate_change(estimate, fmax(excess * part_of(estimate->variance, estimate->variance + inside->variance),
                                           excess - (inside->sum - inside->least)));
            estimate->least = fmax(estimate->least, inside->zone->nested.high + inside->least);
        }
        estimate->least = fmin(estimate->least, estimate->sum);
        if (estimate->is_bounded)
            status = estimate_add_to_outer(&zones, &pool, estimate);
    }
    for (size_t i = 0; status == 0 && i < count; i++) {
        struct hot_estimate *estimate = &estimates[i];
        if (estimate->is_bounded) {
            struct inner_estimates *around = estimates_in(&zones, estimate->outer);
            if (around->first == estimate)
                estimates_shrink(around);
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
