#include "taps/opencl/layer.h"

#include "record/probe.h"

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

/* The loader passes over the entries that are NULL, and over a layer that fails here. */
cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *count_out,
                   const cl_icd_dispatch **layer_out) {
    static cl_icd_dispatch layer;
    cl_uint known = sizeof layer / sizeof layer.clFinish;
    /* There is one `next`, so a second loader in the process goes without. */
    if (!target || !count_out || !layer_out || (next.clFinish && next.clFinish != target->clFinish) || !stint_now())
        return CL_INVALID_VALUE;
    *count_out = count < known ? count : known;
    memcpy(&next, target, *count_out * sizeof layer.clFinish);
    compiler_install(&layer);
    queues_install(&layer);
    commands_install(&layer);
    *layer_out = &layer;
    return CL_SUCCESS;
}
