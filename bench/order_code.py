#!/usr/bin/env python3
"""Print tools/tonyc/CodeOrder.ld, from the functions that small runs call. This needs valgrind."""

import argparse
import re
import runpy
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from workloads import kustomization, services

ROOT = Path(__file__).resolve().parent.parent
Runs = list[list[str | Path]]

INTRODUCTION = """\
/* Written by bench/order_code.py.

   The system maps a program into memory piece by piece as it runs, and for a
   small build that takes longer than the work. So the functions that such runs
   call are linked side by side. A function that is missing here, or a name that
   no longer exists, costs a little time and nothing else. */
"""


class Function(NamedTuple):
    address: str
    size: int


def kinds_of_work(tonyc: Path, scratch: Path) -> dict[str, Runs]:
    """Returns the arguments of some small runs of each kind."""
    examples = ROOT / "examples"
    services(scratch / "services", 40)
    kustomization(scratch / "overlay")
    subprocess.run([tonyc, examples / "shop", "-emit=tbc", "-o", scratch / "shop.tbc"], check=True)
    project = runpy.run_path(str(ROOT / "test/Kubernetes/Inputs/generate.py"))["Project"]
    layered = [scratch / "overlay", *(project(n, scratch / str(n)).make() for n in range(12))]
    builds = [examples / "shop", scratch / "shop.tbc", scratch / "services"]
    return {
        "builds": [["-y", build] for build in builds],
        "kustomizations": [["build", folder] for folder in layered],
        "stacks": [["stack", examples / "stack"]],
    }


def called(tonyc: Path, runs: Runs, scratch: Path) -> set[str]:
    """Returns the functions that are called by those of the runs that succeed."""
    profile = scratch / "profile"
    options = ["--tool=callgrind", "--demangle=no", f"--callgrind-out-file={profile}"]
    names: set[str] = set()
    for arguments in runs:
        done = subprocess.run(["valgrind", *options, tonyc, *arguments], capture_output=True)
        if done.returncode == 0:
            names.update(re.findall(r"^c?fn=\(\d+\) ([\w.]+)", profile.read_text(), re.MULTILINE))
    return names


def functions(tonyc: Path) -> dict[str, Function]:
    table = subprocess.run(["nm", "-S", tonyc], check=True, capture_output=True, text=True).stdout
    rows = re.findall(r"^(\w+) (\w+) [tTW] (_Z[\w.]+)(?<!\.cold)$", table, re.MULTILINE)
    return {name: Function(address, int(size, 16)) for address, size, name in rows}


def prefixes(name: str) -> Iterator[str]:
    """Yields a mangled name up to the end of each word in it, and then whole."""
    end = 0
    while length := re.compile(r"(?<![\dS])[1-9]\d*(?=[A-Za-z_])").search(name, end):
        end = length.end() + int(length[0])
        yield name[:end]
    yield name


def patterns(names: set[str], unplaced: dict[str, Function]) -> list[str]:
    """Gives each of the functions by its shortest prefix that brings in little else."""
    # A constructor has two names, and the linker knows it by only one.
    places = {unplaced[name] for name in names if name in unplaced}
    wanted = {name for name, place in unplaced.items() if place in places}
    used: Counter[str] = Counter()
    unused: Counter[str] = Counter()
    for name, place in unplaced.items():
        for prefix in set(prefixes(name)):
            (used if name in wanted else unused)[prefix] += place.size
    return sorted({
        next((p for p in prefixes(name) if unused[p] <= used[p] / 2), name) for name in wanted
    })


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tonyc", type=Path)
    tonyc = parser.parse_args().tonyc.resolve()
    unplaced = functions(tonyc)
    print(INTRODUCTION + "\nSECTIONS { .text.first : {")
    with tempfile.TemporaryDirectory() as scratch:
        for kind, runs in kinds_of_work(tonyc, Path(scratch)).items():
            chosen = tuple(patterns(called(tonyc, runs, Path(scratch)), unplaced))
            unplaced = {name: f for name, f in unplaced.items() if not name.startswith(chosen)}
            print(f"/* For {kind}. */ *(", *(f".text.{start}*" for start in chosen), ")", sep="\n")
    print("} } INSERT BEFORE .text;")


if __name__ == "__main__":
    main()
