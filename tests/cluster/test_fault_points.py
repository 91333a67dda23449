"""A process dies at each named fault point. Nothing acknowledged is lost, and nothing is left."""

import os
import re
import shutil
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import reference
from harness import BIN, ROOT, Cluster, eventually, generated_log

FAULT_POINTS = sorted(
    name
    for folder in ("master", "worker", "client")
    for source in (ROOT / folder).rglob("*.cc")
    for name in re.findall(r'FaultPoint\("(.+?)"\)', source.read_text())
)


class Victim:
    """Runs a daemon up to a fault point, and then starts it again, as systemd would."""

    def __init__(self, daemon, point):
        self.died = threading.Event()
        daemon.kill()
        daemon.launch(LOGMILL_FAULT=point)
        threading.Thread(target=self.restart, args=(daemon, point), daemon=True).start()

    def restart(self, daemon, point):
        daemon.process.wait()
        if f"stopping at the fault point {point}" in daemon.latest_log():
            daemon.start()
            self.died.set()


def use_everything(cluster, log):
    """Clients carry on through a daemon's restart, so every command must succeed."""
    for name in ("a", "b"):
        cluster.run("put", "-", f"store:/{name}", "--block-size", "20K", input=log.read_bytes())
    submission = cluster.detach("hits", "store:/a")
    assert cluster.run("result", submission).rows == reference.hits(log)
    cluster.run("jobs", "rm", submission)
    cluster.run("rm", "store:/b")


def abandon_a_put(cluster, log):
    client = cluster.start(
        "put", log, "store:/abandoned", env=os.environ | {"LOGMILL_FAULT": "client-sealed-blocks"}
    )
    assert client.wait() == -signal.SIGKILL


def try_point(point, folder, log):
    folder.mkdir()
    with Cluster(folder) as cluster:
        cluster.run("put", log, "store:/", "--block-size", "20K")
        blocks_of_a_file = cluster.count_blocks()
        if point in ("client-sealed-blocks", "master-gave-up-put"):
            abandon_a_put(cluster, log)
            assert cluster.count_blocks() > blocks_of_a_file
        if point == "master-took-over":
            cluster.master.kill()
            shutil.rmtree(cluster.master.folder)

        if point.startswith("client"):
            cluster.master.kill()
            cluster.master.start()
        else:
            victim = Victim(cluster.workers["w1"] if "worker" in point else cluster.master, point)
            eventually(lambda: is_up(cluster))
        if point == "worker-copied-block":
            cluster.workers["w2"].restart_from(None)
        use_everything(cluster, log)
        assert point.startswith("client") or victim.died.wait(60), "it was never reached"

        assert cluster.stored_files() == {"a": log.read_bytes(), log.name: log.read_bytes()}
        eventually(lambda: cluster.count_blocks() == 2 * blocks_of_a_file, 60)
        eventually(lambda: not any(cluster.blocks("uploads").values()), 60)
        assert cluster.run("jobs").rows == []
        assert list((cluster.master.folder / "results").iterdir()) == []


def is_up(cluster):
    run = subprocess.run([BIN / "logmill", "workers", *cluster.flags], capture_output=True)
    return run.stdout.count(b"\talive\t") == len(cluster.workers)


def test_every_fault_point(tmp_path):
    """They run side by side, since some wait half a minute for a put to be given up."""
    log = generated_log("kept.log", "common", 3000, 300).absolute()
    assert len(FAULT_POINTS) == len(set(FAULT_POINTS)) > 15
    with ThreadPoolExecutor(5) as pool:
        trials = {p: pool.submit(try_point, p, tmp_path / p, log) for p in FAULT_POINTS}
    failures = {point: trial.exception() for point, trial in trials.items() if trial.exception()}
    assert failures == {}
