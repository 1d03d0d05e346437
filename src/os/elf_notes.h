/* The ELF notes of the program and of its loaded libraries. Unlike a program's symbols, all code can find them. */
#ifndef STINT_OS_ELF_NOTES_H
#define STINT_OS_ELF_NOTES_H

#include <stdint.h>

/* `file` is empty for the program itself, and NULL for a library that can never be unloaded. */
typedef void elf_note_visitor(void *context, const char *file, uint32_t type, void *content);

/* Visits each note of that owner, in the order in which the files were loaded. */
void elf_notes_visit(const char *owner, elf_note_visitor *visit, void *context);

/* From now on dlclose leaves that file loaded. Accepts NULL. */
void elf_keep_loaded(const char *file);

#endif
