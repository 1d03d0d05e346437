"""Programs whose copy of the library is of another version than the command."""

import hashlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, ROOT, needs_plain_build, not_emulated
from zones import FIGURES, LIVES, PROGRAMS, ZoneCase

MENDED = "a rebuild with this version mends that"

# What a program with stint 0.1.0 does to the arena that it is given, once it begins a zone.
FIRST_RELEASE = r"""
import mmap, os, struct
token, path = os.environ["STINT_ARENA"].split(":")
arena = mmap.mmap(os.open(path, os.O_RDWR), 4096)
magic, layout, closed, found, used = struct.unpack_from("8sII16xQQ", arena)
assert (magic, layout, closed, found, used % 64) == (b"stint-A\0", 2, 1, int(token, 16), 0)
arena[used + 40:used + 47] = b"ancient"
struct.pack_into("I", arena, used + 64 + 24, used)
struct.pack_into("I", arena, 24, used + 64)
"""

# A sender that is written from docs/reference/run.md alone. Its arguments are the profile, and how many bytes of it to send.
SENDER = r"""
import os, sys
token, path = os.environ["STINT_HANDOVER"].split(":", 1)
file = os.open(path, os.O_RDWR | os.O_APPEND)
assert os.pread(file, 32, 0) == b"stint-handover %016x\n" % int(token, 16)
profile = open(sys.argv[1], "rb").read()
os.write(file, b"\x1estart 5eed %d 9.9.9 from afar\n" % os.getpid())
os.write(file, b"\x1esomething new\n")
os.write(file, b"\x1eend 5eed %d\n" % len(profile) + profile[:int(sys.argv[2])])
"""


class Layout(ZoneCase):
    def test_the_number_changes_with_the_records(self):
        files = "src/arena/header.h", "src/arena/layout.h", "src/arena/stacks.h", "src/record/recorder.h", "include/stint/stint.h"
        text = re.sub(r"/\*.*?\*/", "", "".join((ROOT / file).read_text() for file in files), flags=re.S)
        records = "".join("".join(re.findall(r"^(?:struct|enum) [^;()]*?{.*?};", text, flags=re.S | re.M)).split())
        self.assertEqual((re.search(r"define ARENA_LAYOUT (\d+)", text)[1], hashlib.sha256(records.encode()).hexdigest()[:12]),
                         ("8", "7a501d3581c3"), "copies would misread each other's arenas: raise ARENA_LAYOUT, and note both here")


@needs_plain_build
@not_emulated("it compiles programs for this machine")
class OtherLayout(ZoneCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.lives, cls.figures, cls.plugin = (Path(folder.name) / name for name in ("lives", "figures", "plugin.so"))
        tests = Path(__file__).parent
        subprocess.run(["sh", "-ec", f"""
            cc -fPIC -DARENA_LAYOUT=1000 -c {BUILD}/two-files/stint.c
            set -- -D_GNU_SOURCE -I{tests}/../../include stint.o -lm
            cc -o lives {tests}/lives.c "$@"
            cc -o figures {tests}/figures.c "$@"
            cc -shared -fPIC -Wl,-Bsymbolic -o plugin.so {tests}/plugin.c "$@"
            """], cwd=folder.name, check=True)

    def test_the_figures_are_those_of_the_same_layout(self):
        for other, own, scenario in ((self.figures, FIGURES, ["frames"]), (self.lives, LIVES, ["forks"]),
                                     (self.lives, LIVES, ["child"])):
            with self.subTest(scenario):
                self.assertEqual(self.record(other, *scenario), self.record(own, *scenario))
                self.record(other, *scenario)
                self.assertEqual(self.warnings(), [])
                self.assertEqual([run["clock"] for run in self.load("profile.json")["runs"]], ["replaced"])

    def test_versions_and_ranks_mix_in_one_run(self):
        self.record("sh", "-c", 'PMI_RANK=0 "$0" child; PMI_RANK=1 "$1" child; PMI_RANK=2 "$1" nothing', LIVES, self.lives)
        self.expect(self.table("--across", "rank", stats="count,sum")["child"], count=3, sum=100)

    def test_a_program_without_zones(self):
        self.assertIn("recorded no zones", self.stint("run", self.lives, "nothing").stderr)

    def test_an_end_that_hands_nothing_over(self):
        for how, status in (("abort", -6), ("_exit", 3), ("exec", 125)):
            with self.subTest(how):
                done = self.stint("run", self.lives, "dies", how, status=status)
                self.assertRegex(done.stderr, f"the zones of lives are missing.*crashed.*{MENDED}")
                self.assertNotIn("recorded no zones", done.stderr)

    def test_a_sweep_labels_each_run(self):
        self.stint("sweep", "--param", "n=1,2", "--runs", "3", "--warmup", "1", "-o", "profile.json", f"{self.lives} child {{n}}")
        rows = self.rows("report", "profile.json", "--filter", "^child$", "--stats", "count")
        self.assertEqual([(row["n"], row["count"]) for row in rows], [("1", "3"), ("2", "3")])
        self.assertEqual(len(self.load("profile.json")["runs"]), 6)

    def test_a_comparison_has_the_zones_of_both_sides(self):
        rows = self.rows("compare", "--run", "--runs", "6", f"{self.lives} child", f"{LIVES} child", status=None)
        child = next(row for row in rows if row["name"] == "child")
        self.assertEqual((float(child["old"]), float(child["new"])), (50e-9, 50e-9))

    def test_experiments_stop_when_zones_are_missing(self):
        lossy = f"{self.lives} dies exec"
        for command in (["sweep", lossy], ["compare", "--run", lossy, f"{LIVES} child"]):
            self.assertIn(MENDED, self.stint(*command, status=2).stderr)
        self.stint("sweep", "--runs", "2", lossy, env={"STINT": "off"})

    def test_a_crash_in_a_sweep_fails_only_its_cell(self):
        done = self.stint("sweep", "--runs", "2", "-o", "profile.json", f"{self.lives} dies abort", f"{self.lives} child",
                          status=2)
        self.assertIn(MENDED, done.stderr)
        self.assertEqual(self.counts(self.table())["child"], 2)

    def test_intervals_have_them_in_the_last(self):
        process, _ = self.start("--every", "20ms", "-o", "part.json", self.lives, "serves")
        process.stdin.write("xx")
        process.stdin.flush()
        seen = len(list(self.folder.iterdir()))
        while len(list(self.folder.glob("part-*"))) < seen + 2:
            time.sleep(0.01)
        self.assertRegex(process.communicate()[1], "(?s)come only at the end.*last interval has.*request +200")
        *earlier, last = sorted(self.folder.glob("part-*"))
        self.assertEqual(self.counts(self.table(files=[last]))["request"], 200)
        self.assertFalse(any(self.load(each)["series"] for each in earlier))

    def test_top_says_why_it_shows_nothing(self):
        process, pid = self.start(self.lives, "serves")
        self.assertIn("come only at the end", self.stint("top", "--once", "--interval", "10ms", pid).stderr)
        process.communicate()
        self.assertIn("child", self.stint("top", "--once", "--interval", "10ms", self.lives, "child").stderr)

    def test_a_timeline_says_what_it_lacks(self):
        self.assertIn("timeline lacks", self.stint("run", "--trace", "trace.json", self.lives, "child").stderr)

    def test_one_process_with_two_layouts(self):
        command = (PROGRAMS / "copies", "plugins", self.plugin)
        self.assertEqual(self.counts(self.record(*command)), {"host": 3, "plugin": 3})
        self.assertIn("holds two versions", self.done.stderr)
        outside = {each["name"] for each in self.load("profile.json")["series"] if each.get("outside_total")}
        self.assertEqual(outside, {"plugin"})
        (self.folder / "profile.json").unlink()
        self.execute(*command, env={"STINT_OUTPUT": "own.json"})
        self.assertEqual(self.counts(self.table(files=os.listdir(self.folder))), {"host": 3, "plugin": 3})

    def test_a_process_that_outlives_the_command_reports_for_itself(self):
        script = 'exec 3<&0; "$0" serves <&3 > started & until [ -s started ]; do sleep 0.01; done; echo 0'
        process, _ = self.start("sh", "-c", script, self.lives)
        self.assertEqual(process.wait(), 125)
        self.assertRegex(process.communicate("x")[1], "(?s)or still runs.*request +100")


class Protocols(ZoneCase):
    def test_the_first_release_is_noticed(self):
        old = [sys.executable, self.write("old.py", FIRST_RELEASE)]
        missing = rf"the zones of ancient are missing.*\(0\.1\.0\).*{MENDED}"
        self.assertRegex(self.stint("run", "sh", "-c", '"$@"; true', "sh", *old, status=125).stderr, missing)
        if os.environ.get("STINT_SANITIZER") != "thread":  # which cannot follow a sweep's fork server
            self.assertRegex(self.stint("sweep", "{} {}".format(*old), status=2).stderr, missing)

    def test_a_sender_that_follows_the_manual(self):
        self.execute(LIVES, "child", env={"STINT_OUTPUT": "given.json"})
        sender = [sys.executable, self.write("sender.py", SENDER), "given.json"]
        self.assertEqual(self.counts(self.record(*sender, 10**6)), {"child": 1})
        self.assertRegex(self.stint("run", *sender, 100, status=125).stderr, r"from afar are missing.*9\.9\.9")
        self.write("given.json", json.dumps({**self.load("given.json"), "version": 99}))
        self.assertIn("cannot be read", self.stint("run", *sender, 10**6, status=125).stderr)

    def test_a_stale_path_is_not_written(self):
        victim = self.write("victim", "stint-handover 0000000000000001\n")
        self.assertIn("child", self.execute(LIVES, "child", env={"STINT_HANDOVER": f"1:{victim}"}).stderr)
        self.assertEqual(victim.stat().st_size, 32)
