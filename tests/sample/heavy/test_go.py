"""Go's runtime owns its signals and stacks, so its programs are left alone."""

from support import SampledCase


class Go(SampledCase):
    def test_a_go_program_is_sent_to_perf(self):
        for imports, reason in ("", "statically linked"), ('import "C"', "is a Go program"):
            with self.subTest(imports):
                self.write("app.go", f'package main\n{imports}\nfunc main() {{ println("ran") }}\n')
                self.execute("go", "build", "app.go", env={"GOCACHE": str(self.folder / "cache"), "CGO_ENABLED": "1"})
                self.assertRegex(self.stint("run", "--sample", "--", "./app").stderr, rf"(?s)ran\n.*{reason}.*perf record")
