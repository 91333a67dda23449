import json
import os
import shutil
from pathlib import Path

import pytest

from harness import generated_log, line, logmill, refusal, write

GRAPH = """
[jobs.frequency]
from = "count"
by = ["hits"]
agg = ["count as urls"]
sort = ["hits"]
output = "out/frequency"

[jobs.count]
input = ["logs/"]
by = ["url"]
agg = ["count as hits"]
top = 1
output = "out/count"

[jobs.busiest]
from = "frequency"
where = "hits > 9"
agg = ["sum(urls)"]

[jobs.errors]
input = ["logs/"]
where = "status >= 400"
since = 2024-03-05
by = ["status"]
output = "out/errors"
"""


def folder_contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_a_graph_of_jobs(place):
    write("work/logs/a.log", [line("/a")] * 10 + [line("/b", status=404)] * 2 + [line("/c")] * 2)
    assert logmill("run", write("work/jobs.toml", GRAPH), *place).rows == [("1",)]
    parts = {path.parent.name: path.read_text() for path in Path("work/out").glob("*/part-r-00000")}
    assert parts == {"count": "/a\t10\n", "frequency": "2\t2\n10\t1\n", "errors": "404\t2\n"}


def test_jobs_over_one_input_share_a_scan_and_keep_their_own_accounts(place):
    job = '[jobs.{0}]\ninput = "-"\ndelimiter = "|"\nby = "{0}"\nstats = "{0}.json"\n'
    write("jobs.toml", job.format("c0") + job.format("c2"))
    run = logmill("run", "jobs.toml", *place, input=b"a|b|c\na|b\n")
    assert run.rows == [("a", "2"), ("c", "1")]
    assert [json.loads(Path(f"{c}.json").read_text())["rejected"] for c in ("c0", "c2")] == [0, 1]


def test_a_failed_job_stops_only_those_that_depend_on_it(place):
    write("logs/a.log", [line(), "junk"])
    write("jobs.toml", GRAPH.replace("top = 1", "strict = true"))
    message = refusal("run", "jobs.toml", *place)
    assert "the job count: logs/a.log: line 2" in message
    assert "the job frequency: not run, because the job count failed" in message
    assert "the job busiest: not run, because the job frequency failed" in message
    assert os.listdir("out") == ["errors"]


@pytest.mark.parametrize(
    "old, new, words",
    [
        ('input = ["logs/"]', 'from = "busiest"', "cycle"),
        ("sort =", "srot =", "line 6: there is no key 'srot'; did you mean 'sort'?"),
        ('by = ["hits"]', 'by = ["hit as hits"]', "did you mean 'hits'?"),
        ('by = ["status"]', 'by = ["colour"]', "no field 'colour'"),
        ('from = "count"', 'from = "cuont"', "did you mean 'count'?"),
        ("top = 1", 'top = "one"', "whole number"),
        ("out/errors", "out/count", "two results"),
        ("[jobs.errors]", "[jobs.errors", "jobs.toml: line 21"),
    ],
)
def test_mistakes_are_refused_before_anything_runs(old, new, words):
    write("logs/a.log", [line()])
    write("jobs.toml", GRAPH.replace(old, new, 1))
    assert words in refusal("run", "jobs.toml", status=2)
    assert not Path("out").exists()


@pytest.mark.parametrize(
    "command",
    [
        ["hits", "a.log"],
        ["hits", "a.log", "--frequency", "--top", "3", "--as", "csv"],
        ["hits", "a.log", "-o", "out"],
        ["pvuv", "a.log", "--where", r"""url ~ "\d\.gif" or user = 'x'""", "--separator", "\\t:"],
        ["pvuv", "a.log", "--delimiter", " ", "--url", "c6"],
        ["visits", "a.log", "--per", "week", "--tz", "Asia/Tokyo", "--top", "2"],
        ["words", "a.log", "--top", "5"],
        [
            "query",
            "*.log",
            "--by",
            "status,prefix(path, 1)",
            "--agg",
            "p50(bytes)",
            "--sort",
            "status",
        ],
    ],
)
def test_explain_prints_a_file_that_does_the_same(command):
    generated_log("a.log", "combined", 2000, 100)
    direct = logmill(*command).out, folder_contents("out")
    shutil.rmtree("out", ignore_errors=True)
    write("elsewhere/jobs.toml", logmill(*command, "--explain").out)
    assert (
        any(direct)
        and (logmill("run", "elsewhere/jobs.toml").out, folder_contents("out")) == direct
    )
