"""What the tests of the exports share."""

from harness import Case


class Exports(Case):
    def export(self, profile, name, *options):
        self.write("p.json", profile.text())
        self.stint("report", "p.json", "-o", name, *options)
        return self.folder / name
