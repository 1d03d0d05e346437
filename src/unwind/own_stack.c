#include "unwind/own_stack.h"

#include "base/hash.h"
#include "os/loader/modules.h"
#include "os/sampling/own_process.h"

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
        return stack->number_module(own_module_name(module->name));
    struct mapping mapping;
    bool is_found = false;
    while (!is_found && mappings_next(&stack->mappings, &mapping))
        is_found = address >= mapping.start && address < mapping.end;
    mappings_close(&stack->mappings);
    return stack->number_module(is_found && *mapping.name ? mapping.name : own_module_name(module->name));
}

static uint32_t number_of_module(struct own_stack *stack, const struct loaded_module *module, uintptr_t address) {
    uint64_t hash = hash_combine(hash_bytes(module->name, strlen(module->name)), module->bias);
    hash = hash_combine(hash, module->unwind_table);
    for (size_t i = 0; i < MODULE_PROBES; i++) {
        uint64_t *slot = &known_modules[(hash + i) % KNOWN_MODULE_LIMIT],
                 known = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (known && known >> 32 == hash >> 32)
            return (uint32_t)known;
        if (known && i + 1 < MODULE_PROBES)
            continue;
        uint32_t number = add_module(stack, module, address);
        if (number)
            __atomic_store_n(slot, hash >> 32 << 32 | number, __ATOMIC_RELEASE);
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

/* The thread's own stack lasts as long as the thread. Any other memory, such as a fiber's, is tried each time. */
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

void own_stack_prepare(struct own_stack *stack, uintptr_t top, module_numberer *number_module) {
    stack->top = top;
    top -= top % SMALLEST_PAGE_BYTES;
    stack->known = (struct memory_window){top, SMALLEST_PAGE_BYTES, bytes_at(top)};
    stack->number_module = number_module;
    stack->unwinder.target = (struct unwind_target){find_module, move_window, target_view_own_table, stack->known};
}

/* Returns whether the rules are still known. */
static bool meet_conditions(struct own_stack *stack, struct own_conditions conditions) {
    bool is_same = stack->unloads == conditions.unloads;
    if (!is_same)
        unwinder_forget(&stack->unwinder);
    stack->unloads = conditions.unloads;
    stack->may_open_files = conditions.may_open_files;
    return is_same;
}

struct unwound own_stack_unwind(struct own_stack *stack, const struct registers *registers,
                                struct own_conditions conditions) {
    meet_conditions(stack, conditions);
    stack->unwinder.target.window = stack->known;
    return unwind(&stack->unwinder, registers, stack->frames, FRAME_LIMIT);
}

struct unwound own_stack_retrace(struct own_stack *stack, struct trail *trail, const struct registers *registers,
                                 struct own_conditions conditions, size_t *unchanged) {
    if (!meet_conditions(stack, conditions))
        trail->count = 0;
    if (trail_follow(trail, &stack->unwinder, registers, stack->known, stack->frames, unchanged))
        return (struct unwound){trail->count, true};
    struct unwound found = own_stack_unwind(stack, registers, conditions);
    /* The loader's first function has no rules. It runs the constructors of libraries at the very top of the stack. */
    found.is_whole |= stack->top - stack->unwinder.registers.values[REGISTER_SP] <= 2 * sizeof(uintptr_t);
    for (struct stack_frame *inner = stack->frames, *outer = inner + found.count - 1; inner < outer; inner++, outer--) {
        struct stack_frame frame = *inner;
        *inner = *outer;
        *outer = frame;
    }
    *unchanged = 0;
    return found;
}
