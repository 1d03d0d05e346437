#include "taps/functions/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static struct settings settings;

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static void read_settings(void) {
    settings.kind = strcmp(variable(MODE_VARIABLE), "hot") == 0 ? PROBE_HOT_ZONE : PROBE_ZONE;
    unsigned long depth = strtoul(variable(DEPTH_VARIABLE), NULL, 10);
    settings.depth = depth && depth < UINT32_MAX ? (uint32_t)depth : UINT32_MAX;
    snprintf(settings.include, sizeof settings.include, "%s", variable(INCLUDE_VARIABLE));
    snprintf(settings.exclude, sizeof settings.exclude, "%s", variable(EXCLUDE_VARIABLE));
}

const struct settings *settings_get(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}

/* Before the program can clear its environment. Another library's constructor may have asked earlier still. */
__attribute__((constructor)) static void read_settings_early(void) {
    settings_get();
}
