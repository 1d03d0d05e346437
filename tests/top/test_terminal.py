"""The live view, in tmux."""

import os
import re
import signal

from live import SERVED, TerminalCase


class Attached(TerminalCase):
    def setUp(self):
        super().setUp()
        self.program = self.serve(STINT="live", FAKE_CLOCK="1")
        self.order("begin b", "call one 2 1", "call two 1234 1", "end", "call a 3 1")

    def show(self, *options, **settings):
        self.open_terminal("--interval", "50ms", "--sort", "name", *options, self.pid, **settings)
        self.expect(r"two ")

    def test_keys(self):
        self.show()
        tree = "  a", "▾ b", "    one", "    two"
        self.expect_names(*tree)
        self.expect(r"two .* 1,234")
        self.press("r")
        self.expect_names("▾ b", "    two", "    one", "  a")
        self.press("r", "Down", "Left")
        self.expect_names("  a", "▸ b")
        self.press("Right")
        self.expect_names(*tree)
        self.press("End", "-")
        self.expect_names("  a", "▸ b")
        self.press("+", "/", "t", "w", "(")
        self.expect("not a whole regex")
        self.press("BSpace", "Enter")
        self.expect_names("▾ b", "    two")
        self.press("Escape")
        self.expect_names(*tree)
        self.press(*">>>>>")
        self.expect("↓calls ")
        self.expect_names("▾ b", "    two", "    one", "  a")
        self.press("q")
        self.expect_end(0)
        self.assertIsNone(self.program.poll())

    def test_pause_and_save(self):
        self.show()
        self.press("p")
        self.expect("PAUSED")
        self.order("call late 1 1")
        self.press("s")
        screen = self.expect(r"saved \S+")
        self.assertNotIn("late", screen)
        rows = self.rows("report", re.search(r"saved (\S+)", screen)[1])
        self.assertEqual({row["name"]: row["count"] for row in rows},
                         {"b": "1", "b;one": "2", "b;two": "1234", "a": "3", "late": "1"})
        self.press("p")
        self.expect("late")

    def test_the_end_of_the_program_leaves_its_table(self):
        self.show("-o", "whole.json")
        self.order("abort")
        self.assertRegex(self.expect_end(0), r"two +1,234 ")
        self.assertEqual(len(self.rows("report", "whole.json")), 4)

    def test_signals_restore_the_terminal(self):
        for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGVTALRM:
            with self.subTest(number.name):
                self.show()
                os.kill(self.top_pid(), number)
                self.expect_end(128 + number)

    def test_names_stay_text_at_any_size(self):
        self.order("call \033[2J\033]0;x\a 1 1", "call " + "長" * 60 + " 1 1", *(f"call z{n} 1 1" for n in range(100)))
        self.open_terminal("--interval", "50ms", self.pid)
        self.expect(r"\\x1b\[2J\\x1b\]0;x\\x07 .*\n +長+ ?…")
        self.press("End")
        for width, height in (1, 1), (12, 3), (300, 70), (40, 10):
            self.tmux("resize-window", "-x", width, "-y", height)
            self.press("Down")
        self.expect(r"z99 .* 0 /s\n")
        self.press("q")
        self.expect("status 0\nrestored")

    def test_an_ascii_terminal(self):
        self.show(before="LC_ALL=C")
        self.assertTrue(self.expect("- b").isascii())

    def test_a_terminal_that_cannot_draw(self):
        self.open_terminal(self.pid, before="TERM=dumb")
        self.assertIn("use --once", self.expect_end(2))


class Started(TerminalCase):
    def show(self, *options, **settings):
        self.open_terminal("--interval", "50ms", *options, "--", SERVED, "orders", "answers", **settings)
        self.connect()
        self.order("call read 3 1")
        self.expect("calls/s.*\n +read")

    def test_output_is_shown_and_then_written_out(self):
        self.show("-o", "whole.json")
        self.order("flood 1500", "say \033[31mred")
        self.expect(r"(?s)calls/s.*── output.*\nline 1499\nred\n")
        self.order("exit 7")
        lines = "".join(f"line {number}\n" for number in range(1500))
        self.assertRegex(self.expect_end(7), rf"^before\n{lines}red\nname .*\nread +3 ")
        self.assertEqual(self.rows("report", "whole.json")[0]["count"], "3")

    def test_a_crash_loses_no_output(self):
        self.show()
        self.order("begin doomed", "say last", "abort")
        self.assertRegex(self.expect_end(134), r"(?s)^before\nlast\n.*doomed.*killed by SIGABRT")

    def test_closing_the_view_gives_the_program_the_terminal(self):
        self.show()
        self.order("say early")
        self.press("q")
        self.expect("^before\nearly\n")
        self.press("typed", "Enter", "C-d")
        self.order("ask", "ask", "exit 0")
        self.assertRegex(self.expect_end(0), r"early\ntyped\ngot typed\ngot nothing\nname ")

    def test_the_interrupt_key_reaches_the_program(self):
        self.show()
        self.press("C-c")
        self.assertRegex(self.expect_end(130), r"(?s)read +3 .*killed by SIGINT")

    def test_a_redirected_stream_stays_so(self):
        self.show(after=">out")
        self.order("say hello", "exit 0")
        self.expect_end(0)
        self.assertEqual((self.folder / "out").read_text(), "hello\n")

    def test_output_that_finds_no_room_closes_the_view(self):
        self.show(before="ulimit -f 256;")
        self.order("flood 15000", "exit 0")
        self.assertEqual(re.findall(r"line (\d+)\n", self.expect_end(0)), [str(number) for number in range(15000)])
