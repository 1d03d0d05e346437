"""A program that does as it is told, and a terminal to watch it in."""

import os
import shlex
import subprocess
import time

from harness import BUILD, STINT, Case

SERVED = BUILD / "tests/top/served"


class LiveCase(Case):
    def setUp(self):
        super().setUp()
        for name in "orders", "answers":
            os.mkfifo(self.folder / name)

    def connect(self):
        self.orders = self.enterContext(open(self.folder / "orders", "w", buffering=1))
        self.answers = self.enterContext(open(self.folder / "answers"))
        self.order("")

    def order(self, *lines):
        for line in lines:
            print(line, file=self.orders)
            answer = self.answers.readline()
            self.pid = int(answer) if answer else None

    def start(self, *command, env=None, **options):
        process = subprocess.Popen(command, cwd=self.folder, env=self.environment(**(env or {})), text=True,
                                   stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)
        self.addCleanup(process.communicate)
        self.addCleanup(process.kill)
        return process

    def serve(self, *prefix, **env):
        process = self.start(*prefix, SERVED, "orders", "answers", env=env)
        self.connect()
        return process


class TerminalCase(LiveCase):
    terminals = 0

    def tmux(self, *arguments):
        return self.execute("tmux", "-u", "-f", "tmux.conf", "-S", f"tmux{self.terminals}", *arguments).stdout

    def open_terminal(self, *arguments, before="", after=""):
        """Runs `stint top`, then prints its status and whether the terminal's modes are as they were."""
        top = shlex.join([str(word) for word in (STINT, "top", *arguments)])
        script = (f"trap : INT; modes=$(stty -g); echo before; {before} sh -c 'echo $$ >top.pid; exec \"$@\"' - {top} "
                  f"{after}; echo status $?; [ $modes = $(stty -g) ] && echo restored; exec cat")
        self.write("tmux.conf", "set -g history-limit 20000\nset -g status off\nset -g escape-time 0\n")
        self.terminals += 1
        self.tmux("new-session", "-d", "-x", 160, "-y", 24, "sh", "-c", script)
        self.addCleanup(self.execute, "tmux", "-S", f"tmux{self.terminals}", "kill-server")

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def until(self, look, check):
        """Repeats a check of what `look` gives until it holds."""
        deadline = time.monotonic() + 30
        while True:
            seen = look()
            try:
                check(seen)
                return seen
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(0.05)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-S", "-")

    def expect(self, pattern):
        return self.until(self.screen, lambda screen: self.assertRegex(screen, pattern))

    def expect_names(self, *names):
        def shown():
            lines = self.tmux("capture-pane", "-p").splitlines()[2:]
            return tuple(line[:26].rstrip() for line in lines[: lines.index("")])

        self.until(shown, lambda seen: self.assertEqual(seen, names))

    def expect_end(self, status):
        screen = self.expect(rf"(?s)^before\n.*status {status}\nrestored\n")
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on} #{cursor_flag} #{keypad_cursor_flag}"), "0 1 0\n")
        return screen

    def top_pid(self):
        return int((self.folder / "top.pid").read_text())
