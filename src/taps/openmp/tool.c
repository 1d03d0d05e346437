/* The module as a tool of LLVM's runtime. */
#include "taps/openmp/loops.h"
#include "taps/openmp/runtime.h"
#include "taps/openmp/tasks.h"
#include "taps/openmp/waits.h"

#include <stdlib.h>
#include <string.h>

static int register_callbacks(ompt_function_lookup_t look_up, int initial_device, ompt_data_t *data) {
    (void)initial_device, (void)data;
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_thread_begin, (ompt_callback_t)on_thread_begin},
        {ompt_callback_thread_end, (ompt_callback_t)on_thread_end},
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_work, (ompt_callback_t)on_work},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_sync_region_wait},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_mutex_acquire},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_mutex_acquired},
        {ompt_callback_mutex_released, (ompt_callback_t)on_mutex_released},
        {ompt_callback_masked, (ompt_callback_t)on_masked},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
    };
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    bool has_all = true;
    for (size_t i = 0; set && i < COUNT_OF(callbacks); i++)
        has_all &= set(callbacks[i].event, callbacks[i].callback) == ompt_set_always;
    if (!set || !has_all)
        probe_remark(
            "This OpenMP runtime does not report every event, so some states are counted with the one around them.");
    return set != NULL;
}

static void finalize(ompt_data_t *data) {
    (void)data;
    regions_lose_runtime();
}

TAP_EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version;
    static ompt_start_tool_result_t tool = {register_callbacks, finalize, {0}};
    if (!runtime_start_recording())
        return NULL;
    const char *tools = getenv("OMP_TOOL_LIBRARIES"), *others = tools ? strchr(tools, ':') : NULL;
    if (others)
        probe_warn("libomp takes one tool at a time, so it did not load %s", others + 1);
    runtime_identify((uintptr_t)runtime);
    return &tool;
}
