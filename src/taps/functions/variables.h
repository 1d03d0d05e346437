/* How the command passes this tap's options to its module. */
#ifndef STINT_TAPS_FUNCTIONS_VARIABLES_H
#define STINT_TAPS_FUNCTIONS_VARIABLES_H

#define MODE_VARIABLE "STINT_FUNCTIONS" /* all or hot */
#define INCLUDE_VARIABLE "STINT_FUNCTIONS_INCLUDE"
#define EXCLUDE_VARIABLE "STINT_FUNCTIONS_EXCLUDE"
#define DEPTH_VARIABLE "STINT_FUNCTIONS_DEPTH" /* 0 for any */

#endif
