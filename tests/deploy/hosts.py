"""Hosts to deploy to: each has its own network, root folder, systemd and sshd."""

import os
import subprocess
from pathlib import Path

from harness import ROOT, eventually, write

NAMES = {"desk": 100, "vm1": 1, "vm2": 2, "vm3": 3, "vm4": 4}
ADDRESSES = {name: f"10.78.0.{number}" for name, number in NAMES.items()}
HOSTS_FILE = ["127.0.0.1 localhost", *(f"{address} {name}" for name, address in ADDRESSES.items())]


def own_cgroup():
    """None where there is no unified hierarchy, which a systemd in namespaces needs."""
    mounts = [line.split() for line in Path("/proc/mounts").read_text().splitlines()]
    unified = [fields[1] for fields in mounts if fields[2] == "cgroup2"]
    paths = [
        line[3:] for line in Path("/proc/self/cgroup").read_text().split() if line[:3] == "0::"
    ]
    return Path(unified[0] + paths[0]) if unified and paths else None


class Host:
    def __init__(self, folder, name, system, key):
        self.name = name
        files = folder / name / "files"
        write(files / "etc/hosts", HOSTS_FILE)
        write(files / "etc/os-release", system)
        write(files / "etc/sudoers.d/admin", ["admin ALL=(ALL) NOPASSWD: ALL"])
        write(files / "etc/ssh/key", key.read_bytes())
        write(files / "etc/ssh/key.pub", key.with_suffix(".pub").read_bytes())
        self.cgroup = own_cgroup() / f"logmill-test-{os.getpid()}-{name}"
        self.cgroup.mkdir()
        namespaces = "--net --mount --pid --uts --ipc --cgroup --kill-child".split()
        self.process = subprocess.Popen(
            ["unshare", *namespaces, ROOT / "tests/deploy/boot", folder / name, name, ROOT],
            preexec_fn=lambda: write(self.cgroup / "cgroup.procs", "0"),
        )
        children = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children")
        self.pid = eventually(lambda: children.read_text().strip())
        self.root = Path(f"/proc/{self.pid}/root")

    def await_boot(self):
        def has_sshd():
            assert self.process.poll() is None, f"{self.name} did not boot"
            return self.try_to("ss -Hltn sport = :22").stdout

        eventually(has_sshd, 60)

    def try_to(self, script):
        environment = [
            "HOME=/root",
            "LANG=C.UTF-8",
            "PATH=/root/.local/bin:/usr/local/bin:/usr/sbin:/usr/bin",
        ]
        enter = ["nsenter", "--target", self.pid, "--net", "--mount", "--pid", "--uts", "--ipc"]
        command = [*enter, "env", "-i", *environment, "bash", "-c", f"cd; {script}"]
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=180
        )

    def run(self, script):
        run = self.try_to(script)
        assert run.returncode == 0, run.stdout + run.stderr
        return run.stdout

    def shut_down(self):
        self.process.kill()
        self.process.wait()
        eventually(lambda: "populated 0" in (self.cgroup / "cgroup.events").read_text())
        for folder, _, _ in os.walk(self.cgroup, topdown=False):
            os.rmdir(folder)


def join(desk, host):
    """The desk has the bridge, so that nothing is left on this machine's own network."""
    port = f"{host.name}-port"
    subprocess.run(
        f"ip link add {port} netns {desk.pid} type veth peer name eth0 netns {host.pid}".split(),
        check=True,
    )
    desk.run(f"ip link set {port} master hub up")
    # The others remember a host's hardware address, so its replacement gets the same.
    host.run(f"ip link set eth0 address 02:00:00:00:00:0{NAMES[host.name]} up")
    host.run(f"ip address add {ADDRESSES[host.name]}/24 dev eth0")
