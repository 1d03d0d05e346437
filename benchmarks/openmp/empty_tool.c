/* A tool that asks for the same events as stint, and does nothing with them. */
#include <omp-tools.h>

static void ignore(void) {
}

static int initialize(ompt_function_lookup_t look_up, int device, ompt_data_t *data) {
    (void)device, (void)data;
    static const ompt_callbacks_t events[] = {
        ompt_callback_thread_begin,     ompt_callback_thread_end,    ompt_callback_parallel_begin,
        ompt_callback_parallel_end,     ompt_callback_implicit_task, ompt_callback_work,
        ompt_callback_sync_region_wait, ompt_callback_mutex_acquire, ompt_callback_mutex_acquired,
        ompt_callback_mutex_released,   ompt_callback_masked,        ompt_callback_task_create,
        ompt_callback_task_schedule};
    for (size_t i = 0; i < sizeof events / sizeof *events; i++)
        ((ompt_set_callback_t)look_up("ompt_set_callback"))(events[i], ignore);
    return 1;
}

static void finalize(ompt_data_t *data) {
    (void)data;
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
    (void)version, (void)runtime;
    static ompt_start_tool_result_t tool = {initialize, finalize, {0}};
    return &tool;
}
