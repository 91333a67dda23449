"""Runs clang-tidy on each given file, unless it has passed with the very same inputs before."""

import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

TIDY = "clang-tidy-16"
PASSED = Path.home() / ".cache/logmill/tidy"


def inputs_of(source: Path) -> list[Path]:
    """The file, the project's headers and protos that it reaches, and what configures the check."""
    found = [source, Path(".clang-tidy"), Path("CMakeLists.txt")]
    for path in found:
        for name in re.findall(r'^(?:#include|import) "(.+)"', path.read_text(), re.MULTILINE):
            included = Path(re.sub(r"(\.grpc)?\.pb\.h$", ".proto", name))
            if included not in found:
                found.append(included)
    return found


def passes(source: Path, version: bytes) -> bool:
    content = b"\0".join([version, *(path.read_bytes() for path in inputs_of(source))])
    mark = PASSED / hashlib.sha256(content).hexdigest()
    if mark.exists():
        return True
    command = [TIDY, "-p", "build", "--quiet", str(source)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode != 0:
        print(run.stdout or run.stderr, flush=True)
        return False
    mark.touch()
    return True


def main() -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    version = subprocess.check_output([TIDY, "--version"])
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = list(pool.map(lambda name: passes(Path(name), version), sys.argv[1:]))
    print(f"clang-tidy: {sum(results)} of {len(results)} files are clean")
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
