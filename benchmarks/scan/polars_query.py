"""Usage: polars_query.py FORMAT FILE NAME VALUE TYPE PATTERN

Prints the seconds that Polars took for the query alone, and then each name's count and median as CSV. Polars is told
the types, and reads only the two fields.
"""

import importlib
import sys
import time
from typing import Any

polars: Any = importlib.import_module("polars")  # only the peers' Python has it, so a type checker cannot import it


def nested(path: list[str], leaf: Any) -> Any:
    return polars.Struct({path[0]: nested(path[1:], leaf)}) if path else leaf


def member(path: list[str]) -> Any:
    return member(path[:-1]).struct.field(path[-1]) if len(path) > 1 else polars.col(path[0])


def samples(form: str, file: str, name: str, value: str, number: Any, pattern: str) -> Any:
    if form == "pairs":
        return polars.scan_csv(file, has_header=False, separator=" ", quote_char=None,
                               schema={"name": polars.String, "value": number})
    if form == "regex":
        lines = polars.scan_csv(file, has_header=False, separator="\t", quote_char=None, schema={"line": polars.String})
        groups = lines.select(polars.col("line").str.extract_groups(pattern)).unnest("line")
        return groups.drop_nulls().with_columns(polars.col("value").cast(number))
    names, values = name.split("."), value.split(".")
    if form == "csv":
        table = polars.scan_csv(file, infer_schema=False, schema_overrides={value: number})
    elif names[0] == values[0]:
        both = polars.Struct({names[1]: nested(names[2:], polars.String), values[1]: nested(values[2:], number)})
        table = polars.scan_ndjson(file, schema={names[0]: both})
    else:
        table = polars.scan_ndjson(file, schema={names[0]: nested(names[1:], polars.String),
                                                 values[0]: nested(values[1:], number)})
    return table.select(name=member(names), value=member(values))


def main(form: str, file: str, name: str, value: str, kind: str, pattern: str) -> None:
    start = time.perf_counter()
    table = samples(form, file, name, value, polars.Int32 if kind == "INTEGER" else polars.Float64, pattern)
    query = table.group_by("name").agg(count=polars.len(), median=polars.col("value").median())
    answer = query.collect(engine="streaming")
    print(time.perf_counter() - start)
    print(answer.write_csv(), end="")


main(*sys.argv[1:])
