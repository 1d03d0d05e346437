/* The signals that this thread blocks, as a descriptor for poll. */
#ifndef STINT_OS_CONTROL_SIGNAL_QUEUE_H
#define STINT_OS_CONTROL_SIGNAL_QUEUE_H

/* A descriptor that is readable while one of them is pending, or a negative errno. */
int signal_queue_open(void);
/* Takes a pending signal and returns its number, or returns 0. */
int signal_queue_take(int queue);

#endif
