#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <time.h>

int lib_add(int number) {
    return number + 1;
}

int lib_outer(int number) {
    static unary *volatile add = lib_add;
    return add(number) * 2;
}

static int add_seven(int number) {
    return number + 7;
}

__attribute__((used)) static unary *choose(void) {
    return add_seven;
}

int lib_chosen(int) __attribute__((ifunc("choose")));

__attribute__((visibility("default"))) int old_version(void) {
    return 1;
}

__attribute__((visibility("default"))) int new_version(void) {
    return 2;
}

__asm__(".symver old_version, lib_version@LIB_1\n.symver new_version, lib_version@@LIB_2");

void lib_sleep(int milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000L}, NULL);
    __asm__ volatile("");
}

void lib_call(callback *work) {
    work();
    __asm__ volatile("");
}

int lib_swap_errno(int number) {
    int before = errno;
    errno = number;
    return before;
}

void *lib_caller(void) {
    return __builtin_return_address(0);
}

void *lib_open(const char *file) {
    return dlopen(file, RTLD_LAZY);
}

int lib_pinned(int number) {
    return number + 2;
}

static int own_pinned(int) __attribute__((alias("lib_pinned")));

bool lib_is_pinned(unary *function) {
    return function == own_pinned;
}

bool lib_is_add(unary *function) {
    return function == lib_add;
}

unary *lib_table[2] = {lib_add, lib_chosen};
callback *lib_meanwhile;

static void pause_if_asked(void) {
    if (lib_meanwhile)
        lib_meanwhile();
}

struct full lib_reverse(struct full given) {
    pause_if_asked();
    struct full reversed;
    for (size_t i = 0; i < 32; i++)
        reversed.words[i] = given.words[31 - i];
    return reversed;
}

#define TEN_NAMED(n)                                                                                         \
    uint64_t n##0, uint64_t n##1, uint64_t n##2, uint64_t n##3, uint64_t n##4, uint64_t n##5, uint64_t n##6, \
        uint64_t n##7, uint64_t n##8, uint64_t n##9

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTNEXTLINE(misc-unused-parameters)
uint64_t lib_last(TEN_NAMED(a), TEN_NAMED(b), TEN_NAMED(c), TEN_NAMED(d), TEN_NAMED(e)) {
    return e9;
}

struct mixed lib_mixed(int64_t whole, double real) {
    pause_if_asked();
    return (struct mixed){real * 2, whole * 3};
}

struct four lib_four(struct four given) {
    pause_if_asked();
    return (struct four){{given.parts[3], given.parts[2], given.parts[1], given.parts[0]}};
}

__int128_t lib_wide(__int128_t number) {
    pause_if_asked();
    return -number;
}

long double lib_long(long double left, long double right) {
    pause_if_asked();
    return left - right;
}

_Complex long double lib_complex(_Complex long double number) {
    pause_if_asked();
    return -number;
}

vector lib_vector(vector left, vector right) {
    pause_if_asked();
    return left - right;
}

double lib_weigh(int pairs, ...) {
    va_list list;
    va_start(list, pairs);
    double sum = 0;
    for (int place = 1; place <= pairs; place++) {
        // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized)
        sum += (double)va_arg(list, uint64_t) * place;
        sum -= va_arg(list, double) * place;
    }
    va_end(list);
    return sum;
}

#ifdef __x86_64__
/* The ninth lies on the stack, and must be aligned there. */
#define DEFINE_SUM(name, type)                                                          \
    type name(type a, type b, type c, type d, type e, type f, type g, type h, type i) { \
        pause_if_asked();                                                               \
        return a + b + c + d + e + f + g + h + i;                                       \
    }
__attribute__((target("avx"))) DEFINE_SUM(lib_vector_256, vector_256) __attribute__((target("avx512f")))
DEFINE_SUM(lib_vector_512, vector_512)
#endif
