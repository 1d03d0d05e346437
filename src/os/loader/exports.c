#include "os/loader/exports.h"

#include "os/loader/dynamic.h"

#include <dlfcn.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden"))); // NOLINT

bool program_exports(const char *name) {
    return dynamic_find_function(_r_debug.r_map, name, "");
}

/* The symbols lie in the first segment, with the headers. */
static bool protect_symbols(int protection) {
    const ElfW(Phdr) *segment = (const ElfW(Phdr) *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
    while (segment->p_type != PT_LOAD)
        segment++;
    return syscall(SYS_mprotect, &__ehdr_start, segment->p_memsz,
                   protection | (segment->p_flags & PF_X ? PROT_EXEC : 0)) == 0;
}

/* The loader passes over a symbol whose value is 0. */
void exports_withdraw(const char *const *names, size_t count) {
    const struct link_map self = {.l_addr = (uintptr_t)&__ehdr_start, .l_ld = _DYNAMIC};
    if (!count || !protect_symbols(PROT_READ | PROT_WRITE))
        return;
    for (size_t i = 0; i < count; i++) {
        void *function = dynamic_find_function(&self, names[i], ""), *symbol = NULL;
        if (function && dladdr1(function, &(Dl_info){0}, &symbol, RTLD_DL_SYMENT) && symbol)
            ((ElfW(Sym) *)symbol)->st_value = 0;
    }
    protect_symbols(PROT_READ);
}
