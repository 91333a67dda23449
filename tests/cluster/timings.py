"""Measures the cluster: its overhead, what a failure adds to a job, and spilling."""

import os
import signal
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from harness import BIN, SLOW_QUERY, Cluster, eventually, generated_log

RUNS = 3


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run(
        [BIN / "logmill", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start


def typical(*arguments):
    return statistics.median([seconds(*arguments) for _ in range(RUNS + 1)][1:])


def overhead():
    print("| Job | Embedded | Uploaded | `store:` | `workers:` |\n| --- | --- | --- | --- | --- |")
    Path("logs").mkdir()
    with Cluster(Path("overhead").absolute(), 2, ["--threads", "1", "--allow", "logs"]) as cluster:
        for command, shape, lines, keys in [
            ("hits", "common", 10_000, 22_000),
            ("hits", "common", 5_000_000, 22_000),
            ("pvuv", "combined", 2_000_000, 5_500_000),
        ]:
            log = generated_log(f"logs/{lines}", shape, lines, keys).absolute()
            cluster.run("put", log, "store:/")
            times = [typical(command, log)]
            times += [
                typical(command, source, *cluster.flags)
                for source in (log, f"store:/{lines}", f"workers:{log}")
            ]
            print(
                f"| `{command}`, {log.stat().st_size / 1e6:.0f} MB |",
                *(f"{t * 1000:.0f} ms |" for t in times),
                flush=True,
            )


def recovery():
    def restart_master():
        cluster.master.kill()
        cluster.master.start()

    def timed(fault):
        start = time.perf_counter()
        client = cluster.start(*SLOW_QUERY, "store:/slow.log")
        time.sleep(0.6)
        fault()
        client.communicate()
        taken = time.perf_counter() - start
        assert client.returncode == 0
        victim.kill()
        victim.start()
        eventually(lambda: cluster.roster()["w2"]["state"] == "alive")
        time.sleep(1)
        return taken

    print("\n| Fault | Added to the job |\n| --- | --- |")
    with Cluster(Path("recovery").absolute(), 3, ["--threads", "1"]) as cluster:
        cluster.run(
            "put",
            generated_log("slow.log", "combined", 60_000, 500),
            "store:/",
            "--block-size",
            "300K",
        )
        victim = cluster.workers["w2"]
        usual = statistics.median(timed(lambda: None) for _ in range(RUNS))
        for name, fault in {
            "A worker is killed": victim.kill,
            "A worker is frozen": lambda: victim.process.send_signal(signal.SIGSTOP),
            "The master is killed and started": restart_master,
        }.items():
            print(
                f"| {name} | {max(timed(fault) for _ in range(RUNS)) - usual:.1f} s |", flush=True
            )
    print(f"\nWithout a fault the job takes {usual:.1f} s.")


def spilling():
    print("\n| Groups | Time | Peak memory |\n| --- | --- | --- |")
    for groups in (3_000_000, 30_000_000):
        keys = "/catalog/section/item-with-a-long-name-%09.0f.html"
        subprocess.run(f"seq -f '{keys}' {groups} > keys.txt", shell=True, check=True)
        command = [
            "/usr/bin/time",
            "-f",
            "%e %M",
            BIN / "logmill",
            "words",
            "keys.txt",
            "--memory",
            "128M",
        ]
        run = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        taken, peak = run.stderr.decode().split()[-2:]
        print(f"| {groups:,} | {taken} s | {int(peak) / 1024:.0f} MiB |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        overhead()
        recovery()
        spilling()
    print()
    subprocess.run([BIN / "logmill-simulate", "scale", "1000", "1000000"], check=True)
