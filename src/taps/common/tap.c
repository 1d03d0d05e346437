#include "common/tap.h"

#include "base/text.h"
#include "record/names.h"
#include "record/nodes.h"
#include "record/threads.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

struct owner_search {
    uintptr_t address, bias;
    const char *file;
};

#ifdef DLFO_EH_SEGMENT_TYPE
/* It takes no lock. In a forked child, dl_iterate_phdr waits for ever if another thread was in it at the fork. */
static bool find_owner(struct owner_search *search) {
    struct dl_find_object found;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up
    if (_dl_find_object((void *)search->address, &found) != 0)
        return false;
    search->bias = found.dlfo_link_map->l_addr;
    search->file = found.dlfo_link_map->l_name;
    return true;
}
#else /* before glibc 2.35 */
static int search_object(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    struct owner_search *search = context;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && search->address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            search->bias = object->dlpi_addr;
            search->file = object->dlpi_name;
            return 1;
        }
    }
    return 0;
}

static bool find_owner(struct owner_search *search) {
    return dl_iterate_phdr(search_object, search);
}
#endif

/* A library that was opened by a relative path is lost after chdir, so then the kernel is asked. */
static bool find_mapped_file(uintptr_t address, char path[static PATH_MAX]) {
    FILE *maps = fopen("/proc/self/maps", "re");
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

/* Each thread remembers its latest module, since functions come in thousands and mostly from one. */
static const struct name *module_of(const struct owner_search *owner) {
    static STINT_THREAD_LOCAL_ const struct name *latest;
    static STINT_THREAD_LOCAL_ uint64_t latest_key;
    const char *given = *owner->file ? owner->file : "/proc/self/exe";
    uint64_t key = hash_combine(hash_bytes(given, strlen(given)), owner->bias);
    if (latest && key == latest_key)
        return latest;
    char path[PATH_MAX];
    bool is_known = *given == '/' ? realpath(given, path) != NULL : find_mapped_file(owner->address, path);
    struct stat file = {0};
    stat(is_known ? path : given, &file);
    latest_key = key;
    return latest = name_intern(&(struct name_key){.text = is_known ? path : given, .address = module_stamp(&file)});
}

const struct name *tap_name_at(enum name_kind kind, const char *text, uintptr_t address, const char *remark) {
    int saved_errno = errno;
    struct owner_search owner = {.address = address};
    const struct name *module = find_owner(&owner) ? module_of(&owner) : name_of(KIND_TEXT, "memory");
    struct name_key place = {.text = remark ? remark : "", .detail = module, .address = address - owner.bias};
    const struct name *detail = module ? name_intern(&place) : NULL;
    errno = saved_errno;
    return detail ? name_intern(&(struct name_key){.kind = kind, .text = text ? text : "", .detail = detail}) : NULL;
}

static void leave_sign(enum tap tap, const char *remark) {
    struct thread *thread = thread_self();
    if (thread)
        node_child(thread, thread->root, name_intern(&(struct name_key){.text = remark, .address = tap}));
}

void tap_report_in(enum tap tap) {
    leave_sign(tap, "");
}

void tap_remark(enum tap tap, const char *format, ...) {
    int saved_errno = errno;
    struct text text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    leave_sign(tap, text_string(&text));
    text_finish(&text);
    errno = saved_errno;
}
