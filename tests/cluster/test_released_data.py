"""The data folders that a released version wrote open whole. The fixtures never change."""

import gzip
import json
import re
import shutil
from collections import Counter

import pytest

import reference
from harness import ROOT, Cluster, eventually, write

RELEASE = ROOT / "tests/fixtures/0.2"
LOGS = RELEASE / "logs"
SUBMISSIONS = json.loads((RELEASE / "submissions.json").read_text())


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("upgraded")
    for daemon in ("master", "w1", "w2"):
        shutil.copytree(RELEASE / daemon, folder / daemon)
    with Cluster(folder, workers=2, master_options=["--keep-results", "36500d"]) as cluster:
        yield cluster


@pytest.fixture
def records():
    text = (LOGS / "access.log").read_bytes() + gzip.decompress(
        (LOGS / "older.log.gz").read_bytes()
    )
    return [record for record in reference.read_log(write("both.log", text)) if record]


def test_every_stored_file_is_listed_and_whole(upgraded):
    assert [row[0] for row in upgraded.run("ls").rows] == ["store:/logs/"]
    expected = [(f"store:/logs/{log.name}", str(log.stat().st_size)) for log in LOGS.iterdir()]
    assert [row[:2] for row in upgraded.run("ls", "store:/logs").rows] == sorted(expected)
    eventually(lambda: upgraded.run("ls", "store:/logs/access.log").rows[0][2] == "2")
    for log in LOGS.iterdir():
        assert upgraded.run("cat", f"store:/logs/{log.name}").out == log.read_bytes()


def test_the_store_outlives_the_master_from_its_first_opening(tmp_path):
    for daemon in ("master", "w1", "w2"):
        shutil.copytree(RELEASE / daemon, tmp_path / daemon)
    with Cluster(tmp_path, workers=2) as cluster:
        cluster.await_workers()
        cluster.master.restart_from(None)
        for log in LOGS.iterdir():
            assert cluster.run("cat", f"store:/logs/{log.name}").out == log.read_bytes()


def test_new_jobs_read_the_stored_files(upgraded, records):
    run = upgraded.run("hits", "store:/logs/access.log", "store:/logs/older.log.gz")
    assert run.rows == reference.ranked(Counter(record["url"] for record in records))


def test_results_and_their_accounting(upgraded, records):
    assert set(SUBMISSIONS.values()) <= {row[0] for row in upgraded.run("jobs").rows}
    hits = upgraded.run("result", SUBMISSIONS["hits"])
    assert hits.rows == reference.ranked(Counter(record["url"] for record in records))
    assert "300 counted, 1 rejected" in hits.err and "access.log:151" in hits.err

    aggregates = [("count", ""), ("distinct", "host")]
    aggregates += [(function, "bytes") for function in ("p90", "mean", "sum")]
    by_status = [(lambda record: record["status"], True)]
    expected = reference.query(records, by_status, aggregates, lambda _: True, "day")
    assert upgraded.run("result", SUBMISSIONS["query"]).rows == expected

    assert "line 151" in upgraded.run("result", SUBMISSIONS["failed"], status=1).err


def test_a_report(upgraded, records):
    page = upgraded.run("result", SUBMISSIONS["report"]).text
    panels = json.loads(re.search(r'(\{"source":.*\})\s*</script>', page, re.DOTALL)[1])["panels"]
    statuses = next(panel["table"]["rows"] for panel in panels if panel["name"] == "status")
    assert {row[0]: int(row[1]) for row in statuses} == Counter(r["status"] for r in records)


def test_a_job_that_had_not_started_ends_with_the_right_answer(upgraded):
    """It reads Caddy's JSON, a W3C log, and HAProxy's lines behind syslog."""
    assert upgraded.run("result", SUBMISSIONS["unfinished"]).rows == [
        ("192.0.2.1", "/a", "0.25", str(5 + 7 + 100 + 1000)),
        ("192.0.2.1", "/b", "0.25", "1"),
    ]
