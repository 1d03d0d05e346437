/* What the dynamic loader answers a program that has no OpenCL, until it loads the library in its first argument. */
#include <dlfcn.h>
#include <stdio.h>

extern int clFinish(void *queue) __attribute__((weak));

int main(int argc, char **argv) {
    printf("weak %d\n", clFinish != NULL);
    printf("default %d\n", dlsym(RTLD_DEFAULT, "clFinish") != NULL);
    printf("error %d\n", dlerror() != NULL);
    printf("next %d\n", dlsym(RTLD_NEXT, "puts") == (void *)puts);
    for (int i = 0; argc > 1 && i < 2; i++) {
        void *library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
        int (*finish)(void *) = (int (*)(void *))dlsym(library, "clFinish");
        printf("error %d\n", dlerror() != NULL);
        printf("finish %d\n", finish(NULL));
        printf("main %d\n", ((int (*)(void))dlsym(library, "main"))());
        dlclose(library);
    }
    return 0;
}
