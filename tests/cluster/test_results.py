"""What the master keeps of results, for how long, and who may have them written where."""

import os
import random
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

import reference
from cluster import soak
from harness import SLOW_QUERY, Cluster, disk_usage, eventually, generated_log, line, refusal, write


def many_urls(count=40_000):
    """Its `hits` takes about 50 bytes for each."""
    rng = random.Random(1)
    return write("a.log", [line(f"/{rng.randbytes(20).hex()}") for _ in range(count)])


def finished(cluster, *arguments):
    submission = cluster.detach(*arguments)
    cluster.run("status", submission, "--watch")
    return submission


def kept_bytes(cluster, submission):
    return sum(p.stat().st_size for p in (cluster.master.folder / "results" / submission).iterdir())


def submissions(cluster, *options):
    return [row[0] for row in cluster.run("jobs", *options).rows]


def test_only_the_top_rows_are_kept(cluster):
    log = many_urls()
    submission = finished(cluster, "query", log, "--by", "url", "--top", "3")
    assert cluster.run("result", submission).rows == reference.hits(log)[:3]
    assert kept_bytes(cluster, submission) < 5000


def test_a_report_keeps_the_rows_of_its_page(cluster):
    log = many_urls(200_000)
    submission = finished(cluster, "report", log, "-o", "-")
    assert reference.hits(log)[0][0] in cluster.run("result", submission).text
    eventually(lambda: kept_bytes(cluster, submission) < 500_000)


def test_the_oldest_results_go_when_the_budget_is_full(tmp_path):
    log = many_urls()
    with Cluster(tmp_path, 1, master_options=["--results-size", "5M"]) as cluster:
        ids = [finished(cluster, "hits", log) for _ in range(4)]
        eventually(lambda: set(submissions(cluster)) == set(ids[2:]))
        assert disk_usage(cluster.master.folder / "results") < 5 << 20
        assert "was removed or has expired" in refusal("result", ids[0], *cluster.flags)
        assert cluster.run("result", ids[2]).rows == reference.hits(log)


def test_a_result_larger_than_the_budget_still_reaches_its_client(tmp_path):
    with Cluster(tmp_path, 1, master_options=["--results-size", "100K"]) as cluster:
        assert cluster.run("hits", many_urls()).rows == reference.hits(Path("a.log"))
        (large,) = submissions(cluster)
        for _ in range(2):
            refusal("hits", write("bad.log", [line(), "x"]), "--strict", *cluster.flags)
        eventually(lambda: len(submissions(cluster)) == 2)
        assert large in submissions(cluster)


@pytest.mark.slow
def test_a_reader_may_pause(cluster):
    log = many_urls(400_000)
    client = cluster.start("hits", log)
    first = client.stdout.readline()
    time.sleep(75)
    rows = (first + client.stdout.read()).decode().splitlines()
    assert client.wait() == 0 and [tuple(row.split("\t")) for row in rows] == reference.hits(log)


def test_jobs_rm(tmp_path):
    with Cluster(tmp_path, 1) as cluster:
        ids = [finished(cluster, "hits", write("a.log", [line()])) for _ in range(3)]
        assert "'ab'" in refusal("jobs", "rm", ids[0], "ab", *cluster.flags)
        cluster.run("jobs", "rm", *ids[:2])
        assert submissions(cluster) == os.listdir(cluster.master.folder / "results") == ids[2:]
        assert "there is no submission" in refusal("jobs", "rm", ids[0], *cluster.flags)


@pytest.fixture
def small_disk(tmp_path):
    folder = tmp_path / "master"
    folder.mkdir()
    if subprocess.call(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", folder]) != 0:
        pytest.skip("this user cannot mount a small disk")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    subprocess.run(["dd", "if=/dev/zero", f"of={disk}/filler", "bs=4K"], capture_output=True)
    assert os.statvfs(disk).f_bavail == 0


def test_a_master_on_a_full_disk_serves_reads_and_frees_space(small_disk, tmp_path):
    log = many_urls()
    with Cluster(tmp_path, 2) as cluster:
        cluster.run("put", log, "store:/")
        first, second = (finished(cluster, "hits", log) for _ in range(2))
        cluster.master.kill()
        fill(small_disk)
        cluster.master.start()

        assert cluster.run("cat", "store:/a.log").out == log.read_bytes()
        assert cluster.run("result", first).rows == reference.hits(log)
        for command in (["hits", "store:/a.log"], ["hits", log], ["put", log, "store:/b"]):
            message = refusal(*command, *cluster.flags)
            assert "the master's disk is too full" in message and "logmill jobs rm" in message

        cluster.run("jobs", "rm", first)
        cluster.master.kill()
        cluster.master.command += ["--keep-results", "1s"]
        cluster.master.start()
        eventually(lambda: second not in submissions(cluster))
        assert cluster.run("query", "store:/a.log").rows == [("40000",)]


def test_a_saved_plan_that_is_refused_does_not_stop_the_master(tmp_path):
    with Cluster(tmp_path, 1) as cluster:
        log = write("a.log", [line()])
        long_log = generated_log("b.log", "combined", 300_000, 50)
        submission = cluster.detach(*SLOW_QUERY, long_log, "--where", "status = 200")
        cluster.master.kill()
        with sqlite3.connect(cluster.master.folder / "master.db") as database:
            (saved,) = database.execute("SELECT record FROM submissions").fetchone()
            broken = saved.replace(b"status = 200", b"status = = =")
            database.execute("UPDATE submissions SET record = ?", [broken])
        database.close()
        cluster.master.start()
        assert "cannot resume this" in refusal("result", submission, *cluster.flags)
        assert cluster.run("hits", log).rows == [("/", "1")]


def test_result_writes_to_the_submitters_paths_only_for_the_submitter(cluster, monkeypatch):
    log = write("a.log", [line()])
    submission = finished(cluster, "hits", log, "--stats", "notes.json", "-o", "out")
    to_store = finished(cluster, "hits", log, "-o", "store:/of-the-submitter")
    with monkeypatch.context() as another_user:
        another_user.setenv("HOME", str(Path("other").absolute()))
        assert cluster.run("result", submission).rows == [("/", "1")]
        assert cluster.run("result", to_store).rows == [("/", "1")]
        cluster.run("result", submission, "-o", "mine")
    assert Path("mine/part-r-00000").read_text() == "/\t1\n"
    assert not Path("notes.json").exists() and not Path("out").exists()
    cluster.run("result", submission)
    assert Path("notes.json").exists() and Path("out/_SUCCESS").exists()
    assert cluster.run("result", submission, "-o", "-").rows == [("/", "1")]


def test_nothing_piles_up(tmp_path):
    """`./dev timings wear` does the same with 20,000 operations."""
    with Cluster(tmp_path, master_options=["--results-size", "1M"]) as cluster:
        soak.use(cluster, 60)
        before = soak.footprints(cluster)
        soak.use(cluster, 400)
        soak.await_bounds(cluster, before, soak.MIB)
        eventually(lambda: disk_usage(cluster.master.folder / "results") <= soak.MIB)
