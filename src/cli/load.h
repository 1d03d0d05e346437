/* Any files to profiles: ours or any that scan recognises, compressed or not, in folders, from "-" or a pipe. */
#ifndef STINT_CLI_LOAD_H
#define STINT_CLI_LOAD_H

#include "scan/scan.h"

/* Takes the profile, and frees it also on failure. */
typedef int load_taker(void *context, struct profile *profile, struct error *error);

/* Hands over the profiles one at a time, so that memory need not hold them all. A run that recurs is given once. */
int load_each(const struct scan_settings *settings, const char *const *operands, size_t count, load_taker *take,
              void *context, struct error *error);

#endif
