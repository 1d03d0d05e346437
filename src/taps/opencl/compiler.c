/* clBuildProgram, clCompileProgram and clLinkProgram. Given a callback, each may return before its work is done. */
#include "taps/opencl/rows.h"

#include <pthread.h>
#include <stdlib.h>

typedef void CL_CALLBACK build_callback(cl_program program, void *data);

struct build {
    const char *name;
    struct host_call call;
    build_callback *notify; /* the program's own */
    void *data;
    pthread_t caller;
    bool has_returned, is_recorded;
    uint32_t owners; /* the call and the callback */
};

static const struct probe_name *zone_name(const char *text) {
    return probe_zone_name(&(struct probe_zone_spec){.text = text});
}

static void release(struct build *build, uint32_t owners) {
    if (__atomic_sub_fetch(&build->owners, owners, __ATOMIC_ACQ_REL) == 0)
        free(build);
}

/* Only now is it known whether the calling thread did the work. */
static void record(struct build *build, bool was_on_caller) {
    if (__atomic_exchange_n(&build->is_recorded, true, __ATOMIC_ACQ_REL))
        return;
    if (was_on_caller) {
        host_call_open(&build->call, GROUP_COMPILE, zone_name(build->name));
        host_call_close(&build->call);
    } else {
        uint64_t end = stint_now();
        struct work work = {GROUP_COMPILE, .name = span_name(build->name)};
        track_add(track_of(NULL), build->call.context, &work, build->call.start, end);
    }
}

static void CL_CALLBACK on_built(cl_program program, void *data) {
    struct build *build = data;
    record(build, pthread_equal(build->caller, pthread_self()) && !LOAD(build->has_returned));
    build_callback *notify = build->notify;
    data = build->data;
    release(build, 1);
    notify(program, data);
}

struct compilation {
    struct host_call call;
    struct build *build; /* NULL without a callback */
};

/* Puts the tap's callback in the place of the program's. */
static struct compilation compilation_begin(const char *name, build_callback **notify, void **data) {
    probe_announce("opencl");
    struct host_call call = host_call_now();
    struct build *build = *notify && call.thread ? malloc(sizeof *build) : NULL;
    if (!build) {
        host_call_open(&call, GROUP_COMPILE, zone_name(name));
        return (struct compilation){call, NULL};
    }
    *build = (struct build){name, call, *notify, *data, pthread_self(), .owners = 2};
    *notify = on_built;
    *data = build;
    return (struct compilation){call, build};
}

static void compilation_end(struct compilation *compilation, cl_int status) {
    struct build *build = compilation->build;
    if (!build) {
        host_call_close(&compilation->call);
        return;
    }
    STORE(build->has_returned, true);
    /* A call that was refused began no build, so there will be no callback. After a failed build there is one. */
    bool has_begun = status == CL_SUCCESS || status == CL_BUILD_PROGRAM_FAILURE ||
                     status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE;
    bool is_refused = !has_begun && !LOAD(build->is_recorded);
    if (status != CL_SUCCESS)
        record(build, true);
    release(build, is_refused ? 2 : 1);
}

static cl_int CL_API_CALL build_program(cl_program program, cl_uint device_count, const cl_device_id *devices,
                                        const char *options, build_callback *notify, void *data) {
    struct compilation compilation = compilation_begin("clBuildProgram", &notify, &data);
    cl_int status = next.clBuildProgram(program, device_count, devices, options, notify, data);
    compilation_end(&compilation, status);
    return status;
}

static cl_int CL_API_CALL compile_program(cl_program program, cl_uint device_count, const cl_device_id *devices,
                                          const char *options, cl_uint header_count, const cl_program *headers,
                                          const char **header_names, build_callback *notify, void *data) {
    struct compilation compilation = compilation_begin("clCompileProgram", &notify, &data);
    cl_int status = next.clCompileProgram(program, device_count, devices, options, header_count, headers, header_names,
                                          notify, data);
    compilation_end(&compilation, status);
    return status;
}

static cl_program CL_API_CALL link_program(cl_context context, cl_uint device_count, const cl_device_id *devices,
                                           const char *options, cl_uint input_count, const cl_program *inputs,
                                           build_callback *notify, void *data, cl_int *status) {
    struct compilation compilation = compilation_begin("clLinkProgram", &notify, &data);
    cl_int own_status = CL_SUCCESS;
    status = status ? status : &own_status;
    cl_program program =
        next.clLinkProgram(context, device_count, devices, options, input_count, inputs, notify, data, status);
    compilation_end(&compilation, *status);
    return program;
}

void compiler_install(cl_icd_dispatch *layer) {
    layer->clBuildProgram = build_program;
    layer->clCompileProgram = compile_program;
    layer->clLinkProgram = link_program;
}
