"""The examples of the pages that need MPI or PoCL."""

from examples import HEAVY_PAGES, ExampleCase


class Examples(ExampleCase):
    pass


Examples.add_tests(HEAVY_PAGES)
