/*
 * The tap is a layer of the OpenCL loader, which sends it every call, however the program found the function. Where the
 * loader has no layers, entry_points.c sends the calls instead.
 *
 * No lock of the tap's is held during a call of the driver, which may hold its own while it runs a callback of the
 * program's.
 */
#ifndef STINT_TAPS_OPENCL_LAYER_H
#define STINT_TAPS_OPENCL_LAYER_H

#include <CL/cl_icd.h>

/* The next layer, or the driver. */
extern cl_icd_dispatch next;

/* Makes the first `size` bytes of `target` the `next`, and gives the layer's functions. There is one `next`, so once it
 * is taken any other target gets NULL. */
const cl_icd_dispatch *layer_put_before(const cl_icd_dispatch *target, size_t size);

/* Each puts its own functions into the table. */
void compiler_install(cl_icd_dispatch *layer);
void queues_install(cl_icd_dispatch *layer);
void commands_install(cl_icd_dispatch *layer);

/* Answers a query as all clGet…Info functions do. */
cl_int layer_answer(const void *answer, size_t answer_size, size_t size, void *value, size_t *size_out);

#endif
