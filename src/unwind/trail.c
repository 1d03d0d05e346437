#include "unwind/trail.h"

#include "unwind/cache.h"
#include "unwind/calls.h"

/* Stands for the word that an outermost frame does not read. */
static const uintptr_t no_word;

/* Gives the first step from `first` on whose words have changed, or `end`. No load waits for another. */
READS_FRAMES static size_t find_change(const struct trail *trail, size_t first, size_t end) {
    const struct trail_step *step = &trail->steps[first];
    while (step < &trail->steps[end] &&
           !((*step->link.place ^ step->link.value) | (*step->saved_fp.place ^ step->saved_fp.value)))
        step++;
    return (size_t)(step - trail->steps);
}

READS_FRAMES static inline bool read_word(struct memory_window stack, uintptr_t address, struct trail_word *word) {
    if (address - stack.start >= stack.size || address % sizeof address)
        return false;
    word->place = (const uintptr_t *)(stack.bytes + (address - stack.start));
    word->value = *word->place;
    return true;
}

/* Puts the fresh steps after the first `kept`. Most code uses the frame pointer's register for anything. */
static void append_fresh(struct trail *trail, size_t kept, size_t fresh, struct stack_frame *frames) {
    bool caller_needs_fp = kept && trail->steps[kept - 1].needs_fp;
    for (trail->count = kept; fresh-- > 0; trail->count++) {
        const struct trail_step *from = &trail->fresh[fresh];
        bool passes_fp_on = from->saved_fp.place == from->link.place;
        struct trail_step *step = &trail->steps[trail->count];
        step->address = from->address, step->sp = from->sp, step->fp = from->fp;
        step->link = from->link;
        step->saved_fp = caller_needs_fp ? from->saved_fp : from->link;
        caller_needs_fp = step->needs_fp = from->needs_fp || (passes_fp_on && caller_needs_fp);
        frames[trail->count] = from->frame;
    }
}

bool trail_follow(struct trail *trail, struct unwinder *unwinder, const struct registers *registers,
                  struct memory_window stack, struct stack_frame frames[static TRAIL_LIMIT], size_t *unchanged) {
    uintptr_t address = registers->pc - registers->is_return, sp = registers->values[REGISTER_SP],
              fp = registers->values[REGISTER_FP];
    size_t kept = trail->count, checked = 0, fresh = 0;
    trail->count = 0;
    for (;;) {
        while (kept && trail->steps[kept - 1].sp < sp)
            kept--;
        const struct trail_step *old = kept ? &trail->steps[kept - 1] : NULL;
        if (old && old->sp == sp && old->address == address && (old->fp == fp || !old->needs_fp)) {
            if (checked >= kept || (checked = find_change(trail, checked, kept)) == kept)
                break;
            kept = checked;
        }
        const struct cached_rule *rule = address && fresh < TRAIL_LIMIT ? rule_at(unwinder, address) : NULL;
        if (!rule || rule->kind == CACHED_GENERAL)
            return false;
        struct trail_step *step = &trail->fresh[fresh++];
        step->address = address, step->sp = sp, step->fp = fp;
        step->frame = rule->frame;
        step->needs_fp = rule->kind == CACHED_BY_FP;
        if (rule->kind == CACHED_OUTERMOST) {
            step->link = step->saved_fp = (struct trail_word){&no_word, 0};
            kept = 0;
            break;
        }
        uintptr_t cfa = (step->needs_fp ? fp : sp) + (uintptr_t)rule->cfa_offset;
        if (cfa <= sp || !read_word(stack, cfa + (uintptr_t)rule->return_offset, &step->link) ||
            !read_word(stack, cfa + (uintptr_t)(rule->fp_offset ? rule->fp_offset : rule->return_offset),
                       &step->saved_fp))
            return false;
        fp = rule->fp_offset ? step->saved_fp.value : fp;
        address = return_address_strip(step->link.value) - 1;
        sp = cfa;
    }
    if (kept + fresh > TRAIL_LIMIT)
        return false;
    append_fresh(trail, kept, fresh, frames);
    *unchanged = kept;
    return true;
}
