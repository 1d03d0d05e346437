"""stint compare --git, and the CI jobs around it."""

import json
import re

from harness import BUILD, ROOT, STINT
from repositories import MEASURE, RepositoryCase, cost


class Revisions(RepositoryCase):
    def setUp(self):
        super().setUp()
        self.old = self.commit({"cost": cost(100)}, "First")
        self.new = self.commit({"cost": cost(110)}, "Slow *it* <b>down</b> $(id) \033[31m")

    def compare(self, old, new, *options, **keywords):
        return self.stint("compare", "--git", old, new, *MEASURE, *options, **keywords)

    def test_it_names_the_commits_and_leaves_all_as_it_was(self):
        (self.folder / "cost").touch()  # so that git would like to refresh its index
        before = self.snapshot()
        done = self.compare("HEAD^", "main", status=1, env={"GIT_INDEX_FILE": str(self.folder / ".git/index")})
        self.assertRegex(done.stdout, r"solve .*\+10\.0%.*slower")
        self.assertIn(f"old: {self.old[:7]} (First)\nnew: {self.new[:7]} (Slow *it* <b>down</b> $(id) \\", done.stdout)
        self.assertEqual(done.stderr, "")
        old, new = self.builds()
        self.assertTrue(old != new and len(old) == len(new))
        self.assertEqual(self.snapshot(), before)
        self.assert_nothing_left()
        self.assertIn(r"Slow \*it\* \<b\>down", self.compare("HEAD^", "HEAD", "--format", "markdown", status=1).stdout)

    def test_a_dot_is_the_working_tree(self):
        self.commit({"gone": "", ".gitignore": "ignored\n"})
        (self.folder / "gone").unlink()
        (self.folder / "cost").unlink()
        (self.folder / "cost").symlink_to("new folder/cost")
        self.write("new folder/cost", cost(55))
        self.write("ignored", "")
        self.write("build", "test ! -e gone && test ! -e ignored && cp cost timings")
        done = self.compare("HEAD", ".")
        self.assertRegex(done.stdout, r"(?s)new: the working tree.*solve .*-50\.0%")
        self.assertEqual(done.stderr, "")
        self.assertIn("uncommitted changes, which were not measured", self.compare("HEAD^", "HEAD").stderr)
        self.assert_nothing_left()

    def test_commands_and_hooks_run_where_the_user_stands_and_git_works_there(self):
        self.git("tag", "-a", "v1", "-m", "v1")
        self.commit({"sub/run": 'test -e set-up && test -e prepared && read -r line && echo "solve $line"\n'})
        self.commit({})
        self.folder /= "sub"
        self.write("input", "1.001ms\n")
        self.stint("compare", "--git", "HEAD^", "HEAD", "sh run", "-r", "2", "--as", "pairs", "--filter", "solve",
                   "--build", 'git describe >> "$BUILDS"', "--setup", "touch set-up", "--prepare", "touch prepared",
                   "--input", "input", "-o", "report.md")
        self.assertEqual([version[:4] for version in self.builds()], ["v1-1", "v1-2"])
        self.assertEqual(sorted(path.name for path in self.folder.iterdir()), ["input", "report.md", "run"])
        self.assertIn("has no folder sub/", self.refused("compare", "--git", "v1", "HEAD", "true"))

    def test_benchmark_programs_trade_samples(self):
        self.commit({"cost": "10000"})
        self.commit({"cost": "11000"})
        done = self.stint("compare", "--git", "HEAD^", "HEAD", "--build", f"ln -s '{BUILD}/tests/history/planted' .",
                          "./planted", "--format", "json", status=1)
        self.assertEqual([(row["name"], row["verdict"]) for row in json.loads(done.stdout)["rows"] if row["gates"]],
                         [("spin", "slower")])

    def test_submodules_have_the_commits_of_each_side(self):
        outer, self.folder = self.folder, self.root / "library"
        self.git_init()
        first, second = self.commit({"cost": cost(100)}), self.commit({"cost": cost(200)})
        self.folder = outer
        self.git("submodule", "-q", "add", "--name", "a.b", self.root / "library", "the lib")
        for version in (first, second):
            self.git("-C", "the lib", "checkout", "-q", version)
            self.commit({"build": "cp 'the lib/cost' timings"})
        self.assertIn("+100.0%", self.compare("HEAD^", "HEAD", status=1).stdout)
        self.assertIn("+100.0%", self.stint("history", "HEAD^..", *MEASURE, "--cache", self.root / "kept").stdout)
        self.write("the lib/cost", cost(300))
        self.assertIn("+200.0%", self.compare("HEAD^", ".", status=1).stdout)
        self.git("rm", "-qf", "the lib")
        self.assertIn("+100.0%", self.compare("HEAD^", "HEAD", status=1).stdout)
        self.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},a.b")
        self.git("commit", "-qm", "A commit that the submodule lacks")
        self.assertIn("the submodule a.b lacks its commit 1111", self.refused("compare", "--git", "HEAD^", "HEAD", *MEASURE))
        self.clone()
        self.assertIn("the submodule the lib is not cloned", self.refused("compare", "--git", "HEAD~2", "HEAD^", *MEASURE))

    def git_init(self, *options):
        self.folder.mkdir()
        self.git("init", "-q", *options)

    def clone(self, *options):
        self.git("clone", "-q", *options, self.folder.as_uri(), self.root / "clone")
        self.folder = self.root / "clone"

    def test_other_kinds_of_repository(self):
        self.git("worktree", "add", "-q", "--detach", self.root / "linked")
        self.clone("--bare")
        self.compare("HEAD^", "HEAD", status=1)
        self.assertIn("no working tree", self.refused("compare", "--git", "HEAD", ".", "true"))
        self.folder = self.root / "linked"
        self.compare("HEAD^", ".", status=1)
        self.folder = self.root / "sha256"
        self.git_init("--object-format=sha256")
        self.compare(self.commit({"cost": cost(1)}), self.commit({"cost": cost(2)}), status=1)

    def test_a_shallow_clone(self):
        self.commit({})
        self.clone("--depth", "2")
        self.compare("HEAD^", "HEAD")
        self.assertIn("unknown revision 'HEAD~2'. This is a shallow clone", self.refused("compare", "--git", "HEAD~2", "HEAD", "true"))
        self.git("fetch", "-q", "--depth", "1", "origin", self.old)
        self.assertIn("since this is a shallow clone", self.refused("history", f"{self.old}..HEAD", "true"))

    def test_a_partial_clone_fetches_nothing(self):
        self.git("config", "uploadpack.allowFilter", "true")
        self.clone("--filter=blob:none")
        before = self.snapshot()
        self.assertIn("partial clone", self.refused("compare", "--git", "HEAD^", "HEAD", *MEASURE))
        self.assertEqual(self.snapshot(), before)

    def test_failures_get_a_message_and_leave_nothing(self):
        broken = self.commit({"broken": ""}, "Break it")
        self.assertEqual(self.refused("compare", "--git", "HEAD^", "HEAD", *MEASURE),
                         f"error: \\x1b[31mbroken\nstint: {broken[:7]} (Break it) does not build: 'sh build' exited with status 1\n")
        for arguments, message in [
                (("nothing", "HEAD", "true"), "unknown revision 'nothing'"),
                (("HEAD^{tree}", "HEAD", "true"), "unknown revision"),
                (("--", "--all", "HEAD", "true"), "unknown revision '--all'"),
                (("HEAD^", "HEAD"), "two revisions and one command"),
                (("HEAD^", "HEAD", "test ! -e broken"), "(Break it): the new side failed"),
                (("HEAD^", "HEAD", "true", "--build", "mkdir -p a/b; chmod 500 a; cp cost /dev/full"), "the disk is full")]:
            self.assertIn(message, self.refused("compare", "--git", *arguments))
        self.assertIn("--build needs --git", self.refused("compare", "--run", "true", "true", "--build", "make"))
        self.assertIn("cannot run git", self.refused("compare", "--git", "a", "b", "true", env={"PATH": "/nowhere"}))
        self.folder = self.root / "tmp"
        self.assertIn("not a git repository", self.refused("compare", "--git", "a", "b", "true",
                                                           env={"GIT_CEILING_DIRECTORIES": str(self.root)}))

    def test_an_interrupted_build_leaves_nothing(self):
        messages = self.interrupt("compare", "--git", "HEAD^", "HEAD", "true", "--build", 'touch "$WAITING"; sleep 100')
        self.assertIn("interrupted while building", messages)
        self.assert_nothing_left()

    def test_the_commands_of_the_ci_jobs_gate(self):
        program = 'rm build; mkdir build; echo "echo BenchmarkSolve 1000 $(cat cost) ns/op" > build/benchmarks; chmod +x build/benchmarks'
        base = self.commit({"cost": "100.01", "make": program})
        self.commit({"cost": "110.01"})
        for name in ("github.yml", "gitlab.yml"):
            command = re.search(r"stint compare .*", (ROOT / "examples" / "ci" / name).read_text())[0]
            self.execute("sh", "-c", command.replace("--build make", "--build 'sh make'") + " --as gobench", status=1,
                         env={"PATH": f"{STINT.parent}:{self.environment()['PATH']}", "CI_MERGE_REQUEST_DIFF_BASE_SHA": base})
            self.assertRegex((self.folder / "performance.md").read_text(), r"Solve.*\+10.*slower")
            (self.folder / "performance.md").unlink()
