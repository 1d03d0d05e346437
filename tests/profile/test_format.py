"""The profile file as users meet it: through `stint report`, the schema and their own scripts."""

import copy
import gzip
import json
import os
import re
import threading
from pathlib import Path

import jsonschema
from harness import ROOT, Case, limit_memory

FIXTURE = Path(__file__).parent / "version1/handwritten/profile.json"
SCHEMA = json.loads((ROOT / "docs" / "profile.schema.json").read_text())


def fixture():
    return json.loads(FIXTURE.read_text())


def closed(schema):
    """The schema with no room for members that it does not describe."""
    if not isinstance(schema, dict):
        return schema
    result = {key: closed(value) for key, value in schema.items()}
    return {**result, "additionalProperties": False} if "properties" in schema else result


class Format(Case):
    def saved(self, *files, **options):
        return json.loads(self.stint("report", "--format", "json", *files, **options).stdout)

    def assert_holds(self, saved, original):
        """Each item keeps all that it had, and may have gained declarations."""
        if isinstance(original, list):
            is_metrics = "better" in original[0]  # one that had two meanings is listed again at the end
            saved = saved[:len(original)] if is_metrics else saved
            self.assertEqual(len(saved), len(original))
            saved = [{key: item.get(key) for key in before} for item, before in zip(saved, original)]
        self.assertEqual(saved, original)

    def test_version_1_opens_whole(self):
        again, original = self.saved(FIXTURE), fixture()
        for member in original.keys() - {"version", "generator"}:
            self.assert_holds(again[member], original[member])

    def test_version_1_keeps_its_meaning(self):
        rows = self.rows("report", FIXTURE, "--metric", "time", "--unit", "ms", "--stats",
                         "count,sum,self,median,min,first.mean,items")
        found = {row["name"]: list(row.values())[-7:] for row in rows}
        self.assertEqual(found["step"], ["4", "10", "3", "2", "1", "5", "400"])
        self.assertEqual(found["step;waves (dynamic)"][:5], ["4", "5.767", "5.767", "1.31072", "1.048"])
        self.assertEqual(found["step;dot"][0::4], ["100000", ""])

    def test_the_schema_describes_all_that_is_written(self):
        jsonschema.Draft202012Validator.check_schema(SCHEMA)
        self.write("log", "".join(f"many {value}.5ms\nfew 3ms\n" for value in range(10001)))
        for profile in (fixture(), self.saved(FIXTURE, "log")):
            jsonschema.validate(profile, closed(SCHEMA))
        broken = fixture()
        del broken["series"][0]["count"]
        self.assertRaises(jsonschema.ValidationError, jsonschema.validate, broken, SCHEMA)

    def test_many_distinct_values_go_to_the_grid(self):
        self.write("log", "".join(f"many {value}\nfew {value % 10000}\n" for value in range(1, 30001)))
        self.write("saved.json", self.stint("report", "log", "--format", "json").stdout)
        series = {each["name"]: each for each in self.saved("saved.json")["series"]}
        self.assertEqual([series["many"][key] for key in ("estimated", "count", "sum", "min", "max")],
                         [True, 30000, 450015000, 1, 30000])
        self.assertEqual((series["few"]["estimated"], series["few"]["values"]), (False, list(range(10000))))
        row, = self.rows("report", "saved.json", "--filter", "many", "--stats", "median")
        self.assertAlmostEqual(float(row["median"]), 15000.5, delta=30)

    def test_it_may_come_in_any_wrapping(self):
        expected = self.rows("report", FIXTURE)
        text = FIXTURE.read_text()
        self.write("pretty", json.dumps({**fixture(), "unknown": [{"a": "]"}]}, indent=2, sort_keys=True))
        self.write("reversed", json.dumps(dict(reversed(json.loads(text, parse_int=float).items()))))
        self.write("packed.json.gz", gzip.compress(text.encode()))
        self.write("wide.json", text.replace("\n", "\r\n").encode("utf-16"))
        self.write("folder/one.json", "\ufeff" + text)
        os.mkfifo(self.folder / "pipe")
        threading.Thread(target=self.write, args=("pipe", text), daemon=True).start()
        for name in ("pipe", "pretty", "reversed", "packed.json.gz", "wide.json", "folder", "-"):
            with self.subTest(name):
                self.assertEqual(self.rows("report", name, input=text), expected)

    def test_a_run_counts_once(self):
        self.write("copy.json", FIXTURE.read_text())
        self.write("other.json", FIXTURE.read_text().replace("5a1f09c3", "00000000"))
        done = self.stint("report", FIXTURE, "copy.json", "other.json", "--metric", "time", "--stats", "count",
                          "--format", "csv")
        self.assertIn("copy.json repeats a run", done.stderr)
        self.assertIn("step,time,s,8\n", done.stdout)
        self.assertIn("failed,time,s,1\n", done.stdout)
        self.assert_holds(self.saved(FIXTURE, "copy.json")["series"], fixture()["series"])

    def assert_refused(self, text, message):
        self.write("bad.json", text)
        done = self.stint("report", FIXTURE, "bad.json", status=2, preexec_fn=limit_memory)
        self.assertRegex(done.stderr, rf"^stint: bad.json:\d+:\d+: .*{re.escape(message)}")
        self.assertEqual(done.stdout, "")
        return done.stderr

    def test_damage_is_named_and_placed(self):
        text = FIXTURE.read_text()
        self.assertIn(":1:30:", self.assert_refused(text.replace('"version":1', '"version":3'), "newer stint"))
        self.assert_refused(text[:-200], "ends too soon")
        self.assert_refused("a title\n" + text, "other text stands before")
        self.assert_refused(text + text, "more follows")
        for old, new, message in [
            ('"count":4,"sum":10000000', '"count":5,"sum":10000000', "do not add up"),
            ('"sum":10000000', '"sum":10000100', "disagrees"),
            ('"min":1000000,', '"min":2000000,', "disagrees"),
            ('"min":1000000,', "", "missing"),
            ('"values":[10,14]', '"values":[14,10]', "must rise"),
            ('"values":[10,14]', '"values":[10,1e999]', "too large"),
            ('"counts":[1,2,1]', '"counts":[2,2]', "differ in length"),
            ('"counts":[1,2,1]', '"counts":[18446744073709551615,4,1]', "do not add up"),
            ('"path":4', '"path":5', "path 5 is not listed"),
            ('"parent":0', '"parent":1', "path 1 is not listed"),
            ('"metric":"speed"', '"metric":"sped"', "metric sped is not listed"),
            ('"open":1', '"open":-1', "whole number"),
            ('"open":1', '"open":1,"open":2', "given twice"),
            ('"thread":"0"', '"thread":0', "expected a string"),
            ('"first":{"count":1', '"first":{"count":9', "more samples"),
            ('"better":"lower"', '"better":"\\u001b[2J"', "'\\x1b[2J' is not one of"),
        ]:
            with self.subTest(new):
                self.assertIn(old, text)
                self.assert_refused(text.replace(old, new, 1), message)
        twice = fixture()
        twice["series"].append(copy.deepcopy(twice["series"][0]))
        self.assert_refused(json.dumps(twice), "listed twice")

    def test_a_member_is_known_only_by_its_whole_name(self):
        others = ["", "su", "sums", "sum\0", "\0", "sum".ljust(15), "sum".ljust(16, "\0"), "sum" * 30]
        profile = fixture()
        profile["series"] = [{**dict.fromkeys(others, -1), **series} for series in profile["series"]]
        self.write("others.json", json.dumps(profile).replace('"count":', '"\\u0063ount" :'))
        self.assertEqual(self.saved("others.json")["series"], self.saved(FIXTURE)["series"])
        del profile["series"][-1]["metric"]
        self.assert_refused(json.dumps(profile), 'lacks "metric"')

    def test_limits_are_refused_clearly(self):
        deep, labelled = fixture(), fixture()
        deep["paths"] += [{"name": "again", "parent": 4 + index} for index in range(1023)]
        deep["series"][-1]["path"] = len(deep["paths"]) - 1
        self.write("deep.json", json.dumps(deep))
        self.assertEqual(len(self.rows("report", "deep.json", "--filter", "again")[0]["name"].split(";")), 1024)
        deep["paths"].append({"name": "again", "parent": len(deep["paths"]) - 1})
        self.assert_refused(json.dumps(deep), "limit of 1024")
        labelled["series"][0]["labels"] = {str(index): "" for index in range(100000)}
        self.assert_refused(json.dumps(labelled), "limit of 256")
        labelled["series"] = [{**labelled["series"][-1], "labels": {str(index): ""}} for index in range(5000)]
        self.assert_refused(json.dumps(labelled), "limit of 1024 label keys")
        self.assert_refused('{"format":"stint","other":' + "[" * 1000000, "limit of 4096")
        self.assert_refused('{"format":"stint","paths":[{"name":"' + "x" * (65 << 20), "limit of 64 MiB")

    def test_a_profile_may_be_empty(self):
        self.write("empty.json", '{"format":"stint","version":1,"series":[]}')
        self.assertEqual(self.rows("report", "empty.json"), [])
