#include "experiment/self_timed.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Many short processes are better evidence than a few long ones, and this still spans costs that come now and then. */
#define MEASURE_SECONDS "0.05"
#define GO_MEASURE_TIME "benchtime=" MEASURE_SECONDS "s"
#define OWN_ADVICE "let it inherit STINT_BENCH_CHANNEL, or give it --format gbench"

/* Both marks stand close together. Google Benchmark prints the first once. */
static const struct signature {
    const char *marks[2];
    const char *format; /* of its reader */
    const char *advice; /* where it has none */
} signatures[] = {
    {{"  spread  ", "  samples"}, NULL, OWN_ADVICE},
    {{"\"source\":\"bench\"", "\"program\":"}, NULL, OWN_ADVICE},
    {{"name,metric,unit,", ",cpu,"}, NULL, OWN_ADVICE},
    {{"name,metric,unit,", ",slope,"}, NULL, OWN_ADVICE},
    {{"name,iterations,real_time,", "cpu_time,"}, "gbench", NULL},
    {{"CPU   Iterations", "Benchmark "}, "gbench", NULL},
    {{"\"benchmarks\":", "\"real_time\":"}, "gbench", NULL},
    {{" ns/op", "Benchmark"}, "gobench", NULL},
    {{"\nbenchmark name ", " iterations "}, "catch2", NULL},
    {{" ns/iter (+/- ", " bench: "}, "cargo-bench", NULL},
    {{"<BenchmarkResults ", "<mean "}, NULL, "leave out --reporter xml"},
};

static bool contains(const char *bytes, size_t length, const char *mark) {
    return memmem(bytes, length, mark, strlen(mark));
}

static bool has_format(const struct signature *signature, const char *format) {
    return signature->format && format ? strcmp(signature->format, format) == 0 : signature->format == format;
}

/* Counts those that end after `start`. */
static size_t count_marks(const char *bytes, size_t start, size_t length, const char *mark) {
    size_t size = strlen(mark), count = 0;
    const char *end = bytes + length;
    for (const char *at = bytes + (start < size ? 0 : start - size + 1);
         (at = memmem(at, (size_t)(end - at), mark, size)); at += size)
        count++;
    return count;
}

static void search_window(struct self_timed *watch, size_t length) {
    if (watch->signature)
        watch->matches += count_marks(watch->window, watch->searched, length, watch->signature->marks[0]);
    for (const struct signature *signature = signatures; signature < signatures + COUNT_OF(signatures); signature++) {
        if (!contains(watch->window, length, signature->marks[0]) ||
            !contains(watch->window, length, signature->marks[1]))
            continue;
        if (watch->signature) {
            watch->mixed |= !has_format(signature, watch->signature->format);
            watch->matches += signature != watch->signature;
        } else {
            watch->signature = signature;
            watch->matches = count_marks(watch->window, 0, length, signature->marks[0]);
        }
    }
    watch->go_tests_passed |= contains(watch->window, length, "PASS\n");
    watch->matched_nothing |= contains(watch->window, length, "Failed to match any benchmarks against regex") ||
                              contains(watch->window, length, "No test cases matched '");
    watch->searched = length < SELF_TIMED_OVERLAP ? length : SELF_TIMED_OVERLAP;
    memmove(watch->window, watch->window + length - watch->searched, watch->searched);
}

static ssize_t inspect_output(void *cookie, const char *bytes, size_t length) {
    struct self_timed *watch = cookie;
    for (size_t done = 0; done < length; done += BUFSIZ) {
        size_t piece = length - done < BUFSIZ ? length - done : BUFSIZ;
        memcpy(watch->window + watch->searched, bytes + done, piece);
        search_window(watch, watch->searched + piece);
    }
    for (size_t i = 0; i < length; i++)
        watch->hash = watch->hash * 1099511628211 + (unsigned char)bytes[i];
    if (watch->echo) {
        fwrite(bytes, 1, length, stdout);
        fflush(stdout);
    }
    return (ssize_t)length;
}

FILE *self_timed_open(struct self_timed *watch) {
    return fopencookie(watch, "w", (cookie_io_functions_t){.write = inspect_output});
}

/* As the job would see it; NULL if it is not set. */
static const char *variable_of(const struct job *job, const char *name) {
    const char *value = getenv(name);
    size_t length = strlen(name);
    for (const char *const *entry = job->command.environment; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=')
            value = *entry + length + 1;
    return value;
}

static int set_variable(struct job *job, const char *name, const char *value, const char *more, struct pool *pool) {
    struct text entry = {0};
    text_printf(&entry, "%s=%s%s%s", name, value, more ? " " : "", more ? more : "");
    const char *const entries[] = {pool_copy_text(pool, text_string(&entry), entry.length), NULL};
    return text_finish(&entry) < 0 || !entries[0] ? -ENOMEM : invocation_add_environment(&job->command, entries, pool);
}

/* Google Benchmark takes these as the defaults of its flags. Without the unit, old and new versions read the time. */
int self_timed_prepare(struct job *job, const char *results_file, struct pool *pool) {
    if (!variable_of(job, "BENCHMARK_MIN_TIME") &&
        set_variable(job, "BENCHMARK_MIN_TIME", MEASURE_SECONDS, NULL, pool) < 0)
        return -ENOMEM;
    if (!results_file || variable_of(job, "BENCHMARK_OUT") || variable_of(job, "BENCHMARK_OUT_FORMAT"))
        return 0;
    job->results_file = results_file;
    return set_variable(job, "BENCHMARK_OUT", results_file, NULL, pool);
}

/* Whether the file that the job runs has this text, as a program has the names of its options and a wrapper has not. */
static bool program_contains(const struct job *job, const char *text) {
    FILE *file = fopen(job->command.arguments[0], "re");
    char *string = NULL;
    size_t size = 0;
    bool found = false;
    for (ssize_t length; file && !found && (length = getdelim(&string, &size, '\0', file)) > 0;)
        found = contains(string, (size_t)length, text);
    free(string);
    if (file)
        fclose(file);
    return found;
}

static bool is_binary_with(const struct job *job, const char *text) {
    return program_contains(job, "\177ELF") && program_contains(job, text);
}

/* Adds it if the program itself takes the option `name`, and the user has not given that. */
static int add_option(struct job *job, const char *name, const char *argument, struct pool *pool) {
    for (const char *const *given = job->command.arguments; *given; given++)
        if (strstr(*given, name))
            return 0;
    return is_binary_with(job, name) ? invocation_add_arguments(&job->command, (const char *[]){argument, NULL}, pool)
                                     : 0;
}

int self_timed_ask_go(struct job *job, const struct self_timed *watch, struct pool *pool) {
    static const char *const arguments[] = {"-test.run=^$", "-test.bench=.", "-test." GO_MEASURE_TIME, NULL};
    if (watch->signature || !watch->go_tests_passed || job->command.arguments[1] ||
        !is_binary_with(job, "test.benchtime"))
        return 0;
    return invocation_add_arguments(&job->command, arguments, pool) < 0 ? -ENOMEM : 1;
}

/* Returns 0 or -ENOMEM. */
static int shorten(struct job *job, const struct signature *signature, struct pool *pool) {
    /* Resampling takes most of Catch2's time, and gives only the bounds, which stint does not use. */
    if (has_format(signature, "catch2"))
        return add_option(job, "--benchmark-resamples", "--benchmark-resamples=100", pool);
    if (!has_format(signature, "gobench"))
        return 0;
    /* Of two values of a flag, the later one wins, so the user's does. */
    int status = set_variable(job, "GOFLAGS", "-" GO_MEASURE_TIME, variable_of(job, "GOFLAGS"), pool);
    return status < 0 ? status : add_option(job, "test.benchtime", "-test." GO_MEASURE_TIME, pool);
}

static bool has_written_results(const struct job *job) {
    struct stat facts;
    return job->results_file && stat(job->results_file, &facts) == 0 && facts.st_size > 0;
}

int self_timed_adopt(struct runner *runner, struct job *job, const struct self_timed *watch, struct error *error) {
    const struct signature *signature = watch->signature;
    const char *given = runner->settings->scan.format;
    bool is_read_otherwise = runner_reads_output(runner->settings) && !(given && has_format(signature, given));
    /* Where a script runs several programs, each one replaces the file. */
    if (is_read_otherwise || !has_format(signature, "gbench") || watch->matches > 1 || !has_written_results(job))
        job->results_file = NULL;
    job->self_timed = true;
    if (is_read_otherwise)
        return 0;
    const char *advice = watch->mixed && !given ? "compare each kind of program by itself" : signature->advice;
    if (advice)
        return error_set(error, EINVAL,
                         "'%s' prints benchmark results, and such a program runs equally long however slow its code: "
                         "%s. To time the command itself, end it with > /dev/null",
                         job->title, advice);
    job->format = signature->format;
    return shorten(job, signature, &runner->pool) < 0 ? error_no_memory(error) : 0;
}

/* Go does not say that -bench matched nothing. */
static bool asks_for_go_benchmarks(const struct job *job) {
    static const char *const options[] = {"-bench=", "-bench ", "-test.bench=", "-test.bench "};
    const char *flags = variable_of(job, "GOFLAGS");
    bool asks = flags && strstr(flags, "-bench=");
    for (const char *const *word = job->command.arguments; *word; word++) {
        asks |= strcmp(*word, "-bench") == 0 || strcmp(*word, "-test.bench") == 0;
        for (size_t i = 0; i < COUNT_OF(options); i++)
            asks |= strstr(*word, options[i]) != NULL;
    }
    return asks;
}

int self_timed_check_idle(const struct job *job, const struct self_timed *watch, struct error *error) {
    if (has_written_results(job) && !watch->matched_nothing && !strstr(job->title, "/dev/null"))
        return error_set(error, EINVAL,
                         "'%s' hides the output of Google Benchmark, and such a program runs equally long however slow "
                         "its code: keep the log with tee. To time the command itself, end it with > /dev/null",
                         job->title);
    if (!watch->matched_nothing && !(watch->go_tests_passed && asks_for_go_benchmarks(job)))
        return 0;
    return error_set(error, ENOENT, "'%s' runs no benchmark; check its filter", job->title);
}

static int refuse_namesakes(const struct job *job, const char *name, const char *cure, struct error *error) {
    return error_set(error, EEXIST, "'%s' runs several benchmarks named %s, which cannot be told apart; %s", job->title,
                     name, cure);
}

/* Go repeats a benchmark within one program, and the reader knows programs apart only by their packages. */
static int check_go_names(const struct job *job, FILE *printed, struct error *error) {
    struct profile seen = {0}; /* a benchmark is a path under its package, with a line that is its program's number */
    const struct path *package = NULL;
    char *line = NULL;
    size_t size = 0;
    int status = 0;
    rewind(printed);
    for (uint32_t program = 1; status == 0 && getline(&line, &size, printed) > 0;) {
        if (strncmp(line, "goos: ", strlen("goos: ")) == 0) {
            program++;
        } else if (strncmp(line, "pkg: ", strlen("pkg: ")) == 0) {
            status = (package = profile_path(&seen, NULL, line, NULL)) ? 0 : error_no_memory(error);
        } else if (strncmp(line, "Benchmark", strlen("Benchmark")) == 0 && strchr(line, '\t')) {
            line[strcspn(line, " \t")] = '\0';
            const struct path *path = profile_path(&seen, package, line, NULL);
            if (!path || profile_set_position(&seen, path, &(struct path_position){"output", program, NULL}) < 0)
                status = error_no_memory(error);
            else if (path->position->line != program)
                status = refuse_namesakes(job, line, "compare each program by itself, and repeat with -count", error);
        }
    }
    free(line);
    profile_free(&seen);
    return status;
}

int self_timed_check_names(const struct job *job, FILE *printed, const struct profile *profile, size_t first,
                           struct error *error) {
    if (job->format && strcmp(job->format, "gobench") == 0)
        return check_go_names(job, printed, error);
    /* Catch2 and cargo repeat nothing, and Google Benchmark's reader numbers such benchmarks. */
    for (size_t i = first; job->format && strcmp(job->format, "gbench") != 0 && i < profile->series.count; i++)
        if (profile->series.items[i]->measures.distribution.moments.count > 1)
            return refuse_namesakes(job, profile->series.items[i]->path->name,
                                    "rename them, or compare each program by itself", error);
    return 0;
}
