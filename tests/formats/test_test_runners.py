"""CTest's log and console text, and JUnit XML."""

from scanning import FormatCase


class CTest(FormatCase):
    PROJECT = """
        cmake_minimum_required(VERSION 3.21)
        project(demo NONE)
        enable_testing()
        add_test(NAME "slow one" COMMAND sh -c "echo 'BenchmarkX 1 5 ns/op'; echo 'Test time = 99 sec'; sleep 0.1")
        add_test(NAME bad COMMAND sh -c "printf 'Test Passed.'; false")
        add_test(NAME missing COMMAND ./missing)
        add_test(NAME off COMMAND true)
        add_test(NAME wanted COMMAND echo word)
        add_test(NAME unwanted COMMAND echo word)
        add_test(NAME skipped COMMAND echo word)
        set_tests_properties(off PROPERTIES DISABLED 1)
        set_tests_properties(wanted PROPERTIES PASS_REGULAR_EXPRESSION word)
        set_tests_properties(unwanted PROPERTIES FAIL_REGULAR_EXPRESSION word)
        set_tests_properties(skipped PROPERTIES SKIP_REGULAR_EXPRESSION word)
    """

    def test_real_output(self):
        self.write("CMakeLists.txt", self.PROJECT)
        self.execute("cmake", "-B", "build", "-G", "Ninja")
        console = self.execute("ctest", "--test-dir", "build", "--output-junit", "junit.xml", status=8).stdout
        log = self.scan(None, name="build/Testing/Temporary/LastTest.log", labels=("status",))
        failed = {("failed", name) for name in ("bad", "missing", "unwanted")}
        self.assertEqual(set(log), {("", "slow one"), ("", "wanted"), *failed})
        self.assertGreaterEqual(log["", "slow one"][1], 100)
        self.assertEqual(self.scan(console, labels=("status",)), log)
        indented = self.execute("sed", "s/^/    /", "build/Testing/Temporary/LastTest.log").stdout
        self.assertEqual(self.scan(indented, labels=("status",)), log)
        xml = self.scan(None, name="build/junit.xml", labels=("status",))
        self.assertAlmostEqual(xml["", "slow one;slow one"][1], log["", "slow one"][1], delta=5.01)
        self.assertIn(("failed", "bad;bad"), xml)

    def test_a_log_that_is_cut_names_the_test(self):
        whole = "1/2 Testing: a\nOutput:\n<end of output>\nTest time =   1.50 sec\n---\nTest Passed.\n"
        self.assertEqual(self.scan(whole + "2/2 Testing: b\nOutput:\n", warns="no result: b"), {"a": (1, 1500)})


class JUnit(FormatCase):
    REPORT = """
        <?xml version="1.0" encoding="UTF-8"?>
        <testsuites time="99"><testsuite name="outer" time="99">
          <testsuite name="inner"><testcase name="a &lt; é" time="1,234.5"/></testsuite>
          <testcase name="a" time="0,25">
            <system-out><![CDATA[<testcase name="x" time="9"/> \033[0m]]></system-out></testcase>
          <testcase classname="C" name="flaky" time="1"><flakyFailure/></testcase>
          <testcase classname="C" name="bad" time="2"><failure message="no"/></testcase>
          <testcase classname="C" name="crash"><error/></testcase>
          <testcase classname="C" name="skipped" time="3"><skipped/></testcase>
          <testcase classname="C" name="absent" time="0" status="notrun"><skipped message="Unable to find executable"/></testcase>
          <testcase classname="C" name="disabled" time="0" status="notrun"/>
        </testsuite></testsuites>
    """

    def test_cases_by_class_in_each_encoding(self):
        expected = {
            ("", "outer;inner;a < é"): (1, 1234500),
            ("", "outer;a"): (1, 250),
            ("", "C;flaky"): (1, 1000),
            ("failed", "C;bad"): (1, 2000),
            ("failed", "C;absent"): (1, 0),
        }
        for encoding in "UTF-8", "UTF-16", "ISO-8859-1":
            (self.folder / "input.log").write_bytes(self.REPORT.replace("UTF-8", encoding).encode(encoding))
            self.assertEqual(self.scan(None, labels=("status",), warns=r"\A[^\n]*crash failed[^\n]*\n\Z"), expected)

    def test_node_s_cases_lie_below_their_suites(self):
        case = '<testcase name="x" time="1" classname="test"/>'
        inner = f'<testsuite name="B">{case}</testsuite>'
        text = f'<testsuites><testsuite name="A">{inner}<testsuite name="C">{inner}</testsuite></testsuite>{case}</testsuites>'
        self.assertEqual(self.scan(text), {"A;B;x": (1, 1000), "A;C;B;x": (1, 1000), "x": (1, 1000)})
        self.assertEqual(self.scan(f'<testsuite name="pytest">{case}</testsuite>'), {"test;x": (1, 1000)})

    def test_a_prefix_is_named_as_the_cause(self):
        lines = '<?xml version="1.0"?>', "<testsuite>", '<testcase name="a" time="1"/>', "</testsuite>"
        self.assertIn("a container's name", self.refusal("".join(f"web-1  | {line}\n" for line in lines)))

    def test_a_cut_file_is_an_error(self):
        self.assertRegex(self.refusal('<testsuite>\n<testcase name="a" time="1"/>'), "input.log:2: .*cut short")

    def test_an_external_entity_is_not_read(self):
        self.write("more.xml", '<testcase name="b" time="1"/>')
        text = '<!DOCTYPE testsuite [<!ENTITY more SYSTEM "more.xml">]><testsuite><testcase name="a" time="1"/>&more;'
        self.assertEqual(self.scan(text + "</testsuite>"), {"a": (1, 1000)})

    def test_a_tag_past_the_limit_is_refused(self):
        self.assertIn("16 MiB", self.refusal('<testsuite name="' + "x" * (18 << 20) + '"/>'))
