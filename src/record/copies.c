#include "record/copies.h"

#include "record/recorder.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

#define QUOTED_TOKEN(token) #token
#define QUOTED(macro) QUOTED_TOKEN(macro)

__attribute__((used, visibility("hidden"))) struct recorder stint_own_recorder;

/* A program does not export its symbols, but its ELF notes are in memory for all to see. */
// clang-format off
__asm__(".pushsection .note.stint, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 4, " QUOTED(ARENA_LAYOUT) "\n"
        ".asciz \"stint\"\n"
        ".balign 4\n"
        ".long stint_own_recorder - .\n"
        ".popsection\n");
// clang-format on

struct copy_note {
    ElfW(Nhdr) header;
    char name[8];
    int32_t distance;
};

struct copy_search {
    struct recorder *first;
    const char *first_file, *own_file;
};

static size_t padded(size_t size) {
    return (size + 3) & ~(size_t)3;
}

static void search_notes(struct copy_search *search, const char *file, char *notes, size_t size) {
    for (size_t at = 0; at + sizeof(struct copy_note) <= size;) {
        struct copy_note *note = (struct copy_note *)(notes + at);
        if (note->header.n_type == ARENA_LAYOUT && note->header.n_namesz == 6 && memcmp(note->name, "stint", 6) == 0) {
            struct recorder *found = (struct recorder *)((char *)&note->distance + note->distance);
            if (!search->first) {
                search->first = found;
                search->first_file = file;
            }
            if (found == &stint_own_recorder)
                search->own_file = file;
        }
        at += sizeof note->header + padded(note->header.n_namesz) + padded(note->header.n_descsz);
    }
}

static int search_object(struct dl_phdr_info *object, size_t size, void *search) {
    (void)size;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        char *start = (char *)(object->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE && segment->p_align <= 4)
            search_notes(search, object->dlpi_name, start, segment->p_memsz);
    }
    return 0;
}

/* dlopen is looked up because the linker warns of every static program that names it. */
static void keep_loaded(const char *file) {
    if (!file || !*file)
        return;
    void *(*open_library)(const char *, int) = NULL;
    *(void **)&open_library = dlsym(RTLD_DEFAULT, "dlopen");
    if (!open_library || !open_library(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}

struct recorder *copies_find_recorder(void) {
    struct copy_search search = {0};
    dl_iterate_phdr(search_object, &search);
    keep_loaded(search.own_file);
    if (search.first_file != search.own_file)
        keep_loaded(search.first_file);
    return search.first ? search.first : &stint_own_recorder;
}
