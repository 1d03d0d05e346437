/* The files that the dynamic loader has put into this process, and loading more. */
#ifndef STINT_OS_LOADER_MODULES_H
#define STINT_OS_LOADER_MODULES_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct loaded_module {
    const char *name;       /* as it was given to the loader, and empty for the program; it holds until dlclose */
    uintptr_t bias;         /* what the loader added to the file's addresses */
    uintptr_t unwind_table; /* its .eh_frame_hdr; 0 if it has none */
};

/* False if no module holds the address. */
bool module_at(uintptr_t address, struct loaded_module *module);
/* Whether a signal handler may call that, as it may where the process has glibc 2.35 or later. */
bool module_lookup_is_lock_free(void);
/* The module that this code is linked into. */
struct loaded_module module_self(void);
/* The real path of the module's file, given an address in it. If that is unknown it gives false, and another name. */
bool module_write_path(const struct loaded_module *module, uintptr_t address, char path[static PATH_MAX]);
/* The real path of `file` in `folder`, which is relative to that of module_self. False if there is no such file. */
bool module_find_file(const char *folder, const char *file, char path[static PATH_MAX]);

/* Loads a library for good, and gives one of its symbols or NULL. */
void *module_load_symbol(const char *path, const char *symbol);

/*
 * Changes `path`, if need be, into one that a child can have in a list such as LD_PRELOAD. That may hold only while
 * `*held` is open. False if the file cannot be opened.
 */
bool module_prepare_for_list(char path[static PATH_MAX], FILE **held);

#endif
