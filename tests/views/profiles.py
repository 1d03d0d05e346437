"""A profile with planted figures, and a test case that reports such profiles."""

from harness import Case
from planted import MS, Profile


def simulation():
    """A main thread whose step hands work to two workers."""
    profile = Profile(zone_cost_ns=25, cycle_ns=0.5, cycle_kind="the counter's ticks")
    profile.zone("step", [40 * MS, 60 * MS], nested=30 * MS)
    profile.zone("step/waves", [10 * MS, 20 * MS], fields={"items": 3000})
    profile.counter("step", "mul", 1200, calls=2, nested=1000)
    profile.counter("step/waves", "mul", 1000, calls=2)
    for thread, time in (2, 25 * MS), (3, 75 * MS):
        profile.zone("step", [], thread=thread)
        profile.zone("step/work", [time], thread=thread)
        profile.counter("step", "mul", 50, calls=0, nested=50, thread=thread)
        profile.counter("step/work", "mul", 50, thread=thread)
    return profile


class ViewCase(Case):
    def report(self, profile, *options, **more):
        return self.stint("report", self.write("p.json", profile.text()).name, *options, **more)

    def lines(self, profile, *options, **more):
        return self.report(profile, *options, **more).stdout.splitlines()

    def csv(self, profile, *options):
        return self.lines(profile, "--format", "csv", *options)

    def figures(self, profile, statistics, *options):
        """The rows' statistics in ms, without the header."""
        return self.csv(profile, "--stats", statistics, "--unit", "ms", *options)[1:]

    def refused(self, profile, options, *words):
        done = self.report(profile, *options, status=2)
        for word in words:
            self.assertIn(word, done.stderr)
        self.assertEqual(done.stdout, "")
