#include "stacks/other_stack.h"

#include "arena/stacks.h"
#include "base/memory.h"
#include "os/sampling/mappings.h"

#include <stdlib.h>
#include <unistd.h>

/* Most stacks fit the first. No function's unwind information is near the second. */
enum { WINDOW_SIZE = 8192, TABLE_VIEW_LIMIT = 1 << 20 };

struct code_range {
    uintptr_t start, end;
    uintptr_t file_start; /* where the first byte of its file is mapped */
    const char *name;
    bool is_read;
    struct unwind_module module;
};

struct other_stack {
    struct unwinder unwinder;
    struct arena *arena;
    int memory;
    pid_t thread;
    uint32_t unloads, c_library;
    unsigned windows;      /* that were read for this stack */
    bool has_fresh_ranges; /* they were read for this stack */
    ARRAY(struct code_range) ranges;
    struct pool names, views;
    uintptr_t words[WINDOW_SIZE / sizeof(uintptr_t)];
};

static struct code_range *find_range(const struct other_stack *stack, uintptr_t address) {
    for (size_t low = 0, high = stack->ranges.count; low < high;) {
        struct code_range *middle = &stack->ranges.items[low + (high - low) / 2];
        if (address < middle->start)
            high = (size_t)(middle - stack->ranges.items);
        else if (address >= middle->end)
            low = (size_t)(middle - stack->ranges.items) + 1;
        else
            return middle;
    }
    return NULL;
}

/* A range that was known keeps its module, so that the arena does not grow with each look. */
static void read_ranges(struct other_stack *stack) {
    struct mapping_reader reader;
    stack->has_fresh_ranges = true;
    if (!mappings_open(&reader, stack->thread))
        return;
    __typeof__(stack->ranges) ranges = {0};
    struct pool names = {0};
    struct code_range file = {0};
    for (struct mapping mapping; mappings_next(&reader, &mapping);) {
        if (mapping.offset == 0 && *mapping.name)
            file = (struct code_range){.file_start = mapping.start,
                                       .name = pool_copy_text(&names, mapping.name, strlen(mapping.name))};
        if (!mapping.is_executable || !file.name || strcmp(file.name, mapping.name) != 0)
            continue;
        const struct code_range *known = find_range(stack, mapping.start);
        bool is_same = known && known->file_start == file.file_start && strcmp(known->name, file.name) == 0;
        if (!ARRAY_PUSH(&ranges, (struct code_range){mapping.start, mapping.end, file.file_start, file.name,
                                                     is_same && known->is_read, is_same ? known->module : file.module}))
            break;
    }
    mappings_close(&reader);
    free(stack->ranges.items);
    pool_free(&stack->names);
    stack->ranges = ranges;
    stack->names = names;
}

static bool find_module(struct unwind_target *target, uintptr_t address, struct unwind_module *found) {
    struct other_stack *stack = (struct other_stack *)target;
    if (!find_range(stack, address) && !stack->has_fresh_ranges)
        read_ranges(stack);
    struct code_range *range = find_range(stack, address);
    struct other_module module;
    if (range && !range->is_read && other_module_read(stack->memory, range->file_start, &module)) {
        range->module = (struct unwind_module){stack_module_add(stack->arena, range->name, false), module.bias,
                                               module.unwind_table};
        range->is_read = range->module.id != 0;
        if (strncmp(basename(range->name), "libc.so.", strlen("libc.so.")) == 0)
            stack->c_library = range->module.id;
    }
    if (range)
        *found = range->module;
    return range && range->is_read;
}

static bool move_window(struct unwind_target *target, uintptr_t address) {
    struct other_stack *stack = (struct other_stack *)target;
    stack->windows++;
    ssize_t size = pread(stack->memory, stack->words, sizeof stack->words, (off_t)address);
    target->window = (struct memory_window){address, size > 0 ? (size_t)size : 0, (const char *)stack->words};
    return size > 0;
}

static const uint8_t *view_table(struct unwind_target *target, uintptr_t address, size_t size) {
    struct other_stack *stack = (struct other_stack *)target;
    uint8_t *bytes = size <= TABLE_VIEW_LIMIT ? pool_allocate(&stack->views, size + 1) : NULL;
    return bytes && pread(stack->memory, bytes, size, (off_t)address) == (ssize_t)size ? bytes : NULL;
}

struct other_stack *other_stack_create(struct arena *arena) {
    struct other_stack *stack = aligned_alloc(_Alignof(struct other_stack), sizeof *stack);
    if (stack) {
        memset(stack, 0, sizeof *stack);
        stack->unwinder.target = (struct unwind_target){find_module, move_window, view_table, {0}};
        stack->arena = arena;
    }
    return stack;
}

void other_stack_free(struct other_stack *stack) {
    if (!stack)
        return;
    free(stack->ranges.items);
    pool_free(&stack->names);
    free(stack);
}

/* The function is then named by its start, so that nothing is shown as inlined in it. */
static size_t leave_out_library(const struct other_stack *stack, struct stack_frame *frames, size_t count) {
    size_t inside = 0;
    while (inside < count && stack->c_library && frames[inside].module == stack->c_library)
        inside++;
    if (inside == 0 || inside == count)
        return count;
    memmove(frames, &frames[inside - 1], (count - inside + 1) * sizeof *frames);
    frames[0].address = frames[0].function ? frames[0].function : frames[0].address;
    return count - inside + 1;
}

static bool is_still_at(pid_t thread, const struct blocked_thread *place) {
    struct blocked_thread now;
    return blocked_thread_read(thread, &now) == THREAD_IS_BLOCKED && now.call == place->call &&
           now.stack_pointer == place->stack_pointer && now.pc == place->pc;
}

static struct unwound unwind_copy(struct other_stack *stack, uint32_t unloads, const struct blocked_thread *place,
                                  struct stack_frame *frames, size_t room) {
    stack->has_fresh_ranges = false;
    if (stack->unloads != unloads) {
        unwinder_forget(&stack->unwinder);
        read_ranges(stack);
    }
    stack->unloads = unloads;
    /* A thread that has faulted, or was stopped, has yet to run the instruction that it stands at. */
    struct registers registers = {.pc = place->pc, .is_return = place->call >= 0};
    register_set(&registers, REGISTER_SP, place->stack_pointer);
    struct unwound result = unwind_without_frame_pointer(&stack->unwinder, &registers, frames, room);
    result.count = leave_out_library(stack, frames, result.count);
    pool_free(&stack->views);
    return result;
}

/*
 * If the thread moves on, its stack may be read half old and half new. So the first window is copied at once, which
 * lets a short wait end during the rest. The memory is opened each time, since a build can have more processes than
 * the command has descriptors.
 */
struct unwound other_stack_unwind(struct other_stack *stack, pid_t thread, uint32_t unloads,
                                  const struct blocked_thread *place, struct stack_frame *frames, size_t room) {
    if ((stack->memory = other_memory_open(thread)) < 0)
        return (struct unwound){0};
    stack->thread = thread;
    stack->windows = 0;
    move_window(&stack->unwinder.target, place->stack_pointer - place->stack_pointer % sizeof(uintptr_t));
    struct unwound result =
        is_still_at(thread, place) ? unwind_copy(stack, unloads, place, frames, room) : (struct unwound){0};
    close(stack->memory);
    return stack->windows == 1 || is_still_at(thread, place) ? result : (struct unwound){0};
}
