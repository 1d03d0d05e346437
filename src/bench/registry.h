/* The benchmarks of a program: one for each definition and each combination of its arguments. */
#ifndef STINT_BENCH_REGISTRY_H
#define STINT_BENCH_REGISTRY_H

#include "profile/profile.h"

#include <stint/bench.h>

enum {
    BENCH_LIMIT = 100000,
    BENCH_LABEL_LIMIT = 16,
    BENCH_NAME_LIMIT = 2000, /* bytes of a full name */
    BENCH_THREAD_LIMIT = 1024,
};

struct benchmark {
    const char *name;
    const char *full_name;      /* NAME/key:value/... */
    const struct label *labels; /* in the order of their keys, so that a name does not depend on how it was defined */
    size_t label_count;
    unsigned threads;         /* 0 unless it is threaded */
    size_t smallest, largest; /* 0 unless it is a slope */
    void (*function)(stint_bench *b);
    void *context;
    const char *file; /* empty if unknown */
    unsigned line;
    size_t index; /* in its registry */
};

void benchmark_write_name(struct text *out, const char *name, const struct label *labels, size_t count);

/* All zeros is an empty one. */
struct registry {
    ARRAY(struct benchmark *) benchmarks;
    struct hash_set by_name;
    struct pool pool;
};

/* Copies `like`, whose full name and index are ignored. */
int registry_add(struct registry *registry, const struct benchmark *like, struct error *error);
int registry_define(struct registry *registry, const struct stint_bench_definition *definition, struct error *error);
const struct benchmark *registry_find(const struct registry *registry, const char *full_name);
/* Puts them in the order of the source, which is not that of constructors under link-time optimisation. */
void registry_sort(struct registry *registry);
/* Gives the profile's label keys the order that they have in full names, so that a view spells those the same. */
int registry_order_labels(const struct registry *registry, struct profile *profile);
void registry_free(struct registry *registry);

#endif
