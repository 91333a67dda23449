"""The examples in the README, the manual and --help, but for those of Spark and deployment."""

import os
import re
import socket
import subprocess
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from harness import BIN, ROOT, eventually, generated_log, write


@pytest.fixture(autouse=True)
def programs_on_the_path(monkeypatch):
    monkeypatch.setenv("PATH", f"{BIN}:{os.environ['PATH']}")
    monkeypatch.setenv("LC_ALL", "C")


def shell(command):
    return subprocess.check_output(["bash", "-c", command], text=True)


PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if "```console" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_sessions(page):
    """The first `cat` of a file that does not exist makes it."""
    session = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, expected = step.split("\n", 1)
        if command.startswith("cat ") and not Path(command[4:]).exists():
            assert "part-r" not in command
            write(command[4:], expected)
        assert shell(command) == expected


@cache
def free_port(_for_the_documented_one):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        return taken.getsockname()[1]


def on_this_machine(command):
    command = re.sub(r"(?<=127.0.0.1:)707\d", lambda port: str(free_port(port[0])), command)
    return command.replace("/var/log/nginx", str(Path("nginx").absolute()))


def commands_in(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL))
    lines = blocks.replace("\\\n", "").splitlines()
    return [on_this_machine(line) for line in lines if line.startswith("logmill")]


def run_or_start(command, daemons):
    if not command.endswith("&"):
        return shell(command)
    log = Path("daemon.log")
    log.unlink(missing_ok=True)
    with log.open("w") as output:
        daemon = subprocess.Popen(["bash", "-c", f"exec {command[:-1]}"], stderr=output)
    daemons.callback(daemon.wait)
    daemons.callback(daemon.kill)
    eventually(lambda: re.search("master listening|registered with", log.read_text()))


@pytest.fixture
def logs():
    for name in ("access.log", "strange.log", "logs/a.log", "nginx/access.log"):
        generated_log(name, "combined", 1000, 50)


def test_commands_of_the_readme_and_the_cluster(logs, monkeypatch):
    with ExitStack() as daemons:
        for page in ("README.md", "docs/cluster.md", "docs/store.md", "docs/report.md"):
            assert commands_in(page)
            for command in commands_in(page):
                run_or_start(command, daemons)
            if page == "docs/cluster.md":
                monkeypatch.setenv("LOGMILL_MASTER", on_this_machine("127.0.0.1:7070"))
    for made in ("out/freqdist.png", "report.html", "week.html", "master-backup.db"):
        assert Path(made).stat().st_size > 0


@pytest.mark.parametrize(
    "name", ["hits", "pvuv", "visits", "words", "query", "report", "run", "inspect"]
)
def test_examples_in_the_help(name, logs):
    generated_log("demo.txt", "tabs", 100, 50)
    generated_log("in/day.log", "pipes", 100, 50)
    examples = re.findall(r"^  (logmill .*)", shell(f"logmill {name} --help"), re.MULTILINE)
    assert examples
    for command in examples:
        shell(on_this_machine(command))
