#include "query/disturbance.h"

void disturbance_add(struct disturbance *disturbance, const struct run *run) {
    const double full_machine = 0.9;
    if (!(run->elapsed_ns > 0))
        return;
    bool waits_for_itself = run->cores && run->busy_ns >= full_machine * run->cores * run->elapsed_ns;
    disturbance->elapsed_ns += run->elapsed_ns;
    disturbance->busy_ns += run->busy_ns;
    disturbance->wait_ns += waits_for_itself ? 0 : run->cpu_wait_ns;
    disturbance->runs++;
}

int disturbance_note(const struct disturbance *disturbance, const char *whose, struct profile *notes) {
    /* Even an idle machine keeps a short run waiting now and then. */
    const double least_share = 0.25, least_wait_ns = 2e8;
    double share = disturbance->wait_ns / (disturbance->wait_ns + disturbance->busy_ns);
    if (disturbance->wait_ns < least_wait_ns || disturbance->wait_ns < least_share * disturbance->elapsed_ns ||
        share < least_share)
        return 0;
    return profile_note(notes, NOTE_WARNING,
                        "%s waited for a CPU %.0f%% of the time that they could have run, so their times are too long; "
                        "the machine was busy, or a quota held them back",
                        whose, 100 * share);
}
