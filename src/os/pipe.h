/* The size of a pipe's buffer. */
#ifndef STINT_OS_PIPE_H
#define STINT_OS_PIPE_H

/* Lets the writer get further ahead of the reader. It is only for speed, so a refusal does no harm. */
void pipe_enlarge(int descriptor);

#endif
