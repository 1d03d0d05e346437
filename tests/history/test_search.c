/* The search on seeded runs, with the real verdicts and stopping rule. */
#include "base/random.h"
#include "compare/stopping.h"
#include "history/search.h"
#include "unit.h"

enum { COMMITS = 200, MOST_ROWS = 10, PAIRS = 150 };

struct world {
    uint64_t seed;
    size_t rows, commits, depth, every;
    double costs[COMMITS + 1]; /* of the first row, as logarithms; the others stay */
    bool is_broken[COMMITS + 1], is_built[COMMITS + 1];
    struct history history;
};

static struct world world;

/* 3% of noise, and a neighbour that slows one run in twenty by up to a half. */
static double luck(void) {
    double radius = sqrt(-2 * log(1 - random_fraction(&world.seed)));
    double noise = 0.03 * radius * cos(2 * M_PI * random_fraction(&world.seed));
    return noise + (random_fraction(&world.seed) < 0.05 ? random_fraction(&world.seed) / 2 : 0);
}

static struct comparison_row name_row(struct profile *owner, size_t index) {
    const char name[] = {(char)('a' + index), '\0'};
    return (struct comparison_row){.labels = profile_labels(owner, NULL, NULL, 0),
                                   .path = profile_path(owner, NULL, name, NULL),
                                   .metric = profile_metric(owner, &metric_call_time)};
}

static void run_pairs(struct evidence *evidence, const struct history_span *span) {
    double effort = span->risk > 0 ? 4 : 1, machine = random_fraction(&world.seed) / 3;
    struct stopping stopping = {span->risk > 0 ? 20 : 10, UINT64_MAX, PAIRS * effort, .most_risk = span->risk};
    uint64_t pairs = 0;
    do {
        for (size_t i = 0; i < world.rows; i++)
            for (enum side side = SIDE_OLD; side < SIDE_COUNT; side++) {
                double cost = i ? 0 : world.costs[side == SIDE_OLD ? span->old : span->new];
                assert_true(ARRAY_PUSH(&evidence->rows.items[i]->sides[side],
                                       (struct observation){pairs, 1e6 * exp(machine + cost + luck()), .tail = NAN}));
            }
        pairs++;
    } while (stopping_check(&stopping, evidence, pairs, (double)pairs) == 0);
}

static int measure(void *context, struct history_span *span, struct error *error) {
    (void)context, (void)error;
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        size_t commit = i ? span->old : span->new;
        world.is_built[commit] = true;
        assert_null(world.history.commits.items[commit].failure);
        if (world.is_broken[commit]) {
            world.history.commits.items[commit].failure = "broken";
            return SEARCH_AGAIN;
        }
    }
    struct evidence evidence = {.comparison = {.paired = true, .threshold = world.history.threshold}};
    for (size_t i = 0; i < world.rows; i++) {
        struct comparison_row names = name_row(&world.history.profile, i);
        assert_non_null(evidence_row(&evidence, names.labels, names.path, names.metric));
    }
    run_pairs(&evidence, span);
    for (size_t i = 0; i < world.rows; i++) {
        struct comparison_row row = evidence.comparison.rows.items[i], names = name_row(&world.history.profile, i);
        row.labels = names.labels, row.path = names.path, row.metric = names.metric;
        assert_true(ARRAY_PUSH(&span->rows, row));
    }
    evidence_free(&evidence);
    return 0;
}

static void begin(uint64_t seed, size_t rows) {
    history_free(&world.history);
    world = (struct world){seed, rows, .commits = COMMITS};
    world.depth = random_below(&world.seed, 1000);
}

static void plant(size_t commit, double change) {
    for (size_t i = commit; i <= COMMITS; i++)
        world.costs[i] += log1p(change);
}

/* Returns how many commits it built that had not been built before. */
static size_t search(void) {
    size_t built = 0;
    for (size_t i = 0; i <= COMMITS; i++)
        built -= world.is_built[i];
    history_free(&world.history);
    world.history = (struct history){.threshold = 0.02};
    assert_true(ARRAY_EXTEND(&world.history.commits, world.commits + 1));
    struct error error;
    assert_int_equal(search_run(&(struct search){&world.history, world.depth, world.every, measure, NULL}, &error), 0);
    for (size_t i = 0; i <= COMMITS; i++)
        built += world.is_built[i];
    return built;
}

static const struct history_change *find_change(size_t old, size_t new) {
    for (size_t i = 0; i < world.history.changes.count; i++)
        if (world.history.changes.items[i].old == old && world.history.changes.items[i].new == new)
            return &world.history.changes.items[i];
    return NULL;
}

TEST(three_steps_of_5_percent_are_found_with_at_most_50_builds) {
    enum { TRIALS = 200, STEPS = 3 };
    size_t exact = 0, most_built = 0, covered = 0, found = 0;
    for (uint64_t trial = 0; trial < TRIALS; trial++) {
        begin(trial, trial % 4 ? 1 : 5);
        size_t order[COMMITS], hits = 0;
        for (size_t i = 0; i < COMMITS; i++)
            order[i] = i + 1;
        random_shuffle(&world.seed, order, COMMITS);
        for (size_t i = 0; i < STEPS; i++)
            plant(order[i], 0.05);
        size_t built = search();
        for (size_t i = 0; i < STEPS; i++) {
            const struct history_change *change = find_change(order[i] - 1, order[i]);
            hits += change != NULL;
            covered += change && change->row->low <= 0.05 && 0.05 <= change->row->high;
        }
        found += hits;
        exact += hits == STEPS && world.history.changes.count == STEPS;
        most_built = built > most_built ? built : most_built;
    }
    print_message("%zu of %d exact, at most %zu builds, %zu of %zu intervals cover\n", exact, TRIALS, most_built,
                  covered, found);
    assert_true(exact >= TRIALS * 19 / 20);
    assert_true(most_built <= 50);
    assert_true(covered * 100 >= found * 92);
}

static size_t count_false_alarms(size_t trials, size_t rows, double wobble) {
    size_t alarms = 0;
    for (uint64_t trial = 0; trial < trials; trial++) {
        begin(trial, rows);
        for (size_t i = 0; i <= COMMITS; i++)
            world.costs[i] = (double)random_below(&world.seed, 2) * log1p(wobble);
        search();
        alarms += world.history.changes.count > 0;
    }
    print_message("%zu of %zu histories with a false change\n", alarms, trials);
    return alarms;
}

TEST(no_change_gives_no_step) {
    assert_true(count_false_alarms(200, 1, 0) <= 2);
    assert_true(count_false_alarms(20, MOST_ROWS, 0) <= 1);
}

TEST(the_risk_holds_where_commits_differ_by_just_the_threshold) {
    assert_true(count_false_alarms(40, 1, 0.02) <= 2);
}

TEST(a_gain_does_not_hide_an_earlier_loss) {
    begin(1, 1);
    plant(70, 0.1);
    plant(90, 1 / 1.1 - 1);
    search();
    assert_int_equal(world.history.changes.count, 2);
    assert_int_equal(find_change(69, 70)->row->verdict, VERDICT_SLOWER);
    assert_int_equal(find_change(89, 90)->row->verdict, VERDICT_FASTER);
}

TEST(every_commit_shows_a_loss_that_the_next_one_mends) {
    begin(2, 1);
    world.costs[101] = 0.1;
    world.every = 1;
    assert_int_equal(search(), COMMITS + 1);
    assert_int_equal(world.history.changes.count, 2);
    assert_true(find_change(100, 101) && find_change(101, 102));
}

TEST(small_steps_add_up) {
    for (uint64_t trial = 0; trial < 20; trial++) {
        begin(trial, 1);
        for (size_t i = 5; i <= COMMITS; i += 10)
            plant(i, 0.005);
        search();
        double sum = 0;
        for (size_t i = 0; i < world.history.changes.count; i++) {
            const struct history_change *change = &world.history.changes.items[i];
            assert_true(change->is_gradual);
            assert_near(log1p(change->row->change), world.costs[change->new] - world.costs[change->old], 0.035);
            sum += change->row->change;
        }
        assert_true(sum > 0.05);
    }
}

TEST(broken_commits_widen_a_step_and_narrow_the_ends) {
    begin(3, 1);
    for (size_t i = 0; i <= COMMITS; i++)
        world.is_broken[i] = i < 37 || (i >= 120 && i < 124) || i > 197;
    plant(38, 0.1), plant(122, 0.1), plant(197, 0.1);
    assert_true(search() <= 50);
    assert_int_equal(world.history.changes.count, 3);
    assert_true(find_change(37, 38) && find_change(119, 124) && find_change(196, 197));
    assert_false(find_change(119, 124)->is_gradual);
}

TEST(a_longer_range_builds_the_same_commits) {
    begin(4, 1);
    plant(50, 0.1);
    world.commits = 150;
    search();
    world.commits = 160;
    assert_true(search() <= 3);
    assert_non_null(find_change(49, 50));
}

TEST(levels_follow_the_changes_and_not_the_machine) {
    begin(5, 1);
    plant(100, 0.2);
    search();
    assert_int_equal(history_fit_levels(&world.history), 0);
    const double *levels = world.history.rows.items[0].levels;
    for (size_t i = 0; i <= COMMITS; i++) {
        assert_int_equal(isnan(levels[i]), !world.is_built[i]);
        if (world.is_built[i])
            assert_near(log(levels[i] / levels[0]), world.costs[i], 0.05);
    }
    history_free(&world.history);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(three_steps_of_5_percent_are_found_with_at_most_50_builds),
        cmocka_unit_test(no_change_gives_no_step),
        cmocka_unit_test(the_risk_holds_where_commits_differ_by_just_the_threshold),
        cmocka_unit_test(a_gain_does_not_hide_an_earlier_loss),
        cmocka_unit_test(every_commit_shows_a_loss_that_the_next_one_mends),
        cmocka_unit_test(small_steps_add_up),
        cmocka_unit_test(broken_commits_widen_a_step_and_narrow_the_ends),
        cmocka_unit_test(a_longer_range_builds_the_same_commits),
        cmocka_unit_test(levels_follow_the_changes_and_not_the_machine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
