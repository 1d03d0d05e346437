"""How often --model finds a planted exponent, and how often --predict covers the truth at ten times the size.

Each trial has 6 sizes and 5% noise. tests/growth/laws.h has the laws, their constants and the ranges of sizes.
"""

import random
import statistics
from typing import NamedTuple

from harness import BUILD, main, output, show

TRIALS = 1000


class Scores(NamedTuple):
    name: str
    right: float
    covered: float
    bent: float
    width: float


def trials(runs: int, most_ratio: int, *family: str) -> list[Scores]:
    """Each call has a new seed, so nothing can have been tuned to it."""
    words = [str(number) for number in (random.getrandbits(63), TRIALS, runs, most_ratio)]
    lines = [line.split("\t") for line in output([BUILD / "benchmarks" / "model" / "trials", *words, *family]).splitlines()]
    return [Scores(name, 100 * float(right), 100 * float(covered), 100 * float(bent), float(width))
            for name, right, covered, bent, width in lines]


def summarize(case: str, laws: list[Scores], exponent_target: float | None) -> None:
    missed = ", ".join(f"{law.name}: {law.right:.0f}%" for law in laws if law.right < 90)
    show(f"{case}: exponent within 0.1", statistics.mean(law.right for law in laws), "% of trials",
         at_least=exponent_target, detail=f"under 90% for {missed}" if missed and exponent_target else "")
    show(f"{case}: interval covers", statistics.mean(law.covered for law in laws), "% of trials", at_least=90,
         detail=f"least {min(law.covered for law in laws):.0f}%; "
                f"high/low {statistics.median(law.width for law in laws):.2f}")


def five_runs() -> None:
    summarize("5 runs, sizes 2 to 10 times apart", trials(5, 10), 90)
    summarize("5 runs, doubling sizes", trials(5, 2), 90)


def one_run() -> None:
    summarize("1 run, sizes 2 to 10 times apart", trials(1, 10), None)


def two_terms() -> None:
    for law in trials(5, 10, "sums"):
        show(f"{law.name}: interval covers", law.covered, "% of trials",
             detail=f"said to bend in {law.bent:.0f}%; high/low {law.width:.1f}")


if __name__ == "__main__":
    main(five_runs, one_run, two_terms)
