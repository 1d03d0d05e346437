"""What a user of an installed stint brings."""

import json
from pathlib import Path

from harness import Case

PROGRAM = r"""
#include <stint/stint.h>

/* Names that the library uses inside itself. */
int text_add, profile_free, view_options;

int main(void) {
    for (int call = 0; call < 7; call++) {
        STINT_ZONE("outer");
        STINT_ZONE("inner");
        STINT_COUNT("things", 3);
    }
    return 0;
}
"""

BENCHMARK = r"""
#include <stint/bench.h>

STINT_BENCH(nothing, b) {
    int value = 1;
    STINT_LOOP(b) { STINT_KEEP(value); }
}
STINT_BENCH_MAIN()
"""


def pinned(library):
    return Path(__file__).with_name(f"{library}.symbols").read_text().split()


class UserCase(Case):
    def shell(self, script, **options):
        return self.execute("sh", "-ec", script, **options)

    def counts(self, *command, env=None):
        """The number of calls of each zone of a program that runs by itself."""
        self.execute(*command, env={**(env or {}), "STINT_OUTPUT": "zones.json"})
        saved = self.folder / "zones.json"
        series = json.loads(saved.read_text())["series"]
        saved.unlink()
        return {each["name"]: each["count"] for each in series if each["metric"] == "time"}

    def assert_profiles(self, program):
        self.assertEqual(self.counts(program), {"outer": 7, "outer;inner": 7})

    def symbols(self, *arguments):
        lines = self.execute("nm", "--extern-only", "--defined-only", *arguments).stdout.splitlines()
        return sorted(line.split()[2] for line in lines if len(line.split()) == 3)
