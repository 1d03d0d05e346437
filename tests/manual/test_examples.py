"""The examples of every page but those that heavy/ runs."""

from examples import GIVEN, HEAVY_PAGES, ExampleCase
from pages import PAGES, name


class Examples(ExampleCase):
    def test_nothing_is_given_to_a_page_that_is_gone(self):
        self.assertLessEqual({path.stem for path in GIVEN.iterdir()}, set(map(name, PAGES)))

    def test_no_page_takes_the_place_of_another(self):
        self.assertCountEqual(map(name, PAGES), set(map(name, PAGES)))

    def test_a_wrong_example_fails(self):
        differs, fails = "!=", "^exit status 1 from"
        for example, message in [("console\n$ echo 1\n2", differs), ("console\n$ echo 1", differs),
                                 ("console\n$ echo a 1 >&2\nb ...", differs), ("console\n$ false\n...", fails),
                                 ("sh\nfalse\ntrue", fails), ("sh\nfalse && true", fails)]:
            with self.subTest(example), self.assertRaisesRegex(AssertionError, message):
                self.check(self.write("page.md", f"```{example}\n```\n"))


Examples.add_tests(page for page in PAGES if page not in HEAVY_PAGES)
