/* The calls that enqueue kernels and transfers, and those that wait for them. */
#include "taps/opencl/pending.h"

#include <stdlib.h>

struct enqueuing {
    struct host_call call;
    cl_command_queue queue;
    cl_event own_event, *event;
    bool blocks;
};

/* Returns where the driver is to put the event. `name` keeps the name of the function's zone. */
static cl_event *enqueuing_begin(struct enqueuing *enqueuing, const struct probe_name **name, const char *function,
                                 cl_command_queue queue, bool blocks, cl_event *event) {
    enqueuing->call = host_call_begin(blocks ? GROUP_WAIT : GROUP_NONE, keep_name(name, PROBE_ZONE, function));
    enqueuing->queue = queue;
    enqueuing->own_event = NULL;
    enqueuing->blocks = blocks;
    return enqueuing->event = event || !enqueuing->call.thread ? event : &enqueuing->own_event;
}

/* Says whether there is a command to follow. Only then are the call's arguments known to be valid. */
static bool enqueuing_end(struct enqueuing *enqueuing, cl_int status) {
    host_call_close(&enqueuing->call);
    /* A blocking call can fail after it has made the event. */
    if (status != CL_SUCCESS && enqueuing->own_event)
        next.clReleaseEvent(enqueuing->own_event);
    return status == CL_SUCCESS && enqueuing->call.thread;
}

static void follow(const struct enqueuing *enqueuing, const struct work *work) {
    if (!enqueuing->own_event && next.clRetainEvent(*enqueuing->event) != CL_SUCCESS)
        return;
    pending_add(enqueuing->queue,
                &(struct command){*enqueuing->event, *work, enqueuing->call.context, enqueuing->call.start});
    if (enqueuing->blocks)
        pending_collect();
}

static void follow_kernel_named(const struct enqueuing *enqueuing, const char *name) {
    follow(enqueuing, &(struct work){GROUP_KERNELS, .name = span_name(name)});
}

/* The name is asked each time, because a released kernel's handle is soon another's. */
static void follow_launch(const struct enqueuing *enqueuing, cl_kernel kernel) {
    char usual[256];
    size_t size = 0;
    next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size);
    char *name = size <= sizeof usual ? usual : malloc(size);
    bool is_named =
        name && size > 1 && next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL) == CL_SUCCESS;
    follow_kernel_named(enqueuing, is_named ? name : "(unnamed)");
    if (name != usual)
        free(name);
}

static void follow_transfer(const struct enqueuing *enqueuing, const char *name, uint64_t bytes) {
    follow(enqueuing, &(struct work){GROUP_TRANSFERS, span_name(name), bytes, .has_rate = true});
}

/* A mapping need not move its bytes, so it has no rate. */
static void follow_mapping(const struct enqueuing *enqueuing, const char *name, uint64_t bytes) {
    follow(enqueuing, &(struct work){GROUP_TRANSFERS, span_name(name), bytes, .has_rate = false});
}

static uint64_t volume(const size_t *region) {
    return (uint64_t)region[0] * region[1] * region[2];
}

static uint64_t image_bytes(cl_mem image, const size_t *region) {
    size_t element = 0;
    next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element, &element, NULL);
    return element * volume(region);
}

#define LAUNCH(kernel) follow_launch(&enqueuing, kernel)
#define KERNEL_NAMED(name) follow_kernel_named(&enqueuing, name)
#define TRANSFER(name, bytes) follow_transfer(&enqueuing, name, bytes)
#define MAPPING(name, bytes) follow_mapping(&enqueuing, name, bytes)

/*
 * Each command: its function, whether it blocks, its work, and its parameters between the queue and the list of events
 * to wait for, as declared and as passed on.
 */
// clang-format off
#define COMMANDS(X) \
    X(clEnqueueNDRangeKernel, false, LAUNCH(kernel), \
      (cl_kernel kernel, cl_uint rank, const size_t *offset, const size_t *global, const size_t *local), \
      (kernel, rank, offset, global, local)) \
    X(clEnqueueTask, false, LAUNCH(kernel), (cl_kernel kernel), (kernel)) \
    X(clEnqueueNativeKernel, false, KERNEL_NAMED("(native)"), \
      (void (CL_CALLBACK *function)(void *), void *data, size_t size, cl_uint count, const cl_mem *buffers, \
       const void **places), \
      (function, data, size, count, buffers, places)) \
    X(clEnqueueReadBuffer, blocks, TRANSFER("read", size), \
      (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host), (buffer, blocks, offset, size, host)) \
    X(clEnqueueWriteBuffer, blocks, TRANSFER("write", size), \
      (cl_mem buffer, cl_bool blocks, size_t offset, size_t size, const void *host), \
      (buffer, blocks, offset, size, host)) \
    X(clEnqueueCopyBuffer, false, TRANSFER("copy", size), \
      (cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size), \
      (from, to, from_offset, to_offset, size)) \
    X(clEnqueueFillBuffer, false, TRANSFER("fill", size), \
      (cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size), \
      (buffer, pattern, pattern_size, offset, size)) \
    X(clEnqueueReadBufferRect, blocks, TRANSFER("read", volume(region)), \
      (cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin, const size_t *region, \
       size_t row, size_t slice, size_t host_row, size_t host_slice, void *host), \
      (buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host)) \
    X(clEnqueueWriteBufferRect, blocks, TRANSFER("write", volume(region)), \
      (cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin, const size_t *region, \
       size_t row, size_t slice, size_t host_row, size_t host_slice, const void *host), \
      (buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host)) \
    X(clEnqueueCopyBufferRect, false, TRANSFER("copy", volume(region)), \
      (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region, \
       size_t from_row, size_t from_slice, size_t to_row, size_t to_slice), \
      (from, to, from_origin, to_origin, region, from_row, from_slice, to_row, to_slice)) \
    X(clEnqueueReadImage, blocks, TRANSFER("read", image_bytes(image, region)), \
      (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row, size_t slice, \
       void *host), \
      (image, blocks, origin, region, row, slice, host)) \
    X(clEnqueueWriteImage, blocks, TRANSFER("write", image_bytes(image, region)), \
      (cl_mem image, cl_bool blocks, const size_t *origin, const size_t *region, size_t row, size_t slice, \
       const void *host), \
      (image, blocks, origin, region, row, slice, host)) \
    X(clEnqueueCopyImage, false, TRANSFER("copy", image_bytes(from, region)), \
      (cl_mem from, cl_mem to, const size_t *from_origin, const size_t *to_origin, const size_t *region), \
      (from, to, from_origin, to_origin, region)) \
    X(clEnqueueCopyImageToBuffer, false, TRANSFER("copy", image_bytes(image, region)), \
      (cl_mem image, cl_mem buffer, const size_t *origin, const size_t *region, size_t offset), \
      (image, buffer, origin, region, offset)) \
    X(clEnqueueCopyBufferToImage, false, TRANSFER("copy", image_bytes(image, region)), \
      (cl_mem buffer, cl_mem image, size_t offset, const size_t *origin, const size_t *region), \
      (buffer, image, offset, origin, region)) \
    X(clEnqueueFillImage, false, TRANSFER("fill", image_bytes(image, region)), \
      (cl_mem image, const void *colour, const size_t origin[3], const size_t region[3]), \
      (image, colour, origin, region)) \
    X(clEnqueueUnmapMemObject, false, MAPPING("unmap", 0), (cl_mem memory, void *host), (memory, host)) \
    X(clEnqueueMigrateMemObjects, false, MAPPING("migrate", 0), \
      (cl_uint count, const cl_mem *objects, cl_mem_migration_flags flags), (count, objects, flags)) \
    X(clEnqueueSVMMemcpy, blocks, TRANSFER("copy", size), \
      (cl_bool blocks, void *to, const void *from, size_t size), (blocks, to, from, size)) \
    X(clEnqueueSVMMemFill, false, TRANSFER("fill", size), \
      (void *to, const void *pattern, size_t pattern_size, size_t size), (to, pattern, pattern_size, size)) \
    X(clEnqueueSVMMap, blocks, MAPPING("map", size), \
      (cl_bool blocks, cl_map_flags flags, void *memory, size_t size), (blocks, flags, memory, size)) \
    X(clEnqueueSVMUnmap, false, MAPPING("unmap", 0), (void *memory), (memory)) \
    X(clEnqueueSVMMigrateMem, false, MAPPING("migrate", 0), \
      (cl_uint count, const void **pointers, const size_t *sizes, cl_mem_migration_flags flags), \
      (count, pointers, sizes, flags))

/* These return the mapped memory. */
#define MAPPINGS(X) \
    X(clEnqueueMapBuffer, blocks, MAPPING("map", size), \
      (cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset, size_t size), \
      (buffer, blocks, flags, offset, size)) \
    X(clEnqueueMapImage, blocks, MAPPING("map", image_bytes(image, region)), \
      (cl_mem image, cl_bool blocks, cl_map_flags flags, const size_t *origin, const size_t *region, size_t *row, \
       size_t *slice), \
      (image, blocks, flags, origin, region, row, slice))
// clang-format on

#define UNPACK(...) __VA_ARGS__

#define DEFINE_COMMAND(function, blocks, work, parameters, arguments)                                         \
    static cl_int CL_API_CALL timed_##function(cl_command_queue queue, UNPACK parameters, cl_uint wait_count, \
                                               const cl_event *waits, cl_event *event) {                      \
        static const struct probe_name *name;                                                                 \
        struct enqueuing enqueuing;                                                                           \
        event = enqueuing_begin(&enqueuing, &name, #function, queue, blocks, event);                          \
        cl_int status = next.function(queue, UNPACK arguments, wait_count, waits, event);                     \
        if (enqueuing_end(&enqueuing, status))                                                                \
            (work);                                                                                           \
        return status;                                                                                        \
    }

#define DEFINE_MAPPING(function, blocks, work, parameters, arguments)                                        \
    static void *CL_API_CALL timed_##function(cl_command_queue queue, UNPACK parameters, cl_uint wait_count, \
                                              const cl_event *waits, cl_event *event, cl_int *status) {      \
        static const struct probe_name *name;                                                                \
        struct enqueuing enqueuing;                                                                          \
        cl_int own_status = CL_SUCCESS;                                                                      \
        status = status ? status : &own_status;                                                              \
        event = enqueuing_begin(&enqueuing, &name, #function, queue, blocks, event);                         \
        void *memory = next.function(queue, UNPACK arguments, wait_count, waits, event, status);             \
        if (enqueuing_end(&enqueuing, *status))                                                              \
            (work);                                                                                          \
        return memory;                                                                                       \
    }

COMMANDS(DEFINE_COMMAND)
MAPPINGS(DEFINE_MAPPING)

static cl_int waited(struct host_call *call, cl_int status) {
    host_call_close(call);
    pending_collect();
    return status;
}

static cl_int CL_API_CALL finish(cl_command_queue queue) {
    static const struct probe_name *name;
    struct host_call call = host_call_begin(GROUP_WAIT, keep_name(&name, PROBE_ZONE, "clFinish"));
    return waited(&call, next.clFinish(queue));
}

static cl_int CL_API_CALL wait_for_events(cl_uint count, const cl_event *events) {
    static const struct probe_name *name;
    struct host_call call = host_call_begin(GROUP_WAIT, keep_name(&name, PROBE_ZONE, "clWaitForEvents"));
    return waited(&call, next.clWaitForEvents(count, events));
}

void commands_install(cl_icd_dispatch *layer) {
#define INSTALL(function, ...) layer->function = timed_##function;
    COMMANDS(INSTALL)
    MAPPINGS(INSTALL)
    layer->clFinish = finish;
    layer->clWaitForEvents = wait_for_events;
}
