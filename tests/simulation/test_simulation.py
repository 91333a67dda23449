import subprocess

import pytest

from harness import BIN, ROOT, write

SOURCES = ["master/scheduler.cc", "master/task_graph.cc"]


def test_every_history_is_right():
    report = subprocess.check_output([BIN / "logmill-simulate", "histories", "2000"], text=True)
    assert report.startswith("2000 histories are right") and int(report.split()[4]) > 2000


def test_a_thousand_workers_and_a_million_tasks():
    command = [BIN / "logmill-simulate", "scale", "1000", "1000000"]
    assert subprocess.check_output(command, text=True).startswith("1002560 tasks on 1000 workers")


@pytest.mark.parametrize(
    "right, wrong, finding",
    [
        # Both attempts at a straggler may finish.
        ("if (twin != submission.running.end())", "if (false)", "made twice|exactly once|optional"),
        # What a lost worker was running is not run again.
        ("if (!has_twin)", "if (false)", "never ends"),
        # A worker's restart goes unnoticed.
        (
            "if (IsAlive(joined.name, joined.incarnation)) return;",
            "if (workers_.contains(joined.name)) {"
            " workers_[joined.name].incarnation = joined.incarnation; return; }",
            "never ends",
        ),
    ],
    ids=["two attempts count", "lost work is forgotten", "a restart is missed"],
)
def test_a_bug_put_in_on_purpose_is_caught(right, wrong, finding):
    scheduler = (ROOT / SOURCES[0]).read_text()
    assert scheduler.count(right) == 1
    mutant = write("scheduler.cc", scheduler.replace(right, wrong))
    sources = [mutant, ROOT / SOURCES[1], *ROOT.glob("tests/simulation/*.cc")]
    subprocess.run(["g++", "-std=c++20", f"-I{ROOT}", *sources, "-o", "mutant"], check=True)
    run = subprocess.run(["./mutant", "histories", "2000"], capture_output=True, text=True)
    assert run.returncode == 1 and any(
        words in run.stdout for words in finding.split("|")
    ), run.stdout
