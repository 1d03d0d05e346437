#include "os/loader/modules.h"

#include "os/loader/newer_system.h"
#include "os/this_thread.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct module_search {
    uintptr_t address;
    struct loaded_module *module;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    const struct module_search *search = context;
    struct loaded_module module = {object->dlpi_name, object->dlpi_addr, 0};
    bool holds = false;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        holds |= segment->p_type == PT_LOAD && search->address - start < segment->p_memsz;
        if (segment->p_type == PT_GNU_EH_FRAME)
            module.unwind_table = start;
    }
    if (holds)
        *search->module = module;
    return holds;
}

bool module_lookup_is_lock_free(void) {
    return CAN_FIND_OBJECTS;
}

/* In a forked child, dl_iterate_phdr waits for ever if another thread was in it at the fork. */
bool module_at(uintptr_t address, struct loaded_module *module) {
    if (!CAN_FIND_OBJECTS)
        return dl_iterate_phdr(search_object, &(struct module_search){address, module});
    struct dl_find_object found;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up
    if (!find_object((void *)address, &found))
        return false;
    *module = (struct loaded_module){found.dlfo_link_map->l_name, found.dlfo_link_map->l_addr,
                                     (uintptr_t)found.dlfo_eh_frame};
    return true;
}

struct loaded_module module_self(void) {
    struct loaded_module self = {.name = ""};
    module_at((uintptr_t)module_self, &self);
    return self;
}

/* A library that was opened by a relative path is lost after chdir, so then the kernel is asked. */
static bool find_mapped_file(uintptr_t address, char path[static PATH_MAX]) {
    FILE *maps = fopen(SELF_FILE("maps"), "re");
    bool found = false;
    for (char line[PATH_MAX + 128]; maps && !found && fgets(line, sizeof line, maps);) {
        char *rest = NULL, *file = strchr(line, '/');
        found = file && strtoull(line, &rest, 16) <= address && address < strtoull(rest + 1, NULL, 16);
        if (found)
            snprintf(path, PATH_MAX, "%.*s", (int)strcspn(file, "\n"), file);
    }
    if (maps)
        fclose(maps);
    return found;
}

bool module_write_path(const struct loaded_module *module, uintptr_t address, char path[static PATH_MAX]) {
    const char *given = *module->name ? module->name : SELF_FILE("exe");
    bool is_known = *given == '/' ? realpath(given, path) != NULL : find_mapped_file(address, path);
    if (!is_known)
        snprintf(path, PATH_MAX, "%s", given);
    return is_known;
}

bool module_find_file(const char *folder, const char *file, char path[static PATH_MAX]) {
    struct loaded_module self = module_self();
    char wanted[PATH_MAX];
    if (!module_write_path(&self, (uintptr_t)module_self, wanted))
        return false;
    char *name = strrchr(wanted, '/');
    size_t room = (size_t)(wanted + sizeof wanted - name);
    return (size_t)snprintf(name, room, "/%s/%s", folder, file) < room && realpath(wanted, path);
}

/* The loader splits its lists at spaces and colons, and expands $LIB and the like, with no way to escape them. */
static bool avoid_characters(char path[static PATH_MAX], const char *characters, FILE **held) {
    if (!strpbrk(path, characters))
        return true;
    if (!(*held = fopen(path, "re")))
        return false;
    snprintf(path, PATH_MAX, "/proc/%ld/fd/%d", (long)this_thread_id(), fileno(*held));
    return true;
}

bool module_prepare_for_list(char path[static PATH_MAX], FILE **held) {
    return avoid_characters(path, " :$", held);
}

void *module_load_symbol(const char *path, const char *symbol) {
    char usable[PATH_MAX];
    FILE *held = NULL;
    snprintf(usable, sizeof usable, "%s", path);
    void *library = avoid_characters(usable, "$", &held) ? dlopen(usable, RTLD_LAZY) : NULL;
    if (held)
        fclose(held);
    return library ? dlsym(library, symbol) : NULL;
}
