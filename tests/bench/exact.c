/* Benchmarks whose results are known exactly. */
#include "fake_clock.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

STINT_BENCH(plain, b) {
    uint64_t cost = setting("COST", 2000);
    stint_bench_items(b, (double)setting("ITEMS", 10));
    stint_bench_bytes(b, 4000);
    spend(1000000);
    STINT_LOOP(b) {
        spend(cost);
    }
    spend(1000000);
}

/* The first pass is so long that it alone would suggest one iteration for each sample. */
STINT_BENCH(cold, b) {
    static uint64_t extra = 50000000;
    STINT_LOOP(b) {
        spend(300 + extra);
        extra = 0;
    }
}

STINT_BENCH(slow, b) {
    STINT_LOOP(b) {
        spend(3000000000);
    }
}

STINT_BENCH(interrupted, b) {
    uint64_t count = 0;
    STINT_LOOP(b) {
        spend(++count == 5000 ? 30000000 : 1000);
    }
}

/* In each EVERY iterations, the last SPREAD cost FLUSH more. */
static void flush_loop(stint_bench *b, uint64_t cost) {
    uint64_t every = setting("EVERY", 5000), spread = setting("SPREAD", 1), flush = setting("FLUSH", 0), count = 0;
    STINT_LOOP(b) {
        spend(count++ % every >= every - spread ? cost + cost * flush / 1000 : cost);
    }
}

STINT_BENCH(flushes, b) {
    stint_bench_items(b, 1);
    flush_loop(b, 1000);
}

STINT_BENCH_THREADS(all_flush, b, "2") {
    fake_ns = 0;
    flush_loop(b, 1000);
}

STINT_BENCH_SLOPE(sizes_flush, b, 100, 1000) {
    flush_loop(b, stint_bench_size(b));
}

/* Each sample begins with a cold cache, which shows here as a clock that has moved. */
STINT_BENCH(restarts, b) {
    uint64_t cost = setting("COST", 3), left_at = 0;
    STINT_LOOP(b) {
        spend(cost + (fake_ns == left_at ? 0 : 90));
        left_at = fake_ns;
    }
}

STINT_BENCH(warms_up, b) {
    uint64_t count = 0;
    STINT_LOOP(b) {
        spend(count++ < 100000 ? 2000 : 1000);
    }
}

STINT_BENCH_ARGS(untimed, b, "set_up=900,900000") {
    uint64_t set_up = (uint64_t)stint_bench_integer(b, "set_up");
    STINT_LOOP(b) {
        STINT_UNTIMED(b) {
            spend(set_up);
        }
        spend(70);
    }
}

STINT_BENCH_ARGS(grid, b, "size=100..1000*4 order=sorted,random") {
    uint64_t factor = strcmp(stint_bench_text(b, "order"), "random") == 0 ? 3 : 1;
    uint64_t cost = factor * (uint64_t)stint_bench_integer(b, "size");
    STINT_LOOP(b) {
        spend(cost);
    }
}

STINT_BENCH_SLOPE(line, b, 16, 4096) {
    size_t size = stint_bench_size(b), each = setting("EACH", 3), fixed = setting("FIXED", 500);
    stint_bench_items(b, 1); /* one call: no basis for a slope */
    if (size >= setting("STEP_FROM", 0) && size <= setting("STEP_TO", 0))
        each *= 10;
    if (size % 16)
        stint_bench_fail(b, "not whole blocks");
    STINT_LOOP(b) {
        spend(fixed + each * size);
    }
}

STINT_BENCH_SLOPE(pairs, b, 10, 200) {
    size_t size = stint_bench_size(b);
    stint_bench_items(b, (double)(size * size));
    STINT_LOOP(b) {
        spend(7 * size * size);
    }
}

STINT_BENCH_SLOPE(bent, b, 1024, 32768) {
    size_t size = stint_bench_size(b);
    STINT_LOOP(b) {
        spend(size <= 16384 ? size : 3 * size - 32768);
    }
}

STINT_BENCH_SLOPE(flat, b, 1, 100) {
    STINT_LOOP(b) {
        spend(5000);
    }
}

STINT_BENCH_SLOPE_ARGS(buffers, b, 64, 256, "offset=0,3") {
    size_t size = stint_bench_size(b), offset = (size_t)stint_bench_integer(b, "offset");
    const unsigned char *bytes = stint_bench_buffer(b, size + 1, offset);
    if (!bytes || memcmp(bytes, bytes + size - 7, 8) == 0)
        stint_bench_fail(b, "not filled");
    STINT_LOOP(b) {
        spend(size * (10 + (uintptr_t)bytes % 4096));
    }
}

/* Thread 0 prepares before the loop what the others use inside it. */
STINT_BENCH_THREADS(shared, b, "1,2,4") {
    static uint64_t cost;
    fake_ns = 0;
    if (stint_bench_thread(b) == 0)
        cost = 10000 * (uint64_t)stint_bench_threads(b) + 10000;
    stint_bench_items(b, 5);
    STINT_LOOP(b) {
        spend(cost);
    }
    if (stint_bench_thread(b) == 0)
        cost = 0;
}

STINT_BENCH(absent, b) {
    stint_bench_skip(b, "no such device");
    STINT_LOOP(b) {
        abort();
    }
}

STINT_BENCH(chatty, b) {
    printf("process %d\n", (int)getpid());
    STINT_LOOP(b) {
        spend(1000);
    }
}

static void added(stint_bench *b) {
    const uint64_t *cost = stint_bench_context(b);
    STINT_LOOP(b) {
        spend(*cost);
    }
}

int main(int argc, char **argv) {
    static uint64_t costs[] = {1100, 2200};
    for (size_t i = 0; i < 2; i++) {
        char name[32];
        snprintf(name, sizeof name, "added %zu", i);
        stint_bench_add(&(struct stint_bench_definition){.name = name, .function = added, .context = &costs[i]});
    }
    const char *arguments = getenv("ARGUMENTS");
    if (arguments)
        stint_bench_add(&(struct stint_bench_definition){.name = "custom",
                                                         .function = added,
                                                         .context = costs,
                                                         .arguments = arguments,
                                                         .threads = getenv("THREADS")});
    /* An option of the program's own, which the fresh processes must get too. */
    if (argc > 1 && strcmp(argv[1], "--double") == 0) {
        costs[0] *= 2;
        return stint_bench_main(argc - 1, argv + 1);
    }
    return stint_bench_main(argc, argv);
}
