/*
 * stint: where the time goes. Add zones and run the program; the table goes to standard error at exit.
 *
 * Any thread may call anything here at any time, with no set-up, and errno is kept. Names are copied. A macro takes a
 * string literal; the function of the same name takes text made at run time, where NULL stands for "(null)".
 * With -DSTINT_DISABLE everything compiles to nothing, and arguments are not evaluated.
 */
#ifndef STINT_H
#define STINT_H

#include <errno.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* One zone, pooled over threads. Times are in seconds, and a figure with no data is NaN. New fields go at the end. */
struct stint_stats {
    uint64_t count;
    double sum, self, min, max, mean, sd, median, p90, p99;
    double items, per_item;
    double error; /* of the sum of a STINT_HOT zone: half the width of its 95% interval */
};

#ifndef STINT_DISABLE

/* A zone from here to the end of the block. */
#define STINT_ZONE(name) STINT_SCOPE_(name, stint_enter_, stint_leave_, __COUNTER__)
#define STINT_FUNCTION() STINT_FUNCTION_(__COUNTER__)
/* The same with a name that is made at run time, and is looked up at each call. */
#define STINT_ZONE_NAMED(text) STINT_NAMED_(text, __COUNTER__)
/* The same for code of a few nanoseconds: counts every call, and times a random share. */
#define STINT_HOT(name) STINT_SCOPE_(name, stint_enter_hot_, stint_leave_hot_, __COUNTER__)
/* The same for a coarse stage: adds the process's CPU time and memory, and every thread's counters. */
#define STINT_PHASE(name) STINT_SCOPE_(name, stint_enter_phase_, stint_leave_, __COUNTER__)

#define STINT_BEGIN(name) STINT_AT_(name, stint_begin_v1(&stint_site_, STINT_FRAME_))
/* Ends the open zone and begins its sibling, with one clock read. */
#define STINT_NEXT(name) STINT_AT_(name, stint_next_v1(&stint_site_, STINT_FRAME_))
#define STINT_END() STINT_AT_("", stint_end_v1(&stint_site_, STINT_FRAME_))

/* Each of these belongs to the open zone. */
#define STINT_ITEMS(n) stint_items_(STINT_CAST_(uint64_t, n))
#define STINT_COUNT(name, n) STINT_WITH_SITE_(name, stint_count_(&stint_site_, STINT_CAST_(int64_t, n)))
#define STINT_VALUE(name, x) STINT_WITH_SITE_(name, stint_value_(&stint_site_, STINT_CAST_(double, x)))
#define STINT_FIRST() stint_first()
/* Says which request the open call serves, as an unsigned number. It is kept if the call is among the slowest. */
#define STINT_TAG(n) stint_tag_(STINT_CAST_(uint64_t, n))

/* A checkpoint: time, CPU time and counters since the previous mark, and since the start. */
#define STINT_MARK(text) stint_mark(text)

#ifdef __cplusplus
extern "C" {
#endif

#if __has_attribute(__noplt__)
#define STINT_API __attribute__((__visibility__("default"), __nothrow__, __noplt__))
#else
#define STINT_API __attribute__((__visibility__("default"), __nothrow__))
#endif

STINT_API void stint_begin(const char *name);
STINT_API void stint_end(void);
STINT_API void stint_phase_begin(const char *name);
/* Ends the innermost open phase of that name. */
STINT_API void stint_phase_end(const char *name);
STINT_API void stint_mark(const char *text);
STINT_API void stint_count(const char *name, int64_t n);
STINT_API void stint_value(const char *name, double x);
STINT_API void stint_items(uint64_t n);
/* Counts the open call as a first pass. */
STINT_API void stint_first(void);
/* As STINT_TAG, with the first 55 bytes of a text. */
STINT_API void stint_tag(const char *text);

/* A moment, in ticks that only stint_record can read. */
STINT_API uint64_t stint_now(void);
/* A span from `start`, which any thread may have taken, until now. It is not subtracted from the open zone. */
STINT_API void stint_record(const char *name, uint64_t start);

/* The open zone, as a handle that is valid for the life of the process and needs no release. */
STINT_API void *stint_context(void);
/* Puts this thread's next zones under `context`, until the next stint_adopt or the open zone's end. NULL ends that. */
STINT_API void stint_adopt(const void *context);

/*
 * For a switch between fibers or coroutines: takes the open zones off this thread, and stops their clocks. The token is
 * NULL if there are none. Give it to stint_resume once, on any thread, which frees it.
 */
STINT_API void *stint_suspend(void);
/* Puts the token's zones on this thread, inside any that are open. Accepts NULL. */
STINT_API void stint_resume(void *token);

/* For the whole process; the last value wins, and NULL removes the label. */
STINT_API void stint_label(const char *key, const char *value);
STINT_API void stint_thread_name(const char *name);
/* Where phases and marks are logged as they happen; NULL stops that. The stream must stay open until then. */
STINT_API void stint_log(FILE *stream);
/* While off, no thread begins a zone or counts; zones that are open still end. */
STINT_API void stint_enable(int on);
/* Forgets all that every thread has recorded. Open zones go on from now. */
STINT_API void stint_reset(void);
/* For tests: replaces the clock with one that gives nanoseconds. Call it before the first zone; -EBUSY after that. */
STINT_API int stint_set_clock(uint64_t (*nanoseconds)(void));

/* Each returns 0 or a negative errno. `options` is view options as one string, or NULL; a NULL `stream` is stderr. */
STINT_API int stint_report(FILE *stream, const char *options);
/* Takes the same paths as STINT_OUTPUT; `.json` is the profile. */
STINT_API int stint_save(const char *path);
/* `zone` is a path such as "step;waves", or else a last name. Gives -ENOENT if no such zone has begun. */
STINT_API int stint_read(const char *zone, struct stint_stats *stats, size_t size);

/* The rest is what the macros expand to, and is not for direct use. Its layout is tied to the `_v1` symbols. */

struct stint_site {
    uint32_t id; /* STINT_NEW_SITE_ until its first use */
    uint32_t line;
    const char *name, *file;
    const void *interned;
};

/* In C++. Its id is STINT_NEW_FUNCTION_ until its first use. */
struct stint_function_site {
    struct stint_site site;
    const char *signature;
};

struct stint_slot {
    uint32_t id;
    int32_t distance; /* from the parent to the child, in bytes */
};

struct stint_node {
    struct stint_slot *slots; /* the children, by the low bits of their id */
    uint32_t mask, attention;
    int64_t tally; /* a counter's sum, or a hot zone's calls; negative in a tap's state */
    int64_t due;   /* the next call of a hot zone that is timed; other zones keep an address here */
    uint64_t items;
};

struct stint_thread {
    struct stint_node *current;
    uint32_t state; /* 0 while the inline code may do its work alone */
};

/* `resume` is set while a hot zone's call is not being timed. */
struct stint_scope {
    struct stint_node *node, *resume;
};

enum { STINT_OFF_ = 1 };                            /* in a thread's `state` */
enum { STINT_FIRST_PASS_ = 1, STINT_TAGGED_ = 64 }; /* in a node's `attention` */
enum { STINT_TAG_WORD_ = 8 }; /* where a node has its open call's tag, past the words that every call needs */

/* Only glibc keeps room for the cheapest kind of thread-local variable in a library that dlopen loads. */
#ifdef __GLIBC__
#define STINT_THREAD_LOCAL_ __thread __attribute__((__tls_model__("initial-exec")))
#else
#define STINT_THREAD_LOCAL_ __thread
#endif

extern __attribute__((__visibility__("default"))) STINT_THREAD_LOCAL_ struct stint_thread *stint_thread_v1;

STINT_API struct stint_node *stint_enter_v1(struct stint_site *site, const void *frame);
STINT_API struct stint_node *stint_enter_named_v1(const char *name, const void *frame);
STINT_API struct stint_node *stint_enter_hot_v1(struct stint_site *site, const void *frame);
STINT_API struct stint_node *stint_enter_phase_v1(struct stint_site *site, const void *frame);
STINT_API void stint_leave_v1(struct stint_node *node);
STINT_API void stint_leave_hot_v1(struct stint_node *node);
STINT_API void stint_begin_v1(struct stint_site *site, const void *frame);
STINT_API void stint_next_v1(struct stint_site *site, const void *frame);
STINT_API void stint_end_v1(struct stint_site *site, const void *frame);
STINT_API void stint_count_v1(struct stint_site *site, int64_t n);
STINT_API void stint_value_v1(struct stint_site *site, double x);
STINT_API void stint_tag_v1(uint64_t n);

#ifdef __cplusplus
}
#define STINT_CAST_(type, value) static_cast<type>(value)
#define STINT_REINTERPRET_(type, value) reinterpret_cast<type>(value)
#define STINT_NULL_ nullptr
#define STINT_ASSERT_ static_assert
#else
#define STINT_CAST_(type, value) ((type)(value))
#define STINT_REINTERPRET_(type, value) ((type)(value))
#define STINT_NULL_ NULL
#define STINT_ASSERT_ __extension__ _Static_assert
#endif

#define STINT_NEW_SITE_ UINT32_MAX
#define STINT_NEW_FUNCTION_ (UINT32_MAX - 1)
#define STINT_INLINE_ static __inline__ __attribute__((__always_inline__, __no_instrument_function__, __unused__))
#define STINT_LOAD_(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define STINT_STORE_(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

#define STINT_FRAME_ __builtin_frame_address(0)
#define STINT_UNCHECKED_SITE_(variable, name) \
    static struct stint_site variable = {STINT_NEW_SITE_, __LINE__, name, __FILE__, STINT_NULL_}
#define STINT_SITE_(variable, name)                                                                                \
    STINT_ASSERT_(__builtin_constant_p(name), "this macro needs a string literal: for a name that is made at run " \
                                              "time, use STINT_ZONE_NAMED or a function such as stint_begin");     \
    STINT_UNCHECKED_SITE_(variable, "" name)
#define STINT_WITH_SITE_(name, statement) \
    do {                                  \
        STINT_SITE_(stint_site_, name);   \
        statement;                        \
    } while (0)
#define STINT_AT_(name, call) STINT_WITH_SITE_(name, stint_is_on_() ? (call) : (void)0)
#define STINT_SCOPE_(name, enter, leave, number) STINT_NUMBERED_SCOPE_(name, enter, leave, number)
#define STINT_NUMBERED_SCOPE_(name, enter, leave, number) \
    STINT_SITE_(stint_site_##number, name);               \
    STINT_BLOCK_(number, leave) = enter(&stint_site_##number, STINT_FRAME_)
#define STINT_BLOCK_(number, leave) \
    struct stint_scope stint_scope_##number __attribute__((__cleanup__(leave), __unused__))
#define STINT_NAMED_(text, number) STINT_BLOCK_(number, stint_leave_) = stint_enter_named_(text, STINT_FRAME_)

#define STINT_FUNCTION_(number) STINT_NUMBERED_FUNCTION_(number)
#ifdef __cplusplus
#define STINT_NUMBERED_FUNCTION_(number)                                                    \
    static struct stint_function_site stint_site_##number = {                               \
        {STINT_NEW_FUNCTION_, __LINE__, __func__, __FILE__, nullptr}, __PRETTY_FUNCTION__}; \
    STINT_BLOCK_(number, stint_leave_) = stint_enter_(&stint_site_##number.site, STINT_FRAME_)
#else
#define STINT_NUMBERED_FUNCTION_(number)                  \
    STINT_UNCHECKED_SITE_(stint_site_##number, __func__); \
    STINT_BLOCK_(number, stint_leave_) = stint_enter_(&stint_site_##number, STINT_FRAME_)
#endif

STINT_INLINE_ int stint_is_on_(void) {
    return __builtin_expect(STINT_LOAD_(stint_thread_v1->state) & STINT_OFF_, 0) == 0;
}

/* Finds the site's child of `parent` without a search, or gives 0. */
STINT_INLINE_ int stint_find_child_(struct stint_node *parent, struct stint_site *site, struct stint_node **child) {
    uint32_t id = STINT_LOAD_(site->id);
    struct stint_slot slot = parent->slots[id & parent->mask];
    *child = STINT_CAST_(struct stint_node *, STINT_CAST_(void *, STINT_REINTERPRET_(char *, parent) + slot.distance));
    return slot.id == id;
}

STINT_INLINE_ struct stint_scope stint_enter_(struct stint_site *site, const void *frame) {
    struct stint_scope scope = {stint_is_on_() ? stint_enter_v1(site, frame) : STINT_NULL_, STINT_NULL_};
    return scope;
}

STINT_INLINE_ struct stint_scope stint_enter_named_(const char *name, const void *frame) {
    struct stint_scope scope = {stint_is_on_() ? stint_enter_named_v1(name, frame) : STINT_NULL_, STINT_NULL_};
    return scope;
}

STINT_INLINE_ struct stint_scope stint_enter_phase_(struct stint_site *site, const void *frame) {
    struct stint_scope scope = {stint_is_on_() ? stint_enter_phase_v1(site, frame) : STINT_NULL_, STINT_NULL_};
    return scope;
}

STINT_INLINE_ void stint_leave_(struct stint_scope *scope) {
    if (__builtin_expect(scope->node != STINT_NULL_, 1))
        stint_leave_v1(scope->node);
}

STINT_INLINE_ struct stint_scope stint_enter_hot_(struct stint_site *site, const void *frame) {
    struct stint_thread *thread = stint_thread_v1;
    struct stint_scope scope = {STINT_NULL_, thread->current};
    uint32_t state = STINT_LOAD_(thread->state);
    if (__builtin_expect(!state && stint_find_child_(scope.resume, site, &scope.node), 1)) {
        int64_t call = scope.node->tally + 1;
        if (__builtin_expect(call < scope.node->due, 1)) {
            STINT_STORE_(scope.node->tally, call);
            STINT_STORE_(thread->current, scope.node);
            return scope;
        }
    }
    scope.node = state & STINT_OFF_ ? STINT_NULL_ : stint_enter_hot_v1(site, frame);
    scope.resume = STINT_NULL_;
    return scope;
}

STINT_INLINE_ void stint_leave_hot_(struct stint_scope *scope) {
    if (__builtin_expect(scope->resume && stint_thread_v1->current == scope->node &&
                             !(scope->node->attention & STINT_FIRST_PASS_),
                         1))
        STINT_STORE_(stint_thread_v1->current, scope->resume);
    else if (scope->node)
        stint_leave_hot_v1(scope->node);
}

STINT_INLINE_ void stint_count_(struct stint_site *site, int64_t n) {
    struct stint_thread *thread = stint_thread_v1;
    struct stint_node *counter;
    uint32_t state = STINT_LOAD_(thread->state);
    if (__builtin_expect(!state && stint_find_child_(thread->current, site, &counter), 1)) {
        STINT_STORE_(counter->tally,
                     STINT_CAST_(int64_t, STINT_CAST_(uint64_t, counter->tally) + STINT_CAST_(uint64_t, n)));
    } else if (!(state & STINT_OFF_)) {
        stint_count_v1(site, n);
    }
}

STINT_INLINE_ void stint_value_(struct stint_site *site, double x) {
    if (stint_is_on_())
        stint_value_v1(site, x);
}

STINT_INLINE_ void stint_tag_(uint64_t n) {
    struct stint_thread *thread = stint_thread_v1;
    struct stint_node *node = thread->current;
    uint32_t state = STINT_LOAD_(thread->state);
    if (__builtin_expect(!state && !(node->attention & ~STINT_CAST_(uint32_t, STINT_TAGGED_)) && !node->tally, 1)) {
        node->attention = STINT_TAGGED_;
        STINT_CAST_(uint64_t *, STINT_CAST_(void *, node))[STINT_TAG_WORD_] = n;
    } else if (!(state & STINT_OFF_)) {
        stint_tag_v1(n);
    }
}

STINT_INLINE_ void stint_items_(uint64_t n) {
    struct stint_thread *thread = stint_thread_v1;
    uint32_t state = STINT_LOAD_(thread->state);
    if (__builtin_expect(!state && thread->current->tally >= 0, 1))
        STINT_STORE_(thread->current->items, thread->current->items + n);
    else if (!(state & STINT_OFF_))
        stint_items(n);
}

#else /* STINT_DISABLE */

/* Mentions a value without evaluating it, so that a variable which only stint reads is not "unused". */
#define STINT_UNUSED_(value) (0 ? (void)(value) : (void)0)
#define STINT_UNUSED_PAIR_(one, other) (0 ? (void)(one) : 0 ? (void)(other) : (void)0)
#define STINT_YIELD_(unused, result) \
    __extension__({                  \
        unused;                      \
        result;                      \
    })

#define STINT_ZONE(name) ((void)0)
#define STINT_FUNCTION() ((void)0)
#define STINT_ZONE_NAMED(text) STINT_UNUSED_(text)
#define STINT_HOT(name) ((void)0)
#define STINT_PHASE(name) ((void)0)
#define STINT_BEGIN(name) ((void)0)
#define STINT_NEXT(name) ((void)0)
#define STINT_END() ((void)0)
#define STINT_ITEMS(n) STINT_UNUSED_(n)
#define STINT_COUNT(name, n) STINT_UNUSED_(n)
#define STINT_VALUE(name, x) STINT_UNUSED_(x)
#define STINT_FIRST() ((void)0)
#define STINT_TAG(n) STINT_UNUSED_(n)
#define STINT_MARK(text) STINT_UNUSED_(text)

#define stint_begin(name) STINT_UNUSED_(name)
#define stint_end() ((void)0)
#define stint_phase_begin(name) STINT_UNUSED_(name)
#define stint_phase_end(name) STINT_UNUSED_(name)
#define stint_mark(text) STINT_UNUSED_(text)
#define stint_count(name, n) STINT_UNUSED_PAIR_(name, n)
#define stint_value(name, x) STINT_UNUSED_PAIR_(name, x)
#define stint_items(n) STINT_UNUSED_(n)
#define stint_first() ((void)0)
#define stint_tag(text) STINT_UNUSED_(text)
#define stint_now() UINT64_C(0)
#define stint_record(name, start) STINT_UNUSED_PAIR_(name, start)
#define stint_context() STINT_YIELD_(void *stint_none_ = NULL, stint_none_)
#define stint_adopt(context) STINT_UNUSED_(context)
#define stint_suspend() stint_context()
#define stint_resume(token) STINT_UNUSED_(token)
#define stint_label(key, value) STINT_UNUSED_PAIR_(key, value)
#define stint_thread_name(name) STINT_UNUSED_(name)
#define stint_log(stream) STINT_UNUSED_(stream)
#define stint_enable(on) STINT_UNUSED_(on)
#define stint_reset() ((void)0)
#define stint_set_clock(nanoseconds) STINT_YIELD_(STINT_UNUSED_(nanoseconds), 0)
#define stint_report(stream, options) STINT_YIELD_(STINT_UNUSED_PAIR_(stream, options), 0)
#define stint_save(path) STINT_YIELD_(STINT_UNUSED_(path), 0)
#define stint_read(zone, stats, size) STINT_YIELD_(STINT_UNUSED_(zone); __builtin_memset(stats, 0, size), -ENOENT)

#endif
#endif
