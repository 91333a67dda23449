import json
import re
import resource
import socket
import subprocess

import pytest

from harness import ROOT, SANITIZED, Cluster, eventually, fetch, line, write

SERVERS = ROOT / "build/servers/usr/bin"


def listening_ports(daemon):
    return subprocess.check_output(["ss", "-Hltnp"], text=True).count(f"pid={daemon.process.pid},")


class Scraped(Cluster):
    def daemon(self, program, name, options):
        return super().daemon(program, name, [*options, "--metrics", "127.0.0.1:0"])


def test_metrics_are_off_by_default(cluster):
    assert listening_ports(cluster.master) == listening_ports(cluster.workers["w1"]) == 1


def test_prometheus_scrapes_both_daemons(tmp_path):
    with Scraped(tmp_path, 1) as cluster:
        cluster.run("hits", write("secret.log", [line("/secret"), line("/secret"), "secret"]))
        daemons = [cluster.master, cluster.workers["w1"]]
        targets = [
            re.search(r"metrics at http://(\S+)/", daemon.log.read_text())[1] for daemon in daemons
        ]
        for target in targets:
            text = fetch(f"http://{target}/metrics")
            assert "secret" not in text
            subprocess.run(
                [SERVERS / "promtool", "check", "metrics"], input=text, text=True, check=True
            )

        with socket.create_server(("127.0.0.1", 0)) as free:
            address = f"127.0.0.1:{free.getsockname()[1]}"
        job = dict(
            job_name="logmill", scrape_interval="200ms", static_configs=[dict(targets=targets)]
        )
        flags = [
            f"--config.file={write('p.yml', json.dumps(dict(scrape_configs=[job])))}",
            f"--web.listen-address={address}",
            "--storage.tsdb.path=data",
        ]
        prometheus = subprocess.Popen([SERVERS / "prometheus", *flags], stderr=subprocess.DEVNULL)

        def values(query):
            try:
                answer = json.loads(fetch(f"http://{address}/api/v1/query?query={query}"))
            except (OSError, TypeError):  # It is not listening, or not yet ready.
                return None
            return [series["value"][1] for series in answer["data"]["result"]]

        try:
            eventually(lambda: values("up") == ["1", "1"], 40)
            assert values('logmill_submissions_total{state="succeeded"}') == ["1"]
            assert values('logmill_attempts_total{fate="done"}') == ["4"]
            assert values("logmill_worker_rejected_lines_total") == ["1"]
            cluster.workers["w1"].kill()
            eventually(lambda: values('logmill_workers{state="lost"}') == ["1"])
        finally:
            prometheus.kill()
            prometheus.wait()


@pytest.mark.skipif(SANITIZED, reason="a sanitizer needs descriptors of its own")
def test_a_daemon_out_of_descriptors_waits_for_one(tmp_path):
    with Scraped(tmp_path, 0) as cluster:
        master = cluster.master
        host, port = re.search(r"metrics at http://(\S+):(\d+)/", master.log.read_text()).groups()
        limits = resource.prlimit(master.process.pid, resource.RLIMIT_NOFILE)
        resource.prlimit(master.process.pid, resource.RLIMIT_NOFILE, (3, limits[1]))
        with socket.create_connection((host, port)):
            assert master.is_idle()
        resource.prlimit(master.process.pid, resource.RLIMIT_NOFILE, limits)
        assert "logmill_build_info" in fetch(f"http://{host}:{port}/metrics")
