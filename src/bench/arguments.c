#include "bench/arguments.h"

#include "bench/range.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool bench_integer_parse(const char *text, int64_t *value) {
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}

/* `item` is a range or one value, and lives in the pool. */
static int bench_axis_add(struct bench_axis *axis, const char *item, struct pool *pool, struct error *error) {
    if (!range_is_intended(item))
        return ARRAY_PUSH(&axis->values, item) ? 0 : error_no_memory(error);
    struct range range;
    int status = range_parse(&range, item, error);
    if (status < 0)
        return error_set(error, -status, "%s: %s", axis->key, error->message);
    status = range_expand(&range, &axis->values, BENCH_LIMIT, pool);
    if (status == -E2BIG)
        return error_set(error, E2BIG, "%s has more than %d values", axis->key, BENCH_LIMIT);
    return status < 0 ? error_no_memory(error) : 0;
}

static int bench_axes_check_key(const struct bench_axes *axes, const char *key, struct error *error) {
    if (label_is_automatic(key) || strcmp(key, POINT_LABEL) == 0)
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
        status = bench_axis_add(axis, value, &axes->pool, error);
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
