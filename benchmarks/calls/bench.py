"""What --calls adds to a call, beside uftrace and two clock reads, and to the start of a real program."""

import shutil

from harness import BUILD, DATA, STINT, Command, main, printed_medians, race, show, under_stint

PROGRAMS = BUILD / "benchmarks" / "calls"


def call() -> None:
    folder = DATA / "uftrace-calls"
    plt: Command = [PROGRAMS / "plt"]
    no_plt: Command = [PROGRAMS / "no_plt"]
    bare, ours, peer, bare_no_plt, ours_no_plt = printed_medians(
        [plt, under_stint("--calls=^empty_call$", plt), ["uftrace", "record", "--force", "-d", folder, *plt],
         no_plt, under_stint("--calls=^empty_call$", no_plt)], 5)
    show("--calls, added to a call", (ours[0] - bare[0]) / (peer[0] - bare[0]), "x uftrace --force", at_most=0.2,
         detail=f"adds {ours[0] - bare[0]:.1f} ns to a call of {bare[0]:.1f} ns; uftrace adds {peer[0] - bare[0]:.1f} ns; "
                f"two clock reads take {ours[0] / ours[1]:.1f} ns")
    show("--calls, added to a call", ours[1] - bare[1], "x two clock reads", at_most=1.7)
    show("--calls, added to a call with -fno-plt", ours_no_plt[1] - bare_no_plt[1], "x two clock reads", at_most=1.7)
    for path in folder, folder.with_suffix(".old"):
        shutil.rmtree(path, ignore_errors=True)


def start() -> None:
    regexes = "^sqlite3_step$", "."
    command: Command = ["--", "sqlite3", ":memory:", "select 1"]
    tapped: list[Command] = [[STINT, "run", "--calls", regex, *command] for regex in regexes]
    bare, *timed = race([[STINT, "run", *command], *tapped], 21)
    for regex, seconds in zip(regexes, timed):
        show(f"--calls '{regex}', added to a short run of sqlite3", (seconds - bare) * 1e3, "ms")


if __name__ == "__main__":
    main(call, start)
