"""Times logmill beside its peers, checks that all give the same bytes, and prints a table."""

import argparse
import filecmp
import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from peers import Peers
from workloads import WORKLOADS, Input, Workload

BUILD = Path(__file__).resolve().parents[2] / "build"
FOLDER = BUILD / "bench"
RESULT = FOLDER / "result.tsv"
OUR_RESULT = FOLDER / "logmill.tsv"
PEERS = ("ClickHouse", "DuckDB", "Polars")


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    mebibytes: float

    def __str__(self) -> str:
        shown = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.1f} ms"
        return f"{shown}, {self.mebibytes:.0f} MiB"


def generate(source: Input, seed: int) -> Path:
    path = FOLDER / source.file_name(seed)
    if not path.exists():
        generator = f"'{BUILD}/bin/logmill-generate' {source.shape} {source.lines} {source.keys}"
        pipeline = f"{generator} {seed}" + (" | gzip" if source.gzip else "")
        draft = path.with_suffix(".draft")
        subprocess.run(["bash", "-o", "pipefail", "-c", f"{pipeline} > '{draft}'"], check=True)
        draft.rename(path)
        os.sync()
    return path


def run_once(command: list[str], result: Path, to_stdout: bool) -> Cost:
    # Emptying the last result would count against whoever comes next.
    result.unlink(missing_ok=True)
    with open(result if to_stdout else os.devnull, "wb") as output:
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.PIPE)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status != 0:
        sys.exit(f"{command[0]} failed: {process.communicate()[1].decode()}")
    return Cost(seconds, usage.ru_maxrss / 1024)


def median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(cost.seconds for cost in costs), max(cost.mebibytes for cost in costs)
    )


def compare(workload: Workload, peers: Peers, seed: int, runs: int) -> list[str]:
    source = generate(workload.input, seed)
    ours = [str(BUILD / "bin/logmill"), *workload.logmill, str(source)]
    forms = (
        [("ClickHouse", peers.clickhouse(form, source, RESULT)) for form in workload.clickhouse]
        + [("DuckDB", peers.duckdb(form, source, RESULT)) for form in workload.duckdb]
        + [("Polars", peers.polars(form, source, RESULT)) for form in workload.polars]
    )

    # Everyone takes turns, so that a slow minute on the machine slows all alike. The first round
    # only warms the cache.
    our_costs, start_ups = [], []
    their_costs: list[list[Cost]] = [[] for _ in forms]
    for _ in range(runs + 1):
        our_costs.append(run_once(ours, OUR_RESULT, to_stdout=True))
        start_ups.append(run_once(peers.clickhouse_start_up(), RESULT, to_stdout=False))
        for costs, (peer, command) in zip(their_costs, forms):
            costs.append(run_once(command, RESULT, to_stdout=False))
            if not filecmp.cmp(OUR_RESULT, RESULT, shallow=False):
                sys.exit(f"{workload.name}: {peer}'s {RESULT} differs from {OUR_RESULT}")

    best: dict[str, Cost] = {}
    for costs, (peer, _) in zip(their_costs, forms):
        cost = median(costs[1:])
        if peer == "ClickHouse" and not workload.small:
            cost = Cost(cost.seconds - median(start_ups[1:]).seconds, cost.mebibytes)
        best[peer] = min(cost, best.get(peer, cost))
    our_cost = median(our_costs[1:])
    ratio = min(best.values()).seconds / our_cost.seconds
    with OUR_RESULT.open("rb") as rows:
        size = f"{source.stat().st_size / 1e6:,.0f} MB, {sum(1 for _ in rows):,} rows"
    times = [str(our_cost), *(str(best[peer]) for peer in PEERS)]
    return [workload.name, size, *times, f"**{ratio:.1f}×**", f"{workload.goal:g}×"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    names = [workload.name for workload in WORKLOADS]
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(names)} (default: all)")
    parser.add_argument("--runs", type=int, default=5, help="timed runs of each (default: 5)")
    parser.add_argument("--seed", type=int, default=1, help="for the inputs (default: 1)")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(names):
        parser.error(f"no such workload: {', '.join(unknown)}")

    FOLDER.mkdir(parents=True, exist_ok=True)
    peers = Peers(FOLDER)
    peers.install()
    print(f"{peers.versions()}; {len(os.sched_getaffinity(0))} cores\n")
    headings = ["Workload", "Input, result", "logmill", *PEERS, "Ratio", "Goal"]
    print(f"| {' | '.join(headings)} |\n{'| --- ' * len(headings)}|", flush=True)
    for workload in WORKLOADS:
        if workload.name in (arguments.workloads or names):
            cells = compare(workload, peers, arguments.seed, arguments.runs)
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
