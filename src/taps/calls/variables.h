/* How the command passes this tap's option to its module. */
#ifndef STINT_TAPS_CALLS_VARIABLES_H
#define STINT_TAPS_CALLS_VARIABLES_H

#define CALLS_VARIABLE "STINT_CALLS" /* a POSIX extended regex */

#endif
