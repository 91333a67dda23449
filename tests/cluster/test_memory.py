"""--memory holds for any number of groups, values, rows, periods, threads and jobs."""

import os
import subprocess
from pathlib import Path

import pytest

from cluster import memory_table
from harness import SANITIZED, Cluster, line, logmill, measured, mebibytes, refusal, write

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
        peaks = [
            mebibytes(d.process.pid, "VmHWM") for d in [cluster.master, *cluster.workers.values()]
        ]
        assert SANITIZED or max(peak, *peaks) < 192


def test_a_worker_whose_disk_is_full_leaves_the_work_to_another(numbers, tmp_path):
    with Cluster(tmp_path, workers=1) as cluster:
        cluster.add_worker("w2", "--memory", "32M", "--reserve", "1000T")
        assert_every_key_once(cluster.run("query", numbers, *COLUMNS, "--by", "c0").text)
        assert SANITIZED or "the disk is too full" in cluster.master.log.read_text()


def test_no_place_to_spill(numbers, monkeypatch):
    monkeypatch.setenv("TMPDIR", "/nowhere")
    assert "/nowhere" in refusal("query", numbers, *COLUMNS, "--by", "c0", "--memory", "32M")


@pytest.mark.skipif(SANITIZED, reason="a sanitizer has memory of its own")
@pytest.mark.parametrize("job", memory_table.JOBS, ids=lambda job: job.__name__)
def test_a_job_that_is_hard_on_memory(job):
    with memory_table.scratch_folder():
        assert job(1) < 128


def test_a_window_that_does_not_fit_is_refused():
    packed = subprocess.check_output(["zstd", "--long=30"], input=f"{line()}\n".encode() * 10**6)
    message = refusal("hits", write("a.zst", packed), "--memory", "64M")
    assert "a.zst" in message and "window of 102" in message and "--memory" in message
    assert logmill("hits", "a.zst", "--memory", "3G").rows == [("/", "1000000")]


def test_more_jobs_than_fit_at_once_all_read_a_pipe():
    job = '[jobs.j{0}]\ninput = "-"\nwhere = "bytes > {0}"\n'
    write("jobs.toml", "".join(map(job.format, range(200))))
    log = "".join(line(size=size) + "\n" for size in range(201))
    assert (
        logmill("run", "jobs.toml", "-o", "out", "--memory", "32M", input=log.encode()).out == b""
    )
    for number in range(200):
        assert Path(f"out/j{number}/part-r-00000").read_text() == f"{200 - number}\n"
