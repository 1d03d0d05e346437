"""Runs a page's examples against an install. CONTRIBUTING.md says how to write one."""

import re

from harness import EMULATED, LOCAL_MPI, ROOT, SANITIZED, InstalledCase
from pages import FENCE, column, name, prose, spans

GIVEN = ROOT / "tests" / "manual" / "given"
# The pages whose examples need MPI or PoCL.
HEAVY_PAGES = [ROOT / f"docs/{page}.md" for page in ["how-to/cluster", "reference/many-machines", "reference/mpi", "reference/opencl"]]
COMMAND = re.compile(r"^\$ (.*\n(?:>(?: .*)?\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
COMPILE = 'cc -c -Wall -Wextra -Werror -include given.h $(pkg-config --cflags stint) {} -o /dev/null\n'
ANYTHING = "...\n"
# `bash -e` alone would let the first part of `a && b` fail.
END_STEP = "(exit $?); printf '\\0'\n"


def pattern(shown):
    """`...` is any text within a line; as a line by itself, it is any lines or none."""
    return "".join(r"(?:.*\n)*" if line == ANYTHING else ".*".join(map(re.escape, line.split("...")))
                   for line in shown.splitlines(True))


class ExampleCase(InstalledCase):
    def steps(self, page):
        """Saves the page's source code, and gives its commands with what they must print."""
        for language, code in FENCE.findall(page.read_text()):
            if language == "console":
                self.assertTrue(code.startswith("$ "), code)
                yield from ((re.sub(r"\n> ?", "\n", command), shown) for command, shown in COMMAND.findall(code))
            elif language == "sh":
                yield code, ANYTHING
            elif language:
                file = self.write(f"{language}-{len(list(self.folder.glob(f'{language}-*'))) + 1}.{language}", code).name
                if language == "c":
                    yield COMPILE.format(file), ""
        for command in spans("".join(column(prose(page), "command"))):
            if command.startswith(("stint ", "cc ")):
                yield f"{command}\n", ANYTHING

    def check(self, page):
        self.write("given.h", "")
        steps = list(self.steps(page))
        if (given := GIVEN / f"{name(page)}.sh").exists():
            steps.insert(0, (given.read_text(), ANYTHING))
        script = "".join(command + END_STEP for command, _ in steps)
        if (SANITIZED or EMULATED) and re.search(r"(?m)^ *(cc|clang\S*|mpirun) |^make$|--sample", script):
            self.skipTest("it needs a plain build for this machine")
        done = self.execute("bash", "-ec", f"exec 2>&1 </dev/null\n{script}", status=None,
                            env={**LOCAL_MPI, "OCL_ICD_VENDORS": "pocl.icd", "HOME": str(self.folder),
                                 "TMPDIR": str(self.folder), "PREFIX": str(self.prefix), "SOURCE": str(ROOT)})
        *outputs, rest = done.stdout.split("\0")
        for (command, shown), printed in zip(steps, outputs):
            if shown != ANYTHING and not re.fullmatch(pattern(shown), printed):
                self.assertEqual(shown, printed, command)
        if len(outputs) < len(steps):
            self.fail(f"exit status {done.returncode} from\n{steps[len(outputs)][0]}{rest[-2000:]}")

    @classmethod
    def add_tests(cls, pages):
        for each in pages:
            setattr(cls, f"test_{name(each)}", lambda self, page=each: self.check(page))
