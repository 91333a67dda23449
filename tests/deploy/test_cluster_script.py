"""deploy/cluster and the real packages, from a desk to hosts with a running systemd.

The tests are the steps of one story, so they share the hosts and go in order.
"""

import os
import random
import shutil
import subprocess
import time
from types import SimpleNamespace

import pytest

import reference
from deploy.hosts import ADDRESSES, Host, join, own_cgroup
from harness import COOKIES, ROOT, eventually, generated_log, logmill, write

SYSTEMS = {
    "desk": ["ID=debian"],
    "vm1": ['ID="centos"', 'ID_LIKE="rhel fedora"'],
    "vm2": ["ID=debian"],
    "vm3": ["ID=other"],
    "vm4": ['ID="rocky"', 'ID_LIKE="rhel centos fedora"'],
}
CLUSTER = [
    "master vm1",
    "worker vm1 /var/log/web",
    "worker admin@vm2 /var/log/web '/srv/my logs'",
    "worker vm3:7171",
]
BARE = ["master vm1", "worker vm1", "worker admin@vm2", "worker vm3:7171"]
RECIPES = [
    ("common", ["hits"]),
    ("pipes", ["words", "--delimiter", "|"]),
    ("pipes", ["visits", *COOKIES, "--per", "hour"]),
    ("tabs", ["pvuv", "--delimiter", "\\t", "--url", "c28", "--separator", ":"]),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    if os.geteuid() != 0 or not own_cgroup() or not os.access(own_cgroup(), os.W_OK):
        pytest.skip("test hosts need root, and a cgroup v2 hierarchy")
    folder = tmp_path_factory.mktemp("hosts")
    key = folder / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key], check=True)
    hosts = {}
    try:
        for name, system in SYSTEMS.items():
            hosts[name] = Host(folder, name, system, key)
        for host in hosts.values():
            host.await_boot()
        desk = hosts["desk"]
        desk.run("ip link add hub address 02:00:00:00:01:00 up type bridge")
        desk.run(f"ip address add {ADDRESSES['desk']}/24 dev hub")
        for host in list(hosts.values())[1:]:
            join(desk, host)
        desk.run(
            "cp /etc/ssh/key .ssh/id_ed25519 && echo StrictHostKeyChecking accept-new >.ssh/config"
        )
        shutil.copytree(ROOT / "build/packages", desk.root / "root/packages")

        def replace(name):
            """The host goes with its disk, and a bare one takes its name."""
            hosts[name].shut_down()
            desk.try_to(f"ip link delete {name}-port")
            hosts[name] = Host(folder, name, SYSTEMS[name], key)
            hosts[name].await_boot()
            join(desk, hosts[name])
            setattr(site, name, hosts[name])

        site = SimpleNamespace(**hosts, replace=replace)
        yield site
    finally:
        for host in hosts.values():
            host.shut_down()


def deploy(site, command, lines=CLUSTER, status=0):
    write(site.desk.root / "root/cluster.conf", lines)
    run = site.desk.try_to(f"packages/cluster {command} cluster.conf")
    assert run.returncode == status, run.stdout + run.stderr
    return run.stdout + run.stderr


def mend(host, message):
    """Runs the commands that the message gives."""
    host.run("\n".join(line for line in message.split("\n") if line.startswith("  sudo ")))


def main_pids(site):
    show = "systemctl show --property MainPID logmill-master logmill-worker"
    return [host.run(show) for host in (site.vm1, site.vm2, site.vm3)]


def test_what_is_wrong_with_a_host_is_named_before_anything_is_installed(site):
    assert "vm9: cannot be reached over SSH" in deploy(site, "up", [*CLUSTER, "worker vm9"], 1)
    write(
        site.vm3.root / "usr/local/bin/uname", '#!/bin/sh\nsetarch --uname-2.6 /bin/uname "$@"'
    ).chmod(0o755)
    write(site.vm3.root / "usr/local/bin/date", '#!/bin/sh\n/bin/date -d "3 days ago" "$@"').chmod(
        0o755
    )
    message = deploy(site, "up", status=1)
    site.vm3.run("rm /usr/local/bin/{uname,date}")
    assert "vm3: its kernel, Linux 2.6" in message and "not CentOS 6" in message
    assert "vm3: its clock says" in message
    assert "vm1: there is no folder /var/log/web" in message
    assert not (site.vm2.root / "usr/bin/logmill").exists()


def test_an_unreadable_folder_is_named_where_the_kernel_gives_no_capability(site):
    for host, keys in [(site.vm1, 30), (site.vm2, 50)]:
        generated_log(host.root / "var/log/web/access.log", "common", 1000, keys)
        host.run("chmod 700 /var/log /var/log/web && chmod 600 /var/log/web/*")
    site.vm2.run("mkdir '/srv/my logs'")
    write(
        site.vm2.root / "etc/systemd/system/logmill-worker.service.d/old-kernel.conf",
        ["[Service]", "AmbientCapabilities="],
    )
    message = deploy(site, "up", status=1)
    assert (
        "vm2: the user logmill cannot read /var/log/web" in message
        and "vm1: the user" not in message
    )
    mend(site.vm2, message)
    assert site.vm1.run("rpm -q logmill").startswith("logmill-")
    assert "installed" in site.vm2.run("dpkg-query -s logmill")
    assert (site.vm3.root / "usr/local/bin/logmill-worker").exists()


def test_a_closed_port_is_named_with_the_command_that_opens_it(site):
    site.vm3.run(
        "nft 'add table ip wall; add chain ip wall in { type filter hook input priority 0; };"
        f" add rule ip wall in ip saddr {ADDRESSES['vm2']} tcp dport 7171 reject'"
    )
    message = deploy(site, "up", status=1)
    site.vm3.run("nft flush ruleset")
    assert "vm2: it cannot reach vm3:7171" in message and "vm1: it cannot" not in message
    assert "firewall-cmd --permanent --add-port=7171/tcp" in message


def test_up_leaves_a_client_that_runs_the_four_recipes(site):
    assert "The cluster is up" in deploy(site, "up")
    for number, (shape, recipe) in enumerate(RECIPES):
        log = generated_log(site.desk.root / f"root/{number}.log", shape, 20_000, 3000)
        site.desk.run(f"logmill put {number}.log store:/in --block-size 300K")
        words = " ".join(f"'{word}'" for word in recipe)
        assert (
            site.desk.run(f"logmill {words} store:/in/{number}.log") == logmill(*recipe, log).text
        )
    assert all(int(row.split("\t")[4]) > 4 for row in site.desk.run("logmill workers").splitlines())

    both = b"".join(
        (host.root / "var/log/web/access.log").read_bytes() for host in (site.vm1, site.vm2)
    )
    site.desk.run("logmill hits workers:/var/log/web -o out")
    rows = (site.desk.root / "root/out/part-r-00000").read_text().splitlines()
    assert [tuple(row.split("\t")) for row in rows] == reference.hits(write("both.log", both))
    assert (site.desk.root / "root/out/freqdist.png").read_bytes().startswith(b"\x89PNG")


def test_the_worker_runs_unprivileged_hardened_and_at_low_priority(site):
    pid = site.vm1.run("systemctl show --property MainPID --value logmill-worker").strip()
    assert site.vm1.run(f"ps -o user=,ni= -p {pid}").split() == ["logmill", "10"]
    assert site.vm1.run(f"ionice -p {pid}").strip() == "best-effort: prio 7"
    assert "NoNewPrivs:\t1" in site.vm1.run(f"cat /proc/{pid}/status")
    assert site.vm1.run(f"ls /proc/{pid}/root/etc/logmill/master") == ""
    assert site.vm1.run("stat -c %a /var/lib/logmill/{master,worker}").split() == ["700", "700"]
    assert site.vm1.try_to("runuser -u admin cat /etc/logmill/master/key.pem").returncode != 0


def test_up_again_changes_nothing_and_then_adds_a_host(site):
    before = main_pids(site)
    assert "installed" not in deploy(site, "up")
    assert "vm4: started the worker" in deploy(site, "up", [*CLUSTER, "worker vm4"])
    assert main_pids(site) == before
    assert site.desk.run("logmill workers").count("\talive\t") == 4
    deploy(site, "down", ["master vm4", "worker vm4"])
    site.desk.run("logmill workers forget vm4")


def test_an_upgrade_and_new_credentials_keep_the_data_and_the_settings(site):
    site.vm2.run("echo 'threads = 1' >>/etc/logmill/worker.toml")
    for host in (site.vm1, site.vm2, site.vm3):
        host.run("echo earlier >/var/lib/logmill/package")
    site.desk.run("cp -r .config/logmill/tls old")
    assert deploy(site, "up --replace").count("installed") == 3
    assert "vm2\talive\tvm2:7071\t1\t" in site.desk.run("logmill workers")
    site.desk.run("logmill cat store:/in/0.log | cmp - 0.log")
    assert "another cluster" in site.desk.try_to("logmill workers --tls old").stderr


def test_a_desk_without_the_authority_locks_nobody_out(site):
    run = site.desk.try_to("HOME=/tmp/other packages/cluster up cluster.conf")
    assert run.returncode == 1 and "vm1 has credentials that did not come from" in run.stderr


def test_status_logs_and_down(site):
    assert deploy(site, "status").count(" active ") == 4
    assert "== the worker on vm3\n" in deploy(site, "logs 5")
    assert "master listening on" in deploy(site, "logs 1000")
    deploy(site, "down")
    assert deploy(site, "status", status=1).count(" inactive ") == 4
    deploy(site, "up")
    site.desk.run("logmill cat store:/in/0.log | cmp - 0.log")


def change_store(site, files, rng):
    for _ in range(6):
        name = str(rng.randrange(8))
        if name in files and rng.random() < 0.5:
            site.desk.run(f"logmill rm store:/random/{name}")
            del files[name]
        else:
            files[name] = rng.randbytes(rng.randrange(200_000)).hex()
            write(site.desk.root / "root" / name, files[name])
            site.desk.run(f"logmill put {name} store:/random --block-size 50K --force")


def assert_store_holds(site, files):
    rows = [row.split("\t") for row in site.desk.run("logmill ls store:/random").splitlines()]
    assert {row[0]: site.desk.run(f"logmill cat {row[0]}") for row in rows} == {
        f"store:/random/{name}": content for name, content in files.items()
    }
    site.desk.run("logmill cat store:/in/0.log | cmp - 0.log")


def seconds_since_start_of_master(host):
    started = host.run("systemctl show --property ExecMainStartTimestampMonotonic logmill-master")
    return time.monotonic() - int(started.split("=")[1]) / 1e6


def test_each_host_is_destroyed_in_turn_and_replaced(site):
    files, rng = {}, random.Random(1)
    for name in ("vm1", "vm2", "vm3"):
        change_store(site, files, rng)
        site.replace(name)
        deploy(site, "up", BARE)
        eventually(
            lambda: {row.split("\t")[2] for row in site.desk.run("logmill ls").splitlines()}
            == {"2"}
        )
        assert name != "vm1" or seconds_since_start_of_master(site.vm1) < 15
        assert_store_holds(site, files)

    # The master moves from a host that is alive, and then from one that is dead.
    submission = site.desk.run("logmill query store:/in/0.log --detach").strip()
    site.desk.run(f"logmill status {submission} --watch")
    change_store(site, files, rng)
    message = deploy(site, "up", ["master vm3", *BARE[1:]])
    assert "vm3: has the submissions and results of vm1" in message
    assert site.desk.run(f"logmill result {submission}") == "20000\n"
    assert site.vm1.try_to("pgrep logmill-master").returncode == 1
    assert_store_holds(site, files)

    change_store(site, files, rng)
    site.vm3.run("ip link set eth0 down")
    assert "vm3: cannot be reached" in deploy(site, "up", BARE[:-1])
    change_store(site, files, rng)
    assert_store_holds(site, files)

    site.vm3.run("ip link set eth0 up")
    old_master = site.desk.try_to("logmill rm -r store:/random --master vm3:7070")
    assert old_master.returncode == 1 and "it was replaced" in old_master.stderr
    assert "vm3: stopped the master" in deploy(site, "up", BARE)
    assert_store_holds(site, files)


def test_removing_a_package_stops_its_services_and_keeps_the_data(site):
    for host, removal in [(site.vm1, "rpm -e logmill"), (site.vm2, "dpkg -r logmill")]:
        host.run(removal)
        assert host.try_to("pgrep logmill").returncode == 1
        assert host.run("ls /var/lib/logmill/worker/blocks")


@pytest.mark.parametrize(
    "content, problem",
    [
        ("worker vm1", "needs a master and at least one worker"),
        ("master a\nmaster b", "line 2: a cluster has one master"),
        ("master a\nworker -oProxyCommand=x", "line 2: '-oProxyCommand=x' is not"),
        ("master a\nworker b logs", "line 2: 'logs' is not a whole path"),
        ("master a\nworker b\nworker b", "line 3: b is a worker already"),
        ("\ufeff# c\r\n\r\nMaster\ta # d\r\nslave b\r\n", "line 4: a line starts with master"),
        ("master a\nworker b '/my logs' \"/x", "line 2: a quote is not closed"),
        ("master a".encode("utf-16"), "this is UTF-16"),
    ],
)
def test_a_wrong_cluster_file(content, problem):
    command = [ROOT / "deploy/cluster", "status", write("c.conf", content)]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 1 and "c.conf: " in run.stderr and problem in run.stderr
