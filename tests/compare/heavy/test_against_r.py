"""Quantiles, p-values and whole intervals, beside R's."""

import random

from harness import BUILD, Case

CALCULATE = BUILD / "tests" / "compare" / "calculate"

YUEN = """
spread <- function(x) {
    n <- length(x); g <- floor(n / 5); s <- sort(x); h <- n - 2 * g
    c(d = (n - 1) * var(pmin(pmax(x, s[g + 1]), s[n - g])) / (h * (h - 1)), df = h - 1)
}
yuen <- function(old, new) {
    a <- spread(log(old)); b <- spread(log(new)); d <- a[["d"]] + b[["d"]]
    df <- d^2 / (a[["d"]]^2 / a[["df"]] + b[["d"]]^2 / b[["df"]])
    expm1(mean(log(new), trim = 0.2) - mean(log(old), trim = 0.2) + c(-1, 1) * qt(0.975, df) * sqrt(d))
}
paired <- function(old, new) {
    a <- spread(log(new / old))
    expm1(mean(log(new / old), trim = 0.2) + c(-1, 1) * qt(0.975, a[["df"]]) * sqrt(a[["d"]]))
}
"""


def vector(values):
    return f"c({', '.join(map(repr, values))})"


class AgainstR(Case):
    def assert_agrees(self, ours, expressions):
        self.write("script.R", YUEN + "".join(f'cat(sprintf("%.17g", {line}), "\\n")\n' for line in expressions))
        theirs = self.execute("Rscript", "--vanilla", "script.R").stdout.splitlines()
        for mine, line, expression in zip(ours, theirs, expressions, strict=True):
            for got, wanted in zip(mine, map(float, line.split()), strict=True):
                self.assertAlmostEqual(float(got), wanted, delta=abs(wanted) * 1e-7, msg=expression)

    def test_distributions(self):
        generator = random.Random(1)
        questions = {}
        for freedom in [1, 1.37, 2, 5, 12.5, 100, 5000, 1e6]:
            for t in [-3, 0, 0.01, 1, 1.7, 2.5, 8, 30]:
                questions[f"tail {t} {freedom}"] = f"pt({t}, {freedom}, lower.tail = FALSE)"
            for tail in [0.25, 0.025, 0.02, 1e-5]:
                questions[f"critical {tail} {freedom}"] = f"qt({tail}, {freedom}, lower.tail = FALSE)"
        for hits, marked, drawn, whole in [(0, 0, 5, 10), (5, 5, 100, 200), (12, 15, 300, 700), (3, 9, 5, 10)]:
            questions[f"fisher {hits} {marked} {drawn} {whole}"] = (
                f"phyper({hits - 1}, {marked}, {whole - marked}, {drawn}, lower.tail = FALSE)")
        for count in [1, 2, 50]:
            chances = [round(generator.random() ** 6, 4) for _ in range(count)]
            questions["holm " + " ".join(map(repr, chances))] = f'p.adjust({vector(chances)}, "holm")'
        answers = self.execute(CALCULATE, input="".join(line + "\n" for line in questions)).stdout.splitlines()
        self.assert_agrees([line.split() for line in answers], list(questions.values()))

    def test_intervals_from_the_command(self):
        generator = random.Random(2)
        ours, expressions = [], []
        for count in [2, 4, 5, 13]:
            old, new = ([generator.randrange(900, 1200) for _ in range(count)] for _ in range(2))
            for side, values in [("old", old), ("new", new + [1000])]:
                self.write(side, "".join(f"step {value}us\n" for value in values))
            [row] = self.rows("compare", "old", "new", "--independent", "--as", "pairs", "--threshold", "90%")
            ours.append([row["low"], row["high"]])
            expressions.append(f"expm1(t.test(log({vector(new + [1000])}), log({vector(old)}))$conf.int)"
                               if count < 4 else f"yuen({vector(old)}, {vector(new + [1000])})")
            for side, values in [("old", old), ("new", new)]:
                self.write(side, "".join(f"step {value}us\n" for value in [1, *values]))
            [row] = self.rows("compare", "--run", "head -n 1 old; sed -i 1d old", "head -n 1 new; sed -i 1d new", "-r",
                              count, "--as", "pairs", "--filter", "^step$", "--threshold", "90%")
            ours.append([row["low"], row["high"]])
            expressions.append(f"expm1(t.test(log({vector(new)}), log({vector(old)}), paired = TRUE)$conf.int)"
                               if count < 5 else f"paired({vector(old)}, {vector(new)})")
        self.assert_agrees(ours, expressions)
