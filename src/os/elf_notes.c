#include "os/elf_notes.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

struct note_search {
    const char *owner;
    elf_note_visitor *visit;
    void *context;
};

static size_t note_padded(size_t size) {
    return (size + 3) & ~(size_t)3;
}

static void search_notes(const struct note_search *search, const char *file, char *notes, size_t size) {
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        char *owner = notes + at + sizeof *note;
        at += sizeof *note + note_padded(note->n_namesz) + note_padded(note->n_descsz);
        /* Go counts the padding as part of its name. */
        if (at <= size && note->n_namesz > strlen(search->owner) &&
            memcmp(owner, search->owner, strlen(search->owner) + 1) == 0)
            search->visit(search->context, file, note->n_type, owner + note_padded(note->n_namesz));
    }
}

static int search_object(struct dl_phdr_info *object, size_t size __attribute__((unused)), void *search) {
    const char *file = object->dlpi_name; /* dlopen allocates, so it is spared where it would change nothing */
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
        char *start = (char *)(object->dlpi_addr + segment->p_vaddr);
        for (const ElfW(Dyn) *entry = (void *)start; segment->p_type == PT_DYNAMIC && entry->d_tag; entry++)
            file = entry->d_tag == DT_FLAGS_1 && entry->d_un.d_val & DF_1_NODELETE && *object->dlpi_name ? NULL : file;
        if (segment->p_type == PT_NOTE && segment->p_align <= 4)
            search_notes(search, file, start, segment->p_memsz);
    }
    return 0;
}

void elf_notes_visit(const char *owner, elf_note_visitor *visit, void *context) {
    dl_iterate_phdr(search_object, &(struct note_search){owner, visit, context});
}

/* dlopen is looked up because the linker warns of every static program that names it. */
void elf_keep_loaded(const char *file) {
    if (!file || !*file)
        return;
    void *(*open_library)(const char *, int) = NULL;
    *(void **)&open_library = dlsym(RTLD_DEFAULT, "dlopen");
    if (!open_library || !open_library(file, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
        dlerror();
}
