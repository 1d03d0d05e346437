"""When output cannot be written, stint says so, and the old file stays with nothing beside it."""

import os
import signal

from harness import EMULATED, needs_plain_build, not_emulated
from jobs import JobCase

NOBODY = 65534
# Their tables go to standard error, and their standard output is the program's.
PRINT_NOTHING = "run", "run with a timeline", "library", "library's table"


class Writing(JobCase):
    def check_refusal(self, job, done, cause):
        self.assertIn(done.returncode, (0,) if job.is_users_program else (2, 125), done.stderr)
        self.assertRegex(done.stderr.decode(), cause)

    def test_a_limit_on_file_size(self):
        def check(job):
            old = self.put_old_file(job)
            self.check_refusal(job, self.perform(job, prefix=["prlimit", "--fsize=5"]), "too large")
            self.assertEqual(self.files(), old)

        # qemu makes /proc/self/cmdline as a file, which the limit cuts short.
        self.each_job(check, leave_out=["benchmarks"] if EMULATED else [])

    def test_a_full_disk(self):
        def check(job):
            self.put_old_file(job)
            (self.out / job.file).unlink()
            (self.out / job.file).symlink_to("/dev/full")
            self.check_refusal(job, self.perform(job), "No space left")
            self.assertEqual(os.listdir(self.out), [job.file])

        self.each_job(check, leave_out=["split"])

    def test_a_full_disk_under_standard_output(self):
        def check(job):
            self.put_old_file(job)
            with open("/dev/full", "w") as full:
                self.check_refusal(job, self.perform(job, stdout=full), "No space left")

        self.each_job(check, leave_out=PRINT_NOTHING)

    def test_a_closed_pipe_costs_no_file(self):
        def check(job):
            old = self.put_old_file(job)
            reader, writer = os.pipe()
            os.close(reader)
            done = self.perform(job, stdout=writer, stderr=writer)
            os.close(writer)
            self.assertIn(done.returncode, (0,) if job.is_users_program else (0, 2, 125, -signal.SIGPIPE))
            self.assertNotEqual(self.files(), old)

        self.each_job(check)

    @not_emulated("the emulator's namespace has one user")
    def test_a_read_only_folder(self):
        def check(job):
            old = self.put_old_file(job)
            self.out.chmod(0o555)
            done = self.perform(job, user=NOBODY if os.geteuid() == 0 else None)
            self.out.chmod(0o755)
            self.check_refusal(job, done, "Permission denied")
            self.assertEqual(self.files(), old)

        self.each_job(check)

    @needs_plain_build
    def test_a_kill_in_the_middle_of_each_write(self):
        def check(job):
            _, whole, _, writes = self.rehearse(job)
            self.assertGreater(writes, 0)
            for number in range(1, writes + 1):
                old = self.put_old_file(job)
                self.assertEqual(self.perform_with_fault(job, FAULT_WRITE=str(number)).returncode, -signal.SIGKILL)
                self.assertLessEqual(old.items(), self.files().items())
                self.assertLessEqual(self.files().items() - old.items(), whole.items())

        self.each_job(check)
