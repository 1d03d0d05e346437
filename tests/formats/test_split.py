"""stint split."""

import gzip
import random

from harness import Case

SPEC = (
    "runspec v6674 started at noon\n  Building 403.gcc base x\ncc a.c\n  Building CXX object a.o\n"
    "  Building 429.mcf base x\n  Building 403.gcc peak x\nno final newline"
)
SPEC_PIECES = ["000000-preamble.log", "000001-403.gcc.log", "000002-429.mcf.log", "000003-403.gcc.log"]


class Split(Case):
    def split(self, content, *options, into="out", whole=None):
        """The pieces' names, once they have proved to be the input."""
        path = self.write("input.log", content)
        printed = self.stint("split", "input.log", "--into", into, *options).stdout
        pieces = sorted((self.folder / into).iterdir())
        self.assertEqual(b"".join(piece.read_bytes() for piece in pieces), whole or path.read_bytes())
        self.assertEqual(printed.splitlines(), [f"{into}/{piece.name}" for piece in pieces])
        return [piece.name for piece in pieces]

    def test_spec_by_benchmark(self):
        self.assertEqual(self.split(SPEC, into="new/folder"), SPEC_PIECES)
        self.assertEqual((self.folder / "new/folder/000002-429.mcf.log").read_text(), "  Building 429.mcf base x\n")

    def test_files_as_people_have_them(self):
        stamped = "".join(f"2024-05-06T07:08:09Z {line}" for line in SPEC.splitlines(keepends=True))
        for index, content in enumerate(
            [
                SPEC.replace("\n", "\r\n"),
                SPEC.replace("\n", "\r"),
                "\ufeff" + SPEC,
                stamped,
                SPEC.replace("Building", "\033[1mBuilding\033[0m"),
                ("\ufeff" + SPEC.replace("a.c", "\u0a41\u4100")).encode("utf-16-le"),
                ("\ufeff" + SPEC).encode("utf-16-be"),
                ("\ufeff" + SPEC).encode("utf-32-le"),
                SPEC.encode().replace(b"a.c", b"\xff\0"),
            ]
        ):
            with self.subTest(index):
                self.assertEqual(self.split(content, into=f"out{index}"), SPEC_PIECES)
        self.assertEqual(self.split(gzip.compress(SPEC.encode()), whole=SPEC.encode()), SPEC_PIECES)
        self.assertEqual(self.split(SPEC.encode("utf-16-le"), "--encoding", "UTF-16LE", into="named"), SPEC_PIECES)

    def test_names_cannot_leave_the_folder(self):
        names = ["../../up", "/etc/passwd", "..", "same", "same", "größe 1", "$(id)", "x" * 500, ""]
        pieces = self.split("".join(f"== {name}\nbody\n" for name in names), "--section", "^== (?<name>.*)")
        self.assertEqual(
            pieces,
            [
                "000001-_.__._up.log",
                "000002-_etc_passwd.log",
                "000003-__.log",
                "000004-same.log",
                "000005-same.log",
                "000006-größe_1.log",
                "000007-__id_.log",
                f"000008-{'x' * 120}.log",
                "000009.log",
            ],
        )
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"input.log", "out"})

    def test_names_from_other_groups(self):
        for index, (section, name) in enumerate(
            [(r"(?<a>\w+) (?<b>\d)", "test-7"), (r"test (\d)", "7"), ("test", "test")]
        ):
            self.assertEqual(self.split("test 7\n", "--section", section, into=f"out{index}"), [f"000001-{name}.log"])

    def test_a_section_may_be_named_after_its_timestamp(self):
        log = "2026-03-14 09:26:53 started\n2026-03-14 09:27:00 ok\n2026-03-15 07:00:00 started\n"
        self.assertEqual(self.split(log, "--section", r"^(\d\S+) \S+ started"), ["000001-2026-03-14.log", "000002-2026-03-15.log"])

    def test_an_existing_file_or_link_is_kept_and_nothing_is_left(self):
        self.write("input.log", SPEC)
        kept = self.write("out/000002-429.mcf.log", "mine")
        self.assertIn("exists already", self.stint("split", "input.log", "--into", "out", status=2).stderr)
        self.assertEqual((list(kept.parent.iterdir()), kept.read_text()), ([kept], "mine"))
        kept.unlink()
        kept.symlink_to("../target")
        self.assertIn("exists already", self.stint("split", "input.log", "--into", "out", status=2).stderr)
        self.assertFalse((self.folder / "target").exists())

    def test_sections_across_reads_from_a_pipe(self):
        generator = random.Random(1)
        sections = [f"# part{n}\n" + ("y" * generator.choice([3, 900, 300000]) + "\n") * 2 for n in range(30)]
        self.stint("split", "-", "--section", r"^# (\w+)$", "--into", "out", input="".join(sections))
        self.assertEqual([piece.read_text() for piece in sorted((self.folder / "out").iterdir())], sections)

    def test_refusals_leave_nothing(self):
        for content, options, message in [
            ("a 1\n", [], "--section"),
            ("a\n", ["--section", "b"], "no line matches"),
            ("a\n", ["--section", "("], "--section"),
            ("a\n" + "x" * (40 << 20), ["--section", "a"], "longer than 16 MiB"),
            (gzip.compress(b"a\n" + b"b\n" * 999999)[:-9], ["--section", "a"], "cut short"),
        ]:
            self.write("input.log", content)
            self.assertIn(message, self.stint("split", "input.log", "--into", "out", *options, status=2).stderr)
            self.assertEqual(list(self.folder.glob("out/*")), [])
        self.assertIn("--into", self.stint("split", "input.log", status=2).stderr)
