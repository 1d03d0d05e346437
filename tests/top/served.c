/*
 * served ORDERS ANSWERS does as each line of the first pipe says, and answers with its process id on the second.
 *
 *   begin NAME, end, count NAME
 *   call NAME COUNT MS      so many calls, which under FAKE_CLOCK take so long
 *   say WORD, flood LINES   to standard output, with no flush
 *   ask                     prints a line of standard input
 *   exit STATUS, abort
 */
#include <stint/stint.h>

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static uint64_t fake_now = 1;

static uint64_t fake_clock(void) {
    return fake_now;
}

static void obey(char *line) {
    const char *verb = strsep(&line, " "), *word = line ? strsep(&line, " ") : "";
    char answer[256];
    if (strcmp(verb, "begin") == 0)
        stint_begin(word);
    if (strcmp(verb, "end") == 0)
        stint_end();
    if (strcmp(verb, "count") == 0)
        stint_count(word, 1000);
    if (strcmp(verb, "call") == 0 && line) {
        long count = strtol(line, &line, 10);
        for (uint64_t ms = strtoull(line, NULL, 10); count-- > 0; stint_end()) {
            stint_begin(word);
            fake_now += ms * 1000000;
        }
    }
    if (strcmp(verb, "say") == 0)
        puts(word);
    for (int i = 0; strcmp(verb, "flood") == 0 && i < atoi(word); i++)
        printf("line %d\n", i);
    if (strcmp(verb, "ask") == 0)
        printf("got %s", fgets(answer, sizeof answer, stdin) ? answer : "nothing\n");
    if (strcmp(verb, "exit") == 0)
        exit(atoi(word));
    if (strcmp(verb, "abort") == 0)
        abort();
}

int main(int argc, char **argv) {
    if (getenv("FAKE_CLOCK"))
        stint_set_clock(fake_clock);
    FILE *orders = argc == 3 ? fopen(argv[1], "r") : NULL, *answers = orders ? fopen(argv[2], "w") : NULL;
    for (char line[256]; answers && fgets(line, sizeof line, orders); fflush(answers)) {
        line[strcspn(line, "\n")] = '\0';
        obey(line);
        fprintf(answers, "%d\n", getpid());
    }
    if (orders)
        fclose(orders);
    return !answers || fclose(answers) != 0;
}
