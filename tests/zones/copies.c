/* Has the static library, and loads and unloads plug-ins that have copies of their own. */
#include "scenario.h"

#include <dlfcn.h>

static void *use_plugin(void *path) {
    STINT_ZONE("host");
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    CHECK(plugin);
    void (*work)(void) = NULL;
    *(void **)&work = dlsym(plugin, "plugin_work");
    CHECK(work);
    work();
    dlclose(plugin);
    return NULL;
}

static void plugins(void) {
    use_plugin((void *)argument);
    run_thread(use_plugin, (void *)argument);
    use_plugin((void *)argument);
}

int main(int argc, char **argv) {
    static const struct scenario scenarios[] = {SCENARIO(plugins), {0}};
    return play(scenarios, argc, argv);
}
