#include "profile/intern.h"

#include <errno.h>
#include <string.h>

bool slow_call_precedes(const struct slow_call *one, const struct slow_call *other) {
    return one->value != other->value ? one->value > other->value
           : one->line != other->line ? one->line < other->line
                                      : one->start_ns < other->start_ns;
}

/* Most series of a large profile have few, so a list has room for 1, then for 4, and then for all. */
int slow_calls_add(struct slow_calls **list, struct profile *profile, const struct slow_call *call) {
    struct slow_calls *calls = *list;
    size_t count = calls ? calls->count : 0, at = count;
    while (at > 0 && slow_call_precedes(call, &calls->items[at - 1]))
        at--;
    if (at == SLOW_CALL_LIMIT)
        return 0;
    struct slow_call copy = *call;
    size_t room = count == 0 ? 1 : count == 1 ? 4 : count == 4 ? SLOW_CALL_LIMIT : 0;
    if (!intern_string(profile, &copy.tag) || !intern_string(profile, &copy.file) ||
        (room && !(calls = pool_allocate(&profile->pool, sizeof *calls + room * sizeof copy))))
        return -ENOMEM;
    if (room && count)
        memcpy(calls->items, (*list)->items, count * sizeof copy);
    calls->count = count + (count < SLOW_CALL_LIMIT);
    memmove(&calls->items[at + 1], &calls->items[at], (calls->count - 1 - at) * sizeof copy);
    calls->items[at] = copy;
    *list = calls;
    return 0;
}
