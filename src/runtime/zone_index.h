/* Finding a zone's nodes by name, so that stint_read need not look at all. Only stint_read keeps this up to date. */
#ifndef STINT_RUNTIME_ZONE_INDEX_H
#define STINT_RUNTIME_ZONE_INDEX_H

#include "snapshot/walk.h"

/*
 * Selects all nodes that the figures of `zone` depend on, and maybe more. That is a path, or else a last name. Returns
 * 0, -ENOENT if there are none, -ENOMEM, or -EDEADLK within itself. The caller frees the keys.
 */
int zone_index_select(struct node_selection *selection, const char *zone, bool is_path);

#endif
