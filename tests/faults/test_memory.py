"""Each allocation fails in turn. The result is then the right one, or a message; a file is the old one, or whole."""

from harness import needs_plain_build, not_emulated, sizes
from jobs import VERDICTS, JobCase, steady


@needs_plain_build
@not_emulated("thousands of starts take an emulator too long")
class Memory(JobCase):
    def check_faults(self, job, orders):
        clean, whole, allocations, _ = self.rehearse(job)
        self.assertGreater(allocations, 10)
        wrong, messages = [], 0
        for order in orders(allocations):
            old = self.put_old_file(job)
            done = self.perform_with_fault(job, FAULT_ALLOCATION=order)
            files = self.files()
            is_whole = {name: steady(content, job) for name, content in files.items()} == whole
            prints_same = job.varies or steady(done.stdout + done.stderr, job) == steady(clean.stdout + clean.stderr, job)
            says_so = b"memory" in done.stderr.lower()
            messages += says_so
            succeeds = done.returncode in VERDICTS
            keeps_finished_runs = "sweep" in job.words and not succeeds and files[job.file].endswith(b"\n")
            if done.returncode not in ((0,) if job.is_users_program else (*VERDICTS, 2, 125)):
                wrong.append(f"{order}: status {done.returncode}: {done.stderr[-200:]}")
            elif not is_whole and files != old and not keeps_finished_runs:
                wrong.append(f"{order}: a file is neither old nor whole: {done.stderr[-200:]}")
            elif succeeds and not job.is_users_program and not is_whole:
                wrong.append(f"{order}: success, but no file: {done.stderr[-200:]}")
            elif not says_so and not (is_whole and prints_same and succeeds):
                wrong.append(f"{order}: another result, and no word of memory: {done.stderr[-200:]}")
        self.assertFalse(wrong, f"{len(wrong)} of {allocations}\n" + "\n".join(wrong[:6]))
        self.assertGreater(messages, 0)

    @sizes(lambda count: count // 25 + 1, lambda count: 1)
    def test_one_allocation_fails(self, stride):
        self.each_job(lambda job: self.check_faults(job, lambda count: map(str, range(1, count + 1, stride(count)))))

    @sizes(lambda count: count // 5, lambda count: 11)
    def test_all_later_allocations_fail(self, stride):
        self.each_job(lambda job: self.check_faults(job, lambda count: (f"{n}+" for n in range(1, count + 1, stride(count)))))
