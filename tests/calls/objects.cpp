// With zones of its own, this calls libstdc++ by mangled names, and throws through the library.
#include "library.h"

#include <stint/stint.h>

#include <stdexcept>

namespace {

struct Cleanup {
    ~Cleanup() {
        lib_add(0);
    }
};

void fail() {
    STINT_ZONE("failing");
    throw std::runtime_error("planted");
}

void fail_deeper() {
    Cleanup cleanup;
    lib_call(fail);
}

} // namespace

int main() {
    int caught = 0;
    for (int i = 0; i < 3; i++) {
        stint_begin("round");
        try {
            lib_call(fail_deeper);
        } catch (const std::exception &error) {
            caught += error.what()[0] == 'p';
        }
        lib_chosen(0);
        stint_end();
    }
    return caught != 3;
}
