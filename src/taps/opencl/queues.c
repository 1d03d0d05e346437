/* Turns on profiling in every queue, and answers the program as if it had not. */
#include "base/memory.h"
#include "taps/opencl/pending.h"

#include <string.h>

static cl_command_queue registered(cl_command_queue queue, const struct requested_properties *requested) {
    if (queue)
        queue_register(queue, requested);
    return queue;
}

/* If it fails with profiling, the program gets whatever its own request gives. */
static cl_command_queue CL_API_CALL create_queue(cl_context context, cl_device_id device,
                                                 cl_command_queue_properties bits, cl_int *status) {
    cl_command_queue queue = bits & CL_QUEUE_PROFILING_ENABLE
                                 ? NULL
                                 : next.clCreateCommandQueue(context, device, bits | CL_QUEUE_PROFILING_ENABLE, status);
    return queue ? registered(queue, &(struct requested_properties){.are_changed = true})
                 : registered(next.clCreateCommandQueue(context, device, bits, status),
                              &(struct requested_properties){0});
}

/* False if the list needs no change, or cannot take one. The host enqueues nothing in a queue on the device. */
static bool add_profiling(cl_queue_properties *changed, struct requested_properties *requested,
                          const cl_queue_properties *given) {
    size_t end = 0, bits = 0;
    for (; given && given[end]; end += 2)
        bits = given[end] == CL_QUEUE_PROPERTIES ? end + 1 : bits;
    if (end + 3 > COUNT_OF(requested->properties) ||
        (bits && given[bits] & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE)))
        return false;
    *requested = (struct requested_properties){.are_changed = true, .count = given ? end + 1 : 0};
    if (given)
        memcpy(requested->properties, given, requested->count * sizeof *given);
    memcpy(changed, requested->properties, sizeof requested->properties);
    if (!bits)
        changed[end] = CL_QUEUE_PROPERTIES;
    changed[bits ? bits : end + 1] |= CL_QUEUE_PROFILING_ENABLE;
    return true;
}

static cl_command_queue CL_API_CALL create_queue_with_properties(cl_context context, cl_device_id device,
                                                                 const cl_queue_properties *given, cl_int *status) {
    struct requested_properties requested;
    cl_queue_properties changed[COUNT_OF(requested.properties)];
    cl_command_queue queue = add_profiling(changed, &requested, given)
                                 ? next.clCreateCommandQueueWithProperties(context, device, changed, status)
                                 : NULL;
    return queue ? registered(queue, &requested)
                 : registered(next.clCreateCommandQueueWithProperties(context, device, given, status),
                              &(struct requested_properties){0});
}

static cl_int CL_API_CALL get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size, void *value,
                                         size_t *size_out) {
    const struct requested_properties *requested = queue_requested_properties(queue);
    /* A driver older than OpenCL 3.0 refuses the query. */
    if (requested && name == CL_QUEUE_PROPERTIES_ARRAY &&
        next.clGetCommandQueueInfo(queue, name, 0, NULL, &(size_t){0}) == CL_SUCCESS)
        return layer_answer(requested->properties, requested->count * sizeof *requested->properties, size, value,
                            size_out);
    cl_int status = next.clGetCommandQueueInfo(queue, name, size, value, size_out);
    if (requested && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && value)
        *(cl_command_queue_properties *)value &= ~(cl_command_queue_properties)CL_QUEUE_PROFILING_ENABLE;
    return status;
}

static cl_int CL_API_CALL get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                             size_t *size_out) {
    cl_command_queue queue = NULL;
    if (next.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL) == CL_SUCCESS && queue &&
        queue_requested_properties(queue))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return next.clGetEventProfilingInfo(event, name, size, value, size_out);
}

/* An event that the tap still held would keep these alive. */
static cl_int CL_API_CALL release_queue(cl_command_queue queue) {
    pending_collect();
    return next.clReleaseCommandQueue(queue);
}

static cl_int CL_API_CALL release_context(cl_context context) {
    pending_collect();
    return next.clReleaseContext(context);
}

void queues_install(cl_icd_dispatch *layer) {
    layer->clCreateCommandQueue = create_queue;
    layer->clCreateCommandQueueWithProperties = create_queue_with_properties;
    layer->clGetCommandQueueInfo = get_queue_info;
    layer->clGetEventProfilingInfo = get_profiling_info;
    layer->clReleaseCommandQueue = release_queue;
    layer->clReleaseContext = release_context;
}
