#include "taps/calls/stubs.h"

#include "os/pages.h"
#include "taps/calls/wrapper.h"

#include <sys/mman.h>

/* Stubs are made in blocks of the largest page that the CPU may have. */
#if defined(__x86_64__)
#define BLOCK_BYTES 4096
struct __attribute__((packed)) stub {
    uint8_t load[2]; /* movabs $callee, %r11 */
    struct callee *callee;
    uint8_t jump;
    int32_t distance;
    uint8_t padding;
};

static struct stub stub_for(struct callee *callee, const struct stub *place) {
    return (struct stub){{0x49, 0xbb}, callee, 0xe9, (int32_t)((uintptr_t)wrapper - (uintptr_t)&place->padding), 0xcc};
}
#elif defined(__aarch64__)
#define BLOCK_BYTES 65536
struct stub {
    uint32_t load, jump; /* ldr x17, callee, and b */
    struct callee *callee;
};

static struct stub stub_for(struct callee *callee, const struct stub *place) {
    uint32_t words = (uint32_t)((uintptr_t)wrapper - (uintptr_t)&place->jump) / 4;
    return (struct stub){0x58000051, 0x14000000 | (words & 0x3ffffff), callee};
}
#endif

enum { BLOCK_STUBS = BLOCK_BYTES / sizeof(struct stub), BUCKET_COUNT = 4096, TEXT_BLOCK_BYTES = 1 << 16 };

/* They lie in this module, under an unwind table, so a signal that arrives in one finds its way to the caller. */
extern struct stub stubs[STUB_LIMIT] __attribute__((visibility("hidden")));
_Static_assert(sizeof stubs == 0x200000, "the assembly has this number");
#define QUOTED(token) #token
#define ALIGN_TO(bytes) ".balign " QUOTED(bytes) "\n"
__asm__(".pushsection .bss.stubs, \"aw\", %nobits\n" ALIGN_TO(
    BLOCK_BYTES) "stubs:\n"
                 ".cfi_startproc\n.skip 0x200000\n.cfi_endproc\n.popsection\n");

static size_t stub_count;
static struct callee *buckets[BUCKET_COUNT];

static struct callee **bucket_for(const void *key) {
    return &buckets[hash_pointer(key) % BUCKET_COUNT];
}

struct callee *stubs_find(const void *key, const char *symbol) {
    struct callee *callee = *bucket_for(key);
    while (callee && (callee->key != key || (symbol ? strcmp(callee->symbol, symbol) != 0 : !callee->is_address)))
        callee = callee->next;
    return callee;
}

static bool make_block(struct stub *block) {
    struct callee *callees = pages_allocate(BLOCK_STUBS * sizeof *callees);
    for (size_t i = 0; callees && i < BLOCK_STUBS; i++)
        block[i] = stub_for(&callees[i], &block[i]);
    __builtin___clear_cache((char *)block, (char *)(block + BLOCK_STUBS));
    if (callees && mprotect(block, BLOCK_BYTES, PROT_READ | PROT_EXEC) == 0)
        return true;
    pages_free(callees, BLOCK_STUBS * sizeof *callees);
    return false;
}

/* The module that has the text may go, and the program's heap is the program's. */
static const char *keep_text(const char *text) {
    static char *free_bytes;
    static size_t room;
    size_t size = strlen(text) + 1;
    if (size > room) {
        free_bytes = pages_allocate(size + TEXT_BLOCK_BYTES);
        room = free_bytes ? size + TEXT_BLOCK_BYTES : 0;
    }
    if (!free_bytes)
        return NULL;
    room -= size;
    return memcpy(free_bytes + room, text, size);
}

struct callee *stubs_add(const struct callee *callee) {
    const char *symbol = stub_count < STUB_LIMIT ? keep_text(callee->symbol) : NULL;
    const char *title = !symbol || !callee->title         ? NULL
                        : callee->title == callee->symbol ? symbol
                                                          : keep_text(callee->title);
    if (!symbol || (callee->title && !title) || (stub_count % BLOCK_STUBS == 0 && !make_block(&stubs[stub_count])))
        return NULL;
    struct callee *added = stubs[stub_count].callee, **bucket = bucket_for(callee->key);
    *added = *callee;
    added->symbol = symbol;
    added->title = title;
    added->stub = &stubs[stub_count];
    added->next = *bucket;
    STORE(stub_count, stub_count + 1);
    STORE(*bucket, added);
    return added;
}

const struct callee *stubs_callee_at(const void *address) {
    uintptr_t offset = (uintptr_t)address - (uintptr_t)stubs;
    return offset < LOAD(stub_count) * sizeof *stubs ? stubs[offset / sizeof *stubs].callee : NULL;
}
