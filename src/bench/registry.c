#include "bench/registry.h"

#include "bench/arguments.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void benchmark_write_name(struct text *out, const char *name, const struct label *labels, size_t count) {
    text_add(out, name);
    for (size_t i = 0; i < count; i++)
        text_printf(out, "/%s:%s", labels[i].key, labels[i].value);
}

static bool benchmark_has_name(const void *item, const void *full_name) {
    const struct benchmark *benchmark = item;
    return strcmp(benchmark->full_name, full_name) == 0;
}

const struct benchmark *registry_find(const struct registry *registry, const char *full_name) {
    return hash_set_find(&registry->by_name, hash_bytes(full_name, strlen(full_name)), benchmark_has_name, full_name);
}

static const char *registry_keep(struct registry *registry, const char *text) {
    return pool_copy_text(&registry->pool, text, strlen(text));
}

static int registry_key_order(const void *left, const void *right) {
    return strcmp(((const struct label *)left)->key, ((const struct label *)right)->key);
}

static struct benchmark *registry_copy(struct registry *registry, const struct benchmark *like) {
    struct benchmark *copy = pool_allocate(&registry->pool, sizeof *copy);
    struct label *labels = pool_allocate(&registry->pool, (like->label_count + 1) * sizeof *labels);
    if (!copy || !labels)
        return NULL;
    for (size_t i = 0; i < like->label_count; i++) {
        labels[i].key = registry_keep(registry, like->labels[i].key);
        labels[i].value = registry_keep(registry, like->labels[i].value);
        if (!labels[i].key || !labels[i].value)
            return NULL;
    }
    qsort(labels, like->label_count, sizeof *labels, registry_key_order);
    struct text full_name = {0};
    benchmark_write_name(&full_name, like->name, labels, like->label_count);
    *copy = *like;
    copy->labels = labels;
    copy->name = registry_keep(registry, like->name);
    copy->full_name = registry_keep(registry, text_string(&full_name));
    copy->file = registry_keep(registry, like->file ? like->file : "");
    copy->index = registry->benchmarks.count;
    return text_finish(&full_name) == 0 && copy->name && copy->full_name && copy->file ? copy : NULL;
}

int registry_add(struct registry *registry, const struct benchmark *like, struct error *error) {
    if (registry->benchmarks.count == BENCH_LIMIT)
        return error_set(error, E2BIG, "a program may have at most %d benchmarks", BENCH_LIMIT);
    struct benchmark *copy = registry_copy(registry, like);
    if (!copy)
        return error_no_memory(error);
    size_t length = strlen(copy->full_name);
    if (length > BENCH_NAME_LIMIT)
        return error_set(error, E2BIG, "a name with its arguments may have at most %d bytes", BENCH_NAME_LIMIT);
    if (registry_find(registry, copy->full_name))
        return error_set(error, EEXIST, "two benchmarks are named %s", copy->full_name);
    if (!ARRAY_PUSH(&registry->benchmarks, copy) ||
        hash_set_add(&registry->by_name, hash_bytes(copy->full_name, length), copy) < 0)
        return error_no_memory(error);
    return 0;
}

/* Adds a benchmark for each combination of the axes from `depth` on; the last axis varies fastest. */
static int registry_add_product(struct registry *registry, struct benchmark *like, struct label *labels,
                                const struct bench_axes *axes, size_t depth, struct error *error) {
    if (depth == axes->count)
        return registry_add(registry, like, error);
    const struct bench_axis *axis = &axes->items[depth];
    int status = 0;
    for (size_t i = 0; i < axis->values.count && status == 0; i++) {
        labels[depth] = (struct label){axis->key, axis->values.items[i]};
        if (axis->is_threads)
            like->threads = (unsigned)strtoul(labels[depth].value, NULL, 10);
        status = registry_add_product(registry, like, labels, axes, depth + 1, error);
    }
    return status;
}

static int registry_expand(struct registry *registry, const struct stint_bench_definition *definition,
                           struct error *error) {
    if (!definition->function)
        return error_set(error, EINVAL, "it has no function");
    bool is_slope = definition->smallest || definition->largest;
    if (is_slope && (definition->largest < definition->smallest || definition->largest - definition->smallest < 2))
        return error_set(error, EINVAL, "a slope needs at least three sizes, the smallest first");
    struct bench_axes axes = {0};
    struct label labels[BENCH_LABEL_LIMIT];
    int status = bench_axes_parse(&axes, definition->arguments, definition->threads, error);
    struct benchmark like = {.name = definition->name,
                             .labels = labels,
                             .label_count = axes.count,
                             .smallest = definition->smallest,
                             .largest = definition->largest,
                             .function = definition->function,
                             .context = definition->context,
                             .file = definition->file,
                             .line = definition->line};
    if (status == 0)
        status = registry_add_product(registry, &like, labels, &axes, 0, error);
    bench_axes_free(&axes);
    return status;
}

int registry_define(struct registry *registry, const struct stint_bench_definition *definition, struct error *error) {
    if (!definition || !definition->name || !*definition->name)
        return error_set(error, EINVAL, "a benchmark has no name");
    struct error cause;
    int status = registry_expand(registry, definition, &cause);
    return status < 0 ? error_set(error, -status, "benchmark %.200s: %s", definition->name, cause.message) : 0;
}

static int registry_source_order(const void *left, const void *right) {
    const struct benchmark *a = *(struct benchmark *const *)left, *b = *(struct benchmark *const *)right;
    int order = *a->file && *b->file ? strcmp(a->file, b->file) : !*a->file - !*b->file;
    order = order ? order : (a->line > b->line) - (a->line < b->line);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

void registry_sort(struct registry *registry) {
    struct benchmark **benchmarks = registry->benchmarks.items;
    if (benchmarks)
        qsort(benchmarks, registry->benchmarks.count, sizeof *benchmarks, registry_source_order);
    for (size_t i = 0; benchmarks && i < registry->benchmarks.count; i++)
        benchmarks[i]->index = i;
}

int registry_order_labels(const struct registry *registry, struct profile *profile) {
    ARRAY(struct label) all = {0};
    bool whole = true;
    for (size_t i = 0; i < registry->benchmarks.count; i++)
        for (size_t j = 0; j < registry->benchmarks.items[i]->label_count; j++)
            whole = whole && ARRAY_PUSH(&all, registry->benchmarks.items[i]->labels[j]);
    if (all.count > 0)
        qsort(all.items, all.count, sizeof *all.items, registry_key_order);
    for (size_t i = 0; i < all.count; i++)
        whole = whole && profile_order_label(profile, all.items[i].key, NULL) == 0;
    free(all.items);
    return whole ? 0 : -ENOMEM;
}

void registry_free(struct registry *registry) {
    free(registry->benchmarks.items);
    hash_set_free(&registry->by_name);
    pool_free(&registry->pool);
    *registry = (struct registry){0};
}
