"""A put over a link of 1 Mbit/s, on which a ping waits behind seconds of data."""

import os
import subprocess
import tempfile
from pathlib import Path

from cluster.chaos import Hosts, require_own_network
from harness import generated_log

if __name__ == "__main__":
    require_own_network()
    with tempfile.TemporaryDirectory() as folder, Hosts(Path(folder)) as cluster:
        os.chdir(folder)
        log = generated_log("a.log", "common", 20_000, 500)
        shaping = "tc qdisc {} dev hub root tbf rate 1mbit burst 32kb latency 400ms"
        subprocess.run(shaping.format("add").split(), check=True)
        assert "timeout" not in cluster.run("put", log, "store:/").err
        subprocess.run(shaping.format("delete").split(), check=True)
        assert cluster.run("cat", "store:/a.log").out == log.read_bytes()
        print("the file is whole")
