import os
import subprocess
import sys

import pytest

from harness import ROOT

ISOLATED = ["unshare", "--net"] + ([] if os.geteuid() == 0 else ["--map-root-user"])


def run_isolated(module, *arguments):
    if subprocess.run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("this user cannot make network namespaces")
    command = [*ISOLATED, sys.executable, "-m", module, *arguments]
    return subprocess.check_output(command, cwd=ROOT / "tests", text=True)


def test_one_job_through_each_kind_of_fault():
    assert "10 jobs gave" in run_isolated("cluster.chaos", "10", "1")


def test_a_put_over_a_slow_link():
    assert run_isolated("cluster.slow_link") == "the file is whole\n"
