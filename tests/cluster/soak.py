"""Runs submissions, puts and removals on one cluster, and checks that nothing piles up."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import reference
from harness import SANITIZED, disk_usage, eventually, generated_log, mebibytes

CLIENTS = 3
MIB = 1 << 20

# What a daemon may have gained once it is idle again. The master's folder also has its results.
MORE_MEBIBYTES = 32
MORE_DESCRIPTORS = 8
MORE_BYTES = 12 * MIB


@dataclass
class Footprint:
    mebibytes: float
    descriptors: int
    folder_bytes: int


def footprints(cluster):
    return {
        name: Footprint(
            mebibytes(daemon.process.pid, "VmRSS"),
            len(os.listdir(f"/proc/{daemon.process.pid}/fd")),
            disk_usage(daemon.folder),
        )
        for name, daemon in {"master": cluster.master, **cluster.workers}.items()
    }


def use(cluster, operations):
    """Half are submissions. Each file that is put is removed again."""
    log = generated_log("soak.log", "common", 200, 50)
    expected = reference.hits(log)

    def run_client(number):
        rng, stored = random.Random(number), []
        for serial in range(number, operations, CLIENTS):
            if rng.random() < 0.5:
                assert cluster.run("hits", rng.choice([log, *stored])).rows == expected
            elif len(stored) > rng.randrange(10):
                cluster.run("rm", stored.pop(rng.randrange(len(stored))))
            else:
                cluster.run("put", log, f"store:/{serial}", "--block-size", "8K")
                stored.append(f"store:/{serial}/{log}")
        if stored:
            cluster.run("rm", *stored)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(run_client, range(CLIENTS)))
    eventually(lambda: cluster.count_blocks() == 0 and not any(cluster.blocks("uploads").values()))


def await_bounds(cluster, before, results_size):
    def is_within_bounds():
        return all(
            (SANITIZED or now.mebibytes <= before[name].mebibytes + MORE_MEBIBYTES)
            and now.descriptors <= before[name].descriptors + MORE_DESCRIPTORS
            and now.folder_bytes
            <= before[name].folder_bytes + MORE_BYTES + (results_size if name == "master" else 0)
            for name, now in footprints(cluster).items()
        )

    try:
        eventually(is_within_bounds, 30)
    except AssertionError:
        raise AssertionError(f"from {before} to {footprints(cluster)}") from None
