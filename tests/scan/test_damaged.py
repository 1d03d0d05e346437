"""Seeded records, many of them damaged, against plain readers that take a character at a time."""

import json
import random
import re
from collections import defaultdict

from scanning import ScanCase, summary

STRING = re.compile(r'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[0-9a-fA-F]{4})*"')
SKIPPED_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
SCALAR = re.compile(r"-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null|-?(?i:infinity|inf|nan)")
IN_CONTAINER = re.compile(SKIPPED_STRING.pattern + r'|\\[\\"]?|[^"\\]')
BLANKS = re.compile(r"[ \t]*")


class Damaged(Exception):
    pass


class PlainJson:
    """The cells of one line. Only the objects that lead to a wanted field are checked in full."""

    def __init__(self, line, wanted):
        self.line, self.at, self.cells = line, 0, {}
        self.read_object(wanted)
        if self.peek():
            raise Damaged

    def peek(self):
        self.at = BLANKS.match(self.line, self.at).end()
        return self.line[self.at:self.at + 1]

    def take(self, pattern):
        self.peek()
        match = re.compile(pattern).match(self.line, self.at)
        if not match:
            raise Damaged
        self.at = match.end()
        return match[0]

    def skip_container(self):
        closers = [{"{": "}", "[": "]"}[self.take("[{[]")]]
        while closers:
            token = self.take(IN_CONTAINER)
            if token in ("{", "["):
                closers.append("}" if token == "{" else "]")
            elif token in ("}", "]") and closers.pop() != token:
                raise Damaged

    def read_object(self, wanted, prefix=""):
        self.take("{")
        end = self.peek() == "}" and self.take("}")
        while end != "}":
            key = prefix + json.loads(self.take(STRING))
            self.take(":")
            first = self.peek()
            if key in wanted:
                self.cells[key] = self.take(STRING if first == '"' else SCALAR)
            elif first == "{" and any(field.startswith(key + ".") for field in wanted):
                self.read_object(wanted, key + ".")
            elif first in ("{", "["):
                self.skip_container()
            else:
                self.take(SKIPPED_STRING if first == '"' else SCALAR)
            end = self.take("[,}]")


def draw_json(rng, depth):
    kind = rng.randrange(8 if depth else 6)
    if kind < 3:
        return "".join(rng.choices(['a', 'name', '"', '\\', '{', ']', ':', ',', ' ', '\n', 'é', 'x' * 70],
                                   k=rng.randrange(5)))
    if kind < 6:
        return rng.choice([0, 7, -12, 10 ** 70, 0.5, -0.25, 1e-7, 1e22, True, False, None, float("nan"), -float("inf")])
    if kind == 6:
        return [draw_json(rng, depth - 1) for _ in range(rng.randrange(4))]
    return draw_members(rng, depth - 1, ["name", "v", "in"])


def draw_members(rng, depth, more=()):
    keys = ["a", "", "me", "surname", "na", "vv", "in.x", "é", 'k"', "k" * 70 + "name", *more]
    return {rng.choice(keys): draw_json(rng, depth) for _ in range(rng.randrange(4))}


def draw_record(rng):
    value = rng.choice([rng.randrange(1000), rng.randrange(1000) / 8, -3, 1e+16, "12", None])
    members = [*draw_members(rng, 3).items(), ("name", rng.choice(["x", "y/z", 'q"r', "é", "n" * 70])),
               rng.choice([("in.v", value), ("in", {**draw_members(rng, 2), "v": value}), ("in", {})])]
    rng.shuffle(members)
    separators = rng.choice([(",", ":"), (", ", ": "), (" ,  ", "  : "), ("," + " " * 70, ":"), (",", ":\t")])
    return json.dumps(dict(members), separators=separators, ensure_ascii=rng.random() < 0.2)


def damage(rng, text, pieces):
    at = rng.randrange(len(text) + 1)
    return text[:at] + rng.choice(pieces) + text[at + rng.choice([0, 0, 1, 1, 2, 9999]):]


def read_plain_csv(text, delimiter):
    """Each row's first line number, its cells, and whether text follows a closing quote."""
    blank = "[ ]" if delimiter == "\t" else "[ \t]"
    cell = re.compile(f'(?:{blank}*"((?:[^"]|"")*)"(?!")([^{delimiter}\n]*)|([^{delimiter}\n]*))(.)', re.S)
    cells, broken, number, start = [], False, 1, 0
    for match in cell.finditer(text):
        cells.append(match[3] if match[1] is None else match[1].replace('""', '"'))
        broken |= bool(match[2] and match[2].strip(" \t"))
        if match[4] == "\n":
            yield number, cells, broken
            number += text.count("\n", start, match.end())
            cells, broken, start = [], False, match.end()


class DamagedRecords(ScanCase):
    def check(self, text, groups, bad, *options):
        self.assertGreater(len(bad), 300)
        self.assertGreater(sum(map(len, groups.values())), 1000)
        for ending in "\n", "\r\n":
            self.write("log", text.replace("\n", ending).encode())
            table = self.table("log", *options, warning=f"log:{bad[0]}: {len(bad)} lines gave no sample")
            self.assertEqual(table, summary(groups))

    def test_json_lines(self):
        rng = random.Random(1)
        lines, groups, bad = [], defaultdict(list), []
        while len(lines) < 12000:
            line = draw_record(rng)
            for _ in range(rng.choice([0, 1, 1, 2]) if len(lines) > 20 else 0):
                line = damage(rng, line, ["", *'"\\{}[]:, \t0-.e+1x', '\\"', '"v":', "true", "\\u00"])
            if not line.startswith("{") or line.rstrip(" \t").endswith(("},", "}]")):
                continue  # as in an array with a record on each line
            try:
                cells = PlainJson(line, ["name", "in.v"]).cells
                name, value = cells.get("name", ""), cells.get("in.v", "null")
                if not re.fullmatch(r'"[\w/]([\w/]|\\"|\\u00e9)*"', name) or \
                        not re.fullmatch(r'null|"12"|-?\d+(\.(0|5|[27]5|[16]25|[38]75))?|1e\+16', value):
                    continue  # other tests say what such names and values give
                if value != "null":
                    groups[json.loads(name)].append(float(value.strip('"')))
            except Damaged:
                bad.append(len(lines) + 1)
            lines.append(line)
        self.check("\n".join(lines) + "\n", groups, bad, "--as", "jsonl", "--name", "name", "--value", "in.v")

    def test_json_words_are_spelled_exactly_wherever_they_stand(self):
        rng = random.Random(3)
        lines, bad = [], []
        while len(lines) < 6000:
            word = rng.choice(["true", "false", "null"])
            if len(lines) > 20 and rng.random() < 0.5:
                at = rng.randrange(len(word) + 1)
                flipped = chr(ord(word[at - 1]) ^ 1 << rng.randrange(5))
                word = word[:at] + rng.choice([flipped, "e", "l", ""]) + word[at + rng.randrange(2):]
            padding, after = "x" * rng.randrange(64), rng.choice(["", " ", ',"z":0'])
            lines.append(f'{{"name":"a","pad":"{padding}","v":1,"w":{word}{after}}}')
            if not SCALAR.fullmatch(word):
                bad.append(len(lines))
        self.check("\n".join(lines) + "\n", {"a": [1] * (len(lines) - len(bad))}, bad, "--name", "name", "--value", "v")

    def test_csv(self):
        rng = random.Random(2)
        for delimiter in ",\t":
            notes = ["", "a", '""', '"a,\tb"', '"a\nb"', '"say ""hi"""', '5" nail', ' "a" ', "w" * 70,
                     '"' + "w," * 40 + '"']
            text, groups, bad = delimiter.join(["a", "name", "b", "v", "c"]) + "\n", defaultdict(list), []
            number = 2
            while len(text) < 600000:
                row = delimiter.join([rng.choice(notes), rng.choice(["x", '"x"', ' "y"', '"q""r"', 'q"s']),
                                      rng.choice(notes), rng.choice(["%d", '"%d"']) % rng.randrange(1000),
                                      rng.choice(notes)])
                for _ in range(rng.choice([0, 1, 1, 2]) if number > 50 else 0):
                    row = damage(rng, row, ["", '"', '"', '""', delimiter, " ", "z"])
                # The added row is swallowed if a quote is left open.
                rows = list(read_plain_csv(row + '\n"\n', delimiter))
                if [first for first, _, _ in rows] != [1, row.count("\n") + 2] or not row.strip('" \t,'):
                    continue
                _, cells, broken = rows[0]
                if broken or len(cells) < 4 or any(cells[5:]):
                    bad.append(number)
                elif re.fullmatch(r'[a-z"]+', cells[1]) and cells[3].isdigit():
                    groups[cells[1]].append(int(cells[3]))
                else:
                    continue
                text += row + "\n"
                number += row.count("\n") + 1
            self.check(text, groups, bad, "--as", "csv", "--name", "name", "--value", "v")
