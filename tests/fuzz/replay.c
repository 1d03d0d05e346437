/* Gives each named file to the target, as libFuzzer would, in a build by any compiler. */
#include "fuzz.h"

#include <stdlib.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
    LLVMFuzzerInitialize(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "Running: %s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        struct stat status;
        REQUIRE(file && fstat(fileno(file), &status) == 0);
        /* No spare byte, so that a sanitizer sees a read past the end. */
        size_t size = (size_t)status.st_size;
        uint8_t *data = malloc(size ? size : 1);
        REQUIRE(data && fread(data, 1, size, file) == size);
        LLVMFuzzerTestOneInput(data, size);
        free(data);
        fclose(file);
    }
    return 0;
}
