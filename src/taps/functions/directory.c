#include "taps/functions/directory.h"

#include "os/loader/interpose.h"
#include "taps/functions/settings.h"

#include <pthread.h>
#include <sys/mman.h>

enum { FIRST_ENTRIES = 256, ENTRIES_PER_FUNCTION = 4 };

static struct directory_entry first_entries[FIRST_ENTRIES];
static struct directory first_directory = {.mask = FIRST_ENTRIES - 1, .entries = first_entries};

struct directory *directory = &first_directory;
const char filtered_out_marker;

static void insert(struct directory *into, struct directory_entry added) {
    struct directory_entry *entry = directory_entry(into, added.function);
    into->count += !entry->function;
    STORE(entry->frame_words, added.frame_words);
    STORE(entry->name, added.name);
    STORE(entry->function, added.function);
}

/* The program's malloc may be the caller. An outgrown directory stays mapped for threads that are still in it. */
static bool make_room(void) {
    if (directory->count * ENTRIES_PER_FUNCTION <= directory->mask)
        return true;
    size_t count = (directory->mask + 1) * 2;
    struct directory *grown = mmap(NULL, sizeof *grown + count * sizeof *grown->entries, PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (grown == MAP_FAILED)
        return false;
    *grown = (struct directory){.mask = count - 1, .entries = (struct directory_entry *)(grown + 1)};
    for (size_t i = 0; i <= directory->mask; i++)
        if (directory->entries[i].name)
            insert(grown, directory->entries[i]);
    STORE(directory, grown);
    return true;
}

const struct probe_name *directory_add(uintptr_t function) {
    int saved_errno = errno, cancel_state = 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    probe_announce("functions");
    const struct probe_name *name =
        probe_zone_name(&(struct probe_zone_spec){.kind = settings_get()->kind, .address = function});
    if (name && !filter_accepts(name))
        name = FILTERED_OUT;
    if (name && probe_lock()) {
        /* Another thread may have named it meanwhile, and left it out. */
        if (!directory_find(function) && make_room())
            insert(directory, (struct directory_entry){function, name, 0});
        probe_unlock();
    }
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return name;
}

void directory_leave_out(uintptr_t function) {
    if (!probe_lock())
        return;
    struct directory_entry *entry = directory_entry(directory, function);
    if (entry->function)
        STORE(entry->name, FILTERED_OUT);
    probe_unlock();
}

/* The next library may be loaded at the same addresses. */
TAP_EXPORT int dlclose(void *library) {
    int result = NEXT(dlclose)(library);
    if (LOAD(LOAD(directory)->count) && probe_lock()) {
        for (size_t i = 0; i <= directory->mask; i++)
            STORE(directory->entries[i].name, NULL);
        probe_unlock();
    }
    return result;
}
