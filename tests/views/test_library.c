/* Views as a user's program has them: without the command, and in whatever locale it runs. */
#include "unit.h"

#include "render/present.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void add_sample(struct profile *profile, const char *name, const char *run, double value) {
    struct series *series =
        profile_series(profile, profile_labels(profile, NULL, &(struct label){"run", run}, 1),
                       profile_path(profile, NULL, name, NULL), profile_metric(profile, &metric_call_time));
    assert_non_null(series);
    assert_int_equal(distribution_add(&series->measures.distribution, value, 1), 0);
}

TEST(wide_and_combining_characters_align_in_the_c_locale) {
    struct profile profile = {0};
    struct view view = {0};
    struct error error;
    add_sample(&profile, "e\u0301", "1", 1);
    add_sample(&profile, "時間測", "1", 2);
    assert_int_equal(view_parse(&view, "--stats 'count, max'", &error), 0);
    char *printed;
    size_t length;
    FILE *stream = open_memstream(&printed, &length);
    assert_int_equal(present_profile(stream, &view, &profile, &error), 0);
    fclose(stream);
    assert_string_equal(printed, "name    count      max\n"
                                 "e\u0301           1  1.00 ns\n"
                                 "時間測      1  2.00 ns\n");
    free(printed);
    view_free(&view);
    profile_free(&profile);
}

TEST(the_command_s_formats_are_refused_with_the_cure) {
    static const char *const options[] = {"--format html", "-o x.speedscope.json", "--plot flame"};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        struct view view = {0};
        struct error error;
        assert_int_equal(view_parse(&view, options[i], &error), 0);
        assert_int_equal(present_check(&view, &error), -EINVAL);
        assert_non_null(strstr(error.message, "stint report"));
        view_free(&view);
    }
}

TEST(runs_are_kept_apart_in_order_of_arrival) {
    struct profile profile = {0};
    struct table table;
    struct error error;
    add_sample(&profile, "a", "z", 10);
    add_sample(&profile, "a", "y", 30);
    add_sample(&profile, "a", "z", 20);
    assert_int_equal(table_build(&table, &(struct view){.keep_runs = true}, &profile, &error), 0);
    struct row *row = table.rows.items[0];
    assert_int_equal(row->parts->runs.count, 2);
    assert_string_equal(row->parts->runs.items[0]->run->id, "z");
    assert_near(row_value(row->parts->runs.items[0], "median"), 15, 0);
    assert_near(row_value(row, "median"), 20, 0);
    table_free(&table);
    profile_free(&profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(wide_and_combining_characters_align_in_the_c_locale),
                                       cmocka_unit_test(the_command_s_formats_are_refused_with_the_cure),
                                       cmocka_unit_test(runs_are_kept_apart_in_order_of_arrival)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
