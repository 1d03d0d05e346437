"""What the tests of the real command share."""

import csv
import functools
import io
import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("STINT_BUILD", ROOT / "build"))
STINT = BUILD / "bin" / "stint"

# The release of LLVM whose OpenMP the build needs anyway, so that the tests install no second one.
CLANG, CLANGXX = "clang-19", "clang++-19"

SANITIZED = "STINT_SANITIZER" in os.environ
EMULATED = "STINT_EMULATED" in os.environ
FULL_SIZE = "STINT_FULL_SIZE" in os.environ

# Lets Open MPI run any number of ranks as any user, and keeps them on this machine.
LOCAL_MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1",
             "OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo", "OMPI_MCA_plm": "isolated",
             "OMPI_MCA_rmaps_base_oversubscribe": "1"}

# For a test that preloads a library, or links the build's libraries into a program of its own.
needs_plain_build = unittest.skipIf(SANITIZED, "a sanitizer's runtime gets in the way")
# For a test that limits or measures a process's memory.
needs_own_memory = unittest.skipIf(SANITIZED or EMULATED, "a sanitizer or an emulator has memory in the process")
needs_other_users = unittest.skipIf(os.geteuid() != 0 or EMULATED, "only the machine's root can be another user")
needs_one_thread = unittest.skipIf(EMULATED, "qemu's own thread makes every benchmark a threaded one")


def not_emulated(reason):
    return unittest.skipIf(EMULATED, reason)


def sizes(small, full):
    """For a long test, which takes its size as an argument. `make test-all` runs it a second time, with `full`."""
    def decorate(test):
        @functools.wraps(test)
        def sized(self):
            test(self, full if FULL_SIZE else small)

        sized.has_sizes = True
        return sized

    return decorate


def limit_memory():
    """For `preexec_fn`: 200 MiB of address space, unless a sanitizer or an emulator needs more."""
    if not (SANITIZED or EMULATED):
        resource.setrlimit(resource.RLIMIT_AS, (200 << 20, 200 << 20))


def parse_csv(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


class Case(unittest.TestCase):
    """Each test has an empty folder, `self.folder`, in which its programs run."""

    maxDiff = None

    def run(self, result=None):
        if not FULL_SIZE or hasattr(getattr(self, self._testMethodName), "has_sizes"):
            super().run(result)

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def environment(self, **extra):
        kept = {key: value for key, value in os.environ.items() if not key.startswith(("STINT", "NO_COLOR", "COLUMNS"))}
        return {**kept, "LC_ALL": "C.UTF-8", **extra}

    def execute(self, *command, status=0, env=None, **options):
        """Runs a program, checks its exit status unless that is None, and returns the finished process."""
        done = subprocess.run([str(word) for word in command], cwd=self.folder, env=self.environment(**(env or {})),
                              capture_output=True, encoding="utf-8", errors="surrogateescape", timeout=240, **options)
        if status is not None:
            self.assertEqual(done.returncode, status, f"{command}\n{done.stdout[-2000:]}\n{done.stderr[:2000]}")
        return done

    def stint(self, *arguments, **options):
        return self.execute(STINT, *arguments, **options)

    def rows(self, command, *arguments, **options):
        """The CSV rows that a stint command prints."""
        return parse_csv(self.stint(command, "--format", "csv", *arguments, **options).stdout)


class InstalledCase(Case):
    """Its programs find an install of the build at `self.prefix`, which has been moved since it was made."""

    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        first, cls.prefix = Path(folder.name) / "first", Path(folder.name) / "moved"
        subprocess.run(["cmake", "--install", BUILD, "--prefix", first], check=True, stdout=subprocess.DEVNULL)
        first.rename(cls.prefix)
        cls.libraries = next(cls.prefix.rglob("libstint.so")).parent

    def environment(self, **extra):
        environment = super().environment(**extra)
        return {**environment, "PATH": f"{self.prefix}/bin:{environment['PATH']}", "CMAKE_PREFIX_PATH": str(self.prefix),
                "PKG_CONFIG_PATH": f"{self.libraries}/pkgconfig"}
