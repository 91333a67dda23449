import re
import subprocess

import pytest

from harness import BIN, ROOT, write

SOURCES = ["master/scheduler.cc", "master/task_graph.cc"]


def test_every_history_is_right():
    report = subprocess.check_output([BIN / "logmill-simulate", "histories", "2000"], text=True)
    assert report.startswith("2000 histories are right") and int(report.split()[4]) > 2000


def test_every_history_of_the_store_is_right():
    report = subprocess.check_output([BIN / "logmill-simulate-store", "5000"], text=True)
    assert report.startswith("5000 histories are right") and int(report.split()[4]) > 5000


def test_a_thousand_workers_and_a_million_tasks():
    command = [BIN / "logmill-simulate", "scale", "1000", "1000000"]
    assert subprocess.check_output(command, text=True).startswith("1002560 tasks on 1000 workers")


@pytest.mark.parametrize(
    "right, wrong, finding",
    [
        # Both attempts at a straggler may finish.
        ("if (twin != submission.running.end())", "if (false)", "twice|once|complete|optional"),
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
    assert run.returncode != 0 and re.search(finding, run.stdout + run.stderr), run.stdout


def build_store_mutant(source, right, wrong):
    """With the build's own commands. An object comes before the library that it stands in for."""
    text = (ROOT / source).read_text()
    assert text.count(right) == 1
    mutant = write("mutant.cc", text.replace(right, wrong)).absolute()
    listing = ["ninja", "-t", "commands", "logmill-simulate-store"]
    commands = subprocess.check_output(listing, cwd=ROOT / "build", text=True).splitlines()
    compiling = next(command for command in commands if command.endswith(source))
    flags = re.findall(r"-isystem \S+|-[DI]\S+|-std=\S+", compiling)
    output = f"{' '.join(flags)} {mutant} -o {mutant.with_suffix('')}"
    linking = commands[-1].replace("-o bin/logmill-simulate-store", f"-O0 {output}")
    subprocess.run(linking, shell=True, cwd=ROOT / "build", check=True)


@pytest.mark.parametrize(
    "source, right, wrong",
    [
        ("master/quorum.cc", "return 2 * agreeing > voters ||", "return agreeing + 1 > 1 ||"),
        ("master/catalog_leader.cc", "leads_(start.resumes)", "leads_(catalog_.version().term())"),
    ],
    ids=["one worker elects a master", "an older folder is trusted"],
)
def test_a_bug_put_into_the_store_is_caught(source, right, wrong):
    build_store_mutant(source, right, wrong)
    run = subprocess.run(["./mutant", "5000"], capture_output=True, text=True)
    assert run.returncode != 0 and re.search("^seed |invariant", run.stdout + run.stderr)
