#include "cli/judging.h"

#include "query/statistic.h"

#include <errno.h>
#include <string.h>

int option_set_limit(void *field, const char *const *values, struct error *error) {
    struct limit *limit = field;
    limit->given = true;
    int status = option_set_fraction(&limit->fraction, values, error);
    if (status == 0 && !(limit->fraction >= 0))
        return error_set(error, EINVAL, "give a size of change, such as 2%%");
    if (status == 0 && limit->fraction >= 1 && !strchr(values[0], '%'))
        return error_set(error, EINVAL, "write %s%% or %g%%, whichever you mean", values[0], limit->fraction * 100);
    return status;
}

int option_set_figure(void *field, const char *const *values, struct error *error) {
    int status = statistic_parse(field, values[0], strlen(values[0]), error);
    if (status == 0 && ((struct statistic *)field)->kind == STATISTIC_SLOWEST)
        return error_set(error, EINVAL, "slowest is no number");
    return status;
}
