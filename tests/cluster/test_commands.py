"""Watching and steering a cluster."""

import signal
import subprocess
import time
from pathlib import Path

import reference
from harness import SLOW_QUERY, Cluster, eventually, generated_log, line, logmill, refusal, write


def test_detach_status_and_result(cluster):
    expected = reference.hits(generated_log("a.log", "common", 10_000, 500))
    before = cluster.roster()
    submission = cluster.detach("hits", "a.log", "--split-size", "100K", "--top", "5")
    Path("a.log").unlink()

    last = cluster.run("status", submission, "--watch", "--as", "json").objects[-1]
    count, frequency = last["jobs"]
    assert (last["id"], last["state"]) == (submission, "succeeded")
    assert (count["name"], count["depends_on"], count["reduces"]) == (
        "count",
        [],
        dict(done=3, total=3),
    )
    assert count["maps"]["done"] == count["maps"]["total"] > 3
    assert (frequency["state"], frequency["depends_on"]) == ("succeeded", ["count"])
    assert all(
        row["tasks_done"] > before[name]["tasks_done"] for name, row in cluster.roster().items()
    )

    assert cluster.run("result", submission).rows == expected[:5]
    cluster.run("result", submission, "-o", "out")
    assert Path("out/freqdist.png").exists() and Path("out/out2/_SUCCESS").exists()
    newest = cluster.run("jobs", "--as", "json").objects[0]
    assert (newest["id"], newest["state"]) == (submission, "succeeded")
    assert newest["command"].startswith("hits a.log") and newest["age"] < 60


def test_a_failed_submission(cluster):
    submission = cluster.detach("hits", write("a.log", ["junk"]))
    assert "a.log" in refusal("result", submission, *cluster.flags)
    assert [job["state"] for job in cluster.status(submission)["jobs"]] == ["failed", "failed"]
    for command in ("status", "result", "cancel"):
        assert "no submission 'nope'" in refusal(command, "nope", *cluster.flags)


def test_uploads_are_removed_after_the_job(cluster):
    cluster.run("hits", generated_log("a.log", "common", 10_000, 500))
    eventually(lambda: not any(cluster.blocks("uploads").values()))


def test_cancel_and_ctrl_c(tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        cluster.run("put", generated_log("a.log", "combined", 200_000, 500), "store:/")
        in_one_map = [*SLOW_QUERY, "store:/a.log", "--split-size", "1G"]
        submission = cluster.detach(*in_one_map)
        client = cluster.start(*in_one_map)
        eventually(lambda: [row[1] for row in cluster.run("jobs").rows] == ["running"] * 2)

        cluster.run("cancel", submission)
        client.send_signal(signal.SIGINT)
        assert client.wait() == -signal.SIGINT
        assert [row[1] for row in cluster.run("jobs").rows] == ["cancelled", "cancelled"]
        assert "was cancelled" in refusal("result", submission, *cluster.flags)
        eventually(cluster.workers["w1"].is_idle)


def test_ctrl_c_during_an_upload_removes_its_blocks(cluster):
    client = cluster.start("hits", "-", "--split-size", "10K", stdin=subprocess.PIPE)
    client.stdin.write((line() + "\n").encode() * 5000)
    client.stdin.flush()

    eventually(lambda: any(cluster.blocks("uploads").values()))
    client.send_signal(signal.SIGINT)
    client.wait()
    eventually(lambda: not any(cluster.blocks("uploads").values()))


def test_where_the_master_is_found(cluster, monkeypatch):
    write("a.log", [line()])
    tls = cluster.flags[2:]
    submissions = len(cluster.run("jobs").rows)
    write("home/.config/logmill/config.toml", f'master = "{cluster.master.address}"')
    logmill("hits", "a.log", *tls)
    assert len(logmill("jobs", *tls).rows) == submissions, "the file was uploaded unasked"
    monkeypatch.setenv("LOGMILL_MASTER", cluster.master.address)
    logmill("hits", "a.log", *tls)
    assert len(logmill("jobs", *tls).rows) == submissions + 1


def test_a_master_that_is_down_or_has_no_workers(tmp_path):
    write("a.log", [line()])
    with Cluster(tmp_path, workers=0) as cluster:
        assert "no live workers" in refusal("hits", "a.log", *cluster.flags)
    start = time.monotonic()
    message = refusal("hits", "a.log", "-o", "out", *cluster.flags)
    assert f"cannot reach the master at {cluster.master.address}: connection refused" in message
    assert time.monotonic() - start < 10 and not Path("out").exists()


def test_results_outlast_the_master_until_they_expire(tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        submission = cluster.detach("hits", write("a.log", [line()]))
        cluster.run("result", submission)
        cluster.master.kill()
        cluster.master.start()
        assert cluster.run("result", submission).rows == [("/", "1")]
        cluster.await_state("w1", "alive")
        assert cluster.run("hits", "a.log").rows == [("/", "1")]

        cluster.master.stop()
        cluster.master.command += ["--keep-results", "1s"]
        cluster.master.start()
        eventually(lambda: not cluster.run("jobs").rows)
        assert not list(cluster.master.folder.glob("results/*"))


def test_a_silent_worker_is_lost_and_may_come_back(tmp_path):
    with Cluster(tmp_path, workers=2) as cluster:
        cluster.workers["w2"].process.send_signal(signal.SIGSTOP)
        cluster.await_state("w2", "lost")
        assert cluster.run("hits", write("a.log", [line()])).rows == [("/", "1")]
        cluster.workers["w2"].process.send_signal(signal.SIGCONT)
        cluster.await_state("w2", "alive")
