/*
 * Time moves between names where a compiler inlines differently, where only one side has debug information or symbols,
 * and where a function is renamed or split. It moves only along stacks, so a function's change is held against the
 * opposite changes of the functions above and below it.
 */
#include "compare/functions.h"

#include "profile/stack_names.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

/* Of a function's change. Less than the first explains nothing, and one other function with the second is no chance. */
#define LEAST_PART 0.1
#define LARGE_PART 0.3
/* In sampling errors. */
#define CLEAR_SHIFT 2.0
#define SURE_CALL 3.0

/* The time in a mean run of each side, and the variance of their difference. */
struct shift {
    double ns[SIDE_COUNT], variance;
};

struct stack {
    struct shift self;
    bool is_on[SIDE_COUNT]; /* it or a stack below it has time there */
    size_t owner;           /* its innermost function that both sides have */
    bool is_lone_call;      /* only one side ever has its function directly below its caller's */
    bool has_lone_call;     /* it or a stack above it is one */
    /* For the function that is being examined: */
    bool is_below;
    double weight;
};

struct function {
    bool is_on[SIDE_COUNT]; /* in any place of a stack */
    struct shift self, owned;
    bool has_absorbed;  /* its row has all that it owns */
    double absorbed_ns; /* the part of its `self` that such rows of others have */
    /* For the function that is being examined: */
    struct shift below; /* what this one owns below it */
    double above_ns;    /* the change of what it owns below this one */
    size_t latest;      /* 1 + the last stack that counted in that */
    bool may_inline;    /* it makes a lone call on the way to this one */
};

struct search {
    struct evidence *evidence;
    const struct call_tree *tree;
    size_t count; /* of stacks. It is also the owner of time that may belong to any function */
    struct stack *stacks;
    struct function *functions;
};

static double shift_ns(const struct shift *shift) {
    return shift->ns[SIDE_NEW] - shift->ns[SIDE_OLD];
}

static void shift_add(struct shift *sum, const struct shift *shift) {
    sum->ns[SIDE_OLD] += shift->ns[SIDE_OLD];
    sum->ns[SIDE_NEW] += shift->ns[SIDE_NEW];
    sum->variance += shift->variance;
}

static const struct path *caller_of(const struct search *search, size_t stack) {
    return search->evidence->stacks.stacks.paths.items[stack]->parent;
}

static const struct path *function_of(const struct search *search, size_t stack) {
    return search->evidence->stacks.names.items[stack].function;
}

static bool is_shared(const struct function *function) {
    return function->is_on[SIDE_OLD] && function->is_on[SIDE_NEW];
}

static void sum_side(struct search *search, enum side side) {
    const struct call_tree *tree = search->tree;
    double runs = (double)tree->runs[side].count;
    for (size_t i = 0; i < tree->times[side].count; i++) {
        const struct stack_time *time = &tree->times[side].items[i];
        search->stacks[time->stack].self.ns[side] += time->ns / runs;
        search->stacks[time->stack].self.variance += time->variance / (runs * runs);
        search->stacks[time->stack].is_on[side] = true;
    }
    for (size_t i = search->count; i-- > 0;) {
        search->functions[function_of(search, i)->index].is_on[side] |= search->stacks[i].is_on[side];
        if (caller_of(search, i))
            search->stacks[caller_of(search, i)->index].is_on[side] |= search->stacks[i].is_on[side];
    }
}

static void find_owners(struct search *search) {
    for (size_t i = 0; i < search->count; i++) {
        const struct path *function = function_of(search, i), *caller = caller_of(search, i);
        struct stack *stack = &search->stacks[i];
        bool is_owner = is_shared(&search->functions[function->index]) && strcmp(function->name, UNSAMPLED_NAME) != 0;
        stack->owner = is_owner ? function->index : caller ? search->stacks[caller->index].owner : search->count;
        shift_add(&search->functions[function->index].self, &stack->self);
        shift_add(&search->functions[stack->owner].owned, &stack->self);
    }
}

struct call {
    size_t caller, callee; /* functions */
    struct stack *stack;
};

static int order_calls(const void *left_address, const void *right_address) {
    const struct call *left = left_address, *right = right_address;
    return left->caller != right->caller ? order_of(left->caller, right->caller)
                                         : order_of(left->callee, right->callee);
}

static int find_lone_calls(struct search *search) {
    struct call *calls = calloc(search->count + 1, sizeof *calls);
    if (!calls)
        return -ENOMEM;
    size_t count = 0;
    for (size_t i = 0; i < search->count; i++)
        if (caller_of(search, i))
            calls[count++] = (struct call){function_of(search, caller_of(search, i)->index)->index,
                                           function_of(search, i)->index, &search->stacks[i]};
    array_sort(calls, count, sizeof *calls, order_calls);
    for (size_t first = 0, end = 0; first < count; first = end) {
        bool is_old = false, is_new = false;
        for (; end < count && order_calls(&calls[first], &calls[end]) == 0; end++) {
            is_old |= calls[end].stack->is_on[SIDE_OLD];
            is_new |= calls[end].stack->is_on[SIDE_NEW];
        }
        for (size_t i = first; i < end; i++)
            calls[i].stack->is_lone_call = is_old != is_new;
    }
    free(calls);
    for (size_t i = 0; i < search->count; i++)
        search->stacks[i].has_lone_call =
            search->stacks[i].is_lone_call ||
            (caller_of(search, i) && search->stacks[caller_of(search, i)->index].has_lone_call);
    return 0;
}

/* Of the stacks' times by their weights. */
static int estimate_weighted(struct change *change, const struct search *search, const struct metric *metric) {
    const struct call_tree *tree = search->tree;
    struct evidence_row sum = {.metric = metric};
    bool fine = true;
    for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
        for (size_t i = 0; fine && i < tree->runs[side].count; i++)
            fine = ARRAY_PUSH(&sum.sides[side], (struct observation){tree->runs[side].items[i], .tail = NAN});
        for (size_t i = 0; fine && sum.sides[side].items && i < tree->times[side].count; i++) {
            const struct stack_time *time = &tree->times[side].items[i];
            double weight = search->stacks[time->stack].weight;
            if (weight == 0)
                continue;
            struct observation *run = &sum.sides[side].items[call_tree_place(tree, side, time->run)];
            run->figure += weight * time->ns;
            run->variance += weight * weight * time->variance;
        }
    }
    int status = fine ? change_estimate(change, &sum, search->evidence->comparison.paired, OBSERVED_FIGURE) : -ENOMEM;
    free(sum.sides[SIDE_OLD].items);
    free(sum.sides[SIDE_NEW].items);
    return status;
}

static enum verdict direction_of(const struct change *change) {
    return change->new > change->old ? VERDICT_SLOWER : VERDICT_FASTER;
}

/* It is so for all that could get a verdict or be called suspect, and for a change that has no interval. */
static bool looks_moved(const struct evidence_row *row, const struct change *change) {
    return change->new != change->old &&
           !(change_test(change, row->metric, direction_of(change), 0) >= RISKS_FIXED.interval);
}

/* Where it changed against the functions below it that only one side has, the other side has those inlined. */
static int absorb_inlined(struct search *search, size_t index, struct evidence_row *row, struct change *change) {
    struct function *function = &search->functions[index];
    double own_ns = shift_ns(&function->self), inlined_ns = shift_ns(&function->owned) - own_ns;
    if (!(-inlined_ns / own_ns >= LEAST_PART && -own_ns / inlined_ns >= LEAST_PART) || !unit_is_time(row->metric->unit))
        return 0;
    for (size_t i = 0; i < search->count; i++)
        search->stacks[i].weight = search->stacks[i].owner == index;
    function->has_absorbed = row->function.has_absorbed = true;
    return estimate_weighted(change, search, row->metric);
}

static void add_above(struct search *search, size_t owner, size_t stack) {
    struct function *function = &search->functions[owner];
    function->above_ns += function->latest == stack + 1 ? 0 : shift_ns(&search->stacks[stack].self);
    function->latest = stack + 1;
}

static void find_relatives(struct search *search, size_t index) {
    for (struct function *function = search->functions; function <= search->functions + search->count; function++)
        function->below = (struct shift){0}, function->above_ns = 0, function->latest = 0, function->may_inline = false;
    for (size_t i = 0; i < search->count; i++) {
        struct stack *stack = &search->stacks[i];
        const struct path *caller = caller_of(search, i);
        stack->is_below = stack->owner == index || (caller && search->stacks[caller->index].is_below);
        if (stack->is_below)
            shift_add(&search->functions[stack->owner].below, &stack->self);
        if (stack->owner != index || shift_ns(&stack->self) == 0)
            continue;
        for (; caller; caller = caller->parent)
            add_above(search, search->stacks[caller->index].owner, i);
        add_above(search, search->count, i);
    }
}

/*
 * Whether much of the function's change lies below calls that only one side shows. A side also misses calls by chance,
 * but those have few samples each, and are about as many as the other side misses.
 */
static bool changed_by_lone_calls(const struct search *search, size_t index, double change_ns) {
    struct shift lone = {0};
    double sure_ns = 0;
    for (const struct stack *stack = search->stacks; stack < search->stacks + search->count; stack++) {
        if (!stack->has_lone_call || stack->owner != index)
            continue;
        shift_add(&lone, &stack->self);
        if (shift_ns(&stack->self) / change_ns > 0 &&
            fabs(shift_ns(&stack->self)) > SURE_CALL * sqrt(stack->self.variance))
            sure_ns += shift_ns(&stack->self);
    }
    bool is_lopsided = fabs(shift_ns(&lone)) > fmin(lone.ns[SIDE_OLD], lone.ns[SIDE_NEW]);
    return sure_ns / change_ns >= LARGE_PART || (is_lopsided && shift_ns(&lone) / change_ns >= LARGE_PART);
}

/* Each of those callers may have given or taken too little to notice. */
static void mark_inlining_callers(struct search *search, size_t index, double change_ns) {
    for (size_t i = 0; i < search->count; i++) {
        if (search->stacks[i].owner != index || !(shift_ns(&search->stacks[i].self) / change_ns > 0))
            continue;
        for (size_t stack = i; search->stacks[stack].has_lone_call; stack = caller_of(search, stack)->index) {
            size_t owner = search->stacks[caller_of(search, stack)->index].owner;
            search->functions[owner].may_inline |= search->stacks[stack].is_lone_call;
        }
    }
}

/* To take every opposite change that is mere chance would hide a real one. */
static bool opposes(const struct shift *shift, double change_ns) {
    double part = -shift_ns(shift) / change_ns;
    return part >= LARGE_PART || (part > 0 && fabs(shift_ns(shift)) > CLEAR_SHIFT * sqrt(shift->variance));
}

/* A caller counts only as far as the change lies below it. */
static double weigh(const struct search *search, const struct stack *stack, double change_ns) {
    const struct function *owner = &search->functions[stack->owner];
    bool is_one_sided = owner->below.ns[change_ns > 0 ? SIDE_NEW : SIDE_OLD] == 0;
    if (owner->may_inline || (stack->is_below && (is_one_sided || opposes(&owner->below, change_ns))))
        return 1;
    return opposes(&owner->owned, change_ns) ? fmin(fmax(-owner->above_ns / shift_ns(&owner->owned), 0), 1) : 0;
}

/* Its change stands only if it has the same together with the functions that may have given or taken the time. */
static int hold_against_relatives(struct search *search, size_t index, struct evidence_row *row,
                                  const struct change *change, double risk) {
    const struct function *function = &search->functions[index];
    double own_ns = shift_ns(function->has_absorbed ? &function->owned : &function->self), joint_ns = 0, variance = 0;
    if (own_ns == 0)
        return 0;
    find_relatives(search, index);
    bool may_be_inlined = changed_by_lone_calls(search, index, own_ns);
    if (may_be_inlined)
        mark_inlining_callers(search, index, own_ns);
    for (struct stack *stack = search->stacks; stack < search->stacks + search->count; stack++) {
        stack->weight = stack->owner == index ? 1 : weigh(search, stack, own_ns);
        joint_ns += stack->weight * shift_ns(&stack->self);
        variance += stack->weight * stack->weight * stack->self.variance;
    }
    double left = joint_ns / own_ns, threshold = search->evidence->comparison.threshold;
    if (left > 1 - LEAST_PART && !may_be_inlined)
        return 0;
    struct change joint;
    if (estimate_weighted(&joint, search, row->metric) < 0)
        return -ENOMEM;
    /* Where the callers changed the same way by more than it did, the sum says nothing about it. */
    bool is_telling = !may_be_inlined || left <= 2;
    /* A small rest may be the drift of the larger functions. A large one is the function's own. */
    bool is_own = is_telling && left >= 0.5 && fabs(joint_ns) > SURE_SHIFT * sqrt(variance) && looks_moved(row, &joint);
    bool is_explained = left < 0.5 || (may_be_inlined && !is_own);
    if (!is_explained && change->old < joint.old && unit_is_time(row->metric->unit))
        threshold *= change->old / joint.old;
    /* One run a side has no test but that of its sampling error. */
    double chance = change_test(&joint, row->metric, direction_of(change), threshold);
    if (isnan(chance) ? !is_own : !is_telling || chance >= risk)
        row->function.kind = is_explained ? FUNCTION_MOVED : FUNCTION_MAY_HAVE_MOVED;
    return 0;
}

static int examine(struct search *search, size_t index, struct evidence_row *row, struct change *change, double risk) {
    const struct function *function = &search->functions[index];
    if (!is_shared(function))
        row->function.kind = function->is_on[SIDE_NEW] ? FUNCTION_ONLY_NEW : FUNCTION_ONLY_OLD;
    if (!is_shared(function) || !looks_moved(row, change))
        return 0;
    int status = absorb_inlined(search, index, row, change);
    return status == 0 && looks_moved(row, change) ? hold_against_relatives(search, index, row, change, risk) : status;
}

/* The function of a row that is to be examined; else `count`. */
static size_t function_of_row(const struct search *search, const struct evidence_row *row) {
    if (row->labels != search->tree->labels || row->metric->role != ROLE_ON_CPU || row->is_hidden ||
        row->function.kind == FUNCTION_NONE)
        return search->count;
    const struct path *function =
        profile_path(&search->evidence->stacks.stacks, NULL, row->path->name, row->path->detail);
    return function && function->index < search->count ? function->index : search->count;
}

static void hide_absorbed(struct search *search) {
    for (size_t i = 0; i < search->count; i++) {
        const struct stack *stack = &search->stacks[i];
        size_t index = function_of(search, i)->index;
        if (stack->owner != index && search->functions[stack->owner].has_absorbed)
            search->functions[index].absorbed_ns += shift_ns(&stack->self);
    }
    for (size_t i = 0; i < search->evidence->rows.count; i++) {
        struct evidence_row *row = search->evidence->rows.items[i];
        const struct function *function = &search->functions[function_of_row(search, row)];
        row->is_hidden |= 2 * fabs(function->absorbed_ns) > fabs(shift_ns(&function->self));
    }
}

static int search_tree(struct evidence *evidence, const struct call_tree *tree, struct change *changes, double risk) {
    size_t count = evidence->stacks.names.count;
    struct search search = {evidence, tree, count, calloc(count + 1, sizeof *search.stacks),
                            calloc(count + 1, sizeof *search.functions)};
    int status = search.stacks && search.functions ? 0 : -ENOMEM;
    if (status == 0) {
        sum_side(&search, SIDE_OLD);
        sum_side(&search, SIDE_NEW);
        find_owners(&search);
        status = find_lone_calls(&search);
    }
    for (size_t i = 0; status == 0 && i < evidence->rows.count; i++) {
        size_t index = function_of_row(&search, evidence->rows.items[i]);
        if (index < count)
            status = examine(&search, index, evidence->rows.items[i], &changes[i], risk);
    }
    if (status == 0)
        hide_absorbed(&search);
    free(search.stacks);
    free(search.functions);
    return status;
}

int functions_find_moves(struct evidence *evidence, struct change *changes, struct risks risks) {
    size_t gating = 1;
    for (size_t i = 0; i < evidence->rows.count; i++)
        gating += evidence->rows.items[i]->gates;
    int status = 0;
    for (size_t i = 0; status == 0 && i < evidence->stacks.trees.count; i++) {
        const struct call_tree *tree = &evidence->stacks.trees.items[i];
        if (tree->runs[SIDE_OLD].count && tree->runs[SIDE_NEW].count)
            status = search_tree(evidence, tree, changes, fmin(risks.change, SAMPLED_RISK) / (double)gating);
    }
    return status;
}
