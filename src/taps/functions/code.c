#include "taps/functions/code.h"

#include "os/loader/modules.h"
#include "unwind/eh_frame.h"

struct code_extent code_extent_at(uintptr_t address) {
    struct loaded_module module;
    struct frame_description found;
    struct unwind_target self = {.view_table = target_view_own_table};
    return module_at(address, &module) && eh_frame_find(&self, module.unwind_table, address, &found)
               ? (struct code_extent){found.start, found.size}
               : (struct code_extent){0};
}
