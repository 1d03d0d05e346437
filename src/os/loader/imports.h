/* ISO C leaves a program free to have its own `stat` or `read`, and the loader then gives that to every module. */
#ifndef STINT_OS_LOADER_IMPORTS_H
#define STINT_OS_LOADER_IMPORTS_H

/* Leads this module's calls past the program's own functions, to the libraries'. It must be linked with `-z now`. */
void imports_bypass_program(void);

#endif
