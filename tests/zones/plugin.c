#include <stint/stint.h>

__attribute__((visibility("default"))) void plugin_work(void);

void plugin_work(void) {
    STINT_ZONE("plugin");
    STINT_COUNT("ops", 1);
}
