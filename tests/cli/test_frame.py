"""What all commands share: help, messages and exit statuses."""

import os
import re
import subprocess

from harness import ROOT, STINT, Case

FIXTURE = ROOT / "tests/profile/version1/handwritten/profile.json"


class Frame(Case):
    def test_version(self):
        self.assertRegex(self.stint("--version").stdout, r"^stint \d+\.\d+\.\d+\n$")

    def test_each_command_has_help_with_examples(self):
        overview = self.stint("--help").stdout
        self.assertEqual(self.stint(status=2).stderr, overview)
        names = re.findall(r"^  (\w+)  +\w", overview, re.MULTILINE)
        self.assertIn("report", names)
        for name in names:
            with self.subTest(name):
                text = self.stint(name, "--help").stdout
                self.assertRegex(text, rf"(?s)^Usage: stint {name} .*\nExamples:\n.*stint {name}")
                self.assertEqual(self.stint("help", name).stdout, text)

    def test_the_help_shows_the_common_options_first(self):
        for name, first in [("run", "sample"), ("report", "output"), ("scan", "as"), ("sweep", "param"), ("compare", "run"),
                            ("history", "build"), ("top", "sample")]:
            with self.subTest(name):
                text = self.stint(name, "--help").stdout
                options = re.findall(r"(?m)^  (?:-\w,|   ) --([\w-]+)", text)
                self.assertEqual((options[0], options.count(first)), (first, 1))
                self.assertLess(text.splitlines().index("Common options:"), 30)
                self.assertNotRegex(text, r"(?m)^[A-Z][\w ,-]*:\n\n")

    def test_a_mistyped_word_gets_a_suggestion(self):
        self.assertEqual(self.stint("reprot", status=2).stderr,
                         "stint: unknown command 'reprot'; did you mean 'report'?\n")
        self.assertEqual(self.stint("report", "--fromat=csv", status=2).stderr,
                         "stint: unknown option --fromat; did you mean --format?\n")
        self.assertIn("--help", self.stint("frobnicate", status=2).stderr)

    def test_a_message_is_one_line_of_plain_text(self):
        message = self.stint("report", "a\x1b[2J\nb", status=2).stderr
        self.assertRegex(message, r"^stint: .*a\\x1b\[2J\\nb.*\n\Z")

    def test_a_full_disk_is_an_error(self):
        for arguments in (["--version"], ["--help"], ["report", FIXTURE], ["report", FIXTURE, "--format", "json"]):
            with self.subTest(arguments):
                done = self.execute("sh", "-c", '"$@" > /dev/full', "sh", STINT, *arguments, status=2)
                self.assertEqual(done.stderr.count("No space left on device"), 1)

    def test_a_closed_pipe_is_quiet(self):
        for ignored in (False, True):
            reader, writer = os.pipe()
            os.close(reader)
            done = subprocess.run([STINT, "--help"], stdout=writer, stderr=subprocess.PIPE, restore_signals=not ignored,
                                  check=False)
            os.close(writer)
            self.assertEqual((done.returncode, done.stderr), (2 if ignored else -13, b""))
