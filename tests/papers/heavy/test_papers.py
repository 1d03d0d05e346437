"""Tables as pdflatex sets them, and figures as poppler reads them."""

import html
import re
import sys
import unicodedata
import xml.etree.ElementTree as ElementTree

from harness import ROOT, Case
from planted import MS, Profile

sys.path.append(str(ROOT / "tests/export"))
import profiles

T1 = r"\usepackage{graphicx, lmodern}\usepackage[T1]{fontenc}"
PLOTS = [("flame", profiles.tree), ("histogram", profiles.tree), ("threads", profiles.tree), ("scaling", profiles.sweep),
         ("phases", profiles.sweep), ("states", profiles.openmp), ("slope", profiles.slope)]


class Papers(Case):
    def export(self, profile, name, *options):
        self.write("p.json", profile.text())
        self.stint("report", "p.json", "-o", name, *options)

    def compile(self, body, preamble=r"\usepackage{graphicx}", options="", replaced=()):
        """Returns the text of the document, in which nothing sticks out and no font is a bitmap."""
        self.write("paper.tex", rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}{preamble}"
                                rf"\pagestyle{{empty}}\begin{{document}}{body}\end{{document}}")
        log = self.execute("pdflatex", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex").stdout
        self.assertEqual(re.findall(".*(?:Overfull|(?<!stint )Warning|Missing character).*", log), [])
        if replaced is not None:
            self.assertEqual(set(re.findall(r"stint Warning: U\+(\w+)", log)), set(replaced))
        self.assertNotIn("Type 3", self.execute("pdffonts", "paper.pdf").stdout)
        return self.execute("pdftotext", "-layout", "paper.pdf", "-").stdout

    def words(self, name="paper.pdf"):
        """Each with its left, top, right and bottom."""
        found = re.findall(r'<word xMin="(.*)" yMin="(.*)" xMax="(.*)" yMax="(.*)">(.*)</word>',
                           self.execute("pdftotext", "-bbox", name, "-").stdout)
        return [(html.unescape(word), *map(float, box)) for *box, word in found]


class Tables(Papers):
    def test_units_and_signs(self):
        for name, profile in profiles.changes().items():
            self.write(name, profile.text())
        self.stint("compare", "old.json", "new.json", "-o", "changes.tex", status=1)
        self.export(Profile().hot("hot", [1500, 2500], 10 ** 4), "hot.tex")
        self.export(profiles.sweep(), "sweep.tex", "--speedup", "threads", "--filter", "solver")
        self.export(profiles.tree(), "tree.tex", "--histogram", "--total")
        self.export(profiles.openmp(), "openmp.tex")
        text = self.compile(r"\input{changes}\input{hot}\input{sweep}\input{tree}\input{openmp}")
        text = text.replace(" ", "").replace("μ", "µ")
        for wanted in "+50.0%", "−20.0%", "∼4.00µs", "±196ns", "×4.18", "52.3%", "./solver-j{threads}":
            self.assertIn(wanted, text)

    def test_numbers_in_one_unit_are_aligned_on_the_point(self):
        self.export(profiles.flat({"a": [111 * MS], "b": [22_200_000], "c": [3_330_000]}), "t.tex", "--stats", "sum")
        self.compile(r"\input{t}", preamble="")
        lefts = {word[0]: left for word, left, *_ in self.words() if word[0].isdigit()}
        self.assertEqual([round(lefts[digit] - lefts["1"]) for digit in "123"], [0, 5, 10])

    def test_names_stay_text(self):
        names = [r"\input{/no/such/file}", "a&b#c%d$e", "<x|y>", "[1]", "*2", "--all,,''", "}{", "^^5cend"]
        self.export(profiles.flat({name: [MS] for name in names + ["日本"]}), "t.tex", "--stats", "count")
        text = self.compile(r"\input{t}", preamble="", replaced=["65E5", "672C"])
        text = text.replace(" ", "").replace("’", "'").replace("ˆ", "^")
        for name in names + ["[U+65E5][U+672C]"]:
            self.assertIn(name, text)

    def test_every_character_compiles(self):
        codes = [*range(1, 0x250), *range(0x370, 0x410), *range(0x2000, 0x2030), *range(0x2580, 0x2592), 0xfffd, 0x1f600]
        names = ["".join(map(chr, codes[start:start + 12])) for start in range(0, len(codes), 12)]
        self.export(profiles.flat({name: [MS] for name in names + ["W:" * 3000]}), "all.tex", "--all", "--stats", "sum")
        self.export(profiles.hostile(), "hostile.tex", "--all")
        self.assertIn("[U+1F600]", self.compile(r"\input{all}\input{hostile}", replaced=None))
        self.assertIn("[U+1F600]", self.compile(r"\input{all}", T1, replaced=None))

    def test_t1_has_more_letters(self):
        self.export(profiles.flat({"ąęðþ«€»": [MS], "£cafe\u0301": [MS]}), "t.tex", "--stats", "count")
        self.compile(r"\input{t}", replaced=["0105", "0119", "00F0", "00FE", "00AB", "20AC", "00BB"])
        text = unicodedata.normalize("NFC", self.compile(r"\input{t}", T1))
        for wanted in "ðþ«€»", "£café":
            self.assertIn(wanted, text)

    def test_the_pieces_of_a_table_shrink_alike(self):
        names = [f"row{index}x" + " wider" * 6 * (index == 60) for index in range(70)]
        self.export(profiles.flat({name: [MS, MS] for name in names}), "t.tex", "--all")
        self.compile(r"\input{t}", options="twocolumn")
        heights = {round(bottom - top, 1) for word, _, top, _, bottom in self.words() if word.startswith("row")}
        self.assertEqual(len(heights), 1)

    def test_a_long_and_wide_table_loses_nothing_in_two_columns(self):
        self.export(profiles.flat({f"row{index}x": [index * MS, MS] for index in range(200)}), "t.tex", "--all")
        for options in "12pt", "twocolumn":
            self.assertEqual(len(set(re.findall(r"row\d+x", self.compile(r"\input{t}", options=options)))), 200)

    def test_a_float_without_the_sentences(self):
        self.export(profiles.tree(), "t.tex", "--stats", "sum", "--histogram")
        text = self.compile(r"\begin{table}\centering\caption{Times}\input{t}\end{table}", r"\newcommand{\stintnote}[1]{}")
        self.assertEqual(("Table 1: Times" in text, "solve" in text, "dropped" in text), (True, True, False))
        self.assertIn("solve: time", text)


class Figures(Papers):
    def pixels(self, name):
        """Coarse enough that the two ways of placing letters do not show."""
        self.execute("pdftoppm", "-scale-to-x", 120, "-scale-to-y", 120, "-singlefile", name, "picture")
        return (self.folder / "picture.ppm").read_bytes()[-120 * 120 * 3:]

    def test_a_pdf_looks_like_the_svg_and_has_its_text(self):
        for name, profile in profiles.changes().items():
            self.write(name, profile.text())
        commands = [("compare", "old.json", "new.json", "--plot", plot) for plot in ("change", "flame")]
        commands += [("report", self.write(f"{plot}.json", make().text()), "--plot", plot) for plot, make in PLOTS]
        for command in commands:
            self.stint(*command, "--plot-size", "8.5cm", "-o", "f.svg", "-o", "f.pdf", status=int(command[0] == "compare"))
            self.execute("rsvg-convert", "--format", "pdf", "--output", "svg.pdf", "f.svg")
            differences = [abs(one - other) for one, other in zip(self.pixels("f.pdf"), self.pixels("svg.pdf"))]
            self.assertLess(sum(difference > 48 for difference in differences) / len(differences), 0.01, command)
            self.assertLess(sum(differences) / len(differences), 2, command)
            drawn = "".join(node.text for node in ElementTree.parse(self.folder / "f.svg").findall(".//{*}text"))
            found = self.execute("pdftotext", "-raw", "f.pdf", "-").stdout
            self.assertEqual(sorted("".join(found.split())), sorted("".join(drawn.split())), command)

    def test_a_figure_fits_a_column_with_embedded_text_of_8_points(self):
        profile = Profile("bench").add(("größe αβγ Жук",), [MS]).add(("<b>&amp;",), [2 * MS])
        self.export(profile, "f.pdf", "--plot", "phases", "--plot-size", "229.5ptx4cm", "--title", "Größen")
        facts = self.execute("pdfinfo", "f.pdf").stdout
        self.assertRegex(facts, r"(?s)Title: +Größen\n.*Pages: +1\n.*Page size: +228\.6\d* x 113\.3\d* pts")
        for line in self.execute("pdffonts", "f.pdf").stdout.splitlines()[2:]:
            self.assertRegex(line, r"TrueType.* yes yes yes ")
        words = {word: bottom - top for word, _, top, _, bottom in self.words("f.pdf")}
        self.assertLessEqual({"größe", "αβγ", "Жук", "<b>&amp;"}, set(words))
        self.assertAlmostEqual(words["größe"], 8 * 1.12, delta=0.5)  # a font's box is higher than its size
        self.assertIn("Größen", self.compile(r"\noindent\includegraphics{f.pdf}", options="twocolumn"))

    def test_loading_the_libraries_adds_nothing_to_a_commands_memory(self):
        peaks = [float(self.rows("sweep", "--runs", 2, "--metric", "max_rss", "true", "-o", name)[0]["max"])
                 for name in ("f.svg", "f.pdf")]
        self.assertLess(peaks[1], peaks[0] + (1 << 20))

    def test_without_fonts_it_is_refused_before_the_work(self):
        done = self.stint("sweep", "-o", "f.pdf", "touch ran", status=2,
                          env={"FONTCONFIG_FILE": str(self.write("fonts.conf", "<fontconfig/>"))})
        self.assertIn("fonts-liberation", done.stderr)
        self.assertFalse((self.folder / "ran").exists())
