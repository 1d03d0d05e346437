#include "taps/calls/hooks.h"

#include "os/loader/call_as.h"
#include "os/loader/images.h"
#include "os/loader/jump_buffer.h"
#include "taps/calls/patch.h"
#include "taps/calls/stubs.h"
#include "taps/calls/timing.h"

#include <dlfcn.h>

static const void *argument(const struct call_frame *frame, size_t index) {
    return (const void *)frame->registers[index]; // NOLINT(performance-no-int-to-ptr): it was passed as a pointer
}

static void before_jump(struct call_frame *frame) {
    uintptr_t stack_pointer = jump_buffer_stack_pointer(argument(frame, 0));
    if (stack_pointer)
        timing_jump_to(stack_pointer);
}

static void before_child(struct call_frame *frame) {
    (void)frame;
    timing_expect_child();
}

/* A library finds its own file by the address of one of its functions. */
static void before_dladdr(struct call_frame *frame) {
    const struct callee *callee = stubs_callee_at(argument(frame, 0));
    if (callee)
        frame->registers[0] = (uintptr_t)callee->target;
}

static const void *give_back(const void *result) {
    return result;
}

/* A wrapped function may end with a jump to the loader, which must then see that function's caller, not the wrapper. */
static bool is_from_wrapper(const struct call_frame *frame) {
    return image_at(frame->returns_to) == image_at(wrapper);
}

static const struct link_map *find_caller(const struct call_frame *frame) {
    while (is_from_wrapper(frame))
        frame++;
    const struct link_map *caller = image_at(frame->returns_to);
    return caller ? caller : image_of_program();
}

/* Makes the call now, as that module, and has the wrapper only return the result. False if there is no way to. */
static bool call_now(struct call_frame *frame, const struct link_map *caller) {
    const void *by_way_of = call_as_find_return(caller);
    if (!by_way_of)
        return false;
    uintptr_t *words = frame->registers;
    words[0] = (uintptr_t)call_as(words[0], words[1], words[2], frame->target, by_way_of, words[SLOT_REGISTER]);
    frame->target = (const void *)give_back;
    return true;
}

static void keep_caller(struct call_frame *frame) {
    if (is_from_wrapper(frame))
        call_now(frame, find_caller(frame));
}

/* With a library's handle, it does not matter who asks. */
static void before_dlsym(struct call_frame *frame) {
    const void *library = argument(frame, 0);
    const char *symbol = argument(frame, 1);
    bool has_handle = library != RTLD_DEFAULT && library != RTLD_NEXT;
    if (has_handle)
        patch_library(library);
    if (!patch_wants(symbol))
        keep_caller(frame);
    else if (call_now(frame, has_handle ? image_at(wrapper) : find_caller(frame)))
        frame->registers[0] = (uintptr_t)patch_address(symbol, argument(frame, 0));
    else
        probe_remark("calls through the pointer that dlsym gave for %.500s are not timed", symbol);
}

call_hook *hooks_find(const char *symbol) {
    static const struct {
        const char *symbol;
        call_hook *hook;
    } hooks[] = {
        {"dlopen", keep_caller},        {"dlmopen", keep_caller},  {"dlsym", before_dlsym},
        {"dlvsym", before_dlsym},       {"dladdr", before_dladdr}, {"dladdr1", before_dladdr},
        {"longjmp", before_jump},       {"_longjmp", before_jump}, {"siglongjmp", before_jump},
        {"__longjmp_chk", before_jump}, {"vfork", before_child},   {"clone", before_child},
        {"_Fork", before_child},
    };
    for (size_t i = 0; i < COUNT_OF(hooks); i++)
        if (*symbol == *hooks[i].symbol && strcmp(symbol, hooks[i].symbol) == 0)
            return hooks[i].hook;
    return NULL;
}
