// Every feature has a known answer in this program. Given an argument, it prints the files that it has mapped.
#include <stint/stint.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <unistd.h>

void *volatile kept;

namespace planted {
__attribute__((noinline)) void spin(int milliseconds) {
    for (clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000; clock() < end;)
        for (volatile int i = 0; i < 100000; i = i + 1) {
        }
}

__attribute__((noinline)) void leak(int bytes) {
    kept = malloc((size_t)bytes);
}

__attribute__((noinline)) void share() {
#pragma omp parallel num_threads(2)
    kept = nullptr;
}
} // namespace planted

int main(int count, char **) {
    for (int call = 0; call < 7; call++) {
        STINT_ZONE("step");
        planted::leak(1000);
        planted::share();
        planted::spin(30);
        getppid();
    }
    FILE *maps = count > 1 ? fopen("/proc/self/maps", "r") : nullptr;
    for (int byte = 0; maps && (byte = getc(maps)) != EOF;)
        putchar(byte);
}
