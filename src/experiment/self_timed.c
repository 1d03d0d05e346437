#include "experiment/self_timed.h"

#include "base/memory.h"

#include <string.h>

#define OWN_ADVICE "let it inherit STINT_BENCH_CHANNEL, or give it --format gbench and stint --as gbench"

/* Both marks stand in one line, or in one short entry. */
static const struct {
    const char *marks[2], *advice;
} signatures[] = {
    {{"  spread  ", "  samples"}, OWN_ADVICE},
    {{"\"source\":\"bench\"", "\"program\":"}, OWN_ADVICE},
    {{"name,metric,unit,", ",cpu,"}, OWN_ADVICE},
    {{"name,metric,unit,", ",slope,"}, OWN_ADVICE},
    {{"name,iterations,real_time,", "cpu_time,"}, "give it --benchmark_format=json and stint --as gbench"},
    {{"CPU   Iterations", "Benchmark "}, "give it --benchmark_format=json and stint --as gbench"},
    {{"\"real_time\":", "\"cpu_time\":"}, "give stint --as gbench"},
    {{" ns/op", "Benchmark"}, "give stint --as gobench"},
};

static bool contains(const char *bytes, size_t length, const char *mark) {
    return memmem(bytes, length, mark, strlen(mark));
}

static ssize_t inspect_output(void *cookie, const char *bytes, size_t length) {
    struct self_timed *watch = cookie;
    for (size_t i = 0; i < COUNT_OF(signatures) && !watch->advice; i++)
        if (contains(bytes, length, signatures[i].marks[0]) && contains(bytes, length, signatures[i].marks[1]))
            watch->advice = signatures[i].advice;
    if (watch->echo) {
        fwrite(bytes, 1, length, stdout);
        fflush(stdout);
    }
    return (ssize_t)length;
}

FILE *self_timed_open(struct self_timed *watch) {
    return fopencookie(watch, "w", (cookie_io_functions_t){.write = inspect_output});
}
