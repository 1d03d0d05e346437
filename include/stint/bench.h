/*
 * Benchmarks for C and C++. Link with `pkg-config stint-bench` or stint::bench.
 *
 *     STINT_BENCH(parse, b) {
 *         const char *text = load();
 *         STINT_LOOP(b) { STINT_KEEP(parse(text)); }
 *     }
 *     STINT_BENCH_MAIN()
 *
 * A benchmark's function may be called many times, in several processes. Each call runs STINT_LOOP once, to its end.
 * Its `b` is valid until it returns, and only on the thread that was given it. Texts passed in are copied.
 */
#ifndef STINT_BENCH_H
#define STINT_BENCH_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct stint_bench stint_bench;

/* Zero whatever does not apply. */
struct stint_bench_definition {
    const char *name;
    void (*function)(stint_bench *b);
    void *context;            /* for stint_bench_context; it stays the caller's */
    const char *arguments;    /* "size=8..4096*8 order=sorted,random": a benchmark for each combination */
    const char *threads;      /* "1,2,4": calls the function on so many threads at once */
    size_t smallest, largest; /* the sizes of a slope */
    const char *file;         /* benchmarks run in the order of these two, and then as they were added */
    unsigned line;
};

/* Call it from one thread, before stint_bench_main. Returns 0 or a negative errno; main reports a failure too. */
int stint_bench_add(const struct stint_bench_definition *definition);

/* Returns the exit status. To measure, it runs the program again: those processes exit inside this call. */
int stint_bench_main(int argc, char **argv);

/* Replaces the wall and CPU clocks with one that gives nanoseconds. Call it before stint_bench_main. */
void stint_bench_set_clock(uint64_t (*now)(void));

void *stint_bench_context(const stint_bench *b);
/* The size at which a slope is being measured. */
size_t stint_bench_size(const stint_bench *b);
/* An argument's value. An unknown name, or text where an integer is asked for, fails the benchmark. */
int64_t stint_bench_integer(stint_bench *b, const char *name);
const char *stint_bench_text(stint_bench *b, const char *name);
/* This thread's number, from 0, and how many there are. */
unsigned stint_bench_thread(const stint_bench *b);
unsigned stint_bench_threads(const stint_bench *b);

/*
 * `size` pseudo-random bytes, the same in every process, that start `offset` bytes past a multiple of 4096. They are
 * freed when the function returns. NULL, and the benchmark fails, if memory is short.
 */
void *stint_bench_buffer(stint_bench *b, size_t size, size_t offset);

/* What one iteration handles, for the rates. A slope is per item if its items rise with its size, else per byte. */
void stint_bench_items(stint_bench *b, double items);
void stint_bench_bytes(stint_bench *b, double bytes);

/* Return or break after either. A STINT_LOOP that follows does not run. A failure makes the exit status 2. */
void stint_bench_skip(stint_bench *b, const char *reason);
void stint_bench_fail(stint_bench *b, const char *reason);

/* For the macros. The first ends a sample and gives the next one's iterations, or 0. */
uint64_t stint_bench_next_sample(stint_bench *b);
void stint_bench_pause(stint_bench *b);
void stint_bench_resume(stint_bench *b);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#define STINT_BENCH(name, b) STINT_BENCH_DEFINE_(name, b, "", "", 0, 0)
#define STINT_BENCH_ARGS(name, b, arguments) STINT_BENCH_DEFINE_(name, b, arguments, "", 0, 0)
#define STINT_BENCH_THREADS(name, b, threads) STINT_BENCH_DEFINE_(name, b, "", threads, 0, 0)
#define STINT_BENCH_SLOPE(name, b, smallest, largest) STINT_BENCH_DEFINE_(name, b, "", "", smallest, largest)
#define STINT_BENCH_SLOPE_ARGS(name, b, smallest, largest, arguments) \
    STINT_BENCH_DEFINE_(name, b, arguments, "", smallest, largest)

#define STINT_BENCH_MAIN()                   \
    int main(int argc, char **argv) {        \
        return stint_bench_main(argc, argv); \
    }

/* The statement that follows is what is timed. */
#define STINT_LOOP(b)              \
    for (uint64_t stint_left_ = 0; \
         __builtin_expect(stint_left_ != 0, 1) || (stint_left_ = stint_bench_next_sample(b)) != 0; --stint_left_)

/* Inside STINT_LOOP, the statement that follows is not timed. Do not jump out of it. */
#define STINT_UNTIMED(b) \
    for (int stint_paused_ = (stint_bench_pause(b), 1); stint_paused_; stint_bench_resume(b), stint_paused_ = 0)

/*
 * The value must be computed, what it points to must be written, and memory must be read anew afterwards.
 * In C, give the address of a large struct, which gcc may otherwise copy.
 */
#define STINT_KEEP(...) STINT_KEEP_((__VA_ARGS__))

/* The compiler must forget what it knows of a variable, so work on it is neither folded nor moved out of the loop. */
#define STINT_HIDE(variable)                                                  \
    do {                                                                      \
        if (sizeof(variable) > 2 * sizeof(void *))                            \
            __asm__ __volatile__("" : "+m"(variable) : : "memory");           \
        else                                                                  \
            __asm__ __volatile__("" : STINT_CHANGED_(variable) : : "memory"); \
    } while (0)

/* The constraints with which each compiler takes any type. Offered a register, gcc may copy a large object. */
#ifdef __clang__
#define STINT_ANYWHERE_ "r,m"
#define STINT_CHANGED_ "+r,m"
#else
#define STINT_ANYWHERE_ "g"
#define STINT_CHANGED_ "+m,r"
#endif

#ifdef __cplusplus
#define STINT_NOTHING_ nullptr
#define STINT_KEEP_(value) stint_keep_(value)
template <typename Type> __attribute__((__always_inline__)) __inline__ void stint_keep_(const Type &value) {
    if (sizeof(Type) > 2 * sizeof(void *))
        __asm__ __volatile__("" : : "m"(value) : "memory");
    else
        __asm__ __volatile__("" : : STINT_ANYWHERE_(value) : "memory");
}
#else
#define STINT_NOTHING_ NULL
#define STINT_KEEP_(value) __asm__ __volatile__("" : : STINT_ANYWHERE_(value) : "memory")
#endif

// NOLINTBEGIN(bugprone-macro-parentheses): `b` is a name being declared
#define STINT_BENCH_DEFINE_(name, b, arguments, threads, smallest, largest)                                            \
    static void stint_benchmark_##name(stint_bench *b);                                                                \
    __attribute__((__constructor__)) static void stint_register_##name(void) {                                         \
        const struct stint_bench_definition stint_definition_ = {                                                      \
            #name, stint_benchmark_##name, STINT_NOTHING_, arguments, threads, smallest, largest, __FILE__, __LINE__}; \
        stint_bench_add(&stint_definition_);                                                                           \
    }                                                                                                                  \
    static void stint_benchmark_##name(stint_bench *b)
// NOLINTEND(bugprone-macro-parentheses)

#endif
