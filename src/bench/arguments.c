#include "bench/arguments.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct bench_range {
    int64_t first, last, step;
    bool multiplies;
};

/* The end of the integer that `text` starts with, or NULL. */
static const char *bench_integer_take(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end == text || errno ? NULL : end;
}

bool bench_integer_parse(const char *text, int64_t *value) {
    const char *end = bench_integer_take(text, value);
    return end && !*end;
}

static bool bench_range_parse(const char *text, struct bench_range *range) {
    *range = (struct bench_range){.step = 1};
    const char *rest = bench_integer_take(text, &range->first);
    rest = rest && strncmp(rest, "..", 2) == 0 ? bench_integer_take(rest + 2, &range->last) : NULL;
    if (!rest || range->last < range->first)
        return false;
    range->multiplies = *rest == '*';
    if (*rest && !((*rest == '*' || *rest == '+') && bench_integer_parse(rest + 1, &range->step)))
        return false;
    return range->multiplies ? range->first > 0 && range->step > 1 : range->step > 0;
}

static int bench_axis_add(struct bench_axes *axes, struct bench_axis *axis, const char *value, struct error *error) {
    if (axis->values.count == BENCH_LIMIT)
        return error_set(error, E2BIG, "%s has more than %d values", axis->key, BENCH_LIMIT);
    const char *copy = pool_copy_text(&axes->pool, value, strlen(value));
    return copy && ARRAY_PUSH(&axis->values, copy) ? 0 : error_no_memory(error);
}

static int bench_axis_add_range(struct bench_axes *axes, struct bench_axis *axis, const char *text,
                                struct error *error) {
    struct bench_range range;
    if (!bench_range_parse(text, &range))
        return error_set(error, EINVAL, "\"%s\" is not a rising range such as 1..8, 0..100+25 or 8..4096*8", text);
    for (int64_t value = range.first;;) {
        char digits[24];
        snprintf(digits, sizeof digits, "%" PRId64, value);
        int status = bench_axis_add(axes, axis, digits, error);
        if (status < 0 || value == range.last)
            return status;
        bool overflows = range.multiplies ? __builtin_mul_overflow(value, range.step, &value)
                                          : __builtin_add_overflow(value, range.step, &value);
        if (overflows || value > range.last)
            value = range.last;
    }
}

/* A path such as ../data also has two dots, but no number before them. */
static bool bench_value_is_range(const char *value) {
    size_t digits = strspn(value, "-0123456789");
    return digits > 0 && strncmp(value + digits, "..", 2) == 0;
}

static int bench_axes_check_key(const struct bench_axes *axes, const char *key, struct error *error) {
    if (label_is_automatic(key) || strcmp(key, BENCH_POINT_LABEL) == 0)
        return error_set(error, EINVAL, "stint sets the label %s itself; give the argument another name", key);
    for (size_t i = 0; i < axes->count; i++)
        if (strcmp(axes->items[i].key, key) == 0)
            return error_set(error, EINVAL, "two arguments are named %s", key);
    if (axes->count == BENCH_LABEL_LIMIT)
        return error_set(error, E2BIG, "it may have at most %d arguments", BENCH_LABEL_LIMIT);
    return 0;
}

static int bench_axes_add(struct bench_axes *axes, const char *key, const char *list, struct error *error) {
    int status = bench_axes_check_key(axes, key, error);
    if (status < 0)
        return status;
    struct bench_axis *axis = &axes->items[axes->count++];
    axis->key = key;
    char *rest = pool_copy_text(&axes->pool, list, strlen(list));
    if (!rest)
        return error_no_memory(error);
    while (rest && status == 0) {
        const char *value = strsep(&rest, ",");
        value += strspn(value, " ");
        if (!*value)
            return error_set(error, EINVAL, "%s has an empty value; write a list as %s=a,b,c", key, key);
        status = bench_value_is_range(value) ? bench_axis_add_range(axes, axis, value, error)
                                             : bench_axis_add(axes, axis, value, error);
    }
    return status;
}

static int bench_axes_add_word(struct bench_axes *axes, const char *word, struct error *error) {
    const char *equals = strchr(word, '=');
    if (!equals || equals == word)
        return error_set(error, EINVAL, "\"%s\" is not an argument such as size=1,2,4", word);
    const char *key = pool_copy_text(&axes->pool, word, (size_t)(equals - word));
    return key ? bench_axes_add(axes, key, equals + 1, error) : error_no_memory(error);
}

static int bench_axes_add_threads(struct bench_axes *axes, const char *list, struct error *error) {
    int status = bench_axes_add(axes, "threads", list, error);
    if (status < 0)
        return status;
    struct bench_axis *axis = &axes->items[axes->count - 1];
    axis->is_threads = true;
    for (size_t i = 0; i < axis->values.count; i++) {
        int64_t count;
        if (!bench_integer_parse(axis->values.items[i], &count) || count < 1 || count > BENCH_THREAD_LIMIT)
            return error_set(error, EINVAL, "a number of threads is from 1 to %d, not %s", BENCH_THREAD_LIMIT,
                             axis->values.items[i]);
    }
    return 0;
}

int bench_axes_parse(struct bench_axes *axes, const char *arguments, const char *threads, struct error *error) {
    text_list words = {0};
    int status = words_split(arguments ? arguments : "", &axes->pool, &words, error);
    for (size_t i = 0; i < words.count && status == 0; i++)
        status = bench_axes_add_word(axes, words.items[i], error);
    free(words.items);
    return status == 0 && threads && *threads ? bench_axes_add_threads(axes, threads, error) : status;
}

void bench_axes_free(struct bench_axes *axes) {
    for (size_t i = 0; i < axes->count; i++)
        free(axes->items[i].values.items);
    pool_free(&axes->pool);
}
