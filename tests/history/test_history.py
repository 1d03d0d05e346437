"""stint history, through the command."""

import json
from xml.etree import ElementTree

from harness import BUILD, parse_csv
from repositories import MEASURE, RepositoryCase, cost

SUBJECT = "=Slow <b>it</b> | *down* & $(id) @all \033[31m"


class History(RepositoryCase):
    def changes(self, ids, *options, first=0):
        rows = self.rows("history", f"{ids[first]}..HEAD", *(options or MEASURE))
        return [(ids.index(row["since"]), ids.index(row["commit"]), row["name"], row["verdict"]) for row in rows]

    def cache(self):
        return next((self.root / "home/.cache/stint/history").iterdir())

    def test_it_finds_each_step_and_keeps_its_work(self):
        ids = self.plant({"cost": cost(110 if 13 <= i < 42 else 100, 50 if i < 27 else 60)} for i in range(51))
        steps = [(12, 13, "solve", "slower"), (26, 27, "parse", "slower"), (41, 42, "solve", "faster")]
        options = (*MEASURE, "--filter", "^(solve|parse)$", "--setup", 'echo run >> "$BUILDS"', "--every", "8")
        before = self.snapshot()
        found = self.changes(ids, *options)
        self.assertEqual([change for change in found if change[2] != "total"], steps)
        folders = [line for line in self.builds() if line != "run"]
        self.assertEqual((len(folders), len(set(folders)), len(set(map(len, folders)))), (17, 17, 1))
        self.assertEqual(self.snapshot(), before)
        self.assertEqual(self.changes(ids, *options, "--digits", "2"), found)
        self.assertEqual(self.builds(), [])
        # A damaged result is measured again, as is all under another option, but nothing is built again.
        next(self.cache().glob("*.result")).write_text("damaged beyond repair")
        self.assertEqual(self.changes(ids, *options), found)
        self.assertEqual(set(self.builds()), {"run"})
        self.assertEqual(self.changes(ids, *options, "--threshold", "15%"), [steps[1]])
        self.assertEqual(set(self.builds()), {"run"})
        ids = self.plant([{"cost": cost(100, 60)}])
        self.assertEqual(self.changes(ids, *options, first=8), found)
        self.assertEqual([line[-40:] for line in self.builds() if line != "run"], [ids[-1]])

    def test_a_kept_build_stays_as_it_was_built(self):
        ids = self.plant([{"cost": cost(100)}, {"cost": cost(200)}])
        spoil = "touch spoilt && echo solve 1.001ms > timings"
        self.assertEqual(self.changes(ids, *MEASURE, "--setup", spoil), [])
        self.builds()
        self.assertIn((0, 1, "solve", "slower"), self.changes(ids, *MEASURE, "--setup", "test ! -e spoilt"))
        self.assertEqual(self.builds(), [])

    def test_it_says_when_it_reuses_comparisons(self):
        self.plant([{"cost": cost(100)}] * 2)
        self.assertNotIn("Reused", self.stint("history", "HEAD^..", *MEASURE).stdout)
        self.assertRegex(self.stint("history", "HEAD^..", *MEASURE).stdout, "Reused 1 of 1 .*--fresh")

    def test_an_edited_script_outside_the_repository_is_measured_again(self):
        self.plant([{"cost": cost(100)}] * 2)
        for text, is_reused in ("true", False), (None, True), ("true; true", False):
            script = self.write("../outside.sh", text) if text else script
            self.assertEqual("Reused" in self.stint("history", "HEAD^..", "-r", "3", f"sh {script.resolve()}").stdout, is_reused)

    def test_a_row_that_returns_slower_is_in_the_headline(self):
        self.plant([{"cost": cost(1, 50)}, {"cost": "solve 1.001ms\n"}, {"cost": cost(1, 150)}])
        self.assertRegex(self.stint("history", "HEAD~2..", *MEASURE).stdout, r"^2 steps.*whole range changed parse by \+200")

    def test_other_flags_or_fresh_build_again(self):
        self.plant([{"cost": cost(100)}] * 2)
        for options, variables, builds in [((), {}, 2), ((), {}, 0), ((), {"CFLAGS": "-O1"}, 2), (("--fresh",), {}, 2)]:
            done = self.stint("history", "HEAD^..", *MEASURE, "--cache", "../kept", *options, env=variables)
            self.assertIn("No change of over 2% was confirmed", done.stdout)
            self.assertEqual(len(self.builds()), builds)
        self.assert_nothing_left()

    def test_every_format_keeps_a_subject_as_text(self):
        ids = self.plant([{"cost": cost(100)}, {"cost": cost(100)}, {"cost": cost(110), "subject": SUBJECT}])
        files = [f"--output=../history.{extension}" for extension in ("csv", "json", "md", "svg")]
        table = self.stint("history", "HEAD~2..HEAD", *MEASURE, "--filter", "solve", *files).stdout
        self.assertRegex(table, rf"{ids[2][:7]} +solve +100 ms +110 ms +\+10\.0% .* slower +=Slow <b>")
        self.assertNotIn("\033", table)
        text = (self.root / "history.csv").read_text()
        self.assertTrue(text.startswith("commit,name,metric,unit,old,new,change,low,high,verdict,since,commits,subject\n"))
        row, = parse_csv(text)
        self.assertTrue(float(row["low"]) <= 10 / 100.001 <= float(row["high"]) and row["subject"].startswith("'="))
        self.assertIn(r"\<b\>it\</b\> \| \*down\*", (self.root / "history.md").read_text())
        document = json.loads((self.root / "history.json").read_text())
        self.assertEqual([(commit["commit"], commit["subject"]) for commit in document["commits"]][2], (ids[2], SUBJECT))
        self.assertEqual([(change["commit"], change["row"]["name"]) for change in document["changes"]], [(ids[2], "solve")])
        self.assertEqual([round(level / 1e6, 2) for level in document["rows"][0]["levels"]], [100, 100, 110])
        texts = [element.text for element in ElementTree.parse(self.root / "history.svg").findall(".//{*}text")]
        self.assertTrue({"solve", ids[2][:7]} < set(texts) and any(text.startswith(SUBJECT[:-5]) for text in texts))

    def test_small_steps_add_up(self):
        ids = self.plant({"cost": cost(100 + min(max(i - 2, 0), 6))} for i in range(12))
        self.assertEqual(self.changes(ids, *MEASURE, "--filter", "solve"), [(2, 8, "solve", "slower")])
        self.assertIn("adds up over its 6 commits", self.stint("history", f"{ids[0]}..", *MEASURE, "--filter", "solve").stdout)

    def test_a_doubt_is_not_called_no_change(self):
        self.plant([{"cost": "solve 2s\n"}, {"cost": "solve 3s\n"}])  # too few digits to tell
        self.assertRegex(self.stint("history", "HEAD^..", *MEASURE).stdout,
                         r"(?s)^No change .* but some comparisons are unclear.*a step may be hidden.*solve by \+50")

    def test_commits_that_do_not_build_or_run_are_skipped(self):
        versions = [{"cost": cost(100 if i < 4 else 110)} for i in range(8)]
        versions[0]["broken"] = versions[3]["broken"] = ""
        versions[4]["build"] = "true"
        ids = self.plant(versions)
        short = [commit[:7] for commit in ids]
        self.assertEqual(self.changes(ids, *MEASURE, "--filter", "solve"), [(2, 5, "solve", "slower")])
        self.builds()
        done = self.stint("history", f"{ids[0]}..", *MEASURE, "--filter", "solve")
        self.assertIn(f"the step in {short[2]}..{short[5]} may come from any of its 3 commits", done.stderr)
        self.assertIn(f"nothing is known of {short[0]}..{short[1]}", done.stderr)
        self.assertIn(f"Skipped: {short[0]} does not build", done.stdout)
        self.assertEqual(self.builds(), [])
        self.assertFalse((self.cache() / ids[3]).exists())

    def test_a_merge_is_one_commit_and_its_branch_can_be_searched(self):
        fork = self.commit({"cost": cost(100)})
        self.git("checkout", "-qb", "branch")
        slow = self.commit({"cost": cost(110)})
        self.git("checkout", "-q", "main")
        self.commit({})
        self.git("merge", "-q", "--no-edit", "branch")
        for commits, found in [(f"{fork}..", self.git("rev-parse", "HEAD")), ("HEAD^1..HEAD^2", slow)]:
            self.assertEqual([row["commit"] for row in self.rows("history", commits, *MEASURE, "--filter", "solve")], [found])

    def test_zones_and_benchmarks_are_rows(self):
        ids = self.plant([{"cost": "10000"}, {"cost": "11000"}])
        self.assertEqual(self.changes(ids, f"'{BUILD}/tests/history/planted'", "-r", "6"), [(0, 1, "spin", "slower")])
        self.assertEqual(self.changes(ids, f"'{BUILD}/tests/history/zones' $(cat cost)", "--stat", "count", "-r", "3"),
                         [(0, 1, "outer;inner", "slower")])

    def test_a_row_that_is_added_is_followed_from_there(self):
        ids = self.plant({"cost": "solve 1.001ms\n" if i < 2 else cost(1, 50 if i < 5 else 60)} for i in range(8))
        self.assertEqual([change for change in self.changes(ids, *MEASURE, "--every", "8") if change[2] == "parse"],
                         [(1, 2, "parse", "added"), (4, 5, "parse", "slower")])

    def test_an_interrupt_drops_only_the_unfinished_build(self):
        versions = [{"cost": cost(100)} for _ in range(4)]
        versions[0]["build"] = 'echo >> "$BUILDS"; cp cost timings; test -z "$WAITING" || { touch "$WAITING"; sleep 100; }'
        ids = self.plant(versions)
        self.assertIn("the same command goes on", self.interrupt("history", "HEAD~3..", *MEASURE))
        self.assertEqual({path.name for path in self.cache().iterdir() if path.is_dir()}, {f"{commit}.built" for commit in ids[1:]})
        self.builds()
        self.assertEqual(self.changes(ids), [])
        self.assertEqual(len(self.builds()), 1)

    def test_mistakes_get_a_message_and_leave_nothing(self):
        self.plant([{"cost": cost(100)}] * 30)
        for arguments, message in [
                (("HEAD~29..", "true", "--build", 'echo >> "$BUILDS"; maek'), "maek: not found"),
                (("HEAD^..", "true", "--build", "false"), "does not build: 'false' exited with status 1"),
                (("HEAD^..", "true", "--build", "cp cost /dev/full"), "the disk is full"),
                (("v9..HEAD", "true"), "unknown revision 'v9'"),
                (("HEAD", "true"), "is not a range"),
                (("HEAD..HEAD^", "true"), "has no commits"),
                (("HEAD^..HEAD",), "give a range and one command"),
                (("HEAD^..", *MEASURE, "-m", "5"), "--runs leaves no room"),
                (("HEAD^..", "true", "-o", "history.html"), "cannot hold a history")]:
            self.assertIn(message, self.refused("history", *arguments))
        self.assertEqual(len(self.builds()), 5)
        self.assertRegex(self.stint("history", "HEAD~29..", "./typo", status=2).stderr, "does not run: .*typo.*No other commit")
        self.assertIn("--filter", self.stint("history", "HEAD^..", "true", "--filter", "typo", status=2).stderr)
        self.write("cost", "changed")
        self.assertIn("uncommitted changes", self.stint("history", "HEAD^..", *MEASURE).stderr)
