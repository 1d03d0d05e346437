/* kernels SCENE: OpenCL programs with planted counts and sizes. They print all that OpenCL answers them. */
#include <CL/cl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <stint/stint.h>

#define SHOW(call) printf("%s = %ld\n", #call, (long)(call))

enum { ITEMS = 1024, BYTES = ITEMS * sizeof(int) };

static const char *source = "kernel void twice(global int *x) { x[get_global_id(0)] *= 2; }\n"
                            "kernel void plus(global int *x) { x[get_global_id(0)] += 1; }\n";
static cl_device_id device;
static cl_context context;
static int numbers[ITEMS];
static sem_t built;

static cl_program program_of(const char *text) {
    return clCreateProgramWithSource(context, 1, &text, NULL, NULL);
}

static cl_mem new_buffer(void) {
    return clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
}

static cl_kernel kernel_on(cl_program program, const char *name, cl_mem buffer) {
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    if (buffer)
        clSetKernelArg(kernel, 0, sizeof buffer, &buffer);
    return kernel;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event *event) {
    return clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, event);
}

static void steps(void) {
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    cl_program program = program_of(source);
    SHOW(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_mem buffer = new_buffer();
    SHOW(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, numbers, 0, NULL, NULL));
    for (int i = 0; i < 8; i++) {
        STINT_ZONE("step");
        cl_kernel kernel = kernel_on(program, i < 5 ? "plus" : "twice", buffer);
        SHOW(launch(queue, kernel, ITEMS, NULL));
        clReleaseKernel(kernel);
    }
    SHOW(clFinish(queue));
    SHOW(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BYTES / 2, numbers, 0, NULL, NULL));
    SHOW(numbers[0]);
}

static void transfers(void) {
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_mem one = new_buffer(), other = new_buffer();
    cl_mem image = clCreateImage(
        context, CL_MEM_READ_WRITE, &(cl_image_format){CL_RGBA, CL_UNORM_INT8},
        &(cl_image_desc){.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 8}, NULL, NULL);
    const size_t origin[3] = {0}, region[3] = {8, 4, 1};
    SHOW(clEnqueueFillBuffer(queue, one, &(int){7}, sizeof(int), 0, BYTES, 0, NULL, NULL));
    SHOW(clEnqueueCopyBuffer(queue, one, other, 0, 0, 1000, 0, NULL, NULL));
    SHOW(clEnqueueWriteImage(queue, image, CL_FALSE, origin, region, 0, 0, numbers, 0, NULL, NULL));
    SHOW(clEnqueueReadBufferRect(queue, other, CL_TRUE, origin, origin, region, 0, 0, 0, 0, numbers, 0, NULL, NULL));
    int *mapped = clEnqueueMapBuffer(queue, other, CL_TRUE, CL_MAP_READ, 0, 400, 0, NULL, NULL, NULL);
    SHOW(mapped[99]);
    cl_event event = NULL;
    SHOW(clEnqueueUnmapMemObject(queue, other, mapped, 0, NULL, &event));
    SHOW(clWaitForEvents(1, &event));
}

static void CL_CALLBACK on_built(cl_program program, void *data) {
    (void)program;
    STINT_ZONE("callback");
    sem_post(data);
}

static void builds(void) {
    SHOW(clBuildProgram(program_of(source), 0, NULL, NULL, on_built, &built));
    sem_wait(&built);
    cl_program part = program_of(source);
    SHOW(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
    SHOW(clLinkProgram(context, 0, NULL, NULL, 1, &part, NULL, NULL, NULL) != NULL);
    SHOW(clBuildProgram(program_of("nonsense"), 0, NULL, NULL, on_built, &built));
    SHOW(clBuildProgram(part, 0, NULL, NULL, NULL, &built));
    SHOW(clBuildProgram(part, 1, NULL, NULL, on_built, &built));
}

static void question(cl_command_queue queue) {
    cl_ulong answers[8] = {0};
    size_t size = 0;
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof answers, answers, NULL));
    SHOW(answers[0]);
    SHOW(clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, sizeof answers, answers, &size));
    for (size_t i = 0; i < size / sizeof *answers; i++)
        SHOW(answers[i]);
    cl_event event = NULL;
    cl_mem buffer = new_buffer();
    SHOW(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 2 * BYTES, numbers, 0, NULL, &event));
    SHOW(event == NULL);
    SHOW(clEnqueueReadBufferRect(queue, buffer, CL_TRUE, NULL, NULL, NULL, 0, 0, 0, 0, numbers, 0, NULL, NULL));
    SHOW(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, BYTES, BYTES, 0, NULL, NULL, NULL) == NULL);
    SHOW(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BYTES, numbers, 0, NULL, &event));
    SHOW(clWaitForEvents(1, &event));
    SHOW(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof *answers, answers, NULL));
    SHOW(clReleaseEvent(event));
    SHOW(clReleaseCommandQueue(queue));
}

static void questions(void) {
    const cl_queue_properties lists[][3] = {{0},
                                            {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0},
                                            {CL_QUEUE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 0}};
    question(clCreateCommandQueue(context, device, 0, NULL));
    question(clCreateCommandQueue(context, device, CL_QUEUE_PROFILING_ENABLE, NULL));
    question(clCreateCommandQueueWithProperties(context, device, NULL, NULL));
    for (size_t i = 0; i < 3; i++)
        question(clCreateCommandQueueWithProperties(context, device, lists[i], NULL));
    cl_int status = 0;
    SHOW(clCreateCommandQueueWithProperties(context, device, (cl_queue_properties[]){1, 1, 0}, &status) == NULL);
    SHOW(status);
    SHOW(clFinish(NULL));
}

static void CL_CALLBACK doze(void *unused) {
    (void)unused;
    usleep(40000);
}

/* The gate opens only after the first wait, so a tap that waited for the first kernel would hang. */
static void gated(void) {
    cl_command_queue held = clCreateCommandQueue(context, device, 0, NULL);
    cl_event gate = clCreateUserEvent(context, NULL);
    STINT_ZONE("gated");
    SHOW(clEnqueueNativeKernel(held, doze, NULL, 0, 0, NULL, NULL, 1, &gate, NULL));
    SHOW(clFinish(clCreateCommandQueue(context, device, 0, NULL)));
    SHOW(clSetUserEventStatus(gate, CL_COMPLETE));
    SHOW(clFinish(held));
}

static void *write_often(void *queue) {
    cl_mem buffer = new_buffer();
    for (int i = 0; i < 500; i++)
        clEnqueueWriteBuffer(queue, buffer, i % 50 == 49, 0, 8, numbers, 0, NULL, NULL);
    return NULL;
}

static void threads(void) {
    cl_command_queue queues[] = {clCreateCommandQueue(context, device, 0, NULL),
                                 clCreateCommandQueue(context, device, 0, NULL)};
    pthread_t workers[4];
    for (size_t i = 0; i < 4; i++)
        pthread_create(&workers[i], NULL, write_often, queues[i % 2]);
    for (size_t i = 0; i < 4; i++)
        pthread_join(workers[i], NULL);
}

/* For driver.c. The program never waits, and after its first launch come 10,000 of 100 µs. */
static void plant(cl_command_queue_properties bits, size_t first_items) {
    STINT_ZONE("outer");
    cl_command_queue queue = clCreateCommandQueue(context, device, bits, NULL);
    cl_program program = program_of(source);
    clBuildProgram(program, 0, NULL, NULL, on_built, &built);
    sem_wait(&built);
    cl_kernel kernel = kernel_on(program, "planted", NULL);
    cl_event event = NULL;
    launch(queue, kernel, first_items, &event);
    clReleaseEvent(event);
    for (int i = 0; i < 10000; i++)
        launch(queue, kernel, 100, NULL);
}

static void planted(void) {
    plant(0, 5000);
}

static void failing(void) {
    plant(0, 13);
}

static void stuck(void) {
    plant(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 14);
}

int main(int count, char **arguments) {
#define SCENE(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {SCENE(steps),   SCENE(transfers), SCENE(builds),  SCENE(questions), SCENE(gated),
                  SCENE(threads), SCENE(planted),   SCENE(failing), SCENE(stuck)};
    cl_platform_id platform = NULL;
    if (count != 2 || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS)
        return 3;
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    sem_init(&built, 0, 0);
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(scenes[i].name, arguments[1]) == 0)
            scenes[i].play();
    return 0;
}
