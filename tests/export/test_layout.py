"""At any width, a figure's text stays inside it and off other text, and its plots keep their room."""

import json
import random
import re
import unicodedata
import xml.etree.ElementTree as ElementTree

import profiles
from harness import Case
from planted import MS, Profile

SVG = "{http://www.w3.org/2000/svg}"
# Helvetica's, in ems, and not the estimates that stint uses.
WIDTHS = {character: width for characters, width in [("ijl'|", 0.22), (" .,:;!ftI/[]\\·", 0.28), ("r()-{}›", 0.33),
                                                     ("cksvxyzJ", 0.5), ("+=<>~×±−", 0.58), ("mM", 0.83), ("w", 0.72),
                                                     ("W%…@", 0.95)] for character in characters}
WORDS = ["read", "solve", "std::vector<double>::operator[]", "ns::Matrix<float, 4>::multiply", "MPI_Allreduce", "日本語",
         "./simulate --input /data/runs/2027/large.h5", "x", "größe", "the quick brown fox"]


def width_of(text):
    return sum(WIDTHS.get(character, 1 if unicodedata.east_asian_width(character) == "W" else
                          0.68 if character.isupper() else 0.556) for character in text)


def box_of(node):
    style, x, y = node.get("class").split(), float(node.get("x")), float(node.get("y"))
    size = 14 if "heading" in style else 12
    width = width_of(node.text) * size * (1.07 if {"heading", "strong"} & set(style) else 1)
    left = x - width * (0.5 if "middle" in style else "end" in style)
    top, bottom = y - size * 0.75, y + size * 0.22
    return (top, -left - width, bottom, -left) if "turned" in style else (left, top, left + width, bottom)


def seeded_profile(draw):
    """A sweep with threads and nested zones, whose names are short or long, and whose times span many sizes."""
    longest = draw.choice([1, 1, 2, 6])
    name = lambda index: " ".join(draw.choices(WORDS, k=draw.randint(1, longest))) + str(index)
    zones, threads = [name(i) for i in range(draw.randint(2, 11))], [name(i) for i in range(draw.choice([2, 5, 20]))]
    profile, scale, key = Profile("sweep"), 10 ** draw.randint(2, 11), draw.choice(["threads", "threads for each of the solver's outer loops"])
    unit, tag = draw.choice(["ns", "ns", "B"]), name(1)
    for count in draw.choice([(1, 2), (1, 2, 4, 8, 16, 32, 64), (1000, 20000, 3000000)]):
        for zone in zones:
            for thread in threads[:draw.choice([2, len(threads)])]:
                samples = [round(draw.lognormvariate(0, 1) * scale / count) for _ in range(draw.choice([1, 3, 60]))]
                profile.add(("main", zone), samples, unit=unit, first=samples[:1], thread=thread, run=count,
                            **{key: count, "case": tag})
    return profile, key


def intervals(names):
    profile = Profile()
    for index in range(30):
        for place, name in enumerate(names):
            profile.add((name,), [(index % 7 + 1) * 3 ** place * 1000] * (place + 1), run=index,
                        interval=f"2027-03-04T05:06:{index:02}.000Z")
    document = json.loads(profile.text())
    for run in document["runs"]:
        run.update(interval_ns=10 ** 9, whole="w")
    return json.dumps(document)


class Layout(Case):
    def check(self, width, *arguments, status=0):
        text = self.stint(*arguments, "--format", "svg", "--plot-size", width, status=status).stdout
        root, where = ElementTree.fromstring(text), (width, *arguments)
        height = float(root.get("height"))
        self.assertEqual(root.get("width"), str(width))
        self.assertNotIn("scale(", text)
        boxes = sorted(((box_of(node), node.text) for node in root.iter(SVG + "text")), key=lambda item: item[0][1])
        for index, ((left, top, right, bottom), words) in enumerate(boxes):
            self.assertTrue(left >= 0 and top >= 0 and right <= width and bottom <= height, (words, where))
            self.assertNotRegex(words, r"^[−+]?\d[\d.,]*…", where)
            for other, other_words in boxes[index + 1:]:
                if other[1] >= bottom:
                    break
                self.assertFalse(other[0] < right and left < other[2], (words, other_words, where))
        axes = [re.match(r"M([\d.]+) ([\d.]+)([HV])([\d.]+)", path.get("d")).groups()
                for path in root.iter(SVG + "path") if path.get("class") == "axis" and "L" not in path.get("d")]
        widths = [float(end) - float(x) for x, _, direction, end in axes if direction == "H"]
        self.assertGreaterEqual(min(widths), 120, where)
        if "rotate" in text:
            self.assertGreaterEqual(min(float(y) - float(end) for _, y, way, end in axes if way == "V"), 70, where)
        ticks = [node for node in root.iter(SVG + "text") if node.get("class") == "faint middle"]
        self.assertGreaterEqual(len(ticks), 2 * len(widths), where)
        return [words for _, words in boxes]

    def test_seeded_profiles(self):
        for seed in range(14):
            draw = random.Random(seed)
            profile, key = seeded_profile(draw)
            self.write("p.json", profile.text())
            options = draw.choice([[], [], ["--digits", "9"], ["--title", " ".join(WORDS), "--x-title", WORDS[6]]])
            for plot in "flame", "histogram", "threads", "scaling", "phases":
                for width in 340, draw.randint(341, 1300):
                    self.check(width, "report", "p.json", "--plot", plot, *options,
                               *(["--speedup", key] if plot == "scaling" else []))

    def test_the_other_plots(self):
        for name, profile in profiles.changes(extra=4).items():
            self.write(name, profile.text().replace("part 1", WORDS[6]))
        self.write("slope.json", profiles.slope(WORDS[2:5]).text())
        self.write("openmp.json", profiles.openmp(60).text())
        self.write("hostile.json", profiles.hostile().text())
        self.write("time.json", intervals(WORDS))
        for width in 340, 400, 679, 680, 757, 1164:
            for plot in "change", "flame":
                self.check(width, "compare", "old.json", "new.json", "--plot", plot, status=1)
            self.check(width, "report", "slope.json")
            self.check(width, "report", "openmp.json", "--plot", "states")
            self.check(width, "report", "time.json", "--plot", "time")
            for plot in "flame", "histogram", "threads", "scaling", "phases":
                self.check(width, "report", "hostile.json", "--plot", plot)

    def test_long_names_stay_whole_on_a_phone(self):
        names = ["./simulate --input large.h5 --solver multigrid", "./simulate --input large.h5 --solver jacobi"]
        profile = Profile("bench")
        for name in names:
            profile.add((name,), [MS])
        self.write("p.json", profile.text())
        self.assertLessEqual(set(names), set(self.check(340, "report", "p.json", "--plot", "phases")))

    def test_a_history(self):
        git = "git", "-c", "user.name=a", "-c", "user.email=a"
        self.execute(*git, "init", "-q")
        for index, time in enumerate([100, 100, 120, 150]):
            self.write("times", f"{'solve_' * 12} {time}.001ms\n")
            self.execute(*git, "add", "times")
            self.execute(*git, "commit", "-q", "--allow-empty", "-m", " ".join(WORDS[index:]))
        for width in 340, 700:
            texts = self.check(width, "history", "HEAD~3..HEAD", "cat times", "--as", "pairs", "--filter", "solve",
                               "--cache", ".git/cache")
            self.assertIn("slower: +25.0% (+25.0% to +25.0%)", texts)
