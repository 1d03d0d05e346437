"""Repositories with planted costs. Their program prints its timings, so that no noise enters a verdict."""

import os
import signal
import subprocess
import time

from harness import STINT, Case

BUILD_SCRIPT = 'echo "$PWD" >> "$BUILDS"\ntest ! -e broken || { printf "error: \\033[31mbroken\\n"; exit 1; }\ncp cost timings\n'
MEASURE = ("--build", "sh build", "cat timings", "--as", "pairs", "--filter", "solve|parse", "-r", "3")


def cost(solve, parse=50):
    return f"solve {solve + 0.001:.3f}ms\nparse {parse + 0.001:.3f}ms\n"


class RepositoryCase(Case):
    """`self.folder` is the checkout. The caches and temporary files are beside it."""

    def setUp(self):
        super().setUp()
        self.root = self.folder
        for name in ("check out", "tmp", "home"):
            (self.root / name).mkdir()
        self.folder = self.root / "check out"
        self.git("init", "-q", "-b", "main")

    def environment(self, **extra):
        inherited = {key: value for key, value in super().environment().items() if not key.startswith(("GIT_", "XDG_"))}
        identity = {f"GIT_{role}_{part}": "test" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
        return {**inherited, **identity, "HOME": str(self.root / "home"), "TMPDIR": str(self.root / "tmp"),
                "BUILDS": str(self.root / "builds"), "GIT_CONFIG_NOSYSTEM": "1", **extra}

    def git(self, *arguments):
        return self.execute("git", "-c", "protocol.file.allow=always", *arguments).stdout.strip()

    def commit(self, files, subject="change"):
        for name, content in {"build": BUILD_SCRIPT, **files}.items():
            self.write(name, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", subject)
        return self.git("rev-parse", "HEAD")

    def plant(self, versions):
        """Adds a commit for each dictionary of files, and returns all ids. The key `subject` is no file."""
        stream = "reset refs/heads/main\nfrom refs/heads/main^0\n" if (self.folder / ".git/refs/heads/main").exists() else ""
        for files in versions:
            files = {"build": BUILD_SCRIPT, **files}
            subject = files.pop("subject", "change")
            stream += f"commit refs/heads/main\ncommitter test <test> 0 +0000\ndata {len(subject.encode())}\n{subject}\ndeleteall\n"
            stream += "".join(f"M 755 inline {name}\ndata {len(text.encode())}\n{text}\n" for name, text in files.items())
        self.execute("git", "fast-import", "--quiet", input=stream)
        self.git("reset", "-q", "--hard")
        return self.git("rev-list", "--reverse", "HEAD").split()

    def builds(self):
        """The folders of those since the last call."""
        log = self.root / "builds"
        lines = log.read_text().splitlines() if log.exists() else []
        log.write_text("")
        return lines

    def snapshot(self):
        return {path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in self.folder.rglob("*")}

    def assert_nothing_left(self):
        self.assertEqual([*(self.root / "tmp").iterdir(), *(self.root / "home").iterdir()], [])

    def refused(self, *arguments, **options):
        done = self.stint(*arguments, status=2, **options)
        self.assertEqual(done.stdout, "")
        self.assert_nothing_left()
        return done.stderr

    def interrupt(self, *arguments):
        """Sends SIGINT once a file `waiting` appears beside the checkout, and gives the messages."""
        waiting = self.root / "waiting"
        with subprocess.Popen([STINT, *arguments], cwd=self.folder, env=self.environment(WAITING=str(waiting)), text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                              preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            while not waiting.exists() and process.poll() is None:
                time.sleep(0.01)
            os.kill(process.pid, signal.SIGINT)
            messages = process.stderr.read()
        self.assertEqual(process.returncode, 130, messages)
        return messages
