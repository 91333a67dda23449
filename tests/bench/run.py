"""Times logmill beside its peers, checks that all give the same result, and prints a table."""

import argparse
import csv
import json
import os
import random
import shlex
import sys
from collections import defaultdict
from pathlib import Path

import older_systems
from inputs import BUILD, FOLDER, evict, files_of
from measure import Cost, median, print_row, run_once
from peers import Peers
from wide import WIDE
from workloads import WORKLOADS, Workload

RESULT = FOLDER / "result"
CORES = len(os.sched_getaffinity(0))
HAS_AVX512 = "avx512bw" in Path("/proc/cpuinfo").read_text()
WITHOUT_AVX512 = ["env", "LOGMILL_NO_AVX512=1", "SIMDJSON_FORCE_IMPLEMENTATION=haswell"]


def reading(workload: Workload, source: Path) -> list[str]:
    """What it takes only to get the text, on as many cores as can share that."""
    if workload.piped:
        return ["dd", "bs=256K", "of=/dev/null"]
    name = shlex.quote(str(source))
    reader = {".gz": "igzip -t", ".zst": "zstd -tq"}.get(files_of(source)[0].suffix)
    if reader or source.is_dir():
        share = -(-len(files_of(source)) // CORES)
        return ["sh", "-c", f"find {name} -type f | xargs -P {CORES} -n {share} {reader or 'cat'}"]
    blocks = -(-source.stat().st_size // (CORES << 18))
    parts = [
        f"dd if={name} of=/dev/null bs=256K skip={core * blocks} count={blocks} &"
        for core in range(CORES)
    ]
    return ["sh", "-c", " ".join([*parts, "wait"])]


def result_in(style: str) -> object:
    """TSV must be the same bytes. The peers quote CSV and JSON each in its own way."""
    if style == "tsv":
        return RESULT.read_bytes()
    with RESULT.open(newline="") as rows:
        return list(csv.reader(rows) if style == "csv" else map(json.loads, rows))


def contenders(workload: Workload, peers: Peers, source: Path) -> dict[str, list[str]]:
    named = "/dev/stdin" if workload.piped else f"{source}/*" if source.is_dir() else str(source)
    ours = [
        str(BUILD / "bin/logmill"),
        *workload.logmill,
        "--as",
        workload.style,
        "-" if workload.piped else str(source),
    ]
    commands = {"logmill": ours, **({"AVX2": WITHOUT_AVX512 + ours} if HAS_AVX512 else {})}
    for peer, command, forms in [
        ("ClickHouse", peers.clickhouse, workload.clickhouse),
        ("DuckDB", peers.duckdb, workload.duckdb),
        ("Polars", peers.polars, workload.polars),
    ]:
        for number, form in enumerate(forms):
            commands[f"{peer} {number}"] = command(form, named, RESULT, workload.style)
    return commands


def compare(workload: Workload, peers: Peers, seed: int, runs: int) -> None:
    source = workload.input.generate(seed)
    commands = contenders(workload, peers, source)

    def run(name: str, command: list[str]) -> Cost:
        RESULT.unlink(missing_ok=True)  # Emptying it would count against whoever comes next.
        if workload.cold:
            evict(source)
        stdout = RESULT if name in ("logmill", "AVX2") else None
        return run_once(command, stdout, source if workload.piped and name != "start-up" else None)

    # The first round warms the cache, checks the results, and shows which peers could be fastest.
    first, expected = {}, None
    for name, command in commands.items():
        first[name] = run(name, command)
        expected = expected or result_in(workload.style)
        if result_in(workload.style) != expected:
            sys.exit(f"{workload.name}: the result of {name}, in {RESULT}, differs from logmill's")
    rows = RESULT.read_bytes().count(b"\n") - (workload.style == "csv")
    quickest = min(cost.seconds for name, cost in first.items() if " " in name)
    timed = {
        name: command
        for name, command in commands.items()
        if " " not in name or first[name].seconds < 1.6 * quickest
    }
    timed.update({"start-up": peers.clickhouse_start_up(), "reading": reading(workload, source)})

    # Everyone takes turns, so that a slow minute on the machine slows all alike. The order changes,
    # as a virtual machine is quicker to hand out memory that the last program has just used.
    order = random.Random(seed)
    costs = defaultdict(list)
    for _ in range(runs):
        for name, command in order.sample(list(timed.items()), len(timed)):
            costs[name].append(run(name, command))
    typical = {name: median(taken) for name, taken in costs.items()}
    allowance = {"ClickHouse": 0 if workload.small else typical["start-up"].seconds}
    best, peer = min(
        (Cost(cost.seconds - allowance.get(name.split()[0], 0), cost.mebibytes), name.split()[0])
        for name, cost in typical.items()
        if " " in name
    )
    duckdb = [cost.mebibytes for name, cost in first.items() if name.startswith("DuckDB")]
    print_row(
        workload.name,
        f"{sum(file.stat().st_size for file in files_of(source)) / 1e6:,.0f} MB, {rows:,}",
        str(typical["logmill"]),
        f"{peer} {best.time}",
        f"{min(duckdb):.0f} MiB" if duckdb else "",
        f"**{best.seconds / typical['logmill'].seconds:.1f}×**",
        f"{best.seconds / typical['AVX2'].seconds:.1f}×" if HAS_AVX512 else "",
        f"{workload.goal:g}×",
        f"{typical['logmill'].seconds / typical['reading'].seconds:.1f}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    names = [workload.name for workload in WORKLOADS + WIDE] + list(older_systems.SYSTEMS)
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(names)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each (default: 5)")
    parser.add_argument("--seed", type=int, default=1, help="for the inputs (default: 1)")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(names):
        parser.error(f"no such workload: {', '.join(unknown)}")
    chosen = arguments.workloads or names

    FOLDER.mkdir(parents=True, exist_ok=True)
    peers = Peers(FOLDER)
    peers.install()
    print(f"{peers.versions()}; {CORES} cores\n")
    headings = (
        "Workload|Input, rows|logmill|Fastest peer|DuckDB's memory|Ratio|With AVX2|Goal|Readings"
    )
    print_row(*headings.split("|"), heading=True)
    for workload in WORKLOADS + WIDE:
        if workload.name in chosen:
            compare(workload, peers, arguments.seed + (workload in WIDE), arguments.runs)
    older_systems.compare(
        [name for name in chosen if name in older_systems.SYSTEMS], arguments.seed
    )


if __name__ == "__main__":
    main()
