"""The CI job."""

import os

from harness import ROOT, STINT, Case


class Examples(Case):
    def shell(self, command, **keywords):
        return self.execute("sh", "-c", command, env={"PATH": f"{STINT.parent}:{os.environ['PATH']}"}, **keywords)

    def commit(self, milliseconds, build="cp source program"):
        self.write("source", f"#!/bin/sh\necho solve {milliseconds + 0.001:.3f}ms\n").chmod(0o755)
        self.write("build", build)
        self.shell("git add source build && git -c user.name=test -c user.email=test commit -qm change")

    def test_the_ci_job_gates(self):
        gate = f"'{ROOT}/examples/ci/gate.sh' HEAD^ 'sh build' program --as pairs --filter solve"
        self.shell("git init -q")
        self.commit(100)
        self.commit(110)
        self.shell(gate, status=1)
        self.assertRegex((self.folder / "performance.md").read_text(), r"solve.*\+10.*slower")
        self.commit(110.5)
        self.shell(gate)
        self.commit(100, build="echo does not build >&2; false")
        self.assertEqual(self.shell(gate, status=2).stderr, "does not build\n")
