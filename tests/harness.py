"""Runs the real programs: the client, and clusters of daemons on loopback."""

import contextlib
import glob
import json
import os
import re
import shutil
import signal
import subprocess
import time
import urllib.error
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
BIN = Path(os.environ.get("LOGMILL_BIN", ROOT / "build/bin"))


SANITIZED = "LOGMILL_BIN" in os.environ


# How `visits` reads the generator's "pipes" log.
COOKIES = ["--delimiter", "|", "--time", "c2", "--visitor", "c13", "--where", 'c13 ~ "^[0-9]+$"']

# Slow for its size, so that a test has time to interfere: each line is searched forty times.
SLOW_QUERY = [
    *("query", "--by", "url", "--agg", "count,distinct(host),p90(bytes)", "--where"),
    " and ".join(['extract(agent, "(.*)(.*)[)]") != "x"'] * 40),
]


def as_bytes(text):
    return text if isinstance(text, bytes) else str(text).encode(errors="surrogateescape")


def write(path, content):
    """Writes bytes, text or a list of lines, and returns the path."""
    if isinstance(content, list):
        content = b"".join(as_bytes(line) + b"\n" for line in content)
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def real_log(name):
    path = ROOT.parent / "shared/data" / name
    if not path.exists():
        pytest.skip("the real logs in ../shared/data are absent")
    return path


def generated_log(path, shape, lines, keys):
    command = [BIN / "logmill-generate", shape, str(lines), str(keys), "7"]
    with write(path, "").open("wb") as file:
        subprocess.run(command, stdout=file, check=True)
    return Path(path)


def line(url="/", host="192.0.2.1", time="05/Mar/2024:10:00:01 +0000", status=200, size=5, tail=""):
    return f'{host} - - [{time}] "GET {url} HTTP/1.1" {status} {size}{tail}'


class Run:
    def __init__(self, process):
        self.status = process.returncode
        self.out = process.stdout
        self.text = process.stdout.decode(errors="surrogateescape")
        self.err = process.stderr.decode()

    @property
    def rows(self):
        return [tuple(row.split("\t")) for row in self.text.split("\n")[:-1]]

    @property
    def objects(self):
        return [json.loads(row) for row in self.out.splitlines()]


def logmill(*arguments, status=0, **options):
    command = [BIN / "logmill", *map(as_bytes, arguments)]
    run = Run(subprocess.run(command, capture_output=True, timeout=120, **options))
    assert run.status == status, run.err
    return run


def refusal(*arguments, status=1, **options):
    """The message of a command that must fail and print no result."""
    run = logmill(*arguments, status=status, **options)
    assert run.out == b""
    return run.err


def daemon_error(program, *arguments):
    run = subprocess.run([BIN / program, *arguments], capture_output=True, text=True, timeout=20)
    assert run.returncode in (1, 2)
    return run.stderr


def counted(*arguments, **options):
    """The rows and the accounting, which must not change when every line lies on a border."""
    results = []
    for splitting in ([], ["--split-size", "61", "--threads", "3"]):
        run = logmill(*arguments, *splitting, "--stats", "stats.json", **options)
        results.append((run.rows, json.loads(Path("stats.json").read_text())))
    (rows, stats), (split_rows, split_stats) = results
    assert (split_rows, split_stats) == (rows, stats)
    assert stats["lines"] == sum(stats[k] for k in ("counted", "filtered", "rejected", "skipped"))
    return rows, stats


def mebibytes(pid, figure):
    """VmHWM is a process's peak memory, and VmRSS what it has now."""
    return int(re.search(rf"{figure}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def measured(*arguments, **options):
    """The output and the peak memory in MiB."""
    command = ["/usr/bin/time", "-f", "%M", BIN / "logmill", *arguments]
    run = subprocess.run(command, capture_output=True, text=True, **options)
    assert run.returncode == 0, run.stderr
    return run.stdout, 0 if SANITIZED else int(run.stderr.split()[-1]) / 1024


def disk_usage(folder):
    # A file that vanishes meanwhile makes du complain, but it still gives the sum.
    return int(subprocess.run(["du", "-sB1", folder], capture_output=True).stdout.split()[0])


def eventually(check, seconds=15):
    deadline = time.monotonic() + seconds
    while not (result := check()):
        assert time.monotonic() < deadline, "waited too long"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def page_of(cluster):
    ui = cluster.start("ui")
    try:
        yield ui.stdout.readline().decode().strip()
    finally:
        ui.kill()
        ui.communicate()


def fetch(address, method="GET"):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return direct.open(urllib.request.Request(address, method=method)).read().decode()
    except urllib.error.HTTPError as error:
        return error.code


class Daemon:
    def __init__(self, program, folder, arguments, host="127.0.0.1", prefix=(), programs=BIN):
        self.folder = folder
        self.command = [*prefix, programs / program, "--data-dir", folder, *arguments]
        self.log = folder.with_suffix(".log")
        self.address = f"{host}:0"
        self.start()

    def start(self):
        """Starts it, or starts it again at the same address."""
        self.launch()

        def listening():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"listening on (\S+)", self.latest_log())

        self.address = eventually(listening)[1]

    def launch(self, **environment):
        self.log_start = len(self.log.read_text()) if self.log.exists() else 0
        command = [*self.command, "--listen", self.address]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, stderr=log, env=os.environ | environment)

    def latest_log(self):
        """Since its last start."""
        return self.log.read_text()[self.log_start :]

    def restart_from(self, folder):
        """Its disk is lost. It starts with a copy of that folder, or with an empty one."""
        self.kill()
        shutil.rmtree(self.folder)
        if folder:
            shutil.copytree(folder, self.folder)
        self.start()

    def follow(self, master):
        """Starts this worker again, with another master's address."""
        self.kill()
        self.command[self.command.index("--master") + 1] = master.address
        self.start()

    def is_idle(self):
        def ticks():
            return sum(map(int, Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]))

        before = ticks()
        time.sleep(0.3)
        return ticks() - before <= 3

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.process.terminate()
            assert self.process.wait(timeout=30) == 0, self.log.read_text()


class Cluster:
    """A master and workers w1, w2, … with the credentials that `logmill certs` makes."""

    def __init__(self, folder, workers=3, options=(), master_options=()):
        self.folder = folder
        self.certs = folder / "certs"
        logmill("certs", self.certs, "--master", "localhost", "--workers", "w1,w2,w3,w4")
        master_options = ["--tls", self.certs / "master", *master_options]
        self.master = self.daemon("logmill-master", "master", master_options)
        self.flags = ["--master", self.master.address, "--tls", self.certs / "client"]
        self.workers = {}
        for number in range(1, workers + 1):
            self.add_worker(f"w{number}", *options)

    def daemon(self, program, name, options):
        return Daemon(program, self.folder / name, options)

    def add_worker(self, name, *options):
        tls = self.certs / "workers" / name
        options = ["--master", self.master.address, "--name", name, "--tls", tls, *options]
        self.workers[name] = self.daemon("logmill-worker", name, options)
        self.await_state(name, "alive")

    def await_state(self, name, state):
        eventually(lambda: self.roster().get(name, {}).get("state") == state)

    def roster(self):
        return {row["name"]: row for row in self.run("workers", "--as", "json").objects}

    def run(self, *arguments, **options):
        return logmill(*arguments, *self.flags, **options)

    def start(self, *arguments, **options):
        command = [BIN / "logmill", *map(as_bytes, [*arguments, *self.flags])]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **options)

    def blocks(self, kind="blocks"):
        """The block files on the workers' disks, by worker."""
        return {
            # Unlike pathlib's, this glob does not mind a folder that vanishes.
            name: [
                Path(p) for p in glob.glob(f"{worker.folder}/{kind}/*/*") if Path(p).name.isdigit()
            ]
            for name, worker in self.workers.items()
        }

    def count_blocks(self):
        return sum(map(len, self.blocks().values()))

    def listing(self, *paths):
        return {row["path"]: row for row in self.run("ls", *paths, "--as", "json").objects}

    def stored_files(self):
        """The content of each file at the top of the store, by its name."""
        return {Path(path).name: self.run("cat", path).out for path in self.listing()}

    def await_workers(self):
        """After a master's start, until all have joined and it is sure of the catalog."""
        eventually(lambda: "confirmed the catalog" in self.master.latest_log())
        for name in self.workers:
            self.await_state(name, "alive")

    def status(self, submission):
        return self.run("status", submission, "--as", "json").objects[0]

    def detach(self, *arguments):
        return self.run(*arguments, "--detach").text.strip()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        # The master goes first, so that the workers have nothing to drain.
        daemons = [self.master, *self.workers.values()]
        try:
            for daemon in daemons:
                daemon.stop()
                assert "Sanitizer" not in daemon.log.read_text(), daemon.log.read_text()
        finally:
            for daemon in daemons:
                daemon.kill()
