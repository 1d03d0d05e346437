#include "os/loader/stand_in.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>

#ifdef __x86_64__
#define FIRST_GLIBC "GLIBC_2.2.5"
#else
#define FIRST_GLIBC "GLIBC_2.17"
#endif

__attribute__((no_sanitize("address", "thread"))) symbol_finder *stand_in_real_dlsym(void) {
    static symbol_finder *real;
    if (!__atomic_load_n(&real, __ATOMIC_RELAXED))
        __atomic_store_n(&real, (symbol_finder *)dlvsym(RTLD_NEXT, "dlsym", FIRST_GLIBC), __ATOMIC_RELAXED);
    return __atomic_load_n(&real, __ATOMIC_RELAXED);
}

struct nth_library {
    size_t to_skip;
    char name[PATH_MAX];
};

static int copy_nth_name(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct nth_library *nth = context;
    return nth->to_skip-- == 0 && snprintf(nth->name, sizeof nth->name, "%s", object->dlpi_name) >= 0;
}

/* dlopen inside dl_iterate_phdr could deadlock with another thread's, so the names are fetched one at a time. */
void *stand_in_find_library(const char *symbol, const char *version) {
    struct nth_library nth;
    for (size_t index = 1; nth.to_skip = index, dl_iterate_phdr(copy_nth_name, &nth); index++) {
        void *library = dlopen(nth.name, RTLD_LAZY | RTLD_NOLOAD);
        if (library && dlvsym(library, symbol, version))
            return library;
        if (library)
            dlclose(library);
    }
    return NULL;
}
