/* Programs that trap floating-point exceptions, watch their flags, or round another way. */
#include "scenario.h"

#include <fenv.h>
#include <math.h>
#include <stdbool.h>

enum { FAULTS = FE_ALL_EXCEPT & ~FE_INEXACT };

static int rounding = FE_TONEAREST;

static void record_values(void) {
    static const double odd[] = {NAN, __builtin_nans(""), -INFINITY, 1e300, 1e140, 1e-130, 1e-200, 5e-324, 3, -0.0};
    for (size_t i = 0; i < sizeof odd / sizeof *odd; i++) {
        STINT_VALUE("odd", odd[i]);
        STINT_VALUE("zero", -0.0);
        STINT_VALUE("tenth", 0.1);
        STINT_VALUE("tiny", 1e-200);
    }
    stint_value("late", 5e-324);
    stint_value("late", 1);
    stint_value("late", 1);
}

static void call_hot(int calls) {
    while (calls--) {
        STINT_HOT("hot");
    }
}

static void use_everything(void) {
    call_hot(1);
    stint_reset();
    call_hot(1000000);
    {
        STINT_PHASE("phase");
        zone_of("once", 7);
        record_values();
    }
    STINT_MARK("mark");
    struct stint_stats stats;
    CHECK(stint_read("once", &stats, sizeof stats) == 0 && stint_read("hot", &stats, sizeof stats) == 0);
    CHECK(stint_report(stdout, NULL) == 0 && stint_save("saved.json") == 0);
    CHECK(!fetestexcept(FAULTS) && fegetround() == rounding);
    stint_begin("left open");
}

/* Many AArch64 processors cannot trap. */
static void traps(void) {
    bool can_trap = feenableexcept(FAULTS) >= 0;
    use_everything();
    CHECK(!can_trap || fegetexcept() == FAULTS);
}

static void rounds(void) {
    rounding = strcmp(argument, "down") == 0 ? FE_DOWNWARD : strcmp(argument, "up") == 0 ? FE_UPWARD : FE_TONEAREST;
    CHECK(fesetround(rounding) == 0);
    use_everything();
}

static void keeps_flags(void) {
    CHECK(feraiseexcept(FE_OVERFLOW) == 0);
    stint_value("tiny", 1e-200);
    CHECK(stint_report(stdout, NULL) == 0 && fetestexcept(FAULTS) == FE_OVERFLOW);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(traps), SCENARIO(rounds), SCENARIO(keeps_flags), {0}};
    return play(scenarios, argc, argv);
}
