/*
 * For a loader that has no layers, such as NVIDIA's, the preloaded module stands in for the loader's entry points.
 * Where the loader did take the layer, they go straight on to the loader, so that nothing is counted twice.
 */
#include "os/loader/stand_in.h"
#include "record/probe.h"
#include "taps/opencl/layer.h"

#include <string.h>

// clang-format off
/* The functions that the layer takes, with the version that every loader gives them. */
#define TAKEN(X) \
    X(clBuildProgram, "1.0") X(clCreateCommandQueue, "1.0") X(clEnqueueCopyBuffer, "1.0") \
    X(clEnqueueCopyBufferToImage, "1.0") X(clEnqueueCopyImage, "1.0") X(clEnqueueCopyImageToBuffer, "1.0") \
    X(clEnqueueMapBuffer, "1.0") X(clEnqueueMapImage, "1.0") X(clEnqueueNDRangeKernel, "1.0") \
    X(clEnqueueNativeKernel, "1.0") X(clEnqueueReadBuffer, "1.0") X(clEnqueueReadImage, "1.0") \
    X(clEnqueueTask, "1.0") X(clEnqueueUnmapMemObject, "1.0") X(clEnqueueWriteBuffer, "1.0") \
    X(clEnqueueWriteImage, "1.0") X(clFinish, "1.0") X(clGetCommandQueueInfo, "1.0") \
    X(clGetEventProfilingInfo, "1.0") X(clReleaseCommandQueue, "1.0") X(clReleaseContext, "1.0") \
    X(clWaitForEvents, "1.0") X(clEnqueueCopyBufferRect, "1.1") X(clEnqueueReadBufferRect, "1.1") \
    X(clEnqueueWriteBufferRect, "1.1") X(clCompileProgram, "1.2") X(clEnqueueFillBuffer, "1.2") \
    X(clEnqueueFillImage, "1.2") X(clEnqueueMigrateMemObjects, "1.2") X(clLinkProgram, "1.2") \
    X(clCreateCommandQueueWithProperties, "2.0") X(clEnqueueSVMMap, "2.0") X(clEnqueueSVMMemFill, "2.0") \
    X(clEnqueueSVMMemcpy, "2.0") X(clEnqueueSVMUnmap, "2.0") X(clEnqueueSVMMigrateMem, "2.1")
/* The others that it calls. */
#define CALLED(X) \
    X(clGetDeviceInfo,) X(clGetEventInfo,) X(clGetImageInfo,) X(clGetKernelInfo,) X(clReleaseEvent,) X(clRetainEvent,)
// clang-format on

#define AS_NAME(function, version) #function "\0"
#define AS_SLOT(function, version) offsetof(cl_icd_dispatch, function) / sizeof(void *),
#define AS_STAND_IN(function, version) STAND_IN(function, "OPENCL_" version)

static const char names[] = TAKEN(AS_NAME) CALLED(AS_NAME);
static const uint8_t slots[] = {TAKEN(AS_SLOT) CALLED(AS_SLOT)};
enum { TAKEN_COUNT = sizeof((uint8_t[]){TAKEN(AS_SLOT)}) };

static union {
    cl_icd_dispatch table;
    void *functions[sizeof(cl_icd_dispatch) / sizeof(void *)];
} loader;

/* It takes no lock, because the caller may hold the dynamic loader's. Threads that race here find the same. */
static bool find_loader(void) {
    static bool is_found;
    if (LOAD(is_found))
        return true;
    void *library = stand_in_find_library("clGetPlatformIDs", "OPENCL_1.0");
    const char *name = names;
    for (size_t i = 0; library && i < COUNT_OF(slots); i++, name += strlen(name) + 1) {
        /* Another preloaded library keeps the calls that it would have had. */
        void *function = stand_in_real_dlsym()(RTLD_NEXT, name);
        STORE(loader.functions[slots[i]], function ? function : stand_in_real_dlsym()(library, name));
    }
    dlerror();
    if (library)
        STORE(is_found, true);
    return library;
}

/* These functions all need an object, so by the first call the loader has started, and has taken the layer or not. */
__attribute__((used)) void *entry_point_route(unsigned index) {
    static void *const *routes;
    if (UNLIKELY(!LOAD(routes))) {
        const cl_icd_dispatch *layer = find_loader() ? layer_put_before(&loader.table, sizeof loader.table) : NULL;
        STORE(routes, layer ? (void *const *)layer : loader.functions);
    }
    return LOAD(routes)[slots[index]];
}

extern char entry_points[] __attribute__((visibility("hidden")));
DEFINE_STAND_INS(entry_points, entry_point_route, TAKEN(AS_STAND_IN));

/* NULL unless the program asks for a function of the loader's that the layer takes. */
static void *find_entry_point(void *library, const char *symbol) {
    const char *name = names;
    for (size_t i = 0; i < TAKEN_COUNT; i++, name += strlen(name) + 1) {
        void *asked = strcmp(name, symbol) == 0 ? stand_in_real_dlsym()(library, symbol) : NULL;
        if (asked && find_loader() && asked == LOAD(loader.functions[slots[i]]))
            return entry_points + i * STAND_IN_SIZE;
    }
    return NULL;
}

__attribute__((used, no_sanitize("address", "thread"))) symbol_finder *entry_point_choose_dlsym(void *library,
                                                                                                const char *symbol) {
    bool may_be_taken = library != RTLD_NEXT && symbol[0] == 'c' && symbol[1] == 'l';
    return may_be_taken && find_entry_point(library, symbol) ? find_entry_point : stand_in_real_dlsym();
}

DEFINE_DLSYM(entry_point_choose_dlsym);
