/*
 * enqueue plain|profiled launches an empty kernel in batches. It prints the nanoseconds per launch that the host's
 * thread spent in the enqueue calls, and on the CPU in all, in the median batch. `profiled` does by hand the least that
 * it takes to time each launch.
 */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { BATCH = 200, ROUNDS = 101 };

static double now_ns(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static int compare(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) - (*(const double *)left < *(const double *)right);
}

static double median(double *times) {
    qsort(times, ROUNDS, sizeof *times, compare);
    return times[ROUNDS / 2] / BATCH;
}

static void read_events(const cl_event *events) {
    for (size_t i = 0; i < BATCH; i++) {
        cl_ulong time = 0;
        clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_START, sizeof time, &time, NULL);
        clGetEventProfilingInfo(events[i], CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
        clReleaseEvent(events[i]);
    }
}

int main(int count, char **arguments) {
    bool profiles = count == 2 && strcmp(arguments[1], "profiled") == 0;
    const char *source = "kernel void nothing(int unused) {}";
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, profiles ? CL_QUEUE_PROFILING_ENABLE : 0, 0};
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, properties, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 0, NULL, NULL, NULL, NULL) != CL_SUCCESS)
        return 1;
    cl_kernel kernel = clCreateKernel(program, "nothing", NULL);
    clSetKernelArg(kernel, 0, sizeof count, &count);

    double enqueuing[ROUNDS], busy[ROUNDS];
    cl_event events[BATCH];
    for (size_t round = 0; round < ROUNDS; round++) {
        /* The device waits, or its threads' contention for the queue would drown the difference. */
        cl_event gate = clCreateUserEvent(context, NULL);
        clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL);
        double cpu = now_ns(CLOCK_THREAD_CPUTIME_ID), start = now_ns(CLOCK_MONOTONIC);
        for (size_t i = 0; i < BATCH; i++)
            if (clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){1}, NULL, 0, NULL,
                                       profiles ? &events[i] : NULL))
                return 1;
        enqueuing[round] = now_ns(CLOCK_MONOTONIC) - start;
        clSetUserEventStatus(gate, CL_COMPLETE);
        clFinish(queue);
        if (profiles)
            read_events(events);
        busy[round] = now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu;
        clReleaseEvent(gate);
    }
    printf("%f %f\n", median(enqueuing), median(busy));
    return 0;
}
