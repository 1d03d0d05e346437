/* What the module symbols.so offers: the functions and lines of an ELF file. For one thread at a time. */
#ifndef STINT_SYMBOLS_SYMBOL_READER_H
#define STINT_SYMBOLS_SYMBOL_READER_H

#include <stdbool.h>
#include <stdint.h>

#define SYMBOL_READER_MODULE "symbols.so"
#define SYMBOL_READER_SYMBOL "symbol_reader"

/* How a function's name is written. */
enum language {
    LANGUAGE_OTHER,
    LANGUAGE_CPP,
    LANGUAGE_CPP_SCOPES, /* without its parameters, which are not known */
    LANGUAGE_RUST,
};

/* What is unknown is NULL or 0. The texts hold until the next call. */
struct source_place {
    const char *function; /* demangled */
    const char *file;
    uint32_t line;
    uint32_t function_line; /* of a statement: where its function begins in the same file */
    uint32_t earlier_twins; /* of a statement: calls before it that have the same line by accident */
    bool has_namesake;      /* the file has another function of this name */
    enum language language;
    uint64_t start;        /* of a frame: the address of its symbol */
    const char *call_file; /* of an inlined frame: where the function around it calls it */
    uint32_t call_line;
    uint64_t
        layout; /* of a line in code without a symbol: a hash of the addresses at which its file's functions begin */
};

typedef void source_visitor(void *context, const struct source_place *function);

struct symbol_file;

/* Addresses are the file's own, without the loader's bias. */
struct symbol_reader {
    /* Takes over the descriptor. NULL if it is no ELF file, or memory is short. */
    struct symbol_file *(*open)(const char *path, int descriptor);
    /* The function as the linker knows it. */
    struct source_place (*find_function)(struct symbol_file *file, uint64_t address);
    /* The function as the source has it, whatever the compiler inlined, or outlined for OpenMP. */
    struct source_place (*find_statement)(struct symbol_file *file, uint64_t address);
    /* Visits the function and then those inlined at the address, each with the line that declares it. Gives the line.
     */
    struct source_place (*find_frames)(struct symbol_file *file, uint64_t address, source_visitor *visit,
                                       void *context);
    void (*close)(struct symbol_file *file);
};

#endif
