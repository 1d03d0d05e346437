/* Which figure of a run is compared, in what unit, and which way is worse. */
#ifndef STINT_COMPARE_FIGURE_H
#define STINT_COMPARE_FIGURE_H

#include "compare/evidence.h"

/* Whether a row of the profile lies inside another or overlaps the rest, as in a compiler's report. */
bool profile_divides_a_whole(const struct profile *profile);

struct statistic figure_statistic(const struct evidence_settings *settings, const struct row *row, bool is_part);
struct metric figure_metric(const struct evidence_settings *settings, const struct table *table, const struct row *row);

#endif
