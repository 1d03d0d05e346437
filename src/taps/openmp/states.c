#include "taps/openmp/states.h"

struct omp_names omp_names;

const struct probe_name *state_make_name(enum state state, uintptr_t place, const char *remark) {
#define DESCRIBE_STATE(constant, text, category, construct) \
    {text, {CATEGORY_##category, CONSTRUCT_##construct, "OpenMP"}},
    static const struct {
        const char *text;
        struct path_state meaning;
    } states[] = {OMP_STATES(DESCRIBE_STATE)};
    return probe_zone_name(
        &(struct probe_zone_spec){PROBE_ZONE, states[state].text, place, remark, &states[state].meaning});
}

void states_make_names(void) {
#define DESCRIBE_COUNTER(constant, text, ...) \
    {text, UNIT_NONE, BETTER_LOWER, COMBINE_SUM, SAMPLE_CALL, FIGURE_SUM, __VA_ARGS__},
    struct metric counters[] = {OMP_COUNTERS(DESCRIBE_COUNTER)};
    for (enum state state = 0; state < OMP_STATE_COUNT; state++)
        omp_names.states[state] = state_make_name(state, 0, NULL);
    for (enum count count = 0; count < COUNT_KINDS; count++) {
        counters[count].auxiliary = counters[count].noun != NULL;
        omp_names.counts[count] = probe_counter_name(&counters[count]);
    }
    omp_names.iterations = probe_value_name(&(struct metric){.name = "iterations", .unit = UNIT_NONE});
}
