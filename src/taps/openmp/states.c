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

static const struct probe_name *make_counter_name(const char *text, const char *noun, enum metric_role role) {
    return probe_counter_name(&(struct metric){text, UNIT_NONE, BETTER_LOWER, COMBINE_SUM, SAMPLE_CALL, FIGURE_SUM,
                                               role, noun, .auxiliary = noun != NULL});
}

void states_make_names(void) {
    for (enum state state = 0; state < OMP_STATE_COUNT; state++)
        omp_names.states[state] = state_make_name(state, 0, NULL);
#define MAKE_COUNTER_NAME(constant, ...) omp_names.counts[constant] = make_counter_name(__VA_ARGS__);
    OMP_COUNTERS(MAKE_COUNTER_NAME)
    omp_names.iterations = probe_value_name(&(struct metric){.name = "iterations", .unit = UNIT_NONE});
}
