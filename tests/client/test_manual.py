"""The manual's examples. The first `cat` of a file that does not exist makes it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import BIN, ROOT, write

PAGES = [page for page in sorted(ROOT.glob("docs/*.md")) if "```console" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page):
    session = "".join(re.findall(r"```console\n(.*?)```", page.read_text(), re.DOTALL))
    environment = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", "LC_ALL": "C"}
    for step in re.split(r"^\$ ", session, flags=re.MULTILINE)[1:]:
        command, expected = step.split("\n", 1)
        if command.startswith("cat ") and not Path(command[4:]).exists():
            assert "part-r" not in command
            write(command[4:], expected)
        assert (
            subprocess.check_output(["bash", "-c", command], env=environment, text=True) == expected
        )
