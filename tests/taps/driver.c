/*
 * An OpenCL driver with planted answers, for what PoCL never does. It builds on a thread of its own, its clock is far
 * from the host's, and each launch takes as many microseconds as it has work items. A launch of 13 items fails, and one
 * of 14 never ends. At exit it prints how many events are alive, and how often it was made to wait.
 */
#include <CL/cl_icd.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPORT __attribute__((visibility("default")))
#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters)

static cl_icd_dispatch table;

struct _cl_event {
    cl_icd_dispatch *table;
    int references;
    cl_int state;
    cl_ulong start, end;
};

static struct { cl_icd_dispatch *table; } thing = {&table};

static cl_command_queue_properties queue_bits;
static cl_ulong device_ns = 1ULL << 60;
static int events_alive, most_alive, waits;

static cl_int answer(const void *known, size_t known_size, void *value, size_t *size) {
    if (value)
        memcpy(value, known, known_size);
    if (size)
        *size = known_size;
    return CL_SUCCESS;
}

static cl_int answer_text(const char *text, void *value, size_t *size) {
    return answer(text, strlen(text) + 1, value, size);
}

static void *made(cl_int *status) {
    if (status)
        *status = CL_SUCCESS;
    return &thing;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void *value, size_t *size) {
    return answer_text(name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "MOCK", value, size);
}

static cl_int devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *found, cl_uint *count) {
    if (found)
        *found = made(NULL);
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *size) {
    return answer_text("Planted", value, size);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count, const cl_device_id *list,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *status) {
    return made(status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties bits,
                                     cl_int *status) {
    queue_bits = bits;
    return made(status);
}

static cl_int queue_info(cl_command_queue queue, cl_command_queue_info name, size_t room, void *value, size_t *size) {
    return name == CL_QUEUE_DEVICE ? answer(&(void *){&thing}, sizeof(void *), value, size)
                                   : answer(&queue_bits, sizeof queue_bits, value, size);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                 cl_int *status) {
    return made(status);
}

static void (*notify_built)(cl_program, void *);

static void *build_slowly(void *data) {
    usleep(50000);
    notify_built(made(NULL), data);
    return NULL;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *list, const char *options,
                    void (*notify)(cl_program, void *), void *data) {
    pthread_t builder;
    notify_built = notify;
    if (notify && pthread_create(&builder, NULL, build_slowly, data) == 0)
        pthread_detach(builder);
    return CL_SUCCESS;
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status) {
    return made(status);
}

static cl_int kernel_info(cl_kernel kernel, cl_kernel_info name, size_t room, void *value, size_t *size) {
    return answer_text("planted", value, size);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset, const size_t *items,
                     const size_t *local, cl_uint count, const cl_event *list, cl_event *event) {
    cl_ulong start = device_ns;
    device_ns += *items * 1000;
    if (!event)
        return CL_SUCCESS;
    if (!(*event = malloc(sizeof **event)))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int state = *items == 13 ? CL_OUT_OF_RESOURCES : *items == 14 ? CL_RUNNING : CL_COMPLETE;
    **event = (struct _cl_event){&table, 1, state, start, device_ns};
    most_alive += ++events_alive > most_alive;
    return CL_SUCCESS;
}

static cl_int event_info(cl_event event, cl_event_info name, size_t room, void *value, size_t *size) {
    return answer(&event->state, sizeof event->state, value, size);
}

static cl_int profiling_info(cl_event event, cl_profiling_info name, size_t room, void *value, size_t *size) {
    if (!(queue_bits & CL_QUEUE_PROFILING_ENABLE) || event->state != CL_COMPLETE)
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return answer(name == CL_PROFILING_COMMAND_END ? &event->end : &event->start, sizeof(cl_ulong), value, size);
}

static cl_int retain_event(cl_event event) {
    event->references++;
    return CL_SUCCESS;
}

static cl_int release_event(cl_event event) {
    if (--event->references == 0) {
        events_alive--;
        free(event);
    }
    return CL_SUCCESS;
}

static cl_int finish(cl_command_queue queue) {
    waits++;
    return CL_SUCCESS;
}

static cl_int wait_for_events(cl_uint count, const cl_event *list) {
    return finish(NULL);
}

static cl_int platforms(cl_uint room, cl_platform_id *found, cl_uint *count) {
    table = (cl_icd_dispatch){.clGetPlatformInfo = platform_info,
                              .clGetDeviceIDs = devices,
                              .clGetDeviceInfo = device_info,
                              .clCreateContext = create_context,
                              .clCreateCommandQueue = create_queue,
                              .clGetCommandQueueInfo = queue_info,
                              .clCreateProgramWithSource = create_program,
                              .clBuildProgram = build,
                              .clCreateKernel = create_kernel,
                              .clGetKernelInfo = kernel_info,
                              .clEnqueueNDRangeKernel = launch,
                              .clGetEventInfo = event_info,
                              .clGetEventProfilingInfo = profiling_info,
                              .clRetainEvent = retain_event,
                              .clReleaseEvent = release_event,
                              .clFinish = finish,
                              .clFlush = finish,
                              .clWaitForEvents = wait_for_events};
    return devices(NULL, 0, room, (cl_device_id *)found, count);
}

EXPORT void *clGetExtensionFunctionAddress(const char *name) {
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)platforms
           : strcmp(name, "clGetPlatformInfo") == 0    ? (void *)platform_info
                                                       : NULL;
}

__attribute__((destructor)) static void report(void) {
    printf("alive %d most %d waits %d\n", events_alive, most_alive, waits);
}
// NOLINTEND(misc-unused-parameters)
