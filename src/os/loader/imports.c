#include "os/loader/imports.h"

#include "os/loader/dynamic.h"
#include "os/loader/modules.h"
#include "os/loader/stand_in.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));                         // NOLINT
extern void __sanitizer_set_report_path(const char *) __attribute__((weak, visibility("default"))); // NOLINT

/* The loader has made the table of addresses read-only. Even `mprotect` may be the program's. */
static bool protect_table(uintptr_t bias, int protection) {
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)((const char *)&__ehdr_start + __ehdr_start.e_phoff);
    uintptr_t page_mask = ~(getauxval(AT_PAGESZ) - 1);
    for (const ElfW(Phdr) *segment = segments; segment < segments + __ehdr_start.e_phnum; segment++) {
        uintptr_t start = (bias + segment->p_vaddr) & page_mask;
        uintptr_t end = (bias + segment->p_vaddr + segment->p_memsz) & page_mask;
        if (segment->p_type == PT_GNU_RELRO)
            return syscall(SYS_mprotect, start, end - start, protection) == 0;
    }
    return true;
}

/* libc hands out memory from the program's allocator, so the module has to use that too. */
static bool is_captured(const struct dynamic_import *import) {
    struct loaded_module owner;
    return import->is_function && module_at((uintptr_t)import->target, &owner) && !*owner.name &&
           !strstr(import->name, "alloc") && strcmp(import->name, "free") != 0;
}

void imports_bypass_program(void) {
    /* A sanitizer's stand-ins lie in the program, and have to see every call. */
    if (__sanitizer_set_report_path || stand_in_follows_libc())
        return;
    struct link_map self = {.l_addr = (uintptr_t)&__ehdr_start, .l_ld = _DYNAMIC};
    size_t cursor = 0;
    for (struct dynamic_import import; dynamic_next_import(&self, &cursor, &import);) {
        void *next = is_captured(&import) ? stand_in_real_dlsym()(RTLD_NEXT, import.name) : NULL;
        if (next && protect_table(self.l_addr, PROT_READ | PROT_WRITE)) {
            memcpy(import.slot, &next, sizeof next);
            protect_table(self.l_addr, PROT_READ);
        }
    }
}
