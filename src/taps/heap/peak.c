#include "taps/heap/peak.h"

#include "record/probe.h"

/* Returns whether there was any. */
static bool call_in(struct peak *peak, struct credit *credit) {
    int64_t bytes = LOAD(credit->bytes) ? __atomic_exchange_n(&credit->bytes, 0, __ATOMIC_RELAXED) : 0;
    peak->spare += bytes ? bytes - 1 : 0;
    return bytes;
}

uint64_t peak_change_slowly(struct peak *peak, struct credit *own, int64_t change) {
    take_if_threaded(&peak->lock);
    uint64_t before = peak->bytes;
    bool is_listed = call_in(peak, own);
    for (; peak->spare < change && peak->credits; peak->credits = peak->credits->next) {
        call_in(peak, peak->credits);
        is_listed &= peak->credits != own;
    }
    peak->spare -= change;
    if (peak->spare < 0) {
        peak->bytes += (uint64_t)-peak->spare;
        peak->spare = 0;
        probe_heap_set_peak(peak->bytes);
    } else {
        int64_t lent = change < 0 ? -change : peak->spare / 2;
        peak->spare -= lent;
        own->peak = before;
        STORE(own->bytes, lent + 1);
        if (!is_listed) {
            own->next = peak->credits;
            peak->credits = own;
        }
    }
    release_if_threaded(&peak->lock);
    return before;
}
