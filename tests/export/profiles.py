"""A profile for each kind of picture."""

import random

import planted
from planted import MS

HOSTILE = ["</script><script>window.hacked=1</script>", '"><img src=x onerror="window.hacked=1">', "a;b 12",
           "line\nbreak", "\x1b[31mred\x1b]0;title\x07", "<!--<script>", "]]>&amp;'", "\uffff\u202eevil", "=1+1",
           "日本語の名前", "tab\there", "W" * 300]


class Profile(planted.Profile):
    def __init__(self, source="zones", program="solver"):
        super().__init__(source, program=program, host="node7", cpu="Test CPU", cores=64, date="2026-03-04T05:06:07Z")

    def add(self, path, samples, nested=0, run="r", first=0, outside=False, **more):
        """Gives the samples' sum, for their parent. The leading `first` of them are first passes."""
        super().add(path, samples, first=samples[:first], fields={"nested": nested, "outside_total": outside}, **more, run=run)
        return sum(samples)


def tree():
    """The main thread has 100 ms: main 10, load 20, solve 40, and fft 10 under load and 20 under solve. A worker has
    10 more of that fft."""
    profile = Profile()
    profile.add("main", [100 * MS], nested=90 * MS, thread="main")
    profile.add("main/load", [30 * MS], nested=10 * MS, thread="main")
    profile.add("main/load/fft", [5 * MS] * 2, thread="main")
    profile.add("main/solve", [60 * MS], nested=20 * MS, thread="main")
    profile.add("main/solve/fft", [11 * MS] + [MS] * 9, first=1, thread="main")
    profile.add("main/solve/fft", [MS] * 10, thread="worker")
    profile.paths[("main", "solve")][1].update(file="solver.c", line=42)
    profile.notes = [("remark", "a remark"), ("warning", "3 zones were dropped")]
    return profile


def compiler(anew=False):
    """100 ms. `passes` has no self time, malloc has less than the names that a search for it finds too, and a
    worker shares only `lint`. Made anew, it has `start` in place of `lint`, so that all ids differ."""
    own = {**({"main/start": 5} if anew else {}), "main/parse": 4, "main/parse/malloc": 2, "main/parse/malloc/_int_malloc": 8,
           "main/parse/free": 30, "main/passes": 0, "main/passes/xmalloc": 15, "main/passes/xmalloc/malloc": 1,
           "main/passes/xmalloc/malloc/_int_malloc": 12, "main/passes/free": 22, "main": 1}
    profile = Profile()
    for path, time in own.items():
        nested = sum(other for below, other in own.items() if below.startswith(f"{path}/"))
        names = tuple(("free", "malloc.c") if name == "free" else name for name in path.split("/"))
        profile.add(names, [(time + nested) * MS], nested=nested * MS, thread="main")
    if not anew:
        profile.add("lint", [4 * MS], thread="worker")
        profile.add("lint", [MS], thread="main")
    return profile


def simulation(threads=4, zones=8, calls=300):
    """Long-tailed zones on several threads."""
    draw, profile = random.Random(1), Profile()
    for thread in range(threads):
        inner = 0
        for zone in range(zones):
            samples = [int(draw.lognormvariate(8 + zone % 5 + thread * 0.1, 0.1 + zone % 4 / 4)) for _ in range(calls)]
            samples[0] *= 6
            inner += profile.add(f"step/stage {zone}", samples, first=1, thread=f"worker {thread}")
        profile.add("step", [int(inner * 1.1)], nested=inner, thread=f"worker {thread}")
    return profile


def sweep(counts=(1, 2, 4, 8), key="threads"):
    """Amdahl's law: 100 ms of serial reading, 800 ms of parallel solving, and 20 ms outside the zones."""
    profile = Profile("sweep")
    for count in counts:
        for attempt, noise in enumerate([0.98, 1, 1.05]):
            labels = {"run": f"{count}.{attempt}", key: count}
            total = profile.add("main/read", [round(100 * MS * noise)], **labels)
            total += profile.add("main/solve", [round(800 * MS * noise / count)], **labels)
            profile.add("main", [total], nested=total, **labels)
            for metric, value in ("time", total + 20 * MS), ("user", 900 * MS), ("system", MS):
                profile.add((f"./solver -j {{{key}}}",), [value], metric=metric, **labels)
    return profile


def slope(names=("crc",)):
    """40 ns and 2.5 ns a byte."""
    profile = Profile("bench")
    for name in names:
        for metric, value in ("slope", 2.5), ("slope_low", 2.4), ("slope_high", 2.6):
            profile.add(name, [value], metric=metric, unit="ns/B", main=metric == "slope", auxiliary=metric != "slope")
        profile.add(name, [40], metric="intercept")
        for size in range(256, 4097, 256):
            profile.add(name, [40 + 2.5 * size], metric="point", auxiliary=True, point_size=size)
    return profile


def openmp(threads=4):
    """Each thread lives 100 ms, of which its loop takes 20 ms and 10 more for each thread before it."""
    profile = Profile()
    for thread in range(threads):
        work = (20 + 10 * (thread % 5)) * MS
        labels = {"thread": f"omp {thread}"}
        profile.add("omp serial" if thread == 0 else "omp idle", [30 * MS], **labels)
        profile.add("omp parallel", [70 * MS], nested=70 * MS, **labels)
        profile.add("omp parallel/omp loop", [work], nested=work // 2, **labels)
        profile.add("omp parallel/omp loop/my zone", [work // 2], **labels)
        profile.add("omp parallel/omp barrier", [70 * MS - work], **labels)
    return profile


def changes(extra=0):
    """Eight runs a side: solve takes 50% more, load 20% less and save the same; warm is removed and check added."""
    draw, sides = random.Random(2), {}
    for side, times in ("old", {"load": 50, "solve": 100, "save": 20, "warm": 5}), \
                       ("new", {"load": 40, "solve": 150, "save": 20, "check": 5}):
        profile = sides[f"{side}.json"] = Profile()
        times.update({f"part {index}": draw.uniform(1, 2) for index in range(extra)})
        for index in range(8):
            run, noise = f"{side}{index}", 1 + (index - 3.5) / 400
            total = sum(profile.add(f"main/{name}", [round(time * MS * noise)], run=run)
                        for name, time in times.items())
            profile.add("main", [total], nested=total, run=run)
    return sides


def flat(values_by_name, unit="ns"):
    profile = Profile("scan")
    for name, values in values_by_name.items():
        profile.add((name,), values, unit=unit)
    return profile


def hostile():
    profile = Profile(program=HOSTILE[0])
    for count in 1, 2:
        for index, name in enumerate(HOSTILE):
            for thread in HOSTILE[:2]:
                labels = {"threads": count, "thread": thread, HOSTILE[1]: HOSTILE[3]}
                profile.add((name,), [(index + 20) * MS // count], nested=MS, **labels)
                profile.add((name, name), [MS // 2] * 2, **labels)
    profile.notes = [("warning", name) for name in HOSTILE]
    return profile
