"""Runs jobs and puts on real daemons in network namespaces, with one fault during each.

Every result must equal the embedded one, and every acknowledged put must read back whole.
"""

import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from harness import SLOW_QUERY, Cluster, Daemon, eventually, generated_log, logmill, refusal

HOSTS = ["master", "w1", "w2", "w3"]
SLOWLY = SLOW_QUERY[-2:]
QUESTIONS = [
    SLOW_QUERY,
    ["hits", "--frequency", *SLOWLY],
    ["pvuv", "--per", "day", *SLOWLY],
    ["visits", *SLOWLY],
]
FAULTS = ["kill", "kill master", "freeze", "freeze master", "partition", "corrupt", "drain"]
# These also take the master's submissions, so the client of a job must submit it again.
LOSSES = ["empty master", "earlier master", "second master"]


def ip(words, host=None):
    subprocess.run([*(inside(host) if host else []), "ip", *words.split()], check=True)


def inside(host):
    """Each host is a namespace that lasts as long as a sleeping process."""
    return ["nsenter", f"--net=/proc/{host.pid}/ns/net"]


class Hosts(Cluster):
    """The client is on a bridge in this process's own namespace, and each daemon behind it."""

    def __init__(self, folder):
        for words in ("link set lo up", "link add hub type bridge", "link set hub up"):
            ip(words)
        ip("address add 10.77.0.100/24 dev hub")
        self.hosts = []
        super().__init__(folder, options=["--threads", "1"])
        self.earlier_folder = None

    def daemon(self, program, name, options):
        host = subprocess.Popen(["unshare", "--net", "sleep", "infinity"])
        self.hosts.append(host)
        eventually(
            lambda: os.readlink(f"/proc/{host.pid}/ns/net") != os.readlink("/proc/self/ns/net")
        )
        address = f"10.77.0.{HOSTS.index(name) + 1}"
        ip(f"link add {name}-port type veth peer name eth0 netns {host.pid}")
        ip(f"link set {name}-port master hub up")
        for words in ("link set lo up", "link set eth0 up", f"address add {address}/24 dev eth0"):
            ip(words, host)
        return Daemon(program, self.folder / name, options, address, inside(host))

    def __exit__(self, *error):
        try:
            super().__exit__(*error)
        finally:
            for host in self.hosts:
                host.kill()

    def strike(self, fault, rng):
        name = rng.choice(HOSTS[1:])
        victim = self.master if fault.endswith("master") else self.workers[name]
        outage = rng.choice([0, 0.3, 1, 1, 6.5])
        if fault in LOSSES:
            self.lose_master(fault, name)
        elif fault == "corrupt":
            of_input = sorted(self.blocks()[name], key=lambda block: -block.stat().st_size)[:20]
            for block in rng.sample(of_input, min(3, len(of_input))):
                with block.open("r+b") as file:
                    file.write(b"\xff" * 4)
        elif fault == "partition":
            ip(f"link set {name}-port nomaster")
            time.sleep(outage)
            ip(f"link set {name}-port master hub")
        elif fault.startswith("freeze"):
            victim.process.send_signal(signal.SIGSTOP)
            time.sleep(outage)
            victim.process.send_signal(signal.SIGCONT)
        else:
            victim.stop() if fault == "drain" else victim.kill()
            time.sleep(min(outage, 1))
            victim.start()

    def lose_master(self, fault, worker):
        self.master.kill()
        lost = Path(shutil.copytree(self.master.folder, self.folder / f"lost-{time.time()}"))
        if fault == "second master":
            self.let_old_master_return(lost, self.workers[worker])
        else:
            self.master.restart_from(self.earlier_folder if fault == "earlier master" else None)
        self.earlier_folder = lost

    def let_old_master_return(self, spare, worker):
        """Its very folder comes back, after a new master has led, and it gets one worker."""
        shutil.rmtree(spare)
        self.master.folder.rename(spare)
        self.master.start()
        self.await_workers()
        old = Daemon("logmill-master", spare, ["--tls", self.certs / "master"], "10.77.0.100")
        try:
            worker.follow(old)
            flags = ["--master", old.address, *self.flags[2:]]
            eventually(lambda: "\talive\t" in logmill("workers", *flags).text)
            refusal("rm", "-r", "store:/in", *flags)
        finally:
            old.kill()
        worker.follow(self.master)

    def recover(self, fault):
        """Two faults at once could take both copies of a block, so each must heal first."""
        if fault == "corrupt":
            for worker in self.workers.values():  # Only reading finds it, and a start reads all.
                damaged = [p for p in worker.folder.glob("blocks/*/*") if is_damaged(p)]
                if damaged:
                    worker.stop()
                    worker.start()
                eventually(lambda: not any(map(is_damaged, damaged)), 60)
        eventually(lambda: all(row["state"] == "alive" for row in self.roster().values()), 60)
        eventually(lambda: all(row[2] == "2" for row in self.run("ls").rows), 60)


def is_damaged(block):
    try:
        with block.open("rb") as file:
            return block.name.isdigit() and file.read(4) == b"\xff" * 4
    except FileNotFoundError:
        return False


def run_round(cluster, number, rng, log, answers):
    """Returns the fault, whether it met the job still running, and whether the put succeeded."""
    faults = FAULTS + LOSSES
    fault, question = faults[number % len(faults)], rng.randrange(len(QUESTIONS))
    command = [*QUESTIONS[question], *rng.choice([["store:/in"], [log, "--split-size", "200K"]])]
    earlier_jobs = len(cluster.run("jobs").rows)
    job = cluster.start(*command)
    # A client that has yet to reach the master rightly gives up after three seconds.
    eventually(lambda: len(cluster.run("jobs").rows) > earlier_jobs)
    time.sleep(rng.random() * 0.35)
    put = cluster.start("put", "put.log", f"store:/puts/{number}", "--block-size", "20K")
    time.sleep(rng.random() * 0.1)
    mid_job = job.poll() is None
    cluster.strike(fault, rng)
    out, err = job.communicate(timeout=120)
    put.communicate(timeout=120)
    cluster.recover(fault)
    if fault in LOSSES and job.returncode != 0:
        assert b"there is no submission" in err, f"job {number}, {fault}: {err.decode()}"
        job = cluster.start(*command)
        out, err = job.communicate(timeout=120)
    assert (job.returncode, out) == (0, answers[question]), f"job {number}, {fault}: {err.decode()}"
    return fault, mid_job, put.returncode == 0


def main(jobs, seed):
    rng = random.Random(seed)
    with tempfile.TemporaryDirectory() as folder, Hosts(Path(folder)) as cluster:
        os.chdir(folder)
        log = generated_log("a.log", "combined", 16_000, 500)
        content = generated_log("put.log", "common", 1500, 500).read_bytes()
        answers = [logmill(*question, log).out for question in QUESTIONS]
        cluster.run("put", log, "store:/in", "--block-size", "200K")
        faults, mid_job, stored = zip(
            *(run_round(cluster, n, rng, log, answers) for n in range(jobs))
        )
        for number in range(jobs):
            assert not stored[number] or cluster.run("cat", f"store:/puts/{number}").out == content
    kinds = ", ".join(f"{count} {fault}" for fault, count in Counter(faults).items())
    print(f"{jobs} jobs gave the embedded result through: {kinds}")
    print(f"{sum(mid_job)} faults struck while the job ran")
    print(f"{sum(stored)} puts were acknowledged, and all read back whole")


def require_own_network():
    """These addresses and links must not touch the machine's own."""
    if subprocess.check_output(["ip", "-o", "link", "show", "up"]):
        sys.exit("run this through ./dev, which gives it a network namespace of its own")


if __name__ == "__main__":
    require_own_network()
    main(int(sys.argv[1]), int(sys.argv[2]))
