#include "os/thread_times.h"

#include "os/file_io.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>

bool thread_times_read(pid_t thread, struct thread_times *times) {
    char path[64], text[80], *rest;
    snprintf(path, sizeof path, "/proc/%d/schedstat", thread);
    if (!file_read_start(path, text, sizeof text))
        return false;
    times->running_ns = (double)strtoull(text, &rest, 10);
    times->waiting_ns = (double)strtoull(rest, &rest, 10);
    times->turns = strtoull(rest, NULL, 10);
    return true;
}

void self_visit_threads(void (*visit)(void *context, pid_t thread), void *context) {
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            visit(context, atoi(entry->d_name));
    closedir(folder);
}

static void thread_times_add(void *context, pid_t thread) {
    struct thread_times *sums = context, times = {0};
    thread_times_read(thread, &times);
    sums->running_ns += times.running_ns;
    sums->waiting_ns += times.waiting_ns;
}

struct thread_times thread_times_of_self(void) {
    struct thread_times sums = {0};
    self_visit_threads(thread_times_add, &sums);
    return sums;
}
