/* Between saved results: which changes the runs' waits for a CPU can account for. */
#ifndef STINT_COMPARE_WAITING_H
#define STINT_COMPARE_WAITING_H

#include "compare/evidence.h"

/* Whether the waits of the runs that have `known` can account for the change in `row`, whatever its verdict. */
bool waiting_explains(const struct evidence *evidence, const struct evidence_row *known,
                      const struct comparison_row *row);
/* Whether a row that is not slower would be much slower without the waiting that its old figure must hold. */
bool waiting_hides(const struct evidence *evidence, const struct evidence_row *known, const struct comparison_row *row);
/* After `judge`: makes each row unclear whose verdict is in doubt in one of those ways. */
void waiting_excuse_rows(struct evidence *evidence);
/* After the totals have been judged: warns, and counts the rows that gate and were excused. Returns 0 or -ENOMEM. */
int waiting_note(struct comparison *comparison, size_t *count);
/* Whether the runs waited for much of their time. */
bool waiting_is_high(const struct comparison *comparison);

#endif
