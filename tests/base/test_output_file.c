#include "unit.h"

#include "base/output_file.h"

#include <errno.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static struct error error;

static int write_words(struct text *out, const void *words, struct error *failure) {
    (void)failure;
    text_add(out, words);
    return 0;
}

static int write_much(struct text *out, const void *signal_number, struct error *failure) {
    (void)failure;
    text_repeat(out, "much ", 100000);
    return signal_number ? raise(*(const int *)signal_number) : 0;
}

static int write_and_fail(struct text *out, const void *context, struct error *failure) {
    write_much(out, context, failure);
    return error_set(failure, EDOM, "no");
}

static void assert_folder_holds(size_t files, const char *content) {
    glob_t found;
    assert_int_equal(glob("*", GLOB_PERIOD, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, files + 2);
    globfree(&found);
    char line[32] = "";
    FILE *file = fopen("file", "r");
    assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    assert_string_equal(line, content);
}

TEST(a_link_and_a_private_mode_survive) {
    assert_int_equal(symlink("file", "link"), 0);
    assert_int_equal(output_file_write("link", write_words, "first", &error), 0);
    assert_int_equal(chmod("file", 0600), 0);
    assert_int_equal(output_file_write("./link", write_words, "second", &error), 0);
    struct stat facts;
    assert_int_equal(lstat("file", &facts), 0);
    assert_int_equal(facts.st_mode, S_IFREG | 0600);
    assert_folder_holds(2, "second");
    assert_int_equal(unlink("link"), 0);
}

TEST(a_failure_keeps_the_old_file) {
    assert_int_equal(output_file_write("file", write_words, "old", &error), 0);
    assert_int_equal(output_file_write("file", write_and_fail, NULL, &error), -EDOM);
    assert_folder_holds(1, "old");
    assert_int_equal(output_file_write("/dev/full", write_much, NULL, &error), -ENOSPC);
    assert_int_equal(output_file_write("absent/file", write_much, NULL, &error), -ENOENT);
    assert_string_equal(error.message, "cannot write absent/file: No such file or directory");
}

TEST(a_kill_keeps_the_old_file) {
    assert_int_equal(output_file_write("file", write_words, "old", &error), 0);
    pid_t child = fork();
    if (child == 0)
        _exit(output_file_write("file", write_much, &(int){SIGKILL}, &error));
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
    assert_folder_holds(1, "old");
}

TEST(a_size_limit_or_a_closed_pipe_raises_no_signal) {
    assert_int_equal(output_file_write("file", write_words, "old", &error), 0);
    struct rlimit before;
    getrlimit(RLIMIT_FSIZE, &before);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, before.rlim_max});
    int status = output_file_write("file", write_much, NULL, &error);
    setrlimit(RLIMIT_FSIZE, &before);
    assert_int_equal(status, -EFBIG);
    assert_folder_holds(1, "old");

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    close(ends[0]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    assert_int_equal(output_file_write(path, write_much, NULL, &error), -EPIPE);
    close(ends[1]);
}

TEST(a_descriptor_is_written_at_its_own_position) {
    FILE *file = fopen("file", "w");
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", fileno(file));
    assert_int_equal(output_file_write(path, write_words, "one ", &error), 0);
    fputs("two", file);
    fclose(file);
    assert_folder_holds(1, "one two");
}

TEST(escapes_in_a_path_are_replaced) {
    struct text path = {0};
    setenv("OMPI_COMM_WORLD_RANK", "12", 1);
    assert_int_equal(output_path_expand(&path, "%e.%p.%r.100%%", "/usr/bin/prog", 42, &error), 0);
    assert_string_equal(text_string(&path), "prog.42.12.100%");
    assert_int_equal(output_path_expand(&path, "50%", "prog", 42, &error), -EINVAL);
    text_finish(&path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_link_and_a_private_mode_survive),
        cmocka_unit_test(a_failure_keeps_the_old_file),
        cmocka_unit_test(a_kill_keeps_the_old_file),
        cmocka_unit_test(a_size_limit_or_a_closed_pipe_raises_no_signal),
        cmocka_unit_test(a_descriptor_is_written_at_its_own_position),
        cmocka_unit_test(escapes_in_a_path_are_replaced),
    };
    char folder[] = "/tmp/stint-output-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0)
        return 1;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    unlink("file");
    return rmdir(folder) != 0 || failures;
}
