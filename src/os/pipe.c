#include "os/pipe.h"

#include <fcntl.h>

enum { PIPE_SIZE = 1 << 20 }; /* the most that Linux allows an ordinary user by default */

void pipe_enlarge(int descriptor) {
    fcntl(descriptor, F_SETPIPE_SZ, PIPE_SIZE);
}
