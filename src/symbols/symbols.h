/* Functions, files and lines for the zones that taps name by address. For the main thread only. */
#ifndef STINT_SYMBOLS_SYMBOLS_H
#define STINT_SYMBOLS_SYMBOLS_H

/* From now on every walk of an arena gives names, not addresses. Nothing is loaded until one meets an address. */
void symbols_enable(void);

#endif
