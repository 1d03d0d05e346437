/* It has no OpenMP itself. It loads each library with RTLD_LOCAL, or with RTLD_GLOBAL after a +, then runs all twice.
 */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv) {
    void *libraries[8] = {NULL};
    for (int i = 1; i < argc; i++) {
        int is_global = *argv[i] == '+';
        libraries[i] = dlopen(argv[i] + is_global, RTLD_LAZY | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
    }
    for (int round = 0; round < 2; round++) {
        for (int i = 1; i < argc; i++) {
            ((void (*)(void))dlsym(libraries[i], "work"))();
            ((void (*)(void))dlsym(libraries[i], "finish"))();
        }
    }
    return 0;
}
