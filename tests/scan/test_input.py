"""Files as people have them, and files that are wrong."""

import contextlib
import gzip
import lzma
import os
import pty
import random
import subprocess
import threading
import time

from harness import STINT, needs_own_memory
from scanning import ScanCase, summary

SAMPLES = {"étape un": [1.5, 4], "b": [2]}
KINDS = {
    "pairs": ("étape un 1.5\nb 2\nétape un 4\n", []),
    "csv": ("name,value\nétape un,1.5\nb,2\nétape un,4\n", []),
    "jsonl": ('{"name":"étape un","value":1.5}\n{"name":"b","value":2}\n{"name":"étape un","value":4}\n', []),
    "logfmt": ('name="étape un" value=1.5\nname=b value=2\nname="étape un" value=4\n', []),
    "pattern": ("étape un: 1.5\nb: 2\nétape un: 4\n", ["--pattern", r"^(?<name>.+): (?<value>\S+)$"]),
}


def zstd(data):
    return subprocess.run(["zstd", "-c"], input=data, capture_output=True, check=True).stdout


def before_each_line(prefix):
    return lambda text: "".join(prefix + line for line in text.splitlines(keepends=True))


def in_two(compress):
    return lambda text: compress(text.encode()[:20]) + compress(text.encode()[20:])


VARIATIONS = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "no final newline": lambda text: text[:-1],
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n"),
    "byte-order mark": lambda text: "\ufeff" + text,
    "UTF-16LE": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "UTF-16BE in gzip": lambda text: gzip.compress(("\ufeff" + text).encode("utf-16-be")),
    "colours": lambda text: before_each_line("\033[1;32m")(text).replace("\n", "\033[0m\033(B\n"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "GitHub": before_each_line("2026-03-14T09:26:53.5897932Z "),
    "GitLab": before_each_line("2026-03-14T09:26:53.589793Z 01O "),
    "Jenkins": before_each_line("[2026-03-14T09:26:53.589Z] "),
    "gzip members": in_two(gzip.compress),
    "zstd frames": in_two(zstd),
    "xz streams": in_two(lzma.compress),
}


class Variations(ScanCase):
    def test_each_kind_in_each_form(self):
        for kind, (text, options) in KINDS.items():
            for form, vary in VARIATIONS.items():
                with self.subTest(kind=kind, form=form):
                    self.expect(vary(text), SAMPLES, *options)

    def test_another_encoding_must_be_named(self):
        for text, options in KINDS.values():
            self.refuse(text.encode("latin-1"), r"log:\d: the name .* is not UTF-8.*--encoding", *options)
            self.expect(text.encode("latin-1"), SAMPLES, *options, "--encoding", "latin1")
        self.refuse("a 1\n".encode("utf-16-le"), "--encoding UTF-16LE")
        self.refuse("a 1\n", "'klingon' is unknown", "--encoding", "klingon")
        self.refuse("\ufeffa 1\n".encode("utf-16-le") + b"a", "ends inside a character")

    def test_a_format_that_shows_only_after_a_long_preamble(self):
        self.expect("configuring the project\n" * 9000 + "a 1\n" * 40000, {"a": [1] * 40000}, warning="9000 lines")


class Files(ScanCase):
    def test_a_folder_may_hold_other_files(self):
        self.write("logs/a.log", "a 1\n")
        self.write("logs/old/b.log.gz", gzip.compress(b"a 2\n"))
        self.write("logs/README", "These are the logs.\n")
        self.write("logs/empty.log", "")
        self.assertEqual(self.table("logs", warning=r"(?s)README: left out.*empty.log: no samples"), summary({"a": [1, 2]}))
        self.assertIn("not recognised", self.stint("scan", "logs/README", status=2).stderr)

    def test_a_log_that_is_named_twice_counts_once(self):
        self.write("a.log", "a 1\n")
        self.assertEqual(self.table("a.log", "./a.log", warning="read already"), summary({"a": [1]}))

    def test_each_file_is_a_run_with_a_first_sample(self):
        self.write("1.log", "a 9\na 1\n")
        self.write("2.log", "a 7\na 3\n")
        [row] = self.rows("scan", "1.log", "2.log", "--stats", "first.mean,later.mean")
        self.assertEqual((row["first.mean"], row["later.mean"]), ("8", "2"))
        self.assertEqual(len(self.rows("scan", "1.log", "2.log", "--by", "run")), 2)

    def test_a_saved_profile_reads_back_compressed_and_piped(self):
        self.write("log", "a 1ns\na 2ns\n")
        self.stint("scan", "log", "-o", "saved.json")
        with self.write("saved.gz", gzip.compress((self.folder / "saved.json").read_bytes())).open() as saved:
            self.assertEqual(self.table("-", stdin=saved), summary({"a": [1, 2]}))

    def test_no_samples(self):
        self.refuse("", "no samples: it is empty")
        self.refuse("a 1\n", "--skip 5 drops them all", "--skip", "5")
        self.assertIn("No such file", self.stint("scan", "absent", status=2).stderr)

    def test_cut_and_damaged_compressed_files(self):
        numbers = random.Random(1)
        text = "".join(f"a {numbers.random()}\n" for _ in range(30000)).encode()
        for name, data in {"gzip": gzip.compress(text, 1), "zstd": zstd(text), "xz": lzma.compress(text, preset=0)}.items():
            with self.subTest(name):
                self.refuse(data[:-3], f"log: the {name} data is cut short")
                self.refuse(data[:500], f"log: the {name} data is cut short")
                self.refuse(data[:-3] + bytes([data[-3] ^ 1]) + data[-2:], f"log: the {name} data is damaged")

    def test_a_file_that_grows_and_shrinks(self):
        block = b"step 1234\n" * 300000
        path = self.write("log", block)
        done = threading.Event()

        def churn():
            with path.open("ab", buffering=0) as log:
                while not done.is_set():
                    log.write(block)
                    log.truncate(len(block))

        writer = threading.Thread(target=churn)
        writer.start()
        try:
            for _ in range(8):
                result = self.stint("scan", "log", "--format", "csv", "--stats", "median", status=None)
                self.assertRegex(f"{result.returncode} {result.stdout}{result.stderr}", r"(?s)^0 .*,1234\n|^2 .*shrank")
        finally:
            done.set()
            writer.join()

    def test_progress_shows_on_a_terminal_once_a_scan_is_long(self):
        ours, theirs = pty.openpty()
        with subprocess.Popen([STINT, "scan"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=theirs,
                              env=self.environment(TERM="xterm")) as scan:
            os.close(theirs)
            scan.stdin.write(b"step 1234\n" * 300000)  # more than a pipe holds, so the scan has begun
            time.sleep(0.6)
            output = scan.communicate(b"step 1234\n" * 100000)[0]
        shown = b""
        with contextlib.suppress(OSError):  # how a terminal says that its other end is closed and all is read
            while part := os.read(ours, 4096):
                shown += part
        os.close(ours)
        self.assertIn(b"standard input", shown)
        self.assertTrue(shown.endswith(b"\r\033[K"))
        self.assertNotIn(b"\033", output)


class Limits(ScanCase):
    def test_a_line_may_be_long_up_to_the_limit(self):
        options = "--pattern", r"(?<name>a)=(?<value>\d)"
        self.expect("a=1\n" + "x" * (3 << 20) + " a=2\na=3\n", {"a": [1, 2, 3]}, *options)
        self.refuse("a=1\n" + "x" * (17 << 20) + "\n", "log:2: the line is longer", *options)

    @needs_own_memory
    def test_memory_is_bounded_when_every_value_differs(self):
        done = self.execute("sh", "-c", f"seq 7 7 56000000 | sed 's/^/a 1000/' | /usr/bin/time -f %M {STINT} scan "
                                        "--format csv --stats count,median")
        self.assertIn(",8000000,100028000003.5", done.stdout)
        self.assertLess(int(done.stderr), 64e6 / 1024)
