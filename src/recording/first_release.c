#include "recording/first_release.h"

#include "os/shared_file.h"
#include "recording/handovers.h"

#include <unistd.h>

/* The records as 0.1.0 has them. */
struct old_header {
    char magic[8];
    uint32_t layout, closed, tracing, full, newest_process;
    uint64_t token, used, dropped;
    uint64_t origin_ticks, origin_ns, origin_suspended_ns;
};

struct old_process {
    uint64_t base, reset_ticks;
    uint32_t older, first_thread, program;
};

enum { OLD_LAYOUT = 2, OLD_FIRST_RECORD = 128, OLD_NAME_TEXT = 40 };

int first_release_create(const struct arena *like) {
    const struct clock_point *origin = &like->header->origin;
    struct old_header header = {.magic = "stint-A",
                                .layout = OLD_LAYOUT,
                                .closed = 1,
                                .token = like->header->token,
                                .used = OLD_FIRST_RECORD,
                                .origin_ticks = origin->ticks,
                                .origin_ns = origin->ns,
                                .origin_suspended_ns = origin->suspended_ns};
    int file = shared_file_create(FIRST_RELEASE_FILE_NAME, like->size);
    if (file < 0 || pwrite(file, &header, sizeof header, 0) == sizeof header)
        return file;
    close(file);
    return -ENOMEM;
}

/* The offset of its newest process record, or 0. */
static uint32_t newest_process(int file) {
    struct old_header header;
    return file >= 0 && pread(file, &header, sizeof header, 0) == sizeof header ? header.newest_process : 0;
}

bool first_release_has_recorded(int file) {
    return newest_process(file) != 0;
}

int first_release_explain(int file, struct profile *profile, struct error *error) {
    uint32_t newest = newest_process(file);
    if (!newest)
        return 0;
    struct old_process process;
    char program[128] = "";
    bool has_name = pread(file, &process, sizeof process, newest) == sizeof process && process.program &&
                    pread(file, program, sizeof program - 1, (off_t)process.program + OLD_NAME_TEXT) > 0;
    return handovers_note_loss(profile, has_name ? program : "the program", "0.1.0",
                               "can only print its own table as it exits", error);
}
