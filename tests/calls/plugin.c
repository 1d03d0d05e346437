/* It is opened with RTLD_LOCAL, so only its own dlsym finds its functions without a handle. */
#include "library.h"

#include <dlfcn.h>

#pragma GCC visibility push(default)

static unary *copied;

__attribute__((constructor)) static void start(void) {
    copied = lib_add;
    lib_outer(0);
}

int plugin_work(int number) {
    return lib_is_add(copied) ? lib_chosen(number) : -1;
}

int plugin_find_self(int number) {
    unary *found = (unary *)dlsym(RTLD_DEFAULT, "plugin_work"), *next = (unary *)dlsym(RTLD_NEXT, "plugin_work");
    return found == plugin_work && !next ? found(number) : -1;
}

/* Nothing defines it, so the plugin can only be bound lazily. */
int lib_missing(void);

int plugin_never_called(void) {
    return lib_missing();
}
