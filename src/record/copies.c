/* A process may hold the library several times: static, shared, inside a plug-in or a tap. */
#include "os/elf_notes.h"
#include "record/recorder.h"

#define QUOTED_TOKEN(token) #token
#define QUOTED(macro) QUOTED_TOKEN(macro)

__attribute__((used, visibility("hidden"))) struct recorder stint_own_recorder;

/* A program does not export its symbols, so each copy has a note with its layout and the distance to its recorder. */
// clang-format off
__asm__(".pushsection .note.stint, \"a\", %note\n"
        ".balign 4\n"
        ".long 6, 4, " QUOTED(ARENA_LAYOUT) "\n"
        ".asciz \"stint\"\n"
        ".balign 4\n"
        ".long stint_own_recorder - .\n"
        ".popsection\n");
// clang-format on

struct copy_search {
    struct recorder *first;
    const char *first_file, *own_file;
    bool has_other_layout;
};

static void visit_copy(void *context, const char *file, uint32_t layout, void *distance) {
    struct copy_search *search = context;
    if (layout != ARENA_LAYOUT) {
        search->has_other_layout = true;
        return;
    }
    struct recorder *found = (struct recorder *)((char *)distance + *(int32_t *)distance);
    if (!search->first) {
        search->first = found;
        search->first_file = file;
    }
    if (found == &stint_own_recorder)
        search->own_file = file;
}

void copies_find_recorder(void) {
    struct copy_search search = {0};
    elf_notes_visit("stint", visit_copy, &search);
    recorder = search.first ? search.first : &stint_own_recorder;
    if (search.has_other_layout)
        STORE(recorder->has_other_layout, true);
    /* This comes last, because it runs the copy's constructors if another library's has called it before them. */
    elf_keep_loaded(search.own_file);
    elf_keep_loaded(search.first_file != search.own_file ? search.first_file : NULL);
}
