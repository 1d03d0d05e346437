/* A tap's names. */
#include "record/probe.h"

#include "os/loader/modules.h"
#include "record/names.h"

/* Each thread remembers its latest module, since functions come in thousands and mostly from one. */
static const struct name *name_of_module(const struct loaded_module *module, uintptr_t address) {
    static STINT_THREAD_LOCAL_ const struct name *latest;
    static STINT_THREAD_LOCAL_ uint64_t latest_key;
    uint64_t key = hash_combine(hash_bytes(module->name, strlen(module->name)), module->bias);
    if (latest && key == latest_key)
        return latest;
    char path[PATH_MAX];
    struct stat file = {0};
    module_write_path(module, address, path);
    stat(path, &file);
    latest_key = key;
    return latest = name_intern(&(struct name_key){.text = path, .address = module_stamp(&file)});
}

static const struct name *name_of_place(uintptr_t address, const char *remark) {
    int saved_errno = errno;
    struct loaded_module module = {0};
    const struct name *file =
        module_at(address, &module) ? name_of_module(&module, address) : name_of(KIND_TEXT, "memory");
    errno = saved_errno;
    struct name_key place = {.text = remark ? remark : "", .detail = file, .address = address - module.bias};
    return file ? name_intern(&place) : NULL;
}

const struct probe_name *probe_zone_name(const struct probe_zone_spec *spec) {
    static const enum name_kind kinds[] = {
        [PROBE_ZONE] = KIND_ZONE, [PROBE_HOT_ZONE] = KIND_HOT, [PROBE_SPAN] = KIND_SPAN};
    if (spec->text && !spec->address && !spec->detail && !spec->state)
        return (const struct probe_name *)name_of(kinds[spec->kind], spec->text);
    struct name_key key = {.kind = kinds[spec->kind], .text = spec->text ? spec->text : ""};
    if (spec->address || spec->detail) {
        key.detail = spec->address ? name_of_place(spec->address, spec->detail) : name_of(KIND_TEXT, spec->detail);
        if (!key.detail)
            return NULL;
    }
    return !spec->state || name_declare_state(&key, spec->state) ? (const struct probe_name *)name_intern(&key) : NULL;
}

const struct probe_name *probe_counter_name(const struct metric *metric) {
    return (const struct probe_name *)name_of_metric(KIND_COUNTER, metric);
}

const struct probe_name *probe_value_name(const struct metric *metric) {
    return (const struct probe_name *)name_of_metric(KIND_VALUE, metric);
}

struct place probe_place_of(const struct probe_name *name) {
    const struct name *place = recorder_at(NAME(name)->detail), *module = place ? recorder_at(place->detail) : NULL;
    return module ? (struct place){module->text, module->address, place->address, NAME(name)->length == 0}
                  : (struct place){.module = ""};
}
