"""The store outlives the master's folder, and an old master that returns changes nothing."""

import shutil
import subprocess
import time
from pathlib import Path

import pytest

from harness import BIN, Cluster, Daemon, eventually, line, logmill, refusal, write


def put(cluster, name):
    content = write(name, [line(f"/{name}")] * 100).read_bytes()
    cluster.run("put", name, "store:/", "--block-size", "2K")
    return content


def back_up(master):
    Path("backup").mkdir()
    command = [BIN / "logmill-master", "--data-dir", master.folder, "--backup", "backup/master.db"]
    subprocess.run(command, check=True)


def copy_folder(master):
    master.stop()
    shutil.copytree(master.folder, "backup")
    master.start()


@pytest.mark.parametrize("save", [None, back_up, copy_folder])
def test_a_master_with_an_empty_or_older_folder_learns_the_catalog(save, tmp_path):
    with Cluster(tmp_path) as cluster:
        files = {name: put(cluster, name) for name in ("kept", "removed")}
        if save:
            save(cluster.master)
        files["new"] = put(cluster, "new")
        cluster.run("rm", "store:/removed")
        del files["removed"]

        cluster.master.restart_from(save and "backup")
        assert cluster.stored_files() == files
        files["newer"] = put(cluster, "newer")
        cluster.master.restart_from(None)
        assert cluster.stored_files() == files

        cluster.run("rm", "store:/*")
        eventually(lambda: cluster.count_blocks() == 0)


def test_a_worker_that_missed_a_removal_does_not_bring_the_file_back(tmp_path):
    with Cluster(tmp_path) as cluster:
        files = {"kept": put(cluster, "kept")}
        put(cluster, "removed")
        cluster.workers["w3"].kill()
        cluster.run("rm", "store:/removed")
        for name in ("w1", "w2"):
            cluster.workers[name].kill()
        blocks = cluster.blocks()

        cluster.master.restart_from(None)
        cluster.workers["w3"].start()
        for command in (["ls"], ["rm", "store:/kept"], ["put", "kept", "store:/other"]):
            message = refusal(*command, *cluster.flags)
            assert "cannot be sure what the store holds, and deletes nothing" in message
            assert "(w1, w2)" in message
        assert cluster.blocks() == blocks
        assert cluster.run("hits", "kept").rows == [("/kept", "100")]

        cluster.workers["w1"].start()
        cluster.await_state("w1", "alive")
        assert cluster.stored_files() == files


def test_the_users_word_that_workers_are_gone_ends_the_doubt(tmp_path):
    with Cluster(tmp_path, workers=2) as cluster:
        files = {"a": put(cluster, "a")}
        cluster.workers.pop("w2").kill()
        cluster.master.restart_from(None)
        assert "logmill workers forget" in refusal("ls", *cluster.flags)
        cluster.run("workers", "forget", "w2")
        assert cluster.stored_files() == files
        assert "half or more of the catalog's copies are lost" in cluster.master.latest_log()


def test_too_few_workers_for_a_change_leave_the_store_readable(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.run("put", write("a", "text"), "store:/", "--replicas", 3)
        for name in ("w2", "w3"):
            cluster.workers[name].kill()
            cluster.await_state(name, "lost")
        assert "can be read, but not changed" in refusal("rm", "store:/a", *cluster.flags)
        assert cluster.stored_files() == {"a": b"text"}


def test_an_old_master_that_returns_is_fenced(tmp_path):
    with Cluster(tmp_path) as cluster:
        files = {"old": put(cluster, "old")}
        old, old_flags = cluster.master, cluster.flags
        old.kill()

        cluster.master = Daemon("logmill-master", tmp_path / "successor", ["--tls", "certs/master"])
        cluster.flags = ["--master", cluster.master.address, *old_flags[2:]]
        for worker in cluster.workers.values():
            worker.follow(cluster.master)
        files["new"] = put(cluster, "new")

        old.start()
        try:
            message = refusal("rm", "store:/old", *old_flags)
            assert "it was replaced" in message and cluster.master.address in message
            refusal("ls", *old_flags)
            assert cluster.master.address in refusal("hits", "old", *old_flags)

            # Not even a worker that still has its address gives it a say.
            blocks = cluster.blocks()["w3"]
            cluster.workers["w3"].follow(old)
            eventually(lambda: "w3\talive" in logmill("workers", *old_flags).text)
            refusal("rm", "store:/old", *old_flags)
            assert cluster.blocks()["w3"] == blocks
            cluster.workers["w3"].follow(cluster.master)
        finally:
            old.stop()
        assert cluster.stored_files() == files


def test_a_new_master_tells_how_to_finish_a_move(tmp_path):
    with Cluster(tmp_path) as cluster:
        put(cluster, "a")
        new = Daemon("logmill-master", tmp_path / "successor", ["--tls", "certs/master"])
        try:
            cluster.workers["w1"].follow(new)
            message = refusal("ls", "--master", new.address, *cluster.flags[2:])
        finally:
            new.stop()
        assert cluster.master.address in message and "point the workers at this one" in message


def test_the_later_file_keeps_its_path_when_two_stores_meet(tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        cluster.run("put", "-", "store:/a", input=b"earlier")
        cluster.workers["w1"].kill()
        cluster.master.restart_from(None)
        cluster.add_worker("w2")
        time.sleep(1)
        cluster.run("put", "-", "store:/a", input=b"later")
        cluster.workers["w1"].start()
        eventually(lambda: "store:/lost+found/" in cluster.listing())
        assert cluster.run("cat", "store:/a", "store:/lost+found/*/a").text == "laterearlier"
