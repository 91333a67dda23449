"""Measures the cluster: its overhead, scaling and traffic, what a failure adds, and its memory."""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cluster import memory_table, soak
from cluster.chaos import Hosts, inside, ip, require_own_network
from harness import BIN, SLOW_QUERY, Cluster, eventually, fetch, generated_log, page_of
from measure import print_row, run_once
from workloads import WORKLOADS

RUNS = 9
FAULTS = 5
BY_NAME = {workload.name: workload for workload in WORKLOADS}


def seconds(*arguments):
    start = time.perf_counter()
    subprocess.run(
        [BIN / "logmill", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start


def typical(*commands):
    """The median time of each. They take turns, so that a slow minute slows all alike."""
    rounds = [[seconds(*command) for command in commands] for _ in range(RUNS + 1)]
    return [statistics.median(times) for times in zip(*rounds[1:])]


def inputs(*names):
    """The title, command and log of each of these workloads of the benchmark."""
    for name in names:
        log = BY_NAME[name].input.generate(1)
        yield f"{name}, {log.stat().st_size / 1e6:,.0f} MB", BY_NAME[name].logmill, log


def on_workers(log):
    """A worker's own log is read by that worker alone, so two need a half each."""
    halves = Path("logs", log.name).absolute()
    subprocess.run(["split", "-n", "l/2", log, f"{halves}-"], check=True)
    return f"workers:{halves}-*"


def one_thread_each(name, workers):
    return Cluster(Path(name).absolute(), workers, ["--threads", "1", "--allow", "logs"])


def milliseconds(*times):
    return [f"{taken * 1000:,.0f} ms" for taken in times]


def overhead():
    goals = {
        "hits-small": lambda embedded: 0.05,
        "hits": lambda embedded: 1.25 * embedded + 0.05,
        "pvuv": lambda embedded: 2 * embedded,
    }
    print_row("Job", "Embedded", "`store:`", "`workers:`", "Goal", "Uploaded", heading=True)
    with one_thread_each("overhead", 2) as cluster:
        for (title, command, log), goal in zip(inputs(*goals), goals.values()):
            cluster.run("put", log, "store:/")
            sources = f"store:/{log.name}", on_workers(log)
            os.sync()
            remote = ([*command, source, *cluster.flags] for source in sources)
            times = typical([*command, log], *remote)
            uploaded = seconds(*command, log, *cluster.flags)  # It leaves the disk busy.
            print_row(title, *milliseconds(*times, goal(times[0]), uploaded))


def scaling():
    print()
    print_row("Job", "One worker", "Two", "Gain", heading=True)
    with one_thread_each("one", 1) as one, one_thread_each("two", 2) as two:
        for cluster in one, two:
            for core, worker in zip(sorted(os.sched_getaffinity(0)), cluster.workers.values()):
                pin = ["taskset", "-apc", str(core), str(worker.process.pid)]
                subprocess.run(pin, stdout=subprocess.DEVNULL, check=True)
        for title, command, log in inputs("hits", "pvuv"):
            source = on_workers(log)
            os.sync()
            times = typical([*command, source, *one.flags], [*command, source, *two.flags])
            print_row(title, *milliseconds(*times), f"{times[0] / times[1]:.2f}×")


def network():
    def bytes_received():
        """By the client, whose end is the bridge itself, and by each host."""
        links = json.loads(subprocess.check_output(["ip", "-s", "-j", "link"]))
        ports = [link["stats64"]["tx"] for link in links if link["ifname"].endswith("-port")]
        hub = [link["stats64"]["rx"] for link in links if link["ifname"] == "hub"]
        return sum(counts["bytes"] for counts in ports + hub)

    def traffic(*arguments):
        before, taken = bytes_received(), seconds(*arguments, *cluster.flags)
        return (bytes_received() - before) / 1e6, taken

    print()
    print_row("Job", "`put`", "Of the link", "Moved by `put`", "By the job", heading=True)
    with Hosts(Path("network").absolute()) as cluster:
        limit = "root tbf rate 1gbit burst 1mb latency 20ms"
        ends = [([], "hub"), *((inside(host), "eth0") for host in cluster.hosts)]
        ends += [([], f"{name}-port") for name in cluster.workers]
        for place, device in ends:
            subprocess.run(
                [*place, "tc", "qdisc", "add", "dev", device, *limit.split()], check=True
            )
        for title, command, log in inputs(*BY_NAME):
            copied, taken = traffic("put", log, "store:/")
            shuffled, _ = traffic(*command, f"store:/{log.name}")
            cluster.run("rm", f"store:/{log.name}")
            share = log.stat().st_size * 8 / taken / 1e9
            print_row(
                title, f"{taken:.1f} s", f"{share:.0%}", f"{copied:,.0f} MB", f"{shuffled:,.1f} MB"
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

    print()
    print_row("Fault", "Added to the job", heading=True)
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
            print_row(name, f"{max(timed(fault) for _ in range(FAULTS)) - usual:.1f} s")
    print(f"\nWithout a fault the job takes {usual:.1f} s.")


def spilling():
    print()
    print_row("Groups", "Time", "Peak memory", heading=True)
    for groups in (3_000_000, 30_000_000):
        keys = "/catalog/section/item-with-a-long-name-%09.0f.html"
        subprocess.run(f"seq -f '{keys}' {groups} > keys.txt", shell=True, check=True)
        cost = run_once([BIN / "logmill", "words", "keys.txt", "--memory", "128M"])
        print_row(f"{groups:,}", cost.time, f"{cost.mebibytes:.0f} MiB")


def memory():
    print()
    print_row("Job", "Peak", "At ten times the size", heading=True)
    for job in memory_table.JOBS:
        peaks = []
        for scale in (1, 10):
            with memory_table.scratch_folder():
                peaks.append(f"{job(scale):.0f} MiB")
        print_row(job.__doc__, *peaks)


def wear():
    def page_seconds():
        start = time.perf_counter()
        assert "submissions" in fetch(f"{page}cluster")
        return time.perf_counter() - start

    def report(title):
        times = *typical(["jobs", *cluster.flags]), min(page_seconds() for _ in range(RUNS))
        now = soak.footprints(cluster)
        cells = [
            f"{d.mebibytes:.0f} MiB, {d.descriptors}, {d.folder_bytes / soak.MIB:.0f} MiB"
            for d in (now["master"], now["w1"])
        ]
        print_row(title, *cells, *milliseconds(*times))
        return now

    print()
    print_row("After", "The master", "A worker", "`jobs`", "The page", heading=True)
    budget = 100 * soak.MIB
    options = ["--results-size", str(budget)]
    with Cluster(Path("wear").absolute(), 3, [], options) as cluster, page_of(cluster) as page:
        soak.use(cluster, 2000)
        before = report("2,000")
        soak.use(cluster, 18_000)
        soak.await_bounds(cluster, before, budget)
        report("20,000")


def scheduler():
    print(flush=True)
    subprocess.run([BIN / "logmill-simulate", "scale", "1000", "1000000"], check=True)


if __name__ == "__main__":
    require_own_network()
    ip("link set lo up")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        Path("logs").mkdir()
        for part in (overhead, scaling, network, recovery, spilling, memory, wear, scheduler):
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
