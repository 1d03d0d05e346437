/* Fails each allocation in turn. A view must then report it, and never show a wrong table or leak. */
#include "unit.h"

#include "render/present.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static long allocations_left = -1;

static bool allocation_fails(void) {
    return allocations_left-- == 0;
}

void *__real_malloc(size_t size), *__real_calloc(size_t count, size_t size), *__real_realloc(void *old, size_t size);

void *__wrap_malloc(size_t size) {
    return allocation_fails() ? NULL : __real_malloc(size);
}

void *__wrap_calloc(size_t count, size_t size) {
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

void *__wrap_realloc(void *old, size_t size) {
    return allocation_fails() ? NULL : __real_realloc(old, size);
}

static void fill_profile(struct profile *profile) {
    static const char *const values[] = {"1", "2", "3", "4"};
    assert_non_null(profile_import_run(profile, &(struct run){.id = "r", .source = "zones", .cycle_ns = 0.5}));
    assert_int_equal(profile_note(profile, NOTE_REMARK, "A remark."), 0);
    for (size_t set = 0; set < 8; set++) {
        struct label labels[] = {{"run", "r"}, {"thread", values[set % 2]}, {"size", values[set / 2]}};
        const struct path *path = NULL;
        for (size_t depth = 0; depth < 3; depth++) {
            path = profile_path(profile, path, depth % 2 ? "g" : "f", NULL);
            struct series *series = profile_series(profile, profile_labels(profile, NULL, labels, 3), path,
                                                   profile_metric(profile, &metric_call_time));
            assert_non_null(series);
            assert_int_equal(distribution_add(&series->measures.distribution, (double)(9 - depth + set), 2), 0);
        }
    }
}

static int show(const struct view *view, const struct profile *profile, long allocations, char **shown) {
    size_t length;
    struct error error;
    FILE *stream = open_memstream(shown, &length);
    allocations_left = allocations;
    int status = present_profile(stream, view, profile, &error);
    fclose(stream);
    return status;
}

TEST(a_failed_allocation_is_reported) {
    static const char *const options[] = {"--total --histogram --speedup size --filter f",
                                          "--flat --across thread --format markdown --unit cycles",
                                          "--format csv --top 2",
                                          "--depth 1 --min-share 1%",
                                          "--format gbench",
                                          "--predict size=1e6 --total",
                                          "--speedup size --weak",
                                          "--column a=f:sum --column 'b=f;g:p90' --total"};
    struct profile profile = {0};
    fill_profile(&profile);
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct view view = {0};
        struct error error;
        char *whole, *shown;
        assert_int_equal(view_parse(&view, options[i], &error), 0);
        assert_int_equal(show(&view, &profile, -1, &whole), 0);
        long allocations = -1 - allocations_left;
        assert_true(allocations > 20);
        for (long allowed = 0; allowed < allocations; allowed++) {
            int status = show(&view, &profile, allowed, &shown);
            if (status == 0)
                assert_string_equal(shown, whole);
            else
                assert_int_equal(status, -ENOMEM);
            free(shown);
        }
        allocations_left = -1;
        free(whole);
        view_free(&view);
    }
    profile_free(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_failed_allocation_is_reported)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
