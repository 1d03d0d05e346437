/*
 * The readers of an arena, after a program has overwritten parts of it. Random bytes would seldom get past the first
 * offset, so the input is a list of changes to the arena of a real program.
 */
#include "fuzz.h"

#include "process/process.h"
#include "recording/trace.h"
#include "snapshot/snapshot.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { WORDS_IN_LINE = RECORD_ALIGNMENT / sizeof(uint32_t), BUSY_PART_OF_RING = 512, MOST_LINES = 2000 };

struct change {
    uint16_t line; /* in scene.lines */
    uint8_t word;
    uint8_t how;
    uint32_t value;
};

static struct {
    struct arena arena;
    int file;
    struct function_index functions;
    ARRAY(arena_offset) lines;
} scene;

static bool is_idle_part_of_ring(arena_offset at) {
    const struct process_record *process = arena_at(&scene.arena, scene.arena.header->newest_process);
    const struct thread *thread = arena_at(&scene.arena, process->first_thread);
    for (; thread; thread = arena_at(&scene.arena, thread->next)) {
        const struct trace_ring *ring = arena_at(&scene.arena, thread->ring_offset);
        if (ring && at > thread->ring_offset + BUSY_PART_OF_RING &&
            at < arena_offset_of(&scene.arena, &ring->events[ring->mask]))
            return true;
    }
    return false;
}

static void record_scene(void) {
    REQUIRE(arena_create_shared(&scene.arena, 1, &scene.file) == 0);
    scene.arena.header->tracing = 1;
    char entry[96];
    snprintf(entry, sizeof entry, ARENA_VARIABLE "=1:/proc/%d/fd/%d", getpid(), scene.file);
    struct process_spec spec = {.mode = PROCESS_ATTACHED,
                                .arguments = (const char *[]){SCENE, NULL},
                                .environment = (const char *[]){entry, NULL}};
    struct process_result result;
    REQUIRE(process_run(&spec, 0, NULL, &result, &(struct error){""}) == 0 && process_succeeded(&result));
    REQUIRE(arena_view(&scene.arena, RECORD_ALIGNMENT, scene.arena.header->used - RECORD_ALIGNMENT));
    for (arena_offset at = 0; at < scene.arena.header->used; at += RECORD_ALIGNMENT)
        if (!is_idle_part_of_ring(at))
            REQUIRE(ARRAY_PUSH(&scene.lines, at));
    /* Among many idle lines, changes would seldom hit a record. */
    REQUIRE(scene.lines.count < MOST_LINES);
}

static arena_offset line_offset(uint32_t line) {
    return scene.lines.items[line % scene.lines.count];
}

static void apply(char *bytes, struct change change) {
    uint32_t *word = (uint32_t *)(bytes + line_offset(change.line)) + change.word % WORDS_IN_LINE;
    const uint32_t values[] = {change.value, change.value % 32, line_offset(change.value), *word + (change.value & 255),
                               ~(change.value % 4)};
    *word = values[change.how % COUNT_OF(values)];
}

static void take_snapshot(struct arena *arena, struct snapshot_history *history, size_t variety) {
    struct profile profile = {0};
    struct run *run = profile_add_run(&profile, &(struct run){.source = "zones", .host = "", .cpu = "", .date = ""});
    struct snapshot_request request = {.arena = arena,
                                       .labels = profile_labels(&profile, NULL, &(struct label){"run", run->id}, 1),
                                       .run = run,
                                       .history = history,
                                       .open_zones = OPEN_ZONES_NAMED,
                                       .tick_ns = 0.3};
    REQUIRE(stacks_take_snapshot(&scene.functions, &request, 0, &profile) == 0);
    require_usable(&profile, variety);
    profile_free(&profile);
}

static void write_timeline(struct arena *arena) {
    struct trace_spool *spool = NULL;
    struct profile notes = {0};
    struct error error;
    REQUIRE(trace_spool_open(&spool, arena, "/dev/null", &error) == 0);
    trace_spool_finish(spool);
    REQUIRE(trace_write("/dev/null", spool, 0.3, &scene.functions, &notes, &error) == 0);
    trace_spool_close(spool);
    profile_free(&notes);
}

void fuzz_arena(struct span input) {
    if (!scene.lines.count)
        record_scene();
    /* A private mapping, so that the scene itself stays whole. */
    struct arena arena = {.size = scene.arena.size, .growth = scene.arena.growth};
    arena.growth.is_reserved = true;
    arena.header = mmap(NULL, arena.size, PROT_NONE, MAP_PRIVATE | MAP_NORESERVE, scene.file, 0);
    REQUIRE(arena.header != MAP_FAILED && mprotect(arena.header, arena.growth.reached, arena.growth.protection) == 0);

    /* With a byte to spare, the damage falls between two intervals. */
    struct snapshot_history history = {0}, *intervals = input.length % sizeof(struct change) == 1 ? &history : NULL;
    if (intervals)
        take_snapshot(&arena, intervals, 0);
    for (struct change change; input.length >= sizeof change; input = span_from(input, sizeof change)) {
        memcpy(&change, input.bytes, sizeof change);
        apply((char *)arena.header, change);
    }
    take_snapshot(&arena, intervals, input.length);
    write_timeline(&arena);
    snapshot_history_free(&history);
    arena_close(&arena);
}
