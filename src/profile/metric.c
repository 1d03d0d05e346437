#include "profile/metric.h"

#include "base/memory.h"

#include <string.h>
#include <strings.h>

const struct metric metric_call_time = {"time",      UNIT_TIME,   BETTER_LOWER, COMBINE_SUM,
                                        SAMPLE_CALL, FIGURE_WALL, ROLE_TIME,    .main = true};

#define OF_RUN(combination) BETTER_LOWER, combination, SAMPLE_RUN, FIGURE_MEDIAN, .rounded = true
const struct metric metric_run_time = {"time", UNIT_TIME, OF_RUN(COMBINE_SUM), .role = ROLE_TIME, .main = true};
const struct metric metric_run_user = {"user", UNIT_TIME, OF_RUN(COMBINE_SUM), .role = ROLE_USER_CPU};
const struct metric metric_run_system = {"system", UNIT_TIME, OF_RUN(COMBINE_SUM), .role = ROLE_SYSTEM_CPU};
const struct metric metric_run_peak = {"max_rss", UNIT_BYTES, OF_RUN(COMBINE_PEAK)};
const struct metric metric_run_exit_code = {"exit_code", UNIT_NONE, .each = SAMPLE_RUN, .role = ROLE_EXIT_CODE,
                                            .auxiliary = true};

const struct metric metric_batch_time = {"time",      UNIT_TIME, BETTER_LOWER, .each = SAMPLE_BATCH, .role = ROLE_TIME,
                                         .main = true};

static bool ends_with_any(const char *name, const char *const *endings, size_t count) {
    size_t length = strlen(name);
    for (size_t i = 0; i < count; i++)
        if (length >= strlen(endings[i]) && (name[length - 1] | ' ') == endings[i][strlen(endings[i]) - 1] &&
            strcasecmp(name + length - strlen(endings[i]), endings[i]) == 0)
            return true;
    return false;
}

/* As `MiB/s/rank` and `tokens/sec/GPU` are, but not the URL `/s/search`. */
static bool is_rate_for_each(const char *name) {
    const char *last = strrchr(name, '/');
    if (!last)
        return false;
    const char *period = memrchr(name, '/', (size_t)(last - name));
    return period && period > name && period[-1] != ' ' && period == strchr(name, '/') &&
           (!strncasecmp(period, "/s/", strlen("/s/")) || !strncasecmp(period, "/sec/", strlen("/sec/")));
}

bool name_says_rate(const char *name) {
    static const char *const rates[] = {
        "/s",  "/sec", "/ms", "per_s", "per_sec", "per_second", "per sec",   "per second", "fps",  "qps",
        "rps", "tps",  "bps", "iops",  "flops",   "throughput", "bandwidth", "kpps",       "mpps", "_pps"};
    static const char *const words[] = {"https", "ftps", "smtps", "warps"};
    /* FLOPs, with a small s, is a count of operations. */
    return name && (ends_with_any(name, rates, COUNT_OF(rates)) || is_rate_for_each(name)) &&
           !ends_with_any(name, words, COUNT_OF(words)) && !strstr(name, "FLOPs");
}

bool name_says_threads(const char *name) {
    static const char *const words[] = {"thread", "worker", "job", "core", "cpu", "proc", "rank"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasestr(name, words[i]))
            return true;
    return strlen(name) == 1 && strchr("jtp", name[0]);
}
