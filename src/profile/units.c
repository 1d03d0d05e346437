#include "profile/units.h"

#include <string.h>

bool unit_is_time(const char *unit) {
    return strcmp(unit, UNIT_TIME) == 0 || strncmp(unit, UNIT_TIME "/", strlen(UNIT_TIME "/")) == 0;
}
