"""Installs the peers, and gives the command that makes each one write a result as TSV."""

import shutil
import subprocess
import sys
from pathlib import Path

POLARS_PRELUDE = """
import sys
import polars as pl
FILE = sys.argv[1]
def columns(path, separator, count):
    return pl.scan_csv(path, separator=separator, has_header=False, quote_char=None,
        schema={f'c{i}': pl.String for i in range(count)}, truncate_ragged_lines=True)
def ranked(frame):
    return frame.sort(pl.col('len'), pl.first(), descending=[True, False])
"""


class Peers:
    def __init__(self, folder: Path) -> None:
        self.conda = folder / "conda"
        self.npm = folder / "npm"

    def install(self) -> None:
        missing = [tool for tool in ("micromamba", "npm") if not shutil.which(tool)]
        if missing:
            sys.exit(f"the peers are installed with {' and '.join(missing)}; put that on PATH")
        if not (self.conda / "bin/duckdb").exists():
            create = ["micromamba", "create", "-qy", "-p", str(self.conda), "-c", "conda-forge"]
            subprocess.run(create + ["duckdb-cli", "polars"], check=True)
        if not (self.npm / "node_modules/chdb").exists():
            install = ["npm", "install", "--silent", "--prefix", str(self.npm), "chdb"]
            subprocess.run(install, check=True)

    def clickhouse(self, query: str, source: Path, result: Path) -> list[str]:
        query = query.replace("FILE", str(source))
        return self._chdb(f"{query} INTO OUTFILE '{result}' TRUNCATE FORMAT TSVRaw")

    def clickhouse_start_up(self) -> list[str]:
        return self._chdb("SELECT 1")

    def duckdb(self, query: str, source: Path, result: Path) -> list[str]:
        query = query.replace("FILE", str(source))
        copy = f"COPY ({query}) TO '{result}' (DELIMITER '\t', HEADER false, QUOTE '')"
        return [str(self.conda / "bin/duckdb"), "-c", f"SET preserve_insertion_order=false; {copy}"]

    def polars(self, frame: str, source: Path, result: Path) -> list[str]:
        sink = "sink_csv(sys.argv[2], separator='\\t', include_header=False, quote_style='never')"
        script = f"{POLARS_PRELUDE}({frame}).{sink}"
        return [str(self.conda / "bin/python"), "-c", script, str(source), str(result)]

    def versions(self) -> str:
        commands = {
            "ClickHouse": self._chdb("SELECT version()"),
            "DuckDB": [str(self.conda / "bin/duckdb"), "--version"],
            "Polars": [
                str(self.conda / "bin/python"),
                "-c",
                "import polars as p; print(p.__version__)",
            ],
        }
        return ", ".join(
            f"{name} {subprocess.check_output(command, text=True).split()[0]}"
            for name, command in commands.items()
        )

    def _chdb(self, query: str) -> list[str]:
        script = "console.log(require(process.argv[1]).query(process.argv[2], 'TSV'))"
        return ["node", "-e", script, str(self.npm / "node_modules/chdb"), query]
