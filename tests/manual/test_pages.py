"""The pages agree with each other, with the tree and with the command."""

import re

from harness import BUILD, ROOT, Case
from pages import PAGES, column, prose, spans

OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
# Those that the pages mention of other programs.
FOREIGN = set("""--benchmark-resamples --cflags --csv --install --libs --prefix --pty --run-cxx-freeres --run-libc-freeres
                 --static --test-dir --variable""".split())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the project."""
    targets = [link.partition("#") for link in re.findall(r"\]\((?!https://)([^)]+)\)", prose(page))]
    return [((page.parent / path).resolve() if path else page, anchor) for path, _, anchor in targets]


class Pages(Case):
    def test_links_resolve(self):
        self.assertEqual([f"{page.name}: {target.name}#{anchor}" for page in PAGES for target, anchor in links(page)
                          if not target.exists() or anchor and anchor not in anchors(target)], [])

    def test_the_readme_and_the_index_lead_to_every_page(self):
        readme, index = ROOT / "README.md", ROOT / "docs/README.md"
        self.assertIn(index, dict(links(readme)))
        self.assertEqual(set(PAGES) - {readme, *dict(links(readme) + links(index))}, set())

    def test_named_files_exist(self):
        paths = [span.split()[0] for page in PAGES for span in spans(prose(page))
                 if re.match(r"(src|tests|examples|benchmarks|scripts|cmake|recipes)/", span) and "NAME" not in span]
        self.assertEqual([path for path in paths if not any(ROOT.glob(path))], [])

    def test_no_example_hides_from_the_test_in_an_indented_block(self):
        self.assertEqual([page.name for page in PAGES if re.search(r"\n\n {4}(stint|cc|mpirun) ", prose(page))], [])

    def test_the_options_are_those_of_the_help(self):
        overview = self.stint("--help").stdout
        commands = re.findall(r"(?m)^  ([a-z]+)  ", overview)
        self.assertIn("scan", commands)
        helps = [overview, self.execute(BUILD / "tests" / "bench" / "exact", "--help").stdout,
                 *(self.stint(command, "--help").stdout for command in {*commands, "help"})]
        offered = set(OPTION.findall(re.sub(r"\./\w+ .*", "", "".join(helps))))  # less those of the examples' programs
        described = set(OPTION.findall("".join(page.read_text() for page in PAGES))) - FOREIGN
        self.assertEqual((sorted(offered - described), sorted(described - offered)), ([], []))

    def test_every_plot_is_described(self):
        message = self.stint("report", "-o", "p.svg", "--plot", "?", "p.json", status=2).stderr
        plots = re.split(", | or ", re.search(r"use (.*)", message)[1])
        self.assertEqual(plots, spans("".join(column(prose(ROOT / "docs/reference/pictures.md"), "`--plot`"))))

    def test_every_statistic_is_described(self):
        message = self.stint("report", "--stats", "?", status=2).stderr
        described = spans("".join(column(prose(ROOT / "docs/reference/views.md"), "statistic")))
        self.assertEqual(set(re.search(r"use (.*), or p0", message)[1].split(", ")) - set(described), set())
