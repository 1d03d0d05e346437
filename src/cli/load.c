#include "cli/load.h"

struct loading {
    load_taker *take;
    void *context;
    struct profile seen; /* only the ids of the runs so far */
};

static int take_saved(void *context, const char *name, struct profile *saved, struct error *error) {
    struct loading *loading = context;
    bool has_room = profile_leave_out_runs(saved, &loading->seen, name) == 0;
    for (size_t index = 0; has_room && index < saved->runs.count; index++)
        has_room = profile_import_run(&loading->seen, &(struct run){.id = saved->runs.items[index]->id});
    if (has_room)
        return loading->take(loading->context, saved, error);
    profile_free(saved);
    return error_no_memory(error);
}

int load_each(const struct scan_settings *settings, const char *const *operands, size_t count, load_taker *take,
              void *context, struct error *error) {
    struct loading loading = {.take = take, .context = context};
    struct profile logs = {0};
    int status = scan_paths_with(&logs, settings, operands, count, take_saved, &loading, error);
    if (status == 0)
        status = take(context, &logs, error);
    profile_free(&logs);
    profile_free(&loading.seen);
    return status;
}
