/* The loaded modules as they lie in memory, for a tap that changes their tables. It needs glibc 2.35. */
#ifndef STINT_OS_LOADER_IMAGES_H
#define STINT_OS_LOADER_IMAGES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct link_map;

/* NULL unless a module that has been relocated holds the address. It takes no lock. */
const struct link_map *image_at(const void *address);
const struct link_map *image_of_program(void);
/* Calls `work` while no module can come or go. Only meanwhile may image_next be called. */
void images_hold(void (*work)(void));
/* The next module that has been relocated, in the order of loading, or NULL. The program is the first. */
const struct link_map *image_next(const struct link_map *module);
/* Whether it is the dynamic loader, or the kernel's vDSO. */
bool image_is_system(const struct link_map *module);

struct image_part {
    const uint8_t *start;
    size_t size;
};

/* From the start of its first segment to the end of its last. */
struct image_part image_extent(const struct link_map *module);
/* Gives its next segment of code, or false. `*cursor` starts as 0. */
bool image_next_code(const struct link_map *module, size_t *cursor, struct image_part *code);
/* What the loader added to the file's addresses. */
uintptr_t image_bias(const struct link_map *module);

/* A series of stores into one module. All zeros but for the module is one that has not begun. */
struct image_edit {
    const struct link_map *module;
    size_t count;
    struct image_pages {
        uintptr_t start, size;
        int protection;
    } opened[4];
};

/* Stores an aligned word, also where the module is read-only. False if that is not allowed. */
bool image_store(struct image_edit *edit, const void *place, uintptr_t value);
/* Makes read-only again what was. */
void image_end_edit(struct image_edit *edit);

#endif
