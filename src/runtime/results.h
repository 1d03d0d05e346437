/* This process's results, for the program itself and at its exit. */
#ifndef STINT_RUNTIME_RESULTS_H
#define STINT_RUNTIME_RESULTS_H

void results_show_at_exit(void);

#endif
