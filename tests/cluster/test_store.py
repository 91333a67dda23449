import gzip
import json
import os
import random
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

import reference
from harness import Cluster, eventually, generated_log, line, logmill, refusal, write

TEXT = "".join(line(f"/{i % 7}é") + "\n" for i in range(300))
W3C = "#Fields: c-ip cs-uri-stem\n" + "::1 /a\n" * 99 + "#Fields: cs-uri-stem\n" + "/b\n" * 99
DOCKER = [{"log": line()[:20], "stream": "stdout"}, {"log": line()[20:] + "\n", "stream": "stdout"}]
FILES = {
    "plain": (TEXT, []),
    "no final newline": (TEXT.rstrip(), []),
    "empty": ("", []),
    "marked": (TEXT.replace("\n", "\r\n").encode("utf-8-sig"), []),
    "utf-16": (TEXT.encode("utf-16"), []),
    "gbk": (TEXT.encode("gbk"), ["--encoding", "gbk"]),
    "gzip": (gzip.compress(TEXT.encode()) * 2, []),
    "nuls": ("\0" * 3_000_000 + TEXT, []),
    "long line": (TEXT + "x" * 3_000_000 + "\n" + TEXT, []),
    "w3c": (W3C, []),
    "csv": ("url,note\n" + '/a,"two\nlines"\n' * 99, ["--format", "csv"]),
    "docker": ([json.dumps(entry, separators=(",", ":")) for entry in DOCKER] * 99, []),
}


def corrupt(path):
    data = bytearray(path.read_bytes())
    data[10] ^= 1
    path.write_bytes(data)


@pytest.fixture
def folder(cluster, tmp_path):
    """A folder of this test's own in the shared cluster's store."""
    return f"store:/{tmp_path.name}"


@pytest.mark.parametrize("kind", FILES)
def test_a_stored_file_is_the_same_file(kind, cluster, folder):
    content, options = FILES[kind]
    local = write("a.log", content)
    cluster.run("put", local, folder, "--block-size", "1000")
    assert cluster.run("cat", f"{folder}/a.log").out == local.read_bytes()
    here = logmill("hits", local, *options, "--stats", "here.json")
    there = cluster.run("hits", folder, *options, "--stats", "there.json")
    assert there.out == here.out and (here.out or kind == "empty")
    stats = Path("there.json").read_text().replace(f"{folder}/", "")
    assert stats == Path("here.json").read_text()


def test_a_compressed_file_runs_in_parallel(cluster, folder):
    plain = generated_log("a.log", "common", 20_000, 500)
    cluster.run(
        "put", write("a.gz", gzip.compress(plain.read_bytes())), folder, "--block-size", "200K"
    )
    submission = cluster.detach("hits", folder)
    assert cluster.run("result", submission).rows == reference.hits(plain)
    assert cluster.status(submission)["jobs"][0]["maps"]["total"] >= 5


def test_put_ls_get_and_rm(cluster, folder):
    binary = random.Random(1).randbytes(700_000)
    write("logs/a.log", TEXT), write("logs/deep/b.bin", binary), write("c.log", "c")
    before = cluster.count_blocks()
    cluster.run("put", "logs", "c.log", folder)
    cluster.run("put", "-", f"{folder}/piped", "--replicas", 3, input=b"piped")
    rows = cluster.listing(folder)
    assert {path: (row["bytes"], row["replicas"]) for path, row in rows.items()} == {
        f"{folder}/c.log": (1, 2),
        f"{folder}/logs/": (len(TEXT.encode()) + len(binary), 2),
        f"{folder}/piped": (5, 3),
    }
    assert list(cluster.listing(f"{folder}/*/*.log")) == [f"{folder}/logs/a.log"]
    assert "format: common" in cluster.run("inspect", f"{folder}/logs/a.log").text

    cluster.run("get", f"{folder}/logs", "copy")
    assert Path("copy/deep/b.bin").read_bytes() == binary
    assert "c.log: exists already" in refusal("get", f"{folder}/piped", "c.log", *cluster.flags)
    cluster.run("get", f"{folder}/piped", "c.log", "--force")
    assert "exists already" in refusal("put", "c.log", folder, *cluster.flags)
    cluster.run("put", "c.log", folder, "--force")
    assert cluster.run("cat", f"{folder}/c.log").out == b"piped"

    assert "not a folder" in refusal("put", "c.log", f"{folder}/piped", *cluster.flags)
    assert "-r removes it" in refusal("rm", folder, *cluster.flags)
    cluster.run("rm", "-r", folder)
    assert "no such file" in refusal("hits", folder, *cluster.flags)
    eventually(lambda: cluster.count_blocks() == before)


def test_a_put_is_all_or_nothing(cluster, folder):
    before = cluster.count_blocks()
    write("in/a.log", TEXT * 50), write("in/b.gz", gzip.compress(TEXT.encode())[:-9])
    assert "b.gz" in refusal("put", "in", folder, "--block-size", "10K", *cluster.flags)
    assert "no such file" in refusal("ls", folder, *cluster.flags)
    eventually(
        lambda: cluster.count_blocks() == before and not any(cluster.blocks("uploads").values())
    )


def test_an_output_folder_in_the_store(cluster, folder):
    cluster.run("hits", write("a.log", [line()]), "-o", f"{folder}/out")
    names = [path.removeprefix(folder) for path in cluster.listing(f"{folder}/out")]
    assert names == [
        f"/out/{n}" for n in "_SUCCESS freqdist.gp freqdist.png out2/ part-r-00000".split()
    ]
    assert cluster.run("cat", f"{folder}/out/part-r-00000").text == "/\t1\n"
    assert "exists already" in refusal("hits", "a.log", "-o", f"{folder}/out", *cluster.flags)
    assert set(os.listdir()) - {"home"} == {"a.log"}


def test_lost_and_corrupt_replicas_are_mended(tmp_path):
    expected = reference.hits(generated_log("a.log", "common", 10_000, 500))
    with Cluster(tmp_path) as cluster:
        cluster.run("put", "a.log", "store:/", "--block-size", "200K")
        whole = cluster.count_blocks()
        for path in cluster.blocks()["w1"]:
            corrupt(path)
        assert cluster.run("hits", "store:/a.log").rows == expected
        cluster.workers["w1"].stop()
        cluster.workers["w1"].start()  # It reads all its blocks when it starts.
        eventually(lambda: cluster.workers["w1"].log.read_text().count("corrupt") >= whole // 3 - 1)

        def mended(workers):
            blocks = cluster.blocks()
            held = [path.read_bytes() for name in workers for path in blocks[name]]
            return len(held) == whole and all(held.count(block) == 2 for block in held)

        eventually(lambda: mended(["w1", "w2", "w3"]))
        cluster.workers["w2"].kill()
        eventually(lambda: mended(["w1", "w3"]))
        cluster.workers["w2"].start()
        eventually(lambda: mended(["w1", "w2", "w3"]))
        assert cluster.run("cat", "store:/a.log").out == Path("a.log").read_bytes()


def test_the_loss_of_every_replica_names_the_file(tmp_path):
    with Cluster(tmp_path, workers=2) as cluster:
        log = generated_log("a.log", "common", 10_000, 500)
        cluster.run("put", log, "store:/", "--replicas", 1, "--block-size", "200K")
        corrupt(
            max((p for held in cluster.blocks().values() for p in held), key=lambda p: int(p.name))
        )
        for command in (["hits", "store:/a.log"], ["get", "store:/a.log", "copy"]):
            assert "store:/a.log: every copy" in refusal(*command, *cluster.flags)
        assert not Path("copy").exists()
        eventually(lambda: cluster.listing()["store:/a.log"]["replicas"] == 0)


def test_a_worker_that_was_away_learns_of_a_removal(tmp_path):
    with Cluster(tmp_path, workers=2) as cluster:
        cluster.run("put", write("a.log", TEXT), "store:/")
        cluster.workers["w2"].kill()
        cluster.run("rm", "store:/a.log")
        cluster.master.kill()
        cluster.master.start()
        cluster.workers["w2"].start()
        eventually(lambda: cluster.count_blocks() == 0)


def test_a_guest_keeps_blocks_off_its_host(tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        cluster.add_worker("w2", "--no-store")
        cluster.add_worker("w3", "--reserve", "1000T")
        cluster.run("put", write("a.log", TEXT), "store:/", "--block-size", "1000")
        assert [name for name, held in cluster.blocks().items() if held] == ["w1"]
        assert cluster.run("hits", "store:/a.log").out == logmill("hits", "a.log").out


def test_the_blocks_of_a_client_that_crashed_are_removed(tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        client = cluster.start("put", "-", "store:/a", "--block-size", "1K", stdin=subprocess.PIPE)
        client.stdin.write(TEXT.encode() * 20)
        client.stdin.flush()
        eventually(lambda: cluster.blocks("uploads")["w1"])
        client.send_signal(signal.SIGKILL)
        cluster.master.kill()
        cluster.master.start()
        eventually(lambda: not cluster.blocks("uploads")["w1"], seconds=60)


def test_a_running_worker_whose_folder_is_wiped_is_filled_again(tmp_path):
    expected = reference.hits(generated_log("a.log", "common", 10_000, 500))
    with Cluster(tmp_path) as cluster:
        cluster.run("put", "a.log", "store:/", "--block-size", "100K")
        whole = cluster.count_blocks()
        shutil.rmtree(cluster.workers["w1"].folder)
        assert cluster.run("hits", "store:/a.log").rows == expected
        eventually(lambda: cluster.count_blocks() == whole)
        cluster.workers["w2"].kill()
        assert cluster.run("cat", "store:/a.log").out == Path("a.log").read_bytes()


def test_a_local_file_and_only_guests(tmp_path):
    with Cluster(tmp_path, workers=1, options=["--no-store"]) as cluster:
        message = refusal("hits", write("a.log", TEXT), *cluster.flags)
        assert "all run with --no-store" in message and "LOGMILL_MASTER" in message
