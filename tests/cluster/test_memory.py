"""--memory holds for any number of groups, distinct values and rows."""

import os
import subprocess

import pytest

from harness import BIN, SANITIZED, Cluster, peak_mebibytes, refusal

GROUPS = 300_000 if SANITIZED else 3_000_000
COLUMNS = ["--delimiter", " "]


@pytest.fixture(scope="module")
def numbers(tmp_path_factory):
    """Each key once, out of order, beside its number."""
    path = tmp_path_factory.mktemp("numbers") / "a.txt"
    with path.open("w") as file:
        file.writelines(f"{key(n)} {n}\n" for n in (i * 7919 % GROUPS for i in range(GROUPS)))
    return path


def key(number):
    return f"/catalog/section/item-with-a-long-name-{number:08}.html"


def measured(*arguments):
    """The output and the peak memory in MiB."""
    command = ["/usr/bin/time", "-f", "%M", BIN / "logmill", *arguments]
    run = subprocess.run(command, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stdout, 0 if SANITIZED else int(run.stderr.split()[-1]) / 1024


def assert_every_key_once(output):
    assert output == "".join(f"{key(number)}\t1\n" for number in range(GROUPS))


def test_three_million_groups(numbers, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    output, peak = measured(
        "query", numbers, *COLUMNS, "--by", "c0", "--memory", "128M", "--threads", "2"
    )
    assert_every_key_once(output)
    assert peak < 128 and os.listdir() == []


def test_one_group_with_three_million_values(numbers):
    options = ["--agg", "distinct(c0), p50(c1), p99(c1)", "--memory", "32M", "--threads", "2"]
    output, peak = measured("query", numbers, *COLUMNS, *options)
    assert output.split() == [str(GROUPS), str(GROUPS // 2 - 1), str(GROUPS * 99 // 100 - 1)]
    assert peak < 100


def test_on_workers(numbers, tmp_path):
    with Cluster(tmp_path, workers=2, options=["--memory", "128M", "--threads", "2"]) as cluster:
        options = ["--url", "c0", "--memory", "128M", *cluster.flags]
        output, peak = measured("hits", numbers, *COLUMNS, *options)
        assert_every_key_once(output)
        peaks = [peak_mebibytes(d.process.pid) for d in [cluster.master, *cluster.workers.values()]]
        assert SANITIZED or max(peak, *peaks) < 192


def test_a_worker_whose_disk_is_full_leaves_the_work_to_another(numbers, tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        cluster.add_worker("w2", "--memory", "32M", "--reserve", "1000T")
        assert_every_key_once(cluster.run("query", numbers, *COLUMNS, "--by", "c0").text)
        assert SANITIZED or "the disk is too full" in cluster.master.log.read_text()


def test_no_place_to_spill(numbers, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/nowhere")
    assert "/nowhere" in refusal("query", numbers, *COLUMNS, "--by", "c0", "--memory", "32M")
