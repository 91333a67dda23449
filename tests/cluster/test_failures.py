"""Each failure, in the middle of a job, must leave the same bytes as none."""

import re
import signal
import subprocess
import time

import pytest

from harness import SLOW_QUERY, Cluster, eventually, generated_log, line, logmill, refusal, write


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    return generated_log(tmp_path_factory.mktemp("log") / "a.log", "combined", 40_000, 500)


@pytest.fixture(scope="module")
def expected(log):
    return logmill(*SLOW_QUERY, log).out


@pytest.fixture
def busy(tmp_path, log):
    """A cluster that has done some of a job's maps, for a client that is waiting."""
    with Cluster(tmp_path, options=["--threads", "1"]) as cluster:
        cluster.run("put", log, "store:/", "--block-size", "200K")
        cluster.client = cluster.start(*SLOW_QUERY, "store:/a.log")
        cluster.id = eventually(lambda: cluster.run("jobs").rows)[0][0]
        eventually(lambda: maps(cluster)["done"] >= 4)
        assert maps(cluster)["done"] < maps(cluster)["total"]
        yield cluster


def maps(cluster):
    return cluster.status(cluster.id)["jobs"][0]["maps"]


def result(cluster):
    out, err = cluster.client.communicate(timeout=100)
    assert cluster.client.returncode == 0, err
    return out


def test_a_killed_worker(busy, expected):
    busy.workers["w2"].kill()
    assert result(busy) == expected
    assert busy.roster()["w2"]["state"] == "lost"


def test_a_restarted_worker(busy, expected):
    busy.workers["w2"].kill()
    busy.workers["w2"].start()
    assert result(busy) == expected


def test_a_frozen_worker(busy, expected):
    busy.workers["w2"].process.send_signal(signal.SIGSTOP)
    assert result(busy) == expected


def test_a_worker_joins_and_another_drains(busy, expected):
    busy.add_worker("w4")
    busy.workers["w2"].stop()
    assert busy.status(busy.id)["state"] == "succeeded"
    assert result(busy) == expected


def test_a_killed_master_keeps_finished_work(busy, expected):
    done = maps(busy)["done"]
    busy.master.kill()
    busy.master.start()
    assert int(re.search(r"resumed, with (\d+) task", busy.master.log.read_text())[1]) >= done
    assert result(busy) == expected
    assert (
        sum(row["tasks_done"] for row in busy.roster().values()) <= maps(busy)["total"] + 6 - done
    )


def test_a_small_job_passes_a_large_one(busy, expected):
    assert busy.run("hits", write("small.log", [line()])).rows == [("/", "1")]
    assert busy.status(busy.id)["state"] == "running"
    assert result(busy) == expected


def test_the_loss_of_every_worker_ends_the_job(busy):
    for worker in busy.workers.values():
        worker.kill()
    assert "store:/a.log" in refusal("result", busy.id, *busy.flags)


@pytest.mark.parametrize("victim", ["worker", "master"])
@pytest.mark.parametrize(
    "command", [["hits", "-", "--split-size"], ["put", "-", "store:/a", "--block-size"]]
)
def test_a_death_during_an_upload(command, victim, tmp_path):
    text = (line() + "\n").encode() * 10_000
    with Cluster(tmp_path) as cluster:
        client = cluster.start(*command, "50K", stdin=subprocess.PIPE)
        client.stdin.write(text)
        client.stdin.flush()
        eventually(lambda: all(cluster.blocks("uploads").values()))
        (cluster.master if victim == "master" else cluster.workers["w2"]).kill()
        if victim == "master":
            cluster.master.start()
        out, err = client.communicate(text)
        assert client.returncode == 0, err
        assert (out or cluster.run("hits", "store:/a").out) == b"/\t20000\n"


def test_a_master_killed_while_a_result_is_read(tmp_path):
    words = [f"{i:050}" for i in range(400_000)]
    with Cluster(tmp_path, workers=1) as cluster:
        client = cluster.start("words", write("a.txt", words), bufsize=0)
        first = client.stdout.read(1)
        cluster.master.kill()
        time.sleep(0.2)
        cluster.master.start()
        assert (first + client.communicate()[0]).decode() == "".join(f"{w}\t1\n" for w in words)
