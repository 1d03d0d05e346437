#include "taps/sample/own_stack.h"

#include "os/loader/modules.h"
#include "os/sampling/own_process.h"
#include "record/probe.h"

enum { KNOWN_MODULE_LIMIT = 4096, MODULE_PROBES = 64 };
/* Memory further below a thread's stack is no part of it. Below the main thread's, Linux leaves twice as much free. */
enum { STACK_REACH = 64 << 20 };

/* Each has a part of its module's hash above its number. All threads share them. */
static uint64_t known_modules[KNOWN_MODULE_LIMIT];

static const char *bytes_at(uintptr_t address) {
    return (const char *)address; // NOLINT(performance-no-int-to-ptr): stacks and tables hold addresses as numbers
}

/* The kernel's name is that of the file which is mapped, also after chdir, and says if the file has been replaced. */
static uint32_t add_module(struct own_stack *stack, const struct loaded_module *module, uintptr_t address) {
    if (!stack->may_open_files || !mappings_open(&stack->mappings, 0))
        return probe_stack_module(own_module_name(module->name));
    struct mapping mapping;
    bool is_found = false;
    while (!is_found && mappings_next(&stack->mappings, &mapping))
        is_found = address >= mapping.start && address < mapping.end;
    mappings_close(&stack->mappings);
    return probe_stack_module(is_found && *mapping.name ? mapping.name : own_module_name(module->name));
}

static uint32_t number_of_module(struct own_stack *stack, const struct loaded_module *module, uintptr_t address) {
    uint64_t hash = hash_combine(hash_bytes(module->name, strlen(module->name)), module->bias);
    hash = hash_combine(hash, module->unwind_table);
    for (size_t i = 0; i < MODULE_PROBES; i++) {
        uint64_t *slot = &known_modules[(hash + i) % KNOWN_MODULE_LIMIT], known = LOAD(*slot);
        if (known && known >> 32 == hash >> 32)
            return (uint32_t)known;
        if (known && i + 1 < MODULE_PROBES)
            continue;
        uint32_t number = add_module(stack, module, address);
        if (number)
            STORE(*slot, hash >> 32 << 32 | number);
        return number;
    }
    return 0;
}

static bool find_module(struct unwind_target *target, uintptr_t address, struct unwind_module *found) {
    struct loaded_module module;
    if (!module_at(address, &module))
        return false;
    *found = (struct unwind_module){number_of_module((struct own_stack *)target, &module, address), module.bias,
                                    module.unwind_table};
    return found->id != 0;
}

static bool page_is_readable(uintptr_t page) {
    return page && stack_word_is_readable((const uintptr_t *)bytes_at(page));
}

/* The thread's own stack lasts as long as the thread. Any other memory, such as a fiber's, is tried at each sample. */
static bool move_window(struct unwind_target *target, uintptr_t address) {
    struct memory_window *known = &((struct own_stack *)target)->known;
    while (known->start - address - 1 < STACK_REACH && page_is_readable(known->start - SMALLEST_PAGE_BYTES))
        *known = (struct memory_window){known->start - SMALLEST_PAGE_BYTES, known->size + SMALLEST_PAGE_BYTES,
                                        known->bytes - SMALLEST_PAGE_BYTES};
    uintptr_t page = address - address % SMALLEST_PAGE_BYTES;
    if (address - known->start < known->size)
        target->window = *known;
    else if (page_is_readable(page))
        target->window = (struct memory_window){page, SMALLEST_PAGE_BYTES, bytes_at(page)};
    else
        return false;
    return true;
}

/* After fork the thread is the first one, but still has the stack that it had. */
void own_stack_prepare(struct own_stack *stack) {
    if (stack->known.size)
        return;
    uintptr_t top = own_stack_top() / SMALLEST_PAGE_BYTES * SMALLEST_PAGE_BYTES;
    stack->known = (struct memory_window){top, SMALLEST_PAGE_BYTES, bytes_at(top)};
    stack->unwinder.target = (struct unwind_target){find_module, move_window, target_view_own_table, stack->known};
}

struct unwound own_stack_unwind(struct own_stack *stack, const void *context, bool may_open_files) {
    uint32_t unloads = probe_unloads();
    if (stack->unloads != unloads)
        unwinder_forget(&stack->unwinder);
    stack->unloads = unloads;
    stack->may_open_files = may_open_files;
    stack->unwinder.target.window = stack->known;
    struct registers registers;
    registers_from_context(&registers, context);
    return unwind(&stack->unwinder, &registers, stack->frames, FRAME_LIMIT);
}
