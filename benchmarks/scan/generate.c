/* scan_generate KIND MEGABYTES: a seeded log on standard output. Times are log-normal, with a median for each name. */
#include "base/memory.h"
#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t seed = 1;

static const char *const phases[] = {"step",          "generate_waves", "compute_wave_pressure",
                                     "wetted_panels", "collide",        "velocity_potential",
                                     "integrate",     "render"};
static const char *const resources[] = {"users", "orders",   "items", "carts",  "search",
                                        "login", "invoices", "feeds", "assets", "notifications"};

static unsigned below(unsigned limit) {
    return (unsigned)random_below(&seed, limit);
}

static double microseconds(unsigned name) {
    double normal = sqrt(-2 * log(1 - random_fraction(&seed))) * cos(2 * M_PI * random_fraction(&seed));
    return 400 * (1 + name % 8 * 2.5) * exp(0.4 * normal);
}

/* Each prints a line, and returns its length. */
static int integers(void) {
    unsigned name = below(COUNT_OF(phases));
    return printf("%s %.0f\n", phases[name], microseconds(name));
}

static int decimals(void) {
    unsigned name = below(COUNT_OF(phases));
    return printf("%s %.3f\n", phases[name], microseconds(name) / 1000);
}

static int distinct(void) {
    unsigned name = below(COUNT_OF(phases));
    return printf("%s %.6f\n", phases[name], microseconds(name));
}

static int names(void) {
    unsigned name = below(100000);
    return printf("function_%u %.0f\n", name, microseconds(name));
}

static int csv(void) {
    static unsigned long row;
    unsigned name = below(COUNT_OF(phases));
    int length = row ? 0 : printf("frame,node,name,status,value\n");
    return length + printf("%lu,node%02u,%s,%s,%.3f\n", row++ / 8, below(32), phases[name], below(50) ? "ok" : "late",
                           microseconds(name) / 1000);
}

static int jsonl(void) {
    unsigned name = below(200);
    return printf("{\"ts\":\"2026-03-14T%02u:%02u:%02u.%03uZ\",\"level\":\"info\",\"method\":\"%s\","
                  "\"name\":\"/api/v%u/%s\",\"status\":%u,\"bytes\":%u,\"value\":%.2f%s}\n",
                  below(24), below(60), below(60), below(1000), below(4) ? "GET" : "POST", name / 10,
                  resources[name % 10], below(30) ? 200 : 404, below(50000), microseconds(name) / 1000,
                  below(20) ? "" : ",\"error\":\"upstream said \\\"no\\\"\"");
}

static int logfmt(void) {
    unsigned name = below(200);
    return printf(
        "ts=2026-03-14T%02u:%02u:%02uZ level=info msg=\"request done\" name=/api/v%u/%s status=%u value=%.2fms\n",
        below(24), below(60), below(60), name / 10, resources[name % 10], below(30) ? 200 : 404,
        microseconds(name) / 1000);
}

static int access_log(void) {
    unsigned name = below(200);
    return printf(
        "10.%u.%u.%u - - [14/Mar/2026:%02u:%02u:%02u +0000] \"%s /api/v%u/%s HTTP/1.1\" %u %u \"-\" \"%s\" %.3f\n",
        below(256), below(256), below(256), below(24), below(60), below(60), below(4) ? "GET" : "POST", name / 10,
        resources[name % 10], below(30) ? 200 : 404, below(50000),
        below(3) ? "Mozilla/5.0 (X11; Linux x86_64)" : "curl/8.5.0", microseconds(name) / 1e5);
}

enum { LINES_IN_BUILD = 20000 };
static unsigned long spec_line;

/* A compiler's chatter, with a build's two lines now and then. */
static int spec(void) {
    unsigned long build = spec_line / LINES_IN_BUILD, place = spec_line++ % LINES_IN_BUILD;
    unsigned seconds = 1 + below(59);
    if (place == 0)
        return printf("  Building %lu.bench_r base test-64: (build_base_test-64.0000)\n", 500 + build % 40);
    if (place == LINES_IN_BUILD - 1)
        return printf("  Elapsed compile for '%lu.bench_r': 00:00:%02u (%u)\n", 500 + build % 40, seconds, seconds);
    if (below(20) == 0)
        return printf("clang -c -o %s.o -DSPEC -DNDEBUG -Iinclude -O3 -march=native source%u.c\n", phases[below(8)],
                      below(99));
    return printf("INFO: Processing DAG %s:%u with %u insts and max latency %u. (Time = %u ms)\n", phases[below(8)],
                  below(300), below(90), below(20), below(5000));
}

static const struct {
    const char *name;
    int (*print_line)(void);
} kinds[] = {{"integers", integers}, {"decimals", decimals}, {"distinct", distinct}, {"names", names}, {"csv", csv},
             {"jsonl", jsonl},       {"logfmt", logfmt},     {"access", access_log}, {"spec", spec}};

int main(int argc, char **argv) {
    for (size_t kind = 0; argc == 3 && kind < COUNT_OF(kinds); kind++) {
        if (strcmp(argv[1], kinds[kind].name) != 0)
            continue;
        for (double left = strtod(argv[2], NULL) * 1e6; left > 0 && !ferror(stdout);)
            left -= kinds[kind].print_line();
        while (kinds[kind].print_line == spec && spec_line % LINES_IN_BUILD)
            spec();
        return fclose(stdout) != 0;
    }
    fputs("usage: scan_generate KIND MEGABYTES\n", stderr);
    return 2;
}
