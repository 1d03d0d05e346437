/* Valid C11 and C++17 that uses all of the header. */
#include <stint/stint.h>

static uint64_t steady(void) {
    return 1;
}

#ifdef __cplusplus
template <typename Number> static Number throws(Number number) {
    STINT_ZONE("throws");
    if (number > 0)
        throw number;
    return number;
}
#endif

static void macros(int only_for_stint) {
    STINT_FUNCTION();
    STINT_PHASE("phase");
    STINT_ZONE("zone");
    STINT_HOT("hot");
    STINT_BEGIN("begin");
    STINT_FIRST();
    STINT_NEXT("next");
    STINT_ITEMS(only_for_stint);
    STINT_TAG(only_for_stint);
    STINT_COUNT("count", 1U);
    if (only_for_stint > 5)
        STINT_VALUE("value", 1.5F);
    else
        STINT_MARK("mark");
    STINT_END();
}

int main(void) {
    const char *name = "name";
    struct stint_stats stats;
    stint_set_clock(steady);
    stint_log(stderr);
    stint_enable(1);
    stint_reset();
    stint_label(name, name);
    stint_thread_name(name);
#ifdef __cplusplus
    try {
        throws(1);
    } catch (int) {
    }
#endif
    macros(1);
    uint64_t start = stint_now();
    {
        STINT_ZONE_NAMED(name + 1);
        void *token = stint_suspend();
        stint_resume(token);
    }
    void *context = stint_context();
    stint_adopt(context);
    stint_phase_begin(name);
    stint_begin(name);
    stint_first();
    stint_items(1);
    stint_tag(name);
    stint_count(name, 1);
    stint_value("value", 1);
    stint_end();
    stint_phase_end(name);
    stint_record("span", start);
    stint_mark(name);
    stint_save("saved.json");
    if (stint_read(name, &stats, sizeof stats) == 0 && stats.count == 0)
        return 1;
    return stint_report(stdout, "--format csv --stats count --metric time");
}
