#include "taps/opencl/layer.h"

#include "record/probe.h"

#include <pthread.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

cl_icd_dispatch next;

cl_int layer_answer(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_out) {
    if (value && size < answer_size)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer, answer_size);
    if (size_out)
        *size_out = answer_size;
    return CL_SUCCESS;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_out) {
    static const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name == CL_LAYER_API_VERSION)
        return layer_answer(&version, sizeof version, size, value, size_out);
    return name == CL_LAYER_NAME ? layer_answer("stint", sizeof "stint", size, value, size_out) : CL_INVALID_VALUE;
}

const cl_icd_dispatch *layer_put_before(const cl_icd_dispatch *target, size_t size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static cl_icd_dispatch layer;
    if (!stint_now())
        return NULL;
    pthread_mutex_lock(&lock);
    if (!next.clFinish) {
        memcpy(&next, target, size);
        compiler_install(&layer);
        queues_install(&layer);
        commands_install(&layer);
    }
    pthread_mutex_unlock(&lock);
    return next.clFinish == target->clFinish ? &layer : NULL;
}

/* The loader passes over the entries that are NULL, and over a layer that fails here. */
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **layer_out) {
    cl_uint known = sizeof next / sizeof next.clFinish;
    if (!target || !count_out || !layer_out)
        return CL_INVALID_VALUE;
    *count_out = count < known ? count : known;
    *layer_out = layer_put_before(target, *count_out * sizeof next.clFinish);
    return *layer_out ? CL_SUCCESS : CL_INVALID_VALUE;
}
