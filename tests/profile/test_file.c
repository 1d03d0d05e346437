/* The profile and its file, also when memory runs out. */
#include "drip.h"
#include "unit.h"

#include "base/random.h"
#include "json/profile_reader.h"

#include <errno.h>
#include <stdlib.h>

static long allocations_left = -1;

#define FAILING(name, parameters, arguments)                             \
    void *__real_##name parameters;                                      \
    void *__wrap_##name parameters {                                     \
        return allocations_left-- == 0 ? NULL : __real_##name arguments; \
    }

// NOLINTBEGIN(bugprone-macro-parentheses)
FAILING(malloc, (size_t size), (size))
FAILING(calloc, (size_t count, size_t size), (count, size))
FAILING(realloc, (void *old, size_t size), (old, size))
// NOLINTEND(bugprone-macro-parentheses)

static struct error error;

static int read_text(struct profile *profile, const struct text *file) {
    return profile_read(profile, "file", drip_give, &(struct drip){file->bytes, file->length, SIZE_MAX}, &error);
}

static struct text make_file(const char *id, int samples) {
    uint64_t seed = 1;
    struct profile profile = {0};
    assert_non_null(profile_add_run(&profile, &(struct run){.id = id, .source = "zones", .cycle_ns = 1 / 3.0}));
    assert_int_equal(profile_order_label(&profile, "size", "small"), 0);
    assert_int_equal(profile_note(&profile, NOTE_WARNING, "a \"note\""), 0);
    const struct path *path = NULL;
    for (unsigned flags = 0; flags < 2 * TOTALS_ONLY; flags++) {
        path = profile_path(&profile, path, "a;\\\n\xff<µ>", flags % 2 ? "detail" : NULL);
        assert_int_equal(profile_set_position(&profile, path, &(struct path_position){"a.c", flags, "f(int)"}), 0);
        const struct label labels[] = {{"run", id}, {"size", flags % 3 ? "small" : ""}};
        struct series *series = profile_series(&profile, profile_labels(&profile, NULL, labels, 2), path,
                                               profile_metric(&profile, &metric_call_time));
        struct measures *measures = &series->measures;
        for (int sample = 0; sample < (flags == 0 ? samples : 20); sample++)
            assert_int_equal(distribution_add(&measures->distribution, random_fraction(&seed) * 1e3, 1 + flags % 2), 0);
        moments_add(&measures->first, 0.1, 3);
        measures->distribution.flags = flags;
        measures->distribution.sum_variance = flags & ESTIMATED_SUM ? 2.5 : 0;
        measures->nested = measures->items = measures->first.sum;
        measures->open = flags;
        series->overlaps = flags % 2;
    }
    struct text file = {0};
    assert_int_equal(profile_write(&file, &profile, &error), 0);
    profile_free(&profile);
    return file;
}

TEST(a_file_survives_reading_and_writing) {
    for (int samples = PROFILE_EXACT_VALUE_LIMIT; samples <= PROFILE_EXACT_VALUE_LIMIT + 1; samples++) {
        struct text file = make_file("one", samples), again = {0};
        struct profile profile = {0};
        assert_true(profile_recognise(file.bytes, 20));
        assert_int_equal(read_text(&profile, &file), 0);
        assert_int_equal(profile.series.items[0]->measures.distribution.flags,
                         samples > PROFILE_EXACT_VALUE_LIMIT ? ESTIMATED_QUANTILES : 0);
        assert_string_equal(profile.paths.items[0]->name, "a;\\\n\\xff<µ>");
        assert_int_equal(profile_write(&again, &profile, &error), 0);
        assert_string_equal(again.bytes, file.bytes);
        profile_free(&profile);
        text_finish(&file);
        text_finish(&again);
    }
}

TEST(every_cut_is_refused_and_no_damage_does_harm) {
    struct text file = make_file("one", 3);
    uint64_t seed = 2;
    for (int round = 0; round < 1500; round++) {
        struct profile profile = {0};
        struct text cut = {.bytes = file.bytes, .length = random_below(&seed, file.length - 1)}, out = {0};
        assert_int_equal(read_text(&profile, &cut), -EINVAL);
        assert_int_equal(profile.series.count, 0);
        char *place = file.bytes + random_below(&seed, file.length), kept = *place;
        *place = "0199-e\",:{}[]\\x"[random_below(&seed, 15)];
        if (read_text(&profile, &file) == 0)
            assert_int_equal(profile_write(&out, &profile, &error), 0);
        *place = kept;
        profile_free(&profile);
        text_finish(&out);
    }
    text_finish(&file);
}

static int merge_and_write(const struct text *first, const struct text *second, struct text *out) {
    struct profile profile = {0}, pooled = {0};
    int status = read_text(&profile, first);
    status = status ? status : read_text(&profile, second);
    status = status ? status : read_text(&profile, first);
    status = status ? status : profile_absorb(&pooled, &profile, &(struct label){"run", "both"}, 1);
    status = status ? status : profile_write(out, &pooled, &error);
    profile_free(&profile);
    profile_free(&pooled);
    return status ? status : out->failure;
}

TEST(each_allocation_may_fail) {
    struct text first = make_file("one", 200), second = make_file("two", 100), expected = {0};
    assert_int_equal(merge_and_write(&first, &second, &expected), 0);
    assert_non_null(strstr(text_string(&expected), "\"count\":300,"));
    assert_non_null(strstr(text_string(&expected), "counted once"));
    for (long allowed = 0, left = -1; left < 0; allowed++) {
        struct text out = {0};
        allocations_left = allowed;
        int status = merge_and_write(&first, &second, &out);
        left = allocations_left;
        allocations_left = -1;
        assert_int_equal(status, left < 0 ? -ENOMEM : 0);
        text_finish(&out);
    }
    text_finish(&first);
    text_finish(&second);
    text_finish(&expected);
}

TEST(labels_are_one_set_in_any_order) {
    struct profile profile = {0};
    const struct label_set *base = profile_labels(&profile, NULL, (struct label[]){{"b", "1"}, {"a", "2"}}, 2);
    assert_ptr_equal(profile_labels(&profile, NULL, (struct label[]){{"a", "0"}, {"b", "1"}, {"a", "2"}}, 3), base);
    const struct label_set *more = profile_labels(&profile, base, (struct label[]){{"c", "3"}, {"b", "4"}}, 2);
    assert_int_equal(more->count, 3);
    assert_string_equal(more->items[0].value, "4");
    assert_string_equal(label_set_value(more, "a"), "2");
    assert_null(label_set_value(base, "c"));
    assert_string_equal(profile_text(&profile, "a\0b", 3), "a\\x00b");
    assert_ptr_not_equal(profile_add_run(&profile, &(struct run){0}), profile_add_run(&profile, &(struct run){0}));
    profile_free(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_file_survives_reading_and_writing),
        cmocka_unit_test(every_cut_is_refused_and_no_damage_does_harm),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(labels_are_one_set_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
