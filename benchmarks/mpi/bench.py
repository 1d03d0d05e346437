"""What --mpi adds to a call, beside two clock reads and beside uftrace."""

import os
import shutil
from pathlib import Path

from harness import BUILD, DATA, Command, main, output, printed_medians, show, under_stint

CALLS = "MPI_Test", "MPI_Allreduce", "100 sites"
# One rank with no launcher, no daemon and no network.
ALONE = {"OMPI_MCA_ess_singleton_isolated": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self", "UCX_TLS": "self,sm"}


def measure(library: str, title: str) -> None:
    os.environ.update(ALONE)
    program, folder = DATA / f"calls-{library}", DATA / "uftrace-mpi"
    output([f"mpicc.{library}", "-O2", "-g", Path(__file__).with_name("calls.c"),
            BUILD / "benchmarks" / "mpi" / "libclocks.a", "-o", program])
    commands: list[Command] = [[program], under_stint("--mpi", [program]),
                               ["uftrace", "record", "--force", "--no-event", "-d", folder, program]]
    [clocks, *bare], [_, *ours], [_, *peer] = printed_medians(commands, 7)
    for call, alone, tapped, traced in zip(CALLS, bare, ours, peer):
        show(f"--mpi, {title}, {call}", (tapped - alone) / clocks, "x two clock reads", at_most=1.7,
             detail=f"adds {tapped - alone:.1f} ns to a call of {alone:.1f} ns; two clock reads take {clocks:.1f} ns")
        show(f"--mpi, {title}, {call}", (tapped - alone) / (traced - alone), "x uftrace --force", at_most=0.2,
             detail=f"uftrace adds {traced - alone:.1f} ns")
    for path in folder, folder.with_suffix(".old"):
        shutil.rmtree(path, ignore_errors=True)


def open_mpi() -> None:
    measure("openmpi", "Open MPI")


def mpich() -> None:
    measure("mpich", "MPICH")


if __name__ == "__main__":
    main(open_mpi, mpich)
