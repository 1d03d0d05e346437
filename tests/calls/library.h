/* The shared library whose calls the tests time. */
#ifndef LIBRARY_H
#define LIBRARY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef int unary(int);
typedef void callback(void);

int lib_add(int);
int lib_outer(int);  /* calls lib_add */
int lib_chosen(int); /* an IFUNC that adds 7 */
int lib_version(void);
void lib_sleep(int milliseconds);
void lib_call(callback *);
int lib_swap_errno(int);
void *lib_caller(void);
void *lib_open(const char *); /* ends with a jump to dlopen */

/* The library takes the address of lib_pinned directly, and that of lib_add by its symbol. */
int lib_pinned(int);
bool lib_is_pinned(unary *);
bool lib_is_add(unary *);
extern unary *lib_table[2];

struct full {
    uint64_t words[32];
};

struct mixed {
    double real;
    int64_t whole;
};

struct four {
    double parts[4];
};

typedef double vector __attribute__((vector_size(16)));

/* Each calls this, so that a test can make it slow. */
extern callback *lib_meanwhile;

struct full lib_reverse(struct full);
#define TEN(each) each, each, each, each, each, each, each, each, each, each
uint64_t lib_last(TEN(uint64_t), TEN(uint64_t), TEN(uint64_t), TEN(uint64_t), TEN(uint64_t));
struct mixed lib_mixed(int64_t, double);
struct four lib_four(struct four);
__int128_t lib_wide(__int128_t);
long double lib_long(long double, long double);
vector lib_vector(vector, vector);
/* Weighs so many pairs of a uint64_t and a double by their places. */
double lib_weigh(int pairs, ...);
#ifndef __cplusplus
_Complex long double lib_complex(_Complex long double);
#endif

#ifdef __x86_64__
typedef double vector_256 __attribute__((vector_size(32)));
typedef double vector_512 __attribute__((vector_size(64)));
#define NINE(type) type, type, type, type, type, type, type, type, type
__attribute__((target("avx"))) vector_256 lib_vector_256(NINE(vector_256));
__attribute__((target("avx512f"))) vector_512 lib_vector_512(NINE(vector_512));
#endif

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
