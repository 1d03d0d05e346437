/* Finds OpenCL with dlopen and dlsym, and writes 4,096 bytes. */
#include <CL/cl.h>
#include <dlfcn.h>

#define CALL(function) ((__typeof__(function) *)dlsym(library, #function))

int main(void) {
    static const char bytes[4096];
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    if (!library || CALL(clGetPlatformIDs)(1, &platform, NULL) != CL_SUCCESS)
        return 3;
    CALL(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = CALL(clCreateContext)(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = CALL(clCreateCommandQueue)(context, device, 0, NULL);
    cl_mem buffer = CALL(clCreateBuffer)(context, CL_MEM_READ_WRITE, sizeof bytes, NULL, NULL);
    cl_int status = CALL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, 0, sizeof bytes, bytes, 0, NULL, NULL);
    CALL(clReleaseMemObject)(buffer);
    CALL(clReleaseCommandQueue)(queue);
    CALL(clReleaseContext)(context);
    return status || dlclose(library);
}
