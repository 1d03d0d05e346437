#include "snapshot/balance.h"

#include <errno.h>
#include <math.h>

/* All claims on one zone. */
struct claimed_zone {
    const struct measures *zone;
    double sum, variance;
};

static bool is_claimed_zone(const void *claimed, const void *zone) {
    return ((const struct claimed_zone *)claimed)->zone == zone;
}

static struct claimed_zone *claims_on(const struct hash_set *zones, const struct measures *zone) {
    return hash_set_find(zones, hash_pointer(zone), is_claimed_zone, zone);
}

static int claim_lodge(struct hash_set *zones, struct pool *pool, const struct hot_claim *claim) {
    struct claimed_zone *claimed = claims_on(zones, claim->outer);
    if (!claimed) {
        claimed = pool_allocate(pool, sizeof *claimed);
        if (!claimed || hash_set_add(zones, hash_pointer(claim->outer), claimed) < 0)
            return -ENOMEM;
    }
    *claimed = (struct claimed_zone){claim->outer, claimed->sum + claim->sum, claimed->variance + claim->variance};
    return 0;
}

/* How much of the excess falls to a figure with this part of the variance. */
static double claims_excess(const struct claimed_zone *claimed, double part, double whole) {
    double excess = claimed->zone->nested.high + claimed->sum - claimed->zone->distribution.moments.sum.high;
    return fmax(excess, 0) * (whole > 0 ? part / whole : 1);
}

static void claim_change(struct hot_claim *claim, double change) {
    struct moments *moments = &claim->own->distribution.moments;
    change = fmax(change, -claim->sum);
    if (change == 0 || moments->count == 0)
        return;
    double before = moments->sum.high, sum = fmax(before + change, 0), scale = sum < before ? sum / before : 1;
    claim->sum += change;
    moments->sum = wide_of(sum);
    moments->squares = wide_of(fmax(moments->squares.high * scale * scale, sum * sum / (double)moments->count));
    if (claim->own->first.sum.high > sum)
        claim->own->first = (struct moments){0};
}

/* No error is larger than all that the outer zone may have lasted. */
static void claim_narrow(const struct hot_claim *claim) {
    const struct distribution *outer = &claim->outer->distribution;
    double widest = outer->moments.sum.high / 2 + sqrt(outer->sum_variance);
    double *variance = &claim->own->distribution.sum_variance;
    if (claim->variance > widest * widest)
        *variance = fmax(*variance - claim->variance, 0) + widest * widest;
}

int claims_balance(struct hot_claim *claims, size_t count) {
    struct hash_set zones = {0};
    struct pool pool = {0};
    int status = 0;
    /* Inside out, since a hot zone's sample may have missed the calls in which its children ran. */
    for (size_t i = count; status == 0 && i-- > 0;) {
        struct hot_claim *claim = &claims[i];
        const struct claimed_zone *inside = claims_on(&zones, claim->own);
        struct claimed_zone exact = {.zone = claim->own};
        inside = inside ? inside : &exact;
        if (claim->holds_its_children)
            claim_change(claim, claims_excess(inside, claim->variance, claim->variance + inside->variance));
        if (claim->is_bounded)
            status = claim_lodge(&zones, &pool, claim);
    }
    for (size_t i = 0; status == 0 && i < count; i++) {
        struct hot_claim *claim = &claims[i];
        if (claim->is_bounded) {
            const struct claimed_zone *around = claims_on(&zones, claim->outer);
            claim_change(claim, -claims_excess(around, claim->variance, around->variance));
            claim_narrow(claim);
        }
    }
    for (size_t i = 0; i < count; i++)
        if (claims[i].outer)
            claims[i].outer->nested = wide_add(claims[i].outer->nested, wide_of(claims[i].sum * claims[i].share));
    hash_set_free(&zones);
    pool_free(&pool);
    return status;
}
